// Package reset puts things back after a build, so that the next one finds nothing of it.
//
// In a builder container that is the whole file system. Anywhere else, such as on a developer's machine, it is only the builds' own folder.
package reset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/moby/sys/mountinfo"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

// Options say what is put back.
type Options struct {
	// Dir is the builds' folder, with no link in its path. It is emptied at once, except for mounts and the paths in Keep.
	Dir  string
	Keep []string
	// Caches are the folders that last from build to build. They need not exist yet.
	Caches []string
	// Container asks for the whole file system too. That is honoured only in a container that the operator made.
	Container bool
}

// Baseline is the state before the first build.
type Baseline struct {
	folder *snapshot
	// container returns nil outside a builder container.
	container func() ([]*snapshot, error)
	// pod is first called just before the first build, when the pod's other containers have created their own objects.
	pod func() podState
	// inheritedErr is set if a build that was interrupted by a restart of the container may have left state in the pod.
	inheritedErr error
}

// New notes the present state. The container's files are read in the background: call Wait before anything may change them.
func New(options Options) (*Baseline, error) {
	mounts, err := mountinfo.GetMounts(nil)
	if err != nil {
		return nil, fmt.Errorf("listing the mounts: %w", err)
	}
	var spare spared
	for _, mount := range mounts {
		spare.mounts = append(spare.mounts, mount.Mountpoint)
	}
	for _, cache := range options.Caches {
		spare.caches = append(spare.caches, resolve(cache))
	}
	leftovers := spared{mounts: slices.Concat(spare.mounts, options.Keep, []string{filepath.Join(options.Dir, "lost+found")})}
	entries, err := os.ReadDir(options.Dir)
	if err != nil {
		return nil, err
	}
	wasRestarted := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		path := filepath.Join(options.Dir, entry.Name())
		return !leftovers.has(path) && !leftovers.hasBelow(path)
	})
	if err := leftovers.empty(options.Dir); err != nil {
		return nil, err
	}
	b := &Baseline{container: func() ([]*snapshot, error) { return nil, nil }, pod: func() podState { return nil }}
	program, _ := os.Executable() // an unknown one is not the operator's
	if options.Container && isBuilderContainer(program, options.Dir, mounts) {
		b.container = sync.OnceValues(func() ([]*snapshot, error) { return snapshotContainer(spare) })
		b.pod = sync.OnceValue(readCurrentPodState)
		if wasRestarted {
			b.inheritedErr = podState{}.checkUnchanged(readCurrentPodState())
		}
		go func() { _, _ = b.container() }()
	}
	b.folder, err = takeSnapshot(options.Dir, spare)
	return b, err
}

// snapshotContainer covers the root file system and /dev, which is a separate mount that builds can write to.
func snapshotContainer(spare spared) ([]*snapshot, error) {
	var snapshots []*snapshot
	for _, root := range []string{"/", "/dev"} {
		taken, err := takeSnapshot(root, spare)
		if err != nil {
			return nil, err
		}
		snapshots = append(snapshots, taken)
	}
	return snapshots, nil
}

func readCurrentPodState() podState { return readPodState(os.DirFS("/")) }

// isBuilderContainer goes by what no flag or variable can claim: this very program runs
// from the operator's read-only volume, and builds in the operator's other volume.
func isBuilderContainer(program, dir string, mounts []*mountinfo.Info) bool {
	isAgentVolume := func(m *mountinfo.Info) bool {
		return m.Mountpoint == protocol.AgentDir && slices.Contains(strings.Split(m.Options, ","), "ro")
	}
	isWorkVolume := func(m *mountinfo.Info) bool { return m.Mountpoint == protocol.WorkDir }
	return filepath.Dir(program) == protocol.AgentDir && dir == protocol.WorkDir &&
		slices.ContainsFunc(mounts, isAgentVolume) && slices.ContainsFunc(mounts, isWorkVolume)
}

// Wait returns once the state is noted.
func (b *Baseline) Wait() {
	_, _ = b.container() // RestoreContainer reports the error
	b.pod()
}

// CheckInheritedState returns an error if the pod holds state from before a restart of the container, so that no build may run in it.
func (b *Baseline) CheckInheritedState() error { return b.inheritedErr }

// RestoreContainer removes what builds have added outside their folder. An error says why the earlier state cannot be had again.
func (b *Baseline) RestoreContainer() error {
	snapshots, err := b.container()
	if err != nil || snapshots == nil {
		return err
	}
	for _, taken := range snapshots {
		err = taken.restore()
		if err != nil {
			return err
		}
	}
	return b.pod().checkUnchanged(readCurrentPodState())
}

// RestoreFolder does the same for the builds' folder.
func (b *Baseline) RestoreFolder() error { return b.folder.restore() }

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	switch {
	case err == nil:
		return resolved
	case errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path):
		return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
	}
	return path
}
