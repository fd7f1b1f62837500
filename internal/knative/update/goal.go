package update

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
)

// version compares the deployed middleware with the newest.
type version struct {
	middleware.Library
	current string
}

func (v version) isBehind() bool { return middleware.IsOlder(v.current, v.Latest) }

func (p *pass) version() version {
	runtime := p.Source.Tip.Settings.Runtime
	return version{middleware.Overridden(runtime, string(p.Defaults.Middleware[runtime])), p.Image.Middleware}
}

func held(format string, args ...any) cause.Cause {
	return cause.New(v1alpha1.UpdateHeldReason, format, args...)
}

// wanted gives the Update that is due, or why it cannot be. Both are zero if none is.
// A part that has failed is left out: a commit then keeps the middleware, and a middleware goes onto the source that runs.
func (p *pass) wanted() (*Update, cause.Cause) {
	pushed := p.notePush()
	var hold cause.Cause
	for _, allowed := range []allowedParts{{tip: true, middleware: true}, {tip: true}, {middleware: true}} {
		u, blocker := p.planUpdate(pushed, allowed)
		if u == nil {
			hold = cmp.Or(hold, blocker)
			continue
		}
		rejection := p.Record.Rejections.Find(u.getParts(p.Record.Followed))
		if rejection == nil || u.Trigger == ForRequest {
			return u, cause.Cause{}
		}
		hold, p.stands = cmp.Or(hold, describeRejection(rejection)), true
	}
	return nil, hold
}

// allowedParts says which parts an update may change.
type allowedParts struct{ tip, middleware bool }

func (p *pass) planUpdate(pushed bool, allowed allowedParts) (*Update, cause.Cause) {
	v := p.version()
	u := &Update{Phase: Queued, Replaces: v.current, Requested: p.Now}
	switch {
	case p.Record.Requested:
		u.Trigger = ForRequest
	case pushed && allowed.tip:
		u.Trigger = ForCommit
	case v.isBehind() && p.wishes.Updates.Enabled && allowed.middleware:
		u.Trigger = ForMiddleware
	default:
		return nil, cause.Cause{}
	}
	settings, goal := p.Source.Tip.Settings, &u.Recipe.Goal
	*goal = knative.Goal{
		From: p.Image.Name, Builder: cmp.Or(p.Image.Builder, settings.Builder), Runtime: settings.Runtime, GoImage: p.Defaults.GoImage,
		HasSecrets: len(p.wishes.Inputs) > 0,
	}
	if hold := cmp.Or(p.obstacle(goal), p.chooseSource(u, v, allowed.tip)); !hold.IsZero() {
		return nil, hold
	}
	if v.IsScaffolded() {
		mayRaise := p.wishes.Updates.Enabled && allowed.middleware || u.Trigger == ForRequest
		if goal.Middleware = v.Latest; middleware.IsVersion(v.current) && (!v.isBehind() || !mayRaise) {
			goal.Middleware = middleware.Spell(goal.Runtime, v.current)
		}
	}
	// A failure may lie in any of these, so a change of one is worth another try.
	u.Key = digest.Of(goal.From, goal.Middleware, cmp.Or(u.Content, goal.Commit), goal.GoImage,
		fmt.Sprint(p.Defaults.Env, p.wishes.Inputs, p.wishes.BuildTimeout, p.wishes.ReportOnly, p.wishes.RegistrySecret))
	return u, cause.Cause{}
}

// notePush reports whether the branch is followed, and has files that are not deployed. What func deploys stands until the next push.
func (p *pass) notePush() bool {
	r, tip := &p.Record, &p.Source.Tip
	digits, clean := p.Image.Commit()
	switch {
	case !p.wishes.Follows:
		r.Followed = ""
	case r.TipStands || r.Followed == "" && clean && strings.HasPrefix(tip.Commit, digits):
		r.Followed = tip.Content
	}
	r.TipStands = false
	return p.wishes.Follows && r.Followed != tip.Content
}

func (p *pass) obstacle(goal *knative.Goal) cause.Cause {
	switch {
	case len(p.wishes.Problems.Invalid) > 0:
		return cause.New(v1alpha1.InvalidAnnotationReason, "Mend the Function's %s.", strings.Join(p.wishes.Problems.Invalid, "; "))
	case !strings.Contains(goal.From, "@"):
		return held("The workload names its image by a tag, so what runs cannot be known. Deploy it with func, which names it by digest.")
	case p.Deployed.Blocker != "" && !p.wishes.ReportOnly:
		return held("%s", p.Deployed.Blocker)
	case p.Image.Builder == "" && goal.Builder != funcyaml.Pack && goal.Builder != funcyaml.S2I:
		return held("The deployed image is not one of func's builders host, pack or s2i. Update the function with func deploy.")
	}
	return cause.Cause{}
}

// chooseSource takes what is deployed, unless the branch is followed.
func (p *pass) chooseSource(u *Update, v version, mayUseTip bool) cause.Cause {
	tip, deployed, goal := &p.Source.Tip, p.Image.Project, &u.Recipe.Goal
	digits, clean := p.Image.Commit()
	tipIsNewer := middleware.IsOlder(v.current, tip.Middleware)
	switch {
	case u.Trigger == ForMiddleware && !v.IsScaffolded() && !tipIsNewer:
		return held("A rebuild would change nothing, because the project's own files choose the version. Raise %s to %s there, and push.",
			v.Name, v.Latest)
	case mayUseTip && (p.wishes.Follows || tipIsNewer && clean && deployed != nil && deployed.Code == tip.Code):
		goal.Commit, goal.Middleware, u.Content = tip.Commit, tip.Middleware, tip.Content
	case goal.Builder == funcyaml.Host:
	case digits == "":
		return held("The deployed image names no commit, so its source cannot be known. %s", knative.WaysOut)
	case !clean:
		return held("The deployed image was built with changes that were not committed (%s). %s", p.Image.Revision, knative.WaysOut)
	case u.Trigger == ForMiddleware && !v.IsScaffolded():
		return held("The branch has %s %s, and also code that is not deployed. %s", v.Name, tip.Middleware, knative.WaysOut)
	default:
		goal.Commit, goal.Middleware = digits, v.current
	}
	return cause.Cause{}
}
