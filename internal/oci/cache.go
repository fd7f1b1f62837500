package oci

import (
	"bytes"
	"io"
	"net/http"
	"path"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"k8s.io/utils/lru"
)

const (
	maxCacheBytes          = 16 << 20
	maxCachedDocumentBytes = 256 << 10
	// cacheEntryBytes is charged for each entry's key and bookkeeping.
	cacheEntryBytes = 1 << 10
)

// documents caches manifests and configs for the whole process, because registries count each GET of a manifest as a pull.
var documents = newDocumentCache(maxCacheBytes)

// documentKey includes the repository and the credentials, so a document goes only to a client that could read it from the registry.
type documentKey struct {
	client clientKey
	digest string
}

type document struct {
	mediaType string
	content   []byte
}

func (d document) size() int { return cacheEntryBytes + len(d.mediaType) + cap(d.content) }

// documentCache is an LRU cache that is bounded in bytes.
type documentCache struct {
	maxBytes int
	entries  *lru.Cache

	mu        sync.Mutex
	usedBytes int
}

func newDocumentCache(maxBytes int) *documentCache {
	c := &documentCache{maxBytes: maxBytes}
	c.entries = lru.NewWithEvictionFunc(0, func(_ lru.Key, evicted any) { c.usedBytes -= evicted.(document).size() })
	return c
}

func (c *documentCache) get(key documentKey) (document, bool) {
	value, found := c.entries.Get(key)
	if !found {
		return document{}, false
	}
	return value.(document), true
}

func (c *documentCache) add(key documentKey, value document) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, value)
	c.usedBytes += value.size()
	for c.usedBytes > c.maxBytes {
		c.entries.RemoveOldest()
	}
}

// cachingTransport serves GET requests from documents, but only for the digests that were passed to enableCaching.
// Other requests must reach the registry, since they test whether it still has a manifest.
type cachingTransport struct {
	next    http.RoundTripper
	key     clientKey
	digests sync.Map
}

func (t *cachingTransport) enableCaching(digest v1.Hash) { t.digests.Store(digest.String(), true) }

func (t *cachingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	key := documentKey{client: t.key, digest: path.Base(getOriginalRequest(request).URL.Path)}
	_, isCacheable := t.digests.Load(key.digest)
	if !isCacheable || request.Method != http.MethodGet {
		return t.next.RoundTrip(request)
	}
	if cached, found := documents.get(key); found {
		return &http.Response{
			StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {cached.mediaType}}, Request: request,
			Body: io.NopCloser(bytes.NewReader(cached.content)), ContentLength: int64(len(cached.content)),
		}, nil
	}
	response, err := t.next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, maxCachedDocumentBytes))
	if err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	if hashOf(content).String() == key.digest { // false for a larger document, which was truncated
		documents.add(key, document{mediaType: response.Header.Get("Content-Type"), content: content})
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(content), response.Body), response.Body}
	return response, nil
}
