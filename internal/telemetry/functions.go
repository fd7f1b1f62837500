package telemetry

import (
	"cmp"
	"iter"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/knative/update"
)

var functionsGauge = gauge("knative_functions", "Knative functions, by how their middleware stands.", "state")

// functionState is Current, Unknown, or what becomes of a function that is behind.
func functionState(fn *functionsv1.Function) string {
	upToDate := meta.FindStatusCondition(fn.Status.Conditions, functionsv1.MiddlewareUpToDateCondition)
	latest := cmp.Or(meta.FindStatusCondition(fn.Status.Conditions, functionsv1.UpdateCondition), &metav1.Condition{})
	switch reason := cmp.Or(upToDate, &metav1.Condition{}).Reason; {
	case reason == functionsv1.UpToDateReason:
		return v1alpha1.CurrentReason
	case reason == functionsv1.SkipMiddlewareUpdateReason, latest.Reason == functionsv1.PublishedReason:
		return v1alpha1.OutdatedOnPurposeReason
	case reason != functionsv1.MiddlewareOutdatedReason:
		return "Unknown"
	case latest.Status != metav1.ConditionFalse:
		return "Updating"
	case latest.Reason == v1alpha1.UpdatesHaltedReason:
		return v1alpha1.UpdatesHaltedReason
	case meta.IsStatusConditionFalse(fn.Status.Conditions, functionsv1.DeployedCondition):
		return updateFailed
	}
	return v1alpha1.UpdateHeldReason
}

func countFunctions(functions iter.Seq[*functionsv1.Function]) map[string]float64 {
	counts := map[string]float64{
		v1alpha1.CurrentReason: 0, v1alpha1.OutdatedOnPurposeReason: 0, v1alpha1.UpdatesHaltedReason: 0, v1alpha1.UpdateHeldReason: 0,
		updateFailed: 0, "Updating": 0, "Unknown": 0,
	}
	for fn := range functions {
		counts[functionState(fn)]++
	}
	return counts
}

// UpdateEnded counts the end of a Knative function's update.
func (m *Metrics) UpdateEnded(ended *update.Update) {
	m.updates.WithLabelValues(string(ended.Phase)).Inc()
}
