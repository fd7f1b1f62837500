package controllers

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/install/platform"
)

// FunctionReconciler carries a Package's outcome to each Function that references it.
type FunctionReconciler struct {
	client.Client
	Stores   *informers.Stores
	Platform *platform.Platform

	wakeups   Waker
	unchanged memory[unchanged]
}

// unchanged is since when a Function and its Package have been as they are.
type unchanged struct {
	function, pkg string
	since         time.Time
}

// confirmAfter holds back a write that would only confirm a new generation. `fission spec apply` makes one
// each time it restamps, and fails on a conflict, so this waits out a pipeline that applies again and again.
const confirmAfter = 10 * time.Second

// SetupWithManager is called once the Function CRD exists, which may be long after the start.
func (r *FunctionReconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	const workers = 4
	if err := mgr.GetFieldIndexer().IndexField(ctx, &fissionv1.Function{}, packageGroupIndex, func(fn client.Object) []string {
		name, references := packageOf(fn.(*fissionv1.Function))
		return oneIf(groupOf(name), references)
	}); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).Named("buildermgr-function").WithOptions(withWorkers(workers)).
		For(&fissionv1.Function{}).
		Watches(&fissionv1.Package{}, handler.EnqueueRequestsFromMapFunc(r.functionsOf), builder.WithPredicates(afterStart)).
		WatchesRawSource(&r.wakeups).
		Complete(r)
}

func (r *FunctionReconciler) functionsOf(ctx context.Context, pkg client.Object) (requests []ctrl.Request) {
	functions := &fissionv1.FunctionList{}
	if err := r.List(ctx, functions, client.InNamespace(pkg.GetNamespace()), client.MatchingFields{packageGroupIndex: groupOf(pkg.GetName())},
		client.UnsafeDisableDeepCopy); err != nil && ctx.Err() == nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not list the Functions of a Package")
	}
	for i := range functions.Items {
		if name, _ := packageOf(&functions.Items[i]); name == pkg.GetName() {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&functions.Items[i])})
		}
	}
	return requests
}

// PlatformChanged wakes every Function when the operator begins to work.
func (r *FunctionReconciler) PlatformChanged(_ context.Context, old, state platform.State) {
	if state.RoleDiffers(old) {
		wakeAll[*fissionv1.Function](&r.wakeups, r.Stores)
	}
}

// packageOf follows Fission, where a reference without a namespace matches nothing.
func packageOf(fn *fissionv1.Function) (name string, references bool) {
	ref := fn.Spec.Package.Ref
	return ref.Name, ref.Name != "" && ref.Namespace == fn.Namespace
}

// Reconcile implements reconcile.Reconciler.
func (r *FunctionReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	fn, pkg := &fissionv1.Function{}, &fissionv1.Package{}
	waited := r.unchanged.remove(request.NamespacedName)
	if err := r.Get(ctx, request.NamespacedName, fn); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	name, references := packageOf(fn)
	if !references || fn.DeletionTimestamp != nil || !r.Platform.State().Active {
		return ctrl.Result{}, nil
	}
	if err := r.Get(ctx, types.NamespacedName{Namespace: fn.Namespace, Name: name}, pkg); apierrors.IsNotFound(err) {
		pkg = nil
	} else if err != nil {
		return ctrl.Result{}, err
	}

	decision := plan.DecideFunction(fn, pkg, time.Now())
	if decision.Stamp != "" {
		before := fn.DeepCopy()
		fn.Spec.Package.Ref.Stamp = decision.Stamp
		if err := r.Patch(ctx, fn, patchFrom(before)); err != nil {
			return resultOf(0, err)
		}
	}
	if conditions, changed := decision.Conditions(fn, time.Now()); changed {
		if pkg != nil && decision.Stamp == "" && differOnlyInGeneration(conditions, fn.Status.Conditions) {
			if waited.function != fn.ResourceVersion || waited.pkg != pkg.ResourceVersion {
				waited = unchanged{fn.ResourceVersion, pkg.ResourceVersion, time.Now()}
			}
			if left := confirmAfter - time.Since(waited.since); left > 0 {
				r.unchanged.set(request.NamespacedName, waited)
				return resultOf(left, nil)
			}
		}
		before := fn.DeepCopy()
		fn.Status.Conditions = conditions
		return resultOf(0, r.Status().Patch(ctx, fn, patchFrom(before)))
	}
	return resultOf(decision.RequeueAfter, nil)
}

func differOnlyInGeneration(a, b []metav1.Condition) bool {
	return slices.EqualFunc(a, b, func(a, b metav1.Condition) bool {
		return a.Type == b.Type && a.Status == b.Status && a.Reason == b.Reason && a.Message == b.Message
	})
}
