//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

// The files in etc repeat these values.
const (
	kubernetesVersion = "1.34.3"
	nodeIP            = "10.250.0.1"
	podRange          = "10.250.0.0/15" // of both nodes
	serviceRange      = "10.96.0.0/16"
	apiServiceIP      = "10.96.0.1"
	registry          = "localhost:5000"
	registryFromPods  = nodeIP + ":5000"
)

// Paths in the sandbox's mount namespace. They are short enough for sockets, wherever the state really is.
const (
	innerCluster    = "/run/sandbox"
	innerRegistry   = "/run/registry"
	innerKubernetes = "/run/kubernetes-programs"
	innerDebian     = "/run/debian-programs"
)

// Commands by which the program starts itself.
const (
	probeCommand  = "internal-probe"
	initCommand   = "internal-init"
	nodeCommand   = "internal-node"
	secondCommand = "internal-second-node"
)

const (
	self       = "/proc/self/exe"
	systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

// sandbox says where one cluster's state and the shared programs are.
type sandbox struct {
	dir        string
	kubernetes string
	debian     string
	noFsync    bool
	nodes      int
}

func locate() (sandbox, error) {
	cache, err := programs.Cache("")
	if err != nil {
		return sandbox{}, err
	}
	s := sandbox{
		dir:        os.Getenv("SANDBOX_DIR"),
		kubernetes: filepath.Join(cache, "kubernetes-"+kubernetesVersion),
		debian:     filepath.Join(cache, "container-runtime"),
	}
	if s.dir == "" {
		s.dir = filepath.Join(cache, "sandbox")
	}
	if value := os.Getenv("SANDBOX_NO_FSYNC"); value != "" {
		if s.noFsync, err = strconv.ParseBool(value); err != nil {
			return sandbox{}, fmt.Errorf("SANDBOX_NO_FSYNC is %q: use true or false", value)
		}
	}
	switch value := os.Getenv("SANDBOX_NODES"); value {
	case "", "1":
		s.nodes = 1
	case "2":
		s.nodes = 2
	default:
		return sandbox{}, fmt.Errorf("SANDBOX_NODES is %q: use 1 or 2", value)
	}
	s.dir, err = filepath.Abs(s.dir)
	return s, err
}

// cluster returns a path in the part of the state that every start makes anew.
func (s sandbox) cluster(name string) string { return filepath.Join(s.dir, "cluster", name) }

func (s sandbox) registryDir() string { return filepath.Join(s.dir, "registry") }

func (s sandbox) recordFile() string { return filepath.Join(s.dir, "sandbox.json") }
