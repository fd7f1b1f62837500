package oci

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/buildermgr/builder-manager/internal/network"
)

const (
	// maxDocumentBytes is the size of manifest that the distribution specification asks registries to accept.
	maxDocumentBytes = 4 << 20
	answerTimeout    = 2 * time.Minute
)

// session is one call's use of one repository.
type session struct {
	options []remote.Option
	guard   *guard
	// cache is the outermost transport, and guard the innermost.
	cache     *cachingTransport
	auth      authn.Authenticator
	anonymous bool
	secrets   []string
	close     func()
}

// clientKey identifies a repository together with the credentials that are sent to it.
type clientKey struct {
	repository      string
	credentialsHash [sha256.Size]byte
}

func (a Access) open(ctx context.Context, repo name.Repository) (*session, error) {
	login, err := a.login(ctx, repo)
	if err != nil {
		return nil, err
	}
	base := a.Hosts.Transport()
	base.ResponseHeaderTimeout = answerTimeout
	roots, allRead := network.Roots(a.CABundle)
	if !allRead {
		return nil, refuse(ErrInvalid, "the operator's CA bundle holds no certificate in PEM form")
	}
	base.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}

	ctx, cancel := context.WithCancel(ctx)
	s := &session{
		guard:     &guard{next: base, plainHosts: a.InsecureHosts},
		anonymous: login == authn.AuthConfig{},
		secrets: slices.DeleteFunc([]string{login.Auth, login.Password, login.IdentityToken, login.RegistryToken},
			func(secret string) bool { return secret == "" }),
		close: func() { cancel(); base.CloseIdleConnections() },
	}
	if s.auth = authn.Anonymous; !s.anonymous {
		s.auth = authn.FromConfig(login)
	}
	key := clientKey{repository: repo.Name(), credentialsHash: sha256.Sum256(fmt.Appendf(nil, "%q", login))}
	s.cache = &cachingTransport{next: rateLimitTransport{next: s.guard, key: key}, key: key}
	s.options = []remote.Option{
		remote.WithContext(ctx), remote.WithTransport(s.cache), remote.WithAuth(s.auth), remote.WithUserAgent("builder-manager"),
		// Callers have their own, longer, retries.
		remote.WithRetryBackoff(remote.Backoff{Duration: 100 * time.Millisecond, Factor: 1, Steps: 2}),
	}
	puller, err := remote.NewPuller(s.options...)
	if err != nil {
		s.close()
		return nil, err
	}
	s.options = append(s.options, remote.Reuse(puller)) // so that all reads share one token
	return s, nil
}

// reusePusher makes the session's later writes share one token, and the record of what they have uploaded.
func (s *session) reusePusher() error {
	pusher, err := remote.NewPusher(s.options...)
	if err != nil {
		return err
	}
	s.options = append(s.options, remote.Reuse(pusher))
	return nil
}

// guard sees every request. It keeps them off plain HTTP, which go-containerregistry
// would use for any private address, and bounds the answers that are held in memory.
type guard struct {
	next       http.RoundTripper
	plainHosts []string
	anyPlain   bool
	// answered is set once anything but the opening probe got an answer.
	answered atomic.Bool
}

var blobPath = regexp.MustCompile(`/blobs/sha(256|512):[0-9a-f]+$`)

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	plainAllowed := g.anyPlain || listsHost(g.plainHosts, request.URL.Host)
	probe := request.URL.Path == "/v2/" && request.Response == nil
	if request.URL.Scheme != "https" && !plainAllowed {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		if probe { // the failure of the probe over HTTPS is the one that counts
			return nil, errors.New("not tried")
		}
		return nil, plainRefused(request.URL.Host)
	}
	response, err := g.next.RoundTrip(request)
	if header, ok := errors.AsType[tls.RecordHeaderError](err); ok && string(header.RecordHeader[:]) == "HTTP/" && !plainAllowed {
		return nil, plainRefused(request.URL.Host)
	}
	if err != nil {
		return nil, err
	}
	if !probe {
		g.answered.Store(true)
	}
	response.Body = download{response.Body}
	if response.StatusCode >= http.StatusMultipleChoices || !blobPath.MatchString(getOriginalRequest(request).URL.Path) {
		response.Body = &meter{ReadCloser: response.Body, left: new(int64(maxDocumentBytes)),
			overflow: refuse(ErrTooLarge, "the registry sent a manifest or token of more than %d bytes", maxDocumentBytes)}
	}
	return response, nil
}

// getOriginalRequest returns the request that started a chain of redirects.
func getOriginalRequest(request *http.Request) *http.Request {
	for request.Response != nil {
		request = request.Response.Request
	}
	return request
}

func plainRefused(host string) error {
	return refuse(ErrInvalid, "%s would be reached over plain HTTP; serve it over TLS, or list it in PACKAGE_REGISTRY_INSECURE_HOSTS", host)
}

// download tells a connection that ends early from content that does.
type download struct{ io.ReadCloser }

func (d download) Read(buffer []byte) (int, error) {
	count, err := d.ReadCloser.Read(buffer)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the download broke off")
	}
	return count, err
}

// meter fails with overflow once more was read than is left. Meters that are read in turn can share that allowance.
type meter struct {
	io.ReadCloser
	left     *int64
	overflow error
}

func (m *meter) Read(buffer []byte) (int, error) {
	count, err := m.ReadCloser.Read(buffer)
	if *m.left -= int64(count); *m.left < 0 {
		return 0, m.overflow
	}
	return count, err
}
