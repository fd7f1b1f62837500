package cli

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

// writeOption is an option of both Create and Patch.
type writeOption interface {
	client.CreateOption
	client.PatchOption
}

// writeImage stores image.Spec, requests a check of the base, and replaces image with the response.
// If shouldRetry returns true for the stored PackageImage, it also requests that rejected releases be retried. shouldRetry may be nil.
func (c *cluster) writeImage(ctx context.Context, image *v1alpha1.PackageImage, shouldRetry func(*v1alpha1.PackageImage) bool,
	option writeOption,
) error {
	if image.UID == "" {
		metav1.SetMetaDataAnnotation(&image.ObjectMeta, v1alpha1.CheckNowAnnotation, newToken())
		return c.api.Create(ctx, image, option)
	}
	stored := &v1alpha1.PackageImage{}
	err := c.api.Get(ctx, client.ObjectKeyFromObject(image), stored)
	if err != nil {
		return err
	}
	changed := stored.DeepCopy()
	changed.Spec = image.Spec
	metav1.SetMetaDataAnnotation(&changed.ObjectMeta, v1alpha1.CheckNowAnnotation, newToken())
	if shouldRetry != nil && shouldRetry(stored) {
		metav1.SetMetaDataAnnotation(&changed.ObjectMeta, v1alpha1.RebuildAnnotation, newToken())
	}
	err = c.api.Patch(ctx, changed, client.MergeFrom(stored), option)
	if err != nil {
		return err
	}
	changed.DeepCopyInto(image)
	return nil
}

// hasSameRuntime reports whether two specs start an archive in the same way and on the same base.
func hasSameRuntime(a, b *v1alpha1.PackageImageSpec) bool {
	return a.Base == b.Base && a.Entrypoint == b.Entrypoint && slices.Equal(a.Command, b.Command)
}

// findRejection returns the latest rejection of a release that has the archive, whichever part it is attributed to, or nil.
func findRejection(image *v1alpha1.PackageImage, archiveID string) *v1alpha1.Rejection {
	for _, rejection := range slices.Backward(image.Status.Rejections) {
		if rejection.Archive == archiveID {
			return &rejection
		}
	}
	return nil
}
