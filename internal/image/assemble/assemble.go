// Package assemble makes images of the layers of others, and of those that a build has bundled.
package assemble

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/buildermgr/builder-manager/internal/image/layers"
)

// Image lists the layers in a copy of the configuration. The rest of that, its history too, is the caller's.
func Image(config *v1.ConfigFile, content []v1.Layer) (v1.Image, error) {
	config = config.DeepCopy()
	config.RootFS.DiffIDs = nil
	var additions []mutate.Addendum
	for _, layer := range content {
		diffID, err := layer.DiffID()
		mediaType, typeErr := layer.MediaType()
		if err = errors.Join(err, typeErr); err != nil {
			return nil, err
		}
		if mediaType == types.DockerLayer { // the same bytes, and some runtimes refuse a mix of the two names
			mediaType = types.OCILayer
		}
		config.RootFS.DiffIDs, additions = append(config.RootFS.DiffIDs, diffID),
			append(additions, mutate.Addendum{Layer: layer, MediaType: mediaType})
	}
	image, err := mutate.Append(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON),
		additions...)
	if err != nil {
		return nil, err
	}
	return mutate.ConfigFile(image, config)
}

// Index lists each image under its own platform.
func Index(images []v1.Image) (v1.ImageIndex, error) {
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, image := range images {
		config, err := image.ConfigFile()
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}})
	}
	return index, nil
}

// SetEnv gives each NAME=VALUE in place of those of the same name.
func SetEnv(config *v1.Config, variables ...string) {
	for _, variable := range variables {
		name, _, _ := strings.Cut(variable, "=")
		config.Env = append(slices.DeleteFunc(config.Env, func(old string) bool { return strings.HasPrefix(old, name+"=") }), variable)
	}
}

// Bundle is a build's output.
type Bundle struct {
	layers.Index
	// ByName and ByDiffID hold its layers.
	ByName   map[string]v1.Layer
	ByDiffID map[v1.Hash]v1.Layer
}

// OpenBundle reads the layers only when they are pushed. The registry checks their digests then.
func OpenBundle(file io.ReaderAt, size int64) (*Bundle, error) {
	index, err := layers.ReadIndex(file, size)
	if err != nil {
		return nil, err
	}
	bundle := &Bundle{Index: index, ByName: map[string]v1.Layer{}, ByDiffID: map[v1.Hash]v1.Layer{}}
	for _, described := range index.Layers {
		layer := bundled{Layer: described, file: file}
		diffID, diffErr := layer.DiffID()
		_, digestErr := layer.Digest()
		whole, err := partial.CompressedToLayer(layer)
		if err = errors.Join(diffErr, digestErr, err); err != nil {
			return nil, fmt.Errorf("the layer %.80q: %.200w", described.Name, err)
		}
		bundle.ByName[described.Name], bundle.ByDiffID[diffID] = whole, whole
	}
	return bundle, nil
}

type bundled struct {
	layers.Layer
	file io.ReaderAt
}

func (b bundled) Digest() (v1.Hash, error)          { return v1.NewHash(b.Layer.Digest) }
func (b bundled) DiffID() (v1.Hash, error)          { return v1.NewHash(b.Layer.DiffID) }
func (b bundled) Size() (int64, error)              { return b.Layer.Size, nil }
func (bundled) MediaType() (types.MediaType, error) { return types.OCILayer, nil }

func (b bundled) Compressed() (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(b.file, b.Offset, b.Layer.Size)), nil
}
