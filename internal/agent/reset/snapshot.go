package reset

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/buildermgr/builder-manager/internal/archive"
)

// snapshot notes each file below a root. It holds only hashes, since an image may have a million files.
type snapshot struct {
	root  string
	spare spared
	seed  maphash.Seed
	files map[uint64]noted
}

type noted struct {
	attributes uint64
	// entries is the number of a folder's noted entries.
	entries int
}

// spared holds the paths that a snapshot neither notes nor removes, with all below them.
type spared struct{ mounts, caches []string }

func (s spared) has(path string) bool {
	return slices.Contains(s.mounts, path) || slices.Contains(s.caches, path)
}

func (s spared) hasBelow(dir string) bool {
	below := func(path string) bool { return strings.HasPrefix(path, dir+"/") }
	return slices.ContainsFunc(s.mounts, below) || slices.ContainsFunc(s.caches, below)
}

func takeSnapshot(root string, spare spared) (*snapshot, error) {
	s := &snapshot{root: root, spare: spare, seed: maphash.MakeSeed(), files: map[uint64]noted{}}
	return s, s.note(root)
}

func (s *snapshot) note(path string) error {
	attributes, entries, err := s.read(path)
	if err != nil {
		return err
	}
	file := noted{attributes: attributes}
	for _, entry := range entries {
		if below := filepath.Join(path, entry.Name()); !s.skips(below, entry) {
			if err := s.note(below); err != nil {
				return err
			}
			file.entries++
		}
	}
	s.files[maphash.String(s.seed, path)] = file
	return nil
}

// skips is true of spared folders alone.
// So a change to a mounted file such as /etc/hosts is noticed, and so is a cache that has become a link.
func (s *snapshot) skips(path string, entry fs.DirEntry) bool {
	return entry.IsDir() && s.spare.has(path)
}

// read gives a hash that changes when the file does, and a folder's entries.
func (s *snapshot) read(path string) (attributes uint64, entries []fs.DirEntry, err error) {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return 0, nil, fmt.Errorf("%s: %w", path, err)
	}
	// The kubelet writes /etc/hosts anew whenever it starts a container of the pod, so a small mounted file counts by its content.
	if stat.Mode&unix.S_IFMT == unix.S_IFREG && stat.Size < 1<<20 && slices.Contains(s.spare.mounts, path) {
		if content, err := os.ReadFile(path); err == nil {
			stat.Size, stat.Ctim = int64(maphash.Bytes(s.seed, content)), unix.Timespec{}
		}
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		// A folder's times move with its entries, so they count only if those cannot be listed.
		if entries, err = os.ReadDir(path); err == nil && unix.Access(path, unix.X_OK) == nil {
			stat.Size, stat.Ctim = 0, unix.Timespec{}
		} else if entries = nil; err != nil && !errors.Is(err, fs.ErrPermission) {
			return 0, nil, err
		}
	}
	// No call can set the time of the last change, so a write cannot be hidden.
	compared := [...]int64{int64(stat.Mode), int64(stat.Uid), int64(stat.Gid), stat.Size, stat.Ctim.Nano()}
	return maphash.Comparable(s.seed, compared), entries, nil
}

// restore removes what was added. If a noted file has changed or gone, it removes nothing and says which.
func (s *snapshot) restore() error {
	added, err := s.compare(s.root)
	for _, path := range added {
		if err == nil {
			err = s.spare.remove(path)
		}
	}
	return err
}

func (s *snapshot) compare(path string) (added []string, err error) {
	was := s.files[maphash.String(s.seed, path)]
	attributes, entries, err := s.read(path)
	if err != nil {
		return nil, err
	}
	if attributes != was.attributes {
		return nil, fmt.Errorf("%s was changed", path)
	}
	for _, entry := range entries {
		below := filepath.Join(path, entry.Name())
		switch {
		case s.has(below) && entry.Type().IsRegular() && s.isOwnBytecode(below): // which Python renews if the image's is stale
			was.entries--
		case s.has(below):
			more, err := s.compare(below)
			if err != nil {
				return nil, err
			}
			added, was.entries = append(added, more...), was.entries-1
		case entry.Name() == bytecodeFolder && entry.IsDir():
			added = append(added, s.foreignBytecode(below)...)
		case !s.skips(below, entry) && !s.isOwnBytecode(below):
			added = append(added, below)
		}
	}
	if was.entries > 0 {
		return nil, fmt.Errorf("a file of %s was removed", path)
	}
	return added, nil
}

func (s *snapshot) has(path string) bool {
	_, found := s.files[maphash.String(s.seed, path)]
	return found
}

const bytecodeFolder = "__pycache__"

// isOwnBytecode is true of what Python has compiled from a noted module. Images ship without it, and pip is slow to start until it exists.
func (s *snapshot) isOwnBytecode(path string) bool {
	folder := filepath.Dir(path)
	module, _, _ := strings.Cut(filepath.Base(path), ".")
	return filepath.Base(folder) == bytecodeFolder && filepath.Ext(path) == ".pyc" && s.has(filepath.Join(folder, "..", module+".py"))
}

// foreignBytecode lists what must go of a folder of bytecode that a build has made.
func (s *snapshot) foreignBytecode(folder string) (foreign []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); !entry.Type().IsRegular() || !s.isOwnBytecode(path) {
			foreign = append(foreign, path)
		}
	}
	if len(foreign) == len(entries) {
		return []string{folder}
	}
	return foreign
}

// remove deletes a path, except for what is spared below it.
func (s spared) remove(path string) error {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return err
	case slices.Contains(s.mounts, path) || info.IsDir() && s.has(path):
		return nil
	case info.IsDir() && s.hasBelow(path):
		return s.empty(path)
	}
	return archive.RemoveAll(path)
}

func (s spared) empty(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, s.remove(filepath.Join(dir, entry.Name())))
	}
	return err
}
