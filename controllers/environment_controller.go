package controllers

import (
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/builder/pool"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

const environmentResync = 5 * time.Minute

// EnvironmentReconciler keeps each Environment's builder, and shows its health.
type EnvironmentReconciler struct {
	// Client reads from the cache, and Live from the API server.
	client.Client
	Live     client.Reader
	Stores   *informers.Stores
	Config   *config.Config
	Platform *platform.Platform
	Builders *workload.Settings
	Pools    *pool.Keeper
	Wakeups  *Waker

	unreadySince memory[time.Time]
}

// SetupWithManager needs IndexPackages.
func (r *EnvironmentReconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	const workers = 4
	if err := r.Pools.Index(ctx, mgr.GetFieldIndexer()); err != nil {
		return err
	}
	served := servedBy(r.Pools, false)
	needingSpare := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, pkg client.Object) []ctrl.Request {
		if name, isolated := isolatedIn(pkg.(*fissionv1.Package)); isolated && name != "" {
			return []ctrl.Request{{NamespacedName: types.NamespacedName{Namespace: pkg.GetNamespace(), Name: name}}}
		}
		return nil
	})
	policyChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return workload.PolicyOf(e.ObjectOld) != workload.PolicyOf(e.ObjectNew)
	}}
	return ctrl.NewControllerManagedBy(mgr).Named("buildermgr-environment").WithOptions(withWorkers(workers)).
		For(&fissionv1.Environment{}).
		Watches(&appsv1.Deployment{}, served).Watches(&corev1.Service{}, served).Watches(&corev1.Pod{}, served).
		Watches(&corev1.PersistentVolumeClaim{}, served).Watches(&fissionv1.Package{}, needingSpare).
		WatchesMetadata(&corev1.Namespace{}, handler.EnqueueRequestsFromMapFunc(r.buildingIn), builder.WithPredicates(policyChanged)).
		WatchesRawSource(r.Wakeups).
		Complete(r)
}

// servedBy maps a builder's object to its Toolchain, or else to its Environment.
func servedBy(pools *pool.Keeper, toolchains bool) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []ctrl.Request {
		if key, found := pools.EnvironmentServedBy(object); found && build.IsToolchain(key.Name) == toolchains {
			return []ctrl.Request{{NamespacedName: key}}
		}
		return nil
	})
}

func (r *EnvironmentReconciler) buildingIn(ctx context.Context, namespace client.Object) (requests []ctrl.Request) {
	for _, home := range []string{namespace.GetName(), metav1.NamespaceDefault} {
		if r.Config.Watches(home) && r.Builders.NamespaceFor(home) == namespace.GetName() {
			requests = append(requests, requestsFor(ctx, r, &fissionv1.EnvironmentList{}, client.InNamespace(home))...)
		}
	}
	return requests
}

// PlatformChanged wakes every Environment if the change bears on them.
func (r *EnvironmentReconciler) PlatformChanged(_ context.Context, old, state platform.State) {
	if state.RoleDiffers(old) || old.WriteEnvironmentStatus != state.WriteEnvironmentStatus || old.SigningSecret != state.SigningSecret {
		wakeAll[*fissionv1.Environment](r.Wakeups, r.Stores)
	}
	if !state.RoleDiffers(old) {
		return
	}
	// Fission's manager may have left builders whose Environment is gone, which only an active operator removes.
	for deployment := range informers.All[*appsv1.Deployment](r.Stores) {
		if env, found := r.Pools.EnvironmentServedBy(deployment); found && !build.IsToolchain(env.Name) {
			r.Wakeups.Wake(env)
		}
	}
}

// Reconcile makes one pass over an Environment.
func (r *EnvironmentReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key, env, state := request.NamespacedName, &fissionv1.Environment{}, r.Platform.State()
	err := r.Get(ctx, key, env)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	if gone := apierrors.IsNotFound(err) || env.DeletionTimestamp != nil; gone || !state.Active {
		r.unreadySince.remove(key)
		// Fission's manager would take a builder of ours with the current version in its name for its own.
		err := r.Pools.Withdraw(ctx, key, pool.Removal{Ours: gone || state.StockRunning, Stock: gone && state.Active})
		if err == nil && env.DeletionTimestamp != nil {
			err = r.setFinalizer(ctx, env, false)
		}
		return resultOf(0, err)
	}

	policy, err := policyOf(ctx, r, r.Builders.NamespaceFor(env.Namespace))
	if err != nil {
		return ctrl.Result{}, err
	}
	// The builder is named after the resourceVersion that the user's write gave, and not that of the finalizer's.
	wish := pool.Wish{Environment: env.DeepCopy(), HasOwnArchives: func() bool { return r.hasOwnArchives(ctx, key) }}
	wish.NeedsSpare = len(packagesBy(ctx, r, key.Namespace, isolatedInIndex, key.Name, 1)) > 0
	if wish.Builder, wish.Obstacle = r.Builders.For(wish.Environment, policy); wish.Builder != nil {
		if err := r.setFinalizer(ctx, env, r.needsFinalizer(env)); err != nil {
			return resultOf(0, err)
		}
	}
	health, err := r.Pools.Keep(ctx, wish)
	if err == nil && wish.Builder == nil && health.NothingLeft {
		err = r.setFinalizer(ctx, env, false)
	}
	if err != nil {
		return resultOf(0, err)
	}
	settle, err := r.writeStatus(ctx, env, health)
	return resultOf(background.Soonest(wait.Jitter(environmentResync, 0.2), health.Again, settle), err)
}

// hasOwnArchives reports whether a Package of the Environment has an archive whose builder is known.
func (r *EnvironmentReconciler) hasOwnArchives(ctx context.Context, env types.NamespacedName) bool {
	return slices.ContainsFunc(packagesBy(ctx, r, env.Namespace, environmentIndex, env.Name, 0), func(pkg fissionv1.Package) bool {
		record, _ := plan.RecordOf(&pkg)
		return record.Published != nil && !record.Published.Adopted
	})
}

// needsFinalizer is false where owner references do the work, so that an uninstalled operator leaves no namespace stuck.
// One that is there already stays, since it may guard a builder that was made under earlier settings.
func (r *EnvironmentReconciler) needsFinalizer(env *fissionv1.Environment) bool {
	unowned := r.Config.DisableOwnerReferences || r.Builders.NamespaceFor(env.Namespace) != env.Namespace
	return r.Config.Finalizer && (unowned || controllerutil.ContainsFinalizer(env, v1alpha1.BuilderFinalizer))
}

func (r *EnvironmentReconciler) setFinalizer(ctx context.Context, env *fissionv1.Environment, present bool) error {
	if controllerutil.ContainsFinalizer(env, v1alpha1.BuilderFinalizer) == present {
		return nil
	}
	if env.Unreadable != "" { // the cache lacks its other finalizers
		env = env.DeepCopy()
		if err := r.Live.Get(ctx, client.ObjectKeyFromObject(env), env); err != nil {
			return err
		}
	}
	before := env.DeepCopy()
	if present {
		controllerutil.AddFinalizer(env, v1alpha1.BuilderFinalizer)
	} else {
		controllerutil.RemoveFinalizer(env, v1alpha1.BuilderFinalizer)
	}
	return r.Patch(ctx, env, patchFrom(before))
}
