package installs

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/google/renameio/v2"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"
)

// keep saves a folder in one file, which a network volume reads quickly, and whose checksum shows damage.
func keep(file, folder string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o775); err != nil {
		return err
	}
	pending, err := renameio.NewPendingFile(file, renameio.WithTempDir(filepath.Dir(file)), renameio.WithStaticPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	compressed, _ := gzip.NewWriterLevel(pending, gzip.BestSpeed) // the level is valid
	entries := tar.NewWriter(compressed)
	if err := errors.Join(entries.AddFS(os.DirFS(folder)), entries.Close(), compressed.Close()); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// restore makes the folder exactly as it was kept, which archive.Unpack would not: that tidies names and modes.
func restore(file, folder string) error {
	kept, err := os.Open(file)
	if err != nil {
		return err
	}
	defer kept.Close()
	plain, err := gzip.NewReader(kept)
	if err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := extract(root, tar.NewReader(plain)); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, plain) // the checksum comes last
	return err
}

// extract writes small files in the background, since creating them takes far longer than reading them.
func extract(root *os.Root, entries *tar.Reader) (err error) {
	const smallBytes = 256 << 10
	var writing errgroup.Group
	writing.SetLimit(4 * runtime.GOMAXPROCS(0))
	defer func() { err = errors.Join(err, writing.Wait()) }()
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch name, mode := filepath.Clean(header.Name), fs.FileMode(header.Mode).Perm(); {
		case header.Typeflag == tar.TypeDir:
			err = root.Mkdir(name, mode)
		case header.Typeflag == tar.TypeSymlink:
			err = root.Symlink(header.Linkname, name)
		case header.Typeflag != tar.TypeReg:
			err = fmt.Errorf("%q is no file, folder or link", name)
		case header.Size > smallBytes:
			err = writeFile(root, name, mode, entries)
		default:
			content := make([]byte, header.Size)
			if _, err = io.ReadFull(entries, content); err == nil {
				writing.Go(func() error { return writeFile(root, name, mode, bytes.NewReader(content)) })
			}
		}
		if err != nil {
			return err
		}
	}
}

func writeFile(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
