package packageimage

import (
	"slices"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/release"
)

// GetCombinedRolloutState returns the worst state of the archive among images, and the first PackageImage in that state.
// With no images, it returns RolloutNotApplicable and nil.
func GetCombinedRolloutState(images []v1alpha1.PackageImage, archive string) (RolloutState, cause.Cause, *v1alpha1.PackageImage) {
	var worstImage *v1alpha1.PackageImage
	var worstCause cause.Cause
	worstState := RolloutNotApplicable
	for i := range images {
		state, explanation := GetRolloutState(&images[i], archive)
		if worstImage == nil || state < worstState {
			worstState, worstCause, worstImage = state, explanation, &images[i]
		}
	}
	return worstState, worstCause, worstImage
}

// FindArchiveRejection returns the latest rejection that is attributed to the archive and not only to its base, or nil.
func FindArchiveRejection(image *v1alpha1.PackageImage, archive string) *v1alpha1.Rejection {
	for _, rejection := range slices.Backward(image.Status.Rejections) {
		if rejection.Archive == archive && rejection.Part != release.BasePart {
			return &rejection
		}
	}
	return nil
}
