//go:build linux

package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

const cgroupRoot = "/sys/fs/cgroup"

var neededControllers = []string{"cpu", "memory", "pids"}

// hierarchy is a cgroup v1 hierarchy, and a process's place in it.
type hierarchy struct {
	controllers string // such as "cpu,cpuacct" or "name=systemd"
	path        string
}

func (h hierarchy) mountPoint() string {
	return filepath.Join(cgroupRoot, strings.TrimPrefix(h.controllers, "name="))
}

// parseHierarchies reads the v1 lines of a /proc/PID/cgroup.
func parseHierarchies(table string) []hierarchy {
	var hierarchies []hierarchy
	for line := range strings.Lines(table) {
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3); len(fields) == 3 && fields[1] != "" {
			hierarchies = append(hierarchies, hierarchy{controllers: fields[1], path: fields[2]})
		}
	}
	return hierarchies
}

// isUnified reports whether the host has cgroup v2 alone.
func isUnified() bool { return programs.Exists(filepath.Join(cgroupRoot, "cgroup.controllers")) }

// mountedHierarchies returns this process's v1 hierarchies, or none on a cgroup v2 host.
func mountedHierarchies() ([]hierarchy, error) {
	if isUnified() {
		return nil, nil
	}
	table, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	mounted := slices.DeleteFunc(parseHierarchies(string(table)), func(h hierarchy) bool { return !programs.Exists(h.mountPoint()) })
	if len(mounted) == 0 {
		return nil, errors.New("needs cgroups, mounted at " + cgroupRoot)
	}
	return mounted, nil
}

// hostCgroups names the cgroups of the sandbox in dir. With v1 they are below the caller's, whose limits then hold.
// With v2 a cgroup that has processes cannot hand controllers down, so the sandbox's is below the root.
func hostCgroups(dir string) ([]string, error) {
	name := fmt.Sprintf("builder-manager-%.6x", sha256.Sum256([]byte(dir)))
	hierarchies, err := mountedHierarchies()
	if err != nil {
		return nil, err
	}
	if len(hierarchies) == 0 {
		return []string{filepath.Join(cgroupRoot, name)}, nil
	}
	var cgroups []string
	for _, h := range hierarchies {
		parent := filepath.Join(h.mountPoint(), h.path)
		if !programs.Exists(parent) {
			parent = h.mountPoint() // a container sees its own cgroup as the mount's root
		}
		cgroups = append(cgroups, filepath.Join(parent, name))
	}
	return cgroups, nil
}

func checkCgroups() error {
	cgroups, err := hostCgroups("")
	if err != nil {
		return err
	}
	for _, cgroup := range cgroups {
		if err := unix.Access(filepath.Dir(cgroup), unix.W_OK); err != nil {
			return fmt.Errorf("cannot make a cgroup in %s: %w", filepath.Dir(cgroup), err)
		}
	}
	if isUnified() {
		_, err := controllersToEnable(cgroupRoot)
		return err
	}
	for _, controller := range neededControllers {
		if !programs.Exists(filepath.Join(cgroupRoot, controller)) {
			return fmt.Errorf("needs the %s controller, mounted in %s", controller, cgroupRoot)
		}
	}
	return nil
}

// controllersToEnable lists the needed controllers that a v2 root does not hand down yet, or says why it cannot.
func controllersToEnable(root string) (missing []string, err error) {
	words := func(name string) []string {
		content, readErr := os.ReadFile(filepath.Join(root, name))
		err = errors.Join(err, readErr)
		return strings.Fields(string(content))
	}
	available, handedDown, processes := words("cgroup.controllers"), words("cgroup.subtree_control"), words("cgroup.procs")
	if err != nil {
		return nil, err
	}
	for _, controller := range neededControllers {
		if !slices.Contains(available, controller) {
			return nil, fmt.Errorf("needs the %s controller, which %s/cgroup.controllers does not list", controller, root)
		}
		if !slices.Contains(handedDown, controller) {
			missing = append(missing, controller)
		}
	}
	// Only the machine's true root, which has no cgroup.type, may have both processes and controllers to hand down.
	if len(missing) > 0 && len(processes) > 0 && programs.Exists(filepath.Join(root, "cgroup.type")) {
		return nil, fmt.Errorf("%s cannot hand controllers down while it has processes: move this container's to a cgroup below it", root)
	}
	return missing, nil
}

