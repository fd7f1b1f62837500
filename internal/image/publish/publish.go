// Package publish is the one path by which the operator pushes an image: a Package's archive, a PackageImage or a Knative function.
// It selects the credentials, limits concurrent pushes, attaches the provenance and paces retries.
package publish

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/buildermgr/builder-manager/internal/limiter"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/oci/login"
)

// These limits apply to the whole process. Checks have their own, so that slow pushes never delay a check.
var (
	pushLimiter  = &limiter.Limiter{Capacity: 32, Reserved: 20, MaxPerNamespace: 8}
	checkLimiter = &limiter.Limiter{Capacity: 64, Reserved: 48, MaxPerNamespace: 8}
)

// errProvenanceMissing marks an image that is in the registry without its provenance. It is never permanent.
var errProvenanceMissing = errors.New("the image is not published without its provenance")

// Destination is a repository that a namespace pushes to.
type Destination struct {
	Logins    login.Reader
	Namespace string
	// Repository has no tag or digest.
	Repository string
	// Secret names the namespace's own credentials. It may be empty.
	Secret string
}

// PushFunc assembles an image and pushes it with access. It returns the image as repository@digest, and its provenance.
type PushFunc func(ctx context.Context, access oci.Access) (image string, provenance oci.Provenance, err error)

// Result is a published image.
type Result struct {
	// Image is repository@digest.
	Image string
	// ProvenanceRejection is set if the registry can never store provenance. The image is published without it.
	ProvenanceRejection error
}

// Publish makes one attempt: it waits for a push slot, calls push, and attaches the provenance.
// The setting uploadTimeout bounds the time after that wait.
func (d Destination) Publish(ctx context.Context, push PushFunc) (Result, error) {
	release, err := pushLimiter.Acquire(ctx, d.Namespace)
	if err != nil {
		return Result{}, fmt.Errorf("waiting for other pushes of namespace %s: %w", d.Namespace, err)
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, d.Logins.Config.UploadTimeout)
	defer cancel()

	access, err := d.getAccess(ctx)
	if err != nil {
		return Result{}, err
	}
	image, provenance, err := push(ctx, access)
	if err != nil {
		return Result{}, err
	}
	_, digest, _ := strings.Cut(image, "@")
	err = oci.Attach(ctx, d.Repository, digest, provenance, access)
	if err != nil && !errors.Is(err, oci.ErrProvenanceRejected) {
		return Result{}, fmt.Errorf("%w: %w", errProvenanceMissing, err)
	}
	return Result{Image: image, ProvenanceRejection: err}, nil
}

// Check calls query in a check slot, with the credentials that push to the repository.
func (d Destination) Check(ctx context.Context, query func(oci.Access) error) error {
	release, err := AcquireCheckSlot(ctx, d.Namespace)
	if err != nil {
		return err
	}
	defer release()
	access, err := d.getAccess(ctx)
	if err != nil {
		return err
	}
	return query(access)
}

func (d Destination) getAccess(ctx context.Context) (oci.Access, error) {
	return d.Logins.PushAccess(ctx, d.Namespace, d.Repository, d.Secret)
}

// AcquireCheckSlot waits until namespace may query a registry. The caller must call release.
func AcquireCheckSlot(ctx context.Context, namespace string) (release func(), err error) {
	release, err = checkLimiter.Acquire(ctx, namespace)
	if err != nil {
		return nil, fmt.Errorf("waiting for other registry checks of namespace %s: %w", namespace, err)
	}
	return release, nil
}
