// Package prune deletes the archives for which there is evidence that nobody needs them.
package prune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/buildermgr/builder-manager/internal/storage"
)

const (
	// keptOfSeries is how many of a live Package's newest archives stay while there is room, so that it can go back to one.
	keptOfSeries = 3
	// keptLogs covers a Package's whole history.
	keptLogs = 20
	// referenceWithin is the time that an uploader has to write its reference into a Package.
	referenceWithin = 15 * time.Minute
)

// Store is the part of storage.Client that pruning needs.
type Store interface {
	Inventory(ctx context.Context) (storage.Inventory, error)
	Delete(ctx context.Context, id string) error
}

// Notes remembers across restarts since when archives have been unused.
type Notes interface {
	Load(ctx context.Context) (unusedSince map[string]time.Time, err error)
	Save(ctx context.Context, unusedSince map[string]time.Time) error
}

// Need is an upload that found no room. The zero Need is none.
type Need struct {
	Namespace string
	Bytes     int64
}

// Pruner applies the rules. Only one may make a pass at a time.
type Pruner struct {
	// Cluster is the identity with which this cluster's archives are marked.
	Cluster string
	// KeepUnused is how long an archive outlives its Package, in case that comes back from a backup.
	KeepUnused time.Duration
	// BucketGracePeriod delays every deletion from a bucket, until a clone of this cluster must have retired their shared identity.
	BucketGracePeriod time.Duration
	Notes             Notes
	// Uses reads what the cluster's objects need now.
	Uses func(ctx context.Context) (*Uses, error)
}

// Pass looks at every archive once. One that cannot see all archives and all uses deletes nothing.
// An archive that cannot be deleted does not keep the others.
func (p *Pruner) Pass(ctx context.Context, store Store, now time.Time, need Need) (deleted int, err error) {
	unusedSince, err := p.Notes.Load(ctx)
	if err != nil {
		return 0, fmt.Errorf("read since when archives are unused: %w", err)
	}
	inventory, err := store.Inventory(ctx)
	if err != nil {
		return 0, err
	}
	// Uses are read last, so that they are as fresh as can be.
	uses, err := p.Uses(ctx)
	if err != nil {
		return 0, fmt.Errorf("find the archives in use: %w", err)
	}

	sorted := p.sort(inventory, uses, now)
	stillUnused := map[string]time.Time{}
	selectExpired := func(archives []storage.Stored, retention time.Duration) (expired []storage.Stored) {
		for _, archive := range archives {
			since, noted := unusedSince[archive.ID]
			if !noted {
				since = now
			}
			stillUnused[archive.ID] = since
			if noted && now.Sub(since) >= retention {
				expired = append(expired, archive)
			}
		}
		return expired
	}
	var doomed []storage.Stored
	if inventory.Space == nil {
		doomed = append(selectExpired(sorted.superseded, p.BucketGracePeriod),
			selectExpired(sorted.unused, max(p.KeepUnused, p.BucketGracePeriod))...)
	} else {
		doomed = slices.Concat(sorted.superseded, selectExpired(sorted.unused, p.KeepUnused))
		doomed = append(doomed, makeRoom(inventory.Space, doomed, sorted.spare, need)...)
	}
	deleted, err = deleteAll(ctx, store, doomed)
	return deleted, errors.Join(err, p.Notes.Save(ctx, stillUnused))
}

// candidates holds the archives that may go, by what it takes.
type candidates struct {
	// superseded ones go at once from a volume, spare ones when space is short, and unused ones after KeepUnused.
	superseded, spare, unused []storage.Stored
}

func (p *Pruner) sort(inventory storage.Inventory, uses *Uses, now time.Time) (found candidates) {
	// Nobody else can be using a volume that we have mounted, but another cluster may share a bucket.
	onVolume := inventory.Space != nil
	type tally struct {
		newer      int
		newerInUse bool
	}
	tallies := map[seriesKey]tally{}
	slices.SortFunc(inventory.Archives, func(a, b storage.Stored) int { return b.Written.Compare(a.Written) })
	for _, archive := range inventory.Archives {
		series, own := seriesKey{storage.NamespaceOf(archive.ID), storage.SeriesOf(archive.ID)}, storage.WrittenBy(p.Cluster, archive.ID)
		before, inUse := tallies[series], uses.needs(archive.ID)
		if own || onVolume || inUse { // another cluster's builds do not supersede ours
			tallies[series] = tally{before.newer + 1, before.newerInUse || inUse}
		}
		switch {
		case inUse:
		case uses.series[series] > 0 && (own || onVolume):
			if !before.newerInUse && now.Sub(archive.Written) < referenceWithin {
				continue
			}
			if before.newer >= uses.series[series] && !uses.spare[archive.ID] {
				found.superseded = append(found.superseded, archive)
			} else {
				found.spare = append(found.spare, archive)
			}
		case onVolume && uses.replaced(archive.ID): // it has no marks, but a live Package remembers it
			found.spare, found.unused = append(found.spare, archive), append(found.unused, archive)
		case own:
			found.unused = append(found.unused, archive)
		}
	}
	return found
}

// makeRoom picks spare archives, oldest first, for as long as their namespace is short of space.
func makeRoom(space *storage.Space, doomed, spare []storage.Stored, need Need) (picked []storage.Stored) {
	gone := map[string]bool{}
	for _, archive := range doomed {
		space.Release(archive)
		gone[archive.ID] = true
	}
	for _, archive := range slices.Backward(spare) {
		namespace := storage.NamespaceOf(archive.ID)
		// No tenant's upload costs another its spare archives, unless the volume is short of space without it.
		if !gone[archive.ID] && (space.IsLowFor(namespace) || namespace == need.Namespace && !space.Admits(namespace, need.Bytes)) {
			space.Release(archive)
			picked = append(picked, archive)
		}
	}
	return picked
}

func deleteAll(ctx context.Context, store Store, archives []storage.Stored) (deleted int, err error) {
	var failed int
	var last error
	for _, archive := range archives {
		if ctx.Err() != nil {
			return deleted, ctx.Err()
		}
		switch err := store.Delete(ctx, archive.ID); {
		case err == nil:
			deleted++
		case !errors.Is(err, storage.ErrNotFound):
			failed, last = failed+1, err
		}
	}
	if failed > 0 {
		return deleted, fmt.Errorf("%d of %d unused archives were not deleted: %w", failed, len(archives), last)
	}
	return deleted, nil
}
