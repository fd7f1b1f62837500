// Package registry runs a real image registry, Debian's build of Distribution, as a pod with self-signed TLS and passwords.
package registry

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

const (
	cacheName = "distribution"
	program   = "/usr/bin/docker-registry"
)

// Prepare puts the registry's program in the user's cache folder. It needs the network; nothing else here does.
func Prepare(ctx context.Context) error {
	dir, err := programs.Cache(cacheName)
	if err != nil {
		return err
	}
	return programs.Once(dir, func(staging string) error { return programs.Unpack(ctx, staging, "docker-registry", "libc6") })
}

// pushImage uploads the registry's own image to one that the cluster can pull from.
func pushImage(ctx context.Context, to string) (string, error) {
	dir, err := programs.Cache(cacheName)
	if err != nil {
		return "", err
	}
	files := ociimage.Files{}
	unneeded := func(path string) bool { return path == "etc" || path == "usr/share" || filepath.Base(path) == "gconv" }
	if err := files.AddTree("/", dir, unneeded); err != nil {
		return "", fmt.Errorf("run `make registry-prepare` outside the sandbox: %w", err)
	}
	// From Debian 13 the loader is under /usr, and programs still look for it outside.
	for _, folder := range []string{"/lib", "/lib64"} {
		if _, present := files[folder]; !present {
			files[folder] = ociimage.Entry{Link: "usr" + folder}
		}
	}
	layer, err := files.Layer()
	if err != nil {
		return "", err
	}
	image, err := ociimage.New(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}, v1.Config{User: "65534:65534"}, layer)
	if err != nil {
		return "", err
	}
	tag, err := ociimage.ParseTag(strings.TrimRight(to, "/")+"/distribution:test", false)
	if err != nil {
		return "", err
	}
	pinned, err := ociimage.Push(ctx, tag, image, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	return pinned.String(), err
}

// Command serves a folder on this machine, with no TLS and no password. It needs Prepare.
func Command(ctx context.Context, address, data string) (*exec.Cmd, error) {
	dir, err := programs.Cache(cacheName)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, filepath.Join(dir, program), "serve", "/dev/stdin")
	command.Stdin = strings.NewReader(fmt.Sprintf("{version: 0.1, log: {level: error, accesslog: {disabled: true}}, "+
		"storage: {filesystem: {rootdirectory: %q}}, http: {addr: %q}}", data, address))
	return command, nil
}
