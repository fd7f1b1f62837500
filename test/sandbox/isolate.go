//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

// kubeletSysctls are machine-wide, and the kubelet sets any that differs. It is shown copies that already agree.
var kubeletSysctls = map[string]string{
	"vm/overcommit_memory":      "1",
	"vm/panic_on_oom":           "0",
	"kernel/panic":              "10",
	"kernel/panic_on_oops":      "1",
	"kernel/keys/root_maxkeys":  "1000000",
	"kernel/keys/root_maxbytes": "25000000",
}

// serveAsInit is the sandbox's first process: it joins the cgroups, starts the node, and reaps orphans until that ends.
func (s sandbox) serveAsInit(ctx context.Context) (int, error) {
	if os.Getpid() != 1 {
		return 1, errors.New(initCommand + " is not for direct use: run `sandbox up`")
	}
	cgroups, err := hostCgroups(s.dir)
	if err != nil {
		return 1, err
	}
	for _, cgroup := range cgroups {
		if err := joinCgroup(cgroup, "0"); err != nil {
			return 1, err
		}
	}
	if info, err := os.Stdin.Stat(); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin) // an error cuts the lifeline too
			os.Exit(0)
		}()
	}
	child := exec.CommandContext(ctx, self, nodeCommand)
	child.Args[0], child.Stdout, child.Stderr = "sandbox", os.Stdout, os.Stderr
	child.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWCGROUP}
	if err := child.Start(); err != nil {
		return 1, err
	}
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return 1, err
		}
		if pid == child.Process.Pid {
			return exitCode(status), nil
		}
	}
}

// isolateMounts gives the node its own view of every place that Kubernetes writes to.
// shared maps paths below /run to the folders that appear there.
func (n node) isolateMounts(shared map[string]string) error {
	hierarchies, err := mountedHierarchies()
	if err != nil {
		return err
	}
	return inOrder(
		func() error { return mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, "") },
		func() error { return mount("proc", "/proc", "proc", 0, "") },
		func() error { return syscall.Unmount("/sys", syscall.MNT_DETACH) },
		func() error { return mount("sysfs", "/sys", "sysfs", 0, "") },
		func() error { return mountCgroups(hierarchies) },
		func() error { return mountRun(shared) },
		func() error { return os.Chdir(innerCluster) },
		func() error { return bind(n.varDir("lib"), "/var/lib") },
		func() error { return bind(n.varDir("log"), "/var/log") },
		maskSysctls,
		func() error { return mount("", "/", "", syscall.MS_REC|syscall.MS_SHARED, "") },
	)
}

func mountRun(shared map[string]string) error {
	sources := map[string]string{}
	// They are opened first, since the new /run may hide them.
	for target, source := range shared {
		dir, err := os.Open(source)
		if err != nil {
			return err
		}
		defer dir.Close()
		sources[target] = fmt.Sprintf("/proc/self/fd/%d", dir.Fd())
	}
	if err := mount("tmpfs", "/run", "tmpfs", 0, "mode=755"); err != nil {
		return err
	}
	for target, source := range sources {
		if err := bind(source, target); err != nil {
			return err
		}
	}
	return nil
}

func maskSysctls() error {
	for name, value := range kubeletSysctls {
		original, private := "/proc/sys/"+name, "/run/sysctl-"+filepath.Base(name)
		if !programs.Exists(original) {
			continue
		}
		if err := os.WriteFile(private, []byte(value+"\n"), 0o644); err != nil {
			return err
		}
		if err := mount(private, original, "", syscall.MS_BIND, ""); err != nil {
			return err
		}
	}
	return nil
}

func bind(sourceDir, target string) error {
	if err := os.MkdirAll(sourceDir, 0o755); err != nil {
		return err
	}
	return mount(sourceDir, target, "", syscall.MS_BIND, "")
}

func mount(source, target, kind string, flags uintptr, options string) error {
	if !programs.Exists(target) {
		if err := os.Mkdir(target, 0o755); err != nil {
			return err
		}
	}
	if err := syscall.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("mounting %s on %s: %w", source, target, err)
	}
	return nil
}

// inOrder runs steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// probeMounts shows whether the first process of new namespaces may mount.
func probeMounts() error {
	if os.Getpid() != 1 {
		return errors.New(probeCommand + " is not for direct use: run `sandbox check`")
	}
	return mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, "")
}
