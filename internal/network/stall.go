package network

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

// ErrStalled means that a peer sent or took too little for too long.
var ErrStalled = errors.New("the peer stopped responding")

// settleBytes is how much a server is expected to make durable in one timeout, after it has the whole upload.
const settleBytes = 128 << 20

// StallGuard cancels one request once nothing has moved for a timeout. It does not limit the request's total time.
type StallGuard struct {
	timeout  time.Duration
	timer    *time.Timer
	cancel   context.CancelCauseFunc
	stalled  atomic.Pointer[error]
	answered atomic.Bool
}

// GuardStalls gives the context for the request. Call Release, or close what Reply gives.
func GuardStalls(ctx context.Context, timeout time.Duration) (context.Context, *StallGuard) {
	ctx, cancel := context.WithCancelCause(ctx)
	g := &StallGuard{timeout: timeout, cancel: cancel}
	g.timer = time.AfterFunc(timeout, func() {
		err := fmt.Errorf("%w: too little moved for %s", ErrStalled, timeout)
		g.stalled.Store(&err)
		cancel(err)
	})
	return ctx, g
}

// Release ends the request.
func (g *StallGuard) Release() {
	g.answered.Store(true)
	g.timer.Stop()
	g.cancel(nil)
}

// Explain keeps a stall from looking like the caller's own cancellation.
func (g *StallGuard) Explain(err error) error {
	if stalled := g.stalled.Load(); err != nil && !errors.Is(err, io.EOF) && stalled != nil {
		return *stalled
	}
	return err
}

// Upload counts each read of a request's body as progress: the transport reads only after it has sent what it had.
func (g *StallGuard) Upload(body io.Reader, length int64) io.Reader {
	return &guardedUpload{body: body, guard: g, length: length}
}

// Reply guards a response's body. With a pace above zero, a trickle of fewer bytes a second counts as a stall too.
func (g *StallGuard) Reply(body io.ReadCloser, pace int) io.ReadCloser {
	g.answered.Store(true)
	g.timer.Stop()
	return &guardedReply{body: body, guard: g, pace: pace, left: g.timeout}
}

type guardedUpload struct {
	body         io.Reader
	guard        *StallGuard
	length, sent int64
}

func (u *guardedUpload) Read(p []byte) (int, error) {
	n, err := u.body.Read(p)
	u.sent += int64(n)
	wait := u.guard.timeout
	if u.sent >= u.length {
		wait += time.Duration(float64(wait) * float64(u.length) / settleBytes)
	}
	if !u.guard.answered.Load() {
		u.guard.timer.Reset(wait)
	}
	return n, err
}

// guardedReply runs the clock only during a read, so a slow caller is not taken for a stalled peer.
type guardedReply struct {
	body  io.ReadCloser
	guard *StallGuard
	pace  int
	// left falls while the peer is waited for, and each byte gives some back.
	left time.Duration
}

func (r *guardedReply) Read(p []byte) (int, error) {
	started := time.Now()
	r.guard.timer.Reset(r.left)
	n, err := r.body.Read(p)
	if r.guard.timer.Stop(); r.pace > 0 {
		r.left = min(r.guard.timeout, r.left-time.Since(started)+time.Duration(n)*time.Second/time.Duration(r.pace))
	}
	return n, r.guard.Explain(err)
}

func (r *guardedReply) Close() error {
	defer r.guard.Release()
	return r.body.Close()
}
