package server

import (
	"errors"
	"io"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/runner"
)

const (
	maxTombstones = 4096
	// trimDelay is how long the agent is idle before it hands its free memory back.
	trimDelay = 2 * time.Second
)

var (
	errUnknown  = errors.New("no such build")
	errReleased = errors.New("the build was released")
	errRefused  = errors.New("this agent takes no new build")
)

// registry knows the builds by id, from submission until they are released.
type registry struct {
	runner    *runner.Runner
	singleUse bool
	retention time.Duration
	// drained is closed when the registry is draining and holds no build.
	drained chan struct{}
	trim    *time.Timer

	// admitting is held from the end of one build to the start of the next.
	admitting sync.Mutex

	mu     sync.Mutex
	builds map[string]*entry
	// tombstones are released ids, oldest first. They keep a late submission from running a build again.
	tombstones []string
	used       bool
	draining   bool
}

type entry struct {
	*runner.Build
	id      string
	dropped chan struct{}
}

func newRegistry(options Options) *registry {
	return &registry{
		runner:    options.Runner,
		singleUse: options.SingleUse,
		retention: options.Retention,
		drained:   make(chan struct{}),
		trim:      time.AfterFunc(trimDelay, debug.FreeOSMemory),
		builds:    map[string]*entry{},
	}
}

// admit gives the build with this id, and reports whether this call started it. The manager
// sends a new build only to a pod that it has no use for, so one that still runs is cancelled.
func (r *registry) admit(id string, request protocol.Request, upload io.ReadCloser) (*entry, bool, error) {
	r.admitting.Lock()
	defer r.admitting.Unlock()
	r.mu.Lock()
	e, err := r.findOrRefuse(id)
	r.mu.Unlock()
	if !errors.Is(err, errUnknown) {
		return e, false, err
	}
	if r.runner.MakeRoom() != nil {
		return nil, false, errRefused
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err := r.findOrRefuse(id); !errors.Is(err, errUnknown) { // it may have been released meanwhile
		return nil, false, err
	}
	build, err := r.runner.Start(id, request, upload)
	if err != nil {
		return nil, false, err
	}
	e = &entry{Build: build, id: id, dropped: make(chan struct{})}
	r.builds[id], r.used = e, true
	r.trim.Stop()
	go r.expire(e)
	return e, true, nil
}

func (r *registry) findOrRefuse(id string) (*entry, error) {
	e, err := r.findLocked(id)
	if errors.Is(err, errUnknown) && (r.draining || r.singleUse && r.used) {
		return nil, errRefused
	}
	return e, err
}

func (r *registry) expire(e *entry) {
	<-e.Done()
	select {
	case <-time.After(r.retention):
		r.drop(e)
	case <-e.dropped:
	}
}

func (r *registry) find(id string) (*entry, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.findLocked(id)
}

func (r *registry) findLocked(id string) (*entry, error) {
	if slices.Contains(r.tombstones, id) {
		return nil, errReleased
	}
	if e := r.builds[id]; e != nil {
		return e, nil
	}
	return nil, errUnknown
}

func (r *registry) list() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.builds)), func(id string) bool { return slices.Contains(r.tombstones, id) })
}

// release spends the id even if it is unknown, since its submission may still be on the way.
func (r *registry) release(id string) {
	r.mu.Lock()
	if !slices.Contains(r.tombstones, id) {
		r.tombstones = append(r.tombstones[max(0, len(r.tombstones)-maxTombstones+1):], id)
	}
	e := r.builds[id]
	r.mu.Unlock()
	if e != nil {
		r.drop(e)
	}
}

func (r *registry) drop(e *entry) {
	e.Discard()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.builds[e.id] != e {
		return
	}
	delete(r.builds, e.id)
	close(e.dropped)
	if e.UploadError() != nil {
		r.used = false // nothing ran
	}
	if len(r.builds) == 0 {
		r.trim.Reset(trimDelay)
		if r.draining {
			close(r.drained)
		}
	}
}

// drain refuses new builds from now on. It is called once.
func (r *registry) drain() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.draining = true
	if len(r.builds) == 0 {
		close(r.drained)
	}
}
