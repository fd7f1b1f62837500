package cache

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/buildermgr/builder-manager/internal/archive"
)

// seed makes dir, if it is absent, as a copy of what the image has. It reports false when that would take over half the volume.
func (c *Cache) seed(ctx context.Context, dir, inImage string, parts []string) (fits bool, err error) {
	c.seeding.Lock()
	defer c.seeding.Unlock()
	if _, err := os.Stat(dir); err == nil || c.oversized[inImage] {
		return err == nil, nil
	}
	if parts == nil {
		parts = []string{"."}
	}
	var size int64
	for _, part := range parts {
		size += SizeOf(filepath.Join(inImage, part))
	}
	if c.oversized[inImage] = size > c.limit/2; c.oversized[inImage] {
		return false, errors.New("the image's own cache is too large for the volume, and is used where it is")
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o775); err != nil {
		return false, err
	}
	// A copy that is cut short must not pass for the whole.
	staging, err := os.MkdirTemp(filepath.Dir(dir), "seeding-")
	if err != nil {
		return false, err
	}
	defer func() { _ = archive.RemoveAll(staging) }() // or the next trim does
	for _, part := range parts {
		if err := copyTree(ctx, filepath.Join(staging, part), filepath.Join(inImage, part)); err != nil {
			return false, err
		}
	}
	if err := errors.Join(os.Chmod(staging, 0o775), os.Rename(staging, dir)); err != nil && !errors.Is(err, fs.ErrExist) {
		return false, err // but another pod may have been first
	}
	return true, nil
}

// copyTree leaves out what the build could not have read either.
func copyTree(ctx context.Context, target, source string) error {
	if resolved, err := filepath.EvalSymlinks(source); err == nil {
		source = resolved
	}
	return filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = copyEntry(filepath.Join(target, path[len(source):]), path, entry)
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return nil
		}
		return errors.Join(err, ctx.Err())
	})
}

func copyEntry(target, source string, entry fs.DirEntry) error {
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return os.MkdirAll(target, 0o775)
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return os.Symlink(link, target)
	case !info.Mode().IsRegular():
		return nil
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// linkRest makes the image's programs, settings and credentials reachable from dir, without putting them on the volume.
func linkRest(dir, inImage string) error {
	entries, _ := os.ReadDir(inImage) // most images lack the tool
	for _, entry := range entries {
		if entry.Name()[0] == '.' { // its locks and its index of the cache
			continue
		}
		if err := os.Symlink(filepath.Join(inImage, entry.Name()), filepath.Join(dir, entry.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
