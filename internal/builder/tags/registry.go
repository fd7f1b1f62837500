package tags

import (
	"context"

	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/oci/login"
)

// Registries asks each image's own, with the pull secrets of the builder's pod.
type Registries struct{ Logins login.Reader }

// Resolve implements Registry.
func (r Registries) Resolve(ctx context.Context, image Image) (string, error) {
	access, err := r.Logins.PullAccess(ctx, image.Namespace, image.PullSecrets...)
	if err != nil {
		return "", err
	}
	return oci.Resolve(ctx, image.Reference, access)
}

// Describe implements Registry.
func (r Registries) Describe(ctx context.Context, image Image, digest string) (oci.Description, error) {
	access, err := r.Logins.PullAccess(ctx, image.Namespace, image.PullSecrets...)
	if err != nil {
		return oci.Description{}, err
	}
	return oci.ReadConfig(ctx, image.Reference, digest, access)
}
