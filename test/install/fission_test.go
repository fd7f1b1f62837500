//go:build e2e

package install

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/kit"
)

// fissionKinds are those of Fission's CRDs that the operator reads.
var fissionKinds = []string{"environments", "packages", "functions"}

func fissionCRDFile(plural string) string {
	return filepath.Join(os.Getenv("FISSION_CRDS"), "fission.io_"+plural+".yaml")
}

type crdsByPlural map[string]*apiextensionsv1.CustomResourceDefinition

func installFissionCRDs(ctx context.Context) crdsByPlural {
	GinkgoHelper()
	crds := crdsByPlural{}
	for _, plural := range fissionKinds {
		Expect(fissionCRDFile(plural)).To(BeARegularFile(), "FISSION_CRDS must name the folder crds/v1 of Fission's source")
		crds[plural] = load[apiextensionsv1.CustomResourceDefinition](fissionCRDFile(plural))
		cluster.MustCreate(ctx, crds[plural])
		kit.AwaitEstablished(ctx, crds[plural].Name)
	}
	return crds
}

// replaced names the CRDs whose spec has changed since they were installed.
func (crds crdsByPlural) replaced(ctx context.Context) (plurals []string) {
	GinkgoHelper()
	for plural, installed := range crds {
		current := installed.DeepCopy()
		Expect(cluster.Refresh(ctx, current)).To(Succeed())
		if current.Generation != installed.Generation {
			plurals = append(plurals, plural)
		}
	}
	return plurals
}

// createFull creates objects that between them use every field of an Environment and of a Package.
func (crds crdsByPlural) createFull(ctx context.Context, namespace string) []*unstructured.Unstructured {
	GinkgoHelper()
	create := func(plural, name, without string) *unstructured.Unstructured {
		schema := crds[plural].Spec.Versions[0].Schema.OpenAPIV3Schema.Properties
		object := &unstructured.Unstructured{Object: map[string]any{"spec": everyField("spec", schema["spec"])}}
		object.SetGroupVersionKind(fissionv1.GroupVersion.WithKind(crds[plural].Spec.Names.Kind))
		object.SetNamespace(namespace)
		object.SetName(name)
		for _, archive := range []string{"source", "deployment"} {
			unstructured.RemoveNestedField(object.Object, "spec", archive, without)
		}
		Expect(cluster.Create(ctx, object, client.FieldValidation(metav1.FieldValidationStrict))).To(Succeed())
		object.Object["status"] = everyField("status", schema["status"])
		Expect(cluster.Status().Update(ctx, object)).To(Succeed())
		return object
	}
	// An archive may not have both.
	return []*unstructured.Unstructured{create("environments", "full", ""), create("packages", "url", "oci"), create("packages", "oci", "url")}
}

