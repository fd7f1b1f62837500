//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

var (
	condaPackages = []string{
		"kubernetes-server=" + kubernetesVersion, "kubernetes-node=" + kubernetesVersion, "kubernetes-client=" + kubernetesVersion,
		"etcd", "coredns",
	}
	condaPrograms = []string{
		"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy", "kubectl", "etcd", "coredns",
	}
	// These bring services or clash with Docker's packages, so they are unpacked and not installed.
	unpackedPackages = []string{"containerd", "runc", "containernetworking-plugins", "docker-registry", "busybox-static"}
	// These have no service. iproute2 comes with ip; apt itself needs the libseccomp that runc does.
	hostPackages = map[string]string{"ip": "iproute2", "iptables": "iptables"}
)

func (s sandbox) check(ctx context.Context) error {
	if os.Geteuid() != 0 {
		return errors.New("needs root")
	}
	probe := exec.CommandContext(ctx, self, probeCommand)
	probe.SysProcAttr = &syscall.SysProcAttr{Cloneflags: namespaces | syscall.CLONE_NEWCGROUP}
	if err := probe.Run(); err != nil {
		return fmt.Errorf("cannot make namespaces (a container must be privileged): %w", err)
	}
	if err := checkCgroups(); err != nil {
		return err
	}
	if !s.hasKubernetes() {
		if err := programs.CheckConda(); err != nil {
			return err
		}
	}
	if !programs.Exists(s.debian) || len(missingHostPackages()) > 0 {
		return programs.CheckDebian()
	}
	return nil
}

func (s sandbox) hasKubernetes() bool {
	return !slices.ContainsFunc(condaPrograms, func(name string) bool { return !programs.Exists(filepath.Join(s.kubernetes, "bin", name)) })
}

func (s sandbox) installed() bool {
	return s.hasKubernetes() && programs.Exists(s.debian) && len(missingHostPackages()) == 0
}

func missingHostPackages() []string {
	var missing []string
	for program, name := range hostPackages {
		if !slices.ContainsFunc(filepath.SplitList(systemPath), func(dir string) bool { return programs.Exists(filepath.Join(dir, program)) }) {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	return missing
}

func (s sandbox) install(ctx context.Context) error {
	lock, err := programs.Lock(s.kubernetes)
	if err != nil {
		return err
	}
	defer lock.Close()
	if !s.hasKubernetes() {
		fmt.Fprintln(os.Stderr, "sandbox: installing Kubernetes in", s.kubernetes)
		if err := programs.Conda(ctx, s.kubernetes, condaPackages...); err != nil {
			return err
		}
	}
	if missing := missingHostPackages(); len(missing) > 0 {
		fmt.Fprintln(os.Stderr, "sandbox: installing Debian's packages", missing)
		if err := programs.Apt(ctx, "/", append([]string{"install", "--yes", "--no-install-recommends"}, missing...)...); err != nil {
			return err
		}
	}
	return programs.Once(s.debian, func(staging string) error {
		fmt.Fprintln(os.Stderr, "sandbox: unpacking the container runtime in", s.debian)
		return programs.Unpack(ctx, staging, unpackedPackages...)
	})
}
