package cli

import (
	"context"

	"github.com/buildermgr/builder-manager/internal/packageimage"
)

// rolloutSummary is the result of wait --for rollout. Programs read it, so fields are only added.
type rolloutSummary struct {
	summary
	Rollout *rolloutResult `json:"rollout"`
}

// waitForBuildRollout waits until the archive of a finished build is stable. If isPinned is false, it waits for the Package's current
// archive, and the result is Superseded only if that changes.
func (a *app) waitForBuildRollout(ctx context.Context, build *summary, isPinned bool) (*rolloutResult, error) {
	pkg, err := a.getPackage(ctx, build.Package)
	if err != nil {
		return nil, err
	}
	archive := pkg.Spec.Deployment
	if isPinned {
		retained, found := a.findRetainedArchive(ctx, pkg, build.Build)
		if !found {
			return newSupersededResult(pkg), nil
		}
		archive = retained.Archive
	}
	return a.waitForArchive(ctx, pkg, packageimage.ArchiveID(archive), packageimage.RolloutStable)
}

// printRolloutSummary prints the build's and the rollout's result, and returns the error for the exit code.
func (p *printer) printRolloutSummary(build *summary, rollout *rolloutResult) error {
	rolloutErr := rollout.toError()
	err := show(p, rolloutSummary{summary: *build, Rollout: rollout}, func() {
		p.printSummary(build)
		if rolloutErr == nil {
			p.printIndented(rollout.Message)
		}
	})
	if err != nil {
		return err
	}
	return rolloutErr
}
