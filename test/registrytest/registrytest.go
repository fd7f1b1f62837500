// Package registrytest serves an in-memory registry on loopback, which records requests and lets a spec replace responses.
package registrytest

import (
	"context"
	"crypto/rand"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/test/gittest"
)

// Registry uses plain HTTP, needs no credentials, and has no referrers API.
type Registry struct {
	// Host is host:port.
	Host    string
	handler http.Handler

	mu          sync.Mutex
	requests    []string
	pattern     *regexp.Regexp
	interceptor http.HandlerFunc
}

// Start starts a Registry that stops with the current spec or container.
func Start() *Registry {
	r := &Registry{handler: registry.New(registry.Logger(log.New(io.Discard, "", 0)))}
	server := httptest.NewServer(r)
	DeferCleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.Host = server.Listener.Addr().String()
	return r
}

func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	line := request.Method + " " + request.URL.Path
	handler := r.handler
	r.mu.Lock()
	r.requests = append(r.requests, line)
	if r.interceptor != nil && r.pattern.MatchString(line) {
		handler = r.interceptor
	}
	r.mu.Unlock()
	handler.ServeHTTP(w, request)
}

// Intercept gives handler the requests whose "METHOD /path" matches the regular expression pattern. It replaces the previous handler.
func (r *Registry) Intercept(pattern string, handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pattern = regexp.MustCompile(pattern)
	r.interceptor = handler
}

// StopIntercepting undoes Intercept.
func (r *Registry) StopIntercepting() { r.Intercept("", nil) }

// ListRequests returns the "METHOD /path" of each request since ClearRequests that matches the regular expression pattern.
func (r *Registry) ListRequests(pattern string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	expression := regexp.MustCompile(pattern)
	var matches []string
	for _, line := range r.requests {
		if expression.MatchString(line) {
			matches = append(matches, line)
		}
	}
	return matches
}

// ClearRequests empties the list of requests.
func (r *Registry) ClearRequests() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests = nil
}

// NewRepository returns a unique repository name, since the operator's caches and rate limits outlive a spec.
func (r *Registry) NewRepository(prefix string) string {
	return r.Host + "/" + prefix + "-" + strings.ToLower(rand.Text()[:8])
}

// NewConfig returns the default settings, changed so that the operator may use the registry.
func (r *Registry) NewConfig() *config.Config {
	settings := config.Defaults()
	settings.CABundleFile = ""
	settings.Hosts = gittest.Loopback()
	settings.Registry.InsecureHosts = []string{r.Host}
	return &settings
}

// Access lets package oci use the registry.
func (r *Registry) Access() oci.Access {
	return oci.Access{InsecureHosts: []string{r.Host}, Hosts: gittest.Loopback()}
}

// Push stores artifact under the tag image, and returns its digest.
func (r *Registry) Push(ctx context.Context, image string, artifact oci.Artifact) string {
	GinkgoHelper()
	Expect(remote.Push(gittest.Must(name.NewTag(image)), artifact, remote.WithContext(ctx))).To(Succeed())
	return gittest.Must(artifact.Digest()).String()
}

// Delete removes the manifest that image names by digest. Its tags stay.
func (r *Registry) Delete(ctx context.Context, image string) {
	GinkgoHelper()
	Expect(remote.Delete(gittest.Must(name.NewDigest(image)), remote.WithContext(ctx))).To(Succeed())
}

// ReadProvenance returns the statements of the image that is named by digest.
func (r *Registry) ReadProvenance(ctx context.Context, image string) []oci.Provenance {
	GinkgoHelper()
	_, digest, _ := strings.Cut(image, "@")
	return gittest.Must(oci.ReadProvenance(ctx, oci.TrimReference(image), digest, r.Access()))
}

// RespondWith returns a handler that sends statusCode, with the header Retry-After unless retryAfter is empty.
func RespondWith(statusCode int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if retryAfter != "" {
			w.Header().Set("Retry-After", retryAfter)
		}
		w.WriteHeader(statusCode)
	}
}

// Hang is a handler that sends no response until the client disconnects.
func Hang(_ http.ResponseWriter, request *http.Request) {
	_, _ = io.Copy(io.Discard, request.Body) // the server notices a disconnect only after the body
	<-request.Context().Done()
}
