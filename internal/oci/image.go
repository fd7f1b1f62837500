package oci

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// maxVariants bounds the manifests that are read from one index.
const maxVariants = 16

// ErrNoVariant is an image that is not built for the requested architecture. It wraps ErrInvalid.
var ErrNoVariant = fmt.Errorf("%w platform", ErrInvalid)

// Image is what a name stands for: one image, or an index of them. Its variants and layers can be read until Close.
type Image struct {
	// Pinned is the name by digest.
	Pinned  string
	IsIndex bool

	repository name.Repository
	// manifests has at least one entry. An entry's Platform is nil while it is unknown.
	manifests []v1.Descriptor
	session   *session
}

// Variant is the image of one platform.
type Variant struct {
	v1.Image
	Config *v1.ConfigFile
}

// Platform is spelled as in linux/arm/v7.
func (v Variant) Platform() string {
	return path.Join(v.Config.OS, v.Config.Architecture, v.Config.Variant)
}

// Open reads only the index of an image. Manifests and configs are cached by digest, so a repeated Open costs one HEAD request,
// which also verifies that the image still exists and that the credentials may read it.
func Open(ctx context.Context, image string, a Access) (*Image, error) {
	ref, err := a.reference(image)
	if err != nil {
		return nil, err
	}
	s, err := a.open(ctx, ref.Context())
	if err != nil {
		return nil, err
	}
	s.guard.anyPlain = s.anonymous
	opened := &Image{repository: ref.Context(), session: s}
	if err := opened.read(ref); err != nil {
		s.close()
		return nil, s.explain("reading "+image, err)
	}
	return opened, nil
}

func (i *Image) read(ref name.Reference) error {
	resolved, err := i.session.resolve(ref, true)
	if err != nil {
		return err
	}
	found, err := i.readManifest(resolved.Digest)
	if err != nil {
		return err
	}
	i.Pinned = i.repository.Digest(found.Digest.String()).String()
	i.IsIndex = found.MediaType.IsIndex()
	if found.MediaType.IsImage() {
		i.manifests = []v1.Descriptor{{Digest: found.Digest}}
		return nil
	}
	_, i.manifests, err = imagesIn(found)
	return err
}

func (i *Image) readManifest(digest v1.Hash) (*remote.Descriptor, error) {
	i.session.cache.enableCaching(digest)
	return remote.Get(i.repository.Digest(digest.String()), i.session.options...)
}

// readVariant reads the manifest and the config of i.manifests[index].
func (i *Image) readVariant(index int) (_ Variant, err error) {
	defer func() {
		if err != nil {
			err = i.session.explain("reading "+i.Pinned, err)
		}
	}()
	found, err := i.readManifest(i.manifests[index].Digest)
	if err != nil {
		return Variant{}, err
	}
	image, err := found.Image()
	if err != nil {
		return Variant{}, err
	}
	manifest, err := image.Manifest()
	if err != nil {
		return Variant{}, err
	}
	i.session.cache.enableCaching(manifest.Config.Digest)
	config, err := configOf(image)
	if err != nil {
		return Variant{}, err
	}
	i.manifests[index].Platform = config.Platform()
	return Variant{image, config}, nil
}

// Close ends the use of the registry.
func (i *Image) Close() { i.session.close() }

// VariantCount is the number of platforms.
func (i *Image) VariantCount() int { return len(i.manifests) }

// ListPlatforms returns the platforms that the index declares, and those of the variants that have been read.
func (i *Image) ListPlatforms() []string {
	var platforms []string
	for _, manifest := range i.manifests {
		if manifest.Platform != nil {
			platforms = append(platforms, manifest.Platform.String())
		}
	}
	return platforms
}

// ReadVariant reads the first variant for Linux on architecture. It skips the manifests that the index declares for other platforms.
func (i *Image) ReadVariant(architecture string) (Variant, error) {
	platform := v1.Platform{OS: "linux", Architecture: architecture}
	readCount := 0
	for index, manifest := range i.manifests {
		if readCount == maxVariants || manifest.Platform != nil && !manifest.Platform.Satisfies(platform) {
			continue
		}
		readCount++
		variant, err := i.readVariant(index)
		if err != nil {
			return Variant{}, err
		}
		if variant.Config.OS == platform.OS && variant.Config.Architecture == architecture {
			return variant, nil
		}
	}
	return Variant{}, refuse(ErrNoVariant, "%s is not built for %.40q", i.Pinned, architecture)
}

