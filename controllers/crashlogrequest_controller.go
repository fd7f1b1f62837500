package controllers

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/crashlog"
)

// +kubebuilder:rbac:groups=buildermgr.dev,resources=crashlogrequests,verbs=list;watch;delete
// +kubebuilder:rbac:groups=buildermgr.dev,resources=crashlogrequests/status,verbs=patch
// +kubebuilder:rbac:namespace=system,groups=rbac.authorization.k8s.io,resources=roles,verbs=get;list;create;delete

// CrashLogRequestReconciler grants or rejects each CrashLogRequest, and deletes it and its grant when it expires.
type CrashLogRequestReconciler struct {
	client.Client
	Granter *crashlog.Granter
}

// SetupWithManager adds the reconciler.
func (r *CrashLogRequestReconciler) SetupWithManager(mgr ctrl.Manager) error {
	// An empty request at startup revokes the grants of requests that were deleted while no manager ran.
	startup := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		queue.Add(ctrl.Request{})
		return nil
	})
	return ctrl.NewControllerManagedBy(mgr).Named("buildermgr-crashlogrequest").WithOptions(withWorkers(2)).
		For(&v1alpha1.CrashLogRequest{}).WatchesRawSource(startup).Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *CrashLogRequestReconciler) Reconcile(ctx context.Context, key ctrl.Request) (ctrl.Result, error) {
	if key.Name == "" {
		return resultOf(0, r.Granter.RevokeExpired(ctx))
	}
	request := &v1alpha1.CrashLogRequest{}
	err := r.Get(ctx, key.NamespacedName, request)
	switch {
	case apierrors.IsNotFound(err):
		return resultOf(0, r.Granter.RevokeExpired(ctx))
	case err != nil:
		return ctrl.Result{}, err
	case crashlog.IsExpired(request):
		return resultOf(0, r.deleteRequest(ctx, request))
	}
	untilExpiry := max(time.Second, crashlog.RequestLifetime-time.Since(request.CreationTimestamp.Time))
	if request.Status != (v1alpha1.CrashLogRequestStatus{}) || request.Unreadable != "" {
		return resultOf(untilExpiry, nil)
	}
	updated := request.DeepCopy()
	updated.Status, err = r.Granter.Grant(ctx, request)
	if err != nil {
		return ctrl.Result{}, err
	}
	return resultOf(untilExpiry, r.Status().Patch(ctx, updated, patchFrom(request)))
}

// deleteRequest revokes the grant first, so that a finalizer on the request cannot extend it.
func (r *CrashLogRequestReconciler) deleteRequest(ctx context.Context, request *v1alpha1.CrashLogRequest) error {
	err := r.Granter.RevokeExpired(ctx)
	if err != nil {
		return err
	}
	return client.IgnoreNotFound(r.Delete(ctx, request, client.Preconditions{UID: &request.UID}))
}
