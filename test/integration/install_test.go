package integration_test

import (
	"context"
	"crypto/rand"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/discover"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

// lookAgain spares the wait for the operator's periodic look at the CRDs and at storage.
func lookAgain(ctx context.Context) {
	GinkgoHelper()
	cluster.Annotate(ctx, kit.BuilderManager(), "nudge", rand.Text())
}

func awaitInstall(ctx context.Context, matchers ...types.GomegaMatcher) {
	GinkgoHelper()
	install := kit.BuilderManager()
	Eventually(func() (client.Object, error) {
		lookAgain(ctx)
		return install, cluster.Refresh(ctx, install)
	}).Should(And(matchers...))
}

func beActive() types.GomegaMatcher {
	return kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionTrue, v1alpha1.ActiveReason)
}

func standBy(reason string, texts ...string) types.GomegaMatcher {
	return kit.HaveCondition(v1alpha1.ActiveCondition, metav1.ConditionFalse, reason, texts...)
}

// configure changes the BuilderManager until the spec ends.
func configure(ctx context.Context, spec v1alpha1.BuilderManagerSpec) {
	GinkgoHelper()
	install := kit.BuilderManager()
	cluster.Edit(ctx, install, func() { install.Spec = spec })
	DeferCleanup(func(ctx context.Context) {
		cluster.Edit(ctx, install, func() { install.Spec = v1alpha1.BuilderManagerSpec{} })
	})
}

func crd(plural string) *unstructured.Unstructured {
	definition := &unstructured.Unstructured{}
	definition.SetAPIVersion("apiextensions.k8s.io/v1")
	definition.SetKind("CustomResourceDefinition")
	definition.SetName(plural + ".fission.io")
	return definition
}

// addFissionKind serves one more of Fission's kinds until the spec ends.
func addFissionKind(ctx context.Context, kind, plural string) {
	GinkgoHelper()
	definition := crd(plural)
	Expect(definition.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion": %q, "kind": %q, "metadata": {"name": %q}, "spec": {
		"group": "fission.io", "scope": "Namespaced", "names": {"kind": %q, "plural": %q},
		"versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}]}}`,
		definition.GetAPIVersion(), definition.GetKind(), definition.GetName(), kind, plural))).To(Succeed())
	cluster.MustCreate(ctx, definition)
	DeferCleanup(func(ctx context.Context) {
		Expect(cluster.Delete(ctx, definition)).To(Succeed())
		awaitGone(ctx, definition)
	})
}

func stockManager(ctx context.Context, replicas int32) *appsv1.Deployment {
	GinkgoHelper()
	labels := map[string]string{"svc": discover.StockManagerName}
	stock := workload.SingletonDeployment(named(newTenant(ctx).namespace, discover.StockManagerName), labels, corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "stock", Image: "fission"}}},
	})
	stock.Spec.Replicas = &replicas
	cluster.MustCreate(ctx, stock)
	return stock
}

