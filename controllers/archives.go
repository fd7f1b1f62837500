package controllers

import (
	"context"
	"errors"
	"sync"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/install/saved"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/internal/storage/prune"
)

// ArchiveUser is a kind whose objects name archives in storage.
type ArchiveUser interface {
	// AddUses tells the pruner what the kind still needs.
	AddUses(ctx context.Context, store *storage.Client, uses *prune.Uses) error
	// SuspectLosses compares its objects with the ids that a storage service has listed.
	SuspectLosses(store *storage.Client, listed map[string]bool)
}

// ArchiveKeeper prunes the built-in storage, and has every storage service checked for lost archives.
type ArchiveKeeper struct {
	Cache    client.Reader
	Config   *config.Config
	Platform *platform.Platform
	Saved    saved.Place
	Users    []ArchiveUser
	// Pruned is told how many archives a pass has deleted.
	Pruned func(count int)

	auditDue chan struct{}
	// pruning serializes passes and heartbeats.
	pruning sync.Mutex
	// futile has, for each namespace, when a pass last freed nothing for its upload.
	futile map[string]time.Time
	// lastHeartbeat is when verifyIdentity last succeeded.
	lastHeartbeat time.Time
}

// SetupWithManager has the leader do both at each interval, and send heartbeats to a bucket.
func (k *ArchiveKeeper) SetupWithManager(mgr ctrl.Manager) error {
	k.auditDue = make(chan struct{}, 1)
	return errors.Join(
		mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			k.auditWhenDue(ctrl.LoggerInto(ctx, mgr.GetLogger().WithName("audit")))
			return nil
		})),
		Every(mgr, min(k.getHeartbeatInterval(), healthyInstallCheck), "storage-identity", k.sendHeartbeatIfDue),
		Every(mgr, k.Config.Storage.PruneInterval, "prune", func(ctx context.Context) error {
			k.RequestAudit()
			_, err := k.prune(ctx, prune.Need{})
			return err
		}))
}

func (k *ArchiveKeeper) getHeartbeatInterval() time.Duration {
	const maxHeartbeatInterval = 5 * time.Minute
	return min(k.Config.Storage.PruneInterval, maxHeartbeatInterval)
}

// sendHeartbeatIfDue also runs if pruning is disabled, since the heartbeat stops a clone of this cluster from deleting its archives.
func (k *ArchiveKeeper) sendHeartbeatIfDue(ctx context.Context) error {
	state := k.Platform.State()
	if state.Builtin == nil || state.Storage == state.Builtin && !state.StorageObstacle.IsZero() {
		return nil
	}
	k.pruning.Lock()
	defer k.pruning.Unlock()
	if time.Since(k.lastHeartbeat) < k.getHeartbeatInterval() {
		return nil
	}
	_, err := k.verifyIdentity(ctx, state.Builtin)
	return err
}

// verifyIdentity returns the identity whose archives this cluster may delete. The caller holds k.pruning.
func (k *ArchiveKeeper) verifyIdentity(ctx context.Context, builtin *storage.Client) (string, error) {
	clusterUID, err := clusterID(ctx, k.Cache)
	if err != nil {
		return "", err
	}
	start := time.Now()
	name, wasReplaced, err := prune.VerifyIdentity(ctx, clusterUID, saved.StorageIdentity{Place: k.Saved}, builtin)
	if err != nil {
		return "", err
	}
	if wasReplaced {
		ctrl.LoggerFrom(ctx).Info("A copy of this cluster has used the same bucket, so the existing archives will not be pruned",
			"newIdentity", name)
	}
	k.lastHeartbeat = start
	return name, nil
}

// prune makes one pass over the built-in storage. Other services have pruners of their own.
func (k *ArchiveKeeper) prune(ctx context.Context, need prune.Need) (deleted int, err error) {
	const futileFor = 10 * time.Second // each pass lists every Package, which a tenant's retries must not repeat
	builtin := k.Platform.State().Builtin
	if builtin == nil || !k.Config.Storage.Prune {
		return 0, nil
	}
	k.pruning.Lock()
	defer k.pruning.Unlock()
	if need == (prune.Need{}) || k.futile == nil {
		k.futile = map[string]time.Time{}
	} else if time.Since(k.futile[need.Namespace]) < futileFor {
		return 0, nil
	}
	cluster, err := k.verifyIdentity(ctx, builtin)
	if err != nil {
		return 0, err
	}
	const gracePeriodHeartbeats = 3
	pruner := prune.Pruner{
		BucketGracePeriod: gracePeriodHeartbeats * k.getHeartbeatInterval(),

		Cluster: cluster, KeepUnused: k.Config.Storage.KeepUnused, Notes: saved.UnusedArchives{Place: k.Saved},
		Uses: func(ctx context.Context) (*prune.Uses, error) {
			uses := &prune.Uses{}
			for _, user := range k.Users {
				if err := user.AddUses(ctx, builtin, uses); err != nil {
					return nil, err
				}
			}
			return uses, nil
		},
	}
	if deleted, err = pruner.Pass(ctx, builtin, time.Now(), need); deleted == 0 {
		k.futile[need.Namespace] = time.Now()
		return 0, err
	}
	k.Pruned(deleted)
	ctrl.LoggerFrom(ctx).Info("Pruned archives that no Package needs", "count", deleted)
	return deleted, err
}

// MakeRoom is the built-in storage's storage.Client.MakeRoom.
func (k *ArchiveKeeper) MakeRoom(ctx context.Context, namespace string, bytes int64) (freed bool) {
	deleted, err := k.prune(ctx, prune.Need{Namespace: namespace, Bytes: bytes})
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not make room in storage")
	}
	return deleted > 0
}

// RequestAudit has the Packages compared with storage soon. It never blocks.
func (k *ArchiveKeeper) RequestAudit() {
	select {
	case k.auditDue <- struct{}{}:
	default:
	}
}

// auditWhenDue runs until ctx ends.
func (k *ArchiveKeeper) auditWhenDue(ctx context.Context) {
	const retryAfter = 15 * time.Second
	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-k.auditDue:
		case <-retry:
		}
		retry = nil
		if err := k.audit(ctx); err != nil && ctx.Err() == nil {
			ctrl.LoggerFrom(ctx).Info("Storage could not be checked for lost archives, and is asked again", "error", err.Error())
			retry = time.After(retryAfter)
		}
	}
}

// audit costs one list for each storage service.
func (k *ArchiveKeeper) audit(ctx context.Context) error {
	state := k.Platform.State()
	if !state.Active {
		return nil
	}
	var errs []error
	for _, store := range state.Stores() {
		errs = append(errs, k.auditStore(ctx, store))
	}
	return errors.Join(errs...)
}

func (k *ArchiveKeeper) auditStore(ctx context.Context, store *storage.Client) error {
	ids, err := store.List(ctx)
	if err != nil {
		return err
	}
	listed := make(map[string]bool, len(ids))
	for _, id := range ids {
		listed[id] = true
	}
	for _, user := range k.Users {
		user.SuspectLosses(store, listed)
	}
	return nil
}
