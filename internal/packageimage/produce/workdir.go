package produce

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/buildermgr/builder-manager/internal/archive"
)

const workDirPrefix = "buildermgr-image-"

// workDir is a temporary directory on which its owner holds a flock. The kernel releases that lock however the process ends.
type workDir struct {
	path string
	lock *os.File
}

func createWorkDir() (*workDir, error) {
	path, err := os.MkdirTemp("", workDirPrefix)
	if err != nil {
		return nil, err
	}
	dir, err := lockWorkDir(path)
	if err != nil {
		_ = os.Remove(path)
		return nil, err
	}
	return dir, nil
}

// lockWorkDir fails if the directory is in use.
func lockWorkDir(path string) (*workDir, error) {
	lock, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err != nil {
		_ = lock.Close()
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return &workDir{path: path, lock: lock}, nil
}

// remove ignores errors: RemoveStaleWorkDirs deletes what remains.
func (d *workDir) remove() {
	_ = archive.RemoveAll(d.path)
	_ = d.lock.Close()
}

// RemoveStaleWorkDirs deletes the temporary directories of a manager that was killed while it unpacked an archive.
// Call it at startup, since a pod's /tmp outlives its container. It skips the directories of running processes.
func RemoveStaleWorkDirs() error {
	entries, err := os.ReadDir(os.TempDir())
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), workDirPrefix) {
			continue
		}
		dir, err := lockWorkDir(filepath.Join(os.TempDir(), entry.Name()))
		if err == nil {
			dir.remove()
		}
	}
	return nil
}
