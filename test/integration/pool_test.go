package integration_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("A pool with a minimum of zero", func() {
	var t *tenant
	awaitNoPods := func(ctx context.Context) {
		GinkgoHelper()
		Eventually(func() []corev1.Pod { return cluster.Pods(ctx, t.namespace, nil) }).Should(BeEmpty())
	}
	BeforeEach(func(ctx context.Context) {
		useDefaultManager(ctx)
		t = newTenant(ctx)
		t.env.Annotations = map[string]string{v1alpha1.MinBuildersAnnotation: "0", v1alpha1.IdleTimeoutAnnotation: "1s"}
		t.withBuilder(ctx)
	})

	It("has a pod only while it builds, with no write to the Environment, and none at all after a restart", func(ctx context.Context) {
		Expect(cluster.Pods(ctx, t.namespace, nil)).To(BeEmpty())
		history(ctx, t.built(ctx, "v1"), v1alpha1.ResultSucceeded)
		awaitNoPods(ctx)
		Expect(cluster.Current(ctx, t.env.DeepCopy())()).To(HaveField("ResourceVersion", t.env.ResourceVersion))

		stopManager(ctx)
		before := t.writes()
		readyTenant(ctx).built(ctx, "elsewhere")
		Consistently(t.writes).Should(Equal(before))
		t.built(ctx, "v2")
	})

	It("still rebuilds for a new builder", func(ctx context.Context) {
		pkg := t.built(ctx, "v1")
		awaitNoPods(ctx)
		cluster.Edit(ctx, t.env, func() { t.env.Spec.Builder.Image += "-patched" })
		Expect(history(ctx, pkg, v1alpha1.ResultSucceeded, v1alpha1.ResultSucceeded)[1]).To(And(
			HaveField("Spec.Trigger", v1alpha1.TriggerBuilder), HaveField("Status.BuilderImage", embedded.ImageID(t.env.Spec.Builder.Image))))
		awaitNoPods(ctx)
	})

	It("starts spares for isolated builds, and none for a build that lacks its Secret", func(ctx context.Context) {
		stuck := kit.Annotated(t.draft(t.source("v0")), v1alpha1.BuildEnvAnnotation, "secret/absent")
		cluster.MustCreate(ctx, stuck)
		await(ctx, stuck, kit.WaitFor(v1alpha1.BuildInputMissingReason))
		Expect(cluster.Pods(ctx, t.namespace, nil)).To(BeEmpty())
		pkg := kit.Annotated(t.draft(t.source("v1")), v1alpha1.IsolationAnnotation, "pod")
		cluster.MustCreate(ctx, pkg)
		awaitVersion(ctx, pkg, "v1")
		awaitNoPods(ctx)
	})
})

var _ = Describe("An Environment's cache", func() {
	It("keeps its claim for a new builder, and loses it with the annotation", func(ctx context.Context) {
		useDefaultManager(ctx)
		t := newTenant(ctx)
		kit.Annotated(t.env, v1alpha1.CacheAnnotation, "1Gi")
		t.withBuilder(ctx)
		claims := &corev1.PersistentVolumeClaimList{}
		Expect(cluster.List(ctx, claims, client.InNamespace(t.namespace))).To(Succeed())
		Expect(claims.Items).To(HaveLen(1))
		claim := &claims.Items[0]
		Expect(claim.Spec.Resources.Requests.Storage().String()).To(Equal("1Gi"))

		cluster.Edit(ctx, t.env, func() { t.env.Spec.Builder.Image += "-patched" })
		await(ctx, t.env, kit.BeReady())
		deployment, _ := builderOf(ctx, t.env)
		Expect(deployment.Spec.Template.Spec.Volumes).To(ContainElement(HaveField("PersistentVolumeClaim",
			Equal(&corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}))))
		Expect(deployment.Spec.Template.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution).To(HaveLen(1))
		stays(ctx, claim, HaveField("DeletionTimestamp", BeNil()))

		cluster.Annotate(ctx, t.env, v1alpha1.CacheAnnotation, "")
		await(ctx, claim, HaveField("DeletionTimestamp", Not(BeNil()))) // nothing here lifts its protection
	})
})

var _ = Describe("A new Package", func() {
	It("is built, not taken for supplied, if a manager stopped between its archive and its status", func(ctx context.Context) {
		t := readyTenant(ctx)
		stopManager(ctx)
		pkg := t.create(ctx, t.source("v1"))
		before := pkg.DeepCopy()
		pkg.Spec.Deployment = store.Put(ctx, t.namespace, []byte("of inputs that may have changed since"))
		Expect(cluster.Patch(ctx, pkg, client.MergeFrom(before), client.FieldOwner(informers.FieldOwner))).To(Succeed())
		useDefaultManager(ctx)
		awaitVersion(ctx, pkg, "v1")
	})

})
