package server

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"time"
)

// moveIn copies the volume's archives to the bucket under the same ids, and keeps trying. The volume keeps its own.
func (b *bucketStore) moveIn(ctx context.Context, log *slog.Logger) {
	const pause = 2 * time.Second
	for {
		copied, err := b.copyVolume(ctx)
		if err == nil {
			b.moved.Store(true)
			log.Info("Every archive is in the bucket", "copied", copied)
			return
		}
		log.Warn("Copying the volume's archives to the bucket is tried again", "error", err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

func (b *bucketStore) copyVolume(ctx context.Context) (copied int, err error) {
	archives, err := b.disk.list(ctx)
	if err != nil || len(archives) == 0 {
		return 0, err
	}
	inBucket, err := b.objects(ctx)
	if err != nil {
		return 0, err
	}
	// Oldest first, since the pruner tells a Package's newest archives by the time of their writing.
	byAge := func(a, b name) int { return archives[a].written.Compare(archives[b].written) }
	for _, archive := range slices.SortedFunc(maps.Keys(archives), byAge) {
		content, size, err := b.disk.open(ctx, archive)
		if errors.Is(err, fs.ErrNotExist) { // pruned meanwhile
			continue
		} else if err != nil {
			return copied, err
		}
		if have, exists := inBucket[archive]; !exists || have.bytes != size {
			err = b.put(ctx, archive, content, size)
			copied++
		}
		if err = errors.Join(err, content.Close()); err != nil {
			return copied, err
		}
	}
	return copied, nil
}
