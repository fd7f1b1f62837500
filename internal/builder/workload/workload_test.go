package workload_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// given is what a builder is made from, with its three layers of settings in YAML.
type given struct {
	container, patch, podspec string
	env                       func(*fissionv1.Environment)
	settings                  func(*workload.Settings)
	policy                    workload.NamespacePolicy
}

func parsed[T any](text string) (value T) {
	GinkgoHelper()
	Expect(yaml.UnmarshalStrict([]byte(text), &value)).To(Succeed())
	return value
}

func (g given) try() (*workload.Builder, cause.Cause) {
	env := &fissionv1.Environment{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "go", UID: "uid"},
		Spec: fissionv1.EnvironmentSpec{Version: 3, Builder: fissionv1.Builder{
			Image: "go:1", Container: &runtime.RawExtension{Raw: []byte(g.container)}, PodSpec: &runtime.RawExtension{Raw: []byte(g.podspec)},
		}},
	}
	settings := &workload.Settings{
		AgentImage: "operator:1", OwnerReferences: true, HoldsKey: func(name string) bool { return name == "key" },
		LongestRun: new(config.Defaults()).LongestRun,
	}
	if g.patch != "" {
		settings.Patch = new(parsed[corev1.PodSpec](g.patch))
	}
	if g.env != nil {
		g.env(env)
	}
	if g.settings != nil {
		g.settings(settings)
	}
	return settings.For(env, g.policy)
}

func (g given) builder() *workload.Builder {
	GinkgoHelper()
	builder, refusal := g.try()
	Expect(refusal).To(BeZero())
	return builder
}

func (g given) pod() corev1.PodSpec {
	GinkgoHelper()
	return g.builder().Deployment("7", workload.Shared).Spec.Template.Spec
}

func annotated(key, value string) func(*fissionv1.Environment) {
	return func(env *fissionv1.Environment) { metav1.SetMetaDataAnnotation(&env.ObjectMeta, key, value) }
}

func refusal(reason, text string) OmegaMatcher {
	return And(HaveField("Reason", reason), HaveField("Message", ContainSubstring(text)))
}

var _ = Describe("a builder's objects", func() {
	It("have Fission's name, labels and ports, and the Environment as their owner", func() {
		builder := given{}.builder()
		deployment, service := builder.Deployment("7", workload.Shared), builder.Service("7")
		for _, labels := range []map[string]string{
			deployment.Labels, deployment.Spec.Selector.MatchLabels, deployment.Spec.Template.Labels, service.Labels, service.Spec.Selector,
		} {
			Expect(labels).To(Equal(map[string]string{
				"owner": "buildermgr", "envName": "go", "envNamespace": "team", "envResourceVersion": "7",
				"buildermgr.dev/environment-uid": "uid", "buildermgr.dev/spec-hash": builder.SpecHash, "buildermgr.dev/pool": "shared",
			}))
		}
		Expect([]string{deployment.Name, service.Name}).To(HaveEach("go-7"))
		Expect(service.Spec.Ports).To(HaveExactElements(HaveField("Port", int32(8000)), HaveField("Port", int32(8001))))
		Expect(deployment.OwnerReferences).To(Equal([]metav1.OwnerReference{
			{APIVersion: "fission.io/v1", Kind: "Environment", Name: "go", UID: "uid", Controller: new(true)},
		}))
	})

	It("move from default to the builder namespace, with no owner, and still name their Environment", func() {
		settings := func(s *workload.Settings) { s.BuilderNamespace = "builders" }
		Expect(given{settings: settings}.builder().Namespace).To(Equal("team"))
		service := given{settings: settings, env: func(env *fissionv1.Environment) { env.Namespace = "default" }}.builder().Service("7")
		Expect(service).To(And(HaveField("Namespace", "builders"), HaveField("OwnerReferences", BeEmpty())))
		env, ours := workload.EnvironmentOf(service)
		Expect(ours).To(BeTrue())
		Expect(env).To(Equal(types.NamespacedName{Namespace: "default", Name: "go"}))
	})

	It("make only spare pods single-use", func() {
		builder := given{}.builder()
		spare := builder.Deployment("7", workload.Spare)
		Expect(spare.Name).To(Equal("go-7-spare"))
		Expect(spare.Spec.Template.Spec.Containers[0].Args).To(ContainElement("--single-use"))
		Expect(builder.Deployment("7", workload.Shared).Spec.Template.Spec.Containers[0].Args).NotTo(ContainElement("--single-use"))
		Expect(given{env: annotated(v1alpha1.IsolationAnnotation, "pod")}.builder().MainPool).To(Equal(workload.Spare))
	})

	It("pass the Environment's annotations to the pod, except those of tools and AppArmor", func() {
		builder := given{settings: func(s *workload.Settings) { s.Istio = true }, env: func(env *fissionv1.Environment) {
			env.Spec.AllowAccessToExternalNetwork = true
			env.Annotations = map[string]string{
				"team": "a", corev1.LastAppliedConfigAnnotation: "{}", v1alpha1.BuildTimeoutAnnotation: "1h",
				"container.apparmor.security.beta.kubernetes.io/builder": "unconfined", "buildermgr.dev/environment": "other/go",
			}
		}}.builder()
		annotations := builder.Deployment("7", workload.Shared).Spec.Template.Annotations
		delete(annotations, "buildermgr.dev/template-hash")
		Expect(annotations).To(Equal(map[string]string{
			"team": "a", "sidecar.istio.io/inject": "false", excludedPorts: "8001",
			"buildermgr.dev/environment": "team/go", "kubectl.kubernetes.io/default-container": "builder",
		}))
	})

	It("get valid and distinct names for any Environment", func() {
		long := strings.Repeat("a", 250)
		var names []string
		for _, name := range []string{"go-1", "go.1", "3d", "env-3d", long + "x", long + "y", strings.Repeat("a.", 100) + "a"} {
			service := given{env: func(env *fissionv1.Environment) { env.Name = name }}.builder().Service("18446744073709551615")
			Expect(validation.IsDNS1035Label(service.Name)).To(BeEmpty())
			Expect(metavalidation.ValidateLabels(service.Labels, nil)).To(BeEmpty())
			Expect(names).NotTo(ContainElement(service.Name))
			names = append(names, service.Name)
		}
	})
})

