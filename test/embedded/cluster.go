// Package embedded runs the operator with no root and no container runtime: a real API server and etcd, and the real
// manager, storage and agents as local processes on loopback. Images are only names here, so builds use this machine's tools.
package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// Namespace is the operator's own, as config/rbac names it before kustomize does.
const Namespace = "system"

// Options say what a Cluster is made of.
type Options struct {
	Programs Programs
	// StorageVariables are added to the storage service's environment.
	StorageVariables map[string]string
}

// Cluster has the CRDs, the operator's roles, storage and a node. StartManager adds the operator.
type Cluster struct {
	// Config and Client are an admin's.
	Config *rest.Config
	Client client.WithWatch
	// StorageURL and StorageSecret reach the storage service.
	StorageURL, StorageSecret string

	programs         Programs
	dir              string
	launcher         *launcher
	storage          *Process
	storageVariables map[string]string
	// stops holds what Stop does, in the order of starting.
	stops []func() error
}

// Start brings a cluster up. If this process dies without a call to Stop, all that it started ends too.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	dir, err := os.MkdirTemp("", "embedded-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{programs: options.Programs, dir: dir, StorageSecret: rand.Text(), storageVariables: options.StorageVariables}
	c.onStop(func() error { return archive.RemoveAll(dir) })
	if err := c.start(ctx); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) (err error) {
	if c.launcher, err = newLauncher(c.dir); err != nil {
		return err
	}
	c.onStop(c.launcher.close)
	if err := c.startControlPlane(ctx); err != nil {
		return err
	}
	if err := c.startStorage(ctx, anyPort); err != nil {
		return err
	}
	return c.startNode()
}

func (c *Cluster) onStop(stop func() error) { c.stops = append(c.stops, stop) }

// Stop ends every process and removes every file. Its error includes any data race that the programs reported.
func (c *Cluster) Stop() error {
	var errs []error
	for _, stop := range slices.Backward(c.stops) {
		errs = append(errs, stop())
	}
	c.stops = nil
	return errors.Join(errs...)
}

func (c *Cluster) startStorage(ctx context.Context, listen string) error {
	variables := merged(map[string]string{"FISSION_INTERNAL_AUTH_SECRET": c.StorageSecret}, c.storageVariables)
	service, err := c.launcher.start("storage-"+rand.Text(), variables, c.programs.Manager, "storage", "--dir", c.volume(), "--listen", listen)
	if err != nil {
		return err
	}
	c.storage = service
	c.onStop(func() error { service.end(); return nil })
	address, err := service.awaitAddress(ctx, "Serving archives")
	if err != nil {
		return fmt.Errorf("starting storage: %w", err)
	}
	c.StorageURL = "http://" + address
	return nil
}

func (c *Cluster) volume() string { return filepath.Join(c.dir, "archives") }

// RestartStorage starts the storage service anew at its address, and lets change do anything to its folder meanwhile.
func (c *Cluster) RestartStorage(ctx context.Context, change func(volume string) error) error {
	c.storage.Kill()
	if err := change(c.volume()); err != nil {
		return err
	}
	return c.startStorage(ctx, strings.TrimPrefix(c.StorageURL, "http://"))
}

// Storage is a client of the storage service.
func (c *Cluster) Storage() (*storage.Client, error) {
	return storage.NewClient(c.StorageURL, []byte(c.StorageSecret))
}

// Agent is a builder pod's process, or nil if it has none.
func (c *Cluster) Agent(pod client.Object) *Process {
	started, _ := c.launcher.started.Load(processName(pod))
	process, _ := started.(*Process)
	return process
}

// PodLog is a builder pod's output so far. The API server cannot give it, since there is no kubelet to ask.
func (c *Cluster) PodLog(pod client.Object) (string, error) {
	log, err := os.ReadFile(c.launcher.logFile(processName(pod)))
	return string(log), err
}
