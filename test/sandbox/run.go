//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

// exitNotUp tells a cluster that did not come up from a command that failed, as env and timeout do for their own failures.
const exitNotUp = 125

// Exit codes as shells give them.
const (
	exitCannotRun  = 126
	exitNotFound   = 127
	exitSignalBase = 128
)

// run replaces this process with the command, on the cluster's network. It returns only on failure.
func (s sandbox) run(command []string) (int, error) {
	started, err := readRecord(s.recordFile())
	if err != nil || !started.alive() || !programs.Exists(s.cluster(readyFile)) {
		return 1, fmt.Errorf("not up in %s: run `sandbox up`", s.dir)
	}
	network, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", started.PID))
	if err != nil {
		return 1, fmt.Errorf("joining the cluster's network needs root: %w", err)
	}
	defer network.Close()
	runtime.LockOSThread() // a namespace belongs to a thread, and exec keeps this one's
	if err := unix.Setns(int(network.Fd()), unix.CLONE_NEWNET); err != nil {
		return 1, fmt.Errorf("joining the cluster's network: %w", err)
	}
	if err := os.Setenv("PATH", filepath.Join(s.kubernetes, "bin")+":"+os.Getenv("PATH")); err != nil {
		return 1, err
	}
	program, err := exec.LookPath(command[0])
	if errors.Is(err, os.ErrPermission) {
		return exitCannotRun, err
	} else if err != nil {
		return exitNotFound, err
	}
	return exitCannotRun, fmt.Errorf("running %s: %w", program, syscall.Exec(program, command, s.commandEnv(os.Environ())))
}

// commandEnv points the caller's environment at the cluster. A proxy could not be reached from there.
func (s sandbox) commandEnv(inherited []string) []string {
	env := slices.DeleteFunc(slices.Clone(inherited), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"KUBECONFIG", "KUBECACHEDIR", "REGISTRY", "SANDBOX_DIR"}, name) ||
			slices.Contains([]string{"http_proxy", "https_proxy", "all_proxy"}, strings.ToLower(name))
	})
	// kubectl caches a cluster's kinds by its address, which all sandboxes share.
	return append(env, "KUBECONFIG="+s.cluster(kubeconfigFile), "KUBECACHEDIR="+s.cluster("kubectl-cache"), "REGISTRY="+registry,
		"SANDBOX_DIR="+s.dir)
}

// with runs the command in a cluster that lasts as long as it does.
func (s sandbox) with(ctx context.Context, command []string) (int, error) {
	signals := make(chan os.Signal, len(stopSignals))
	signal.Notify(signals, stopSignals...)
	if err := s.check(ctx); err != nil {
		return exitNotUp, err
	}
	if err := s.install(ctx); err != nil {
		return exitNotUp, err
	}
	// The kernel closes held even if this process is killed, and so ends the cluster.
	lifeline, held, err := os.Pipe()
	if err != nil {
		return exitNotUp, err
	}
	defer held.Close()
	defer lifeline.Close()
	if err := s.up(ctx, lifeline); errors.Is(err, errNotStopped) {
		return 1, err
	} else if err != nil {
		return exitNotUp, err
	}
	child := exec.CommandContext(context.WithoutCancel(ctx), self, append([]string{"run"}, command...)...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	code, err := relay(child, signals)
	return code, errors.Join(err, s.down())
}

// relay runs child, passes signals on to it, and returns its exit code.
func relay(child *exec.Cmd, signals <-chan os.Signal) (int, error) {
	if err := child.Start(); err != nil {
		return exitCannotRun, err
	}
	ended := make(chan error, 1)
	go func() { ended <- child.Wait() }()
	for {
		select {
		case received := <-signals:
			_ = child.Process.Signal(received) // it may just have ended
		case err := <-ended:
			if child.ProcessState == nil {
				return 1, err
			}
			return exitCode(child.ProcessState.Sys().(syscall.WaitStatus)), nil
		}
	}
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return exitSignalBase + int(status.Signal())
	}
	return status.ExitStatus()
}
