package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/history"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// locate finds the archive or the log that a transfer asks for. The cache may not have the build that the caller has just seen.
func (g *Gateway) locate(ctx context.Context, ticket *v1alpha1.ArchiveTransfer) (fissionv1.Archive, error) {
	pkg, spec := &fissionv1.Package{}, &ticket.Spec
	err := g.Live.Get(ctx, types.NamespacedName{Namespace: ticket.Namespace, Name: spec.DownloadPackage}, pkg)
	if err != nil || spec.DownloadBuild == 0 {
		return pkg.Spec.Deployment, err
	}
	if record, _ := plan.RecordOf(pkg); !spec.DownloadLog {
		if kept, found := record.ArchiveOf(spec.DownloadBuild); found {
			return kept.Archive, nil
		}
	}
	builds := &v1alpha1.PackageBuildList{}
	err = g.Live.List(ctx, builds, client.InNamespace(pkg.Namespace), client.MatchingLabels{v1alpha1.PackageUIDLabel: string(pkg.UID)},
		client.Limit(2*history.Kept))
	for _, build := range builds.Items {
		if build.Spec.Attempt == spec.DownloadBuild && spec.DownloadLog {
			return fissionv1.Archive{URL: build.Status.LogURL}, nil
		} else if build.Spec.Attempt == spec.DownloadBuild {
			return fissionv1.Archive{URL: build.Status.ArchiveURL}, nil
		}
	}
	return fissionv1.Archive{}, cmp.Or(err, fmt.Errorf("the history has no build %d", spec.DownloadBuild))
}

var errGone = errors.New(Gone)

func (g *Gateway) probe(ctx context.Context, ticket *v1alpha1.ArchiveTransfer) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second) // it holds a worker
	defer cancel()
	found, err := g.locate(ctx, ticket)
	if err != nil || found.OCI != nil {
		return err
	}
	store, id := g.Platform.State().Locate(found.URL)
	if store == nil {
		return errGone
	}
	if exists, err := store.Exists(ctx, ticket.Namespace, id); err != nil || !exists {
		return cmp.Or(err, errGone)
	}
	return nil
}

// open gives an archive that is an image as a tar of its files.
func (g *Gateway) open(ctx context.Context, ticket *v1alpha1.ArchiveTransfer) (io.ReadCloser, error) {
	found, err := g.locate(ctx, ticket)
	if err != nil {
		return nil, err
	}
	if found.OCI != nil {
		return g.Logins.PullArchive(ctx, ticket.Namespace, found.OCI)
	}
	store, id := g.Platform.State().Locate(found.URL)
	if store == nil {
		return nil, errors.New("the archive is not in the cluster's storage: fetch it from spec.deployment.url")
	}
	body, err := store.Download(ctx, ticket.Namespace, id)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, errors.New("storage no longer has the archive: rebuild the Package")
	}
	return body, err
}

func (g *Gateway) download(ctx context.Context, w http.ResponseWriter, ticket *v1alpha1.ArchiveTransfer) error {
	body, err := g.open(ctx, ticket)
	if err != nil {
		return err
	}
	defer body.Close()
	w.Header().Set("Content-Type", "application/octet-stream")
	if _, err := io.Copy(w, body); err != nil {
		panic(http.ErrAbortHandler) // the only way to tell the caller, by now
	}
	return nil
}
