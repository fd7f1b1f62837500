package controllers

import (
	"context"
	"reflect"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/builder/pool"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/knative/update"
)

// ToolchainReconciler keeps builder pods for the updates of Knative functions, as the EnvironmentReconciler does for Packages.
type ToolchainReconciler struct {
	// Client reads from the cache.
	client.Client
	Stores   *informers.Stores
	Platform *platform.Platform
	Builders *workload.Settings
	Pools    *pool.Keeper
	Wakeups  *Waker

	lastWanted memory[wantedToolchain]
}

type wantedToolchain struct {
	build.Toolchain
	at time.Time
}

// toolchainIndex finds Knative functions by the name of the Toolchain that their update needs.
const toolchainIndex = "toolchain"

func toolchainOf(fn client.Object) []string {
	if u := update.RecordOf(fn.(*functionsv1.Function)).Update; u.Is(update.Queued, update.Building) {
		return []string{u.Recipe.Toolchain.Name()}
	}
	return nil
}

// SetupWithManager is called once the kind Function exists, and after the EnvironmentReconciler's.
func (r *ToolchainReconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	const workers = 2
	if err := mgr.GetFieldIndexer().IndexField(ctx, &functionsv1.Function{}, toolchainIndex, toolchainOf); err != nil {
		return err
	}
	needed := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, fn client.Object) (requests []ctrl.Request) {
		for _, name := range toolchainOf(fn) {
			requests = append(requests, ctrl.Request{NamespacedName: types.NamespacedName{Namespace: fn.GetNamespace(), Name: name}})
		}
		return requests
	})
	served := servedBy(r.Pools, true)
	return ctrl.NewControllerManagedBy(mgr).Named("buildermgr-toolchain").WithOptions(withWorkers(workers)).
		Watches(&functionsv1.Function{}, needed).
		Watches(&appsv1.Deployment{}, served).Watches(&corev1.Service{}, served).Watches(&corev1.Pod{}, served).
		WatchesRawSource(r.Wakeups).
		Complete(r)
}

// PlatformChanged wakes the toolchains that functions need, if their settings have changed.
func (r *ToolchainReconciler) PlatformChanged(_ context.Context, old, state platform.State) {
	if reflect.DeepEqual(old.Functions, state.Functions) {
		return
	}
	for fn := range informers.All[*functionsv1.Function](r.Stores) {
		for _, name := range toolchainOf(fn) {
			r.Wakeups.Wake(types.NamespacedName{Namespace: fn.Namespace, Name: name})
		}
	}
}

// Reconcile makes one pass over a toolchain's pods.
func (r *ToolchainReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key, state, users := request.NamespacedName, r.Platform.State().Functions, &functionsv1.FunctionList{}
	if err := r.List(ctx, users, client.InNamespace(key.Namespace), client.MatchingFields{toolchainIndex: key.Name},
		client.Limit(1)); err != nil {
		return ctrl.Result{}, err
	}
	wanted := r.lastWanted.remove(key)
	if len(users.Items) > 0 {
		wanted = wantedToolchain{update.RecordOf(&users.Items[0]).Update.Recipe.Toolchain, time.Now()}
	}
	left := workload.ToolchainIdle - time.Since(wanted.at)
	if len(users.Items) == 0 && (wanted.at.IsZero() || wanted.SingleUse || left <= 0) || !state.IsActive() {
		return resultOf(0, r.Pools.Withdraw(ctx, key, pool.Removal{Ours: true}))
	}
	r.lastWanted.set(key, wanted)

	policy, err := policyOf(ctx, r, r.Builders.NamespaceFor(key.Namespace))
	if err != nil {
		return ctrl.Result{}, err
	}
	wish := pool.Wish{
		Environment:    workload.EnvironmentFor(key.Namespace, wanted.Toolchain, state.Spec.Env, policy),
		HasOwnArchives: func() bool { return false },
	}
	wish.Builder, wish.Obstacle = r.Builders.For(wish.Environment, policy)
	health, err := r.Pools.Keep(ctx, wish)
	// Looking again soon keeps the time at which it was last wanted fresh.
	return resultOf(background.Soonest(health.Again, min(left, workload.ToolchainIdle/10)), err)
}
