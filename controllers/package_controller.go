package controllers

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/history"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/build/run"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// PackageKind is a Package's build.Owner.Kind.
const PackageKind = "Package"

func ownerOf(key types.NamespacedName) build.Owner {
	return build.Owner{Kind: PackageKind, NamespacedName: key}
}

// PackageReconciler builds Packages. It lets package plan decide, writes, and then makes the scheduler and the runner match.
type PackageReconciler struct {
	// Client reads from the cache, and Live from the API server.
	client.Client
	Live      client.Reader
	Stores    *informers.Stores
	Config    *config.Config
	Platform  *platform.Platform
	Scheduler *schedule.Scheduler
	Runner    *run.Runner
	Events    events.EventRecorder
	// RecordRun is told of each run once its result is settled, and RunEnded once that is in the status. Neither may block.
	RecordRun func(pkg *fissionv1.Package, ended *plan.EndedRun, inputs history.Inputs)
	RunEnded  func(ctx context.Context, pkg *fissionv1.Package, ended *plan.EndedRun)
	// RecordLog is told where the log of a run that was stopped has been stored.
	RecordLog func(ctx context.Context, entry types.NamespacedName, url string)
	// Wakeups brings a Package another pass, and Environments its Environment.
	Wakeups, Environments *Waker

	// written holds our last write to a Package until the cache shows it.
	written memory[*fissionv1.Package]
	inputs  memory[history.Inputs]
	// mayBeLost holds the Packages whose archive is to be looked for.
	mayBeLost memory[bool]
	// awaitTrial holds the Environments whose automatic rebuilds wait for the outcome of the first ones.
	awaitTrial memory[bool]
}

// SetupWithManager needs IndexPackages.
func (r *PackageReconciler) SetupWithManager(mgr ctrl.Manager) error {
	if err := r.SetupRegistryAudit(mgr); err != nil {
		return err
	}
	const workers = 16 // a pass waits only for the API server
	packagesOf := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, env client.Object) []ctrl.Request {
		return requestsFor(ctx, r, &fissionv1.PackageList{}, client.InNamespace(env.GetNamespace()),
			client.MatchingFields{environmentIndex: env.GetName()})
	})
	return ctrl.NewControllerManagedBy(mgr).Named("buildermgr-package").WithOptions(withWorkers(workers)).
		For(&fissionv1.Package{}).
		Watches(&fissionv1.Package{}, r.trialWatcher()).
		Watches(&fissionv1.Environment{}, packagesOf,
			builder.WithPredicates(predicate.Or(predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}))).
		WatchesMetadata(&corev1.Namespace{}, onNamespaceDeletion(r, r.Config, &fissionv1.PackageList{})).
		WatchesRawSource(r.Wakeups).
		Complete(r)
}

// Reconcile makes one pass over a Package.
func (r *PackageReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key, state := request.NamespacedName, r.Platform.State()
	pkg, err := r.latest(ctx, key)
	if client.IgnoreNotFound(err) != nil || pkg != nil && !state.Inspected { // the first inspection wakes every Package
		return ctrl.Result{}, err
	}
	mayBeLost := r.mayBeLost.remove(key)
	if pkg == nil || pkg.DeletionTimestamp != nil || pkg.Unreadable != "" || !state.Active || isBeingDeleted(ctx, r, key.Namespace) {
		r.stop(ctx, key)
		return ctrl.Result{}, nil
	}
	if plan.WasMoved(pkg) {
		return resultOf(0, r.followMove(ctx, pkg))
	}

	pass := &packagePass{PackageReconciler: r, pkg: pkg}
	if pass.env, err = r.environmentOf(ctx, pkg); err != nil {
		return ctrl.Result{}, err
	}
	decision := pass.decide(ctx, mayBeLost)
	sentAhead := pass.sendAhead(ctx, &decision)
	source, err := r.write(ctx, pkg, &decision)
	if pass.storageFailed || mayBeLost && err != nil {
		r.mayBeLost.set(key, true)
	}
	if err != nil {
		// A Package that cannot be written, as when a webhook refuses it, must not sit on a slot.
		if sentAhead {
			r.stop(ctx, key)
		} else if !apierrors.IsConflict(err) && !pass.isRunning() {
			r.Scheduler.Release(ownerOf(key))
		}
		return resultOf(0, err)
	}
	pass.act(ctx, &decision, source)
	return resultOf(background.Soonest(decision.RequeueAfter, pass.recheckAfter), nil)
}

// latest reads the Package from the cache, unless our own last write is newer. It is nil if there is none.
func (r *PackageReconciler) latest(ctx context.Context, key types.NamespacedName) (*fissionv1.Package, error) {
	written, cached := r.written.remove(key), &fissionv1.Package{}
	if err := r.Get(ctx, key, cached); err != nil {
		return nil, err
	}
	if written != nil && written.UID == cached.UID {
		if order, err := resourceversion.CompareResourceVersion(written.ResourceVersion, cached.ResourceVersion); err == nil && order > 0 {
			r.written.set(key, written)
			return written, nil
		}
	}
	return cached, nil
}

func (r *PackageReconciler) environmentOf(ctx context.Context, pkg *fissionv1.Package) (*fissionv1.Environment, error) {
	if plan.IsCrossNamespace(pkg) {
		return nil, nil
	}
	env := &fissionv1.Environment{}
	err := r.Get(ctx, types.NamespacedName{Namespace: pkg.Namespace, Name: pkg.Spec.Environment.Name}, env)
	if err != nil || env.DeletionTimestamp != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return env, nil
}

func (r *PackageReconciler) stop(ctx context.Context, key types.NamespacedName) {
	r.Runner.Stop(ctx, ownerOf(key))
	r.inputs.remove(key)
}

// Recorded lists the builds that Packages have on record, for schedule.Scheduler.Recover.
func (r *PackageReconciler) Recorded(ctx context.Context) (running []schedule.Running, waiting []schedule.Request) {
	for pkg := range informers.All[*fissionv1.Package](r.Stores) {
		switch record, current := plan.RecordOf(pkg); {
		case current && record.Phase == plan.Running:
			running = append(running, runningOf(pkg, &record))
		case current && record.Phase == plan.Queued:
			if env, _ := r.environmentOf(ctx, pkg); env != nil { // without one there is no line to wait in
				o := options.OfPackage(pkg.Annotations).Under(options.OfEnvironment(env.Annotations))
				waiting = append(waiting, requestOf(pkg, &record, o.Isolated))
			}
		}
	}
	return running, waiting
}

// WakeBuiltBy has the Packages of an Environment looked at again.
func (r *PackageReconciler) WakeBuiltBy(ctx context.Context, env types.NamespacedName) {
	for _, pkg := range packagesBy(ctx, r, env.Namespace, environmentIndex, env.Name, 0) {
		r.Wakeups.WakeLast(client.ObjectKeyFromObject(&pkg))
	}
}

// PlatformChanged wakes every Package if the change bears on them.
func (r *PackageReconciler) PlatformChanged(_ context.Context, old, state platform.State) {
	if state.RoleDiffers(old) || state.StorageDiffers(old) || old.AutoUpdate != state.AutoUpdate ||
		!slices.Equal(old.PrunedExcept, state.PrunedExcept) {
		wakeAll[*fissionv1.Package](r.Wakeups, r.Stores)
	}
}
