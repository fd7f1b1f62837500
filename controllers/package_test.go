package controllers_test

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/history"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/build/run"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/test/kit"
)

// storeRecord gives a Package the status that goes with a record.
func (w *world) storeRecord(ctx context.Context, pkg *fissionv1.Package, record plan.Record) {
	GinkgoHelper()
	if record.Version = 1; record.Published != nil {
		pkg.Spec.Deployment = record.Published.Archive
		Expect(w.Update(ctx, pkg)).To(Succeed())
	}
	pkg.Status.BuildStatus = record.BuildStatus()
	for conditionType, message := range map[string]string{
		v1alpha1.RecordCondition: string(must(json.Marshal(record))), fissionv1.BuildSucceededCondition: "",
	} {
		meta.SetStatusCondition(&pkg.Status.Conditions, metav1.Condition{
			Type: conditionType, Status: metav1.ConditionTrue, Reason: "Stored", Message: message, ObservedGeneration: pkg.Generation,
		})
	}
	Expect(w.Status().Update(ctx, pkg)).To(Succeed())
}

var _ = Describe("The Package reconciler", func() {
	var (
		w       *world
		r       *controllers.PackageReconciler
		env     *fissionv1.Environment
		pkg     *fissionv1.Package
		ended   []v1alpha1.Result
		news    chan build.Owner
		builder = build.Builder{Image: "python@" + digestOf("b")}
		// The pod does not exist, so a run on it ends at once.
		pod = build.Pod{Namespace: namespace, Name: "builder", UID: "pod", Builder: builder}
	)
	offer := func(pods schedule.Pods) {
		r.Scheduler.SetOffer(client.ObjectKeyFromObject(env),
			schedule.Offer{UID: env.UID, Generation: env.Generation, HasBuilder: true, Builder: builder, Shared: pods})
	}
	counts := func() []int {
		running, waiting := r.Scheduler.Counts()
		return []int{running, waiting}
	}
	reason := func() string { return reasonOf(pkg.Status.Conditions, v1alpha1.BuildCondition) }
	BeforeEach(func(ctx context.Context) {
		own := make(chan build.Owner, 100)
		w, ended, news = newWorld(ctx), nil, own
		scheduler := schedule.New(schedule.Options{
			Slots: 5, Clock: clock.RealClock{}, Wake: func(build.Owner) {}, Tend: func(types.NamespacedName) {},
		})
		scheduler.Recover(nil, nil)
		r = &controllers.PackageReconciler{
			Client: w.api, Live: w.api, Config: w.config, Platform: w.platform, Scheduler: scheduler, Events: w.events,
			Runner: &run.Runner{
				Client: w.Client, Live: w.Client, Scheduler: scheduler, Platform: w.platform, Config: w.config, Builders: w.builders,
				Progressed: func(owner build.Owner) { own <- owner },
			},
			RecordRun: func(_ *fissionv1.Package, run *plan.EndedRun, _ history.Inputs) { ended = append(ended, run.Result) },
			RunEnded:  func(context.Context, *fissionv1.Package, *plan.EndedRun) {},
		}
		env = kit.Environment(namespace, "python", "python:3.13")
		pkg = kit.Package(env, "hello", kit.Files{"build.sh": ""})
		w.create(ctx, env, pkg)
		offer(schedule.Pods{})
	})

	It("says once why it waits, and again only for another reason", func(ctx context.Context) {
		Expect(w.pass(ctx, r, pkg)).To(Equal([]string{"status Package"}))
		Expect(reason()).To(Equal(v1alpha1.BuilderStartingReason))
		Expect(w.try(ctx, r, pkg)).To(BeZero())

		offer(schedule.Pods{Obstacle: cause.New(v1alpha1.ImagePullFailedReason, "No such image.")})
		Expect(w.pass(ctx, r, pkg)).To(Equal([]string{"status Package"}))
		Expect(reason()).To(Equal(v1alpha1.ImagePullFailedReason))
		Expect(counts()).To(Equal([]int{0, 1}))
	})

	It("writes running, runs, and gives the slot back with the write of the end", func(ctx context.Context) {
		offer(schedule.Pods{Ready: []build.Pod{pod}})
		Expect(w.pass(ctx, r, pkg)).To(Equal([]string{"status Package"}))
		Expect(pkg.Status.BuildStatus).To(Equal(fissionv1.BuildStatusRunning))
		Eventually(news).WithTimeout(time.Minute).Should(Receive())
		Expect(counts()).To(Equal([]int{1, 0}))

		Expect(w.pass(ctx, r, pkg)).To(Equal([]string{"status Package"}))
		Expect(ended).To(HaveLen(1))
		Expect(counts()).To(Equal([]int{0, 0}))
	})

	DescribeTable("runs nothing if running cannot be written", func(ctx context.Context, refusal error, singleUse bool, slots int) {
		offered := pod
		offered.SingleUse = singleUse // to which no source is sent ahead
		offer(schedule.Pods{Ready: []build.Pod{offered}})
		w.refusals["status Package"] = refusal
		w.try(ctx, r, pkg)
		Expect(r.Scheduler.HasStarted(build.Owner{Kind: controllers.PackageKind, NamespacedName: client.ObjectKeyFromObject(pkg)})).To(BeFalse())
		Expect(counts()).To(Equal([]int{slots, 0}))
	},
		Entry("and keeps its pod after a conflict", errConflict, true, 1),
		Entry("and gives its pod back after a refusal", errRefused, true, 0),
		Entry("and stops a run whose source was sent ahead", errConflict, false, 0),
	)

	DescribeTable("leaves the line without a write", func(ctx context.Context, event func(context.Context)) {
		w.pass(ctx, r, pkg)
		event(ctx)
		Expect(w.pass(ctx, r, pkg)).To(BeEmpty())
		Expect(counts()).To(Equal([]int{0, 0}))
	},
		Entry("when it is deleted", func(ctx context.Context) { Expect(w.Delete(ctx, pkg)).To(Succeed()) }),
		Entry("when its namespace is being deleted", func(ctx context.Context) {
			home := &corev1.Namespace{}
			Expect(w.Get(ctx, types.NamespacedName{Name: namespace}, home)).To(Succeed())
			home.Finalizers = []string{"example.com/keep"}
			Expect(w.Update(ctx, home)).To(Succeed())
			Expect(w.Delete(ctx, home)).To(Succeed())
		}),
		Entry("when the operator stands by", func(context.Context) { w.change(func(state *platform.State) { state.Active = false }) }),
	)

	It("does not ask for a pod while storage is away", func(ctx context.Context) {
		w.change(func(state *platform.State) {
			state.StorageObstacle = cause.New(v1alpha1.NoStorageReason, "There is none.")
		})
		w.pass(ctx, r, pkg)
		Expect(reason()).To(Equal(v1alpha1.StorageNotReadyReason))
		Expect(counts()).To(Equal([]int{0, 0}))
	})

	Context("behind an earlier build", func() {
		var later *fissionv1.Package
		storageAway := func(context.Context) {
			w.change(func(state *platform.State) {
				state.StorageObstacle = cause.New(v1alpha1.NoStorageReason, "There is none.")
			})
		}
		BeforeEach(func(ctx context.Context) {
			w.pass(ctx, r, pkg)
			later = kit.Package(env, "later", kit.Files{"build.sh": ""})
			w.create(ctx, later)
		})

		DescribeTable("does not overtake it by asking first", func(ctx context.Context, interrupt func(context.Context)) {
			interrupt(ctx)
			w.pass(ctx, r, pkg)
			w.pass(ctx, r, later)
			Expect(counts()).To(HaveExactElements(0, BeNumerically("<=", 1)))

			w.change(func(state *platform.State) { state.StorageObstacle = cause.Cause{} })
			offer(schedule.Pods{Ready: []build.Pod{pod}})
			w.pass(ctx, r, later)
			Expect(later.Status.BuildStatus).To(Equal(fissionv1.BuildStatusPending))
			w.pass(ctx, r, pkg)
			Expect(pkg.Status.BuildStatus).To(Equal(fissionv1.BuildStatusRunning))
		},
			Entry("when storage is back", storageAway),
			Entry("after an edit of the Environment", func(ctx context.Context) {
				env.Generation++
				Expect(w.Update(ctx, env)).To(Succeed())
			}),
			Entry("after a change of the builder's Secrets", func(context.Context) {
				r.Environments = &controllers.Waker{}
				offer(schedule.Pods{Ready: []build.Pod{pod}})
				outdated := r.Scheduler.Offer(client.ObjectKeyFromObject(env))
				outdated.Inputs.Digest = "earlier"
				r.Scheduler.SetOffer(client.ObjectKeyFromObject(env), outdated)
			}),
		)

		It("goes to the registry while that one waits for storage", func(ctx context.Context) {
			w.config.Registry.Enabled = true
			Expect(w.Update(ctx, kit.Annotated(pkg, fissionv1.DeliveryAnnotation, "tarball"))).To(Succeed())
			storageAway(ctx)
			w.pass(ctx, r, pkg)
			Expect(reason()).To(Equal(v1alpha1.StorageNotReadyReason))
			offer(schedule.Pods{Ready: []build.Pod{pod}})
			w.pass(ctx, r, later)
			Expect(later.Status.BuildStatus).To(Equal(fissionv1.BuildStatusRunning))
		})
	})

	It("sets no timer while updates are halted", func(ctx context.Context) {
		w.pass(ctx, r, pkg)
		queued, _ := plan.RecordOf(pkg)
		published := &plan.Published{
			Archive: fissionv1.URLArchive("http://127.0.0.1:1/built", "sum"), Key: queued.Key,
			Builder: build.Builder{Image: "python@" + digestOf("a")},
		}
		for n := range build.Trials {
			failed := kit.Package(env, strconv.Itoa(n), nil)
			w.create(ctx, failed)
			w.storeRecord(ctx, failed, plan.Record{
				Phase: plan.Failed, Key: queued.Key, Trigger: v1alpha1.TriggerBuilder, Serving: true, UpdatedFor: builder.ID(), Published: published,
			})
		}
		w.storeRecord(ctx, pkg, plan.Record{Phase: plan.Succeeded, Key: queued.Key, Published: published})
		offer(schedule.Pods{Ready: []build.Pod{pod}})
		w.pass(ctx, r, pkg)
		Expect(reasonOf(pkg.Status.Conditions, v1alpha1.UpToDateCondition)).To(Equal(v1alpha1.UpdatesHaltedReason))
		Expect(w.try(ctx, r, pkg)).To(BeZero())
		Expect(counts()).To(Equal([]int{0, 0}))
	})
})
