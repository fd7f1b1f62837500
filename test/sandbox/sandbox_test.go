//go:build linux

package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestSandbox(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "sandbox")
}

var _ = Describe("a sandbox's state", func() {
	var s sandbox
	var process *exec.Cmd

	BeforeEach(func() {
		s = sandbox{dir: GinkgoT().TempDir()}
		process = exec.CommandContext(GinkgoT().Context(), "sleep", "60")
		Expect(process.Start()).To(Succeed())
		Expect(os.MkdirAll(s.cluster("log"), 0o700)).To(Succeed())
	})
	remember := func(born string, cgroups ...string) {
		Expect(record{PID: process.Process.Pid, Born: born, Cgroups: cgroups}.write(s.recordFile())).To(Succeed())
	}

	It("is not cleared while the cluster runs", func() {
		remember(birth(process.Process.Pid))
		Expect(s.reset()).To(MatchError(HavePrefix("already up")))
		Expect(s.cluster("log")).To(BeADirectory())
	})

	It("is not cleared if it is someone else's folder", func() {
		Expect(s.down()).To(Succeed())
		Expect(s.reset()).To(MatchError(ContainSubstring("was not made by a sandbox")))
		Expect(s.cluster("log")).To(BeADirectory())
	})

	It("loses its process, cgroups and nodes' files on down, and keeps the registry", func() {
		cgroup := filepath.Join(s.dir, "cgroup")
		Expect(os.MkdirAll(filepath.Join(cgroup, "pods", "one"), 0o700)).To(Succeed())
		Expect(os.MkdirAll(filepath.Join(s.registryDir(), "blobs"), 0o700)).To(Succeed())
		Expect(os.MkdirAll(s.cluster(second.varDir("lib")), 0o700)).To(Succeed())
		remember(birth(process.Process.Pid), cgroup)
		Expect(s.down()).To(Succeed())
		Expect(s.cluster(second.varDir("lib"))).NotTo(BeADirectory())
		Expect(process.Wait()).To(MatchError("signal: killed"))
		Expect(cgroup).NotTo(BeADirectory())
		Expect(s.reset()).To(Succeed())
		Expect(filepath.Join(s.registryDir(), "blobs")).To(BeADirectory())
	})

	It("does not end a later process that has the same number", func() {
		remember("an earlier boot/1")
		Expect(s.down()).To(Succeed())
		Expect(process.Process.Signal(syscall.SIGTERM)).To(Succeed())
		Expect(process.Wait()).To(MatchError("signal: terminated"))
	})

	It("runs no command when it is down", func() {
		code, err := s.run([]string{"false"})
		Expect(code).To(Equal(1))
		Expect(err).To(MatchError(ContainSubstring("run `sandbox up`")))
	})
})

var _ = It("gives a command the cluster, and no proxy", func() {
	Expect(sandbox{dir: "/state"}.commandEnv([]string{"KUBECONFIG=/other", "HTTPS_PROXY=p", "http_proxy=p", "GOPROXY=off"})).To(
		ConsistOf("GOPROXY=off", "KUBECONFIG=/state/cluster/kubeconfig", "KUBECACHEDIR=/state/cluster/kubectl-cache",
			"REGISTRY=localhost:5000", "SANDBOX_DIR=/state"))
})

var _ = It("refuses a third node, with the code for a cluster that did not come up", func() {
	GinkgoT().Setenv("SANDBOX_NODES", "3")
	code, err := dispatch([]string{"with", "true"})
	Expect(code).To(Equal(125))
	Expect(err).To(MatchError(`SANDBOX_NODES is "3": use 1 or 2`))
})

var _ = It("quotes the last words of a program that ends", func(ctx SpecContext) {
	GinkgoT().Chdir(GinkgoT().TempDir())
	Expect(os.Mkdir("log", 0o700)).To(Succeed())
	running, fail := context.WithCancelCause(ctx)
	Expect(second.launch(running, fail, []string{"sh", "-c", "seq 5; exit 3"})).To(Succeed())
	Eventually(ctx, running.Done()).Should(BeClosed())
	Expect(context.Cause(running)).To(MatchError("sh ended (exit status 3), and log/sh-2.log ends with:\n3\n4\n5"))
})

var _ = It("passes on signals and exit codes", func(ctx SpecContext) {
	signals := make(chan os.Signal, 1)
	Expect(relay(exec.CommandContext(ctx, "sh", "-c", "exit 7"), signals)).To(Equal(7))
	signals <- syscall.SIGTERM
	Expect(relay(exec.CommandContext(ctx, "sleep", "60"), signals)).To(Equal(143))
})

var _ = It("reads cgroup v1 hierarchies, and passes over v2", func() {
	Expect(parseHierarchies("3:cpu,cpuacct:/a:b\n1:name=systemd:/\n0::/c\n")).To(
		Equal([]hierarchy{{"cpu,cpuacct", "/a:b"}, {"name=systemd", "/"}}))
	Expect(hierarchy{controllers: "name=systemd"}.mountPoint()).To(Equal("/sys/fs/cgroup/systemd"))
})

var _ = Describe("a cgroup v2 root", func() {
	const all = "cpuset cpu io memory pids\n"
	root := func(available, handedDown, processes string, inContainer bool) string {
		dir := GinkgoT().TempDir()
		files := map[string]string{"cgroup.controllers": available, "cgroup.subtree_control": handedDown, "cgroup.procs": processes}
		if inContainer {
			files["cgroup.type"] = "domain\n"
		}
		for name, content := range files {
			Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)).To(Succeed())
		}
		return dir
	}

	It("gets only the controllers that it does not hand down yet", func() {
		Expect(controllersToEnable(root(all, "memory pids\n", "2\n", false))).To(ConsistOf("cpu"))
		Expect(controllersToEnable(root(all, all, "2\n", false))).To(BeEmpty())
		Expect(controllersToEnable(root(all, "", "", true))).To(ConsistOf("cpu", "memory", "pids"))
	})

	It("is refused if it lacks one, or is a container's and has processes", func() {
		Expect(controllersToEnable(root("cpu pids\n", "", "", false))).Error().To(MatchError(HavePrefix("needs the memory controller")))
		Expect(controllersToEnable(root(all, "", "1\n", true))).Error().To(MatchError(ContainSubstring("while it has processes")))
	})
})

var _ = It("issues certificates that the cluster's authority vouches for, except the aggregation proxy's", func() {
	dir := GinkgoT().TempDir()
	Expect(writeCredentials(dir)).To(Succeed())
	load := func(name string) *x509.Certificate {
		pair, err := tls.LoadX509KeyPair(filepath.Join(dir, "pki", name+".crt"), filepath.Join(dir, "pki", name+".key"))
		Expect(err).NotTo(HaveOccurred())
		return pair.Leaf
	}
	roots := x509.NewCertPool()
	roots.AddCert(load("ca"))
	for _, name := range []string{first.ip, second.ip, apiServiceIP, "kubernetes.default.svc"} {
		Expect(load("server").Verify(x509.VerifyOptions{Roots: roots, DNSName: name})).To(HaveLen(1))
	}
	asClient := x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	Expect(load("admin").Verify(asClient)).To(HaveLen(1))
	Expect(load("proxy").Verify(asClient)).Error().To(MatchError(ContainSubstring("unknown authority")))
})
