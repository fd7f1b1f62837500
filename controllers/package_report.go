package controllers

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// announce gives an Event only to builds that wait for something or fail. Quick good ones cost no extra write.
func (r *PackageReconciler) announce(ctx context.Context, pkg *fissionv1.Package, decision *plan.Decision) {
	why := decision.Cause
	ctrl.LoggerFrom(ctx).Info("Package changed state", "phase", decision.Record.Phase, "reason", why.Reason)
	switch why.Reason {
	case fissionv1.BuildRunningReason, fissionv1.BuildSucceededReason, fissionv1.NoBuildRequiredReason, fissionv1.BuildFailedReason,
		v1alpha1.QueuedReason:
	case v1alpha1.BuilderStartingReason, v1alpha1.CancelledReason:
		r.Events.Eventf(pkg, nil, corev1.EventTypeNormal, why.Reason, "Build", "%.250s", why.Message)
	default:
		r.Events.Eventf(pkg, nil, corev1.EventTypeWarning, why.Reason, "Build", "%.250s", why.Message)
	}
}

func (r *PackageReconciler) announceRefusedWrite(pkg *fissionv1.Package, err error) {
	if !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
		r.Events.Eventf(pkg, nil, corev1.EventTypeWarning, v1alpha1.PublishRefusedReason, "Publish", "Cannot write spec.deployment: %.200s", err)
	}
}

// announceEnd gives a success an Event if the run lasted, or if the last word would otherwise be a failure.
func (r *PackageReconciler) announceEnd(pkg *fissionv1.Package, run *plan.EndedRun) {
	now, record := time.Now(), &run.Record
	took, followsFailure := now.Sub(record.Started), record.Retries > 0 || record.Attempt > 1 && record.Published == nil
	if run.Result == v1alpha1.ResultSucceeded && (took >= lastingRun || followsFailure) {
		r.Events.Eventf(pkg, nil, corev1.EventTypeNormal, run.Cause.Reason, "Build", "Build %d succeeded in %s.",
			record.Attempt, took.Round(10*time.Millisecond))
	}
}

// announceRollback gives an Event to each rollback, and to each wish for one that was not met.
func (r *PackageReconciler) announceRollback(before *fissionv1.Package, conditions []metav1.Condition) {
	now := meta.FindStatusCondition(conditions, v1alpha1.RolledBackCondition)
	was := meta.FindStatusCondition(before.Status.Conditions, v1alpha1.RolledBackCondition)
	if now == nil || was != nil && was.Message == now.Message {
		return
	}
	kind := corev1.EventTypeWarning
	if now.Reason == v1alpha1.EarlierArchiveReason {
		kind = corev1.EventTypeNormal
	}
	r.Events.Eventf(before, nil, kind, now.Reason, "Rollback", "%.1000s", now.Message)
}
