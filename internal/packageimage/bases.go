package packageimage

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/release"
)

// findAcceptedBase returns the newest base of that name which an image was put on.
func (p *planner) findAcceptedBase(name string) v1alpha1.BaseImage {
	if known, isKnown := p.findLast(func(c candidate) bool { return c.Base.Name == name }); isKnown {
		return known.Base
	}
	if p.Status.Base.Name == name {
		return p.Status.Base
	}
	return v1alpha1.BaseImage{}
}

// resolveBase returns the base to use under that name for an archive of that language version, and whether it is the tag's current one.
// The Health is zero until the registry has answered. If there is no base to use, the Health is that of the Published condition.
func (p *planner) resolveBase(name, language string) (v1alpha1.BaseImage, release.Health) {
	accepted, found := p.findAcceptedBase(name), p.Bases[name]
	switch {
	case found == nil && (accepted.Digest == "" || p.isRebuildRequested() && name == BaseOf(p.Image, p.Environment).Name):
		return v1alpha1.BaseImage{}, assembling
	case found == nil:
		return accepted, release.Health{}
	case !found.Failure.IsZero() && accepted.Digest == "":
		return accepted, release.Health{Status: metav1.ConditionFalse, Cause: found.Failure}
	case !found.Failure.IsZero():
		return accepted, release.Health{Status: metav1.ConditionUnknown, Cause: found.Failure}
	case accepted.Digest != "" && accepted.Digest != found.Digest:
		if hold := p.findBaseHold(accepted, found.BaseImage, language); !hold.IsZero() {
			return accepted, hold
		}
	}
	return found.BaseImage, release.NewHealth(metav1.ConditionTrue, v1alpha1.CurrentReason,
		"The image is on what %s stood for at the last check.", name)
}

// findBaseHold says why a tag that has moved from accepted to found is not followed. It is zero if it is followed.
func (p *planner) findBaseHold(accepted, found v1alpha1.BaseImage, language string) release.Health {
	if accepted.Language != found.Language {
		followsAnyVersion := p.Options.AutoUpdate != nil && *p.Options.AutoUpdate
		switch {
		case !artifact.IsCompatible(language, found.Language):
			return describeMismatch(language, found)
		case !artifact.IsCompatible(language, accepted.Language): // the archive was built for the new version
			return release.Health{}
		case accepted.Language != "" && !followsAnyVersion:
			return newFailure(v1alpha1.UpdateHeldReason,
				`The tag of %s has moved from %s to %s, on which the archive may not run. To follow it, edit the base's name, or set %s="true".`,
				found.Name, accepted.Language, cmp.Or(found.Language, "an unknown version"), v1alpha1.AutoUpdateAnnotation)
		}
	}
	if !p.isRebuildRequested() && !*cmp.Or(p.Options.AutoUpdate, &p.AutoUpdate) {
		return newFailure(v1alpha1.OutdatedOnPurposeReason,
			"The tag of %s has moved, and automatic updates are off. To follow it, set %s to a new value.", found.Name, v1alpha1.RebuildAnnotation)
	}
	return release.Health{}
}

// reportBase sets BaseUpToDate, which describes the images that run. Until the registry has answered, the stored condition stays.
func (p *planner) reportBase(workloads []*workload) {
	if !p.blocker.IsZero() || p.baseHealth.IsZero() || p.Status.Image == "" {
		return
	}
	health := p.baseHealth
	if health.IsTrue() && len(workloads) == 0 {
		if p.isProducing { // a status write for each rebase would double their cost
			return
		}
		current, _ := p.findRelease(p.Status.Image)
		health = cmp.Or(p.describeOldBase(current), health)
	}
	for _, w := range workloads {
		if lag := p.describeWorkloadBase(w); !lag.IsZero() && p.baseHealth.IsTrue() && isWorse(lag, health) {
			health = lag
			health.Message = w.String() + ": " + lag.Message
		}
	}
	p.setCondition(v1alpha1.BaseUpToDateCondition, health)
}

// describeOldBase says why the code of running has no image on the newest base. It is zero if there is no such cause.
func (p *planner) describeOldBase(running candidate) release.Health {
	patched := running.withBase(p.latest.Base)
	switch {
	case running.isZero() || running.hasBase(p.latest.Base):
	case !p.isCompatible(patched):
		return describeMismatch(patched.Content.Language, patched.Base)
	case !p.failure.IsZero():
		return release.Health{Status: metav1.ConditionFalse, Cause: p.failure}
	}
	return release.Health{}
}

// describeWorkloadBase is zero if every pod of the workload is on the newest base.
func (p *planner) describeWorkloadBase(w *workload) release.Health {
	running, _ := p.findRelease(w.Image)
	if running.isZero() {
		return release.NewHealth(metav1.ConditionUnknown, v1alpha1.QueuedReason, "it does not run an image of this PackageImage.")
	}
	if running.hasBase(p.latest.Base) {
		// The pods of the previous release run until the new ones are ready.
		previous, _ := p.findRelease(w.rollout.Baseline())
		if w.rollout.Phase == release.Rolling && w.rollout.Baseline() != "" && !previous.hasBase(p.latest.Base) {
			return newFailure(functionsv1.RollingOutReason, "the new base is being rolled out.")
		}
		return release.Health{}
	}
	if lag := p.describeOldBase(running); !lag.IsZero() {
		return lag
	}
	if rejection := p.rejections.Find(running.withBase(p.latest.Base).getParts(), running.getParts()); rejection != nil {
		return describeRejection(rejection, w)
	}
	if p.Options.ReportOnly {
		return newFailure(v1alpha1.ReportOnlyReason, "it runs on an earlier base, and is left as it is. %s has the new one.", p.Status.Image)
	}
	if !w.wait.IsZero() {
		return release.Health{Status: metav1.ConditionFalse, Cause: w.wait.Cause}
	}
	if w.rollout.AdmissionError != "" {
		return w.rollout.GetHealth(w.observation)
	}
	return newFailure(v1alpha1.QueuedReason, "it runs on an earlier base, and gets %s next.", formatBase(p.latest.Base))
}
