package release

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// RetryAdvice tells a user how to have a rejected release tried again.
const RetryAdvice = "To try again, set " + v1alpha1.RebuildAnnotation + " to a new value."

// Health is a condition without its type.
type Health struct {
	Status metav1.ConditionStatus
	cause.Cause
}

// NewHealth formats the message as cause.New does.
func NewHealth(status metav1.ConditionStatus, reason, format string, args ...any) Health {
	health := Health{status, cause.New(reason, format, args...)}
	health.Message = strings.TrimSpace(health.Message)
	return health
}

// IsTrue reports whether Status is True.
func (h Health) IsTrue() bool { return h.Status == metav1.ConditionTrue }

// GetHealth describes the pods. It is True only if they are ready on the expected image, or the workload needs none.
func (r *Rollout) GetHealth(o Observation) Health {
	w := o.Workload
	switch {
	case r.AdmissionError != "":
		return NewHealth(metav1.ConditionFalse, functionsv1.RolloutRefusedReason, "the API server rejects the change to %s, which is retried: %s",
			r.ExpectedImage(), r.AdmissionError)
	case !r.Seen:
		return NewHealth(metav1.ConditionUnknown, functionsv1.RollingOutReason, "rolling out %s.", r.ExpectedImage())
	case w.IsIdle && r.Phase != Failing:
		return NewHealth(metav1.ConditionTrue, functionsv1.UnprovenReason, "it has the image, and needs no pod now.")
	case r.Phase == Failing && (!w.IsComplete || w.Pods.Crash != nil):
		return NewHealth(metav1.ConditionFalse, v1alpha1.WorkloadFailingReason, "%s, and there is no earlier image to go back to.", r.Why)
	case w.isCrashLooping():
		return NewHealth(metav1.ConditionFalse, v1alpha1.WorkloadFailingReason, "%s.", w.Pods.Crash.Message)
	case w.IsComplete || w.IsAvailable() && (r.ReadySince != nil || !r.IsInProgress()):
		return NewHealth(metav1.ConditionTrue, v1alpha1.RolledOutReason, "it runs the image.")
	}
	return r.describeUnavailable(o)
}

// describeUnavailable is Unknown while the pods may yet become ready by themselves.
func (r *Rollout) describeUnavailable(o Observation) Health {
	w := o.Workload
	pod := w.Pods.Unready
	switch {
	case w.Pods.CreateError != "":
		return NewHealth(metav1.ConditionFalse, v1alpha1.PodsRejectedReason, "its pods cannot be created: %s", w.Pods.CreateError)
	case w.Blocker != "":
		return NewHealth(metav1.ConditionFalse, v1alpha1.UpdateHeldReason, "%s", w.Blocker)
	case r.IsInProgress():
		return NewHealth(metav1.ConditionUnknown, functionsv1.RollingOutReason, "%s",
			joinDetail("rolling out "+r.ExpectedImage(), describeUnready(w)))
	case w.Failure != "" || w.Pods.Crash != nil || r.findRegression(w) != nil || pod != nil && o.Now.Sub(pod.Since) > o.Timeout:
		return NewHealth(metav1.ConditionFalse, v1alpha1.WorkloadFailingReason, "%s", joinDetail("no pod is ready", describeUnready(w)))
	}
	return NewHealth(metav1.ConditionUnknown, v1alpha1.PodsNotReadyReason, "%s", joinDetail("no pod is ready yet", describeUnready(w)))
}

// describeUnready returns the most specific cause that the workload or its pods show, or "".
func describeUnready(w *Workload) string {
	var crash, unready string
	if w.Pods.Crash != nil {
		crash = w.Pods.Crash.Message
	}
	if w.Pods.Unready != nil {
		unready = w.Pods.Unready.Message
	}
	return cmp.Or(w.Pods.WaitReason, crash, unready, w.Failure)
}

func joinDetail(summary, detail string) string {
	if detail == "" {
		return summary + "."
	}
	return summary + ": " + strings.TrimSuffix(detail, ".") + "."
}
