package packageimage

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/release"
)

// The limits on base patches whose pods are starting. No namespace can take all of the cluster's capacity.
const (
	MaxClusterRebases   = 10
	maxNamespaceRebases = MaxClusterRebases / 2
)

// Rebasing is the value of ListTrials for a PackageImage with a base patch whose pods are starting.
const Rebasing = "rebasing"

func formatTrial(baseDigest string, result build.TrialResult) string {
	return baseDigest + "/" + string(result)
}

// ListTrials returns the index values that say how the PackageImage has fared with each base.
func ListTrials(status *v1alpha1.PackageImageStatus) []string {
	var values []string
	for _, rejection := range status.Rejections {
		if _, baseDigest, _ := strings.CutLast(rejection.Base, "@"); rejection.Part == release.BasePart && !rejection.Manual {
			values = append(values, formatTrial(baseDigest, build.TrialFailed))
		}
	}
	for _, entry := range status.Workloads {
		if stable := findStoredRelease(status, entry.Stable); stable != nil {
			values = append(values, formatTrial(stable.Base.Digest, build.TrialPassed))
		}
		if base := findRebase(status, &entry); base != "" {
			values = append(values, formatTrial(base, build.TrialRunning))
			if entry.Phase == release.Rolling {
				values = append(values, Rebasing)
			}
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// IsRebasing reports whether a base patch of the PackageImage has made progress lately.
// One that is stuck takes no capacity from other namespaces.
func IsRebasing(status *v1alpha1.PackageImageStatus, now time.Time) bool {
	const stuckAfter = 30 * time.Second
	return slices.ContainsFunc(status.Workloads, func(entry v1alpha1.ImageWorkload) bool {
		return entry.Phase == release.Rolling && findRebase(status, &entry) != "" &&
			entry.ProgressedAt != nil && now.Sub(entry.ProgressedAt.Time) < stuckAfter
	})
}

// findRebase returns the digest of the base that the workload is trying under its stable archive, or "".
func findRebase(status *v1alpha1.PackageImageStatus, entry *v1alpha1.ImageWorkload) string {
	stable, next := findStoredRelease(status, entry.Stable), findStoredRelease(status, entry.To)
	if entry.Phase != release.Rolling && entry.Phase != release.Stabilizing || stable == nil || next == nil ||
		next.Archive != stable.Archive || next.Base.Digest == stable.Base.Digest {
		return ""
	}
	return next.Base.Digest
}

func findStoredRelease(status *v1alpha1.PackageImageStatus, image string) *v1alpha1.ImageRelease {
	for i := range status.Releases {
		if status.Releases[i].Image == image {
			return &status.Releases[i]
		}
	}
	return nil
}

// findRebaseLimit says why a base patch must wait for those of other PackageImages. It is zero if it may start.
func (p *planner) findRebaseLimit(baseDigest string) release.Health {
	wait := build.TrialObstacle("base", Kind, func(result build.TrialResult) int { return p.CountTrials(formatTrial(baseDigest, result)) })
	switch {
	case wait.Reason == v1alpha1.UpdatesHaltedReason:
		return release.Health{Status: metav1.ConditionFalse, Cause: wait}
	case !wait.IsZero():
		return release.Health{Status: metav1.ConditionUnknown, Cause: wait}
	case p.CountTrials(Rebasing) >= maxNamespaceRebases || p.CountActiveRebases() >= MaxClusterRebases:
		return release.NewHealth(metav1.ConditionUnknown, v1alpha1.QueuedReason, "Waiting for the rollouts of other images.")
	}
	return release.Health{}
}
