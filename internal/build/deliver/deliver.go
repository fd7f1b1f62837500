// Package deliver puts a built archive where function pods can get it.
package deliver

import (
	"context"
	"errors"
	"os"
	"time"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/oci"
)

// Target is the place for one Owner's archives.
type Target interface {
	// Deliver outlasts a place that is away for a while, and calls troubled when it starts to wait. Its error is a cause.Error.
	Deliver(ctx context.Context, archive *Archive, troubled func(cause.Cause)) (Receipt, error)
	// Has reports whether an earlier archive is in this place now.
	Has(ctx context.Context, archive fissionv1.Archive) bool
}

// Archive is on the manager's disk. Signing needs its hash before the first byte
// is sent, and an upload that is tried again no longer needs the pod.
type Archive struct {
	File   *os.File
	Size   int64
	SHA256 string
	// FromFile marks the zip of an output that was one file.
	FromFile   bool
	Provenance oci.Provenance
}

// Receipt says where an archive went.
type Receipt struct {
	Archive fissionv1.Archive
	// Image names, by digest, the runnable image that was made of it.
	Image string
	// StoredAt is zero if an earlier copy was kept, which may be pruned at any moment.
	StoredAt time.Time
	// Push is the result of a push to the registry, or zero if none was tried.
	Push cause.Cause
}

// Retry repeats send until it succeeds, gives a cause.Error, or the timeout has passed.
func Retry(ctx context.Context, timeout time.Duration, reason string, troubled func(cause.Cause), send func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	told := false // said once: the text of a network error differs on every try, and each change is a write
	err := build.Retry(ctx, func(ctx context.Context) error {
		err := send(ctx)
		if err != nil && !isCause(err) && !told {
			told = true
			troubled(cause.New(reason, "The archive is built, and its upload is being retried: %v", err))
		}
		return err
	})
	if err == nil || isCause(err) {
		return err
	}
	return cause.Errorf(reason,
		"The archive could not be stored within %s (BUILDERMGR_UPLOAD_TIMEOUT). Mend the cause, then request a rebuild: %v", timeout, err)
}

func isCause(err error) bool {
	_, is := errors.AsType[*cause.Error](err)
	return is
}
