package integration_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("Control", func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) { t = readyTenant(ctx) })

	It("pending joins the build of an edit, as Fission's CLI needs", func(ctx context.Context) {
		pkg := t.built(ctx, "v1")
		setSource(ctx, pkg, t.gated("v2"))
		cluster.WritePending(ctx, pkg)
		Eventually(t.runs).Should(ContainElement("v2"))
		cluster.WritePending(ctx, pkg)
		await(ctx, pkg, haveStatus(fissionv1.BuildStatusRunning))
		t.open()
		awaitVersion(ctx, pkg, "v2")
		Consistently(t.runs).Should(HaveExactElements("v1", "v2"))
	})

	It("pending forces a real build of a Package at rest", func(ctx context.Context) {
		pkg := t.built(ctx, "v1")
		first := pkg.Spec.Deployment
		cluster.WritePending(ctx, pkg)
		awaitVersion(ctx, pkg, "v1")
		Expect(t.runs()).To(HaveLen(2))
		Expect(history(ctx, pkg, succeeded, succeeded)[1].Spec.Trigger).To(Equal(v1alpha1.TriggerRequest))
		Expect(pkg.Spec.Deployment).To(Equal(first), "the same source gives the same bytes")
	})

	It("the cancel annotation stops a build, and the rebuild annotation starts one for each value", func(ctx context.Context) {
		pkg := t.building(ctx, "v1")
		cluster.Annotate(ctx, pkg, v1alpha1.CancelAnnotation, "now")
		await(ctx, pkg, kit.HaveFailed(v1alpha1.CancelledReason, v1alpha1.RebuildAnnotation))
		t.awaitStopped("v1")

		t.open()
		cluster.Annotate(ctx, pkg, v1alpha1.RebuildAnnotation, "1")
		awaitVersion(ctx, pkg, "v1")
		cluster.Annotate(ctx, pkg, "note", "the same values again")
		Consistently(t.runs).Should(HaveLen(2))
		cluster.Annotate(ctx, pkg, v1alpha1.RebuildAnnotation, "2")
		history(ctx, pkg, cancelled, succeeded, succeeded)
		Expect(t.runs()).To(HaveLen(3))
	})

	It("the cancel annotation ends a wait", func(ctx context.Context) {
		pkg := t.draft(t.source("v1"))
		pkg.Spec.Environment.Name = "absent"
		cluster.MustCreate(ctx, pkg)
		await(ctx, pkg, kit.WaitFor(v1alpha1.EnvironmentNotFoundReason))
		cluster.Annotate(ctx, pkg, v1alpha1.CancelAnnotation, "now")
		await(ctx, pkg, kit.HaveFailed(v1alpha1.CancelledReason))
	})

	It("deleting a Package stops its build", func(ctx context.Context) {
		Expect(cluster.Delete(ctx, t.building(ctx, "v1"))).To(Succeed())
		t.awaitStopped("v1")
	})

	It("the last good archive serves through an edit and its failure, and Build says so", func(ctx context.Context) {
		pkg := t.built(ctx, "v1")
		serving := And(haveStatus(fissionv1.BuildStatusSucceeded), HaveField("Spec.Deployment", pkg.Spec.Deployment))
		setSource(ctx, pkg, t.gated("v2"))
		await(ctx, pkg, serving, kit.BeBuilding(),
			kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionFalse, v1alpha1.RebuildingReason))

		setSource(ctx, pkg, t.source("v3", "exit 1"))
		await(ctx, pkg, serving, kit.ServeDespite(protocol.CommandFailed),
			kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionFalse, string(protocol.CommandFailed)))

		By("writing pending, whose caller reads buildstatus")
		cluster.WritePending(ctx, pkg)
		await(ctx, pkg, kit.HaveFailed(protocol.CommandFailed))
		setSource(ctx, pkg, t.source("v4"))
		awaitVersion(ctx, pkg, "v4")
	})

	It("an unreadable annotation on a Package is named, and holds the build until it is mended", func(ctx context.Context) {
		pkg := kit.Annotated(t.draft(t.source("v1")), v1alpha1.BuildTimeoutAnnotation, "soon")
		cluster.MustCreate(ctx, pkg)
		await(ctx, pkg, kit.HaveFailed(v1alpha1.InvalidAnnotationReason, v1alpha1.BuildTimeoutAnnotation, "soon"))
		Expect(t.runs()).To(BeEmpty())
		cluster.Annotate(ctx, pkg, v1alpha1.BuildTimeoutAnnotation, " 10m\n")
		awaitVersion(ctx, pkg, "v1")
		Expect(pkg.Status.Conditions).NotTo(ContainElement(HaveField("Type", v1alpha1.AnnotationsValidCondition)))
	})

	It("an unreadable annotation on an Environment is named there and on its Packages", func(ctx context.Context) {
		cluster.Annotate(ctx, t.env, v1alpha1.IsolationAnnotation, "pods please")
		await(ctx, t.env,
			kit.HaveCondition(v1alpha1.AnnotationsValidCondition, metav1.ConditionFalse, v1alpha1.InvalidAnnotationReason, "pods please"))
		pkg := t.create(ctx, t.source("v1"))
		await(ctx, pkg, kit.HaveFailed(v1alpha1.InvalidAnnotationReason, "Environment", v1alpha1.IsolationAnnotation))
		cluster.Annotate(ctx, t.env, v1alpha1.IsolationAnnotation, "shared")
		awaitVersion(ctx, pkg, "v1")
	})

	It("a source that only Fission's CLI can resolve is refused, with what to do", func(ctx context.Context) {
		pkg := t.createFrom(ctx, fissionv1.Archive{Type: "url", URL: "archive://hello-zip"})
		await(ctx, pkg, kit.HaveFailed(protocol.SourceInvalid, "fission spec apply"))
	})

	DescribeTable("an unknown annotation is named with the one that was meant, and stops nothing", func(ctx context.Context, typo string) {
		pkg := kit.Annotated(t.draft(t.source("v1")), typo, "5m")
		cluster.MustCreate(ctx, pkg)
		awaitVersion(ctx, pkg, "v1")
		Expect(pkg).To(kit.HaveCondition(v1alpha1.AnnotationsValidCondition, metav1.ConditionFalse, v1alpha1.UnknownAnnotationReason,
			typo, "did you mean "+v1alpha1.BuildTimeoutAnnotation))
	}, Entry(nil, v1alpha1.Prefix+"build-timeuot"), Entry(nil, "buildmgr.io/build-timeout"))
})
