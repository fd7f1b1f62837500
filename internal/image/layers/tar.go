package layers

import (
	"archive/tar"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// Owner is a user and a group.
type Owner struct{ User, Group int }

// Tar is a layer that is being written. It keeps no times, so the same files give the same bytes.
type Tar struct{ entries *tar.Writer }

// Add adds the layer that fill writes.
func (w *Writer) Add(name string, fill func(Tar) error) error {
	return w.AddCompressed(name, func(to io.Writer) (string, error) {
		compressed, sum := gzip.NewWriter(to), sha256.New()
		entries := tar.NewWriter(io.MultiWriter(compressed, sum))
		err := errors.Join(fill(Tar{entries}), entries.Close(), compressed.Close())
		return fmt.Sprintf("sha256:%x", sum.Sum(nil)), err
	})
}

// Tree puts a file, or a folder with all that is in it, at the path target of the image.
func (t Tar) Tree(target, source string, owner Owner) error {
	return filepath.WalkDir(source, func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return t.Entry(target+strings.TrimPrefix(name, source), name, owner)
	})
}

// Entry adds one file, link or folder. It passes over anything else.
func (t Tar) Entry(target, source string, owner Owner) error {
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	header := &tar.Header{
		Name: strings.TrimPrefix(target, "/"), Mode: int64(info.Mode().Perm()), Uid: owner.User, Gid: owner.Group, ModTime: time.Unix(0, 0),
	}
	if info.Mode()&fs.ModeSticky != 0 {
		header.Mode |= 0o1000
	}
	switch info.Mode().Type() {
	case fs.ModeDir:
		header.Typeflag, header.Name = tar.TypeDir, header.Name+"/"
		return t.entries.WriteHeader(header)
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		header.Linkname, err = os.Readlink(source)
		return errors.Join(err, t.entries.WriteHeader(header))
	case 0:
		header.Typeflag, header.Size = tar.TypeReg, info.Size()
		return t.file(header, source)
	}
	return nil
}

func (t Tar) file(header *tar.Header, source string) error {
	content, err := os.Open(source)
	if err != nil {
		return err
	}
	defer content.Close()
	if err = t.entries.WriteHeader(header); err == nil {
		_, err = io.Copy(t.entries, content)
	}
	return err
}

// AddDirectory adds an empty directory that root owns.
func (t Tar) AddDirectory(target string, mode int64) error {
	return t.entries.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: target[1:] + "/", Mode: mode, ModTime: time.Unix(0, 0)})
}

// Link adds a symbolic link.
func (t Tar) Link(name, to string) error {
	return t.entries.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name[1:], Linkname: to, Mode: 0o777, ModTime: time.Unix(0, 0)})
}

// Remove hides a path of the layers below.
func (t Tar) Remove(target string) error {
	folder, name := path.Split(strings.TrimPrefix(target, "/"))
	return t.entries.WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: folder + ".wh." + name, ModTime: time.Unix(0, 0)})
}
