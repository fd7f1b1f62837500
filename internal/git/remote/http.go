package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/network"
	"github.com/buildermgr/builder-manager/internal/version"
)

const (
	refsPath      = "/info/refs"
	service       = "git-upload-pack"
	mostRedirects = 5
)

type httpSession struct {
	remote Remote
	// base is the repository's address, after redirects.
	base string
	// trusted presents the client certificate.
	anonymous, trusted *http.Transport
	body               io.Closer
	// authorized says whether the last request carried credentials.
	authorized bool
}

// userAgent has the prefix without which some servers do not serve Git.
var userAgent = "git/builder-manager-" + version.Version

func (c *Client) connectHTTP(_ context.Context, remote Remote) (session, error) {
	return c.newHTTPSession(remote)
}

func (c *Client) newHTTPSession(remote Remote) (*httpSession, error) {
	bundle, _ := os.ReadFile(c.CABundleFile) // which need not exist
	roots, _ := network.Roots(bundle, []byte(remote.Credentials.ca))
	certificates, err := remote.Credentials.clientCertificates()
	if err != nil {
		return nil, err
	}
	s := &httpSession{
		remote: remote, base: remote.URL.String(), anonymous: c.Hosts.Transport(), trusted: c.Hosts.Transport(), body: http.NoBody,
	}
	s.anonymous.TLSClientConfig = &tls.Config{RootCAs: roots}
	s.trusted.TLSClientConfig = &tls.Config{RootCAs: roots, Certificates: certificates}
	return s, nil
}

// RoundTrip decides on credentials anew for each hop of a redirect.
func (s *httpSession) RoundTrip(request *http.Request) (*http.Response, error) {
	to := request.URL
	server := URL{Host: strings.ToLower(to.Hostname()), Port: cmp.Or(to.Port(), defaultPorts[to.Scheme])}
	s.authorized = false
	if !s.remote.Credentials.hosts.Lists(server) || to.Scheme != schemeHTTPS && !s.remote.AllowHTTPCredentials {
		return s.anonymous.RoundTrip(request)
	}
	if value := s.remote.Credentials.authorization(s.remote.URL); value != "" && request.Header.Get("Authorization") == "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", value)
		s.authorized = true
	}
	return s.trusted.RoundTrip(request)
}

func (s *httpSession) checkRedirect(next *http.Request, earlier []*http.Request) error {
	switch {
	case len(earlier) > mostRedirects:
		return unsupported(s.remote.URL, "the server redirects without end")
	case earlier[len(earlier)-1].URL.Scheme == schemeHTTPS && next.URL.Scheme != schemeHTTPS:
		return unsupported(s.remote.URL, "the server redirects from HTTPS to an unencrypted address")
	}
	return nil
}

func (s *httpSession) do(ctx context.Context, method, suffix string, body []byte) (*http.Response, error) {
	_ = s.body.Close()
	request, err := http.NewRequestWithContext(ctx, method, s.base+suffix, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", userAgent)
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/x-"+service+"-request")
		request.Header.Set("Accept", "application/x-"+service+"-result")
	}
	response, err := (&http.Client{Transport: s, CheckRedirect: s.checkRedirect}).Do(request)
	if err != nil {
		return nil, connectionError(ctx, s.remote.URL, err)
	}
	s.body = response.Body
	return response, s.statusError(response)
}

// statusError quotes no body, so that a tenant cannot read other servers of the cluster through it.
func (s *httpSession) statusError(response *http.Response) error {
	address, code := s.remote.URL, response.StatusCode
	retryAfter := response.Header.Get("Retry-After")
	switch {
	case code == http.StatusOK:
		return nil
	case code == http.StatusTooManyRequests, retryAfter != "" && (code == http.StatusForbidden || code == http.StatusServiceUnavailable):
		limited := cause.Errorf(v1alpha1.RateLimitedReason, "%s limits requests (HTTP %d), so checks pause. If this lasts, raise spec.interval.",
			address.Host, code)
		limited.RetryAt = network.RetryTime(retryAfter, time.Now())
		return limited
	case (code == http.StatusUnauthorized || code == http.StatusForbidden) && s.authorized:
		return cause.Errorf(v1alpha1.AuthenticationFailedReason,
			"%s refused the credentials (HTTP %d). Check that they are current and may read the repository.", address, code)
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return cause.Errorf(v1alpha1.AuthenticationFailedReason, "%s needs credentials (HTTP %d), or does not exist. "+
			"They are sent only from the Secret of authSecretRef, over HTTPS, and if its annotation %s lists %s.",
			address, code, v1alpha1.GitHostsAnnotation, response.Request.URL.Hostname())
	case code == http.StatusNotFound || code == http.StatusGone:
		return cause.Errorf(v1alpha1.RepositoryNotFoundReason, "%s does not exist, or the credentials may not read it (HTTP %d).", address, code)
	case code >= http.StatusInternalServerError || code == http.StatusRequestTimeout:
		return cause.Errorf(v1alpha1.ServerUnavailableReason, "%s answered HTTP %d.", address, code)
	}
	return unsupported(address, "the server answered HTTP "+strconv.Itoa(code)+" to a request of Git's smart protocol")
}

func (s *httpSession) advertisement(ctx context.Context) (io.Reader, error) {
	response, err := s.do(ctx, http.MethodGet, refsPath+"?service="+service, nil) //nolint:bodyclose // the session closes it
	if err != nil {
		return nil, err
	}
	switch kind := response.Header.Get("Content-Type"); {
	case strings.HasPrefix(kind, "text/html"):
		return nil, unsupported(s.remote.URL, "it answers with a web page, perhaps to sign in. Give the address that git clone takes")
	case !strings.HasPrefix(kind, "application/x-"+service+"-advertisement"):
		return nil, unsupported(s.remote.URL, `the server does not speak Git's smart HTTP protocol, and the "dumb" one is not supported`)
	}
	final := *response.Request.URL
	final.RawQuery, final.Fragment = "", ""
	if base, found := strings.CutSuffix(final.String(), refsPath); found {
		s.base = base
	}
	return response.Body, nil
}

func (s *httpSession) request(ctx context.Context, body []byte) (io.Reader, error) {
	response, err := s.do(ctx, http.MethodPost, "/"+service, body) //nolint:bodyclose // the session closes it
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

func (s *httpSession) explain(ctx context.Context, err error) error {
	if errors.Is(err, pktline.ErrInvalidPktLen) {
		return unsupported(s.remote.URL, "the server's answer is cut short, or is not in Git's protocol")
	}
	return connectionError(ctx, s.remote.URL, err)
}

func (s *httpSession) close() {
	_ = s.body.Close()
	s.anonymous.CloseIdleConnections()
	s.trusted.CloseIdleConnections()
}
