package storage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/buildermgr/builder-manager/internal/network"
	"github.com/buildermgr/builder-manager/internal/storage/signing"
)

const (
	// namespaceKeyRetry is how long a server is assumed not to have been upgraded to know namespace keys.
	namespaceKeyRetry = 5 * time.Minute
	maxQuotedBytes    = 512
)

// request can be sent more than once.
type request struct {
	method, url string
	form        *form
}

// statusError is an answer other than 200.
type statusError struct {
	code   int
	header http.Header
	body   []byte
}

func (e *statusError) Error() string {
	text := fmt.Sprintf("storage answered %d %s", e.code, http.StatusText(e.code))
	if len(e.body) == 0 {
		return text
	}
	return fmt.Sprintf("%s: %q", text, e.body)
}

func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.code == code
}

// do sends r with the narrowest key that the server knows, and returns the body of a 200 answer.
func (c *Client) do(ctx context.Context, namespace string, r request) (io.ReadCloser, error) {
	if refused := c.namespaceKeysRefused.Load(); len(c.master) == 0 || (refused != nil && time.Since(*refused) < namespaceKeyRetry) {
		namespace = ""
	}
	body, err := c.send(ctx, namespace, r)
	if namespace == "" || !errors.Is(err, ErrUnauthorized) {
		return body, err
	}
	// Fission before v1.27 knows no namespace keys.
	body, err = c.send(ctx, "", r)
	if err == nil || hasStatus(err, http.StatusNotFound) {
		c.namespaceKeysRefused.Store(new(time.Now()))
	}
	return body, err
}

func (c *Client) send(ctx context.Context, namespace string, r request) (io.ReadCloser, error) {
	ctx, guard := network.GuardStalls(ctx, cmp.Or(c.StallTimeout, DefaultStallTimeout))
	req, err := c.newRequest(ctx, namespace, r, guard)
	if err != nil {
		guard.Release()
		return nil, err
	}
	resp, err := c.http.Do(req) //nolint:bodyclose // closed through the guard
	if err != nil {
		guard.Release()
		return nil, guard.Explain(err)
	}
	body := guard.Reply(resp.Body, 0)
	if resp.StatusCode == http.StatusOK {
		return body, nil
	}
	defer func() { _ = body.Close() }()
	if resp.StatusCode == http.StatusUnauthorized {
		return nil, c.unauthorized()
	}
	quoted, _ := io.ReadAll(io.LimitReader(body, maxQuotedBytes)) // the status matters even if its text is cut short
	if len(quoted) == 0 {
		quoted = fmt.Appendf(nil, "%.*s", maxQuotedBytes, resp.Header.Get(HeaderProblem))
	}
	return nil, &statusError{code: resp.StatusCode, header: resp.Header, body: bytes.TrimSpace(quoted)}
}

func (c *Client) newRequest(ctx context.Context, namespace string, r request, guard *network.StallGuard) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, r.url, nil)
	if err != nil {
		return nil, err
	}
	digest := signing.NoBody()
	if r.form != nil {
		digest = r.form.digest
		r.form.attach(req, guard)
	}
	if len(c.master) == 0 {
		return req, nil
	}
	key, err := signing.DeriveKey(c.master, signing.StorageService, namespace)
	if err != nil {
		return nil, err
	}
	key.Sign(req, digest, time.Now())
	return req, nil
}

func (c *Client) unauthorized() error {
	if len(c.master) == 0 {
		return fmt.Errorf("%w: storage wants signed requests and the manager has no key; give it storage's secret", ErrUnauthorized)
	}
	return fmt.Errorf("%w: check that the manager and storage share one secret, and that their clocks agree within a minute", ErrUnauthorized)
}
