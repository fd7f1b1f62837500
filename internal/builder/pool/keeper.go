// Package pool keeps the pods of each Environment's builder, and offers them to the scheduler.
package pool

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/builder/objects"
	"github.com/buildermgr/builder-manager/internal/builder/tags"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

const (
	// drainCheck is how often a builder that must go is looked at while it still has builds.
	drainCheck = time.Second
	// unreadyCheck is how often a builder that is not ready is looked at, since nothing watches quotas or Events.
	unreadyCheck = 5 * time.Second
)

// builderOfIndex finds Deployments, Services, pods and claims by the namespace/name of the Environment that they serve.
const builderOfIndex = "builderOf"

// Keeper may be called for several Environments at once, but for each by only one caller.
type Keeper struct {
	objects.API
	Config    *config.Config
	Builders  *workload.Settings
	Scheduler *schedule.Scheduler
	Tags      *tags.Tracker
	Events    events.EventRecorder
	// BuilderChanged is called when builds would get something else than before. A pod that comes or goes is not that.
	BuilderChanged func(ctx context.Context, env types.NamespacedName)

	mu       sync.Mutex
	memories map[types.NamespacedName]*memory
}

// memory is what lasts from one pass over an Environment to the next. Losing it is harmless.
type memory struct {
	// name covers the time until the cache shows a new builder, and a builder that was deleted whole.
	name builderName
	// pin keeps a deleted Deployment from coming back on the node's older copy of the tag.
	pin       pin
	refusals  map[workload.PoolKind]refusal
	inherited inherited
}

type builderName struct {
	uid               types.UID
	specHash, version string
}

// Wish is what an Environment should have.
type Wish struct {
	Environment *fissionv1.Environment
	// Builder is nil if it can have none, and Obstacle then says why.
	Builder  *workload.Builder
	Obstacle cause.Cause
	// NeedsSpare asks for single-use pods beside the shared ones.
	NeedsSpare bool
	// HasOwnArchives reports whether anything that it built could be outdated.
	HasOwnArchives func() bool
}

// Health is how an Environment's builder stands after a pass.
type Health struct {
	// Ready and Obstacle describe the main pool.
	Ready    bool
	Obstacle cause.Cause
	// Outdated says why the pods stay on an earlier image or spec. It means nothing while UpdateUnknown is set.
	Outdated      cause.Cause
	UpdateUnknown bool
	// NothingLeft says that no object serves the Environment that should not.
	NothingLeft bool
	// Again asks for a pass at a time when no event is due.
	Again time.Duration
}

// Index adds the index that the Keeper's Client must have.
func (k *Keeper) Index(ctx context.Context, indexer client.FieldIndexer) (err error) {
	for _, kind := range []client.Object{&appsv1.Deployment{}, &corev1.Service{}, &corev1.Pod{}, &corev1.PersistentVolumeClaim{}} {
		err = errors.Join(err, indexer.IndexField(ctx, kind, builderOfIndex, func(object client.Object) []string {
			if env, found := k.EnvironmentServedBy(object); found {
				return []string{env.String()}
			}
			return nil
		}))
	}
	return err
}

// EnvironmentServedBy knows our builders and those that Fission's own manager left behind.
func (k *Keeper) EnvironmentServedBy(object client.Object) (types.NamespacedName, bool) {
	env, found := workload.EnvironmentOf(object)
	if !found {
		env, found = k.Builders.StockEnvironmentOf(object)
	}
	return env, found && k.Config.Watches(env.Namespace)
}

// Keep creates, repairs and sizes the builder, and removes what is left of earlier ones once their builds have ended.
func (k *Keeper) Keep(ctx context.Context, wish Wish) (Health, error) {
	env := wish.Environment
	p, err := k.observe(ctx, client.ObjectKeyFromObject(env))
	if err != nil {
		return Health{}, err
	}
	p.Wish, p.health.Obstacle = wish, wish.Obstacle
	offer := schedule.Offer{
		UID: env.UID, Generation: env.Generation, Isolated: options.OfEnvironment(env.Annotations).Isolated, HasBuilder: wish.Builder != nil,
		Shared: schedule.Pods{Obstacle: wish.Obstacle}, SingleUse: schedule.Pods{Obstacle: wish.Obstacle},
	}
	if wish.Builder != nil {
		// After an error the last offer stands, so that nobody loses a pod or a place to one failed write.
		if err := p.keep(ctx, &offer); err != nil {
			return Health{}, err
		}
	}
	// The offer comes first, so that no pod can be granted between the look at it and its removal.
	k.setOffer(ctx, p.key, offer)
	err = p.removeRest(ctx, true)
	p.health.NothingLeft = len(p.unwanted) == 0
	return p.health, err
}

// Removal says whose builders Withdraw removes: ours, and those of Fission's own manager.
type Removal struct{ Ours, Stock bool }

// Withdraw is for an Environment that is gone, or that is not ours to serve for now. It does not wait for builds.
func (k *Keeper) Withdraw(ctx context.Context, key types.NamespacedName, removal Removal) error {
	p, err := k.observe(ctx, key)
	k.setOffer(ctx, key, schedule.Offer{})
	k.Tags.Forget(key)
	k.mu.Lock()
	delete(k.memories, key)
	k.mu.Unlock()
	if err != nil || !removal.Ours {
		return err
	}
	if !removal.Stock {
		p.spareStock()
	}
	return p.removeRest(ctx, false)
}

func (k *Keeper) setOffer(ctx context.Context, key types.NamespacedName, offer schedule.Offer) {
	old := k.Scheduler.SetOffer(key, offer)
	old.Shared, old.SingleUse = offer.Shared, offer.SingleUse
	if !reflect.DeepEqual(old, offer) {
		k.BuilderChanged(ctx, key)
	}
}

func (k *Keeper) memoryOf(key types.NamespacedName) *memory {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.memories == nil {
		k.memories = map[types.NamespacedName]*memory{}
	}
	if k.memories[key] == nil {
		k.memories[key] = &memory{refusals: map[workload.PoolKind]refusal{}}
	}
	return k.memories[key]
}
