package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

// The version is the sandbox's too, so that the two share one download.
const (
	kubernetesMinor   = "1.34"
	kubernetesVersion = kubernetesMinor + ".3"
)

// Programs are the paths of what a Cluster runs.
type Programs struct {
	// Root is the project's, which has the manifests.
	Root           string
	Manager, Agent string
	// Kubernetes is a folder with kube-apiserver and etcd.
	Kubernetes string
}

// Prepare builds the manager and the agent, with the race detector if this program has it, and finds or installs
// the API server and etcd. It must run in the project, and tells progress of downloads.
func Prepare(ctx context.Context, progress io.Writer) (Programs, error) {
	root, err := programs.Output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}"))
	if err != nil {
		return Programs{}, err
	}
	out, flags := filepath.Join(root, "bin", "embedded"), []string{"-ldflags", "-s -w"}
	if raceDetector {
		out, flags = out+"-race", append(flags, "-race")
	}
	found := Programs{Root: root, Manager: filepath.Join(out, "builder-manager"), Agent: filepath.Join(out, "agent")}
	if found.Kubernetes, err = findKubernetes(ctx, root, progress); err != nil {
		return Programs{}, err
	}
	lock, err := programs.Lock(out) // suites run side by side
	if err != nil {
		return Programs{}, err
	}
	defer lock.Close()
	args := append([]string{"build", "-C", root, "-o", out + "/"}, flags...)
	return found, programs.Run(ctx, "go", append(args, ".", "./cmd/agent")...)
}

func findKubernetes(ctx context.Context, root string, progress io.Writer) (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if !hasKubernetes(dir) {
			return "", fmt.Errorf("KUBEBUILDER_ASSETS is %q, which lacks kube-apiserver or etcd: mend it or unset it", dir)
		}
		return filepath.Abs(dir)
	}
	dir, condaErr := fromConda(ctx, progress)
	if condaErr == nil {
		return dir, nil
	}
	dir, err := fromSetupEnvtest(ctx, root, progress)
	if err != nil {
		return "", errors.Join(errors.New("found no API server: set KUBEBUILDER_ASSETS to a folder with kube-apiserver and etcd"), condaErr, err)
	}
	return dir, nil
}

func hasKubernetes(dir string) bool {
	return programs.Exists(filepath.Join(dir, "kube-apiserver")) && programs.Exists(filepath.Join(dir, "etcd"))
}

func fromConda(ctx context.Context, progress io.Writer) (string, error) {
	prefix, err := programs.Cache("kubernetes-" + kubernetesVersion)
	if err != nil {
		return "", err
	}
	lock, err := programs.Lock(prefix)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	dir := filepath.Join(prefix, "bin")
	if hasKubernetes(dir) {
		return dir, nil
	}
	if err := programs.CheckConda(); err != nil {
		return "", err
	}
	fmt.Fprintln(progress, "Installing the API server and etcd from conda-forge in", prefix)
	return dir, programs.Conda(ctx, prefix, "kubernetes-server="+kubernetesVersion, "etcd")
}

func fromSetupEnvtest(ctx context.Context, root string, progress io.Writer) (string, error) {
	cache, err := programs.Cache("envtest")
	if err != nil {
		return "", err
	}
	lock, err := programs.Lock(cache)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	fmt.Fprintln(progress, "Getting the API server and etcd with setup-envtest in", cache)
	if err := programs.Run(ctx, "make", "-C", root, "bin/setup-envtest"); err != nil {
		return "", err
	}
	// Not every patch release is published there.
	return programs.Output(exec.CommandContext(ctx, filepath.Join(root, "bin", "setup-envtest"),
		"use", kubernetesMinor+".x", "--bin-dir", cache, "--print", "path"))
}
