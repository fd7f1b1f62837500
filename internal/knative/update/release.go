package update

import (
	"cmp"
	"slices"
	"strings"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
	"github.com/buildermgr/builder-manager/internal/release"
)

// deployedCode stands for the source that func has deployed, where that is no tip which we have read.
const deployedCode = "deployed"

// getParts returns the parts of the release that the update makes, and of the one that it starts from.
// followed is the Content of the source that runs. A middleware that the project's own files pin is part of the code.
func (u *Update) getParts(followed string) (candidate, baseline release.Parts) {
	baseline = release.Parts{Image: u.Recipe.From, Code: cmp.Or(followed, deployedCode)}
	candidate = release.Parts{Image: u.Image, Code: cmp.Or(u.Content, baseline.Code)}
	if runtime := u.Recipe.Runtime; middleware.Overridden(runtime, "").IsScaffolded() {
		candidate.Base, baseline.Base = u.Recipe.Middleware, middleware.Spell(runtime, u.Replaces)
	}
	return candidate, baseline
}

// findParts returns only the Image for one that the record does not know.
func (r *Record) findParts(image string) release.Parts {
	if i := slices.IndexFunc(r.Releases, func(parts release.Parts) bool { return parts.Image == image }); i >= 0 {
		return r.Releases[i]
	}
	return release.Parts{Image: image}
}

// startRollout makes the update's image the candidate. The image that func has deployed is the first stable release.
func (p *pass) startRollout() {
	r, u := &p.Record, p.Record.Update
	if r.Rollout == nil {
		r.Rollout = &release.Rollout{Stable: u.Recipe.From, Fallbacks: []string{u.Recipe.From}}
	}
	candidate, baseline := u.getParts(r.Followed)
	r.Releases = slices.DeleteFunc(r.Releases, func(parts release.Parts) bool {
		isInUse := r.Rollout.HasRun(parts.Image) || parts.Image == p.Deployed.Image
		return !isInUse || parts.Image == candidate.Image || parts.Image == baseline.Image
	})
	r.Releases = append(r.Releases, baseline, candidate)
	r.Rollout.Start(u.Image, p.Now)
	u.Phase, p.Deployed.AdmissionError = RollingOut, ""
}

// advanceRollout takes one step of the state machine, which outlives the Update that started it.
func (p *pass) advanceRollout() {
	r, rollout := &p.Record, p.Record.Rollout
	if p.Deployed == nil || r.findParts(p.Deployed.Image).Code == "" {
		if r.Update.Is(RollingOut) {
			p.end(Cancelled, overtaken)
		}
		r.Rollout, r.Releases = nil, nil
		return
	}
	workload := p.Deployed.Workload
	observed := release.Observation{Now: p.Now, Timeout: p.wishes.RolloutTimeout, Workload: workload}
	previousPhase := rollout.Phase
	if rollout.WasOverwritten(workload) {
		p.followExternalChange(observed)
	}
	step := rollout.Advance(observed)
	p.Change, p.RequeueAfter = step.Change, step.RequeueAfter
	if failure := step.Failure; failure != nil {
		baseline := r.findParts(failure.Baseline)
		p.reject(release.NewFailureRejection(r.findParts(failure.Image), baseline, workload, failure))
	}
	r.Rejections.Reattribute(rollout, r.findParts(rollout.Stable))
	isDeployed := rollout.Phase != release.Rolling && rollout.Phase != release.Refused
	if isDeployed && rollout.Phase != previousPhase && !r.TipStands {
		r.Followed = r.findParts(rollout.ExpectedImage()).Code
		if r.Followed == deployedCode {
			r.Followed = ""
		}
	}
	if u := r.Update; u != nil && u.Image == rollout.To && u.Reason != v1alpha1.SupersededReason {
		p.reportRollout(rollout.GetHealth(observed))
	}
}

// followExternalChange handles another of the function's releases on the workload, as after kubectl rollout undo.
func (p *pass) followExternalChange(observed release.Observation) {
	r, image := &p.Record, observed.Workload.Image
	if !r.Rollout.HasRun(image) { // one that has failed: it is the user's to run, so nothing is rolled back
		*r.Rollout = release.Rollout{}
		r.Rollout.Adopt(observed)
		return
	}
	p.reject(release.NewManualRejection(r.findParts(r.Rollout.ExpectedImage()), r.findParts(image), observed.Workload))
	r.Rollout.AcceptManualRollback(observed)
}

func (p *pass) reject(rejection v1alpha1.Rejection) {
	p.Record.Rejections.Add(rejection)
	p.NewRejections = append(p.NewRejections, rejection)
}

// reportRollout makes the Update follow the rollout of its image.
func (p *pass) reportRollout(health release.Health) {
	u, rollout := p.Record.Update, p.Record.Rollout
	switch {
	case u.Is(Failed, Cancelled):
	case !rollout.Seen || rollout.Phase == release.Rolling:
		u.Phase = RollingOut
		u.explain(cause.New(health.Reason, "%s: %s", p.Deployed, health.Message))
	case rollout.IsRollback() && u.IsCancelled:
		p.end(Cancelled, cause.New(v1alpha1.CancelledReason, "The rollout was cancelled, and the old image is back. %s", release.RetryAdvice))
	case rollout.IsRollback() || rollout.Phase == release.Failing:
		rejection := cmp.Or(p.Record.Rejections.Find(release.Parts{Image: u.Image}, release.Parts{}), &v1alpha1.Rejection{Message: rollout.Why})
		if rejection.Manual {
			p.end(Cancelled, describeRejection(rejection))
		} else {
			p.end(Failed, describeRejection(rejection))
		}
	case rollout.Phase == release.Unproven && u.Reason != functionsv1.UnprovenReason:
		p.end(Succeeded, cause.New(functionsv1.UnprovenReason,
			"Deployed %s, but the workload has no pod to prove it. It is rolled back if the first one fails.", u.describe()))
	case rollout.Phase != release.Unproven && u.Reason != functionsv1.UpdatedReason:
		p.end(Succeeded, cause.New(functionsv1.UpdatedReason, "%s", strings.TrimSpace("Deployed "+u.describe()+". "+u.Remark)))
	}
}

func describeRejection(rejection *v1alpha1.Rejection) cause.Cause {
	if rejection.Manual {
		return cause.New(functionsv1.ImageRevertedReason,
			"An earlier image was put back in place of %s, and that holds until the next commit or middleware version. "+
				"If a GitOps tool did it, name the new image there, or set %s to report. %s",
			rejection.Image, v1alpha1.RolloutAnnotation, release.RetryAdvice)
	}
	subject := "The image " + rejection.Image
	if rejection.Part == release.BasePart {
		subject = "The image with middleware " + rejection.Base
	}
	return cause.New(functionsv1.RolledBackReason, "%s was rolled back, because %s. %s", subject, rejection.Message, release.RetryAdvice)
}
