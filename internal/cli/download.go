package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// saved is an archive on the user's disk.
type saved struct {
	File   string `json:"file"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

func (a *app) downloadCommand() *cobra.Command {
	command := &cobra.Command{Use: "download NAME", Short: "Save a Package's deployment archive, and check its checksum"}
	file := command.Flags().String("archive", "", "the file to write (default NAME.zip)")
	number := addBuildNumberFlag(command, "build", "save the archive of this build of the history (default: the current one)")
	return a.onPackage(a.addFormatFlag(command), func(ctx context.Context, name string) error {
		pkg, err := a.getPackage(ctx, name)
		if err != nil {
			return err
		}
		chosen, err := a.chooseArchive(ctx, pkg, *number)
		if err != nil {
			return err
		}
		content, err := a.openArchive(ctx, pkg, chosen)
		if err != nil {
			return err
		}
		defer content.Close()
		bar := a.progress("Downloading", -1)
		written, err := save(cmp.Or(*file, name+".zip"), io.TeeReader(content, bar), chosen.Checksum.Sum)
		if _ = bar.Finish(); err != nil {
			return err
		}
		return a.showSaved(written)
	})
}

// chosenArchive is one of a Package's. build is zero for one that the record and the history have no number for.
type chosenArchive struct {
	fissionv1.Archive
	build      int64
	provenance plan.Provenance
}

// chooseArchive takes zero for the current archive.
func (a *app) chooseArchive(ctx context.Context, pkg *fissionv1.Package, number int64) (chosenArchive, error) {
	if number == 0 {
		return a.chooseCurrentArchive(ctx, pkg)
	}
	retained, found := a.findRetainedArchive(ctx, pkg, number)
	if found {
		return chosenArchive{retained.Archive, number, retained.Provenance()}, nil
	}
	entry, err := a.findBuild(ctx, pkg, number)
	if err != nil {
		return chosenArchive{}, err
	}
	if entry.Status.ArchiveURL == "" {
		return chosenArchive{}, fmt.Errorf("build %d of Package %s made no archive: see kubectl buildermgr history %[2]s", number, pkg.Name)
	}
	provenance := plan.Provenance{Commit: entry.Spec.Commit, BuilderImage: entry.Status.BuilderImage}
	return chosenArchive{fissionv1.URLArchive(entry.Status.ArchiveURL, entry.Status.ArchiveSHA256), number, provenance}, nil
}

// chooseCurrentArchive takes the archive, its number and its provenance from one entry of the record, so that they agree.
// spec.deployment is written before the status, and may already be the next build's.
func (a *app) chooseCurrentArchive(ctx context.Context, pkg *fissionv1.Package) (chosenArchive, error) {
	if pkg.Spec.Deployment.IsEmpty() {
		return chosenArchive{}, fmt.Errorf("there is no archive in Package %s: see kubectl buildermgr why %[1]s", pkg.Name)
	}
	now := summarize(pkg, a.environmentOf(ctx, pkg))
	if now.RolledBack {
		a.notef("This is the archive to which the Package is rolled back.")
	} else if now.State != plan.Supplied && (now.hasFailed() || !now.hasEnded()) {
		a.notef("This is an earlier archive: the current inputs are not built.")
	}
	record, _ := plan.RecordOf(pkg)
	current := record.Current()
	if current == nil || !plan.SameArchive(current.Archive, pkg.Spec.Deployment) && !plan.IsPublishing(pkg) {
		return chosenArchive{pkg.Spec.Deployment, 0, plan.FindProvenance(pkg, pkg.Spec.Deployment)}, nil
	}
	return chosenArchive{current.Archive, current.Since, plan.FindProvenance(pkg, current.Archive)}, nil
}

func (c *cluster) openArchive(ctx context.Context, pkg *fissionv1.Package, chosen chosenArchive) (io.ReadCloser, error) {
	if len(chosen.Literal) > 0 {
		return io.NopCloser(bytes.NewReader(chosen.Literal)), nil
	}
	content, err := c.transfer(ctx, v1alpha1.ArchiveTransferSpec{DownloadPackage: pkg.Name, DownloadBuild: chosen.build}, nil)
	if err != nil {
		return nil, fmt.Errorf("downloading the archive: %w", err)
	} else if chosen.OCI == nil {
		return content, nil
	}
	defer content.Close()
	return zipAgain(ctx, content, chosen.provenance.Manifest)
}

// zipAgain packs the files of an image as the agent had, which gives the bytes that it built. manifest may be nil.
func zipAgain(ctx context.Context, files io.Reader, manifest *artifact.Manifest) (io.ReadCloser, error) {
	dir, err := os.MkdirTemp("", "buildermgr-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = archive.RemoveAll(dir) }()
	if _, err := save(dir+"/tar", files, ""); err != nil {
		return nil, err
	}
	if _, err := archive.Unpack(ctx, dir+"/tar", dir+"/files", archive.UnpackOptions{}); err != nil {
		return nil, err
	}
	file, err := archive.TempFile("")
	if err != nil {
		return nil, err
	}
	var options archive.PackOptions
	if manifest != nil {
		options.CreateManifest = func(context.Context, []artifact.File) (*artifact.Manifest, error) { return manifest, nil }
	}
	_, err = archive.Pack(ctx, dir+"/files", file, options)
	if _, seekErr := file.Seek(0, io.SeekStart); err != nil || seekErr != nil {
		return nil, errors.Join(err, seekErr, file.Close())
	}
	return file, nil
}

// save replaces the file only with a whole archive. checksum is empty if none is known.
func save(name string, content io.Reader, checksum string) (saved, error) {
	file, err := renameio.NewPendingFile(name, renameio.WithTempDir(filepath.Dir(name)), renameio.WithPermissions(0o644))
	if err != nil {
		return saved{}, fmt.Errorf("cannot write %s: %w", name, err)
	}
	defer func() { _ = file.Cleanup() }()
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, hash), content)
	if err != nil {
		return saved{}, err
	}
	written := saved{File: name, Bytes: size, SHA256: hex.EncodeToString(hash.Sum(nil))}
	if checksum != "" && !strings.EqualFold(checksum, written.SHA256) {
		return saved{}, checksumError(written.SHA256, checksum)
	}
	return written, file.CloseAtomicallyReplace()
}

var errChecksumMismatch = errors.New("checksum mismatch")

func checksumError(found, declared string) error {
	return fmt.Errorf("%w: the archive has SHA-256 %s, and the Package says %s; if it was just rebuilt, try again",
		errChecksumMismatch, found, declared)
}

func (p *printer) showSaved(written saved) error {
	return show(p, written, func() {
		p.printf("Wrote %s (%s, sha256 %.12s).", written.File, humanize.IBytes(uint64(written.Bytes)), written.SHA256)
	})
}
