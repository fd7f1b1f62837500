package packageimage

import (
	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

// FindRejectingImages returns those of images that belong to the named Package, and attribute a failed release to archive.
func FindRejectingImages(images []v1alpha1.PackageImage, packageName string, archive fissionv1.Archive) []v1alpha1.PackageImage {
	var rejecting []v1alpha1.PackageImage
	for _, image := range images {
		if image.Spec.Package == packageName && FindArchiveRejection(&image, ArchiveID(archive)) != nil {
			rejecting = append(rejecting, image)
		}
	}
	return rejecting
}
