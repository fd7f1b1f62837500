package cache

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/buildermgr/builder-manager/internal/archive"
)

// folder is one tool's cache. It goes whole or not at all, since tools trust a cache that looks complete.
type folder struct {
	path  string
	bytes int64
	// current is 1 for the builder in use, and 0 for an earlier one.
	current int
}

// trim brings the volume below its limit: earlier builders' caches go first, and then the largest.
func (c *Cache) trim(builder string) error {
	folders, total := c.measure(builder)
	full := filepath.Join(c.dir, fullFile)
	if total <= c.limit {
		return os.RemoveAll(full)
	}
	_ = os.WriteFile(full, nil, 0o666) // with no room even for that, trimming is all the more due
	lock, err := c.lock(unix.LOCK_EX)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil // the last of those builds brings another trim
	} else if err != nil {
		return err
	}
	defer lock.Close()
	slices.SortFunc(folders, func(a, b folder) int { return cmp.Or(cmp.Compare(a.current, b.current), cmp.Compare(b.bytes, a.bytes)) })
	for _, f := range folders {
		if total <= c.limit && f.current == 1 {
			break
		}
		if err := evict(f.path); err != nil {
			return err
		}
		total -= f.bytes
		fmt.Fprintf(c.log, "agent: the dependency cache was full, so %d bytes of %s were removed\n", f.bytes, filepath.Base(f.path))
	}
	return os.RemoveAll(full)
}

// evict renames first, so that a kill leaves no half of a cache where a tool would look.
func evict(path string) error {
	trash := filepath.Join(filepath.Dir(filepath.Dir(path)), "evicted", "cache")
	if path != trash {
		if err := errors.Join(archive.RemoveAll(trash), os.MkdirAll(filepath.Dir(trash), 0o775), os.Rename(path, trash)); err != nil &&
			!errors.Is(err, syscall.ENOSPC) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	err := errors.Join(archive.RemoveAll(trash), archive.RemoveAll(path))
	_ = os.Remove(filepath.Dir(path)) // once it is empty
	return err
}

func (c *Cache) measure(builder string) (folders []folder, total int64) {
	root := filepath.Join(c.dir, buildersDir)
	names, _ := fs.Glob(os.DirFS(root), "*/*") // the pattern is well formed
	for _, name := range names {
		f := folder{path: filepath.Join(root, name), bytes: SizeOf(filepath.Join(root, name))}
		if filepath.Dir(name) == builder {
			f.current = 1
		}
		folders, total = append(folders, f), total+f.bytes
	}
	return folders, total
}

// SizeOf counts blocks, as the volume does. Builds may be changing the tree.
func SizeOf(root string) (bytes int64) {
	const blockBytes = 512
	_ = fs.WalkDir(os.DirFS(root), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				bytes += info.Sys().(*syscall.Stat_t).Blocks * blockBytes
			}
		}
		return nil
	})
	return bytes
}
