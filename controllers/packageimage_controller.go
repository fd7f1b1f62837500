package controllers

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/crashlog"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/packageimage/produce"
	"github.com/buildermgr/builder-manager/internal/release/target"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// baseTrialIndex finds PackageImages by how their rollout has fared.
const baseTrialIndex = "baseTrial"

// PackageImageReconciler lets package packageimage decide, writes the status, and then patches workloads.
type PackageImageReconciler struct {
	// Client reads from the cache.
	client.Client
	// Workloads caches the workloads that name a PackageImage.
	Workloads cache.Cache
	Stores    *informers.Stores
	Platform  *platform.Platform
	Producer  *produce.Producer
	Targets   target.Client
	CrashLogs *crashlog.Recorder
	Events    events.EventRecorder
	Wakeups   *Waker

	// admissionErrors holds why a workload, by its UID, did not take its new image, until the next reconcile has recorded it.
	admissionErrors memory[map[types.UID]string]
	controller      controller.Controller
	watchesServices atomic.Bool
}

// SetupWithManager watches all but Knative's kind.
func (r *PackageImageReconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) (err error) {
	const workers = 16 // a reconcile may wait for a list of pods, or for a crashed container's log
	for name, valuesOf := range imageIndexes {
		if err := mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.PackageImage{}, name, valuesOf); err != nil {
			return err
		}
	}
	ofPackage := func(ctx context.Context, pkg client.Object) []ctrl.Request {
		return requestsFor(ctx, r, &v1alpha1.PackageImageList{}, client.InNamespace(pkg.GetNamespace()),
			client.MatchingFields{packageIndex: pkg.GetName()})
	}
	ofNamespace := func(ctx context.Context, env client.Object) []ctrl.Request {
		return requestsFor(ctx, r, &v1alpha1.PackageImageList{}, client.InNamespace(env.GetNamespace()))
	}
	r.controller, err = ctrl.NewControllerManagedBy(mgr).Named("buildermgr-packageimage").WithOptions(withWorkers(workers)).
		For(&v1alpha1.PackageImage{}).WatchesRawSource(r.Wakeups).
		Watches(&fissionv1.Package{}, handler.EnqueueRequestsFromMapFunc(ofPackage), builder.WithPredicates(afterStart)).
		Watches(&fissionv1.Environment{}, handler.EnqueueRequestsFromMapFunc(ofNamespace),
			builder.WithPredicates(afterStart, predicate.GenerationChangedPredicate{})).Build(r)
	if err != nil {
		return err
	}
	return r.watchWorkloads(ctx, &appsv1.Deployment{}, &appsv1.StatefulSet{}, &batchv1.CronJob{})
}

var imageIndexes = map[string]client.IndexerFunc{
	packageIndex: func(image client.Object) []string { return []string{image.(*v1alpha1.PackageImage).Spec.Package} },
	baseTrialIndex: func(image client.Object) []string {
		return packageimage.ListTrials(&image.(*v1alpha1.PackageImage).Status)
	},
}

// PlatformChanged wakes every PackageImage if the change bears on them.
func (r *PackageImageReconciler) PlatformChanged(_ context.Context, old, state platform.State) {
	if old.Inspected != state.Inspected || old.AutoUpdate != state.AutoUpdate {
		r.enqueueAll()
	}
}

// enqueueAll uses the normal priority. At a low one, a new leader's polls of some rollouts could starve a rollback of another.
func (r *PackageImageReconciler) enqueueAll() {
	for image := range informers.All[*v1alpha1.PackageImage](r.Stores) {
		r.Wakeups.Wake(client.ObjectKeyFromObject(image))
	}
}

