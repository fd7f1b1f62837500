package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

var (
	// ErrUnknownBuild means that the agent holds no build with this id.
	ErrUnknownBuild = errors.New("the agent does not know this build")
	// ErrReleased means that the build was released earlier, and its id is spent.
	ErrReleased = errors.New("the build was released")
	// ErrRefused means that the agent is shutting down, is spent, or is single-use and taken.
	ErrRefused = errors.New("the agent takes no new build")
)

const (
	// replyTimeout is what an agent gets beyond the time that a call is meant to take.
	replyTimeout = 30 * time.Second
	// JSON spends up to six bytes on one of the log.
	maxStatusBytes = 7 * protocol.MaxLogBytes
	maxListBytes   = 1 << 20
	maxErrorBytes  = 512
)

// Agent calls one agent. It is safe for concurrent use.
type Agent struct {
	transport http.RoundTripper
	address   string
	host      string
}

// Submit starts a build and returns once the agent has its source, which is nil
// when req names a URL. A known id is success and runs nothing twice. A broken
// upload leaves no build behind, and an error of source is wrapped in the
// result. A build that fails during the upload gives nil: its Status says why.
func (a *Agent) Submit(ctx context.Context, id string, req protocol.Request, source io.Reader) error {
	if err := errors.Join(protocol.CheckID(id), req.Check()); err != nil {
		return err
	}
	head, err := protocol.EncodeRequest(req)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, req.Limits.FetchTimeout+replyTimeout)
	defer cancel()
	if source == nil {
		return a.do(ctx, http.MethodPut, buildPath(id), bytes.NewReader(head))
	}

	upload := startUpload(ctx, io.MultiReader(bytes.NewReader(head), source))
	err = a.do(ctx, http.MethodPut, buildPath(id), upload.body)
	sourceErr := upload.stop(ctx)
	if err != nil && sourceErr != nil {
		return fmt.Errorf("reading the source: %w", sourceErr)
	}
	if errors.As(err, &transportError{}) {
		// An agent that answers early hangs up, and the reset can overtake its answer.
		if status, statusErr := a.Status(ctx, id, 0); statusErr == nil && status.Phase != protocol.Fetching {
			return nil
		}
	}
	return err
}

// Status answers as soon as the build is Done or Held, and otherwise after wait.
func (a *Agent) Status(ctx context.Context, id string, wait time.Duration) (protocol.Status, error) {
	if err := protocol.CheckID(id); err != nil {
		return protocol.Status{}, err
	}
	wait = max(wait, 0)
	path := fmt.Sprintf("%s?%s=%dms", buildPath(id), protocol.WaitParameter, wait.Milliseconds())
	body, err := a.get(ctx, path, wait, maxStatusBytes)
	if err != nil {
		return protocol.Status{}, err
	}
	status, err := protocol.DecodeStatus(body)
	if err != nil {
		return protocol.Status{}, fmt.Errorf("agent %s: %w", a.address, err)
	}
	return status, nil
}

// CopyLog copies all that the agent has of a build's log.
func (a *Agent) CopyLog(ctx context.Context, id string, to io.Writer) error {
	if err := protocol.CheckID(id); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	response, err := a.send(ctx, http.MethodGet, buildPath(id)+protocol.LogSuffix, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(to, io.LimitReader(response.Body, protocol.MaxWholeLogBytes+3*protocol.MaxLogBytes))
	return err
}

// Resume lets a held build go on.
func (a *Agent) Resume(ctx context.Context, id string) error {
	return a.order(ctx, http.MethodPost, id, protocol.ResumeSuffix)
}

// Release cancels the build if it runs, and deletes its files. An unknown id is success.
func (a *Agent) Release(ctx context.Context, id string) error {
	return a.order(ctx, http.MethodDelete, id, "")
}

func (a *Agent) order(ctx context.Context, method, id, suffix string) error {
	if err := protocol.CheckID(id); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	return a.do(ctx, method, buildPath(id)+suffix, nil)
}

// AwaitClean waits until the last build that ended is cleaned up. An error says why the pod must get no other.
func (a *Agent) AwaitClean(ctx context.Context) error {
	const longestCleanUp = 2 * time.Minute
	body, err := a.get(ctx, protocol.ContainerPath, longestCleanUp, maxListBytes)
	var container protocol.Container
	if err == nil {
		err = json.Unmarshal(body, &container)
	}
	if err == nil && container.Spent != "" {
		err = errors.New(protocol.CleanText(container.Spent, protocol.MaxMessageBytes))
	}
	return err
}

// List gives the ids of the builds that run or wait to be collected.
func (a *Agent) List(ctx context.Context) ([]string, error) {
	body, err := a.get(ctx, protocol.BuildsPath, 0, maxListBytes)
	if err != nil {
		return nil, err
	}
	var ids []string
	if err := json.Unmarshal(body, &ids); err != nil {
		return nil, fmt.Errorf("agent %s: decoding its builds: %w", a.address, err)
	}
	for _, id := range ids {
		if err := protocol.CheckID(id); err != nil {
			return nil, fmt.Errorf("agent %s: %w", a.address, err)
		}
	}
	return ids, nil
}

func buildPath(id string) string { return protocol.BuildsPath + "/" + id }

func (a *Agent) get(ctx context.Context, path string, wait time.Duration, limit int) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, wait+replyTimeout)
	defer cancel()
	response, err := a.send(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if err != nil {
		return nil, transportError{a.address, err}
	}
	if len(body) > limit {
		return nil, fmt.Errorf("agent %s: its reply is past the limit of %d bytes", a.address, limit)
	}
	return body, nil
}

func (a *Agent) do(ctx context.Context, method, path string, body io.Reader) error {
	response, err := a.send(ctx, method, path, body)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// send goes straight to the transport, which follows no redirect.
func (a *Agent) send(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, "https://"+a.host+path, body)
	if err != nil {
		return nil, err
	}
	request.Host = "agent"
	response, err := a.transport.RoundTrip(request)
	if err != nil {
		return nil, transportError{a.address, err}
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusNoContent {
		return response, nil
	}
	defer response.Body.Close()
	if response.StatusCode < http.StatusOK { // the body of a 101 is a raw connection that ignores ctx
		return nil, fmt.Errorf("agent %s answered %d", a.address, response.StatusCode)
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	switch response.StatusCode {
	case protocol.CodeUnknownBuild:
		return nil, ErrUnknownBuild
	case protocol.CodeReleased:
		return nil, ErrReleased
	case protocol.CodeRefused:
		return nil, ErrRefused
	}
	return nil, fmt.Errorf("agent %s answered %d: %q", a.address, response.StatusCode, bytes.TrimSpace(text))
}

// transportError is a call that got no whole answer.
type transportError struct {
	address string
	cause   error
}

func (e transportError) Error() string { return fmt.Sprintf("agent %s: %v", e.address, e.cause) }
func (e transportError) Unwrap() error { return e.cause }
