// Package server is an archive store on a volume or in an S3 bucket. It has the API and the signing of
// Fission's StorageSvc, so Fission's CLI and function pods work against it unchanged.
package server

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/buildermgr/builder-manager/internal/storage"
)

// DefaultMaxArchiveBytes is the cap on one archive unless Config sets another.
const DefaultMaxArchiveBytes = 2048 << 20

const (
	defaultStallTimeout = time.Minute
	// maxCapBytes keeps sums of sizes far from overflow.
	maxCapBytes = 1 << 50
)

// Config describes a Server. Only Dir is required.
type Config struct {
	// Dir holds the archives, or with a Bucket the uploads in progress. One server at a time may use it.
	Dir string
	// Bucket, if set, holds the archives. Any number of servers may share it.
	Bucket *Bucket
	// Cluster is marked in the name of each new archive, so that no other cluster prunes it.
	Cluster string
	// Masters are the secrets whose keys are accepted. With none, every request is.
	Masters [][]byte
	// Capacity, if set, is the most that Dir may hold, where that is less than its volume has room for.
	Capacity int64
	// MaxArchiveBytes caps one archive.
	MaxArchiveBytes int64
	// StallTimeout drops a client that neither sends nor takes a byte for that long. The default is a minute.
	StallTimeout time.Duration
	Log          *slog.Logger
}

// Server is the store's http.Handler.
type Server struct {
	backend           backend
	cluster, instance string
	masters           [][]byte
	maxBytes          int64
	stallTimeout      time.Duration
	log               *slog.Logger
}

// New opens the store in cfg.Dir and removes what unfinished uploads left there.
func New(cfg Config) (*Server, error) {
	switch {
	case cfg.Dir == "":
		return nil, errors.New("storage needs a directory")
	case cfg.MaxArchiveBytes < 0 || cfg.MaxArchiveBytes > maxCapBytes:
		return nil, fmt.Errorf("the archive cap of %d bytes is out of range", cfg.MaxArchiveBytes)
	case slices.ContainsFunc(cfg.Masters, func(master []byte) bool { return len(master) == 0 }):
		return nil, errors.New("a storage secret is empty")
	}
	disk, err := openDisk(cfg.Dir, cfg.Capacity)
	if err != nil {
		return nil, fmt.Errorf("prepare the storage directory, which must be writable: %w", err)
	}
	var store backend = disk
	if cfg.Bucket != nil {
		if store, err = openBucket(cfg.Bucket, disk); err != nil {
			return nil, err
		}
	}
	return &Server{
		backend:      store,
		cluster:      cfg.Cluster,
		instance:     rand.Text(),
		masters:      slices.Clone(cfg.Masters),
		maxBytes:     cmp.Or(cfg.MaxArchiveBytes, DefaultMaxArchiveBytes),
		stallTimeout: cmp.Or(cfg.StallTimeout, defaultStallTimeout),
		log:          cmp.Or(cfg.Log, slog.Default()),
	}, nil
}

// ServeHTTP answers one request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	conn := pace(w, r, s.stallTimeout)
	conn.Header().Set("X-Content-Type-Options", "nosniff")
	if err := s.route(conn, r); err != nil {
		s.fail(conn, r, err)
	}
}

func (s *Server) route(conn *pacedConn, r *http.Request) error {
	if r.URL.Path == storage.HealthPath {
		s.describe(conn)
		return nil
	}
	isReport := r.URL.Path == storage.InventoryPath || r.URL.Path == storage.SpacePath
	if r.URL.Path != storage.ArchivePath && r.URL.Path != storage.IdentityPath && !isReport {
		return refuse(http.StatusNotFound, "no such path")
	}
	if r.Method == http.MethodPost && r.URL.Path == storage.ArchivePath {
		return s.upload(conn, r)
	}
	body, err := s.openBody(conn, r, framingBytes)
	if err != nil {
		return err
	}
	scope, err := body.authenticate()
	if err != nil {
		return err
	}
	if isReport {
		return s.report(conn, r, scope)
	}
	if r.URL.Path == storage.IdentityPath {
		return s.serveIdentity(conn, r, scope)
	}
	return s.serveArchives(conn, r, scope)
}

// describe answers with a storage.ServerInfo.
func (s *Server) describe(w http.ResponseWriter) {
	w.Header().Set(storage.HeaderInstance, s.instance)
	if bucket, ok := s.backend.(*bucketStore); ok {
		w.Header().Set(storage.HeaderBucket, bucket.location)
		if bucket.moved.Load() {
			w.Header().Set(storage.HeaderMovedTo, bucket.location)
		}
	}
	w.WriteHeader(http.StatusOK)
}

func (s *Server) serveArchives(conn *pacedConn, r *http.Request, scope string) error {
	if r.Method == http.MethodHead && !r.URL.Query().Has("id") { // how the manager asks for our health
		if err := s.backend.check(r.Context()); err != nil {
			return err
		}
	}
	switch {
	case r.Method == http.MethodGet && !r.URL.Query().Has("id"):
		return s.list(conn, r, scope)
	case r.Method == http.MethodGet, r.Method == http.MethodHead:
		return s.download(conn, r, scope)
	case r.Method == http.MethodDelete:
		return s.delete(conn, r, scope)
	default:
		conn.Header().Set("Allow", "GET, HEAD, POST, DELETE")
		return refuse(http.StatusMethodNotAllowed, "method not allowed")
	}
}

// refusal is an error that is the caller's, with the status that says so.
type refusal struct {
	status int
	reason string
}

func (r *refusal) Error() string { return r.reason }

func refuse(status int, reason string) error { return &refusal{status: status, reason: reason} }

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	if r.ContentLength != 0 {
		w.Header().Set("Connection", "close") // answer now, without waiting for the rest of the body
	}
	refused, ok := errors.AsType[*refusal](err)
	switch {
	case ok && refused.status == http.StatusUnauthorized:
		s.log.Warn("Refused a request", "method", r.Method, "from", r.RemoteAddr, "reason", err)
		w.WriteHeader(refused.status)
	case ok:
		http.Error(w, refused.reason, refused.status)
	case errors.Is(err, errBucket):
		s.log.Error("The bucket failed", "method", r.Method, "error", err)
		w.Header().Set(storage.HeaderProblem, strings.Trim(strconv.QuoteToASCII(err.Error()), `"`)) // an answer to HEAD has no body
		http.Error(w, err.Error(), http.StatusBadGateway)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		s.log.Error("The volume is full", "error", err)
		http.Error(w, "the storage volume is full; enlarge it or delete unused packages", http.StatusInsufficientStorage)
	default:
		s.log.Error("The volume failed", "method", r.Method, "error", err)
		http.Error(w, "the storage volume failed; see the storage pod's log", http.StatusInternalServerError)
	}
}