// Reconcile observes, decides, writes the status, and then patches workloads.
func (r *PackageImageReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key, image, state := request.NamespacedName, &v1alpha1.PackageImage{}, r.Platform.State()
	if err := r.Get(ctx, key, image); err != nil || image.DeletionTimestamp != nil || image.Unreadable != "" {
		r.Producer.Forget(key)
		r.admissionErrors.remove(key)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if !state.Inspected || state.Functions.Serving && !r.watchesServices.Load() { // either enqueues the image again
		return ctrl.Result{}, nil
	}
	targets, err := r.listTargets(ctx, image, state.Functions.Serving)
	if err != nil {
		return ctrl.Result{}, err
	}
	observed := r.observePackage(ctx, image, state)
	if observed.Workloads, err = r.observeWorkloads(ctx, image, targets); err != nil {
		return ctrl.Result{}, err
	}
	var checkDue time.Duration
	observed.Registry, checkDue = r.Producer.Observe(ctx, image, observed.Environment, observed.Options.CheckNow)

	decision := packageimage.Decide(observed)
	isStored := equality.Semantic.DeepEqual(image.Status, decision.Status)
	retryDue := r.Producer.Ensure(ctx, &observed, &decision, isStored)
	// An unchanged status is written before a workload is patched too, so that a stale one fails with a conflict.
	if !isStored || len(decision.Changes) > 0 {
		if err := r.writeStatus(ctx, image, &decision); err != nil {
			return resultOf(0, err)
		}
	}
	// Neither of the two depends on the success of the other.
	err = errors.Join(r.applyChanges(ctx, image, targets, decision.Changes), saveRejections(ctx, r.Client, image, decision.Backup))
	return resultOf(background.Soonest(decision.RequeueAfter, checkDue, retryDue), err)
}

func (r *PackageImageReconciler) observePackage(ctx context.Context, image *v1alpha1.PackageImage, state platform.State,
) packageimage.Observation {
	o := packageimage.Observation{Now: time.Now(), Image: image, Options: options.OfImage(image.Annotations), AutoUpdate: state.AutoUpdate}
	o.CountTrials = func(value string) int {
		return len(r.listByTrial(ctx, value, client.InNamespace(image.Namespace), client.Limit(packageimage.MaxClusterRebases)))
	}
	o.CountActiveRebases = func() int {
		return len(slices.DeleteFunc(r.listByTrial(ctx, packageimage.Rebasing), func(other v1alpha1.PackageImage) bool {
			return !packageimage.IsRebasing(&other.Status, o.Now)
		}))
	}
	pkg, env := &fissionv1.Package{}, &fissionv1.Environment{}
	if r.Get(ctx, types.NamespacedName{Namespace: image.Namespace, Name: image.Spec.Package}, pkg) == nil && pkg.Unreadable == "" {
		o.Package, o.Archive = pkg, describeArchiveOrigin(pkg)
	}
	if r.Get(ctx, types.NamespacedName{Namespace: image.Namespace, Name: pkg.Spec.Environment.Name}, env) == nil && env.Unreadable == "" {
		o.Environment = env
	}
	return o
}

func describeArchiveOrigin(pkg *fissionv1.Package) packageimage.ArchiveOrigin {
	origin := packageimage.ArchiveOrigin{IsPending: plan.IsPublishing(pkg), Language: plan.FindProvenance(pkg, pkg.Spec.Deployment).Language()}
	origin.Source, origin.IsAutomatic = plan.DescribeArchive(pkg)
	return origin
}

// listByTrial returns objects of the cache itself, which the caller must not change.
func (r *PackageImageReconciler) listByTrial(ctx context.Context, value string, options ...client.ListOption) []v1alpha1.PackageImage {
	images := &v1alpha1.PackageImageList{}
	if err := r.List(ctx, images, append(options, client.MatchingFields{baseTrialIndex: value}, client.UnsafeDisableDeepCopy)...); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not list the PackageImages that try a base")
	}
	return images.Items
}

// writeStatus first captures the output of each container that has crashed, since the rollback deletes its pod.
func (r *PackageImageReconciler) writeStatus(ctx context.Context, image *v1alpha1.PackageImage, decision *packageimage.Decision) error {
	for _, rejection := range decision.NewRejections {
		if hasCrash(rejection) {
			r.CrashLogs.Capture(ctx, image.Namespace, rejection.Crash)
		}
	}
	before := image.DeepCopy()
	image.Status = *decision.Status.DeepCopy()
	if err := r.Status().Patch(ctx, image, patchFrom(before)); err != nil {
		return err
	}
	previous := meta.FindStatusCondition(before.Status.Conditions, v1alpha1.ReadyCondition)
	ready := meta.FindStatusCondition(decision.Status.Conditions, v1alpha1.ReadyCondition)
	if ready.Status == metav1.ConditionFalse && (previous == nil || previous.Reason != ready.Reason) {
		r.Events.Eventf(image, nil, corev1.EventTypeWarning, ready.Reason, "Publish", "%.1000s", ready.Message)
	} else {
		recordRejectionEvents(r.Events, image, decision.NewRejections)
	}
	return nil
}
