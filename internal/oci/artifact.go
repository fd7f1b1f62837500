package oci

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const titleAnnotation = "org.opencontainers.image.title"

var (
	tarName = regexp.MustCompile(`\.(tar|tgz|tar\.gz|tar\.zst)$`)
	// otherArchive matches the name or the media type of an archive that only the agent can unpack.
	otherArchive    = regexp.MustCompile(`[./+]zip$|\.(jar|tar\.xz|txz|tar\.bz2|tbz2)$`)
	compressedLayer = regexp.MustCompile(`[.+](gzip|zstd)$`)
)

// fileName is the name of a layer that is one file, as ORAS pushes it whatever the media type says. It is empty for a tar of files.
func fileName(manifest *v1.Manifest, layer v1.Descriptor) string {
	for key, value := range layer.Annotations {
		if strings.HasSuffix(key, ".content.unpack") && value == "true" { // a folder, as a tar that has its name
			return ""
		}
	}
	title := layer.Annotations[titleAnnotation]
	isOfImage := manifest.Config.MediaType.IsConfig() && compressedLayer.MatchString(string(layer.MediaType))
	if isOfImage || len(manifest.Layers) == 1 && tarName.MatchString(title) {
		return ""
	}
	return title
}

// asFiles makes a layer of an artifact readable as an image's.
func asFiles(layer v1.Layer, manifest *v1.Manifest, described v1.Descriptor) v1.Layer {
	if name := fileName(manifest, described); name != "" {
		return fileLayer{Layer: layer, name: name, size: described.Size}
	}
	return layer
}

// loneArchive opens the one layer of an artifact that is a zip or the like. It gives nil for any other image.
func loneArchive(image v1.Image, subPath string) (io.ReadCloser, error) {
	manifest, err := image.Manifest()
	if err != nil || len(manifest.Layers) != 1 {
		return nil, err
	}
	only := manifest.Layers[0]
	if !otherArchive.MatchString(strings.ToLower(cmp.Or(fileName(manifest, only), string(only.MediaType)))) {
		return nil, nil
	}
	if subPath != "" {
		return nil, refuse(ErrInvalid, "it holds one archive, to which subPath does not apply; use the annotation buildermgr.dev/source-root")
	}
	layer, err := image.LayerByDigest(only.Digest)
	if err != nil {
		return nil, err
	}
	return layer.Compressed()
}

type fileLayer struct {
	v1.Layer
	name string
	size int64
}

func (f fileLayer) Uncompressed() (io.ReadCloser, error) {
	content, err := f.Compressed()
	if err != nil {
		return nil, err
	}
	var header bytes.Buffer
	if err := tar.NewWriter(&header).WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: f.name, Size: f.size, Mode: 0o666}); err != nil {
		return nil, errors.Join(refuse(ErrInvalid, "a layer has the unusable title %.200q", f.name), content.Close())
	}
	const block = 512
	end := bytes.NewReader(make([]byte, 2*block+(-f.size&(block-1))))
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(&header, content, end), content}, nil
}
