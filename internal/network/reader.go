package network

import (
	"errors"
	"io"
	"sync/atomic"
)

// WatchedReader tells whether a copy failed because of its source. Err may be called while another goroutine reads.
type WatchedReader struct {
	io.Reader
	failure atomic.Pointer[error]
}

func (r *WatchedReader) Read(buffer []byte) (int, error) {
	count, err := r.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure.Store(&err)
	}
	return count, err
}

// Err is the error with which the source failed, or nil.
func (r *WatchedReader) Err() error {
	if failure := r.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}
