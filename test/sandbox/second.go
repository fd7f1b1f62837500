//go:build linux

package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

// The second node shares the first's PID and cgroup namespaces, so it ends with the sandbox, and its cgroups go with the sandbox's.
// It also sees the same volumes, as nodes do with network storage.
var second = node{suffix: "-2", ip: "10.251.0.1", pods: "10.251.0.0/16"}

// startSecondNode runs on the first node.
func startSecondNode(ctx context.Context, fail context.CancelCauseFunc) error {
	process := exec.CommandContext(ctx, self, secondCommand)
	process.Args[0], process.Stdout, process.Stderr = "sandbox", os.Stdout, os.Stderr
	process.SysProcAttr = &syscall.SysProcAttr{Cloneflags: namespaces &^ syscall.CLONE_NEWPID}
	return inOrder(
		// To the second node, localhost is itself.
		func() error { return allowPlainRegistry(registry) },
		process.Start,
		func() error {
			go func() {
				_ = process.Wait() // any end is a failure, and the process has said why
				fail(errors.New("the second node ended"))
			}()
			return awaitStep(ctx, "the link between the nodes", func() error { return runIP(ctx, "link show dev cable\n") })
		},
		func() error { return runIP(ctx, first.routeTo(second)) },
	)
}

// serveAsSecondNode runs a kubelet, a container runtime and kube-proxy, and returns when any of them ends.
func serveAsSecondNode(ctx context.Context) error {
	if firstProcess, _ := os.ReadFile("/proc/1/cmdline"); string(firstProcess) != "sandbox\x00"+initCommand+"\x00" {
		return errors.New(secondCommand + " is not for direct use: run `sandbox up` with SANDBOX_NODES=2")
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	// Each kubelet removes the cgroups of pods that it does not know, so they cannot share a root.
	cgroup := "/" + second.name()
	err := inOrder(
		func() error { return makeInnerCgroup(cgroup) },
		func() error {
			return second.isolateMounts(map[string]string{innerCluster: innerCluster, innerKubernetes: innerKubernetes, innerDebian: innerDebian})
		},
		func() error { return bind("etc/cni"+second.suffix, filepath.Join(innerCluster, "etc/cni")) },
		func() error { return second.setUpNetwork(ctx) },
		func() error {
			return runIP(ctx, "link add cable type veth peer name cable netns 1\n"+second.routeTo(first))
		},
		func() error { return second.launch(ctx, fail, containerd) },
		func() error {
			return awaitStep(ctx, "the second node's runtime", func() error { return programs.Run(ctx, "ctr", "version") })
		},
		func() error { return awaitKubectl(ctx, "the API server, from the second node", "get", "--raw=/readyz") },
		func() error { return second.launch(ctx, fail, second.kubelet("--cgroup-root="+cgroup), kubeProxy) },
		func() error { return second.awaitReady(ctx) },
		func() error { return os.WriteFile(readyFile+second.suffix, nil, 0o644) },
	)
	if err != nil {
		return err
	}
	<-ctx.Done()
	return context.Cause(ctx)
}

// awaitSecondNode runs on the first node.
func awaitSecondNode(ctx context.Context) error {
	return awaitStep(ctx, "the second node", func() error {
		_, err := os.Stat(readyFile + second.suffix)
		return err
	})
}
