package oci

import (
	"archive/tar"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zip"
)

const (
	// maxLayerBytes is where Fission's fetcher stops unpacking.
	maxLayerBytes = 2 << 30
	// maxEntries and maxIndexBytes bound the names that are held in memory.
	maxEntries    = 500_000
	maxIndexBytes = 128 << 20
	maxPathBytes  = 4095
)

// entry is a file of the layer, or a folder if its name ends in a slash.
type entry struct {
	name string
	mode fs.FileMode
	file *zip.File
}

// index counts the names of an archive or an image.
type index struct{ entries, bytes int }

func (i *index) add(entries, bytes int) error {
	i.entries, i.bytes = i.entries+entries, i.bytes+bytes
	if i.entries > maxEntries || i.bytes > maxIndexBytes {
		return refuse(ErrTooLarge, "there are more than %d files and folders, or more than %d MiB of their names; leave some out",
			maxEntries, maxIndexBytes>>20)
	}
	return nil
}

// directoryMeter stops the zip package from loading a central directory without end.
type directoryMeter struct {
	io.ReaderAt
	index
	loaded bool
}

func (m *directoryMeter) ReadAt(buffer []byte, offset int64) (int, error) {
	count, err := m.ReaderAt.ReadAt(buffer, offset)
	if !m.loaded {
		if err := m.add(bytes.Count(buffer[:count], []byte("PK\x01\x02")), count); err != nil {
			return 0, err
		}
	}
	return count, err
}

// listZip checks all of the zip but its files' bytes, and returns its entries in the order of a walk.
func listZip(archive io.ReaderAt, size int64) ([]entry, error) {
	directory := &directoryMeter{ReaderAt: archive}
	reader, err := zip.NewReader(directory, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, zipFault(err)
	}
	directory.loaded = true

	tree := layerTree{entries: map[string]entry{}}
	packedLeft, unpackedLeft := uint64(size), uint64(maxLayerBytes)
	for _, file := range reader.File {
		if file.CompressedSize64 > packedLeft {
			return nil, refuse(ErrInvalid, "the archive's entries overlap at %.200q", file.Name)
		}
		if file.UncompressedSize64 > unpackedLeft {
			return nil, refuse(ErrTooLarge, "the build output passes %d GiB at %.200q, and function pods unpack no more", maxLayerBytes>>30,
				file.Name)
		}
		packedLeft, unpackedLeft = packedLeft-file.CompressedSize64, unpackedLeft-file.UncompressedSize64
		if err := tree.add(file); err != nil {
			return nil, err
		}
	}
	if len(tree.entries) == 0 {
		return nil, refuse(ErrInvalid, "the archive is empty")
	}
	return slices.SortedFunc(maps.Values(tree.entries), func(a, b entry) int { return comparePaths(a.name, b.name) }), nil
}

// comparePaths sorts a slash before any other byte, which keeps a folder's entries together.
func comparePaths(a, b string) int {
	for i := range min(len(a), len(b)) {
		switch {
		case a[i] == b[i]:
		case a[i] == '/':
			return -1
		case b[i] == '/':
			return 1
		default:
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}

type layerTree struct {
	entries map[string]entry
	index   index
}

// unfitName matches names that lead elsewhere, and those that readers of images drop (".wh." marks a deletion) or refuse.
var unfitName = regexp.MustCompile(`(^|/)\.{0,2}(/|$)|(^|/)\.wh\.|(^|[/\\])\.\.(\\|$)|^\\|^[A-Za-z]:|\x00`)

func (t *layerTree) add(file *zip.File) error {
	name, isFolder := strings.CutSuffix(file.Name, "/")
	switch old, exists := t.entries[name]; {
	case len(name) > maxPathBytes || unfitName.MatchString(name):
		return refuse(ErrInvalid, "an image cannot hold the name %.200q; rename it in the build output", file.Name)
	case file.Mode().Type()&^fs.ModeDir != 0 || file.Mode().IsDir() != isFolder:
		return refuse(ErrInvalid, "%.200q is a link or a special file, which function pods refuse", file.Name)
	case exists && (old.file != nil || !isFolder):
		return refuse(ErrInvalid, "the archive holds %.200q twice", name)
	}
	t.entries[name] = entry{name: file.Name, mode: file.Mode().Perm(), file: file}
	if err := t.index.add(1, len(name)); err != nil {
		return err
	}
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if old, exists := t.entries[folder]; exists && old.name == folder {
			return refuse(ErrInvalid, "the archive holds %.200q both as a file and as a folder", folder)
		} else if exists {
			break
		}
		t.entries[folder] = entry{name: folder + "/", mode: 0o755}
		if err := t.index.add(1, len(folder)); err != nil {
			return err
		}
	}
	return nil
}

func writeLayer(to io.Writer, entries []entry) error {
	layer, buffer := tar.NewWriter(to), make([]byte, 64<<10)
	for _, e := range entries {
		header := &tar.Header{Typeflag: tar.TypeDir, Name: e.name, Mode: int64(e.mode), ModTime: time.Unix(0, 0)}
		if !strings.HasSuffix(e.name, "/") {
			header.Typeflag, header.Size = tar.TypeReg, int64(e.file.UncompressedSize64)
		}
		if err := layer.WriteHeader(header); err != nil {
			return err
		}
		if header.Typeflag == tar.TypeReg {
			if err := copyFile(layer, e.file, buffer); err != nil {
				return zipFault(err)
			}
		}
	}
	return layer.Close()
}

// copyFile relies on the zip package to fail an entry that yields more or less than it declared.
func copyFile(to io.Writer, file *zip.File, buffer []byte) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.CopyBuffer(to, content, buffer)
	return err
}

func zipFault(err error) error {
	if _, isDisk := errors.AsType[*fs.PathError](err); isDisk || errors.Is(err, ErrTooLarge) || errors.Is(err, io.ErrClosedPipe) {
		return err
	}
	return refuse(ErrInvalid, "the archive is not a sound zip: %v", err)
}
