package controllers_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The Function reconciler", func() {
	var (
		w   *world
		r   *controllers.FunctionReconciler
		pkg *fissionv1.Package
		fn  *fissionv1.Function
	)
	BeforeEach(func(ctx context.Context) {
		w, pkg = newWorld(ctx), kit.Package(kit.Environment(namespace, "python", "python"), "hello", nil)
		r, fn = &controllers.FunctionReconciler{Client: w.api, Platform: w.platform}, kit.Function(pkg, "hello")
		w.create(ctx, pkg, fn)
		w.storeRecord(ctx, pkg, plan.Record{
			Phase: plan.Succeeded, Attempt: 1, Published: &plan.Published{Archive: fissionv1.URLArchive("http://storage/1", "sum"), Since: 1},
		})
	})

	It("stamps a Function before it calls it ready, and only once", func(ctx context.Context) {
		Expect(w.pass(ctx, r, fn)).To(Equal([]string{"patch Function", "status Function"}))
		Expect(fn.Spec.Package.Ref.Stamp).NotTo(BeEmpty())
		Expect(reasonOf(fn.Status.Conditions, fissionv1.PackageReadyCondition)).To(Equal(fissionv1.PackageReadyReason))
		Expect(w.pass(ctx, r, fn)).To(BeEmpty())
	})

	It("does not call it ready if the stamp is refused", func(ctx context.Context) {
		w.refusals["patch Function"] = errRefused
		Expect(w.try(ctx, r, fn)).To(Equal(passed{Err: errRefused}))
	})

	It("writes nothing while the operator stands by", func(ctx context.Context) {
		w.change(func(state *platform.State) { state.Active = false })
		Expect(w.pass(ctx, r, fn)).To(BeEmpty())
	})
})
