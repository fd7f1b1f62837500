package build

import (
	"cmp"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// LanguageHold says why a tag that has moved from one language version to another is not followed. It is zero if it may be.
func LanguageHold(image, from, to string) cause.Cause {
	if from != "" && from == to {
		return cause.Cause{}
	}
	const unknown = "an unknown version"
	return cause.New(v1alpha1.UpdateHeldReason,
		"The tag of %s has moved from %s to %s, which function pods may not be able to load. "+
			`To follow it, edit the Environment's builder image, or annotate the Environment with %s="true".`,
		image, cmp.Or(from, unknown), cmp.Or(to, unknown), v1alpha1.AutoUpdateAnnotation)
}
