package packageimage

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/release"
)

// MaxWorkloads bounds the size of the status.
const MaxWorkloads = 50

// queuePollInterval is how often a workload that waits for other PackageImages checks again.
const queuePollInterval = 2 * time.Second

// workload is one workload during a decision.
type workload struct {
	*release.Workload
	observation release.Observation
	// entry points into the new status, and rollout into entry.
	entry   *v1alpha1.ImageWorkload
	rollout *release.Rollout
	desired candidate
	// wait says why the rollout of desired has not started.
	wait release.Health
}

// FindRollout returns a copy of the workload's stored state, which is zero for a new workload.
func FindRollout(status *v1alpha1.PackageImageStatus, uid types.UID) *release.Rollout {
	return new(release.Rollout(findEntry(status, uid).Rollout))
}

func findEntry(status *v1alpha1.PackageImageStatus, uid types.UID) v1alpha1.ImageWorkload {
	for _, entry := range status.Workloads {
		if entry.UID == uid {
			return entry
		}
	}
	return v1alpha1.ImageWorkload{}
}

// observeWorkloads advances each workload's rollout, and records what has failed or was undone.
func (p *planner) observeWorkloads() []*workload {
	if len(p.Workloads) > MaxWorkloads {
		return nil
	}
	entries := make([]v1alpha1.ImageWorkload, len(p.Workloads))
	var workloads []*workload
	for i, observed := range p.Workloads {
		stored, entry := findEntry(&p.Status, observed.UID), &entries[i]
		*entry = v1alpha1.ImageWorkload{Kind: observed.Kind, Name: observed.Key.Name, UID: observed.UID, Image: observed.Image}
		w := &workload{Workload: observed, entry: entry, rollout: (*release.Rollout)(&entry.Rollout)}
		w.observation = release.Observation{Now: p.Now, Timeout: p.Options.RolloutTimeout, Workload: observed}
		workloads = append(workloads, w)
		if observed.Image == "" {
			continue
		}
		entry.Rollout = stored.Rollout
		if stored.Image == "" { // 0.2.0 did not store it
			p.recordFailure(w, w.rollout.Migrate(p.Now))
		}
		p.followExternalChange(w)
		p.advance(w)
	}
	p.Status.Workloads = entries
	return workloads
}

// followExternalChange handles an image that the operator did not give the workload.
func (p *planner) followExternalChange(w *workload) {
	r := w.rollout
	expected := r.ExpectedImage()
	switch {
	case r.Phase == "":
		r.Adopt(w.observation)
	case r.Phase == release.Reverted && (p.isRetry || w.Image == expected):
		r.Adopt(w.observation)
	case !r.WasOverwritten(w.Workload):
	case p.Options.ReportOnly || !p.isOwnImage(expected): // the image is the user's to choose, so nothing is rolled back
		*r = release.Rollout{}
		r.Adopt(w.observation)
	case p.isRollForward(w):
		p.acceptRequestFor(w.Image)
		r.Adopt(w.observation)
	case !w.IsImageDeclared && (r.HasRun(w.Image) || p.isOwnImage(w.Image)):
		undone, restored := p.identifyRelease(expected), p.identifyRelease(w.Image)
		p.acceptRequestFor(w.Image)
		p.addRejection(undone, release.NewManualRejection(undone.getParts(), restored.getParts(), w.Workload))
		r.AcceptManualRollback(w.observation)
	case r.Repeated:
		r.Start(expected, p.Now)
		r.Phase, r.Repeated = release.Reverted, true
	default:
		r.Start(expected, p.Now)
		r.Repeated = true
	}
}

// isRollForward reports whether a user has given the workload the Package's current archive.
// A tool that applies an image which has failed does not count, since it would do so again after each rollback.
func (p *planner) isRollForward(w *workload) bool {
	actual, expected := p.identifyRelease(w.Image), p.identifyRelease(w.rollout.ExpectedImage())
	if w.IsImageDeclared && p.rejections.Find(actual.getParts(), expected.getParts()) != nil {
		return false
	}
	return w.Image == p.Status.Image || !actual.isZero() && actual.hasSameCode(p.latest) && !expected.hasSameCode(p.latest)
}

// acceptRequestFor lifts the rejection of an image that a user has deployed.
func (p *planner) acceptRequestFor(image string) {
	p.rejections.Remove(func(rejection v1alpha1.Rejection) bool { return rejection.Image == image })
}

// advance takes one step of the workload's rollout.
func (p *planner) advance(w *workload) {
	step := w.rollout.Advance(w.observation)
	p.removeChange(w)
	if step.Change != nil {
		p.Changes = append(p.Changes, Change{w.Workload, *step.Change})
	}
	p.recordFailure(w, step.Failure)
	p.rejections.Reattribute(w.rollout, p.identifyRelease(w.rollout.Stable).getParts())
	if step.Stabilized != "" {
		p.rejections.Remove(func(r v1alpha1.Rejection) bool { return r.Image == step.Stabilized && r.Workload == w.String() })
	}
	p.requeueAfter(step.RequeueAfter)
}

