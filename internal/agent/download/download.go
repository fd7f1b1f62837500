// Package download opens a source URL. Its errors are *protocol.Failure, and
// hold neither the user information nor the query of any URL.
package download

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/network"
)

const (
	maxRedirects   = 50 // as curl
	mostWaits      = 5
	connectTimeout = 30 * time.Second
	// answerTimeout allows for hosts that make an archive on demand.
	answerTimeout  = 2 * time.Minute
	maxHeaderBytes = 256 << 10
)

// quoted matches what net/http cites from a peer or a setting: a bad Location, a bad proxy address.
var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// Options say how to reach the host.
type Options struct {
	Proxy httpproxy.Config
	// CABundle is trusted beside the image's roots, if it has any.
	CABundle []byte
	// Netrc is the text of a .netrc, or empty.
	Netrc string
	// Notef, unless nil, tells of a wait.
	Notef func(format string, args ...any)
}

// File is a download under way.
type File struct {
	// Name is the last element of the URL's path.
	Name string
	// Size is the declared length, or -1.
	Size int64
	// Encoding is what the server says of the bytes.
	Encoding Encoding

	body  io.ReadCloser
	shown string
}

// Open requests address, following redirects.
func Open(ctx context.Context, address string, options Options) (*File, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSpace(address), nil)
	if err != nil {
		return nil, protocol.Failf(protocol.SourceInvalid, "the source URL is malformed: check it, and percent-encode special characters")
	}
	if !isWeb(request.URL) {
		return nil, protocol.Failf(protocol.SourceInvalid, "the source URL must start with http:// or https:// and name a host")
	}
	shown := show(request.URL)
	request.Header.Set("User-Agent", "builder-manager")
	request.Header.Set("Accept", "*/*")
	response, err := get(newClient(request.URL, options), request, options)
	if err != nil {
		return nil, explain(shown, err)
	}
	if err := checkStatus(shown, response.StatusCode); err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	file := &File{Size: response.ContentLength, Encoding: encodingOf(response.Header), body: response.Body, shown: shown}
	_, file.Name = path.Split(request.URL.Path)
	return file, nil
}

// get waits as long as a busy host asks, while that fits the time for the download.
func get(web *http.Client, request *http.Request, options Options) (*http.Response, error) {
	ctx := request.Context()
	for waits := 0; ; waits++ {
		response, err := web.Do(request)
		if err != nil || response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
			return response, err
		}
		again := network.RetryTime(response.Header.Get("Retry-After"), time.Now())
		if again.IsZero() || waits == mostWaits {
			return response, nil
		}
		_ = response.Body.Close()
		wait := time.Until(again).Round(time.Second)
		if deadline, limited := ctx.Deadline(); limited && again.After(deadline) { // a retry would come too early as well
			return nil, protocol.Failf(protocol.DeadlineExceeded,
				"%s asks for a wait of %s, which is past the time limit for a source: request a rebuild after that", show(request.URL), wait)
		}
		if options.Notef != nil {
			options.Notef("the source's host is busy, and asks for a wait of %s", wait)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Until(again)):
		}
	}
}

func (f *File) Read(p []byte) (int, error) {
	n, err := f.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = explain(f.shown, err)
	}
	return n, err
}

// Close ends the download.
func (f *File) Close() error { return f.body.Close() }

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" }

func show(u *url.URL) string {
	// An unescaped '/', '?' or '#' in a password leaves it in other parts of the URL.
	if u.User == nil && u.Port() != "" && strings.Contains(u.String(), "@") {
		return "the source URL"
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

func newClient(first *url.URL, options Options) *http.Client {
	cookies, _ := cookiejar.New(nil)            // which never fails
	roots, _ := network.Roots(options.CABundle) // a certificate that is then not trusted says so
	proxy := options.Proxy.ProxyFunc()
	return &http.Client{
		CheckRedirect: checkRedirect, Jar: cookies,
		Transport: logins{first: first, netrc: readNetrc(options.Netrc), next: &http.Transport{
			Proxy:                  func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
			DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSClientConfig:        &tls.Config{RootCAs: roots},
			TLSHandshakeTimeout:    connectTimeout,
			ResponseHeaderTimeout:  answerTimeout,
			MaxResponseHeaderBytes: maxHeaderBytes,
			DisableKeepAlives:      true,
			DisableCompression:     true, // the checksum is of the bytes as they are served
		}},
	}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	next.Header.Del("Referer") // it would hand a signed query to the next host
	switch {
	case len(via) > maxRedirects:
		return protocol.Failf(protocol.SourceInvalid,
			"%s redirects more than %d times: use the archive's direct address", show(via[0].URL), maxRedirects)
	case !isWeb(next.URL):
		return protocol.Failf(protocol.SourceInvalid,
			"%s redirects to an address that is not http or https: use the archive's direct address", show(via[0].URL))
	}
	return nil
}

func checkStatus(shown string, code int) error {
	reason, advice := protocol.SourceNotFound, "check the URL, and that it needs no login and has not expired"
	switch {
	case code == http.StatusOK, code == http.StatusNonAuthoritativeInfo:
		return nil
	case code == http.StatusRequestTimeout, code == http.StatusTooManyRequests, code >= http.StatusInternalServerError:
		reason, advice = protocol.SourceUnreachable, "the host is busy or in trouble"
	case code < http.StatusBadRequest:
		reason, advice = protocol.SourceInvalid, "that is not a file; use the archive's direct address"
	}
	return protocol.Failf(reason, "%s answered %d %s: %s", shown, code, http.StatusText(code), advice)
}

func explain(shown string, err error) error {
	var failure *protocol.Failure
	if errors.As(err, &failure) {
		return failure
	}
	var withURL *url.Error
	if errors.As(err, &withURL) {
		err = withURL.Err
	}
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(err, &certificate):
		return protocol.Failf(protocol.SourceInvalid,
			"the certificate of %s is not trusted (%v): mend it, or add its authority to the builders' CA bundle", shown, certificate.Err)
	case errors.Is(err, http.ErrSchemeMismatch):
		return protocol.Failf(protocol.SourceInvalid, "%s does not speak TLS: check the URL's scheme and port", shown)
	}
	return protocol.Failf(protocol.SourceUnreachable,
		"cannot download %s (%s): check that the builder pod can reach the host", shown, quoted.ReplaceAllString(err.Error(), `"…"`))
}