// ReadDefaultVariant reads the variant for the operator's own architecture, or else the first.
func (i *Image) ReadDefaultVariant() (Variant, error) {
	variant, err := i.ReadVariant(runtime.GOARCH)
	if errors.Is(err, ErrNoVariant) {
		return i.readVariant(0)
	}
	return variant, err
}

// ReadAllVariants returns at least one variant, in the order of the index.
func (i *Image) ReadAllVariants() ([]Variant, error) {
	if len(i.manifests) > maxVariants {
		return nil, refuse(ErrTooLarge, "%s has %d platforms, which exceeds the limit of %d", i.Pinned, len(i.manifests), maxVariants)
	}
	var variants []Variant
	for index := range i.manifests {
		variant, err := i.readVariant(index)
		if err != nil {
			return nil, err
		}
		variants = append(variants, variant)
	}
	return variants, nil
}

// Files streams what lies under subPath in one of the image's layers, as Pull does for all of them. Closing it closes the image.
func (i *Image) Files(layer v1.Layer, subPath string, maxBytes int64) (io.ReadCloser, error) {
	alone, err := mutate.AppendLayers(empty.Image, layer)
	if err != nil {
		return nil, err
	}
	return &pulled{files: flatten(alone, subPath, maxBytes), session: i.session, doing: "pulling " + i.Pinned}, nil
}

// CheckPush asks whether the repository of an image takes pushes, and leaves nothing there.
func CheckPush(ctx context.Context, image string, a Access) error {
	ref, err := a.reference(image)
	if err != nil {
		return err
	}
	s, err := a.open(ctx, ref.Context())
	if err != nil {
		return err
	}
	defer s.close()
	if err := remote.CheckPushPermission(ref.Context().Tag("latest"), s, boundTransport{ctx, s.cache}); err != nil {
		return s.explain("pushing to "+ref.Context().String(), err)
	}
	return nil
}

// Resolve implements authn.Keychain.
func (s *session) Resolve(authn.Resource) (authn.Authenticator, error) { return s.auth, nil }

// boundTransport is for a call of the library that takes no context.
type boundTransport struct {
	ctx  context.Context
	next http.RoundTripper
}

func (t boundTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	return t.next.RoundTrip(request.WithContext(t.ctx))
}

// Artifact is an image or an index.
type Artifact interface {
	remote.Taggable
	Digest() (v1.Hash, error)
}

// PushBeside puts an artifact into the repository of another image, and returns its name by digest.
// Its tag keeps a registry from collecting it, and moves none that somebody uses.
func PushBeside(ctx context.Context, image string, artifact Artifact, a Access) (string, error) {
	ref, err := a.reference(image)
	if err != nil {
		return "", err
	}
	digest, err := artifact.Digest()
	if err != nil {
		return "", refuse(ErrInvalid, "the image cannot be assembled: %v", err)
	}
	s, err := a.open(ctx, ref.Context())
	if err != nil {
		return "", err
	}
	defer s.close()
	if err := s.pushManifest(ref.Context().Tag("buildermgr-"+digest.Hex[:tagDigits]), digest, artifact); err != nil {
		return "", s.explain("pushing to "+ref.Context().String(), err)
	}
	return TrimReference(image) + "@" + digest.String(), nil
}

// pushManifest pushes artifact under tag. If the tag exists already, it verifies that the digest does too:
// a registry may keep the tag of a deleted manifest.
func (s *session) pushManifest(tag name.Tag, digest v1.Hash, artifact remote.Taggable) error {
	if err := s.reusePusher(); err != nil {
		return err
	}
	if err := remote.Push(tag, artifact, s.options...); err != nil {
		return err
	}
	return remote.Push(tag.Context().Digest(digest.String()), artifact, s.options...)
}

// TrimReference removes the tag and the digest from an image name.
// It does not normalize the repository name: the kubelet matches pull secrets and mirrors against it.
func TrimReference(image string) string {
	repository, _, _ := strings.Cut(image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository = repository[:colon]
	}
	return repository
}