// A later release must find the same builders and leave the same Packages up to date.
var _ = Describe("the stored hashes", func() {
	const variables = `{env: [{name: B, value: "2"}, {name: A, value: "1"}]}`

	It("never change", func() {
		Expect(given{}.builder()).To(And(HaveField("SpecHash", "c8d224d470ef3fc6e3b5ea8f"), HaveField("Variables", "50690c8335f80a1d1c12cd33")))
		Expect(given{container: variables, podspec: `{nodeSelector: {disk: ssd}}`}.builder()).
			To(And(HaveField("SpecHash", "849d28f33c5230a2680629f1"), HaveField("Variables", "f859f40c649f151fe6d2b871")))
		Expect(workload.Name("3.d", "7")).To(Equal("env-3-d-53be64-7"))
	})

	DescribeTable("follow only what the Environment says of its builder",
		func(changed given, newName, newVariables bool) {
			if changed.container == "" {
				changed.container = variables
			}
			before, after := given{container: variables}.builder(), changed.builder()
			Expect([]bool{after.SpecHash != before.SpecHash, after.Variables != before.Variables}).To(Equal([]bool{newName, newVariables}))
			Expect(after.Made(before.Service("7"))).To(Equal(!newName))
		},
		Entry("an annotation", given{env: annotated("team", "a")}, false, false),
		Entry("the runtime", given{env: func(env *fissionv1.Environment) { env.Spec.Runtime.Image = "run:2" }}, false, false),
		Entry("a new operator", given{settings: func(s *workload.Settings) { s.AgentImage = "operator:2" }}, false, false),
		Entry("the cluster-wide patch", given{patch: `{containers: [{name: builder, env: [{name: C}]}]}`}, false, false),
		Entry("the container as Fission's CLI writes it",
			given{container: `{"name":"","resources":{},"env":[{"value":"2","name":"B"},{"value":"1","name":"A"}]}`}, false, false),
		Entry("the image", given{env: func(env *fissionv1.Environment) { env.Spec.Builder.Image = "go:2" }}, true, false),
		Entry("the variables' order", given{container: `{env: [{name: A, value: "1"}, {name: B, value: "2"}]}`}, true, false),
		Entry("a variable", given{podspec: `{containers: [{name: builder, env: [{name: C}]}]}`}, true, true),
	)
})

var _ = DescribeTable("an Environment that can have no builder says why",
	func(g given, reason, text string) {
		builder, why := g.try()
		Expect(builder).To(BeNil())
		Expect(why).To(refusal(reason, text))
	},
	EntryDescription("%[3]s"),
	Entry(nil, given{env: func(env *fissionv1.Environment) { env.Spec.Version = 1 }}, "NoBuilder", "version 1"),
	Entry(nil, given{env: func(env *fissionv1.Environment) { env.Spec.Builder.Image = "" }}, "NoBuilder", "spec.builder.image"),
	Entry(nil, given{container: `{envs: []}`}, "InvalidBuilder", `spec.builder.container: json: unknown field "envs"`),
	Entry(nil, given{podspec: `{containers: 7}`}, "InvalidBuilder", "spec.builder.podspec: "),
	Entry(nil, given{container: `{env: [{name: A}]}`, podspec: `{containers: [{name: builder, env: [{name: A}]}]}`},
		"InvalidBuilder", "sets the variable A twice"),
	Entry(nil, given{podspec: `{volumes: [{name: userfunc}]}`}, "InvalidBuilder", `volume name "userfunc"`),
	Entry(nil, given{podspec: `{initContainers: [{name: install-agent}]}`}, "InvalidBuilder", `container name "install-agent"`),
)

