package packageimage

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/release"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// RolloutState is how far an archive has come on the workloads of a PackageImage.
type RolloutState int

// The states, from worst to best.
const (
	// RolloutFailed needs a user's action.
	RolloutFailed RolloutState = iota
	// RolloutPending has no result yet.
	RolloutPending
	// RolloutReady means that every workload's pods run the archive and are ready.
	RolloutReady
	// RolloutStable means that they have also passed stabilization.
	RolloutStable
	// RolloutNotApplicable means that the image is pushed, and that no workload is to get it.
	RolloutNotApplicable
)

// GetRolloutState returns the state of the archive with that ArchiveID, and the reason and message that explain it.
func GetRolloutState(image *v1alpha1.PackageImage, archive string) (RolloutState, cause.Cause) {
	status, rebuild := &image.Status, options.OfImage(image.Annotations).Rebuild
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ReadyCondition)
	isObserved := status.Archive == archive || status.Unpublished != nil && status.Unpublished.Archive == archive
	if ready == nil || ready.ObservedGeneration != image.Generation || !isObserved {
		return RolloutPending, assembling.Cause
	}
	explanation := cause.Cause{Reason: ready.Reason, Message: ready.Message}
	switch {
	case meta.IsStatusConditionFalse(status.Conditions, v1alpha1.PublishedCondition):
		return RolloutFailed, explanation
	case rebuild != "" && rebuild != status.LastHandledRebuild:
		return RolloutPending, assembling.Cause
	case ready.Status == metav1.ConditionFalse:
		return RolloutFailed, explanation
	case ready.Status != metav1.ConditionTrue:
		return RolloutPending, explanation
	case len(status.Workloads) == 0 || options.OfImage(image.Annotations).ReportOnly:
		rolledOut := cmp.Or(meta.FindStatusCondition(status.Conditions, v1alpha1.RolledOutCondition), ready)
		return RolloutNotApplicable, cause.Cause{Reason: rolledOut.Reason, Message: rolledOut.Message}
	}
	for _, entry := range status.Workloads {
		if stable := findStoredRelease(status, entry.Stable); entry.Phase != release.Unproven && (stable == nil || stable.Archive != archive) {
			return RolloutReady, cause.New(functionsv1.RollingOutReason, "%s %s is ready, and becomes stable after %s with no restart.",
				entry.Kind, entry.Name, release.StabilizationPeriod)
		}
	}
	return RolloutStable, cause.New(v1alpha1.RolledOutReason, "Every workload runs the image.")
}
