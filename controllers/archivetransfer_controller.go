package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/objects"
	"github.com/buildermgr/builder-manager/internal/install/transfer"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// +kubebuilder:rbac:groups=buildermgr.dev,resources=archivetransfers,verbs=list;watch;delete
// +kubebuilder:rbac:groups=buildermgr.dev,resources=archivetransfers/status,verbs=patch
// +kubebuilder:rbac:namespace=system,groups=rbac.authorization.k8s.io,resources=rolebindings,verbs=create
// +kubebuilder:rbac:namespace=system,groups=rbac.authorization.k8s.io,resources=rolebindings,resourceNames=builder-manager-transfer-users,verbs=get;update;delete

// ArchiveTransferReconciler admits a transfer's user and says where to go, and removes transfers that were never used.
type ArchiveTransferReconciler struct {
	client.Client
	Config    *config.Config
	Gateway   *transfer.Gateway
	Admission *transfer.Admission
}

// SetupWithManager adds the reconciler, and the gateway's server.
func (r *ArchiveTransferReconciler) SetupWithManager(mgr ctrl.Manager) error {
	// One pass at the start removes the users of transfers that went while no manager ran.
	atStart := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		queue.Add(ctrl.Request{})
		return nil
	})
	return errors.Join(
		mgr.Add(&manager.Server{Name: "transfers", Server: r.Gateway.Server(r.Config.TransferAddress), ShutdownTimeout: new(2 * time.Second)}),
		ctrl.NewControllerManagedBy(mgr).Named("buildermgr-archivetransfer").WithOptions(withWorkers(2)).
			For(&v1alpha1.ArchiveTransfer{}).WatchesRawSource(atStart).Complete(r),
	)
}

// Reconcile implements reconcile.Reconciler.
func (r *ArchiveTransferReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if request.Name == "" {
		return resultOf(0, r.dismiss(ctx))
	}
	ticket := &v1alpha1.ArchiveTransfer{}
	if err := r.Get(ctx, request.NamespacedName, ticket); err != nil {
		return resultOf(0, errors.Join(client.IgnoreNotFound(err), r.dismiss(ctx)))
	}
	left := transfer.Lifetime - time.Since(ticket.CreationTimestamp.Time)
	switch {
	case left <= 0:
		return resultOf(0, errors.Join(objects.Remove(ctx, r, ticket), r.dismiss(ctx)))
	case ticket.Status != (v1alpha1.ArchiveTransferStatus{}) || ticket.Unreadable != "":
		return resultOf(left, r.dismiss(ctx))
	}
	return resultOf(left, r.answer(ctx, ticket))
}

// dismiss takes the right from users who have no open transfer.
func (r *ArchiveTransferReconciler) dismiss(ctx context.Context) error {
	_, err := r.Admission.Sync(ctx)
	return err
}

func (r *ArchiveTransferReconciler) answer(ctx context.Context, ticket *v1alpha1.ArchiveTransfer) (err error) {
	before, status := ticket.DeepCopy(), &ticket.Status
	if status.Refusal = r.Gateway.Refusal(ctx, ticket); status.Refusal == "" {
		if status.NotAdmitted, err = r.admit(ctx, ticket.Spec.User); err != nil {
			return err
		}
		status.Path = transfer.Path(r.Config.Namespace, client.ObjectKeyFromObject(ticket))
	}
	return r.Status().Patch(ctx, ticket, patchFrom(before))
}

// admit says why the user is not admitted. A cluster's policy against the RoleBinding must not stop those who need none.
func (r *ArchiveTransferReconciler) admit(ctx context.Context, user string) (string, error) {
	if user == "" {
		return "", nil
	}
	admitted, err := r.Admission.Sync(ctx)
	switch {
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err):
		return fmt.Sprintf("The API server refuses the operator in %v.", err), nil
	case err != nil || admitted.Has(user):
		return "", err
	}
	return transfer.WhyLeftOut(user), nil
}
