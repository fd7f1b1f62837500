package archive

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveAll is os.RemoveAll that also removes read-only trees, such as Go's module cache. It follows no link.
func RemoveAll(path string) error {
	err := os.RemoveAll(path)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	path = filepath.Clean(path)
	parent, openErr := os.OpenRoot(filepath.Dir(path))
	if openErr != nil {
		return err
	}
	defer func() { _ = parent.Close() }()
	unlock(parent, filepath.Base(path))
	return os.RemoveAll(path)
}

// unlock makes the folder name and those below it writable. The removal that follows reports what it could not.
func unlock(parent *os.Root, name string) {
	if info, err := parent.Lstat(name); err != nil || !info.IsDir() {
		return
	}
	_ = parent.Chmod(name, 0o700)
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return
	}
	defer func() { _ = dir.Close() }()
	children, _ := fs.ReadDir(dir.FS(), ".")
	for _, child := range children {
		if child.IsDir() {
			unlock(dir, child.Name())
		}
	}
}
