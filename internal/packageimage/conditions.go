package packageimage

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/release"
)

// isWorse orders False before Unknown before True.
func isWorse(a, b release.Health) bool {
	rank := map[metav1.ConditionStatus]int{metav1.ConditionTrue: 1, metav1.ConditionUnknown: 2, metav1.ConditionFalse: 3}
	return rank[a.Status] > rank[b.Status]
}

// describeWorkloads returns the RolledOut condition, which is that of the first workload in the worst state.
func (p *planner) describeWorkloads(workloads []*workload) release.Health {
	if len(p.Workloads) > MaxWorkloads {
		return newFailure(v1alpha1.ObjectTooLargeReason, "%d workloads name this image, which exceeds the limit of %d. "+
			"Give some a PackageImage of their own.", len(p.Workloads), MaxWorkloads)
	}
	var worst release.Health
	for _, w := range workloads {
		if health := p.describeWorkload(w); isWorse(health, worst) {
			worst = health
			worst.Message = w.String() + ": " + health.Message
		}
	}
	return cmp.Or(worst, release.NewHealth(metav1.ConditionTrue, v1alpha1.NoWorkloadReason, "No workload has the annotation %s: %s.",
		v1alpha1.ImageAnnotation, p.Image.Name))
}

// describeWorkload is True only if the workload's pods are ready on status.image, or the image is the user's to choose.
func (p *planner) describeWorkload(w *workload) release.Health {
	if w.Image == "" {
		return newFailure(functionsv1.RolloutRefusedReason, "it has several containers. Name one in its annotation %s.",
			v1alpha1.ContainerAnnotation)
	}
	// Until the change has been seen, the workload's pods are those of an earlier image, which GetHealth does not describe.
	w.entry.Ready = w.IsComplete || w.IsIdle
	if w.rollout.Phase == release.Reverted {
		return newFailure(functionsv1.ImageRevertedReason,
			"something else keeps replacing the image, as a GitOps tool does. Have it ignore that field. %s", release.RetryAdvice)
	}
	health := w.rollout.GetHealth(w.observation)
	if w.rollout.Seen {
		w.entry.Ready = health.IsTrue()
	}
	if health.Status == metav1.ConditionFalse {
		return health
	}
	if rejection := p.findHold(w); rejection != nil {
		return describeRejection(rejection, w)
	}
	switch {
	case w.rollout.ExpectedImage() == p.Status.Image || !health.IsTrue():
		return health
	case p.Options.ReportOnly:
		return release.NewHealth(metav1.ConditionTrue, v1alpha1.ReportOnlyReason, "it is left as it is, because %s is report.",
			v1alpha1.RolloutAnnotation)
	case !w.wait.IsZero():
		return w.wait
	case !p.blocker.IsZero():
		return p.blocker
	}
	return release.NewHealth(metav1.ConditionUnknown, v1alpha1.QueuedReason, "it runs %s, and gets the latest image next.", w.Image)
}

// findHold returns the rejection that keeps the workload from status.image or from the spec, or nil.
// A rejected base patch under an image that runs is reported by BaseUpToDate alone.
func (p *planner) findHold(w *workload) *v1alpha1.Rejection {
	if p.Options.ReportOnly {
		return nil
	}
	lead, _ := p.findRelease(p.Status.Image)
	baseline, _ := p.findRelease(w.rollout.Baseline())
	if w.rollout.ExpectedImage() != lead.Image {
		if rejection := p.rejections.Find(lead.getParts(), baseline.getParts()); rejection != nil || !w.wait.IsZero() {
			return rejection
		}
	} else if lead.Base.Name == p.latest.Base.Name {
		return nil
	}
	if !p.blocker.IsZero() || w.rollout.IsInProgress() && !w.rollout.IsRollback() {
		return nil
	}
	return p.rejections.Find(p.latest.getParts(), baseline.getParts())
}

func describeRejection(rejection *v1alpha1.Rejection, w *workload) release.Health {
	subject := "the image"
	if rejection.Part == release.BasePart {
		subject = "the new base"
	}
	state := "The workload is returning to the earlier image."
	if w.rollout.GetHealth(w.observation).IsTrue() {
		state = "The earlier image runs."
	}
	location := ""
	if rejection.Workload != w.String() {
		location = " on " + rejection.Workload
	}
	if rejection.Manual {
		return newFailure(v1alpha1.ManualRollbackReason, "a user rolled %s back%s, which holds until the next one arrives. %s %s",
			subject, location, state, release.RetryAdvice)
	}
	return newFailure(functionsv1.RolledBackReason, "%s was rolled back%s, because %s. %s %s",
		subject, location, rejection.Message, state, release.RetryAdvice)
}
