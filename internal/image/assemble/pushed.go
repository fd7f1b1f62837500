package assemble

import (
	"errors"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/image/layers"
)

// ErrLayerGone means that a repository has lost a layer that was pushed to it.
var ErrLayerGone = errors.New("the repository no longer has the layer")

// Pushed stands for layers that a repository has. An image of them can be pushed there, and nowhere else.
func Pushed(described []v1alpha1.ImageLayer) (all []v1.Layer, err error) {
	for _, layer := range described {
		whole, err := partial.CompressedToLayer(pushed{bundled{Layer: layers.Layer{Digest: layer.Digest, DiffID: layer.DiffID,
			Size: layer.Size}}})
		if err != nil {
			return nil, err
		}
		all = append(all, whole)
	}
	return all, nil
}

type pushed struct{ bundled }

func (pushed) Compressed() (io.ReadCloser, error) { return nil, ErrLayerGone }