// enableHostControllers does what container runtimes do, since systemd hands down cpu only once a unit asks for it.
// They stay enabled, because others may have come to rely on them.
func enableHostControllers() error {
	if !isUnified() {
		return nil
	}
	missing, err := controllersToEnable(cgroupRoot)
	if err != nil || len(missing) == 0 {
		return err
	}
	return handDown(missing)
}

func handDown(controllers []string) error {
	enable := "+" + strings.Join(controllers, " +")
	if err := os.WriteFile(filepath.Join(cgroupRoot, "cgroup.subtree_control"), []byte(enable), 0); err != nil {
		return fmt.Errorf("enabling the cgroup controllers %v: %w", controllers, err)
	}
	return nil
}

// joinCgroup makes the cgroup and moves a process into it; "0" is this process.
func joinCgroup(cgroup, pid string) error {
	if err := makeCgroup(cgroup); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(cgroup, "cgroup.procs"), []byte(pid), 0)
}

// makeInnerCgroup makes a cgroup below the sandbox's root, in every hierarchy.
func makeInnerCgroup(name string) error {
	if isUnified() {
		return makeCgroup(filepath.Join(cgroupRoot, name))
	}
	hierarchies, err := mountedHierarchies()
	for _, h := range hierarchies {
		err = errors.Join(err, makeCgroup(filepath.Join(h.mountPoint(), name)))
	}
	return err
}

func makeCgroup(cgroup string) error {
	if err := os.MkdirAll(cgroup, 0o755); err != nil {
		return err
	}
	// A new v1 cpuset admits no process until it has processors and memory nodes.
	for _, name := range []string{"cpuset.cpus", "cpuset.mems"} {
		if inherited, err := os.ReadFile(filepath.Join(filepath.Dir(cgroup), name)); err == nil && programs.Exists(filepath.Join(cgroup, name)) {
			if err := os.WriteFile(filepath.Join(cgroup, name), inherited, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeCgroups removes empty cgroups and those below them.
func removeCgroups(cgroups []string) error {
	for _, cgroup := range cgroups {
		entries, err := os.ReadDir(cgroup)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		var children []string
		for _, entry := range entries {
			if entry.IsDir() {
				children = append(children, filepath.Join(cgroup, entry.Name()))
			}
		}
		if err := errors.Join(removeCgroups(children), os.Remove(cgroup)); err != nil {
			return err
		}
	}
	return nil
}

// mountCgroups shows the sandbox's own cgroups as the whole machine's.
func mountCgroups(hierarchies []hierarchy) error {
	if len(hierarchies) == 0 {
		return mount("cgroup2", cgroupRoot, "cgroup2", 0, "")
	}
	if err := mount("tmpfs", cgroupRoot, "tmpfs", 0, "mode=755"); err != nil {
		return err
	}
	for _, h := range hierarchies {
		options := h.controllers
		if strings.HasPrefix(options, "name=") {
			options = "none," + options
		}
		if err := mount("cgroup", h.mountPoint(), "cgroup", 0, options); err != nil {
			return err
		}
		for controller := range strings.SplitSeq(h.controllers, ",") {
			if controller == h.controllers {
				continue
			}
			if err := os.Symlink(h.controllers, filepath.Join(cgroupRoot, controller)); err != nil {
				return err
			}
		}
	}
	return nil
}

// delegateCgroups lets the sandbox's v2 root hand its controllers down to pods, for which it must have no process.
func delegateCgroups() error {
	if !isUnified() {
		return nil
	}
	leaf := filepath.Join(cgroupRoot, "daemons")
	if err := errors.Join(joinCgroup(leaf, "1"), joinCgroup(leaf, "0")); err != nil {
		return err
	}
	controllers, err := os.ReadFile(filepath.Join(cgroupRoot, "cgroup.controllers"))
	if err != nil {
		return err
	}
	return handDown(strings.Fields(string(controllers)))
}
