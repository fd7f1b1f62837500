package runner

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/buildermgr/builder-manager/internal/agent/buildlog"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/archive"
)

// ErrNoArtifact means that the build has not ended with an archive.
var ErrNoArtifact = errors.New("the build has no archive")

// errNotNeeded ends a build that was released while held, as when another's result was taken.
var errNotNeeded = errors.New("the build was released before its command ran")

// Build is one build, running or ended. It is safe for concurrent use.
type Build struct {
	paths  paths
	log    *buildlog.Log
	cancel context.CancelFunc

	received, held, resumed, done, cleaned chan struct{}
	markReceived                           func()
	// artifact may be read once done is closed, and spent once cleaned is.
	artifact *os.File
	spent    error

	mu        sync.Mutex
	status    protocol.Status
	uploadErr error
}

// Start begins a build. After an earlier one, call MakeRoom first. Unless the request names a URL,
// upload gives the source. Its Close is called only to interrupt a Read, and it is not read after Received.
func (r *Runner) Start(id string, request protocol.Request, upload io.ReadCloser) (*Build, error) {
	if err := errors.Join(protocol.CheckID(id), request.Check()); err != nil {
		return nil, err
	}
	if request.Source.URL == "" && upload == nil {
		return nil, errors.New("the request has neither a URL nor a source")
	}
	ctx, cancel := context.WithCancel(context.Background())
	_, _ = io.WriteString(r.Output, buildlog.Started(id))
	b := &Build{
		paths:    pathsIn(r.Dir),
		log:      buildlog.New(r.Output, request.Label, request.Limits.LogBytes, secretValues(request.Inputs)),
		cancel:   cancel,
		received: make(chan struct{}),
		held:     make(chan struct{}),
		resumed:  make(chan struct{}),
		done:     make(chan struct{}),
		cleaned:  make(chan struct{}),
		status:   protocol.Status{Phase: protocol.Fetching},
	}
	if file, err := archive.TempFile(r.Dir); err == nil { // without it, only the excerpt is kept
		b.log.KeepIn(file)
	}
	b.markReceived = sync.OnceFunc(func() { close(b.received) })
	r.latest.Store(b)
	j := &job{Build: b, runner: r, request: request, upload: upload}
	go func() {
		defer close(b.cleaned)
		// The result comes first: removing a large tree takes seconds.
		b.finish(j.run(ctx))
		_, _ = io.WriteString(r.Output, buildlog.Ended(id))
		b.spent = j.cleanUp()
	}()
	return b, nil
}

// Received is closed once the build needs no more of its upload.
func (b *Build) Received() <-chan struct{} { return b.received }

// Held is closed once the build waits for Resume. After that call it is nil, which is never ready.
func (b *Build) Held() <-chan struct{} {
	select {
	case <-b.resumed:
		return nil
	default:
		return b.held
	}
}

// Resume lets a held build go on. Otherwise it does nothing.
func (b *Build) Resume() {
	b.update(func(s *protocol.Status) {
		if s.Held {
			s.Held = false
			close(b.resumed)
		}
	})
}

func (b *Build) hold(ctx context.Context) error {
	b.update(func(s *protocol.Status) { s.Held = true })
	close(b.held)
	select {
	case <-b.resumed:
		return nil
	case <-ctx.Done():
		b.Resume()
		return errNotNeeded
	}
}

// Done is closed once Status is final.
func (b *Build) Done() <-chan struct{} { return b.done }

// UploadError gives the error of an upload that broke. Nothing has run then.
func (b *Build) UploadError() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.uploadErr
}

// Status gives the build's state and log so far.
func (b *Build) Status() protocol.Status {
	b.mu.Lock()
	status := b.status
	b.mu.Unlock()
	status.Log, status.LogCut = b.log.String(), b.log.IsCut()
	return status
}

// WholeLog reads the output so far, until Discard.
func (b *Build) WholeLog() io.Reader { return b.log.Whole() }

func (b *Build) hasEnded() bool {
	select {
	case <-b.done:
		return true
	default:
		return false
	}
}

// Artifact reads the deployment archive, until Discard.
func (b *Build) Artifact() (*io.SectionReader, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.status.Artifact == nil {
		return nil, ErrNoArtifact
	}
	return io.NewSectionReader(b.artifact, 0, b.status.Artifact.Size), nil
}

// Discard cancels the build, and returns once its processes and files are gone.
func (b *Build) Discard() {
	b.cancel()
	<-b.cleaned
	b.log.Close()
	_ = b.artifact.Close() // which may be nil, or closed
}

func (b *Build) update(change func(*protocol.Status)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.status)
}

// finish publishes the outcome. A build without an archive or an error is unchanged.
func (b *Build) finish(artifact *protocol.Artifact, err error) {
	var failure *protocol.Failure
	switch {
	case errors.Is(err, errNotNeeded):
		failure = classify(context.Canceled)
		b.log.Announce("ended without running the command")
	case err != nil:
		failure = classify(err)
		failure.Message = protocol.CleanText(b.log.Mask(failure.Message), protocol.MaxMessageBytes)
		b.log.Announce("failed: " + failure.Message)
	case artifact == nil:
		b.log.Announce("the source is unchanged")
	default:
		b.log.Announce("succeeded")
	}
	b.update(func(s *protocol.Status) {
		s.Phase, s.Artifact, s.Failure, s.Unchanged = protocol.Done, artifact, failure, artifact == nil && failure == nil
	})
	close(b.done)
	b.markReceived()
}

const diskAdvice = "give the builder more ephemeral storage"

func classify(err error) *protocol.Failure {
	var failure *protocol.Failure
	switch {
	case errors.As(err, &failure):
		return failure
	case isDiskFull(err):
		return protocol.Failf(protocol.BuilderDiskFull, "the builder's disk is full (%v): %s", err, diskAdvice)
	case errors.Is(err, context.Canceled):
		return protocol.Failf(protocol.AgentError, "the build was cancelled")
	}
	return protocol.Failf(protocol.AgentError, "the builder's agent could not go on: %s", strings.ReplaceAll(err.Error(), "\n", "; "))
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func secretValues(inputs []protocol.Input) [][]byte {
	var values [][]byte
	for _, input := range inputs {
		if input.Secret {
			values = append(values, input.Value)
		}
	}
	return values
}
