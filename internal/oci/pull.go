package oci

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Pull returns the files of an image that lie under subPath, as a tar stream, and the image's digest.
// A digest, if given, decides over the tag. maxBytes, unless zero, bounds the files of all layers together, in and out of subPath.
// The stream lacks its end marker until every layer has matched its digest. The caller must close it.
// An artifact that is one zip gives that instead, with an error in place of its end if the digest differs.
func Pull(ctx context.Context, image, digest, subPath string, maxBytes int64, a Access,
) (tar io.ReadCloser, resolvedDigest string, err error) {
	ref, err := a.pinnedReference(image, digest)
	if err != nil {
		return nil, "", err
	}
	if slices.Contains(strings.Split(subPath, "/"), "..") {
		return nil, "", refuse(ErrInvalid, `the subPath %.200q has ".." in it; name a folder from the image's root`, subPath)
	}
	s, err := a.open(ctx, ref.Context())
	if err != nil {
		return nil, "", err
	}
	maxBytes = min(cmp.Or(maxBytes, math.MaxInt64), math.MaxInt64/4)
	subPath = path.Clean("/" + subPath)[1:]
	var files io.ReadCloser
	source, resolvedDigest, err := s.fetchImage(ref, maxBytes)
	if err == nil {
		files, err = loneArchive(source, subPath)
	}
	if err != nil {
		s.close()
		return nil, "", s.explain("pulling "+ref.String(), err)
	}
	if files == nil {
		files = flatten(source, subPath, maxBytes)
	}
	return &pulled{files: files, session: s, doing: "pulling " + ref.String()}, resolvedDigest, nil
}

func (a Access) pinnedReference(image, digest string) (name.Reference, error) {
	ref, err := a.reference(image)
	if err != nil || digest == "" {
		return ref, err
	}
	if pinned, ok := ref.(name.Digest); ok && pinned.DigestStr() != digest {
		return nil, refuse(ErrInvalid, "the image %s names another digest than %.100q; give only one", image, digest)
	}
	return pinnedTo(ref.Context(), digest)
}

func (s *session) fetchImage(ref name.Reference, maxBytes int64) (v1.Image, string, error) {
	found, err := remote.Get(ref, s.options...)
	if err != nil {
		return nil, "", err
	}
	image, err := imageOf(found)
	if err != nil {
		return nil, "", err
	}
	manifest, err := image.Manifest()
	if err != nil {
		return nil, "", refuse(ErrInvalid, "its manifest is damaged; push the image again")
	}
	left := maxBytes
	for _, layer := range manifest.Layers {
		if layer.Size < 0 || layer.Size > left {
			return nil, "", tooManyBytes(maxBytes)
		}
		left -= layer.Size
	}
	return image, found.Digest.String(), nil
}

// imageOf chooses from an index the image that Fission's fetcher would, or else the first: source runs on no platform.
func imageOf(found *remote.Descriptor) (v1.Image, error) {
	if found.MediaType.IsImage() {
		return found.Image()
	}
	list, images, err := imagesIn(found)
	if err != nil {
		return nil, err
	}
	preferred := slices.IndexFunc(images, func(d v1.Descriptor) bool {
		return d.Platform != nil && d.Platform.Satisfies(v1.Platform{OS: "linux", Architecture: "amd64"})
	})
	return list.Image(images[max(preferred, 0)].Digest)
}

// imagesIn lists the images of an index, of which there is at least one.
func imagesIn(found *remote.Descriptor) (v1.ImageIndex, []v1.Descriptor, error) {
	notAnImage := refuse(ErrInvalid, "it is a %.100q that holds no image", found.MediaType)
	if !found.MediaType.IsIndex() {
		return nil, nil, notAnImage
	}
	list, err := found.ImageIndex()
	if err != nil {
		return nil, nil, err
	}
	manifest, err := list.IndexManifest()
	if err != nil {
		return nil, nil, notAnImage
	}
	images := slices.DeleteFunc(manifest.Manifests, func(d v1.Descriptor) bool {
		return !d.MediaType.IsImage() || d.Platform != nil && d.Platform.OS == "unknown" // BuildKit's attestations
	})
	if len(images) == 0 {
		return nil, nil, notAnImage
	}
	return list, images, nil
}

func tooManyBytes(maxBytes int64) error {
	return refuse(ErrTooLarge, "its layers hold more than the limit of %d bytes; build it FROM scratch with the source alone", maxBytes)
}

type pulled struct {
	files   io.ReadCloser
	session *session
	doing   string
}

func (p *pulled) Read(buffer []byte) (int, error) {
	count, err := p.files.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = p.session.explain(p.doing, layerFault(err))
	}
	return count, err
}

func (p *pulled) Close() error {
	p.session.close()
	return p.files.Close()
}
