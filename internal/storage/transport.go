package storage

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	earlyAnswerWait = time.Second
	// idleTimeout is below the server's, so that an upload does not start on a connection that is being closed.
	idleTimeout  = 30 * time.Second
	maxIdleConns = 32
)

func newHTTPClient() *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:            dial,
			DisableCompression:     true,
			IdleConnTimeout:        idleTimeout,
			MaxIdleConnsPerHost:    maxIdleConns,
			MaxResponseHeaderBytes: 64 << 10,
			TLSHandshakeTimeout:    DefaultStallTimeout,
		},
	}
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: DefaultStallTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &patientConn{Conn: conn, closed: make(chan struct{})}, nil
}

// patientConn holds back a write error for a moment. A server that refuses an upload may answer and
// close while the body is still being sent, and net/http reports whichever it notices first.
type patientConn struct {
	net.Conn
	closed chan struct{}
	once   sync.Once
}

func (c *patientConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	if err != nil {
		select {
		case <-c.closed:
		case <-time.After(earlyAnswerWait):
		}
	}
	return n, err
}

func (c *patientConn) Close() error {
	c.once.Do(func() { close(c.closed) })
	return c.Conn.Close()
}
