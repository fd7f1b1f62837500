package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	agentclient "github.com/buildermgr/builder-manager/internal/agent/client"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/deliver"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/version"
)

// collect copies the archive from the agent to the manager's disk, and hashes it.
func (j *job) collect(ctx context.Context, agent *agentclient.Agent, artifact *protocol.Artifact) (*deliver.Archive, error) {
	if limit := j.Request.Limits.ArchiveBytes; artifact.Size > limit {
		return nil, cause.Errorf(protocol.LimitExceeded, "The archive has %d bytes, and BUILDERMGR_MAX_ARCHIVE_SIZE is %d.", artifact.Size, limit)
	}
	file, err := archive.TempFile("")
	if err != nil {
		return nil, fmt.Errorf("the operator has no room for the archive: %w", err)
	}
	collected := &deliver.Archive{File: file, Size: artifact.Size, FromFile: artifact.FromFile}
	if err = j.persist(ctx, func() error { return j.download(ctx, agent, collected) }); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return collected, nil
}

func (j *job) download(ctx context.Context, agent *agentclient.Agent, into *deliver.Archive) error {
	body, err := agent.Artifact(ctx, j.Run)
	if err != nil {
		return err
	}
	defer body.Close()
	hash := sha256.New()
	_, err = io.CopyN(io.MultiWriter(io.NewOffsetWriter(into.File, 0), hash), body, into.Size)
	if _, isDisk := errors.AsType[*fs.PathError](err); isDisk {
		return cause.Transient(protocol.AgentError, "The operator has no room for the archive in its /tmp: %v", err)
	}
	into.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return err
}

func (j *job) deliver(ctx context.Context, collected *deliver.Archive, outcome *build.Outcome) error {
	defer collected.File.Close()
	err := j.readManifest(collected, outcome)
	if err != nil {
		return err
	}
	started := time.Now()
	collected.Provenance = oci.Provenance{
		Package: j.Owner.String(), BuildID: j.Run, Command: j.Request.Command, BuilderImage: j.Pod.Builder.Image,
		SourceURI: build.DescribeArchive(j.Source), SourceDigest: j.sourceDigest(), ContentDigest: outcome.Content, Commit: j.Commit,
		OperatorVersion: version.Version, Started: j.Started, Finished: started,
	}
	receipt, err := j.Target.Deliver(ctx, collected, func(trouble cause.Cause) {
		j.update(func(p *build.Progress) { p.Trouble = trouble })
		if j.runner.Progressed(j.Owner); trouble.Reason == v1alpha1.StorageUnavailableReason {
			j.runner.StorageFailed()
		}
	})
	outcome.Archive, outcome.Image, outcome.StoredAt, outcome.Push = receipt.Archive, receipt.Image, receipt.StoredAt, receipt.Push
	outcome.Bytes, outcome.UploadTime = collected.Size, time.Since(started)
	return err
}

// sourceDigest is one that was checked, or empty.
func (j *job) sourceDigest() string {
	if j.Source.OCI != nil {
		return strings.TrimPrefix(cmp.Or(j.pulled, j.Source.OCI.Digest), "sha256:")
	}
	return cmp.Or(j.Source.LiteralSum(), strings.ToLower(j.Source.Checksum.Sum))
}
