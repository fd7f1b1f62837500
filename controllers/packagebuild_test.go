package controllers_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/build/history"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The PackageBuild reconciler", func() {
	var (
		w      *world
		r      *controllers.PackageBuildReconciler
		pkg    *fissionv1.Package
		record plan.Record
	)
	BeforeEach(func(ctx context.Context) {
		w, pkg = newWorld(ctx), kit.Package(kit.Environment(namespace, "python", "python"), "hello", nil)
		r = &controllers.PackageBuildReconciler{Client: w.api, Live: w.api, Config: w.config, Events: w.events}
		w.create(ctx, pkg)
		record = plan.Record{Phase: plan.Running, Attempt: 1, Started: time.Now().Add(-time.Minute)}
		record.Pod.Name, record.Pod.UID = "builder", "pod"
	})
	end := func() {
		r.Record(pkg, &plan.EndedRun{Record: record, Result: v1alpha1.ResultSucceeded}, history.Inputs{})
	}
	results := func(ctx context.Context) (all []v1alpha1.Result) {
		builds := &v1alpha1.PackageBuildList{}
		Expect(w.List(ctx, builds)).To(Succeed())
		for _, build := range builds.Items {
			all = append(all, build.Status.Result)
		}
		return all
	}

	It("records a short run with one write, and keeps it through a refusal", func(ctx context.Context) {
		end()
		w.refusals["create PackageBuild"] = errRefused
		Expect(w.try(ctx, r, pkg).Err).To(MatchError(errRefused))
		clear(w.refusals)
		Expect(w.pass(ctx, r, pkg)).To(Equal([]string{"create PackageBuild"}))
		Expect(results(ctx)).To(HaveExactElements(v1alpha1.ResultSucceeded))
		Expect(w.pass(ctx, r, pkg)).To(BeEmpty())
	})

	DescribeTable("shows a long run, and closes it if its manager never did",
		func(ctx context.Context, after plan.Record, want v1alpha1.Result) {
			w.storeRecord(ctx, pkg, record)
			w.pass(ctx, r, pkg)
			Expect(results(ctx)).To(HaveExactElements(v1alpha1.ResultRunning))
			after.Started = record.Started
			w.storeRecord(ctx, pkg, after)
			Expect(w.pass(ctx, r, pkg)).To(Equal([]string{"patch PackageBuild"}))
			Expect(results(ctx)).To(HaveExactElements(want))
		},
		Entry("as succeeded", plan.Record{Phase: plan.Succeeded, Attempt: 1, Published: &plan.Published{}}, v1alpha1.ResultSucceeded),
		Entry("as failed", plan.Record{Phase: plan.Failed, Attempt: 1}, v1alpha1.ResultFailed),
		Entry("as superseded", plan.Record{Phase: plan.Failed, Attempt: 2}, v1alpha1.ResultCancelled),
	)

	It("keeps only the newest runs", func(ctx context.Context) {
		for ; record.Attempt <= history.Kept; record.Attempt++ {
			end()
		}
		Expect(w.pass(ctx, r, pkg)).NotTo(ContainElement("delete PackageBuild"))
		end()
		Expect(w.pass(ctx, r, pkg)).To(Equal([]string{"create PackageBuild", "delete PackageBuild"}))
	})
})
