package layers

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Snapshot is the state of a folder, from which the layer of its later changes is made.
type Snapshot struct {
	root    string
	skipped []string
	files   map[string]stamp
}

type stamp struct {
	mode    fs.FileMode
	owner   Owner
	size    int64
	written int64
	inode   uint64
}

// TakeSnapshot notes all below root, but for the paths in skipped and the folders that cannot be read.
func TakeSnapshot(root string, skipped []string) (*Snapshot, error) {
	s := &Snapshot{root: root, skipped: skipped, files: map[string]stamp{}}
	return s, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrPermission), err == nil && name == root:
			return nil
		case err != nil:
			return err
		case slices.Contains(skipped, name) && entry.IsDir():
			return filepath.SkipDir
		case slices.Contains(skipped, name):
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		raw := info.Sys().(*syscall.Stat_t)
		s.files[name] = stamp{info.Mode(), Owner{int(raw.Uid), int(raw.Gid)}, info.Size(), info.ModTime().UnixNano(), raw.Ino}
		return nil
	})
}

// WriteChanges writes what has been added, changed and removed since.
func (s *Snapshot) WriteChanges(layer Tar) error {
	now, err := TakeSnapshot(s.root, s.skipped)
	if err != nil {
		return err
	}
	// A folder that a layer leaves out would be made anew, with another owner and mode.
	wanted := map[string]bool{}
	want := func(name string) {
		for ; name != s.root && !wanted[name]; name = filepath.Dir(name) {
			wanted[name] = true
		}
	}
	for name, state := range now.files {
		if state != s.files[name] {
			want(name)
		}
	}
	for name := range s.files {
		folder := filepath.Dir(name)
		if _, kept := now.files[name]; !kept && (folder == s.root || now.files[folder].mode.IsDir()) {
			want(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		target := strings.TrimPrefix(name, s.root)
		if state, exists := now.files[name]; exists {
			err = layer.Entry(target, name, state.owner)
		} else {
			err = layer.Remove(target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
