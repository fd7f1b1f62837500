package update

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/release"
)

// advance carries on the Update that is under way, and the rollout. It needs neither the repository nor the registry.
func (p *pass) advance() {
	u := p.Record.Update
	if u.Is(Queued, Building) && (p.Deployed == nil || ImageToRead(&p.Record, p.Deployed) != u.Recipe.From) {
		p.end(Cancelled, overtaken)
	}
	if u.Is(Building) {
		p.collect()
	}
	if p.Record.Rollout != nil {
		p.advanceRollout()
	}
}

var overtaken = cause.New(v1alpha1.SupersededReason, "The function's image changed, or it was removed, during the update.")

func (p *pass) collect() {
	const longestDoubling = 5
	u, outcome := p.Record.Update, p.Progress.Outcome
	if outcome == nil {
		u.explain(cmp.Or(p.Progress.Trouble, building(u.Pod)))
		return
	}
	p.keepLog()
	switch u.Pod = (build.Pod{}); {
	case outcome.Transient && u.Retries < p.Defaults.MaxRetries:
		u.Phase, u.NotBefore = Queued, p.Now.Add(time.Second<<min(u.Retries, longestDoubling))
		u.Retries++
		u.explain(cause.New(outcome.Failure.Reason, "Retry %d of %d follows. %s", u.Retries, p.Defaults.MaxRetries, outcome.Failure.Message))
	case !outcome.Failure.IsZero():
		p.end(Failed, cause.New(outcome.Failure.Reason, "The build failed, and the running function is untouched: %s. %s",
			strings.TrimSuffix(outcome.Failure.Message, "."), release.RetryAdvice))
	case outcome.Image == u.Recipe.From:
		p.end(Succeeded, cause.New(functionsv1.UpdatedReason, "The rebuild gave the image that is deployed already."))
	case p.wishes.ReportOnly:
		p.end(Succeeded, cause.New(functionsv1.PublishedReason, "Built %s as %s. The workload is left as it is.", u.describe(), outcome.Image))
	case p.Record.Rejections.Find(release.Parts{Image: outcome.Image}, release.Parts{}) != nil:
		p.end(Failed, cause.New(functionsv1.RolledBackReason, "The rebuild gave the image that was rolled back before. %s", release.RetryAdvice))
	default:
		u.Image, u.Remark = outcome.Image, outcome.Push.Message
		p.startRollout()
	}
}

// describe says what the Update changes.
func (u *Update) describe() string {
	recipe := &u.Recipe
	var parts []string
	if u.Content != "" {
		parts = append(parts, fmt.Sprintf("commit %.7s", recipe.Commit))
	}
	if recipe.Middleware != "" && recipe.Middleware != u.Replaces {
		parts = append(parts, fmt.Sprintf("middleware %s in place of %s", recipe.Middleware, cmp.Or(u.Replaces, "an unknown version")))
	}
	return cmp.Or(strings.Join(parts, " and "), "a rebuild of the same source")
}

func (p *pass) end(phase Phase, why cause.Cause) {
	r, u := &p.Record, p.Record.Update
	if u.Phase == Building && p.Progress.Outcome == nil {
		p.keepLog()
	}
	u.Phase, u.Pod, p.Ended = phase, build.Pod{}, u
	if u.explain(why); why.Reason == v1alpha1.SupersededReason {
		return
	}
	r.Requested = r.Requested && u.Trigger != ForRequest
	p.remember(p.Now, strings.TrimSuffix(why.Message, " "+release.RetryAdvice))
	if phase == Succeeded && u.Content != "" {
		r.Followed = u.Content
	}
	if phase == Succeeded && u.Image != "" {
		p.Status.Middleware.LastRebuild, p.Status.Deployment.ImageBuilt = timeOf(p.Now), timeOf(p.Now)
	}
}
