package storage

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
)

// IdentityPath reads and writes the IdentityRecord of the identity in the query parameter "cluster". Fission has no such path.
const IdentityPath = "/v1/identity"

// Heartbeat is one write by a cluster to its IdentityRecord.
type Heartbeat struct {
	// Sequence grows with each write. It is 0 before the first.
	Sequence uint64 `json:"sequence"`
	// Nonce differs between two clusters that write the same Sequence.
	Nonce string `json:"nonce"`
}

// IdentityRecord is what a bucket stores about an identity with which archives are marked.
type IdentityRecord struct {
	Heartbeat Heartbeat `json:"heartbeat"`
	// Retired is permanent. It means that several clusters have used the identity, so none may delete its archives.
	Retired bool `json:"retired"`
}

// GetIdentity returns the record of cluster. It is zero if the bucket has none, and nil if the service stores archives on a volume.
func (c *Client) GetIdentity(ctx context.Context, cluster string) (*IdentityRecord, error) {
	return get[*IdentityRecord](ctx, c, IdentityPath+"?"+url.Values{"cluster": {cluster}}.Encode(), "read the cluster's identity record")
}

// PutHeartbeat replaces the Heartbeat in the record of cluster.
func (c *Client) PutHeartbeat(ctx context.Context, cluster string, heartbeat Heartbeat) error {
	return c.writeIdentity(ctx, http.MethodPut, url.Values{
		"cluster": {cluster}, "sequence": {strconv.FormatUint(heartbeat.Sequence, 10)}, "nonce": {heartbeat.Nonce},
	})
}

// RetireIdentity sets Retired in the record of cluster.
func (c *Client) RetireIdentity(ctx context.Context, cluster string) error {
	return c.writeIdentity(ctx, http.MethodDelete, url.Values{"cluster": {cluster}})
}

func (c *Client) writeIdentity(ctx context.Context, method string, query url.Values) error {
	body, err := c.do(ctx, "", request{method: method, url: c.BaseURL() + IdentityPath + "?" + query.Encode()})
	if err != nil {
		return fmt.Errorf("write the cluster's identity record: %w", err)
	}
	return body.Close()
}
