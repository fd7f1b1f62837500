package server

import (
	"context"
	"io"
	"time"

	"github.com/buildermgr/builder-manager/internal/storage"
)

// backend keeps archives. It reports a missing one as fs.ErrNotExist.
type backend interface {
	// check says why archives cannot be kept now, where that can be known without writing one.
	check(ctx context.Context) error
	stage() (staged, error)
	open(ctx context.Context, archive name) (content io.ReadCloser, size int64, err error)
	remove(ctx context.Context, archive name) error
	list(ctx context.Context) (listing, error)
	// space is nil where there is no end to it. It counts as free the bytes of one upload that are staged already.
	space(staged int64) (*storage.Space, error)
}

type listing map[name]details

type details struct {
	bytes   int64
	written time.Time
}

// staged is an upload that no reader can see yet.
type staged interface {
	io.Writer
	// commit makes the archive visible, and returns once it is durable.
	commit(ctx context.Context, archive name) error
	// discard frees what is left of the upload. It does not undo a commit.
	discard()
}
