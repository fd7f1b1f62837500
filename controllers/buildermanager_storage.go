package controllers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/objects"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/install/discover"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/install/saved"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// storages keeps a client for each storage service, and runs the built-in one.
type storages struct {
	objects.API
	Config *config.Config
	// cache holds the operator's own namespace.
	cache    client.Reader
	identity saved.StorageIdentity

	external, builtin, fission, fissionOldKey storageClient
	// refusedSize is one that the volume could not grow to, and is not asked for again.
	refusedSize resource.Quantity
	// moving says that the built-in storage is copying its volume to a bucket.
	moving bool
	// lastHealthy is the service whose last check was good, and failingSince the first of its failed checks since.
	lastHealthy  *storage.Client
	failingSince time.Time
	// hadBucket says that the built-in storage has put archives into a bucket.
	hadBucket bool
	// retainedFor is the claim whose volume is known to be retained. foundNoVolume spares a repeated search for one that was left behind.
	retainedFor   types.UID
	foundNoVolume bool
}

// storageClient keeps its connections for as long as the address and the key stay the same.
type storageClient struct {
	url      string
	key      []byte
	client   *storage.Client
	makeRoom func(ctx context.Context, namespace string, bytes int64) bool
}

func (c *storageClient) with(url string, key []byte) (_ *storage.Client, err error) {
	if c.client == nil || c.url != url || !bytes.Equal(c.key, key) {
		if len(key) == 0 {
			key = nil
		}
		c.url, c.key = url, key
		if c.client, err = storage.NewClient(url, key); err == nil {
			c.client.MakeRoom = c.makeRoom
		}
	}
	return c.client, err
}

// choose fills in the state's storage, and returns the mode that is in force.
func (s *storages) choose(ctx context.Context, spec v1alpha1.StorageSpec, fission *discover.Fission, state *platform.State,
) (mode v1alpha1.StorageMode, err error) {
	if fission.HasStorage {
		if state.Fission, err = s.fission.with(fission.StorageURL(), fission.Signing.Key); err != nil {
			return "", err
		}
	}
	mode = s.modeFor(spec, fission)
	builtinObstacle, err := s.keepBuiltin(ctx, spec, fission, state, mode == v1alpha1.StorageBuiltin)
	if err != nil {
		return "", err
	}
	switch {
	case mode == v1alpha1.StorageExternal:
		state.Storage, err = s.external.with(s.Config.Storage.URL, []byte(s.Config.Storage.Secret))
	case mode == v1alpha1.StorageFission && !fission.HasStorage:
		state.StorageObstacle = cause.New(v1alpha1.NoStorageReason,
			"Fission's Service %q is not in namespace %q. Install Fission, or name its namespace in spec.fissionNamespace.",
			discover.StorageServiceName, fission.Namespace)
	case mode == v1alpha1.StorageFission:
		state.Storage, state.PrunedExcept = state.Fission, fission.PrunedExcept
		if fission.Signing.KeyIsMissing() {
			state.StorageObstacle = cause.New(v1alpha1.SigningKeyMissingReason,
				"Fission signs its requests, and its Secret %s/%s is absent or has no key.", fission.Namespace, fission.Signing.SecretName)
		}
	default:
		state.Storage, state.StorageObstacle = state.Builtin, builtinObstacle
	}
	if err == nil && state.StorageObstacle.IsZero() {
		err = s.checkHealth(ctx, fission, state)
	}
	return mode, err
}

func (s *storages) modeFor(spec v1alpha1.StorageSpec, fission *discover.Fission) v1alpha1.StorageMode {
	mode := cmp.Or(spec.Mode, v1alpha1.StorageAuto)
	switch {
	case s.Config.Storage.URL != "":
		return v1alpha1.StorageExternal
	case mode != v1alpha1.StorageAuto:
		return mode
	case fission.Installed || !fission.StandBy().IsZero() || !s.Config.Storage.Builtin:
		return v1alpha1.StorageFission
	}
	return v1alpha1.StorageBuiltin
}

func (s *storages) checkHealth(ctx context.Context, fission *discover.Fission, state *platform.State) error {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	problem := state.Storage.Health(ctx)
	// During a rotation the Secret changes before StorageSvc restarts.
	if errors.Is(problem, storage.ErrUnauthorized) && state.Storage == state.Fission && len(fission.Signing.OldKey) > 0 {
		old, err := s.fissionOldKey.with(fission.StorageURL(), fission.Signing.OldKey)
		if err != nil {
			return err
		}
		if old.Health(ctx) == nil {
			state.Storage, state.Fission, problem = old, old, nil
		}
	}
	if network, ok := errors.AsType[*net.OpError](problem); ok {
		problem = network.Err // without the local port, which would make each try a new message
	}
	if problem == nil {
		s.lastHealthy, s.failingSince = state.Storage, time.Time{}
		return nil
	}
	// One failed check is no outage, and calling it one would wake and rewrite every waiting Package.
	const outageAfter = 3 * time.Second
	if s.failingSince = cmp.Or(s.failingSince, time.Now()); state.Storage != s.lastHealthy || time.Since(s.failingSince) > outageAfter {
		state.StorageObstacle = cause.New(v1alpha1.StorageUnavailableReason, "Storage at %s cannot be used: %v", state.Storage.BaseURL(), problem)
	}
	return nil
}

// spaceWarning names the namespaces that the built-in storage will soon refuse. It is zero while there is room.
func spaceWarning(space *storage.Space) cause.Cause {
	const mostNamed = 3
	if space == nil {
		return cause.Cause{}
	}
	largestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(space.Held[b], space.Held[a]), cmp.Compare(a, b)) }
	low := slices.DeleteFunc(slices.SortedFunc(maps.Keys(space.Held), largestFirst), func(namespace string) bool {
		return space.Held[namespace] == 0 || !space.IsLowFor(namespace)
	})
	if len(low) == 0 {
		return cause.Cause{}
	}
	// It has no figures, or each upload would cost a write.
	return cause.New(v1alpha1.SpaceLowReason,
		"Storage is filling up, and refuses a namespace that passes its share. Most is held by %q. Raise spec.storage.size, or delete Packages.",
		low[:min(len(low), mostNamed)])
}
