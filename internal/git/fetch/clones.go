package fetch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/semaphore"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	gitstore "github.com/buildermgr/builder-manager/internal/git/store"
)

// cloneKept is how long an unused clone waits for the other folders of a monorepo.
const cloneKept = 15 * time.Second

// clone holds one commit, and the commits of the submodules that its users needed.
type clone struct {
	store *gitstore.Store
	// users and idleSince belong to the Fetcher's lock.
	users     int
	idleSince time.Time

	downloading *semaphore.Weighted
	downloads   map[string]download
}

type download struct {
	ended time.Time
	err   error
}

// useClone must be called during a turn. So there are never more clones than turns: if there are as many, one is unused.
func (f *Fetcher) useClone(key string) (*clone, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.clones[key] == nil {
		for other, c := range f.clones {
			if c.users == 0 && len(f.clones) >= f.config.Git.Concurrency {
				f.removeClone(other)
			}
		}
		store, err := gitstore.New(gitstore.Limits{Bytes: f.config.Git.MaxCloneBytes, Objects: f.config.Limits.Entries})
		if err != nil {
			return nil, noRoom(err)
		}
		f.clones[key] = &clone{store: store, downloading: semaphore.NewWeighted(1), downloads: map[string]download{}}
	}
	f.clones[key].users++
	return f.clones[key], nil
}

func (f *Fetcher) leaveClone(key string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.clones[key].users--
	f.clones[key].idleSince = time.Now()
	time.AfterFunc(cloneKept, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if c := f.clones[key]; c != nil && c.users == 0 && time.Since(c.idleSince) >= cloneKept {
			f.removeClone(key)
		}
	})
}

func (f *Fetcher) removeClone(key string) {
	_ = f.clones[key].store.Close()
	delete(f.clones, key)
}

// root returns a commit's tree, and downloads the commit unless the clone has it. A failure since notBefore is not tried again.
func (f *Fetcher) root(
	ctx context.Context, c *clone, remote gitremote.Remote, revision gitremote.Revision, notBefore time.Time,
) (plumbing.Hash, error) {
	if err := c.downloading.Acquire(ctx, 1); err != nil {
		return plumbing.ZeroHash, err
	}
	defer c.downloading.Release(1)
	key := remote.Key() + revision.Commit.String()
	result, tried := c.downloads[key]
	if !tried || result.err != nil && result.ended.Before(notBefore) {
		result.err = f.unlessPaused(remote, func() error {
			return f.client.Fetch(ctx, remote, revision, func(pack io.Reader) error { return f.unpackError(remote.URL, c.store.Add(ctx, pack)) })
		})
		if result.ended = time.Now(); !errors.Is(ctx.Err(), context.Canceled) {
			c.downloads[key] = result
		}
	}
	if result.err != nil {
		return plumbing.ZeroHash, result.err
	}
	tree, err := c.store.Root(revision.Commit)
	if errors.Is(err, gitstore.ErrMissing) {
		err = gitremote.NoSuchCommit(remote.URL, revision.Commit)
		c.downloads[key] = download{result.ended, err}
	}
	return tree, err
}

func (f *Fetcher) unpackError(address gitremote.URL, err error) error {
	_, isDisk := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, gitstore.ErrTooManyBytes):
		return tooLarge("The clone of %s needs more than %d bytes (BUILDERMGR_GIT_MAX_SIZE).", address, f.config.Git.MaxCloneBytes)
	case errors.Is(err, gitstore.ErrTooManyObjects):
		return tooLarge("The clone of %s has more than %d objects (BUILDERMGR_MAX_ENTRIES).", address, f.config.Limits.Entries)
	case errors.Is(err, gitstore.ErrMalformed):
		return cause.Errorf(v1alpha1.FetchFailedReason, "%s sent a pack that cannot be read: %v", address, err)
	case isDisk:
		return noRoom(err)
	}
	return err
}

func tooLarge(format string, args ...any) error {
	return cause.Errorf(v1alpha1.RepositoryTooLargeReason, format, args...)
}

func noRoom(err error) error {
	return cause.Errorf(v1alpha1.FetchFailedReason, "The operator has no room for the clone in its /tmp: %v", err)
}