var _ = DescribeTableSubtree("over Fission's own CRDs", func(sample string, replaced []string) {
	var (
		crds             crdsByPlural
		served, unserved []*unstructured.Unstructured
		subscription     *olm.Subscription
	)

	Context("as "+sample, Label("olm-v0"), Ordered, ContinueOnFailure, func() {
		BeforeAll(func(ctx SpecContext) {
			useOLMv0(ctx, &current)
			crds = installFissionCRDs(ctx)
			watched := cluster.NewNamespace(ctx, nil)
			served, unserved = crds.createFull(ctx, watched), crds.createFull(ctx, cluster.NewNamespace(ctx, nil))
			subscription = load[olm.Subscription]("config/olm/" + sample)
			only := corev1.EnvVar{Name: "WATCH_NAMESPACE", Value: watched}
			subscription.Spec.Config = &olm.SubscriptionConfig{Env: []corev1.EnvVar{only}}
			cluster.MustCreate(ctx, subscription)
			awaitSucceeded(ctx, subscription, current)
			awaitLeader(ctx, having(only))
		})

		It("replaces only the CRDs that it owns", func(ctx SpecContext) {
			Expect(crds.replaced(ctx)).To(ConsistOf(replaced))
		})

		It("keeps every field of the spec through the operator's own writes", func(ctx SpecContext) {
			for _, before := range served {
				after := before.DeepCopy()
				Eventually(func() (string, error) {
					err := cluster.Refresh(ctx, after)
					return after.GetResourceVersion(), err
				}).ShouldNot(Equal(before.GetResourceVersion()), before.GetName())
				Expect(after.Object["spec"]).To(BeComparableTo(before.Object["spec"]))
			}
		})

		It("wrote nothing on the CSV's defaults, outside the namespace that config.env names", func(ctx SpecContext) {
			for _, before := range unserved {
				after := before.DeepCopy()
				Expect(cluster.Refresh(ctx, after)).To(Succeed())
				Expect(after.Object).To(BeComparableTo(before.Object))
			}
		})

		It("keeps every field of the spec and the status through a user's writes", func(ctx SpecContext) {
			for _, before := range unserved {
				after := before.DeepCopy()
				cluster.Annotate(ctx, after, "written", "later")
				Expect(cluster.Status().Patch(ctx, after, client.RawPatch(types.JSONPatchType,
					[]byte(`[{"op": "replace", "path": "/status/conditions/0/message", "value": "later"}]`)))).To(Succeed())
				conditions, _, err := unstructured.NestedFieldNoCopy(before.Object, "status", "conditions")
				Expect(err).NotTo(HaveOccurred())
				conditions.([]any)[0].(map[string]any)["message"] = "later"
				Expect(after.Object["spec"]).To(BeComparableTo(before.Object["spec"]))
				Expect(after.Object["status"]).To(BeComparableTo(before.Object["status"]))
			}
		})
	})
},
	Entry("builder-manager", "subscription.yaml", []string{"environments", "packages"}),
	Entry("builder-manager-fission", "subscription-fission.yaml", []string{}),
)

var _ = It("holds builder-manager-fission until Fission's CRDs exist, and then runs no storage", Label("olm-v0"), func(ctx SpecContext) {
	useOLMv0(ctx, &current)
	subscription := load[olm.Subscription]("config/olm/subscription-fission.yaml")
	cluster.MustCreate(ctx, subscription)
	Eventually(cluster.Current(ctx, csvOf(subscription, current))).Should(HaveField("Status.RequirementStatus", ContainElement(And(
		HaveField("Kind", "Package"), HaveField("Status", olm.RequirementStatusReasonNotPresent)))))
	Expect(productCRDs(ctx)).NotTo(ContainElement(HaveSuffix(".fission.io")))

	installFissionCRDs(ctx)
	awaitSucceeded(ctx, subscription, current)
	Eventually(cluster.Current(ctx, kit.BuilderManager())).
		Should(kit.HaveCondition(v1alpha1.StorageReadyCondition, metav1.ConditionFalse, v1alpha1.NoStorageReason))
	Expect(cluster.Pods(ctx, kit.OperatorNamespace, storagepod.Selector())).To(BeEmpty())
})

var _ = It("leaves Fission's CRDs alone when the plain manifests are installed over them", Label("olm-v0"), func(ctx SpecContext) {
	DeferCleanup(purge)
	cluster.MustCreate(ctx, load[corev1.Namespace]("config/namespace/namespace.yaml"))
	crds := installFissionCRDs(ctx)
	refusal, err := exec.CommandContext(ctx, "kubectl", "create", "-f", "config/install/fission-crds.yaml").CombinedOutput()
	Expect(err).To(HaveOccurred())
	Expect(string(refusal)).To(ContainSubstring("AlreadyExists"))
	// A dry run, since the file names an image that this cluster may not have.
	Expect(kit.Run(ctx, "kubectl", "apply", "--server-side", "--dry-run=server", "-f", "config/install/install.yaml")).
		To(And(ContainSubstring("packagebuilds.buildermgr.dev"), Not(ContainSubstring("fission.io"))))
	Expect(crds.replaced(ctx)).To(BeEmpty())
})
