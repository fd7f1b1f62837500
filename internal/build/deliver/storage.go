package deliver

import (
	"context"
	"errors"
	"time"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// Storage is the storage service that takes new archives.
type Storage struct {
	Platform *platform.Platform
	Timeout  time.Duration
	Owner    build.Owner
	// Previous is the archive published before, which is kept if the new one has the same bytes.
	Previous fissionv1.Archive
}

// Deliver implements Target.
func (s Storage) Deliver(ctx context.Context, archive *Archive, troubled func(cause.Cause)) (receipt Receipt, err error) {
	err = Retry(ctx, s.Timeout, v1alpha1.StorageUnavailableReason, troubled, func(ctx context.Context) (err error) {
		receipt, err = s.upload(ctx, archive)
		switch {
		case errors.Is(err, storage.ErrTooLarge):
			return cause.Errorf(v1alpha1.ArchiveTooLargeReason, "%v", err)
		case errors.Is(err, storage.ErrOverShare):
			return cause.Errorf(v1alpha1.StorageFullReason, "There is %v. Then request a rebuild.", err)
		}
		return err
	})
	return receipt, err
}

func (s Storage) upload(ctx context.Context, archive *Archive) (Receipt, error) {
	state := s.Platform.State()
	if state.Storage == nil {
		return Receipt{}, errors.New(state.StorageObstacle.Message)
	}
	if archive.SHA256 == s.Previous.Checksum.Sum && s.Has(ctx, s.Previous) {
		return Receipt{Archive: s.Previous}, nil
	}
	url, err := state.Storage.Upload(ctx, s.Owner.Namespace, storage.DeploymentsOf(s.Owner.Name), archive.File, archive.Size)
	if err != nil {
		return Receipt{}, err
	}
	return Receipt{Archive: fissionv1.URLArchive(url, archive.SHA256), StoredAt: time.Now()}, nil
}

// Has implements Target. It is false of any other storage service, so that a rebuild moves an archive here.
func (s Storage) Has(ctx context.Context, archive fissionv1.Archive) bool {
	state := s.Platform.State()
	store, id := state.Locate(archive.URL)
	if store == nil || store != state.Storage {
		return false
	}
	exists, err := store.Exists(ctx, s.Owner.Namespace, id)
	return err == nil && exists
}
