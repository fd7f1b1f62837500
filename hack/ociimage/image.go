package ociimage

import (
	"context"
	"fmt"
	"net"
	"net/url"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Artifact is an image or an index of images.
type Artifact interface {
	remote.Taggable
	Digest() (v1.Hash, error)
}

// New returns an OCI image of the layers. It records no time.
func New(platform v1.Platform, config v1.Config, layers ...v1.Layer) (v1.Image, error) {
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err := mutate.ConfigFile(base, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, Variant: platform.Variant,
		Config: config, RootFS: v1.RootFS{Type: "layers"},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layers...)
}

// Combine returns a single image as it is, and several as an index by platform.
func Combine(images ...v1.Image) (Artifact, error) {
	if len(images) == 1 {
		return images[0], nil
	}
	var index v1.ImageIndex = empty.Index
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	return index, nil
}

// ParseTag parses the name to push to. Plain HTTP is allowed for this machine, and elsewhere if insecure is set.
func ParseTag(image string, insecure bool) (name.Tag, error) {
	tag, err := name.NewTag(image, name.WithDefaultRegistry(""))
	if err != nil {
		return name.Tag{}, fmt.Errorf("%q is not of the form REGISTRY/NAME:TAG: %w", image, err)
	}
	if tag.RegistryStr() == "" { // a default would send it to a registry that nobody chose
		return name.Tag{}, fmt.Errorf("%q names no registry: write it as REGISTRY/NAME:TAG", image)
	}
	host := (&url.URL{Host: tag.RegistryStr()}).Hostname()
	if insecure || host == "localhost" || net.ParseIP(host).IsLoopback() {
		return name.NewTag(image, name.Insecure)
	}
	return tag, nil
}

// Push uploads what the registry lacks of the artifact, and returns its reference by digest.
func Push(ctx context.Context, tag name.Tag, artifact Artifact, options ...remote.Option) (name.Digest, error) {
	digest, err := artifact.Digest()
	if err != nil {
		return name.Digest{}, err
	}
	if err := remote.Push(tag, artifact, append([]remote.Option{remote.WithContext(ctx)}, options...)...); err != nil {
		return name.Digest{}, fmt.Errorf("pushing %s: %w", tag, err)
	}
	return tag.Context().Digest(digest.String()), nil
}
