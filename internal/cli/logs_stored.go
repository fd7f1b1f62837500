package cli

import (
	"compress/gzip"
	"context"
	"errors"
	"io"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/buildlog"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// printLastLog prints the excerpt in the Package's status, or the stored log if that has more.
func (a *app) printLastLog(ctx context.Context, pkg *fissionv1.Package, excerpt string) error {
	entry, isCut := &v1alpha1.PackageBuild{}, buildlog.HasCut(excerpt)
	if record, _ := plan.RecordOf(pkg); isCut {
		if found, err := a.findBuild(ctx, pkg, record.Attempt); err == nil {
			entry = found
		}
	}
	return a.printStoredLog(ctx, entry, excerpt, isCut)
}

// printStoredLog falls back on the excerpt, and says so if that is only a part.
func (a *app) printStoredLog(ctx context.Context, entry *v1alpha1.PackageBuild, excerpt string, isCut bool) error {
	err := errors.New("it was not stored")
	if entry.Status.LogURL != "" {
		var stored io.ReadCloser
		stored, err = a.transfer(ctx, v1alpha1.ArchiveTransferSpec{
			DownloadPackage: entry.Spec.Package, DownloadBuild: entry.Spec.Attempt, DownloadLog: true,
		}, nil)
		if err == nil {
			defer stored.Close()
			return a.printCompressed(stored)
		}
	}
	if isCut || entry.Status.LogURL != "" {
		a.notef("This is only a part of the log. The whole cannot be read: %s.", plain(err.Error()))
	}
	_, err = io.WriteString(a.logOut(), plain(excerpt))
	return err
}

func (p *printer) printCompressed(stored io.Reader) error {
	inflated, err := gzip.NewReader(stored)
	if err != nil {
		return err
	}
	log, err := io.ReadAll(io.LimitReader(inflated, 2*protocol.MaxWholeLogBytes))
	if err == nil {
		_, err = io.WriteString(p.logOut(), plain(string(log)))
	}
	return err
}