var _ = Describe("Beside Fission", func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) {
		t = readyTenant(ctx)
		DeferCleanup(func(ctx context.Context) { awaitInstall(ctx, beActive()) })
	})

	expectIdle := func(ctx context.Context) *fissionv1.Package {
		GinkgoHelper()
		pkg := t.create(ctx, t.source("v1"))
		stays(ctx, pkg, HaveField("Status.Conditions", BeEmpty()))
		return pkg
	}

	It("the operator stands by while Fission's manager runs, and takes over when that is scaled to zero", func(ctx context.Context) {
		builder, _ := builderOf(ctx, t.env)
		stock := stockManager(ctx, 1)
		awaitInstall(ctx, beActive()) // a look-alike in some other namespace stops nothing
		configure(ctx, v1alpha1.BuilderManagerSpec{FissionNamespace: stock.Namespace})
		awaitInstall(ctx, standBy(v1alpha1.StockManagerRunningReason, "kubectl scale", stock.Namespace))
		awaitGone(ctx, builder)
		pkg := expectIdle(ctx)

		cluster.Edit(ctx, stock, func() { stock.Spec.Replicas = new(int32(0)) })
		awaitVersion(ctx, pkg, "v1")
	})

	It("it adopts what Fission's manager ended, with no build and no stamp, and resumes the rest", func(ctx context.Context) {
		stock := stockManager(ctx, 1)
		configure(ctx, v1alpha1.BuilderManagerSpec{FissionNamespace: stock.Namespace})
		awaitInstall(ctx, standBy(v1alpha1.StockManagerRunningReason))
		left := func(status fissionv1.BuildStatus, deployment fissionv1.Archive) *fissionv1.Package {
			pkg := t.draft(t.source(string(status)))
			pkg.Spec.Deployment = deployment
			cluster.MustCreate(ctx, pkg)
			outcome := fmt.Sprintf(`{"status": {"buildstatus": %q, "buildlog": "theirs"}}`, status)
			Expect(cluster.Status().Patch(ctx, pkg, merge(outcome))).To(Succeed())
			return pkg
		}
		archive := store.Put(ctx, t.namespace, kit.Zip(kit.Files{"version": "theirs"}))
		good, bad := left(fissionv1.BuildStatusSucceeded, archive), left(fissionv1.BuildStatusFailed, fissionv1.Archive{})
		interrupted, fn := left(fissionv1.BuildStatusRunning, fissionv1.Archive{}), kit.Function(good, "hello")
		fn.Spec.Package.Ref.Stamp = "7"
		cluster.MustCreate(ctx, fn)

		cluster.Edit(ctx, stock, func() { stock.Spec.Replicas = new(int32(0)) })
		awaitVersion(ctx, interrupted, "running")
		awaitVersion(ctx, good, "theirs")
		Expect(good).To(kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionUnknown, v1alpha1.AdoptedReason))
		await(ctx, bad, kit.HaveFailed(fissionv1.BuildFailedReason))
		Expect([]string{good.Status.BuildLog, bad.Status.BuildLog}).To(HaveEach("theirs"))
		await(ctx, fn, beServed(good), haveStamp("7"), HaveField("Generation", int64(1)))
		Expect(t.runs()).To(ConsistOf("running"))
	})

	It("it stands by when Fission's CRDs exist and Fission is elsewhere, until the namespace is named", func(ctx context.Context) {
		addFissionKind(ctx, "HTTPTrigger", "httptriggers")
		awaitInstall(ctx, standBy(v1alpha1.FissionNotFoundReason, "spec.fissionNamespace"))
		pkg := expectIdle(ctx)
		configure(ctx, v1alpha1.BuilderManagerSpec{FissionNamespace: stockManager(ctx, 0).Namespace})
		awaitVersion(ctx, pkg, "v1")
	})

	It("it stands by on a Package CRD that is too old", func(ctx context.Context) {
		setSubresources := func(ctx context.Context, value string) {
			patch := `[{"op": "replace", "path": "/spec/versions/0/subresources", "value": ` + value + `}]`
			Expect(cluster.Patch(ctx, crd("packages"), jsonPatch(patch))).To(Succeed())
		}
		setSubresources(ctx, `{}`)
		DeferCleanup(setSubresources, `{"status": {}}`)
		awaitInstall(ctx, standBy(v1alpha1.FissionTooOldReason, "v1.25"))
		expectIdle(ctx)
	})

	It("it warns when Fission's manager also hosts versioning", func(ctx context.Context) {
		configure(ctx, v1alpha1.BuilderManagerSpec{FissionNamespace: stockManager(ctx, 0).Namespace})
		awaitInstall(ctx, kit.HaveCondition(v1alpha1.HandoverSafeCondition, metav1.ConditionTrue, v1alpha1.OnlyBuildsHostedReason))
		addFissionKind(ctx, "FunctionAlias", "functionaliases")
		awaitInstall(ctx, kit.HaveCondition(v1alpha1.HandoverSafeCondition, metav1.ConditionFalse, v1alpha1.HostsVersioningReason))
	})
})

var _ = Describe("With no storage class", func() {
	It("the BuilderManager and the Packages say so, and name the ways out", func(ctx context.Context) {
		useManager(ctx, variables{"BUILDERMGR_STORAGE_URL": ""})
		storagePod := &appsv1.Deployment{ObjectMeta: storagepod.Meta(embedded.Namespace)}
		DeferCleanup(func(ctx context.Context) {
			stopManager(ctx)
			Expect(cluster.Delete(ctx, storagePod)).To(Succeed())
		})
		awaitInstall(ctx, HaveField("Status.Storage.Mode", v1alpha1.StorageBuiltin), kit.HaveCondition(v1alpha1.ReadyCondition,
			metav1.ConditionFalse, v1alpha1.NoStorageClassReason, "spec.storage.storageClassName", "spec.storage.ephemeral"))
		t := newTenant(ctx).withBuilder(ctx)
		await(ctx, t.create(ctx, t.source("v1")), kit.WaitFor(v1alpha1.StorageNotReadyReason, "storage class"))

		configure(ctx, v1alpha1.BuilderManagerSpec{Storage: v1alpha1.StorageSpec{Ephemeral: true}})
		awaitInstall(ctx, kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.StorageStartingReason))
		await(ctx, storagePod, HaveField("Spec.Template.Spec.Volumes", HaveEach(HaveField("PersistentVolumeClaim", BeNil()))))
	})
})
