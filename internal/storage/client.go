package storage

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// DefaultStallTimeout is the StallTimeout of a new Client.
	DefaultStallTimeout = 30 * time.Second
	// maxListBytes has room for about two million ids.
	maxListBytes = 256 << 20
)

// Client talks to one storage service. It is safe for concurrent use.
type Client struct {
	// StallTimeout ends a request on which nothing moves. It does not limit a transfer's total time.
	// Set it before the first request.
	StallTimeout time.Duration
	// MakeRoom, if set, is called when an upload finds no room. If it reports that it freed some, the upload is tried once more.
	MakeRoom func(ctx context.Context, namespace string, bytes int64) (freed bool)

	base   *url.URL
	master []byte
	http   *http.Client
	// namespaceKeysRefused is when the server last took the master-derived key after refusing a namespace key.
	namespaceKeysRefused atomic.Pointer[time.Time]
}

// NewClient returns a client of the storage at baseURL. Without a master it signs nothing.
// It uses no proxy and follows no redirect, so a signature reaches no other host.
func NewClient(baseURL string, master []byte) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(strings.TrimSpace(baseURL), "/"))
	if err != nil {
		return nil, fmt.Errorf("read the storage URL: %w", err)
	}
	if (base.Scheme != "http" && base.Scheme != "https") || base.Hostname() == "" || base.User != nil || strings.ContainsAny(baseURL, "?#") {
		return nil, fmt.Errorf("storage URL %q must have the form http[s]://host[:port][/path]", base.Redacted())
	}
	return &Client{StallTimeout: DefaultStallTimeout, base: base, master: bytes.Clone(master), http: newHTTPClient()}, nil
}

// BaseURL returns the storage's URL, without a trailing slash.
func (c *Client) BaseURL() string { return c.base.String() }

// Download opens an archive on behalf of namespace. An empty namespace reaches every archive.
func (c *Client) Download(ctx context.Context, namespace, id string) (io.ReadCloser, error) {
	body, err := c.read(ctx, http.MethodGet, namespace, id)
	if err != nil {
		return nil, fmt.Errorf("download archive %q: %w", id, err)
	}
	return body, nil
}

// Exists reports whether Download would find the archive: another namespace's archive does not exist.
func (c *Client) Exists(ctx context.Context, namespace, id string) (bool, error) {
	body, err := c.read(ctx, http.MethodHead, namespace, id)
	if errors.Is(err, ErrNotFound) { // Fission answers HEAD so for any error of its backend
		body, err = c.read(ctx, http.MethodGet, namespace, id)
	}
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("look for archive %q: %w", id, err)
	}
	return true, body.Close()
}

func (c *Client) read(ctx context.Context, method, namespace, id string) (io.ReadCloser, error) {
	if !MayRead(namespace, id) {
		return nil, ErrNotFound
	}
	body, err := c.do(ctx, namespace, request{method: method, url: c.URL(id)})
	if hasStatus(err, http.StatusNotFound) {
		return nil, ErrNotFound
	}
	return body, err
}

// Delete removes an archive of any namespace. It returns ErrNotFound if there is none.
func (c *Client) Delete(ctx context.Context, id string) error {
	body, err := c.read(ctx, http.MethodDelete, "", id)
	if hasStatus(err, http.StatusBadRequest) {
		// The API has one status for an unknown id and for some faults of the backend.
		if exists, lookErr := c.Exists(ctx, "", id); lookErr == nil && !exists {
			err = ErrNotFound
		}
	}
	if err != nil {
		return fmt.Errorf("delete archive %q: %w", id, err)
	}
	return body.Close()
}

// List returns the ids of all archives.
func (c *Client) List(ctx context.Context) ([]string, error) {
	return get[[]string](ctx, c, ArchivePath, "list archives")
}

// Inventory describes all archives of our own service.
func (c *Client) Inventory(ctx context.Context) (Inventory, error) {
	return get[Inventory](ctx, c, InventoryPath, "list archives")
}

// Space is the use of our own service's volume. It is nil for a bucket.
func (c *Client) Space(ctx context.Context) (*Space, error) {
	return get[*Space](ctx, c, SpacePath, "ask for free space")
}

type reply interface {
	[]string | UploadReply | Inventory | *Space | *IdentityRecord
}

func get[T reply](ctx context.Context, c *Client, path, doing string) (value T, err error) {
	body, err := c.do(ctx, "", request{method: http.MethodGet, url: c.BaseURL() + path})
	if err == nil {
		value, err = decodeReply[T](body, maxListBytes)
	}
	if err != nil {
		return value, fmt.Errorf("%s: %w", doing, err)
	}
	return value, nil
}

// Health returns nil if storage answers and accepts the client's key. It reads no archive.
func (c *Client) Health(ctx context.Context) error {
	body, err := c.do(ctx, "", request{method: http.MethodGet, url: c.BaseURL() + HealthPath})
	if err != nil {
		return fmt.Errorf("check storage at %s: %w", c.base, err)
	}
	_ = body.Close()
	// The missing id is noticed only after the signature has been accepted.
	body, err = c.do(ctx, "", request{method: http.MethodHead, url: c.BaseURL() + ArchivePath})
	if hasStatus(err, http.StatusBadRequest) {
		return nil
	}
	if err == nil {
		_ = body.Close()
		err = errors.New("it does not answer like a storage service; check the URL")
	}
	return fmt.Errorf("check storage at %s: %w", c.base, err)
}

// Info is zero without an answer.
func (c *Client) Info(ctx context.Context) ServerInfo {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.BaseURL()+HealthPath, nil)
	if err != nil {
		return ServerInfo{}
	}
	response, err := c.http.Do(request)
	if err != nil {
		return ServerInfo{}
	}
	defer response.Body.Close()
	header := response.Header
	return ServerInfo{Instance: header.Get(HeaderInstance), Bucket: header.Get(HeaderBucket), MovedTo: header.Get(HeaderMovedTo)}
}

func decodeReply[T reply](body io.ReadCloser, limit int64) (value T, err error) {
	defer func() { _ = body.Close() }()
	if err := json.NewDecoder(io.LimitReader(body, limit)).Decode(&value); err != nil {
		return value, fmt.Errorf("read storage's reply: %w", err)
	}
	return value, nil
}
