package oci

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/buildermgr/builder-manager/internal/artifact"
)

// Description is what an image's config says of it.
type Description struct {
	// Config is the config's digest, which an index shares with the image that it holds.
	Config string
	// Language is the version that decides what the image's output runs on, such as "Python 3.13". It is empty if none is declared.
	Language string
	// Platforms has the digests of the manifests that an index lists, with spaces between them.
	Platforms string
	// Entrypoint is the start of the image's, with spaces between its words.
	Entrypoint string
}

// ReadConfig describes one digest of an image's repository.
func ReadConfig(ctx context.Context, image, digest string, a Access) (Description, error) {
	ref, err := a.pinnedReference(image, digest)
	if err != nil {
		return Description{}, err
	}
	s, err := a.open(ctx, ref.Context())
	if err != nil {
		return Description{}, err
	}
	defer s.close()
	s.guard.anyPlain = s.anonymous

	found, err := remote.Get(ref, s.options...)
	if err != nil {
		return Description{}, s.explain("reading "+ref.String(), err)
	}
	description, err := describe(found)
	if err != nil {
		return Description{}, s.explain("reading the config of "+ref.String(), err)
	}
	return description, nil
}

func describe(found *remote.Descriptor) (Description, error) {
	image, err := imageOf(found)
	if err != nil {
		return Description{}, err
	}
	config, err := configOf(image)
	if err != nil {
		return Description{}, err
	}
	name, err := image.ConfigName()
	if err != nil {
		return Description{}, err
	}
	var index v1.IndexManifest
	var platforms []string
	if found.MediaType.IsIndex() && json.Unmarshal(found.Manifest, &index) == nil {
		const most = 64
		for _, listed := range index.Manifests[:min(len(index.Manifests), most)] {
			platforms = append(platforms, listed.Digest.String())
		}
	}
	return Description{
		Config: name.String(), Language: artifact.ParseLanguage(config.Config.Env), Platforms: strings.Join(platforms, " "),
		Entrypoint: fmt.Sprintf("%.200s", strings.Join(config.Config.Entrypoint, " ")),
	}, nil
}

func configOf(image v1.Image) (*v1.ConfigFile, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	if size := manifest.Config.Size; size < 0 || size > maxDocumentBytes {
		return nil, refuse(ErrTooLarge, "its config has more than %d bytes", maxDocumentBytes)
	}
	return image.ConfigFile()
}
