//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

const spareVolumes = 16

const volumeFormat = `---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: %s
  annotations: {pv.kubernetes.io/provisioned-by: sandbox}
spec:
  persistentVolumeReclaimPolicy: Delete
  storageClassName: sandbox
  capacity: {storage: 1Ti}
  accessModes: [ReadWriteOnce, ReadWriteMany]
  hostPath: {path: %s}
`

// volumePool offers a new volume for each that is claimed, and deletes those that are released and not retained, as a provisioner does.
// Kubernetes' own Recycle policy is deprecated, and can leave a volume released for good.
type volumePool struct {
	made  int
	spare map[string]bool
}

// serveVolumes makes the default storage class and keeps it supplied.
func serveVolumes(ctx context.Context) error {
	pool := volumePool{spare: map[string]bool{}}
	// Validating downloads the whole API schema, which times out on a slow machine.
	classErr := programs.Run(ctx, "kubectl", "create", "--validate=false", "--filename=etc/storageclass.yaml")
	if err := errors.Join(classErr, pool.refill(ctx)); err != nil {
		return err
	}
	go func() {
		for ; ctx.Err() == nil; time.Sleep(time.Second) {
			if err := pool.watch(ctx); err != nil {
				log.Print("volumes: ", err)
			}
		}
	}()
	return nil
}

func volumeDir(name string) string { return filepath.Join(innerCluster, "volumes", name) }

func (p *volumePool) refill(ctx context.Context) error {
	var names []string
	var manifests strings.Builder
	for range spareVolumes - len(p.spare) {
		p.made++
		name := fmt.Sprintf("sandbox-%d", p.made)
		if err := errors.Join(os.MkdirAll(volumeDir(name), 0o755), os.Chmod(volumeDir(name), 0o777)); err != nil {
			return err
		}
		names = append(names, name)
		fmt.Fprintf(&manifests, volumeFormat, name, volumeDir(name))
	}
	if len(names) == 0 {
		return nil
	}
	create := exec.CommandContext(ctx, "kubectl", "create", "--validate=false", "--filename=-")
	create.Stdin = strings.NewReader(manifests.String())
	if _, err := programs.Output(create); err != nil {
		return err
	}
	for _, name := range names {
		p.spare[name] = true
	}
	return nil
}

// watch acts on every volume and then on every change, until the watch ends or an action fails.
func (p *volumePool) watch(ctx context.Context) error {
	kubectl := exec.CommandContext(ctx, "kubectl", "get", "persistentvolumes", "--watch",
		`--output=jsonpath={.metadata.name} {.status.phase} {.spec.persistentVolumeReclaimPolicy}{"\n"}`)
	changes, err := kubectl.StdoutPipe()
	if err != nil {
		return err
	}
	if err := kubectl.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(changes); lines.Scan(); {
		name, state, _ := strings.Cut(lines.Text(), " ")
		if err := p.observe(ctx, name, state); err != nil {
			return errors.Join(err, kubectl.Process.Kill(), kubectl.Wait())
		}
	}
	return kubectl.Wait()
}

// observe is given a volume's phase and reclaim policy.
func (p *volumePool) observe(ctx context.Context, name, state string) error {
	if name == "" || !programs.Exists(volumeDir(name)) || !strings.HasPrefix(state, "Bound") && !strings.HasPrefix(state, "Released") {
		return nil
	}
	delete(p.spare, name)
	if state == "Released Delete" {
		if err := programs.Run(ctx, "kubectl", "delete", "persistentvolume", name, "--ignore-not-found", "--wait=false"); err != nil {
			return err
		}
		if err := os.RemoveAll(volumeDir(name)); err != nil {
			return err
		}
	}
	return p.refill(ctx)
}
