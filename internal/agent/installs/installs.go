// Package installs keeps a folder of installed dependencies, so that the next build which needs the same gets a copy.
package installs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/buildermgr/builder-manager/internal/archive"
)

// Store is a folder of kept installs.
type Store struct {
	// Dir is empty if nothing is to be kept.
	Dir string
	// Renew runs every install, and replaces what was kept.
	Renew bool
	Notef func(format string, args ...any)
}

// Install makes one folder.
type Install struct {
	// Key covers all that decides the result, beside the builder.
	Key string
	// Folder must not exist yet.
	Folder string
	// Pinned says that a lock file names every version. Any other install is kept for unpinnedFor.
	Pinned bool
	Run    func() error
	// Settled, unless nil, says why the result of Run must not be kept.
	Settled func() error
}

const (
	unpinnedFor = 24 * time.Hour
	mostBytes   = 512 << 20
)

// Provide makes the folder from the store, or else by running the install. A fault of the store only makes that slower.
func (s Store) Provide(in Install) (repeated bool, err error) {
	if s.Dir == "" {
		return false, in.Run()
	}
	file := filepath.Join(s.Dir, in.Key+".tar.gz")
	if kept, err := os.Stat(file); err == nil && !s.Renew && (in.Pinned || time.Since(kept.ModTime()) < unpinnedFor) {
		if err = restore(file, in.Folder); err == nil {
			return true, nil
		}
		s.Notef("the cached dependencies are unusable, so they are installed: %v", err)
		if err := archive.RemoveAll(in.Folder); err != nil {
			return false, err
		}
	}
	if err := in.Run(); err != nil {
		return false, err
	}
	if in.Settled != nil {
		err = in.Settled()
	}
	if err == nil {
		err = errors.Join(keep(file, in.Folder), s.trim())
	}
	if err != nil {
		_ = os.Remove(file) // one that this run was to replace
		s.Notef("this install is not cached: %v", err)
	}
	return false, nil
}

// trim keeps the newest installs that fit in mostBytes.
func (s Store) trim() error {
	entries, err := os.ReadDir(s.Dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // another pod may have removed it
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	left := int64(mostBytes)
	for _, file := range files {
		if file.Size() <= left {
			left -= file.Size()
		} else {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.Dir, file.Name())))
		}
	}
	return err
}
