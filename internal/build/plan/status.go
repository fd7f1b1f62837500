package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// fissionView is how Fission's two conditions mirror each buildstatus.
var fissionView = map[fissionv1.BuildStatus]struct {
	built, ready metav1.ConditionStatus
	reason       string
}{
	fissionv1.BuildStatusPending:   {metav1.ConditionUnknown, metav1.ConditionFalse, fissionv1.BuildPendingReason},
	fissionv1.BuildStatusRunning:   {metav1.ConditionUnknown, metav1.ConditionFalse, fissionv1.BuildRunningReason},
	fissionv1.BuildStatusSucceeded: {metav1.ConditionTrue, metav1.ConditionTrue, fissionv1.BuildSucceededReason},
	fissionv1.BuildStatusFailed:    {metav1.ConditionFalse, metav1.ConditionFalse, fissionv1.BuildFailedReason},
	fissionv1.BuildStatusNone:      {metav1.ConditionTrue, metav1.ConditionTrue, fissionv1.NoBuildRequiredReason},
}

// Conditions gives the Package's conditions after the decision, with other
// writers' kept, and says whether the status needs a write. pkg is the Package
// as it stands after any patch to its spec.
func (d *Decision) Conditions(pkg *fissionv1.Package, now time.Time) (conditions []metav1.Condition, changed bool, err error) {
	record, err := json.Marshal(d.Record)
	if err != nil {
		return nil, false, fmt.Errorf("encoding the build record: %w", err)
	}
	status := d.Record.BuildStatus()
	view := fissionView[status]
	shown := cause.Cause{Reason: view.reason, Message: d.Cause.Message}
	if d.Record.Serving {
		shown.Message = "The last good archive is in place" + ofCommit(d.Record.ServingCommit()) + ". See the UpToDate condition."
	}
	ready := shown.Condition(fissionv1.ReadyCondition, view.ready)
	if d.Record.Phase == Supplied && d.Record.Lost {
		ready = lostSupplied.Condition(fissionv1.ReadyCondition, metav1.ConditionFalse)
	}

	conditions = slices.Clone(pkg.Status.Conditions)
	changed = status != pkg.Status.BuildStatus
	set := func(conditionType string, condition *metav1.Condition) {
		changed = cause.SetCondition(&conditions, conditionType, condition, pkg.Generation, now) || changed
	}
	for _, condition := range []metav1.Condition{
		ready,
		shown.Condition(fissionv1.BuildSucceededCondition, view.built),
		d.build(),
		{Type: v1alpha1.RecordCondition, Status: metav1.ConditionTrue, Reason: string(d.Record.Phase), Message: string(record)},
	} {
		set(condition.Type, &condition)
	}
	set(v1alpha1.UpToDateCondition, d.upToDate())
	set(v1alpha1.RolledBackCondition, d.rolledBack())
	set(v1alpha1.ArchiveAvailableCondition, d.archiveAvailable())
	set(v1alpha1.AnnotationsValidCondition, d.Options.Problems.Condition())
	set(v1alpha1.ArchiveCompleteCondition, d.archiveComplete())
	if d.Ended != nil && d.Ended.Result == v1alpha1.ResultSucceeded {
		if outcome := d.Ended.Progress.Outcome; !outcome.Unchanged {
			set(fissionv1.OCIPublishedCondition, pushed(outcome.Push))
		}
	}
	return conditions, changed, nil
}

// build is about the latest request, whatever serves meanwhile.
func (d *Decision) build() metav1.Condition {
	request := d.Record
	request.Serving = false
	switch {
	case request.Undecided:
		return d.Cause.Condition(v1alpha1.BuildCondition, metav1.ConditionUnknown)
	case request.Phase == Supplied && request.Lost:
		return lostSupplied.Condition(v1alpha1.BuildCondition, metav1.ConditionFalse)
	}
	return d.Cause.Condition(v1alpha1.BuildCondition, fissionView[request.BuildStatus()].built)
}

func (d *Decision) archiveAvailable() *metav1.Condition {
	if !d.Record.Lost {
		return nil
	}
	why := lostBuilt
	if d.Record.Phase == Supplied {
		why = lostSupplied
	}
	return new(why.Condition(v1alpha1.ArchiveAvailableCondition, metav1.ConditionFalse))
}

func (d *Decision) upToDate() *metav1.Condition {
	status, why := metav1.ConditionFalse, d.Cause
	switch r := &d.Record; {
	case r.Phase == Supplied:
		return nil
	case r.active() && (r.Published != nil || r.Serving):
		why = cause.New(v1alpha1.RebuildingReason, "A newer build is under way. See the Build condition.")
	case r.active():
		why = cause.New(fissionv1.BuildPendingReason, "No archive is built yet. See the Build condition.")
	case r.Phase != Succeeded || d.Cause != builtCause:
	case r.Published.RolledBack:
		why = r.rollbackCause()
	case r.Published.Adopted:
		status = metav1.ConditionUnknown
		why = cause.New(v1alpha1.AdoptedReason, "Another builder manager built the archive, so its inputs are unknown.")
	case !d.held.IsZero():
		why = d.held
	case r.Outdated:
		why = d.outdated
	default:
		status, why = metav1.ConditionTrue, cause.New(v1alpha1.CurrentReason, "The archive was built from the current inputs.")
	}
	return new(why.Condition(v1alpha1.UpToDateCondition, status))
}

func pushed(result cause.Cause) *metav1.Condition {
	if result.IsZero() {
		return nil
	}
	return new(result.Condition(fissionv1.OCIPublishedCondition, cause.Status(result.Reason == fissionv1.OCIPublishedReason)))
}

func (d *Decision) archiveComplete() *metav1.Condition {
	if d.omitted == "" {
		return nil
	}
	return &metav1.Condition{
		Type: v1alpha1.ArchiveCompleteCondition, Status: metav1.ConditionFalse, Reason: v1alpha1.FilesOmittedReason, Message: d.omitted,
	}
}
