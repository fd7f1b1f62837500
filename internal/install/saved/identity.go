package saved

import (
	"context"
	"encoding/json"

	"github.com/buildermgr/builder-manager/internal/storage/prune"
)

// StorageIdentityName is the ConfigMap of StorageIdentity.
const StorageIdentityName = "builder-manager-storage-identity"

const identityKey = "identity.json"

// StorageIdentity implements prune.IdentityState.
type StorageIdentity struct{ Place }

// Load returns the zero Identity if the ConfigMap is missing or malformed. If that identity was in use, the bucket's record retires it.
func (s StorageIdentity) Load(ctx context.Context) (prune.Identity, error) {
	stored, err := s.read(ctx, StorageIdentityName)
	if err != nil {
		return prune.Identity{}, err
	}
	var identity prune.Identity
	if json.Unmarshal([]byte(stored.Data[identityKey]), &identity) != nil {
		identity = prune.Identity{}
	}
	return identity, nil
}

// Save replaces the stored Identity.
func (s StorageIdentity) Save(ctx context.Context, identity prune.Identity) error {
	encoded, err := json.Marshal(identity)
	if err != nil {
		return err
	}
	return s.write(ctx, StorageIdentityName, map[string]string{identityKey: string(encoded)})
}