func (p *planner) recordFailure(w *workload, failure *release.Failure) {
	if failure != nil {
		failed := p.identifyRelease(failure.Image)
		baseline := p.identifyRelease(failure.Baseline)
		p.addRejection(failed, release.NewFailureRejection(failed.getParts(), baseline.getParts(), w.Workload, failure))
	}
}

func (p *planner) addRejection(rejected candidate, rejection v1alpha1.Rejection) {
	if !rejected.isZero() {
		rejection.Archive, rejection.Source = rejected.Archive, cmp.Or(rejected.Source, p.findSource(rejected.Archive))
		p.rejections.Add(rejection)
		p.NewRejections = append(p.NewRejections, rejection)
	}
}

// startRollouts starts those that are due. The first workload to get a release is one that has the least to lose and can prove it.
func (p *planner) startRollouts(workloads []*workload) {
	rank := func(w *workload) int {
		switch {
		case w.IsIdle:
			return 2
		case w.rollout.IsInProgress() || !w.IsAvailable():
			return 0
		}
		return 1
	}
	rejectionCount := len(p.NewRejections)
	for _, w := range slices.SortedStableFunc(slices.Values(workloads), func(a, b *workload) int { return rank(a) - rank(b) }) {
		p.startRollout(w, workloads)
		if len(p.NewRejections) > rejectionCount { // the other workloads' releases were selected before that failure
			break
		}
	}
	p.postponeRetries(workloads)
}

func (p *planner) startRollout(w *workload, workloads []*workload) {
	next := w.desired.Image
	if next == w.rollout.ExpectedImage() {
		return
	}
	if next != "" {
		w.wait = p.findWaitReason(w, workloads)
	}
	if next == "" || !w.wait.IsZero() {
		if !p.isObsolete(w) {
			return
		}
		next = w.rollout.Baseline()
	}
	w.rollout.Start(next, p.Now)
	w.AdmissionError = "" // it was that of the earlier image
	p.advance(w)
}

// isObsolete reports whether the workload must give up its candidate although no other can start yet:
// the candidate has failed elsewhere, or has been superseded before the API server took it.
func (p *planner) isObsolete(w *workload) bool {
	r := w.rollout
	if r.Baseline() == "" || r.Baseline() == r.ExpectedImage() || r.Phase == release.Reverted || p.Options.ReportOnly {
		return false
	}
	isSuperseded := r.Phase == release.Refused && !w.desired.isZero()
	return isSuperseded || p.rejections.Find(p.identifyRelease(r.To).getParts(), p.identifyRelease(r.Baseline()).getParts()) != nil
}

// postponeRetries keeps to one workload at a time when an admission policy that has rejected several of them ends.
func (p *planner) postponeRetries(workloads []*workload) {
	for _, w := range workloads {
		if w.rollout.Phase != release.Refused || w.rollout.HasRun(w.rollout.To) {
			continue
		}
		isAnotherFirst := slices.ContainsFunc(workloads, func(other *workload) bool {
			return other != w && other.rollout.ExpectedImage() == w.rollout.To && (other.isProving() || p.hasChange(other))
		})
		if isAnotherFirst {
			p.removeChange(w)
		}
	}
}

func (p *planner) hasChange(w *workload) bool {
	return slices.ContainsFunc(p.Changes, func(change Change) bool { return change.Workload == w.Workload })
}

func (p *planner) removeChange(w *workload) {
	p.Changes = slices.DeleteFunc(p.Changes, func(change Change) bool { return change.Workload == w.Workload })
}

// isProving reports whether the workload has its desired release as a candidate that is not stable yet.
func (w *workload) isProving() bool {
	r := w.rollout
	isStuckRollback := r.IsRollback() && !r.Seen
	return r.IsInProgress() && !isStuckRollback && r.ExpectedImage() == w.desired.Image && r.ExpectedImage() != r.Stable
}

// findWaitReason says why the workload cannot get its desired release yet. It is zero if it can.
func (p *planner) findWaitReason(w *workload, workloads []*workload) release.Health {
	baseline, _ := p.findRelease(w.rollout.Baseline())
	isRebase := w.desired.hasSameCode(baseline)
	isDown := !w.IsIdle && !w.IsAvailable() && (w.rollout.Baseline() == "" || w.rollout.Phase == release.Failing)
	switch {
	case w.Blocker != "":
		return newFailure(v1alpha1.UpdateHeldReason, "%s", w.Blocker)
	case w.rollout.HasRun(w.desired.Image), isDown && !isRebase:
		return release.Health{}
	}
	for _, other := range workloads {
		if other != w && other.isProving() {
			return release.NewHealth(metav1.ConditionUnknown, v1alpha1.QueuedReason, "it waits until the image is stable on %s.", other)
		}
	}
	if !isRebase || p.isRetry || w.rollout.Phase == release.Rolling {
		return release.Health{}
	}
	wait := p.findRebaseLimit(w.desired.Base.Digest)
	if !wait.IsZero() {
		p.requeueAfter(queuePollInterval)
	}
	return wait
}