// Each exponent is too large to be meant, and small enough that a missing check fails the spec instead of hanging it.
var _ = Describe("a quantity that would take long to work out", func() {
	DescribeTable("is refused",
		func(podspec string) {
			for _, quantity := range []string{`"1e-9999"`, `" 12345678901234567890E+9999 "`, `"` + strings.Repeat("9", 5000) + `"`} {
				_, why := given{podspec: strings.ReplaceAll(podspec, "QUANTITY", quantity)}.try()
				Expect(why).To(refusal("InvalidBuilder", "spec.builder.podspec: "))
			}
			given{podspec: strings.ReplaceAll(podspec, "QUANTITY", `"1e3"`)}.builder()
		},
		Entry(nil, inBuilder(`resources: {limits: {cpu: QUANTITY}}`)),
		Entry(nil, inBuilder(`resources: {REQUESTS: {example.com/gpu: QUANTITY}}`)),
		Entry(nil, inBuilder(`resources: {limitſ: {cpu: QUANTITY}}`)), // which encoding/json folds to "limits"
		Entry(nil, inBuilder(`env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: QUANTITY}}}]`)),
		Entry(nil, `{overhead: {cpu: QUANTITY}}`),
		Entry(nil, `{volumes: [{name: v, emptyDir: {sizeLimit: QUANTITY}}]}`),
		Entry(nil, `{volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {resources: {requests: {storage: QUANTITY}}}}}}]}`),
	)

	It("is not confused with a variable that looks like one", func() {
		Expect(given{container: `{env: [{name: COMMIT, value: "12e4567"}]}`}.pod().Containers[0].Env).
			To(Equal([]corev1.EnvVar{{Name: "COMMIT", Value: "12e4567"}}))
	})
})

var _ = Describe("the cluster-wide patch", func() {
	load := func(content string) (*corev1.PodSpec, error) {
		file := filepath.Join(GinkgoT().TempDir(), "patch.yaml")
		Expect(os.WriteFile(file, []byte(content), 0o600)).To(Succeed())
		return workload.LoadPatch(file)
	}

	It("is read as editors save it", func() {
		Expect(load("\ufeff---\r\n# ours\r\nnodeName: a\r\n")).To(Equal(&corev1.PodSpec{NodeName: "a"}))
	})

	It("may be missing or empty", func() {
		Expect(workload.LoadPatch(filepath.Join(GinkgoT().TempDir(), "none"))).To(BeNil())
		Expect(load("")).To(BeNil())
	})

	It("is refused with its file and field", func() {
		Expect(load("spec: {}")).Error().To(MatchError(MatchRegexp(`patch.yaml is not a PodSpec: .*"spec"`)))
	})
})

// FuzzEnvironment wants any settings either refused with a reason, or made into a pod that runs the agent and keeps to itself.
func FuzzEnvironment(f *testing.F) {
	f.Add(`{"env":[{"name":"A"}],"resources":{"limits":{"cpu":"1e3"}}}`, `{"hostNetwork":false,"volumes":[{"name":"v","emptyDir":{}}]}`)
	f.Add(`{"securityContext":{"capabilities":{"drop":["ALL"]}}}`, `{"containers":[{"name":"builder","securityContext":{"capabilities":{}}}]}`)
	f.Add(`null`, `{"nodeSelector":{"a":"b"},"initContainers":[{"name":"i","securityContext":{"privileged":false}}]}`)
	f.Fuzz(func(t *testing.T, container, podspec string) {
		g := NewWithT(t)
		builder, why := given{container: container, podspec: podspec}.try()
		if builder == nil {
			g.Expect(why.Reason).To(BeElementOf(v1alpha1.InvalidBuilderReason, v1alpha1.ForbiddenSettingReason))
			return
		}
		pod := builder.Deployment("7", workload.Shared).Spec.Template.Spec
		g.Expect(pod.Containers[0].Command).To(Equal([]string{"/.buildermgr/agent", "serve"}))
		g.Expect(pod.InitContainers[0].Image).To(Equal("operator:1"))
		g.Expect([]bool{pod.HostNetwork, pod.HostPID, pod.HostIPC, *pod.AutomountServiceAccountToken}).To(HaveEach(false))
		g.Expect(pod.Volumes).To(HaveEach(HaveField("HostPath", BeNil())))
		g.Expect(append(pod.InitContainers, pod.Containers...)).To(HaveEach(HaveField("SecurityContext", And(
			HaveField("Privileged", Or(BeNil(), HaveValue(BeFalse()))), HaveField("AllowPrivilegeEscalation", HaveValue(BeFalse()))))))
	})
}
