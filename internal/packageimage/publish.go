package packageimage

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/release"
)

func (p *planner) newGoal(c candidate) Goal {
	goal := Goal{
		Spec: p.Image.Spec, Package: p.Package, Archive: c.Archive, KeepArchive: c.KeepArchive, Logins: BaseOf(p.Image, p.Environment),
		Base: c.Base, Token: p.Status.LastHandledRebuild, CheckNow: p.Options.CheckNow,
	}
	goal.Spec.Repository, goal.Spec.Command, goal.Spec.Entrypoint, goal.Logins.Name = c.repository, c.Command, c.Entrypoint, c.Base.Name
	return goal
}

// findImage returns the known release that c stands for, if the registry has it. Otherwise the result has no Image.
func (p *planner) findImage(c candidate) candidate {
	if c.Image != "" && !p.MissingImages.Has(c.Image) {
		return c
	}
	known, isKnown := p.findLast(func(known candidate) bool { return known.isSameRelease(c) && !p.MissingImages.Has(known.Image) })
	if isKnown {
		return known
	}
	return c.withBase(c.Base)
}

// obtainImage has the release pushed if it has no image. It reports false if that is impossible, or the last attempt failed.
func (p *planner) obtainImage(c candidate) (candidate, bool) {
	c = p.findImage(c)
	if c.Image != "" || p.Package == nil {
		return c, c.Image != ""
	}
	goal := p.newGoal(c)
	sibling, hasSibling := p.findLast(func(known candidate) bool {
		return known.Archive == c.Archive && known.repository == c.repository && known.KeepArchive == c.KeepArchive &&
			(known.Entrypoint == "") == (c.Entrypoint == "")
	})
	if hasSibling {
		goal.Content, goal.Previous = sibling.Content.DeepCopy(), sibling.Image
	}
	if lost, wasPushed := p.findLast(c.isSameRelease); wasPushed {
		goal.Content, goal.Previous = lost.Content.DeepCopy(), lost.Image
	}
	result := p.requestGoal(goal, c)
	return c, result == nil || result.Failure.IsZero()
}

// requestGoal returns nil while the image is being made.
func (p *planner) requestGoal(goal Goal, c candidate) *Result {
	key := goal.AttemptKey()
	if !slices.ContainsFunc(p.Goals, func(other Goal) bool { return other.AttemptKey() == key }) {
		p.Goals = append(p.Goals, goal)
	}
	result, isFinished := p.Results[key]
	if !isFinished {
		p.isProducing = true
		return nil
	}
	if !result.Failure.IsZero() && (p.failure.IsZero() || c.hasSameCode(p.latest) && !p.failed.hasSameCode(p.latest)) {
		p.failure, p.failed = result.Failure, c
	}
	return &result
}

// isRebuildRequested is true until the image for the current value of the annotation rebuild has been pushed.
func (p *planner) isRebuildRequested() bool {
	return p.Options.Rebuild != "" && p.Options.Rebuild != p.Status.LastHandledRebuild
}

// handleRequest makes the image again from the archive, and then clears the rejections.
// It returns the Published condition while that is pending, and otherwise the zero value.
func (p *planner) handleRequest() release.Health {
	if !p.isRebuildRequested() || !p.blocker.IsZero() {
		return release.Health{}
	}
	options := p.listDefaultOptions()
	index := slices.IndexFunc(options, p.isCompatible)
	if index < 0 {
		return describeMismatch(p.latest.Content.Language, p.latest.Base)
	}
	goal := p.newGoal(options[index])
	goal.Token = p.Options.Rebuild
	result := p.requestGoal(goal, options[index])
	if result == nil {
		return assembling
	}
	if !result.Failure.IsZero() {
		return release.Health{Status: metav1.ConditionFalse, Cause: result.Failure}
	}
	p.rejections, p.isRetry, p.Status.LastHandledRebuild = nil, true, goal.Token
	p.setImage(toCandidate(result.toRelease()))
	return release.Health{}
}

