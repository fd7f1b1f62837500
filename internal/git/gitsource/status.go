package gitsource

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	"github.com/buildermgr/builder-manager/internal/git/report"
)

// Observation is all that one pass has found out about a GitSource.
type Observation struct {
	// View is nil if the source is not being checked.
	View *follow.View
	// Obstacle says why the Package cannot be written.
	Obstacle cause.Cause
	// Repair says what was put right.
	Repair cause.Cause
	// Package is nil unless it exists and is the source's own.
	Package *fissionv1.Package
	// AvailableBuilder is empty while it is not known.
	AvailableBuilder string
	// Reports and RolloutReports are the delivery state of the commit statuses for builds and for rollouts.
	Reports, RolloutReports report.View
	Forwarded               map[string]string
	Now                     time.Time
}

// Status works out the source's status, and the events that it adds.
func (o *Observation) Status(source *v1alpha1.GitSource) (v1alpha1.GitSourceStatus, []v1alpha1.GitSourceEvent) {
	status := source.Status.DeepCopy()
	status.ObservedGeneration, status.Forwarded = source.Generation, o.Forwarded
	o.recordCheck(status)
	o.recordBuild(status)

	parts := []metav1.Condition{o.sourceReady(source), o.fromPackage(v1alpha1.BuildCondition), o.fromPackage(v1alpha1.UpToDateCondition)}
	parts[1].Type = v1alpha1.BuiltCondition
	for _, condition := range append([]metav1.Condition{ready(parts)}, parts...) {
		cause.SetCondition(&status.Conditions, condition.Type, &condition, source.Generation, o.Now)
	}
	status.Reported, status.ReportedRollout = o.Reports.Sent, o.RolloutReports.RolloutReport()
	cause.SetCondition(&status.Conditions, v1alpha1.StatusReportedCondition,
		cmp.Or(o.Reports.Failure, o.RolloutReports.Failure).FalseOrAbsent(v1alpha1.StatusReportedCondition), source.Generation, o.Now)
	_, problems := packageOptions(source)
	cause.SetCondition(&status.Conditions, v1alpha1.AnnotationsValidCondition, problems.Condition(), source.Generation, o.Now)

	events := o.events(&source.Status, status)
	status.Events = append(status.Events, events...)
	status.Events = status.Events[max(0, len(status.Events)-eventsKept):]
	return *status, events
}

// inSeconds is the time as the API server stores it, so that a status that was read back compares equal.
func inSeconds(at time.Time) *metav1.Time { return new(metav1.NewTime(at.Truncate(time.Second))) }

func (o *Observation) recordCheck(status *v1alpha1.GitSourceStatus) {
	v := o.View
	if v == nil || v.Checked.IsZero() {
		return
	}
	if old := status.Source; old.Origin != "" && old.Origin != v.Source.Origin {
		const kept = 10
		status.EarlierSources = append(status.EarlierSources, v1alpha1.EarlierSource{Origin: old.Origin, Content: old.Content})
		status.EarlierSources = status.EarlierSources[max(0, len(status.EarlierSources)-kept):]
	}
	status.Branch, status.Tag, status.Ref, status.Commit = v.Branch, v.Tag, v.Ref, v.Commit
	status.Source, status.Asked = v.Source, v.Asked
	status.Revision, status.LastCheckTime, status.LastHandledCheckNow = v.Revision(), inSeconds(v.Checked), v.CheckNow
	cause.SetCondition(&status.Conditions, v1alpha1.WebhookReadyCondition, v.Webhook.FalseOrAbsent(v1alpha1.WebhookReadyCondition),
		status.ObservedGeneration, o.Now)
}

func (o *Observation) recordBuild(status *v1alpha1.GitSourceStatus) {
	status.Builder.Available = cmp.Or(o.AvailableBuilder, status.Builder.Available)
	var record plan.Record
	if o.Package != nil {
		record, _ = plan.RecordOf(o.Package)
	}
	if record.Published == nil {
		status.Archive, status.Builder.Current = v1alpha1.BuiltArchive{}, ""
		return
	}
	published := &record.Published.Archive
	archive := v1alpha1.BuiltArchive{URL: published.URL, SHA256: published.Checksum.Sum, Commit: record.ServingCommit()}
	if published.OCI != nil {
		archive.URL = published.OCI.Reference()
	}
	// Ended is the archive's time only until the next request.
	if record.Phase == plan.Succeeded && !record.Ended.IsZero() && !record.Published.RolledBack {
		archive.BuildTime = inSeconds(record.Ended)
	} else if archive.URL == status.Archive.URL {
		archive.BuildTime = status.Archive.BuildTime
	}
	status.Archive, status.Builder.Current = archive, record.Published.Builder.Image
}

