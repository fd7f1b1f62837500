package produce

import (
	"context"
	"errors"
	"fmt"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/image/assemble"
	"github.com/buildermgr/builder-manager/internal/image/publish"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/packageimage/content"
)

func pushFailure(repository string, err error) *cause.Error {
	if known, isCause := errors.AsType[*cause.Error](err); isCause {
		return known
	}
	switch {
	case errors.Is(err, oci.ErrFull):
		return cause.Errorf(v1alpha1.RegistryFullReason, "The repository %s is full. The push is retried: %v", repository, err)
	case errors.Is(err, oci.ErrUnauthorized):
		return cause.Errorf(v1alpha1.PushFailedReason, "Name a Secret that may push in spec.registryAuthSecretRef: %v", err)
	}
	failure := cause.Errorf(v1alpha1.PushFailedReason, "The image could not be pushed, and the push is retried: %v", err)
	failure.Transient = !publish.IsPermanent(err)
	failure.RetryAt = publish.GetRetryTime(err)
	return failure
}

func (p *Producer) getDestination(query packageimage.BaseQuery, repository string) publish.Destination {
	return publish.Destination{Logins: p.Logins, Namespace: query.Namespace, Repository: repository, Secret: query.Secret}
}

// produce makes one attempt to publish goal. After an error, the Product has no Image, but its Content may be set.
func (p *Producer) produce(ctx context.Context, key types.NamespacedName, goal packageimage.Goal, failedBefore bool,
) (packageimage.Product, error) {
	goal.Logins.Namespace = key.Namespace
	pkg, err := p.waitForRecord(ctx, goal.Package, goal.Archive)
	if err != nil {
		return packageimage.Product{}, err
	}
	goal.Package = pkg
	job := &imageJob{producer: p, goal: goal, build: findBuild(pkg, goal.Archive), failedBefore: failedBefore}
	result, err := p.getDestination(goal.Logins, goal.Spec.Repository).Publish(ctx, job.push)
	if err != nil {
		return packageimage.Product{Content: job.content}, err
	}
	product := packageimage.Product{Image: result.Image, Architecture: job.architecture, Content: job.content}
	if result.ProvenanceRejection != nil {
		product.Remark = fmt.Sprintf("Its provenance was refused: %v", result.ProvenanceRejection)
	}
	return product, nil
}

// imageJob is one attempt to push a goal.
type imageJob struct {
	producer     *Producer
	goal         packageimage.Goal
	build        buildInfo
	failedBefore bool

	// content and architecture describe the image that was last assembled.
	content      v1alpha1.ImageContent
	architecture string
}

// push implements publish.PushFunc.
func (j *imageJob) push(ctx context.Context, access oci.Access) (string, oci.Provenance, error) {
	err := j.build.completeFromProvenance(ctx, j.goal, access)
	if err != nil {
		return "", oci.Provenance{}, err
	}
	image, err := j.pushImage(ctx, access)
	if err != nil {
		return "", oci.Provenance{}, err
	}
	provenance, err := newProvenance(j.goal, j.build, j.content)
	return image, provenance, err
}

func (j *imageJob) pushImage(ctx context.Context, access oci.Access) (string, error) {
	base, err := j.producer.Bases.open(ctx, j.goal.Logins, j.goal.Base)
	if err != nil {
		return "", j.explainBaseError(err)
	}
	defer base.Close()
	if j.goal.Content != nil {
		image, err := j.pushExistingLayers(ctx, base, access)
		// Content that describe derived from an image of 0.2.0 may lack the archive's own command.
		failure, isCause := errors.AsType[*cause.Error](err)
		needsArchive := errors.Is(err, assemble.ErrLayerGone) || isCause && failure.Reason == v1alpha1.NoCommandReason
		if !needsArchive {
			return image, err
		}
	}
	return j.pushArchive(ctx, base, access)
}

// pushExistingLayers puts the layers of goal.Content on base, with this operator's launcher.
// It keeps an older launcher only to push goal.Previous again, since workloads refer to that digest.
func (j *imageJob) pushExistingLayers(ctx context.Context, base *oci.Image, access oci.Access) (string, error) {
	j.content = *j.goal.Content.DeepCopy()
	layers, err := assemble.Pushed(j.content.Layers)
	if err != nil {
		return "", err
	}
	image, err := j.assembleImage(base, layers)
	if err != nil {
		return "", err
	}
	digest, err := image.Digest()
	if err != nil {
		return "", err
	}
	if content.HasLauncher(j.content) && !strings.HasSuffix(j.goal.Previous, "@"+digest.String()) {
		launcher, err := getLauncher(j.producer.Agent)
		if err != nil {
			return "", err
		}
		j.content.Layers[0] = launcher.Layers[0]
		layers[0] = launcher.All[0]
		image, err = j.assembleImage(base, layers)
		if err != nil {
			return "", err
		}
	}
	return oci.PushBeside(ctx, j.goal.Spec.Repository, image, access)
}

func (j *imageJob) pushArchive(ctx context.Context, base *oci.Image, access oci.Access) (string, error) {
	if j.failedBefore { // so that wrong credentials do not cost an unpacked archive at each retry
		err := oci.CheckPush(ctx, j.goal.Spec.Repository, access)
		if err != nil {
			return "", err
		}
	}
	layers, err := j.producer.makeLayers(ctx, j.goal, j.build)
	if err != nil {
		return "", err
	}
	defer layers.Close()
	j.content = layers.ImageContent
	j.content.Key = j.goal.ContentKey()
	if !artifact.IsCompatible(j.content.Language, j.goal.Base.Language) {
		return "", cause.Errorf(v1alpha1.LanguageMismatchReason,
			"The archive needs %s, and the base %s has %s. Use a builder and a base of the same language version.",
			j.content.Language, j.goal.Base.Name, j.goal.Base.Language)
	}
	image, err := j.assembleImage(base, layers.All)
	if err != nil {
		return "", err
	}
	return oci.PushBeside(ctx, j.goal.Spec.Repository, image, access)
}

func (j *imageJob) assembleImage(base *oci.Image, layers []v1.Layer) (v1.Image, error) {
	image, architecture, err := content.Image(j.goal.Spec, j.content, layers, base, j.goal.Base)
	if err != nil {
		return nil, j.explainBaseError(err)
	}
	j.architecture = architecture
	return image, nil
}

func (j *imageJob) explainBaseError(err error) error {
	if _, isCause := errors.AsType[*cause.Error](err); isCause {
		return err
	}
	return baseFailure(j.goal.Base.Name+" at "+j.goal.Base.Digest, err)
}
