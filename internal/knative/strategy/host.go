package strategy

import (
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/buildermgr/builder-manager/internal/image/layers"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
	"github.com/buildermgr/builder-manager/internal/knative/scaffold"
)

// The names of a bundle's layers. One for a single platform is named after that.
const (
	SourceLayer = "source"
	SharedLayer = "shared"
)

// Where the host builder puts things in an image, and who owns them.
const (
	hostRoot  = "/func"
	hostBuild = hostRoot + "/.func/build"
)

var hostOwner = layers.Owner{User: 1000, Group: 1000}

func (b *build) host(ctx context.Context) error {
	if b.FromGit {
		if err := b.output.Add(SourceLayer, func(layer layers.Tar) error { return layer.Tree(hostRoot, b.source, hostOwner) }); err != nil {
			return err
		}
	}
	switch b.Runtime {
	case middleware.Go:
		return b.hostGo(ctx)
	case middleware.Python:
		return b.hostPython(ctx)
	}
	return fmt.Errorf("the host builder has no runtime %q", b.Runtime)
}

func (b *build) hostGo(ctx context.Context) error {
	main, program := filepath.Join(b.source, ".func/build"), filepath.Join(b.scratch, "f")
	if err := scaffold.Go(main, b.source, b.scaffolding()); err != nil {
		return err
	}
	for _, platform := range b.Platforms {
		err := command(ctx, main, append(goTarget(platform), goFlags(), "CGO_ENABLED=0", "GOWORK=off"),
			"go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", program)
		if err == nil {
			err = b.output.Add(platform, func(layer layers.Tar) error { return layer.Entry(hostRoot+"/f", program, layers.Owner{}) })
		}
		if err != nil {
			return err
		}
	}
	// A function that asks for a newer middleware by itself gets that.
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return err
	}
	for _, dependency := range info.Deps {
		if dependency.Path == middleware.Of(middleware.Go).Name {
			b.output.Labels = map[string]string{middleware.VersionLabel: dependency.Version}
		}
	}
	return nil
}

func goTarget(platform string) []string {
	system, rest, _ := strings.Cut(platform, "/")
	architecture, variant, _ := strings.Cut(rest, "/")
	target := []string{"GOOS=" + system, "GOARCH=" + architecture}
	switch {
	case variant != "" && architecture == "arm":
		target = append(target, "GOARM="+strings.TrimPrefix(variant, "v"))
	case variant != "" && architecture == "amd64":
		target = append(target, "GOAMD64="+variant)
	}
	return target
}

// hostPython runs in the deployed image, so that packages fit its interpreter.
func (b *build) hostPython(ctx context.Context) error {
	environment, staged := filepath.Join(b.scratch, "venv"), filepath.Join(b.scratch, "func")
	python := func(args ...string) error {
		return command(ctx, b.scratch, []string{"PYTHONPATH=", "PIP_DISABLE_PIP_VERSION_CHECK=1"}, append([]string{"python"}, args...)...)
	}
	if err := errors.Join(b.checkPython(), python("-m", "venv", "--without-pip", environment)); err != nil {
		return err
	}
	sites, _ := filepath.Glob(filepath.Join(environment, "lib/python*/site-packages"))
	if len(sites) == 0 {
		return errors.New("python made a virtual environment with no site-packages")
	}
	function, err := b.keepPackages(sites[0])
	if err != nil {
		return err
	}
	err = python("-m", "pip", "--python", filepath.Join(environment, "bin/python"), "install", "--no-compile",
		"func-python=="+b.Middleware, function)
	if err != nil {
		return fmt.Errorf("%w: check that the function's dependencies allow func-python %s", err, b.Middleware)
	}
	service := filepath.Join(staged, "build")
	if err := errors.Join(scaffold.Python(service, b.scaffolding()), os.Rename(sites[0], filepath.Join(service, "lib"))); err != nil {
		return err
	}
	// A layer keeps no times, so bytecode must be checked by hash. A file that does not compile fails when it is imported, as before.
	_ = python("-m", "compileall", "-qq", "-f", "--invalidation-mode", "checked-hash", "-d", hostBuild, service)
	b.output.Env, b.output.Cmd = []string{"PYTHONPATH=" + hostBuild + "/lib"}, []string{"python", hostBuild + "/" + scaffold.PythonMain}
	return b.output.Add(SharedLayer, func(layer layers.Tar) error { return layer.Tree(path.Dir(hostBuild), staged, hostOwner) })
}

// keepPackages starts from what is deployed, so that pip changes only what the new middleware needs.
// It returns how to ask for the function.
func (b *build) keepPackages(site string) (requirement string, err error) {
	deployed := os.Getenv("PYTHONPATH")
	if installed, _ := filepath.Glob(filepath.Join(deployed, "function-*.dist-info")); b.FromGit || len(installed) == 0 {
		return b.source, nil
	}
	if err := os.CopyFS(site, os.DirFS(deployed)); err != nil {
		return "", err
	}
	// func's own scaffolding is installed too, and pins the old middleware.
	scaffolding, _ := filepath.Glob(filepath.Join(site, "service-0.1.0.dist-info"))
	for _, metadata := range scaffolding {
		err = errors.Join(os.RemoveAll(metadata), os.RemoveAll(filepath.Join(site, "service")))
	}
	return "function", err
}
