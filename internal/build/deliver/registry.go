package deliver

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/image/publish"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// Registry publishes archives as images, below the admin's prefix.
type Registry struct {
	Config *config.Config
	Logins login.Reader
	Owner  build.Owner
	// Secret is the Owner's own login, or empty for the admin's.
	Secret string
	// Previous is the archive published before, which is retained if the new one has the same files.
	Previous fissionv1.Archive
	// Fallback, unless nil, takes an archive that cannot be pushed.
	Fallback Target
}

// Deliver implements Target.
func (r Registry) Deliver(ctx context.Context, archive *Archive, troubled func(cause.Cause)) (Receipt, error) {
	receipt, pushErr := r.push(ctx, archive, troubled)
	if pushErr == nil {
		return receipt, nil
	}
	if r.Fallback == nil {
		return Receipt{}, cause.Errorf(v1alpha1.PushFailedReason,
			"The archive could not be pushed, and PACKAGE_REGISTRY_FALLBACK_TO_STORAGE is false. Fix the cause, then request a rebuild: %v", pushErr)
	}
	receipt, err := r.Fallback.Deliver(ctx, archive, troubled)
	receipt.Push = cause.New(fissionv1.OCIPublishDegradedReason, "The archive went to storage, because it could not be pushed: %v", pushErr)
	return receipt, err
}

func (r Registry) push(ctx context.Context, archive *Archive, troubled func(cause.Cause)) (Receipt, error) {
	const fallbackRetryWindow = 4 * time.Second
	if archive.FromFile {
		return Receipt{}, errors.New("the build wrote one file to DEPLOY_PKG, and an image needs a directory")
	}
	retryWindow := r.Config.UploadTimeout
	if r.Fallback != nil {
		retryWindow = fallbackRetryWindow
	}
	destination := r.getDestination()
	var image *fissionv1.OCIArchive
	push := func(ctx context.Context, access oci.Access) (_ string, _ oci.Provenance, err error) {
		image, err = r.pushImage(ctx, archive, destination.Repository, access)
		if err != nil {
			return "", oci.Provenance{}, err
		}
		return destination.Repository + "@" + image.Digest, archive.Provenance, nil
	}
	result, err := destination.Retry(ctx, retryWindow, troubled, push)
	if err != nil {
		return Receipt{}, err
	}
	if secret := cmp.Or(r.Config.Registry.PullSecret, r.Secret); secret != "" {
		image.ImagePullSecrets = []fissionv1.PullSecret{{Name: secret}}
	}
	pushed := cause.New(fissionv1.OCIPublishedReason, "Pushed as %s, with its provenance.", image.Reference())
	if result.ProvenanceRejection != nil {
		pushed = cause.New(fissionv1.OCIPublishedReason,
			"Pushed as %s, but its provenance was refused: %v", image.Reference(), result.ProvenanceRejection)
	}
	return Receipt{Archive: fissionv1.Archive{Type: "oci", OCI: image}, StoredAt: time.Now(), Push: pushed}, nil
}

// pushImage returns the Previous image if it has the same files. The compressor's output differs between Go releases,
// and a new digest for the same files would restart the Package's Functions.
func (r Registry) pushImage(ctx context.Context, archive *Archive, repository string, access oci.Access) (*fissionv1.OCIArchive, error) {
	if previous := r.Previous.OCI; r.Owns(r.Previous) {
		isSame, err := oci.HasSameFiles(ctx, archive.File, archive.Size, repository+"@"+previous.Digest, access)
		if err != nil && !oci.IsFinal(err) {
			return nil, err
		}
		if isSame {
			return &fissionv1.OCIArchive{Image: previous.Image, Digest: previous.Digest}, nil
		}
	}
	tag, digest, err := oci.Push(ctx, archive.File, archive.Size, repository, access)
	if err != nil {
		return nil, err
	}
	return &fissionv1.OCIArchive{Image: r.publishedRepository() + ":" + tag, Digest: digest}, nil
}

// Has implements Target.
func (r Registry) Has(ctx context.Context, archive fissionv1.Archive) bool {
	if !r.Owns(archive) {
		return false
	}
	exists, err := r.Exists(ctx, archive)
	return err == nil && exists
}

// Owns reports whether archive is an image in the Owner's repository.
func (r Registry) Owns(archive fissionv1.Archive) bool {
	return archive.OCI != nil && archive.OCI.Digest != "" && strings.HasPrefix(archive.OCI.Image, r.publishedRepository()+":")
}

// Exists reports whether the registry has an archive for which Owns is true. It confirms a 404 to HEAD with a GET.
func (r Registry) Exists(ctx context.Context, archive fissionv1.Archive) (bool, error) {
	destination := r.getDestination()
	err := destination.Check(ctx, func(access oci.Access) error {
		_, err := oci.Resolve(ctx, destination.Repository+"@"+archive.OCI.Digest, access)
		return err
	})
	if errors.Is(err, oci.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (r Registry) getDestination() publish.Destination {
	return publish.Destination{
		Logins: r.Logins, Namespace: r.Owner.Namespace, Repository: r.repository(r.Config.Registry.RepositoryPrefix), Secret: r.Secret,
	}
}

func (r Registry) repository(prefix string) string {
	return prefix + "/" + r.Owner.Namespace + "/" + r.Owner.Name
}

func (r Registry) publishedRepository() string {
	return r.repository(cmp.Or(r.Config.Registry.PublishedPrefix, r.Config.Registry.RepositoryPrefix))
}
