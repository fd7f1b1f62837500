package produce

import (
	"context"
	"errors"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/image/publish"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/internal/packageimage"
)

// BaseReader reads bases from their registries.
type BaseReader struct {
	Logins login.Reader
}

// check resolves the base's name. It costs one HEAD request while the digest is that of last. After an error, it returns last.
func (b *BaseReader) check(ctx context.Context, query packageimage.BaseQuery, last v1alpha1.BaseImage) (v1alpha1.BaseImage, error) {
	release, err := publish.AcquireCheckSlot(ctx, query.Namespace)
	if err != nil {
		return last, err
	}
	defer release()
	access, err := b.getAccess(ctx, query)
	if err != nil {
		return last, err
	}
	digest, err := oci.Resolve(ctx, query.Name, access)
	if err != nil || digest == last.Digest {
		return last, err
	}
	image, err := oci.Open(ctx, oci.TrimReference(query.Name)+"@"+digest, access)
	if err != nil {
		return last, err
	}
	defer image.Close()
	variant, err := image.ReadDefaultVariant()
	if err != nil {
		return last, err
	}
	return v1alpha1.BaseImage{Name: query.Name, Digest: digest, Language: artifact.ParseLanguage(variant.Config.Config.Env)}, nil
}

// open opens base by its digest, with the Secrets of query. The caller closes the image.
func (b *BaseReader) open(ctx context.Context, query packageimage.BaseQuery, base v1alpha1.BaseImage) (*oci.Image, error) {
	query.Name = base.Name
	access, err := b.getAccess(ctx, query)
	if err != nil {
		return nil, err
	}
	return oci.Open(ctx, oci.TrimReference(base.Name)+"@"+base.Digest, access)
}

func (b *BaseReader) getAccess(ctx context.Context, query packageimage.BaseQuery) (oci.Access, error) {
	return b.Logins.ImageAccess(ctx, query.Namespace, query.Name, query.Secret, query.PullSecret)
}

func baseFailure(name string, err error) *cause.Error {
	if errors.Is(err, oci.ErrNotFound) {
		return cause.Errorf(v1alpha1.BaseNotFoundReason,
			"The base %s does not exist. Correct spec.base, or the Environment's runtime image: %v", name, err)
	}
	failure := cause.Errorf(v1alpha1.BaseUnreadableReason, "The base %s cannot be read, and the request is retried: %v", name, err)
	failure.RetryAt = publish.GetRetryTime(err)
	failure.Transient = !publish.IsPermanent(err)
	return failure
}
