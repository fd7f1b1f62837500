package packageimage

import (
	"slices"

	"github.com/buildermgr/builder-manager/internal/release"
)

// selectRelease returns the release that the workload is to run, or the zero candidate if it is to stay as it is.
func (p *planner) selectRelease(w *workload) candidate {
	if w.Image == "" || p.Options.ReportOnly {
		return candidate{}
	}
	expected, isExpectedKnown := p.describeImage(w.rollout.ExpectedImage())
	baseline, isBaselineKnown := p.describeImage(w.rollout.Baseline())
	if !isExpectedKnown || !isBaselineKnown {
		return candidate{}
	}
	if !baseline.isZero() && w.rollout.IsArmed() {
		p.obtainImage(baseline) // pushes it again if the registry has lost it
	}
	options := slices.Concat(p.listLatestOptions(w, expected, baseline), p.listRunningOptions(w, expected, baseline))
	// As after a restore, the workload may have other code that is still starting, which suspect code must not replace.
	if baseline.Image == "" && !expected.hasSameCode(p.latest) {
		baseline = expected
	}
	return p.chooseFirst(options, p.rejections, baseline.getParts())
}

// describeImage reports false while an image that may be ours is being read back from the registry.
func (p *planner) describeImage(image string) (candidate, bool) {
	found, isKnown := p.findRelease(image)
	if isKnown || !p.isOwnImage(image) {
		return found, true
	}
	if !slices.Contains(p.UnknownImages, image) {
		p.UnknownImages = append(p.UnknownImages, image)
	}
	_, isAnswered := p.Descriptions[image]
	p.isDescribing = p.isDescribing || !isAnswered
	return found, isAnswered
}

// listLatestOptions returns the releases of the Package's archive, best first.
// An edit goes onto the last good base before that is patched, so that a failure can be attributed to one of the two.
func (p *planner) listLatestOptions(w *workload, expected, baseline candidate) []candidate {
	stable, _ := p.findRelease(w.rollout.Stable)
	isUnprovenCode := w.rollout.IsInProgress() && !expected.hasSameCode(stable)
	switch {
	case !p.blocker.IsZero():
		return nil
	case isUnprovenCode && expected.hasSameCode(p.latest) && expected.Base.Name == p.latest.Base.Name && !p.isRetry:
		return nil // a base patch waits until the code is stable
	case baseline.isZero():
		return p.listDefaultOptions()
	case baseline.hasSameCode(p.latest):
		return []candidate{p.latest}
	}
	onGoodBase := p.latest.withBase(baseline.Base)
	// A base under pods that crash is not known to be good.
	isCrashing := expected.Image == baseline.Image && w.Pods.Crash != nil
	isDirect := w.IsIdle || isCrashing || p.isRetry || baseline.Base.Name != p.latest.Base.Name ||
		expected.isSameRelease(p.latest) || p.isProven(p.latest)
	if isDirect {
		return []candidate{p.latest, onGoodBase}
	}
	return []candidate{onGoodBase, p.latest}
}

// listDefaultOptions is for a workload with no release of ours to start from, and for no workload at all.
func (p *planner) listDefaultOptions() []candidate {
	if p.Status.Base.Digest == "" {
		return []candidate{p.latest}
	}
	patched, _ := p.resolveBase(p.Status.Base.Name, p.latest.Content.Language)
	return []candidate{p.latest, p.latest.withBase(patched), p.latest.withBase(p.Status.Base)}
}

// listRunningOptions returns the releases of the code that runs, best first, so that it gets base patches whatever the Package has.
func (p *planner) listRunningOptions(w *workload, expected, baseline candidate) []candidate {
	running := expected
	isAbandoned := w.rollout.Phase == release.Refused || p.rejections.Find(expected.getParts(), baseline.getParts()) != nil
	if isAbandoned && !baseline.isZero() {
		running = baseline
	} else if w.rollout.IsInProgress() {
		return []candidate{expected}
	}
	if running.isZero() {
		return nil
	}
	patched, _ := p.resolveBase(running.Base.Name, running.Content.Language)
	options := []candidate{running.withBase(patched), running}
	if p.blocker.IsZero() {
		options = slices.Insert(options, 0, running.withBase(p.latest.Base))
	}
	return options
}

// isProven reports whether the release is stable on some workload.
func (p *planner) isProven(c candidate) bool {
	for _, entry := range p.Status.Workloads {
		if stable, _ := p.findRelease(entry.Stable); stable.isSameRelease(c) {
			return true
		}
	}
	return false
}

// chooseFirst returns the first option that is allowed and has not failed to become an image. Its image may still be on its way.
func (p *planner) chooseFirst(options []candidate, rejections release.Rejections, baseline release.Parts) candidate {
	for _, option := range options {
		if option.isZero() {
			continue
		}
		option = p.findImage(option)
		if !p.isCompatible(option) || rejections.Find(option.getParts(), baseline) != nil {
			continue
		}
		if option, isPossible := p.obtainImage(option); isPossible {
			return option
		}
	}
	return candidate{}
}
