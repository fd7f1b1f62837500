// Package bundle checks the committed bundles against the manifests that `make deploy`, and so the e2e suite, runs.
package bundle

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/manifests"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/version"
	"github.com/buildermgr/builder-manager/test/released"
)

func TestBundle(t *testing.T) {
	RegisterFailHandler(Fail)
	t.Chdir("../..")
	RunSpecs(t, "bundles")
}

const stale = "after a change to config/, run `make bundle catalog installer`"

// deployed is what `make deploy` applies.
var deployed []*unstructured.Unstructured

var _ = BeforeSuite(func(ctx SpecContext) {
	output, err := exec.CommandContext(ctx, "make", "bin/kustomize").CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), string(output))
	deployed = parse(must(exec.CommandContext(ctx, "bin/kustomize", "build", "config/default").Output()))
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func parse(stream []byte) (objects []*unstructured.Unstructured) {
	GinkgoHelper()
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(stream)); ; {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		objects = append(objects, must(object, err))
	}
}

func all[T any](objects []*unstructured.Unstructured, kind string) (found []T) {
	GinkgoHelper()
	for _, object := range objects {
		if object.GetKind() == kind {
			var typed T
			Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed)).To(Succeed())
			found = append(found, typed)
		}
	}
	Expect(found).NotTo(BeEmpty(), kind)
	return found
}

// deployedWith is the Deployment as hack/deploy.sh fills it in.
func deployedWith(image string) appsv1.Deployment {
	deployment := all[appsv1.Deployment](deployed, "Deployment")[0]
	manager := &deployment.Spec.Template.Spec.Containers[0]
	manager.Image = image
	manager.Env[slices.IndexFunc(manager.Env, func(v corev1.EnvVar) bool { return v.Name == "RELATED_IMAGE_OPERATOR" })].Value = image
	return deployment
}

// expectOnlyOwnAccountBound rules out groups such as system:authenticated, which some clusters refuse, and which may hold strangers.
func expectOnlyOwnAccountBound(objects []*unstructured.Unstructured) {
	GinkgoHelper()
	var subjects []rbacv1.Subject
	for _, object := range objects {
		if strings.HasSuffix(object.GetKind(), "RoleBinding") {
			subjects = append(subjects, all[rbacv1.RoleBinding]([]*unstructured.Unstructured{object}, object.GetKind())[0].Subjects...)
		}
	}
	account := all[corev1.ServiceAccount](deployed, "ServiceAccount")[0].Name
	Expect(subjects).To(HaveEach(And(HaveField("Kind", rbacv1.ServiceAccountKind), HaveField("Name", account))))
}

var olmVariables = []corev1.EnvVar{
	{Name: "POD_NAME", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}},
	{Name: "WATCH_NAMESPACE", ValueFrom: &corev1.EnvVarSource{
		FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['olm.targetNamespaces']"},
	}},
}

