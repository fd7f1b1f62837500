package server

import (
	"errors"
	"io"
	"net/http"
	"os"
	"sync"
	"time"
)

const (
	// stallTimeout breaks a silent upload, so that a new leader can repeat it.
	stallTimeout = time.Minute
	// lingerTimeout lets an early answer reach a client that is still sending.
	lingerTimeout = time.Second
)

// upload is a request's body whose Read can be interrupted by Close.
type upload struct {
	body       io.Reader
	header     http.Header
	connection *http.ResponseController

	mu               sync.Mutex
	complete, closed bool
}

func newUpload(w http.ResponseWriter, req *http.Request) *upload {
	return &upload{body: req.Body, header: w.Header(), connection: http.NewResponseController(w)}
}

func (u *upload) Read(p []byte) (int, error) {
	if err := u.beginRead(); err != nil {
		return 0, err
	}
	n, err := u.body.Read(p)
	if errors.Is(err, io.EOF) {
		u.mu.Lock()
		u.complete = true
		u.mu.Unlock()
	}
	return n, err
}

func (u *upload) beginRead() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case u.complete:
		return io.EOF
	case u.closed:
		return os.ErrClosed
	}
	return u.connection.SetReadDeadline(time.Now().Add(stallTimeout))
}

func (u *upload) Close() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.complete || u.closed {
		return nil
	}
	u.closed = true
	return u.connection.SetReadDeadline(time.Now())
}

// finish keeps net/http from waiting for the rest of the body before it answers.
func (u *upload) finish() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.complete || u.closed {
		u.header.Set("Connection", "close")
		_ = u.connection.SetReadDeadline(time.Now().Add(lingerTimeout))
	}
	u.closed = true
}
