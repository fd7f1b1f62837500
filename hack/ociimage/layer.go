// Package ociimage assembles reproducible container images and pushes them, with no container engine.
package ociimage

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Entry is a file, a folder or a symbolic link. Root owns it.
type Entry struct {
	// Mode holds the permissions, and fs.ModeDir for a folder.
	Mode fs.FileMode
	// Source names the file on this machine that has the contents. Without it, Data has them.
	Source string
	Data   []byte
	// Link is the target of a symbolic link.
	Link string
}

// Files maps absolute paths in an image to what is there. Parent folders are implied.
type Files map[string]Entry

// AddTree adds the folder source at target, readable by every user and writable by root alone.
// It leaves out what skip, if not nil, reports for a slash-separated path relative to source.
func (f Files) AddTree(target, source string, skip func(relative string) bool) error {
	return fs.WalkDir(os.DirFS(source), ".", func(relative string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("reading %s: %w", source, err)
		}
		if relative != "." && skip != nil && skip(relative) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		f[path.Join(target, relative)], err = entryAt(filepath.Join(source, relative), entry)
		return err
	})
}

func entryAt(source string, entry fs.DirEntry) (Entry, error) {
	info, err := entry.Info()
	switch {
	case err != nil:
		return Entry{}, err
	case info.IsDir():
		return Entry{Mode: fs.ModeDir | 0o755}, nil
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := os.Readlink(source)
		return Entry{Link: link}, err
	case !info.Mode().IsRegular():
		return Entry{}, fmt.Errorf("%s is not a file, a folder or a link", source)
	case info.Mode()&0o111 != 0:
		return Entry{Mode: 0o755, Source: source}, nil
	default:
		return Entry{Mode: 0o644, Source: source}, nil
	}
}

// WriteTar writes the files as a tar archive whose bytes depend on names, modes and contents alone.
func (f Files) WriteTar(w io.Writer) error {
	all := maps.Clone(f)
	for name := range f {
		if !path.IsAbs(name) || path.Clean(name) != name {
			return fmt.Errorf("%q is not a clean absolute path", name)
		}
		for dir := path.Dir(name); dir != "/"; dir = path.Dir(dir) {
			if _, listed := all[dir]; !listed {
				all[dir] = Entry{Mode: fs.ModeDir | 0o755}
			}
		}
	}
	delete(all, "/")
	archive := tar.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if err := all[name].write(archive, strings.TrimPrefix(name, "/")); err != nil {
			return fmt.Errorf("adding %s: %w", name, err)
		}
	}
	return archive.Close()
}

func (e Entry) write(archive *tar.Writer, name string) error {
	const stickyBit = 0o1000
	header := &tar.Header{Name: name, Mode: int64(e.Mode.Perm()), ModTime: time.Unix(0, 0)}
	if e.Mode&fs.ModeSticky != 0 {
		header.Mode |= stickyBit
	}
	var contents io.Reader = bytes.NewReader(e.Data)
	switch {
	case e.Link != "":
		header.Typeflag, header.Linkname, header.Mode = tar.TypeSymlink, e.Link, 0o777
	case e.Mode.IsDir():
		header.Typeflag, header.Name = tar.TypeDir, name+"/"
	case e.Source != "":
		file, err := os.Open(e.Source)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		header.Size, contents = info.Size(), file
	default:
		header.Size = int64(len(e.Data))
	}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	_, err := io.Copy(archive, contents)
	return err
}

// Layer returns the files as an image layer, held in memory.
func (f Files) Layer() (v1.Layer, error) {
	var archive bytes.Buffer
	if err := f.WriteTar(&archive); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}
