//go:build linux

package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

//go:embed etc
var configuration embed.FS

// node is a kubelet with a network and a /var of its own.
type node struct {
	suffix string // ends the names of the node and of its files
	ip     string
	pods   string
}

// The first node also runs the control plane, the registry and DNS.
var first = node{ip: nodeIP, pods: "10.250.0.0/16"}

func (n node) name() string { return "sandbox" + n.suffix }

// varDir is where the cluster's state keeps a folder of the node's /var.
func (n node) varDir(name string) string { return "var" + n.suffix + "/" + name }

// serveAsNode runs the cluster's programs, and returns when any of them ends.
func (s sandbox) serveAsNode(ctx context.Context) error {
	// The host's /proc is still mounted, so in a new PID namespace it knows this process by another number.
	if onHost, err := os.Readlink("/proc/self"); err != nil || os.Getppid() != 1 || onHost == strconv.Itoa(os.Getpid()) {
		return errors.New(nodeCommand + " is not for direct use: run `sandbox up`")
	}
	syscall.Umask(0o022)
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	withSecond := func(step func() error) func() error {
		if s.nodes == 1 {
			return func() error { return nil }
		}
		return step
	}
	err := inOrder(
		func() error {
			return first.isolateMounts(map[string]string{
				innerCluster: s.cluster(""), innerRegistry: s.registryDir(), innerKubernetes: s.kubernetes, innerDebian: s.debian,
			})
		},
		delegateCgroups,
		setEnvironment,
		func() error { return first.setUpNetwork(ctx) },
		func() error { return os.CopyFS(".", configuration) },
		func() error { return allowPlainRegistry(registryFromPods) },
		func() error { return writeCredentials(".") },
		func() error { return first.launch(ctx, fail, s.firstDaemons()...) },
		func() error { return awaitStep(ctx, "the registry", func() error { return pushImages(ctx) }) },
		func() error { return awaitKubectl(ctx, "the API server", "get", "--raw=/readyz") },
		withSecond(func() error { return startSecondNode(ctx, fail) }),
		func() error { return first.launch(ctx, fail, apiClients()...) },
		func() error { return serveVolumes(ctx) },
		func() error {
			return awaitKubectl(ctx, "the controllers", "get", "serviceaccount/default", "configmap/kube-root-ca.crt")
		},
		func() error { return first.awaitReady(ctx) },
		withSecond(func() error { return awaitSecondNode(ctx) }),
		func() error { return os.WriteFile(readyFile, nil, 0o644) },
	)
	if err != nil {
		return err
	}
	log.Print("ready")
	<-ctx.Done()
	return context.Cause(ctx)
}

// allowPlainRegistry makes host a name of the registry, which has no TLS. An embedded folder cannot have the colon in its name.
func allowPlainRegistry(host string) error {
	return errors.Join(os.MkdirAll("etc/registries/"+host, 0o755),
		os.WriteFile("etc/registries/"+host+"/hosts.toml", []byte(`[host."http://`+registryFromPods+`"]`), 0o644))
}

func setEnvironment() error {
	return errors.Join(
		os.Setenv("PATH", innerKubernetes+"/bin:"+innerDebian+"/usr/bin:"+innerDebian+"/usr/sbin:"+systemPath),
		os.Setenv("HOME", innerCluster),
		os.Unsetenv("XDG_CACHE_HOME"),
		os.Setenv("KUBECONFIG", innerCluster+"/"+kubeconfigFile),
		os.Setenv("ETCD_UNSUPPORTED_ARCH", runtime.GOARCH), // old releases ask for it on Arm
	)
}

func (n node) launch(ctx context.Context, fail context.CancelCauseFunc, commands ...[]string) error {
	for _, command := range commands {
		output, err := os.Create("log/" + command[0] + n.suffix + ".log")
		if err != nil {
			return err
		}
		daemon := exec.CommandContext(ctx, command[0], command[1:]...)
		daemon.Stdout, daemon.Stderr = output, output
		if err := errors.Join(daemon.Start(), output.Close()); err != nil {
			return err
		}
		go func() {
			_ = daemon.Wait() // any end is a failure, and the state says which
			fail(fmt.Errorf("%s ended (%s), and %s ends with:\n%s", command[0], daemon.ProcessState, output.Name(), lastLines(output.Name())))
		}()
	}
	return nil
}

// lastLines is where a program that has ended says why.
func lastLines(file string) string {
	const count = 3
	content, _ := os.ReadFile(file) // only adds detail
	lines := strings.Split(strings.TrimSpace(string(content)), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}

// awaitReady runs on the node itself.
func (n node) awaitReady(ctx context.Context) error {
	if err := awaitKubectl(ctx, "the node "+n.name(), "wait", "--for=condition=Ready", "node/"+n.name()); err != nil {
		return err
	}
	return awaitStep(ctx, "DNS and Services on "+n.name(), func() error { return dialAPIService(ctx) })
}

func awaitStep(ctx context.Context, what string, attempt func() error) error {
	log.Print("waiting for ", what)
	return await(ctx, 500*time.Millisecond, attempt)
}

func awaitKubectl(ctx context.Context, what string, args ...string) error {
	return awaitStep(ctx, what, func() error { return programs.Run(ctx, "kubectl", args...) })
}

// dialAPIService succeeds once CoreDNS and kube-proxy both work.
func dialAPIService(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	resolver := &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, nodeIP+":53")
	}}
	conn, err := (&net.Dialer{Resolver: resolver}).DialContext(ctx, "tcp4", "kubernetes.default.svc.cluster.local.:443")
	if err != nil {
		return err
	}
	return conn.Close()
}

func pushImages(ctx context.Context) error {
	files, err := programs.BusyboxFiles(ctx, innerDebian)
	if err != nil {
		return err
	}
	layer, err := files.Layer()
	if err != nil {
		return err
	}
	for name, command := range map[string][]string{
		"busybox": {"/bin/sh"},
		"pause":   {"/bin/sh", "-c", "trap 'exit 0' INT TERM; while :; do sleep 86400 & wait; done"},
	} {
		config := v1.Config{Cmd: command, Env: []string{"PATH=" + systemPath}}
		image, err := ociimage.New(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}, config, layer)
		if err != nil {
			return err
		}
		tag, err := ociimage.ParseTag(registry+"/"+name+":1", true)
		if err != nil {
			return err
		}
		if _, err := ociimage.Push(ctx, tag, image); err != nil {
			return err
		}
	}
	return nil
}
