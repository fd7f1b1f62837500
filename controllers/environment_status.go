package controllers

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/pool"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// lastingOutage is longer than a pod's restart or replacement.
const lastingOutage = 20 * time.Second

// writeStatus writes only lasting changes, because any write to an Environment
// can later make Fission roll its warm pool. It returns when to look again.
func (r *EnvironmentReconciler) writeStatus(ctx context.Context, env *fissionv1.Environment, health pool.Health) (time.Duration, error) {
	if !r.Platform.State().WriteEnvironmentStatus {
		return 0, nil
	}
	condition, settle := r.readyCondition(env, health.Ready, health.Obstacle)
	before, status := env.DeepCopy(), &env.Status
	changed := cause.SetCondition(&status.Conditions, v1alpha1.AnnotationsValidCondition,
		options.OfEnvironment(env.Annotations).Problems.Condition(), env.Generation, time.Now())
	if !health.UpdateUnknown {
		changed = cause.SetCondition(&status.Conditions, v1alpha1.UpToDateCondition, health.Outdated.FalseOrAbsent(v1alpha1.UpToDateCondition),
			env.Generation, time.Now()) || changed
	}
	if condition != nil {
		status.ObservedGeneration = env.Generation
		changed = cause.SetCondition(&status.Conditions, fissionv1.ReadyCondition, condition, env.Generation, time.Now()) || changed
	}
	if !changed {
		return settle, nil
	}
	return settle, r.Status().Patch(ctx, env, patchFrom(before))
}

// readyCondition is nil while the stored one should stay.
func (r *EnvironmentReconciler) readyCondition(env *fissionv1.Environment, ready bool, obstacle cause.Cause,
) (condition *metav1.Condition, settle time.Duration) {
	key := client.ObjectKeyFromObject(env)
	if ready || obstacle.Reason == v1alpha1.NoBuilderReason {
		r.unreadySince.remove(key)
		if ready {
			obstacle = cause.New(v1alpha1.BuilderReadyReason, "The builder is ready.")
		}
		return new(obstacle.Condition(fissionv1.ReadyCondition, metav1.ConditionTrue)), 0
	}
	if r.unreadySince.get(key).IsZero() {
		r.unreadySince.set(key, time.Now())
	}
	stored := meta.FindStatusCondition(env.Status.Conditions, fissionv1.ReadyCondition)
	current := stored != nil && stored.ObservedGeneration == env.Generation
	if current && stored.Status == metav1.ConditionFalse && !isNews(stored, obstacle) {
		return nil, 0
	}
	wasReady := current && stored.Status == metav1.ConditionTrue
	if settle = lastingOutage - time.Since(r.unreadySince.get(key)); settle > 0 && (wasReady || obstacle.IsZero()) {
		return nil, settle
	}
	if obstacle.IsZero() {
		obstacle = stillStarting
	}
	return new(obstacle.Condition(fissionv1.ReadyCondition, metav1.ConditionFalse)), 0
}

var stillStarting = cause.New(v1alpha1.BuilderStartingReason, "The builder pod is still starting, perhaps pulling its image.")

// isNews ignores a new message for the same reason, which the kubelet gives on every try.
func isNews(stored *metav1.Condition, obstacle cause.Cause) bool {
	return !obstacle.IsZero() && (obstacle.Reason != stored.Reason || stored.Message == stillStarting.Message)
}
