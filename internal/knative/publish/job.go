// Package publish is the manager's side of a function's build: it sends the pod its source, and makes an image of what comes back.
package publish

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitfetch "github.com/buildermgr/builder-manager/internal/git/fetch"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
	"github.com/buildermgr/builder-manager/internal/knative/inspect"
	"github.com/buildermgr/builder-manager/internal/knative/strategy"
	"github.com/buildermgr/builder-manager/internal/oci"
)

// Build is that of one Recipe.
type Build struct {
	*inspect.Servers
	knative.Recipe
	Repository knative.Repository
	Secrets    knative.Logins
}

// Request makes the agent run itself as the build's command.
func (b Build) Request(label string, timeout time.Duration) protocol.Request {
	request := protocol.Request{Label: label, Command: protocol.AgentDir + "/agent function", KeepArchive: true, Limits: b.Config.Limits}
	request.Limits.BuildTimeout = b.Config.BuildTimeout(timeout)
	return request
}

// SendSource is for run.Spec.
func (b Build) SendSource(ctx context.Context, send func(io.Reader, ...protocol.Input) error) error {
	var sent bool
	err := b.withSource(ctx, func(source io.Reader, job strategy.Job) error {
		encoded, err := json.Marshal(job)
		if err != nil {
			return err
		}
		sent = true
		return send(source, protocol.Input{File: strategy.JobFile, Value: encoded})
	})
	if err != nil && !sent {
		return cause.Transient(protocol.SourceUnreachable, "The source could not be read: %v", err)
	}
	return err
}

func (b Build) withSource(ctx context.Context, use func(io.Reader, strategy.Job) error) error {
	job := strategy.Job{Builder: b.Builder, Runtime: b.Runtime, Middleware: b.Middleware, CloudEvents: b.CloudEvents, FromGit: b.Commit != ""}
	deployed, err := b.Open(ctx, b.Secrets, b.From)
	if err != nil {
		return err
	}
	defer deployed.Close()
	variants, err := deployed.ReadAllVariants()
	if err != nil {
		return err
	}
	for _, variant := range variants {
		job.Platforms = append(job.Platforms, variant.Platform())
	}
	if b.Builder != funcyaml.Host {
		if err := b.describeBuilder(ctx, &job); err != nil {
			return err
		}
	}
	if job.FromGit {
		request, err := b.Servers.Request(ctx, b.Repository, b.Commit, b.Folder)
		if err != nil {
			return err
		}
		return b.Fetcher.Checkout(ctx, request, func(packed gitfetch.Archive) error {
			return use(io.NewSectionReader(packed.File, 0, packed.Size), job)
		})
	}
	content, err := hostLayers(variants[0])
	if err != nil {
		return err
	}
	files, err := deployed.Files(content[len(content)-inspect.HostLayers], "func", b.Config.Limits.ArchiveBytes)
	if err != nil {
		return err
	}
	defer files.Close()
	return use(files, job)
}

func hostLayers(variant oci.Variant) ([]v1.Layer, error) {
	content, err := variant.Layers()
	if err == nil && len(content) < inspect.HostLayers {
		err = fmt.Errorf("the image for %.40q lacks layers that func's host builder makes", variant.Platform())
	}
	return content, err
}

// withVariant opens an image for the architecture that the build runs on.
func (b Build) withVariant(ctx context.Context, image string, use func(oci.Variant) error) error {
	opened, err := b.Open(ctx, b.Secrets, image)
	if err != nil {
		return err
	}
	defer opened.Close()
	variant, err := opened.ReadVariant(b.Toolchain.Architecture)
	if err != nil {
		return err
	}
	return use(variant)
}

func (b Build) describeBuilder(ctx context.Context, job *strategy.Job) error {
	err := b.withVariant(ctx, b.Toolchain.Image, func(builder oci.Variant) error {
		config := builder.Config.Config
		job.ImageEnv, job.ImageLabels, job.WorkDir = config.Env, config.Labels, config.WorkingDir
		maps.DeleteFunc(job.ImageLabels, func(key, _ string) bool { return !strings.HasPrefix(key, "io.openshift.s2i.") })
		return nil
	})
	if err != nil || b.RunImage == "" {
		return err
	}
	return b.withVariant(ctx, b.RunImage, func(base oci.Variant) error {
		pinned, nameErr := name.NewDigest(b.RunImage)
		manifest, manifestErr := base.RawManifest()
		config, configErr := base.RawConfigFile()
		mediaType, err := base.MediaType()
		job.RunImage = &strategy.RunImage{
			Name: b.RunImage, Folder: path.Join(pinned.RegistryStr(), pinned.RepositoryStr(), strings.Replace(pinned.DigestStr(), ":", "/", 1)),
			MediaType: string(mediaType), Manifest: manifest, Config: config,
		}
		return errors.Join(nameErr, manifestErr, configErr, err)
	})
}
