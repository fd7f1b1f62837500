package oci

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/stream"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const tagDigits = 12

// Push publishes a deployment zip as an image of one layer, in the form that Fission's function pods read.
// The same files give the same digest. The tag is the digest's first 12 hexadecimal digits, without the repository.
func Push(ctx context.Context, zip io.ReaderAt, size int64, repository string, a Access) (tag, digest string, err error) {
	repo, err := a.repository(repository)
	if err != nil {
		return "", "", err
	}
	entries, err := listZip(zip, size)
	if err != nil {
		return "", "", err
	}
	s, err := a.open(ctx, repo)
	if err != nil {
		return "", "", err
	}
	defer s.close()
	defer func() {
		if err != nil {
			err = s.explain("pushing to "+repository, err)
		}
	}()

	content, sink := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := writeLayer(sink, entries)
		sink.CloseWithError(err)
		written <- err
	}()
	layer := stream.NewLayer(content, stream.WithMediaType(types.OCILayer), stream.WithCompressionLevel(gzip.DefaultCompression))
	once := remote.WithRetryBackoff(remote.Backoff{Steps: 1}) // a stream cannot be sent again
	err = remote.WriteLayer(repo, layer, append(s.options, once)...)
	_ = content.Close()
	if cause := <-written; cause != nil && !errors.Is(cause, io.ErrClosedPipe) {
		return "", "", cause
	}
	if err != nil {
		return "", "", err
	}

	image, err := mutate.AppendLayers(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON),
		layer)
	if err != nil {
		return "", "", err
	}
	hash, err := image.Digest()
	if err != nil {
		return "", "", err
	}
	if err := s.pushManifest(repo.Tag(hash.Hex[:tagDigits]), hash, image); err != nil {
		return "", "", err
	}
	return hash.Hex[:tagDigits], hash.String(), nil
}

// HasSameFiles reports whether image has the one layer that Push makes of zip, however that layer is compressed.
func HasSameFiles(ctx context.Context, zip io.ReaderAt, size int64, image string, a Access) (bool, error) {
	opened, err := Open(ctx, image, a)
	if err != nil {
		return false, err
	}
	defer opened.Close()
	variant, err := opened.ReadDefaultVariant()
	if err != nil {
		return false, err
	}
	entries, err := listZip(zip, size)
	if err != nil {
		return false, err
	}
	hash := sha256.New()
	if err := writeLayer(hash, entries); err != nil {
		return false, err
	}
	diffIDs := variant.Config.RootFS.DiffIDs
	return len(diffIDs) == 1 && diffIDs[0].Hex == hex.EncodeToString(hash.Sum(nil)), nil
}
