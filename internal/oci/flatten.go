package oci

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
)

// entryOverhead is allowed for the headers and padding of each entry, which are inflated like any other bytes.
const entryOverhead = 2 << 10

func flatten(image v1.Image, subPath string, maxBytes int64) io.ReadCloser {
	bounded := &boundedImage{Image: image, maxBytes: maxBytes, streamLeft: maxBytes + 1<<20}
	return filterTar(mutate.Extract(bounded), &subtree{root: subPath})
}

// tarFilter chooses and edits the entries of a tar.
type tarFilter interface {
	keep(*tar.Header) (bool, error)
	finish() error
}

// filterTar closes from when it is done with it.
func filterTar(from io.ReadCloser, filter tarFilter) io.ReadCloser {
	filtered, sink := io.Pipe()
	go func() {
		defer from.Close()
		sink.CloseWithError(layerFault(copyEntries(sink, from, filter)))
	}()
	return filtered
}

func copyEntries(to io.Writer, from io.Reader, filter tarFilter) error {
	reader, writer, buffer := tar.NewReader(from), tar.NewWriter(to), make([]byte, 64<<10)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if keep, err := filter.keep(header); err != nil {
			return err
		} else if !keep {
			continue
		}
		if err := writer.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.CopyBuffer(writer, struct{ io.Reader }{reader}, buffer); err != nil {
			return err
		}
	}
	// A wrong digest shows only after the end marker.
	if _, err := io.Copy(io.Discard, from); err != nil {
		return err
	}
	if err := filter.finish(); err != nil {
		return err
	}
	return writer.Close()
}

// damagedLayer matches errors of go-containerregistry and of its decompressors that have no type.
var damagedLayer = regexp.MustCompile(`error verifying|unsafe tar path|flate: corrupt input`)

func layerFault(err error) error {
	if err == nil || errors.Is(err, ErrInvalid) {
		return err
	}
	if errors.Is(err, tar.ErrHeader) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, io.ErrUnexpectedEOF) ||
		damagedLayer.MatchString(err.Error()) {
		return refuse(ErrInvalid, "a layer is not a sound tar that matches its digest (%v); push the image again", err)
	}
	return err
}

// boundedImage limits its layers before they are flattened, since files that an upper layer hides cost as much as any.
// Layers must be read in turn.
type boundedImage struct {
	v1.Image
	maxBytes, fileBytes, streamLeft int64
	index                           index
}

func (b *boundedImage) Layers() ([]v1.Layer, error) {
	layers, err := b.Image.Layers()
	manifest, manifestErr := b.Manifest()
	if err = errors.Join(err, manifestErr); err != nil {
		return nil, err
	}
	for i := range layers {
		layers[i] = boundedLayer{asFiles(layers[i], manifest, manifest.Layers[i]), b}
	}
	return layers, nil
}

func (b *boundedImage) keep(header *tar.Header) (bool, error) {
	if header.Size > b.maxBytes-b.fileBytes {
		return false, tooManyBytes(b.maxBytes)
	}
	if len(header.Name) > maxPathBytes || len(header.Linkname) > maxPathBytes {
		return false, refuse(ErrInvalid, "the path %.200q is longer than %d bytes", header.Name, maxPathBytes)
	}
	if err := b.index.add(1, len(header.Name)); err != nil {
		return false, err
	}
	b.streamLeft += entryOverhead
	plain := tar.Header{Typeflag: header.Typeflag, Name: strings.TrimLeft(header.Name, "/"), Mode: header.Mode & 0o777}
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		plain.Typeflag, plain.Size = tar.TypeReg, header.Size
		b.fileBytes += header.Size
	case tar.TypeLink, tar.TypeSymlink:
		plain.Linkname = header.Linkname
	case tar.TypeDir:
	default: // devices and pipes hold no source
		return false, nil
	}
	*header = plain
	return plain.Name != "", nil
}

func (*boundedImage) finish() error { return nil }

type boundedLayer struct {
	v1.Layer
	image *boundedImage
}

func (l boundedLayer) Uncompressed() (io.ReadCloser, error) {
	content, err := l.Layer.Uncompressed()
	if err != nil {
		return nil, err
	}
	return filterTar(&meter{content, &l.image.streamLeft, tooManyBytes(l.image.maxBytes)}, l.image), nil
}

// subtree keeps what is under root, and names it from there.
type subtree struct {
	root  string
	found bool
}

func (s *subtree) relative(name string) (relative string, inside bool) {
	name = path.Clean("/" + name)[1:]
	if s.root == "" {
		return name, name != ""
	}
	return strings.CutPrefix(name, s.root+"/")
}

func (s *subtree) keep(header *tar.Header) (bool, error) {
	name, inside := s.relative(header.Name)
	if !inside {
		return false, nil
	}
	if header.Typeflag == tar.TypeLink {
		if header.Linkname, inside = s.relative(header.Linkname); !inside {
			return false, refuse(ErrInvalid, "%.200q is a hard link to a file outside the subPath; make it a copy", header.Name)
		}
	}
	if header.Typeflag == tar.TypeDir {
		name += "/"
	}
	header.Name, header.Format, header.PAXRecords, s.found = name, tar.FormatUnknown, nil, true
	return true, nil
}

func (s *subtree) finish() error {
	if !s.found {
		return refuse(ErrInvalid, "it has no files under the subPath %.200q; name a folder of the image", "/"+s.root)
	}
	return nil
}
