package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"strconv"

	"github.com/buildermgr/builder-manager/internal/storage"
)

const notFound = "archive not found"

// requested returns the archive that r asks for. Another namespace's looks like one that does not exist.
func requested(r *http.Request, scope string) (name, error) {
	if !r.URL.Query().Has("id") {
		return name{}, refuse(http.StatusBadRequest, "the id parameter is missing")
	}
	archive, ok := parseID(r.URL.Query().Get("id"))
	if !ok {
		return name{}, fs.ErrNotExist
	}
	if !archive.visibleTo(scope) {
		return name{}, refuse(http.StatusNotFound, notFound)
	}
	return archive, nil
}

// missingAs gives a missing archive the status that the API has for it, which differs by method.
func missingAs(status int, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return refuse(status, notFound)
	}
	return err
}

func (s *Server) download(w http.ResponseWriter, r *http.Request, scope string) error {
	archive, err := requested(r, scope)
	if err != nil {
		return missingAs(http.StatusNotFound, err)
	}
	content, size, err := s.backend.open(r.Context(), archive)
	if err != nil {
		return missingAs(http.StatusNotFound, err)
	}
	defer func() { _ = content.Close() }()

	w.Header().Set("X-Fission-Storagetype", "local")
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10)) // lets the client notice a transfer that is cut short
	w.WriteHeader(http.StatusOK)
	if r.Method == http.MethodHead {
		return nil
	}
	if _, err := io.Copy(w, content); err != nil {
		s.log.Warn("A download was cut short", "id", archive.id(), "error", err)
	}
	return nil
}

func (s *Server) delete(w http.ResponseWriter, r *http.Request, scope string) error {
	archive, err := requested(r, scope)
	if err == nil {
		err = s.backend.remove(r.Context(), archive)
	}
	if err != nil {
		return missingAs(http.StatusBadRequest, err)
	}
	s.log.Info("Deleted an archive", "id", archive.id())
	w.WriteHeader(http.StatusOK)
	return nil
}

func (s *Server) list(w http.ResponseWriter, r *http.Request, scope string) error {
	archives, err := s.backend.list(r.Context())
	if err != nil {
		return err
	}
	ids := []string{}
	for archive := range archives {
		if scope == "" || archive.namespace == scope {
			ids = append(ids, archive.id())
		}
	}
	slices.Sort(ids)
	return reply(w, ids)
}

// report answers the manager's questions about all namespaces.
func (s *Server) report(w http.ResponseWriter, r *http.Request, scope string) error {
	if scope != "" || r.Method != http.MethodGet {
		return refuse(http.StatusForbidden, "this takes a GET, with the key of all namespaces")
	}
	var inventory storage.Inventory
	if r.URL.Path == storage.InventoryPath {
		archives, err := s.backend.list(r.Context())
		if err != nil {
			return err
		}
		for archive, details := range archives {
			inventory.Archives = append(inventory.Archives, storage.Stored{ID: archive.id(), Bytes: details.bytes, Written: details.written})
		}
	}
	space, err := s.backend.space(0)
	if err != nil {
		return err
	}
	if inventory.Space = space; r.URL.Path == storage.SpacePath {
		return reply(w, space)
	}
	return reply(w, inventory)
}

type replyBody interface {
	[]string | storage.UploadReply | storage.Inventory | *storage.Space | *storage.IdentityRecord
}

func reply[T replyBody](w http.ResponseWriter, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	// Copied in pieces, so that each has its own deadline. A caller that has gone cannot be told.
	_, _ = io.Copy(w, io.LimitReader(bytes.NewReader(text), int64(len(text))))
	return nil
}
