package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strconv"

	"github.com/minio/minio-go/v7"

	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// The two fields of a storage.IdentityRecord are separate objects, so that a concurrent heartbeat cannot undo a retirement.
const heartbeatObject, retiredObject = "heartbeat.json", "retired.json"

// serveIdentity handles storage.IdentityPath.
func (s *Server) serveIdentity(w http.ResponseWriter, r *http.Request, scope string) error {
	query := r.URL.Query()
	cluster := query.Get("cluster")
	if scope != "" {
		return refuse(http.StatusForbidden, "identity records require the key of all namespaces")
	}
	if cluster == "" {
		return refuse(http.StatusBadRequest, "the cluster parameter is missing")
	}
	bucket, isBucket := s.backend.(*bucketStore)
	switch {
	case !isBucket && r.Method == http.MethodGet:
		return reply[*storage.IdentityRecord](w, nil)
	case !isBucket:
		return refuse(http.StatusConflict, "a volume stores no identity records")
	case r.Method == http.MethodGet:
		record, err := bucket.readIdentity(r.Context(), cluster)
		if err != nil {
			return err
		}
		return reply(w, record)
	case r.Method == http.MethodPut:
		sequence, err := strconv.ParseUint(query.Get("sequence"), 10, 64)
		if err != nil {
			return refuse(http.StatusBadRequest, "the sequence parameter is not an unsigned integer")
		}
		return bucket.writeIdentityObject(r.Context(), cluster, heartbeatObject, storage.Heartbeat{Sequence: sequence, Nonce: query.Get("nonce")})
	case r.Method == http.MethodDelete:
		return bucket.writeIdentityObject(r.Context(), cluster, retiredObject, true)
	default:
		w.Header().Set("Allow", "GET, PUT, DELETE")
		return refuse(http.StatusMethodNotAllowed, "method not allowed")
	}
}

func (b *bucketStore) getIdentityKey(cluster, object string) string {
	return b.prefix + "identities/" + digest.Of(cluster) + "/" + object
}

func (b *bucketStore) readIdentity(ctx context.Context, cluster string) (*storage.IdentityRecord, error) {
	record := &storage.IdentityRecord{}
	err := b.readIdentityObject(ctx, cluster, heartbeatObject, &record.Heartbeat)
	if err != nil {
		return nil, err
	}
	return record, b.readIdentityObject(ctx, cluster, retiredObject, &record.Retired)
}

// readIdentityObject leaves value unchanged if the object does not exist.
func (b *bucketStore) readIdentityObject(ctx context.Context, cluster, object string, value any) error {
	const maxObjectBytes = 1 << 20
	key := b.getIdentityKey(cluster, object)
	content, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, key, minio.GetObjectOptions{})
	err = b.fault(err)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	err = json.NewDecoder(io.LimitReader(content, maxObjectBytes)).Decode(value)
	if err != nil {
		return b.fault(fmt.Errorf("decoding %s: %w", key, err))
	}
	return nil
}

func (b *bucketStore) writeIdentityObject(ctx context.Context, cluster, object string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	_, err = b.client.PutObject(ctx, b.name, b.getIdentityKey(cluster, object), bytes.NewReader(content), int64(len(content)),
		minio.PutObjectOptions{ContentType: "application/json"})
	return b.fault(err)
}
