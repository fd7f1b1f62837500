package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
)

// Web makes other requests than Git's own to a repository's server, under the same rules for hosts and credentials.
type Web struct{ session *httpSession }

// Web connects only when it is used. The caller closes it.
func (c *Client) Web(remote Remote) (*Web, error) {
	s, err := c.newHTTPSession(remote)
	return &Web{s}, err
}

// Close ends its connections.
func (w *Web) Close() { w.session.close() }

func (w *Web) do(ctx context.Context, method, address string, header http.Header, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return nil, unsupported(w.session.remote.URL, "the server gave a malformed address")
	}
	maps.Copy(request.Header, header)
	request.Header.Set("User-Agent", userAgent)
	response, err := (&http.Client{Transport: w.session, CheckRedirect: w.session.checkRedirect}).Do(request)
	if err != nil {
		return nil, connectionError(ctx, w.session.remote.URL, err)
	}
	return response, nil
}

// PostJSON gives the status code, and the start of the reply. header may be nil.
func (w *Web) PostJSON(ctx context.Context, address, mediaType string, header http.Header, content any,
) (code int, reply []byte, err error) {
	const mostBytes = 4 << 20
	body, err := json.Marshal(content)
	if err != nil {
		return 0, nil, err
	}
	all := http.Header{"Content-Type": {mediaType}, "Accept": {mediaType}}
	maps.Copy(all, header)
	response, err := w.do(ctx, http.MethodPost, address, all, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if response.Request.Method != http.MethodPost { // a redirect has made it a GET, which stores nothing
		return response.Request.Response.StatusCode, nil, nil
	}
	reply, err = io.ReadAll(io.LimitReader(response.Body, mostBytes))
	return response.StatusCode, reply, err
}