// publish sets status.image, and returns the Published condition.
func (p *planner) publish(workloads []*workload) release.Health {
	if !p.blocker.IsZero() {
		return p.blocker
	}
	current, _ := p.findRelease(p.Status.Image)
	isCurrent := current.hasSameCode(p.latest) && !p.MissingImages.Has(current.Image)
	var lead candidate
	if !p.isDescribing {
		lead = p.chooseLead(workloads, current)
	}
	if lead.Image != "" && (lead.Image != p.Status.Image || lead.Archive != p.Status.Archive) {
		p.setImage(lead)
	}
	hasFailed := !p.failure.IsZero() && p.failed.hasSameCode(p.latest)
	switch {
	case hasFailed && (lead.isZero() || p.failed.Base.Name != lead.Base.Name):
		return release.Health{Status: metav1.ConditionFalse, Cause: p.failure}
	case lead.Image != "", isCurrent && current.Base.Name == p.latest.Base.Name: // a rebase leaves the image good meanwhile
		return p.describePush()
	case lead.isZero() && !p.isDescribing:
		return describeMismatch(p.latest.Content.Language, p.latest.Base)
	}
	return assembling
}

// chooseLead returns the release of the Package's archive that the workloads are to run, or else the best one there is.
func (p *planner) chooseLead(workloads []*workload, current candidate) candidate {
	var lead candidate
	for _, w := range workloads {
		if w.desired.hasSameCode(p.latest) && (lead.isZero() || w.desired.hasBase(p.latest.Base)) {
			lead = w.desired
		}
	}
	if !lead.isZero() {
		return lead
	}
	options := p.listDefaultOptions()
	// No workload may get this archive, so an image of it on another base would be of no use.
	if len(workloads) > 0 && !p.Options.ReportOnly && current.hasSameCode(p.latest) && FindArchiveRejection(p.Image, current.Archive) != nil {
		options = slices.Insert(options, 0, current)
	}
	return p.chooseFirst(options, nil, release.Parts{})
}

// describePush keeps the remark that came with the push.
func (p *planner) describePush() release.Health {
	health := release.NewHealth(metav1.ConditionTrue, v1alpha1.PushedReason, "Pushed as %s.", p.Status.Image)
	for _, result := range p.Results {
		if result.Image == p.Status.Image {
			return release.NewHealth(health.Status, health.Reason, "%s %s", health.Message, result.Remark)
		}
	}
	stored := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.PublishedCondition)
	if stored != nil && stored.Reason == v1alpha1.PushedReason && p.Image.Status.Image == p.Status.Image {
		health.Message = stored.Message
	}
	return health
}

func describeMismatch(archiveLanguage string, base v1alpha1.BaseImage) release.Health {
	return newFailure(v1alpha1.LanguageMismatchReason,
		"The archive was built for %s, and the base %s has %s. Give the Environment's builder and the base the same version.",
		archiveLanguage, base.Name, cmp.Or(base.Language, "an unknown version"))
}

func (p *planner) setImage(c candidate) {
	const maxHistory = 10
	status := &p.Status
	previous, _ := p.findRelease(status.Image)
	trigger := forSpec
	switch {
	case c.Archive != status.Archive:
		trigger = forArchive
	case p.isRetry:
		trigger = forRequest
	case c.hasSameCode(previous) && c.Base.Name == previous.Base.Name:
		trigger = forBase
	}
	goal := p.newGoal(c)
	status.Image, status.Archive, status.Base, status.Inputs = c.Image, c.Archive, c.Base, goal.Key()
	status.Architecture, status.Content = c.Architecture, *c.Content.DeepCopy()
	status.History = append(status.History, v1alpha1.PushedImage{
		Time: metav1.NewTime(p.Now), Trigger: trigger, Image: c.Image, Archive: c.Archive, Base: c.Base.Digest,
	})
	status.History = status.History[max(0, len(status.History)-maxHistory):]
}
