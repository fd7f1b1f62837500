package produce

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

	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/image/publish"
	"github.com/buildermgr/builder-manager/internal/limiter"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/packageimage/content"
)

// unpackLimiter bounds the CPU and the disk space of unpacking. The holder of a slot never waits for a registry.
var unpackLimiter = &limiter.Limiter{Capacity: 2, MaxPerNamespace: 1}

// makeLayers makes the layers of goal's archive. They are in an unlinked file, so a kill during the push leaves nothing on disk.
func (p *Producer) makeLayers(ctx context.Context, goal packageimage.Goal, build buildInfo) (*content.Layers, error) {
	if build.archive.IsEmpty() {
		return nil, cause.Errorf(v1alpha1.ArchiveUnreadableReason,
			"The repository does not have the layers of archive %s, and Package %s no longer has that archive. Deploy a new version.",
			goal.Archive, goal.Package.Name)
	}
	limits := p.Config.Limits
	options := content.Options{
		Limits: archive.Limits{
			ArchiveBytes: limits.ArchiveBytes, UnpackedBytes: limits.UnpackedBytes, Entries: limits.Entries, Depth: limits.Depth,
		},
		OneFile: goal.KeepArchive, FromImage: build.archive.OCI != nil, DefaultManifest: build.getManifest(),
	}
	if goal.Content != nil { // the record may no longer describe the archive
		options.DefaultManifest.Language = cmp.Or(options.DefaultManifest.Language, goal.Content.Language)
	}
	if goal.Spec.Entrypoint != "" {
		options.Agent = p.Agent
	}
	layers, err := p.unpackArchive(ctx, goal.Package, build.archive, options)
	if err != nil {
		failure := cause.Errorf(v1alpha1.ArchiveUnreadableReason, "The archive of Package %s cannot be used: %v", goal.Package.Name, err)
		failure.RetryAt = publish.GetRetryTime(err)
		return nil, failure
	}
	return layers, nil
}

func (p *Producer) unpackArchive(ctx context.Context, pkg *fissionv1.Package, source fissionv1.Archive, options content.Options,
) (*content.Layers, error) {
	dir, err := createWorkDir()
	if err != nil {
		return nil, err
	}
	defer dir.remove()
	file := filepath.Join(dir.path, "archive")
	// A registry may hang, so its download precedes the slot. Any other follows it, so that a waiting job takes no disk space.
	if options.FromImage {
		err = p.downloadArchive(ctx, pkg, source, file)
		if err != nil {
			return nil, err
		}
	}
	release, err := unpackLimiter.Acquire(ctx, pkg.Namespace)
	if err != nil {
		return nil, fmt.Errorf("waiting for other archives to be unpacked: %w", err)
	}
	defer release()
	if !options.FromImage {
		err = p.downloadArchive(ctx, pkg, source, file)
		if err != nil {
			return nil, err
		}
	}
	return content.Make(ctx, file, options)
}

func (p *Producer) downloadArchive(ctx context.Context, pkg *fissionv1.Package, source fissionv1.Archive, path string) error {
	reader, err := p.openArchive(ctx, pkg, source)
	if err != nil {
		return err
	}
	defer reader.Close()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	maxBytes := p.Config.Limits.ArchiveBytes
	size, err := io.Copy(io.MultiWriter(file, hash), io.LimitReader(reader, maxBytes+1))
	if err != nil {
		return err
	}
	if size > maxBytes {
		return fmt.Errorf("it exceeds BUILDERMGR_MAX_ARCHIVE_SIZE (%d bytes)", maxBytes)
	}
	checksum := cmp.Or(source.LiteralSum(), source.Checksum.Sum)
	if source.OCI == nil && checksum != "" && !strings.EqualFold(checksum, hex.EncodeToString(hash.Sum(nil))) {
		return errors.New("it does not have the checksum that the Package declares; rebuild it")
	}
	return file.Close()
}

func (p *Producer) openArchive(ctx context.Context, pkg *fissionv1.Package, source fissionv1.Archive) (io.ReadCloser, error) {
	if source.OCI != nil {
		return p.Logins.PullArchive(ctx, pkg.Namespace, source.OCI)
	}
	if source.LiteralSum() != "" { // the informer cache drops literals
		live := &fissionv1.Package{}
		err := p.Logins.Live.Get(ctx, client.ObjectKeyFromObject(pkg), live)
		return io.NopCloser(bytes.NewReader(live.Spec.Deployment.Literal)), err
	}
	store, id := p.Platform.State().Locate(source.URL)
	if store == nil {
		return nil, errors.New("it is in no storage service that the operator knows. Give a URL as spec.source, so that a builder fetches it")
	}
	return store.Download(ctx, pkg.Namespace, id)
}
