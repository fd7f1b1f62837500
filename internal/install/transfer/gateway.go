package transfer

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// atOnce bounds a namespace's transfers, and so its share of the manager's disk. More wait.
const atOnce = 2

// Gateway serves ArchiveTransfers.
type Gateway struct {
	// Client reads from the cache, and Live from the API server.
	Client   client.Client
	Live     client.Reader
	Logins   login.Reader
	Platform *platform.Platform
	// Elected is closed once this replica leads. Only the leader knows the storage.
	Elected  <-chan struct{}
	MaxBytes int64
	Timeout  time.Duration

	turns sync.Map
}

// Server answers on address.
func (g *Gateway) Server(address string) *http.Server {
	mux := http.NewServeMux()
	mux.Handle(routePrefix+"{namespace}/{name}", g)
	return &http.Server{
		Addr: address, Handler: mux, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: g.Timeout, WriteTimeout: 2 * g.Timeout, IdleTimeout: time.Minute,
	}
}

// Refusal says why a transfer cannot be made, or is empty.
func (g *Gateway) Refusal(ctx context.Context, ticket *v1alpha1.ArchiveTransfer) string {
	spec := &ticket.Spec
	switch {
	case spec.UploadBytes > g.MaxBytes:
		return fmt.Sprintf("The archive has %d bytes, and BUILDERMGR_MAX_ARCHIVE_SIZE is %d.", spec.UploadBytes, g.MaxBytes)
	case spec.UploadBytes > 0:
		return g.Platform.State().ObstacleFor(ticket.Namespace).Message
	case spec.DownloadBuild > 0:
		if err := g.probe(ctx, ticket); err != nil {
			return err.Error()
		}
	}
	return ""
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case <-g.Elected:
	default:
		http.Error(w, "this replica of the operator does not lead", CodeNotLeading)
		return
	}
	ticket := &v1alpha1.ArchiveTransfer{}
	err := g.Client.Get(r.Context(), types.NamespacedName{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}, ticket)
	presented := Digest(r.Header.Get(TokenHeader))
	// One answer for all of these, so that it tells a stranger nothing.
	const unknown = "there is no such transfer: it was used, has expired, or has another token"
	if err != nil || subtle.ConstantTimeCompare([]byte(presented), []byte(ticket.Spec.TokenSHA256)) != 1 ||
		time.Since(ticket.CreationTimestamp.Time) > Lifetime || ticket.DeletionTimestamp != nil {
		http.Error(w, unknown, http.StatusForbidden)
		return
	}
	entry, _ := g.turns.LoadOrStore(ticket.Namespace, make(chan struct{}, atOnce))
	turns := entry.(chan struct{})
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-r.Context().Done():
		return
	}
	if err := g.Client.Delete(r.Context(), ticket, client.Preconditions{UID: &ticket.UID}); err != nil {
		http.Error(w, unknown, http.StatusForbidden)
		return
	}
	if err := g.move(w, r, ticket); err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	}
}

func (g *Gateway) move(w http.ResponseWriter, r *http.Request, ticket *v1alpha1.ArchiveTransfer) error {
	if refusal := g.Refusal(r.Context(), ticket); refusal != "" {
		return errors.New(refusal)
	}
	if ticket.Spec.DownloadPackage != "" {
		return g.download(r.Context(), w, ticket)
	}
	stored, err := g.upload(r.Context(), ticket, r.Body)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(stored)
}

// upload spools the archive, since signing needs its hash before the first byte is sent.
func (g *Gateway) upload(ctx context.Context, ticket *v1alpha1.ArchiveTransfer, body io.Reader) (fissionv1.Archive, error) {
	size := ticket.Spec.UploadBytes
	file, err := archive.TempFile("")
	if err != nil {
		return fissionv1.Archive{}, fmt.Errorf("the operator has no room for the archive: %w", err)
	}
	defer file.Close()
	hash := sha256.New()
	if received, err := io.Copy(io.MultiWriter(file, hash), io.LimitReader(body, size+1)); err != nil || received != size {
		return fissionv1.Archive{}, errors.Join(fmt.Errorf("the upload does not have the %d bytes that were declared", size), err)
	}
	store := g.Platform.State().Storage
	if store == nil {
		return fissionv1.Archive{}, errors.New("storage has gone away during the upload")
	}
	url, err := store.Upload(ctx, ticket.Namespace, storage.SourcesOf(ticket.Spec.UploadPackage), file, size)
	return fissionv1.URLArchive(url, hex.EncodeToString(hash.Sum(nil))), err
}
