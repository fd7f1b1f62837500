// Package cache keeps package managers' caches on a volume that outlives the pod, and that several pods may share.
//
// Each builder has a folder of its own, since what one image compiled may not suit the next.
// Builds hold a shared lock on the volume, and only its exclusive holder deletes.
package cache

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/buildermgr/builder-manager/internal/digest"
)

const (
	lockFile = "lock"
	// fullFile keeps new builds off the volume, so that the running ones drain and it can be trimmed.
	fullFile = "full"
	// buildersDir holds a folder for each builder, and that one for each tool.
	buildersDir = "builders"
)

var errFull = errors.New("it is full, and is trimmed once the builds that use it have ended")

// Cache is one volume. It is safe for concurrent use.
type Cache struct {
	dir string
	// limit leaves a fifth of the volume for what builds add before the next trim.
	limit int64
	log   io.Writer
	// used holds the builder of the last build that ended, until a trim takes it.
	used chan string

	seeding sync.Mutex
	// oversized holds the image's caches that are too large to copy.
	oversized map[string]bool
}

// New describes a volume of size bytes, and trims it after builds for as long as the process lives.
func New(dir string, size int64, log io.Writer) (*Cache, error) {
	if size <= 0 || !filepath.IsAbs(dir) {
		return nil, errors.New("a cache needs an absolute path and a positive size")
	}
	c := &Cache{dir: dir, limit: size - size/5, log: log, used: make(chan string, 1), oversized: map[string]bool{}}
	go c.trimAfterBuilds()
	return c, nil
}

// Use returns the variables that point tools at the volume, for a build whose container has the variables of env.
// They hold until release is called. Both are valid beside an error, which names what was left out.
// The variables are nil if the volume may not be used at all.
func (c *Cache) Use(ctx context.Context, builder string, env map[string]string) (variables map[string]string, release func(), err error) {
	ended := func() {
		select {
		case c.used <- folderOf(builder):
		default:
		}
	}
	if _, err := os.Stat(filepath.Join(c.dir, fullFile)); err == nil {
		ended() // the pod that found it full may be gone
		return nil, func() {}, errFull
	}
	lock, err := c.lock(unix.LOCK_SH)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, func() {}, errFull
	} else if err != nil {
		return nil, func() {}, fmt.Errorf("the builder's user must be able to write and lock the volume: %w", err)
	}
	variables = map[string]string{}
	for _, t := range tools {
		set, toolErr := c.prepare(ctx, c.Folder(builder, t.name), t, env)
		if toolErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", t.name, toolErr))
		}
		maps.Copy(variables, set)
	}
	return variables, func() { _ = lock.Close(); ended() }, err
}

// Folder is where a builder keeps one more cache, which is trimmed with the others. It may be used only while Use's variables hold.
func (c *Cache) Folder(builder, name string) string {
	return filepath.Join(c.dir, buildersDir, folderOf(builder), name)
}

// folderOf keeps architectures apart, since one image may have several.
func folderOf(builder string) string { return digest.Of(builder, runtime.GOARCH) }

func (c *Cache) prepare(ctx context.Context, dir string, t tool, env map[string]string) (map[string]string, error) {
	inImage := t.locate(env)
	if inImage == "" {
		return nil, nil
	}
	if fits, err := c.seed(ctx, dir, inImage, t.parts); err != nil || !fits {
		return nil, err
	}
	if t.parts != nil {
		if err := linkRest(dir, inImage); err != nil {
			return nil, err
		}
	}
	return t.point(dir, env), nil
}

func (c *Cache) lock(how int) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(c.dir, lockFile), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), how|unix.LOCK_NB); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (c *Cache) trimAfterBuilds() {
	// Measuring walks every file, so it gets a small share of the time.
	const restFactor = 20
	for builder := range c.used {
		started := time.Now()
		if err := c.trim(builder); err != nil {
			fmt.Fprintln(c.log, "agent: cannot trim the dependency cache:", err)
		}
		time.Sleep(restFactor * time.Since(started))
	}
}