var _ = DescribeTableSubtree("the bundle", func(dir string, variables []corev1.EnvVar, ownedOfOthers, native []string) {
	var (
		bundle   *manifests.Bundle
		csv      *olm.ClusterServiceVersion
		strategy olm.StrategyDetailsDeployment
	)
	BeforeEach(func() {
		bundle = must(manifests.GetBundleFromDir(dir + "/manifests"))
		csv, strategy = bundle.CSV, bundle.CSV.Spec.InstallStrategy.StrategySpec
	})

	It("has the operator's version", func() {
		Expect(csv.Spec.Version.String()).To(Equal(version.Version), stale)
	})

	It("runs the deployed Deployment on the related image, with only OLM's variables added", func() {
		Expect(csv.Spec.RelatedImages).To(HaveLen(1))
		want := deployedWith(csv.Spec.RelatedImages[0].Image)
		Expect(strategy.DeploymentSpecs).To(ConsistOf(HaveField("Name", want.Name)))
		got := strategy.DeploymentSpecs[0].Spec
		gotManager, wantManager := &got.Template.Spec.Containers[0], &want.Spec.Template.Spec.Containers[0]
		Expect(gotManager.Env).To(ConsistOf(slices.Concat(wantManager.Env, olmVariables, variables)), stale)
		gotManager.Env, wantManager.Env = nil, nil
		Expect(got).To(BeComparableTo(want.Spec), stale)
		for _, added := range slices.Concat(olmVariables, variables) {
			Expect(config.Table()).To(ContainElement(HaveField("Variable", added.Name)))
		}
	})

	It("grants the deployed rights, and the namespaced ones in one namespace", func() {
		account := all[corev1.ServiceAccount](deployed, "ServiceAccount")[0].Name
		var clusterRules []rbacv1.PolicyRule
		for _, binding := range all[rbacv1.ClusterRoleBinding](deployed, "ClusterRoleBinding") {
			roles := all[rbacv1.ClusterRole](deployed, "ClusterRole")
			role := roles[slices.IndexFunc(roles, func(r rbacv1.ClusterRole) bool { return r.Name == binding.RoleRef.Name })]
			clusterRules = append(clusterRules, role.Rules...)
		}
		Expect(strategy.ClusterPermissions).To(
			BeComparableTo([]olm.StrategyDeploymentPermissions{{ServiceAccountName: account, Rules: clusterRules}}), stale)
		Expect(strategy.Permissions).To(BeEmpty())
		roles, bindings := all[rbacv1.Role](deployed, "Role"), all[rbacv1.RoleBinding](deployed, "RoleBinding")
		for i := range roles {
			roles[i].Namespace = ""
		}
		for i := range bindings {
			bindings[i].Namespace, bindings[i].Subjects[0].Namespace = "", ""
		}
		Expect(all[rbacv1.Role](bundle.Objects, "Role")).To(ConsistOf(roles), stale)
		Expect(all[rbacv1.RoleBinding](bundle.Objects, "RoleBinding")).To(ConsistOf(bindings), stale)
	})

	It("binds no group and no user", func() { expectOnlyOwnAccountBound(bundle.Objects) })

	It("owns our kinds and no more of others' than it should, each described and with an example", func() {
		want := slices.Clone(ownedOfOthers)
		for _, file := range must(os.ReadDir("config/crd/bases")) {
			want = append(want, parse(must(os.ReadFile("config/crd/bases/" + file.Name())))[0].GetName())
		}
		var examples []*unstructured.Unstructured
		Expect(json.Unmarshal([]byte(csv.Annotations["alm-examples"]), &examples)).To(Succeed())
		var owned, shipped, awaited []string
		for _, kind := range csv.Spec.CustomResourceDefinitions.Owned {
			owned = append(owned, kind.Name)
			Expect(examples).To(ContainElement(HaveField("GetKind()", kind.Kind)), "add a %s to config/samples", kind.Kind)
			Expect(kind.Resources).NotTo(BeEmpty(), "add %s to config/manifests/base/csv.yaml", kind.Name)
			Expect(kind.SpecDescriptors).To(HaveEach(HaveField("Description", Not(BeEmpty()))))
			Expect(kind.StatusDescriptors).To(HaveEach(HaveField("Description", Not(BeEmpty()))))
		}
		for _, crd := range bundle.V1CRDs {
			shipped = append(shipped, crd.Name)
		}
		for _, api := range csv.Spec.NativeAPIs {
			awaited = append(awaited, api.Kind+"."+api.Group)
		}
		Expect(owned).To(And(ConsistOf(want), ConsistOf(shipped)), stale)
		Expect(awaited).To(ConsistOf(native))
	})

	It("has no dependency, webhook, API service or fixed namespace, and serves all namespaces, as OLM v1 demands", func() {
		Expect(csv.Spec.CustomResourceDefinitions.Required).To(BeEmpty())
		Expect(csv.Spec.APIServiceDefinitions).To(BeZero())
		Expect(csv.Spec.WebhookDefinitions).To(BeEmpty())
		Expect(must(os.ReadDir(dir + "/metadata"))).To(ConsistOf(HaveField("Name()", "annotations.yaml")))
		Expect(csv.Spec.InstallModes).To(ContainElement(olm.InstallMode{Type: olm.InstallModeTypeAllNamespaces, Supported: true}))
		Expect(bundle.Objects).To(HaveEach(HaveField("GetNamespace()", BeEmpty())))
	})
},
	Entry("builder-manager", "bundle", []corev1.EnvVar{},
		[]string{"environments.fission.io", "packages.fission.io", "functions.functions.dev"}, []string{}),
	Entry("builder-manager-fission", "config/fission-bundle", []corev1.EnvVar{{Name: "BUILDERMGR_BUILTIN_STORAGE", Value: "false"}},
		[]string{}, []string{"Environment.fission.io", "Package.fission.io"}),
)

var _ = Describe("install.yaml", func() {
	It("runs the deployed Deployment, and holds no CRD of Fission's", func() {
		objects := parse(must(os.ReadFile("config/install/install.yaml")))
		got := all[appsv1.Deployment](objects, "Deployment")[0]
		Expect(got).To(BeComparableTo(deployedWith(got.Spec.Template.Spec.Containers[0].Image)), stale)
		Expect(slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool { return strings.HasSuffix(o.GetName(), ".fission.io") })).
			To(BeFalse())
	})

	It("binds no group and no user", func() { expectOnlyOwnAccountBound(parse(must(os.ReadFile("config/install/install.yaml")))) })

	It("holds all that each release's did, so that a GitOps tool prunes nothing", func() {
		var names []string
		for _, object := range parse(must(os.ReadFile("config/install/install.yaml"))) {
			names = append(names, object.GetKind()+"/"+object.GetName())
		}
		Expect(slices.Concat(released.V010.Installed(), released.V020.Installed())).To(HaveEach(BeElementOf(names)))
	})
})
