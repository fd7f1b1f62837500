package gitsource

import (
	"slices"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/git/report"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// GetRolloutStatus returns the commit status for the rollout of the Package's current archive, and that archive's ID.
// previous is the last status that was sent, and images are the Package's PackageImages. Commit is empty if there is nothing to send.
func (o *Observation) GetRolloutStatus(previous v1alpha1.RolloutReport, images []v1alpha1.PackageImage) (report.Status, string) {
	status := report.Status{Stage: report.RolloutStage}
	images = slices.DeleteFunc(slices.Clone(images), func(image v1alpha1.PackageImage) bool {
		return len(image.Status.Workloads) == 0 || options.OfImage(image.Annotations).ReportOnly
	})
	if o.Package == nil || len(images) == 0 {
		if report.State(previous.State) == report.Pending {
			status.Commit, status.State, status.Description = previous.Commit, report.Superseded, "Cancelled: there is no workload to update"
		}
		return status, previous.Archive
	}
	archive := packageimage.ArchiveID(o.Package.Spec.Deployment)
	status.Commit = o.findArchiveCommit(previous, archive)
	state, explanation, _ := packageimage.GetCombinedRolloutState(images, archive)
	// After a success, only a rejection of the archive changes the status. A base update or a later outage is not the commit's result.
	hasSucceeded := previous == v1alpha1.RolloutReport{Commit: status.Commit, State: string(report.Success), Archive: archive}
	isRejected := state == packageimage.RolloutFailed && slices.ContainsFunc(images, func(image v1alpha1.PackageImage) bool {
		return packageimage.FindArchiveRejection(&image, archive) != nil
	})
	switch {
	case state == packageimage.RolloutStable || hasSucceeded && !isRejected:
		status.State, status.Description = report.Success, "Rolled out"
	case state == packageimage.RolloutFailed:
		// The message can quote the container's errors, and everyone who sees the repository sees the status.
		status.State, status.Description = report.Failure, explanation.Reason+". See: kubectl buildermgr why "+o.Package.Name
	default:
		status.State, status.Description = report.Pending, "Rolling out"
	}
	return status, archive
}

// findArchiveCommit returns the latest known commit whose files produced the Package's archive, or an empty string.
// That is not the tip while the tip is being built, after its build has failed, or after a rollback.
func (o *Observation) findArchiveCommit(previous v1alpha1.RolloutReport, archive string) string {
	record, _ := plan.RecordOf(o.Package)
	if record.Published == nil || packageimage.ArchiveID(record.Published.Archive) != archive {
		return ""
	}
	build := o.CommitStatus()
	switch {
	case build.State == report.Success && !record.Published.RolledBack:
		return build.Commit
	case previous.Archive == archive:
		return previous.Commit
	}
	return record.ServingCommit()
}
