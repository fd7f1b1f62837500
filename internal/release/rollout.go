package release

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

// The values of Rollout.Phase. They are stored, and shown in a PackageImage's status.
const (
	// Rolling waits for the pods of the candidate, which is Rollout.To.
	Rolling = "Rolling"
	// Refused retries a change to the candidate that the API server has rejected.
	Refused = "Refused"
	// Unproven has the candidate on a workload that needs no pod. The rollout goes on when one starts.
	Unproven = "Unproven"
	// Stabilizing has a candidate that is ready, for less than StabilizationPeriod.
	Stabilizing = "Stabilizing"
	// Stable has a candidate that has proved healthy. Automatic rollback is armed until Rollout.Deadline.
	Stable = "Done"
	// RollingBack waits for the pods of Rollout.From.
	RollingBack = "Undoing"
	// RolledBack has Rollout.From as the stable release again.
	RolledBack = "Undone"
	// Failing has a candidate that failed, and no release to go back to.
	Failing = "Failing"
	// Reverted has stopped, because something else keeps replacing the candidate.
	Reverted = "Reverted"
)

// StabilizationPeriod is how long a candidate must be ready, with no restart, to become the stable release.
const StabilizationPeriod = 30 * time.Second

// maxFallbacks bounds Rollout.Fallbacks.
const maxFallbacks = 4

// Rollout is the stored state of one workload. Its owner writes it before making the Change that follows from it.
type Rollout v1alpha1.Rollout

// ExpectedImage is the image that the workload has, or is about to get.
func (r *Rollout) ExpectedImage() string {
	if r.IsRollback() {
		return r.From
	}
	return r.To
}

// Baseline is the release that the next candidate starts from: the target of a rollback, or else the most proven one.
func (r *Rollout) Baseline() string {
	if r.IsRollback() {
		return r.From
	}
	return r.findMostProven()
}

// findMostProven returns the stable release, or else the first one that was ready.
func (r *Rollout) findMostProven() string {
	if r.Stable == "" && len(r.Fallbacks) > 0 {
		return r.Fallbacks[0]
	}
	return r.Stable
}

// IsRollback reports whether the workload is going back, or has gone back, to Rollout.From.
func (r *Rollout) IsRollback() bool { return r.Phase == RollingBack || r.Phase == RolledBack }

// IsInProgress reports whether the expected image has yet to prove healthy, on a workload that runs pods.
func (r *Rollout) IsInProgress() bool {
	return r.Phase == Rolling || r.Phase == Stabilizing || r.Phase == RollingBack
}

// IsArmed reports whether a crash would be rolled back.
func (r *Rollout) IsArmed() bool {
	return r.Phase == Rolling || r.Phase == Stabilizing || r.Phase == Stable && r.Deadline != nil
}

// HasRun reports whether image was ready on the workload, and has not failed there.
func (r *Rollout) HasRun(image string) bool { return slices.Contains(r.Fallbacks, image) }

// WasOverwritten reports whether something else has changed the image of w.
// The owner then calls Adopt or AcceptManualRollback before the next Advance.
func (r *Rollout) WasOverwritten(w *Workload) bool {
	return r.Seen && r.Phase != Reverted && w.Image != r.ExpectedImage()
}

// Start makes image the candidate, in place of any current one.
func (r *Rollout) Start(image string, now time.Time) {
	r.resetPhase(Rolling)
	r.From, r.To, r.ProgressedAt = r.findFallback(image), image, newTime(now)
}

// resetPhase enters phase, and keeps only what outlasts a candidate.
func (r *Rollout) resetPhase(phase string) {
	*r = Rollout{Phase: phase, Stable: r.Stable, Fallbacks: r.Fallbacks, ArmedUntil: r.ArmedUntil}
}

// Adopt makes the image that the workload already has the candidate.
// On a workload with no history, an image with ready pods is the stable release at once.
func (r *Rollout) Adopt(o Observation) {
	w := o.Workload
	isNew := r.Phase == ""
	r.Start(w.Image, o.Now)
	if isNew && w.IsAvailable() && !w.isCrashLooping() {
		r.Phase, r.Seen, r.ReadySince = Stable, true, newTime(o.Now)
		r.markStable(w.Image)
	}
}

// AcceptManualRollback follows a user who has replaced the expected image with an earlier one.
func (r *Rollout) AcceptManualRollback(o Observation) {
	r.startRollback(r.ExpectedImage(), o.Workload.Image, "a user put an earlier image back", o.Now)
}

// Cancel rolls a candidate back although it has not failed. It reports whether there was a release to go back to.
func (r *Rollout) Cancel(now time.Time) bool {
	fallback := r.findFallback(r.To)
	if r.Phase != Rolling && r.Phase != Refused || fallback == "" {
		return false
	}
	r.startRollback(r.To, fallback, "it was cancelled", now)
	return true
}

func (r *Rollout) startRollback(from, to, reason string, now time.Time) {
	r.removeFallback(from)
	r.resetPhase(RollingBack)
	r.From, r.To, r.Why, r.ProgressedAt = to, from, reason, newTime(now)
}

// findFallback returns the last image, other than excluded, that was ready here and has not failed.
func (r *Rollout) findFallback(excluded string) string {
	for _, image := range slices.Backward(r.Fallbacks) {
		if image != excluded {
			return image
		}
	}
	return ""
}

// addFallback makes image the newest fallback. At the limit it drops the oldest one other than the most proven.
func (r *Rollout) addFallback(image string) {
	r.Fallbacks = append(without(r.Fallbacks, image), image)
	if len(r.Fallbacks) > maxFallbacks {
		oldest := slices.IndexFunc(r.Fallbacks, func(fallback string) bool { return fallback != r.findMostProven() })
		r.Fallbacks = slices.Delete(r.Fallbacks, oldest, oldest+1)
	}
}

// removeFallback forgets an image that has failed. If it was the stable release, the one before it is that again.
func (r *Rollout) removeFallback(image string) {
	r.Fallbacks = without(r.Fallbacks, image)
	if r.Stable == image {
		r.Stable, r.ArmedUntil = r.findFallback(""), nil
	}
}

// markStable keeps only the previous stable release as a fallback, so that an outage cannot roll back any further.
func (r *Rollout) markStable(image string) {
	previous := cmp.Or(r.Stable, r.findFallback(image))
	if previous == image && len(r.Fallbacks) > 0 && r.ArmedUntil != nil {
		previous = r.Fallbacks[0]
	}
	r.Stable, r.Fallbacks = image, []string{image}
	if previous != "" && previous != image {
		r.Fallbacks = []string{previous, image}
	}
}

// without returns a copy, since the slice may belong to a cached object.
func without(images []string, excluded string) []string {
	return slices.DeleteFunc(slices.Clone(images), func(image string) bool { return image == excluded })
}

// newTime rounds up to the second, which is the precision of a stored time, so that no period ends early.
func newTime(t time.Time) *metav1.Time {
	return new(metav1.NewTime(t.Add(time.Second - 1).Truncate(time.Second)))
}
