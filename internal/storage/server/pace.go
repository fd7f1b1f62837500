package server

import (
	"io"
	"net/http"
	"time"
)

// pacedConn reads a request and writes its answer with a deadline for each step
// instead of one for the whole, so a slow transfer lives and a stalled one does not.
type pacedConn struct {
	http.ResponseWriter
	control *http.ResponseController
	body    io.Reader
	timeout time.Duration
	hasBody bool
}

func pace(w http.ResponseWriter, r *http.Request, timeout time.Duration) *pacedConn {
	conn := &pacedConn{
		ResponseWriter: w,
		control:        http.NewResponseController(w),
		body:           r.Body,
		timeout:        timeout,
		hasBody:        r.ContentLength != 0,
	}
	conn.extendRead() // net/http reads on in a body that the handler leaves alone
	return conn
}

// Setting a deadline fails only on a broken connection, which the next read or write reports.
func (c *pacedConn) extendRead() {
	if c.hasBody {
		_ = c.control.SetReadDeadline(time.Now().Add(c.timeout))
	}
}

func (c *pacedConn) extendWrite() { _ = c.control.SetWriteDeadline(time.Now().Add(c.timeout)) }

func (c *pacedConn) Read(p []byte) (int, error) {
	c.extendRead()
	n, err := c.body.Read(p)
	if err != nil {
		c.hasBody = false
	}
	return n, err
}

func (c *pacedConn) WriteHeader(status int) {
	c.extendWrite()
	c.ResponseWriter.WriteHeader(status)
}

func (c *pacedConn) Write(p []byte) (int, error) {
	c.extendWrite()
	return c.ResponseWriter.Write(p)
}
