package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/buildermgr/builder-manager/internal/storage"
)

// syncEveryBytes keeps the last flush of an upload short, and its dirty pages out of the pod's memory limit.
const syncEveryBytes = 32 << 20

// disk is a backend in a directory.
type disk struct {
	archives, uploads string
	// capacity is zero where only the volume sets a limit.
	capacity int64

	// mu guards held, and every change to the archives, so that the two agree.
	mu   sync.Mutex
	held map[string]int64
}

// openDisk prepares dir, and removes the uploads that an earlier process did not finish.
func openDisk(dir string, capacity int64) (*disk, error) {
	d := &disk{archives: filepath.Join(dir, "archives"), uploads: filepath.Join(dir, "uploads"), capacity: capacity}
	for _, path := range []string{d.archives, d.uploads} {
		// The group may write, because a pod's user can change while its volume's group stays.
		if err := os.MkdirAll(path, 0o770); err != nil {
			return nil, err
		}
	}
	leftovers, err := os.ReadDir(d.uploads)
	if err != nil {
		return nil, err
	}
	for _, entry := range leftovers {
		if err := os.RemoveAll(filepath.Join(d.uploads, entry.Name())); err != nil {
			return nil, err
		}
	}
	if _, err := d.list(context.Background()); err != nil {
		return nil, err
	}
	return d, syncDir(dir)
}

func (d *disk) space(staged int64) (*storage.Space, error) {
	var volume syscall.Statfs_t
	if err := syscall.Statfs(d.archives, &volume); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	space := &storage.Space{Free: int64(volume.Bavail*uint64(volume.Bsize)) + staged, Held: maps.Clone(d.held)}
	if d.capacity > 0 {
		space.Free = max(0, min(space.Free, d.capacity-space.Total()))
	}
	return space, nil
}

func (d *disk) path(archive name) string { return filepath.Join(d.archives, archive.file()) }

func (d *disk) stage() (staged, error) {
	file, err := os.OpenFile(filepath.Join(d.uploads, rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o660)
	if err != nil {
		return nil, err
	}
	return &stagedFile{disk: d, file: file}, nil
}

func (d *disk) open(_ context.Context, archive name) (io.ReadCloser, int64, error) {
	file, err := os.Open(d.path(archive))
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

// remove does not flush: an archive that a crash brings back is pruned again.
func (d *disk) remove(_ context.Context, archive name) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	info, err := os.Stat(d.path(archive))
	if err == nil {
		err = os.Remove(d.path(archive))
	}
	if err == nil {
		d.held[archive.namespace] -= info.Size()
	}
	return err
}

func (d *disk) add(staged string, archive name, size int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := os.Rename(staged, d.path(archive))
	if err == nil {
		d.held[archive.namespace] += size
	}
	return err
}

func (d *disk) check(context.Context) error { return nil }

// list also counts afresh what each namespace holds, since an admin may have added or removed files.
func (d *disk) list(context.Context) (listing, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	entries, err := os.ReadDir(d.archives)
	if err != nil {
		return nil, err
	}
	found, held := listing{}, map[string]int64{}
	for _, entry := range entries {
		archive, ok := parseFile(entry.Name())
		if !ok {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		found[archive] = details{info.Size(), info.ModTime()}
		held[archive.namespace] += info.Size()
	}
	d.held = held
	return found, nil
}

type stagedFile struct {
	disk     *disk
	file     *os.File
	size     int64
	unsynced int
}

func (s *stagedFile) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	s.size += int64(n)
	if s.unsynced += n; err == nil && s.unsynced >= syncEveryBytes {
		s.unsynced, err = 0, s.file.Sync()
	}
	return n, err
}

func (s *stagedFile) commit(ctx context.Context, archive name) error {
	if err := errors.Join(s.file.Sync(), s.file.Close()); err != nil {
		return err
	}
	if err := s.disk.add(s.file.Name(), archive, s.size); err != nil {
		return err
	}
	if err := syncDir(s.disk.archives); err != nil {
		return errors.Join(err, s.disk.remove(ctx, archive))
	}
	return nil
}

func (s *stagedFile) discard() {
	// Both fail after a commit. A file that stays for another reason goes at the next start.
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
		return fmt.Errorf("flush the directory: %w", err)
	}
	return nil
}
