package release

import (
	"fmt"
	"strings"
	"time"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

const (
	// podPollInterval is how often the pods of a rollout are read, since nothing watches them.
	podPollInterval = 2 * time.Second
	// slowPollInterval is for a workload that lacks ready pods outside a rollout.
	slowPollInterval = 10 * time.Second
	// armedPollInterval finds a restart that was too quick to change the workload's status.
	armedPollInterval = 30 * time.Second
	// maxRetryDelay caps the backoff after an admission error.
	maxRetryDelay = 30 * time.Second
)

// Step is the result of Advance.
type Step struct {
	// Change is due on the workload once the Rollout is stored.
	Change *Change
	// Failure is set in the step in which an image fails.
	Failure *Failure
	// Stabilized is set in the step in which an image becomes the stable release.
	Stabilized   string
	RequeueAfter time.Duration
}

// Failure is an image that has failed on a workload.
type Failure struct {
	Image string
	// Baseline is the most proven of the other releases, which the failure is attributed against. It is empty if there is none.
	Baseline string
	Message  string
	Crash    *Crash
}

// Advance takes the next step. The Rollout must have been started or adopted.
func (r *Rollout) Advance(o Observation) Step {
	if r.ArmedUntil != nil && o.Now.After(r.ArmedUntil.Time) {
		r.ArmedUntil = nil
	}
	step := r.advance(o)
	r.Crash = nil
	if crash := o.Workload.Pods.Crash; crash != nil && r.Seen && !r.GetHealth(o).IsTrue() {
		r.Crash = &v1alpha1.Crash{Pod: crash.Pod, Container: crash.Container}
	}
	return step
}

func (r *Rollout) advance(o Observation) Step {
	if r.Phase == Reverted {
		return Step{}
	}
	if !r.Seen {
		if o.Workload.Image != r.ExpectedImage() {
			return r.requestChange(o)
		}
		r.Seen, r.AdmissionError, r.Retries, r.RetryAt = true, "", 0, nil
		if r.Phase == Refused {
			r.Phase = Rolling
		}
		r.recordProgress(o)
	}
	switch r.Phase {
	case Stable, RolledBack:
		return r.watchStable(o)
	case Failing:
		return r.watchRecovery(o)
	}
	return r.watchCandidate(o)
}

// requestChange asks for the patch that gives the workload the expected image, with backoff after an admission error.
func (r *Rollout) requestChange(o Observation) Step {
	w := o.Workload
	if w.AdmissionError != "" {
		const maxDoublings = 5
		r.AdmissionError = w.AdmissionError
		r.RetryAt = newTime(o.Now.Add(min(time.Second<<min(r.Retries, maxDoublings), maxRetryDelay)))
		r.Retries++
		if r.Phase == Rolling {
			r.Phase = Refused
		}
	}
	if r.RetryAt != nil && o.Now.Before(r.RetryAt.Time) {
		return Step{RequeueAfter: r.RetryAt.Sub(o.Now)}
	}
	return Step{Change: &Change{From: w.Image, To: r.ExpectedImage()}, RequeueAfter: podPollInterval}
}

func (r *Rollout) recordProgress(o Observation) {
	r.ProgressedAt, r.Deadline = newTime(o.Now), newTime(o.Now.Add(o.Timeout))
}

// watchCandidate follows the expected image from its first pod to the end of stabilization.
func (r *Rollout) watchCandidate(o Observation) Step {
	w := o.Workload
	if message := r.findFailure(o); message != "" {
		return r.fail(o, message)
	}
	if w.IsIdle {
		return r.suspend()
	}
	if r.Phase == Unproven || r.Deadline == nil {
		if r.Phase == Unproven {
			r.Phase = Rolling
		}
		r.recordProgress(o)
	}
	if r.ReadySince == nil && w.IsComplete {
		r.recordReadiness(o)
	}
	if r.ReadySince == nil {
		r.trackProgress(o)
	} else if r.trackStability(o) || r.ExpectedImage() == r.Stable {
		return r.finish()
	}
	if (r.ReadySince == nil || r.ProgressedAt == nil) && r.hasTimedOut(o) {
		return r.fail(o, strings.TrimRight(fmt.Sprintf("it was not ready within %s: %s", o.Timeout, describeUnready(w)), ": "))
	}
	return Step{RequeueAfter: podPollInterval}
}

// suspend stops the clock while the workload needs no pod. A rollback is complete, since its image has run before.
func (r *Rollout) suspend() Step {
	if r.Phase == RollingBack {
		return r.finish()
	}
	r.Phase, r.Deadline, r.ReadySince, r.Progress = Unproven, nil, nil, 0
	return Step{}
}

func (r *Rollout) recordReadiness(o Observation) {
	r.ReadySince = newTime(o.Now)
	r.recordProgress(o)
	r.addFallback(r.ExpectedImage())
	if r.Phase == Rolling {
		r.Phase = Stabilizing
	}
}

// trackProgress moves the deadline when another pod has become ready.
func (r *Rollout) trackProgress(o Observation) {
	if count := o.Workload.Pods.ReadyCount; count > r.Progress {
		r.Progress = count
		r.recordProgress(o)
	}
}

// trackStability reports whether the pods have been ready for StabilizationPeriod.
// ProgressedAt is the start of that period, and nil while it is interrupted.
func (r *Rollout) trackStability(o Observation) bool {
	w := o.Workload
	if !w.IsAvailable() || r.findRegression(w) != nil {
		r.ProgressedAt = nil
		return false
	}
	if crash := w.Pods.Crash; r.ProgressedAt == nil || crash != nil && crash.Time.After(r.ProgressedAt.Time) {
		r.ProgressedAt = newTime(o.Now)
	}
	return w.HasFinished || o.Now.Sub(r.ProgressedAt.Time) >= StabilizationPeriod
}

// hasTimedOut does not count the time for which the pods wait for something else, such as a node.
func (r *Rollout) hasTimedOut(o Observation) bool {
	if !o.Workload.isWaiting() {
		return o.Now.After(r.Deadline.Time)
	}
	// The slack keeps at least a whole Timeout ahead without a status write at every poll.
	if r.Deadline.Time.Before(o.Now.Add(o.Timeout)) {
		r.Deadline = newTime(o.Now.Add(o.Timeout + o.Timeout/10))
	}
	return false
}

// finish makes the expected image the stable release.
func (r *Rollout) finish() Step {
	image := r.ExpectedImage()
	if r.Phase == RollingBack {
		r.Phase, r.Deadline = RolledBack, nil
	} else {
		r.Phase, r.Why = Stable, ""
	}
	if r.ReadySince == nil && !r.HasRun(image) { // a user's rollback on an idle workload proves nothing
		return Step{}
	}
	if image != r.Stable {
		r.ArmedUntil = r.Deadline
	}
	r.markStable(image)
	return Step{Stabilized: image, RequeueAfter: armedPollInterval}
}

// watchStable rolls back a failure until the deadline. After it, a failure is only reported.
func (r *Rollout) watchStable(o Observation) Step {
	w := o.Workload
	if r.Deadline != nil && o.Now.After(r.Deadline.Time) {
		r.Deadline = nil
	}
	isArmed := r.IsArmed() || r.ArmedUntil != nil
	if isArmed && r.findFallback(r.ExpectedImage()) != "" {
		if message := r.findFailure(o); message != "" {
			return r.fail(o, message)
		}
	}
	if !w.IsIdle && !w.IsComplete {
		return Step{RequeueAfter: slowPollInterval}
	}
	if isArmed {
		return Step{RequeueAfter: armedPollInterval}
	}
	return Step{}
}

// watchRecovery lets a failed image become stable after all, as when a Secret that it needs is created.
func (r *Rollout) watchRecovery(o Observation) Step {
	if !r.trackStability(o) {
		return Step{RequeueAfter: slowPollInterval}
	}
	r.ReadySince, r.Deadline = r.ProgressedAt, nil
	return r.finish()
}

// findFailure returns why the expected image has failed, or "".
// One crash before readiness is tolerated, since the old pods still serve and a dependency may have been late.
func (r *Rollout) findFailure(o Observation) string {
	w := o.Workload
	crash := w.Pods.Crash
	if crash != nil && (crash.IsLooping || r.ReadySince != nil && !crash.Time.Before(r.ReadySince.Time)) {
		return crash.Message
	}
	if pod := r.findRegression(w); pod != nil && !w.IsAvailable() && o.Now.Sub(pod.Since) >= StabilizationPeriod {
		return "its pods are no longer ready: " + pod.Message
	}
	return w.Failure
}

// findRegression returns a pod that existed when all were ready, and is now unready.
func (r *Rollout) findRegression(w *Workload) *UnreadyPod {
	if pod := w.Pods.Unready; pod != nil && r.ReadySince != nil && pod.CreatedAt.Before(r.ReadySince.Time) {
		return pod
	}
	return nil
}

// fail starts the rollback, if some release can take the failed image's place.
func (r *Rollout) fail(o Observation, message string) Step {
	image := r.ExpectedImage()
	fallback := r.findFallback(image)
	failure := &Failure{Image: image, Message: message, Crash: o.Workload.Pods.Crash}
	if image == r.Stable && r.Phase != Stable && (r.ArmedUntil == nil || fallback == "") {
		// The release has proved healthy here before, so the cause lies elsewhere.
		r.startFailing(image, message)
		return Step{RequeueAfter: slowPollInterval}
	}
	if fallback == "" {
		r.removeFallback(image)
		r.startFailing(image, message)
		return Step{Failure: failure, RequeueAfter: slowPollInterval}
	}
	r.startRollback(image, fallback, message, o.Now)
	failure.Baseline = r.findMostProven()
	return Step{Failure: failure, Change: &Change{From: image, To: fallback}, RequeueAfter: podPollInterval}
}

func (r *Rollout) startFailing(image, message string) {
	isRepeated := r.Repeated
	r.resetPhase(Failing)
	r.To, r.Seen, r.Why, r.Repeated = image, true, message, isRepeated
}
