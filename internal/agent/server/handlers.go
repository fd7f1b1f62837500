package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

func (r *registry) routes() http.Handler {
	const build = protocol.BuildsPath + "/{id}"
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+protocol.BuildsPath, func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, r.list()) })
	mux.Handle("PUT "+build, buildHandler(r.handleSubmit))
	mux.Handle("GET "+build, buildHandler(r.handleStatus))
	mux.Handle("GET "+build+protocol.ArtifactSuffix, buildHandler(r.handleArtifact))
	mux.Handle("GET "+build+protocol.LogSuffix, buildHandler(r.handleLog))
	mux.Handle("POST "+build+protocol.ResumeSuffix, buildHandler(r.handleResume))
	mux.Handle("DELETE "+build, buildHandler(r.handleRelease))
	mux.HandleFunc("GET "+protocol.ContainerPath, r.handleContainer)
	return mux
}

// buildHandler serves a route with an id. It gives an error only before it has written.
type buildHandler func(w http.ResponseWriter, req *http.Request, id string) error

func (h buildHandler) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	id := req.PathValue("id")
	err := protocol.CheckID(id)
	if err == nil {
		err = h(w, req, id)
	}
	switch {
	case err == nil:
	case errors.Is(err, errUnknown):
		http.Error(w, err.Error(), protocol.CodeUnknownBuild)
	case errors.Is(err, errReleased):
		http.Error(w, err.Error(), protocol.CodeReleased)
	case errors.Is(err, errRefused):
		http.Error(w, err.Error(), protocol.CodeRefused)
	default:
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

func (r *registry) handleSubmit(w http.ResponseWriter, req *http.Request, id string) error {
	body := newUpload(w, req)
	defer body.finish()
	request, err := protocol.DecodeRequest(body)
	if err != nil {
		return err
	}
	for {
		e, started, err := r.admit(id, request, body)
		if err != nil {
			return err
		}
		<-e.Received()
		if e.UploadError() == nil {
			_, err := r.find(id)
			return err
		}
		r.drop(e)
		if started {
			return fmt.Errorf("the upload broke: %w", e.UploadError())
		}
		// An earlier upload of this build broke, so this one takes its place.
	}
}

func (r *registry) handleStatus(w http.ResponseWriter, req *http.Request, id string) error {
	var wait time.Duration
	e, err := r.find(id)
	if text := req.URL.Query().Get(protocol.WaitParameter); err == nil && text != "" {
		wait, err = time.ParseDuration(text)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(req.Context(), wait)
	defer cancel()
	select {
	case <-e.Done():
	case <-e.Held():
	case <-ctx.Done():
	}
	// Read before the checks, so that the end of a released or broken build is never taken for its result.
	status := e.Status()
	if _, err := r.find(id); err != nil {
		return err
	}
	if e.UploadError() != nil {
		return errUnknown
	}
	writeJSON(w, status)
	return nil
}

func (r *registry) handleResume(w http.ResponseWriter, _ *http.Request, id string) error {
	e, err := r.find(id)
	if err != nil {
		return err
	}
	e.Resume()
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (r *registry) handleArtifact(w http.ResponseWriter, _ *http.Request, id string) error {
	e, err := r.find(id)
	if err != nil {
		return err
	}
	artifact, err := e.Artifact()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.FormatInt(artifact.Size(), 10))
	_, _ = io.Copy(w, artifact) // the client sees a short body
	return nil
}

func (r *registry) handleLog(w http.ResponseWriter, _ *http.Request, id string) error {
	e, err := r.find(id)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = io.Copy(w, e.WholeLog()) // the client sees a short body
	return nil
}

func (r *registry) handleContainer(w http.ResponseWriter, _ *http.Request) {
	var container protocol.Container
	if err := r.runner.Spent(); err != nil {
		container.Spent = err.Error()
	}
	writeJSON(w, container)
}

func (r *registry) handleRelease(w http.ResponseWriter, _ *http.Request, id string) error {
	r.release(id)
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func writeJSON[T protocol.Status | protocol.Container | []string](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}
