package released_test

import (
	"context"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/builder/pool"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// goldenPodSpec has values whose JSON an encoder could change: HTML and non-ASCII characters, quantities, unions and empty structs.
const goldenPodSpec = `{
  nodeSelector: {zone: b, disk: ssd},
  tolerations: [{key: builds, operator: Exists, effect: NoExecute, tolerationSeconds: 0}],
  affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}},
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {}}],
  securityContext: {runAsUser: 1000, supplementalGroups: [2, 1], seccompProfile: {type: RuntimeDefault}},
  imagePullSecrets: [{name: pull}],
  hostAliases: [{ip: 192.0.2.1, hostnames: [mirror]}],
  dnsConfig: {options: [{name: ndots, value: "1"}]},
  volumes: [
    {name: scratch, emptyDir: {sizeLimit: 1024Mi}},
    {name: settings, configMap: {name: settings, defaultMode: 256, items: [{key: a, path: b}]}},
    {name: index, secret: {secretName: index, optional: true}},
    {name: projected, projected: {sources: [{secret: {name: index}}]}}],
  initContainers: [{name: prepare, image: "busybox:1", command: [sh, -c, "test 1 > /dev/null && true"]}],
  containers: [{
    name: builder,
    env: [
      {name: TEXT, value: "<a href=\"x\">&é\u2028\b\f\t\\😀"},
      {name: EMPTY},
      {name: TOKEN, valueFrom: {secretKeyRef: {name: index, key: token}}},
      {name: SETTING, valueFrom: {configMapKeyRef: {name: settings, key: a, optional: false}}},
      {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}},
      {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory}}}],
    envFrom: [{prefix: APP_, configMapRef: {name: settings}}, {secretRef: {name: index}}],
    resources: {requests: {cpu: 0.25, memory: 1e9}, limits: {memory: 1.5Gi}},
    volumeMounts: [{name: scratch, mountPath: /scratch}, {name: settings, mountPath: /settings, readOnly: true}],
    securityContext: {capabilities: {drop: [ALL]}}
  }, {
    name: proxy, image: "proxy:1", ports: [{name: proxy, containerPort: 3128}],
    readinessProbe: {httpGet: {port: proxy}}, livenessProbe: {tcpSocket: {port: 3128}}, lifecycle: {preStop: {sleep: {seconds: 1}}}}]
}`

// yamlReader implements Get for objects that are given as YAML, by name.
type yamlReader struct {
	client.Reader
	objects map[string]string
}

func (r yamlReader) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	text, found := r.objects[key.Name]
	if !found {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	return yaml.UnmarshalStrict([]byte(text), object)
}

func createBuilder(env *fissionv1.Environment) *workload.Builder {
	GinkgoHelper()
	settings := &workload.Settings{
		AgentImage: "operator:1", HoldsKey: func(string) bool { return false }, LongestRun: new(config.Defaults()).LongestRun,
	}
	builder, rejection := settings.For(env, workload.NamespacePolicy{})
	Expect(rejection).To(BeZero())
	return builder
}

var _ = Describe("Golden values of builders", Label("golden"), func() {
	var env *fissionv1.Environment

	BeforeEach(func() {
		env = parseYAML[fissionv1.Environment](`{metadata: {namespace: team, name: python, uid: uid}, spec: {version: 3, imagepullsecret: pull,
			builder: {image: "python:3.13", command: "make && true", container: {env: [{name: A, value: "1"}]}, podspec: ` + goldenPodSpec + `}}}`)
	})

	It("match for an Environment", func() {
		env.Annotations = map[string]string{v1alpha1.CacheAnnotation: "1536Mi", v1alpha1.CacheClassAnnotation: "fast"}
		shared := createBuilder(env)
		env.Annotations = map[string]string{v1alpha1.IsolationAnnotation: "pod", v1alpha1.SecurityAnnotation: "restricted"}
		isolated := createBuilder(env)
		expectGolden("builder", map[string]string{
			"spec hash":          shared.SpecHash,
			"isolated spec hash": isolated.SpecHash,
			"variables":          shared.Variables,
			"id":                 build.Builder{Image: "python@" + computeSHA256(nil), Variables: shared.Variables}.ID(),
			"cache claim":        shared.CacheClaim().Name,
			"service name":       workload.Name("3.13-python", "7"),
			"shortened name":     workload.Shorten(strings.Repeat("long-", 20), 63),
		})
	})

	It("match for the user that owns the files on a restricted builder's cache volume", func() {
		env.Annotations = map[string]string{v1alpha1.SecurityAnnotation: "restricted"}
		env.Spec.Builder.PodSpec = nil
		pod := createBuilder(env).Deployment("7", workload.Shared).Spec.Template.Spec
		expectGolden("restricted builder", map[string]string{"user": strconv.FormatInt(*pod.SecurityContext.RunAsUser, 10)})
	})

	// The operator's own part of a template, such as the agent's image, changes with each release. The hash function must not.
	It("match for a pod template", func() {
		template := corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"b": "2", "a": "1"}}, Spec: *parseYAML[corev1.PodSpec](goldenPodSpec),
		}
		deployment := workload.SingletonDeployment(metav1.ObjectMeta{}, template.Labels, template)
		expectGolden("pod template", map[string]string{
			"hash":  deployment.Annotations[v1alpha1.Prefix+"template-hash"],
			"shape": createBuilder(env).ShapeOf(&corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta}),
		})
	})

	It("match for the Secrets and ConfigMaps of a pod", func(ctx context.Context) {
		reader := yamlReader{objects: map[string]string{
			"index":    `{metadata: {uid: uid}, data: {token: /+8=, empty: ""}}`,
			"settings": `{data: {b: "<&>é\u2028\b", a: ""}, binaryData: {c: AAE=}}`,
		}}
		inputs, err := pool.ReadInputs(ctx, reader, build.PodInputs{
			Namespace: "team", References: []build.Reference{{Secret: true, Name: "index"}, {Name: "settings"}, {Name: "absent"}},
		})
		Expect(err).NotTo(HaveOccurred())
		expectGolden("pod inputs", map[string]string{"digest": inputs.Digest})
	})

	It("match for a toolchain", func() {
		toolchain := build.Toolchain{
			Image: "builder:1", PullSecrets: []string{"pull"}, SingleUse: true, Architecture: "arm64", User: new(int64(1000)), Group: new(int64(0)),
			Folders: []string{"/layers", "/workspace"},
		}
		env := workload.EnvironmentFor("team", toolchain, map[string]string{"GOPROXY": "https://example.com/?a&b"}, workload.NamespacePolicy{})
		expectGolden("toolchain", map[string]string{
			"minimal name": build.Toolchain{Image: "golang:1.26"}.Name(), "name": toolchain.Name(),
			"uid": string(env.UID), "resource version": env.ResourceVersion, "spec hash": createBuilder(env).SpecHash,
		})
	})
})
