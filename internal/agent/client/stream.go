package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/network"
)

const (
	maxArtifactBytes = 64 << 30
	// minBytesPerSecond is the pace that an artifact must keep, so that a trickle cannot hold the caller.
	minBytesPerSecond = 64 << 10
	// lastReadTimeout is how long Submit waits for a read of the source that is under way.
	lastReadTimeout = 5 * time.Second
)

// Artifact streams the deployment archive. The stream fails if it stalls or
// ends short of the length that the agent declared. The caller applies its own
// size limit, and closes the stream.
func (a *Agent) Artifact(ctx context.Context, id string) (io.ReadCloser, error) {
	if err := protocol.CheckID(id); err != nil {
		return nil, err
	}
	ctx, guard := network.GuardStalls(ctx, replyTimeout)
	response, err := a.send(ctx, http.MethodGet, buildPath(id)+protocol.ArtifactSuffix, nil)
	if err != nil {
		guard.Release()
		return nil, guard.Explain(err)
	}
	if response.ContentLength < 0 || response.ContentLength > maxArtifactBytes {
		guard.Release()
		_ = response.Body.Close()
		return nil, fmt.Errorf("agent %s declared an archive of %d bytes", a.address, response.ContentLength)
	}
	return guard.Reply(response.Body, minBytesPerSecond), nil
}

// upload stands between the caller's reader and the transport, which would
// otherwise hang on a stalled reader and read on after an early answer.
type upload struct {
	body   *io.PipeReader
	done   chan error
	unhook func() bool
}

func startUpload(ctx context.Context, source io.Reader) *upload {
	body, writer := io.Pipe()
	u := &upload{body: body, done: make(chan error, 1)}
	u.unhook = context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, source)
		writer.CloseWithError(err)
		u.done <- err
	}()
	return u
}

// stop ends the upload and gives the source's own error, if it had one.
func (u *upload) stop(ctx context.Context) error {
	u.unhook()
	_ = u.body.Close()
	select {
	case err := <-u.done:
		if !errors.Is(err, io.ErrClosedPipe) {
			return err
		}
	case <-ctx.Done():
	case <-time.After(lastReadTimeout):
	}
	return nil
}
