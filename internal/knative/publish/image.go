package publish

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/build/deliver"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/image/assemble"
	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
	"github.com/buildermgr/builder-manager/internal/knative/inspect"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
	"github.com/buildermgr/builder-manager/internal/knative/scaffold"
	"github.com/buildermgr/builder-manager/internal/knative/strategy"
	"github.com/buildermgr/builder-manager/internal/oci"
)

// Has implements deliver.Target. No earlier result stands in for a function's build.
func (Build) Has(context.Context, fissionv1.Archive) bool { return false }

// Deliver implements deliver.Target. The image goes into the repository of the deployed one.
func (b Build) Deliver(ctx context.Context, output *deliver.Archive, troubled func(cause.Cause)) (deliver.Receipt, error) {
	bundle, err := assemble.OpenBundle(output.File, output.Size)
	if err != nil {
		return deliver.Receipt{}, invalidOutput(err)
	}
	push := func(ctx context.Context, access oci.Access) (pushed string, _ oci.Provenance, err error) {
		err = b.withImage(ctx, bundle, func(image oci.Artifact) error {
			pushed, err = oci.PushBeside(ctx, b.From, image, access)
			return err
		})
		return pushed, b.completeProvenance(output.Provenance), err
	}
	result, err := b.GetDestination(b.Secrets, b.From).Retry(ctx, b.Config.UploadTimeout, troubled, push)
	if _, isCause := errors.AsType[*cause.Error](err); isCause {
		return deliver.Receipt{}, err
	}
	if err != nil {
		return deliver.Receipt{}, cause.Errorf(v1alpha1.PushFailedReason, "The new image could not be pushed: %v", err)
	}
	receipt := deliver.Receipt{Image: result.Image}
	if result.ProvenanceRejection != nil {
		receipt.Push = cause.New(v1alpha1.PushedReason, "Its provenance was refused: %v", result.ProvenanceRejection)
	}
	return receipt, nil
}

// completeProvenance adds the function's source and base to what the build's runner knows.
func (b Build) completeProvenance(provenance oci.Provenance) oci.Provenance {
	provenance.Function = provenance.Package
	provenance.Package = ""
	provenance.BaseImage = b.From
	if b.Builder != funcyaml.Host {
		provenance.BaseImage = b.getBaseImage()
	}
	if b.Commit != "" {
		provenance.Commit = b.Repository.URL + "@" + b.Commit
		return provenance
	}
	provenance.SourceURI, provenance.SourceDigest, _ = strings.Cut(b.From, "@")
	return provenance
}

// getBaseImage returns the run image of a pack build, or the builder image of an s2i build.
func (b Build) getBaseImage() string { return cmp.Or(b.RunImage, b.Toolchain.Image) }

func invalidOutput(err error) error {
	return cause.Errorf(protocol.OutputInvalid, "The build's output makes no image: %v", err)
}

func (b Build) withImage(ctx context.Context, bundle *assemble.Bundle, use func(oci.Artifact) error) error {
	if b.Builder != funcyaml.Host {
		return b.withVariant(ctx, b.getBaseImage(), func(base oci.Variant) error {
			image, err := b.onBase(base, bundle)
			if err != nil {
				return invalidOutput(err)
			}
			return use(image)
		})
	}
	deployed, err := b.Open(ctx, b.Secrets, b.From)
	if err != nil {
		return err
	}
	defer deployed.Close()
	variants, err := deployed.ReadAllVariants()
	if err != nil {
		return err
	}
	images := make([]v1.Image, len(variants))
	for i, old := range variants {
		if images[i], err = b.inPlace(old, bundle); err != nil {
			return invalidOutput(err)
		}
	}
	if !deployed.IsIndex {
		return use(images[0])
	}
	index, err := assemble.Index(images)
	if err != nil {
		return invalidOutput(err)
	}
	return use(index)
}

// inPlace replaces the host builder's top layer, and its source if that is new. The base and the rest of the configuration stay.
func (b Build) inPlace(old oci.Variant, bundle *assemble.Bundle) (v1.Image, error) {
	content, err := hostLayers(old)
	if err != nil {
		return nil, err
	}
	config := old.Config.DeepCopy()
	content[len(content)-1] = cmp.Or(bundle.ByName[old.Platform()], bundle.ByName[strategy.SharedLayer])
	if b.Commit != "" {
		content[len(content)-inspect.HostLayers] = bundle.ByName[strategy.SourceLayer]
		assemble.SetEnv(&config.Config, fmt.Sprintf("FUNC_VERSION=%.7s", b.Commit))
	}
	return b.finish(config, content, bundle)
}

// onBase puts a pack build on its run image, or an s2i build on its builder image.
func (b Build) onBase(base oci.Variant, bundle *assemble.Bundle) (v1.Image, error) {
	content, err := base.Layers()
	if err != nil {
		return nil, err
	}
	if b.Builder == funcyaml.S2I {
		config := base.Config.DeepCopy()
		if len(config.History) > 0 {
			config.History = append(config.History, v1.History{CreatedBy: "assemble"})
		}
		setLabel(config, inspect.S2IBuilderLabel, b.BuilderImage)
		return b.finish(config, append(content, bundle.ByName[strategy.SharedLayer]), bundle)
	}
	config, err := v1.ParseConfigFile(bytes.NewReader(bundle.Config))
	if err != nil {
		return nil, err
	}
	listed := config.RootFS.DiffIDs
	if len(listed) < len(content) || !slices.Equal(listed[:len(content)], base.Config.RootFS.DiffIDs) {
		return nil, errors.New("it is not on the builder's run image")
	}
	for _, diffID := range listed[len(content):] {
		content = append(content, bundle.ByDiffID[diffID])
	}
	return b.finish(config, content, bundle)
}

func (b Build) finish(config *v1.ConfigFile, content []v1.Layer, bundle *assemble.Bundle) (v1.Image, error) {
	if slices.Contains(content, nil) {
		return nil, errors.New("a layer is missing")
	}
	if assemble.SetEnv(&config.Config, bundle.Env...); bundle.Cmd != nil {
		config.Config.Cmd = bundle.Cmd
	}
	if middleware.Of(b.Runtime).IsScaffolded() {
		config.Config.StopSignal = scaffold.StopSignal
	}
	setLabel(config, middleware.VersionLabel, cmp.Or(bundle.Labels[middleware.VersionLabel], b.Middleware))
	setLabel(config, middleware.RevisionLabel, fmt.Sprintf("%.7s", b.Commit))
	return assemble.Image(config, content)
}

// setLabel leaves the label as it is for an empty value.
func setLabel(config *v1.ConfigFile, key, value string) {
	if config.Config.Labels == nil {
		config.Config.Labels = map[string]string{}
	}
	if value != "" {
		config.Config.Labels[key] = value
	}
}