func (o *Observation) sourceReady(source *v1alpha1.GitSource) metav1.Condition {
	unknown := func(reason, format string, args ...any) metav1.Condition {
		return cause.New(reason, format, args...).Condition(v1alpha1.SourceReadyCondition, metav1.ConditionUnknown)
	}
	stored := meta.FindStatusCondition(source.Status.Conditions, v1alpha1.SourceReadyCondition)
	switch v := o.View; {
	case !o.Obstacle.IsZero():
		return o.Obstacle.Condition(v1alpha1.SourceReadyCondition, metav1.ConditionFalse)
	case v == nil:
		return unknown(v1alpha1.SuspendedReason, "The repository is not checked while spec.suspend is true.")
	case v.Fetching != "":
		return unknown(v1alpha1.FetchingReason, "Fetching commit %s.", v.Fetching)
	case !slices.Contains([]string{"", v.CheckNow, source.Status.LastHandledCheckNow}, follow.CheckNowOf(source)):
		return unknown(v1alpha1.FetchingReason, "Asking the repository for its refs, as %s requests.", v1alpha1.CheckNowAnnotation)
	case !v.Failure.IsZero():
		return cause.New(v.Failure.Reason, "%s", v.Failure.Message).Condition(v1alpha1.SourceReadyCondition, metav1.ConditionFalse)
	case !v.Checked.IsZero():
		return cause.New(v1alpha1.FetchedReason, "The source is at %s.", v.Revision()).
			Condition(v1alpha1.SourceReadyCondition, metav1.ConditionTrue)
	case stored != nil && stored.ObservedGeneration == source.Generation:
		return *stored // a restart changes nothing
	}
	return unknown(v1alpha1.FetchingReason, "Asking the repository for its refs.")
}

func (o *Observation) fromPackage(conditionType string) metav1.Condition {
	if o.Package == nil {
		return cause.New(v1alpha1.NoSourceReason, "There is no Package yet. See the SourceReady condition.").
			Condition(conditionType, metav1.ConditionUnknown)
	}
	why := cause.New(fissionv1.BuildPendingReason, "The Package has changed, and its build is about to start.")
	// A Package with a supplied archive has no UpToDate, and its Build says why.
	for _, from := range []string{conditionType, v1alpha1.BuildCondition} {
		found := meta.FindStatusCondition(o.Package.Status.Conditions, from)
		if found == nil || found.ObservedGeneration != o.Package.Generation {
			continue
		}
		if why = (cause.Cause{Reason: found.Reason, Message: found.Message}); from == conditionType {
			return why.Condition(conditionType, found.Status)
		}
	}
	return why.Condition(conditionType, metav1.ConditionUnknown)
}

// ready repeats the first part that is not True. Being outdated or rolled back on purpose is no fault.
func ready(parts []metav1.Condition) metav1.Condition {
	shown := parts[len(parts)-1]
	if index := slices.IndexFunc(parts, func(part metav1.Condition) bool { return part.Status != metav1.ConditionTrue }); index >= 0 {
		shown = parts[index]
	}
	if shown.Reason == v1alpha1.OutdatedOnPurposeReason || shown.Reason == v1alpha1.EarlierArchiveReason ||
		shown.Type == v1alpha1.UpToDateCondition && shown.Reason == v1alpha1.UpdateHeldReason {
		shown.Status = metav1.ConditionTrue
	}
	shown.Type = v1alpha1.ReadyCondition
	return shown
}

// CommitStatus is that of the tip's files. It is zero unless the Package has them, and its status is about its spec.
func (o *Observation) CommitStatus() report.Status {
	if o.View == nil || o.View.Checked.IsZero() || o.Package == nil || o.Package.Spec.Source.URL != o.View.Source.URL {
		return report.Status{}
	}
	switch built := meta.FindStatusCondition(o.Package.Status.Conditions, v1alpha1.BuildCondition); {
	case built == nil || built.ObservedGeneration != o.Package.Generation: // as during a rollback, which is no build
		return report.Status{}
	case built.Status == metav1.ConditionTrue:
		return report.Status{Commit: o.View.Commit, State: report.Success, Description: "Built"}
	case built.Status == metav1.ConditionFalse: // its message may quote the log
		advice := built.Reason + ". See: kubectl buildermgr why " + o.Package.Name
		return report.Status{Commit: o.View.Commit, State: report.Failure, Description: advice}
	}
	return report.Status{Commit: o.View.Commit, State: report.Pending, Description: "Building"}
}
