// Package runner carries out builds, one at a time: fetch, unpack, run the command, pack, clean up.
// It knows nothing of how requests arrive.
package runner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/buildermgr/builder-manager/internal/agent/cache"
	"github.com/buildermgr/builder-manager/internal/agent/reset"
)

// Options describe the container that builds run in.
type Options struct {
	// Dir holds the build's files. It is emptied, except for the paths in Keep.
	Dir  string
	Keep []string
	// Environ is the container's environment, as from os.Environ.
	Environ []string
	// Output receives the lines of all builds.
	Output io.Writer
	// System is where cgroups and CA roots are looked up. The default is the real root.
	System fs.FS
	// Cache is nil without a volume for dependency caches.
	Cache *cache.Cache
	// ResetContainer puts a builder container back after each build, and not only Dir.
	ResetContainer bool
}

// Runner runs one build after another.
type Runner struct {
	Options
	// variables is Environ, by name.
	variables environment
	baseline  *reset.Baseline
	latest    atomic.Pointer[Build]
}

// New makes a runner, and its directory if need be.
func New(options Options) (_ *Runner, err error) {
	r := &Runner{Options: options, variables: environment{}}
	if err := os.MkdirAll(r.Dir, 0o755); err != nil {
		return nil, fmt.Errorf("making the build directory: %w", err)
	}
	if r.Dir, err = resolve(r.Dir); err != nil {
		return nil, err
	}
	if r.Dir == "/" {
		return nil, errors.New("the build directory cannot be /")
	}
	if r.System == nil {
		r.System = os.DirFS("/")
	}
	for _, pair := range r.Environ {
		if name, value, found := strings.Cut(pair, "="); found {
			r.variables[name] = value
		}
	}
	caches := append(cache.Locations(r.withWritableHome(r.variables)), r.nodeCache(), r.installsDir())
	lasting := reset.Options{Dir: r.Dir, Caches: caches, Container: r.ResetContainer}
	for _, path := range r.Keep {
		if path, err = resolve(path); err != nil {
			return nil, err
		}
		lasting.Keep = append(lasting.Keep, path)
	}
	r.baseline, err = reset.New(lasting)
	return r, err
}

// Spent waits until the last build, if it has ended, is cleaned up. It then says why no other may run here, or gives nil.
func (r *Runner) Spent() error {
	if last := r.latest.Load(); last != nil && last.hasEnded() {
		<-last.cleaned
		return last.spent
	}
	return r.baseline.CheckInheritedState()
}

// MakeRoom cancels the build that runs, if any, and then does as Spent.
func (r *Runner) MakeRoom() error {
	if last := r.latest.Load(); last != nil {
		last.cancel()
		<-last.done
	}
	return r.Spent()
}

func resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// within reports whether path is dir or lies below it.
func within(dir, path string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }
