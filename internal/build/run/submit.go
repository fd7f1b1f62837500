package run

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	agentclient "github.com/buildermgr/builder-manager/internal/agent/client"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/network"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// systemRoots lets an agent download source in an image that has no certificates of its own.
const systemRoots = "/etc/ssl/certs/ca-certificates.crt"

func (j *job) submit(ctx context.Context, agent *agentclient.Agent) (err error) {
	request := j.Request
	request.Hold, request.Builder = j.Ahead || j.Recipe != "" || j.RequiredContent != "", j.Pod.Builder.ID()
	request.Entrypoint = j.runner.Scheduler.Offer(j.Environment).Builder.Entrypoint
	if request.Command == "" {
		return cause.Transient(v1alpha1.BuilderLostReason, "The Environment was deleted before the build started.")
	}
	if request.Inputs, err = j.runner.loadInputs(ctx, j.Owner.Namespace, j.Inputs); err != nil {
		return err
	}
	var proxySecrets []string
	request.DefaultEnv, proxySecrets = j.runner.Config.BuildProxy()
	for _, secret := range proxySecrets {
		request.Inputs = append(request.Inputs, protocol.Input{Value: []byte(secret), Secret: true})
	}
	if request.CABundle, err = j.runner.Config.CABundle(); err != nil {
		return cause.Transient(protocol.AgentError, "The operator cannot read its CA bundle: %v", err)
	}
	if request.SkipIfContent != "" && !j.Target.Has(ctx, j.Previous) {
		request.SkipIfContent = ""
	}

	store, id := j.runner.Platform.State().Locate(j.Source.URL)
	switch {
	case j.SendSource != nil:
		return j.SendSource(ctx, func(source io.Reader, more ...protocol.Input) error {
			request.Inputs = append(request.Inputs, more...)
			agentErr, err := j.stream(ctx, agent, request, source)
			if err != nil {
				return cause.Transient(protocol.SourceUnreachable, "The source could not be read: %v", err)
			}
			return agentErr
		})
	case j.Source.OCI != nil:
		return j.submitImage(ctx, agent, request)
	case len(j.Source.Literal) > 0:
		return agent.Submit(ctx, j.Run, request, bytes.NewReader(j.Source.Literal))
	case j.Source.LiteralSum() != "":
		literal, err := j.ReadLiteral(ctx)
		if err != nil {
			return err
		}
		return agent.Submit(ctx, j.Run, request, bytes.NewReader(literal))
	case store != nil:
		return j.submitStored(ctx, agent, request, store, id)
	}
	// The agent downloads any other URL, so that it reaches only what the build could.
	request.Source.URL = j.Source.URL
	if request.CABundle == nil {
		request.CABundle, _ = os.ReadFile(systemRoots) // without them, the image's own must do
	}
	return agent.Submit(ctx, j.Run, request, nil)
}

func (j *job) submitImage(ctx context.Context, agent *agentclient.Agent, request protocol.Request) error {
	image := j.Source.OCI
	// The admin's pull Secret, or a registry that asks for no login, would let any tenant read all tenants' code.
	if owner, delivered := j.runner.Config.Registry.DeliveredFor(image.Image); delivered && owner != j.Owner.Namespace {
		return cause.Errorf(v1alpha1.SourceForbiddenReason,
			"The source image lies where the archives of namespace %q are delivered, so only that namespace may build from it.", owner)
	}
	var secrets []string
	for _, secret := range image.ImagePullSecrets {
		secrets = append(secrets, secret.Name)
	}
	access, err := j.runner.Logins.PullAccess(ctx, j.Owner.Namespace, secrets...)
	if err != nil {
		return err
	}
	files, digest, err := oci.Pull(ctx, image.Image, image.Digest, image.SubPath, request.Limits.ArchiveBytes, access)
	if err == nil {
		defer files.Close()
		j.pulled, request.Source.SHA256 = digest, "" // the image's digest is its checksum
		var agentErr error
		if agentErr, err = j.stream(ctx, agent, request, files); err == nil {
			return agentErr
		}
	}
	switch {
	case errors.Is(err, oci.ErrNotFound):
		return cause.Errorf(protocol.SourceNotFound, "The source image does not exist. Check spec.source.oci: %v", err)
	case errors.Is(err, oci.ErrUnauthorized):
		return cause.Errorf(protocol.SourceNotFound, "The registry refuses the source image. Check spec.source.oci.imagePullSecrets: %v", err)
	case errors.Is(err, oci.ErrTooLarge):
		return cause.Errorf(protocol.LimitExceeded, "The source image is past BUILDERMGR_MAX_ARCHIVE_SIZE: %v", err)
	case errors.Is(err, oci.ErrInvalid):
		return cause.Errorf(protocol.SourceInvalid, "The source image cannot be used: %v", err)
	}
	return cause.Transient(protocol.SourceUnreachable, "The source image could not be read: %v", err)
}

func (j *job) submitStored(ctx context.Context, agent *agentclient.Agent, request protocol.Request, from *storage.Client, id string) error {
	body, err := from.Download(ctx, j.Owner.Namespace, id)
	if errors.Is(err, storage.ErrNotFound) {
		return cause.Errorf(protocol.SourceNotFound, "Storage has no source archive %q for namespace %s. Upload the source again.",
			id, j.Owner.Namespace)
	}
	if err == nil {
		defer body.Close()
		var agentErr error
		if agentErr, err = j.stream(ctx, agent, request, body); err == nil {
			return agentErr
		}
	}
	j.runner.StorageFailed()
	return cause.Transient(v1alpha1.StorageUnavailableReason, "The source could not be read from storage: %v", err)
}

// stream submits a source that is still being read from elsewhere, and tells whose fault a failure was.
func (j *job) stream(ctx context.Context, agent *agentclient.Agent, request protocol.Request, from io.Reader) (agentErr, sourceErr error) {
	source := &network.WatchedReader{Reader: from}
	if agentErr = agent.Submit(ctx, j.Run, request, source); agentErr != nil && source.Err() != nil {
		return nil, source.Err()
	}
	return agentErr, nil
}
