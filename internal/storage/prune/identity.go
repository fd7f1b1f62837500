package prune

import (
	"context"
	"crypto/rand"

	"github.com/buildermgr/builder-manager/internal/storage"
)

// Identity is the in-cluster state from which the mark on the cluster's archives is derived. The zero value is that of a new install.
type Identity struct {
	// Suffix is empty until the cluster has had to replace its identity.
	Suffix string `json:"suffix,omitempty"`
	// Heartbeat is the latest one that this cluster has written to the bucket, or was about to.
	Heartbeat storage.Heartbeat `json:"heartbeat"`
}

// Name returns the identity with which the cluster's archives are marked. clusterUID is the UID of the namespace kube-system.
func (i Identity) Name(clusterUID string) string { return clusterUID + i.Suffix }

// IdentityState stores the Identity in the cluster.
type IdentityState interface {
	Load(ctx context.Context) (Identity, error)
	Save(ctx context.Context, identity Identity) error
}

// IdentityRecords is the part of storage.Client that VerifyIdentity needs.
type IdentityRecords interface {
	GetIdentity(ctx context.Context, cluster string) (*storage.IdentityRecord, error)
	PutHeartbeat(ctx context.Context, cluster string, heartbeat storage.Heartbeat) error
	RetireIdentity(ctx context.Context, cluster string) error
}

// VerifyIdentity returns an identity name that no other cluster is known to use with the bucket, and whether it has replaced the last one.
//
// A clone of the cluster has the same UIDs and the same state, so only their histories differ. Each call writes a new heartbeat to
// state and then to the bucket. A heartbeat in the bucket that this cluster did not write proves that a copy exists. The identity is then
// retired, which makes every copy replace it. Nobody deletes the archives that it marks, since any of the copies may reference them.
func VerifyIdentity(ctx context.Context, clusterUID string, state IdentityState, records IdentityRecords) (string, bool, error) {
	identity, err := state.Load(ctx)
	if err != nil {
		return "", false, err
	}
	record, err := records.GetIdentity(ctx, identity.Name(clusterUID))
	if err != nil {
		return "", false, err
	}
	if record == nil { // a volume is not shared
		return identity.Name(clusterUID), false, nil
	}
	// The bucket is behind state after a crash between the two writes, or if it was restored from a copy.
	isOwnHeartbeat := record.Heartbeat == identity.Heartbeat || record.Heartbeat.Sequence < identity.Heartbeat.Sequence
	isShared := record.Retired || !isOwnHeartbeat
	if isShared {
		err = records.RetireIdentity(ctx, identity.Name(clusterUID))
		if err != nil {
			return "", false, err
		}
		identity = Identity{Suffix: "-" + rand.Text()}
	}
	identity.Heartbeat = storage.Heartbeat{Sequence: identity.Heartbeat.Sequence + 1, Nonce: rand.Text()}
	err = state.Save(ctx, identity)
	if err != nil {
		return "", false, err
	}
	err = records.PutHeartbeat(ctx, identity.Name(clusterUID), identity.Heartbeat)
	if err != nil {
		return "", false, err
	}
	return identity.Name(clusterUID), isShared, nil
}
