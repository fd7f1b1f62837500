package strategy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"

	"github.com/buildermgr/builder-manager/internal/image/layers"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
	"github.com/buildermgr/builder-manager/internal/knative/scaffold"
)

// ScriptsLabel names the folder of a builder image's assemble and run.
const ScriptsLabel = "io.openshift.s2i.scripts-url"

func (b *build) s2i(ctx context.Context) error {
	destination := cmp.Or(b.ImageLabels["io.openshift.s2i.destination"], "/tmp")
	declared, plain, err := b.buildEnvs()
	if err != nil {
		return err
	}
	fromFile, err := readEnvironment(filepath.Join(b.source, ".s2i/environment"))
	if err != nil {
		return err
	}
	before, err := snapshotContainer()
	if err != nil {
		return err
	}
	own, err := b.layOutSource(filepath.Join(destination, "src"))
	if err != nil {
		return err
	}
	assemble, run, err := b.findScripts(filepath.Join(destination, "scripts"))
	if err != nil {
		return err
	}
	if err := command(ctx, cmp.Or(b.WorkDir, "/"), slices.Concat(fromFile, declared, own), assemble); err != nil {
		return err
	}
	b.output.Env, b.output.Cmd = slices.Concat(fromFile, plain, []string{"LISTEN_ADDRESS=[::]:8080"}), []string{run}
	return b.output.Add(SharedLayer, before.WriteChanges)
}

func snapshotContainer() (*layers.Snapshot, error) {
	mounts, err := mountinfo.GetMounts(nil)
	if err != nil {
		return nil, err
	}
	var skipped []string
	for _, mount := range mounts {
		skipped = append(skipped, mount.Mountpoint)
	}
	return layers.TakeSnapshot("/", skipped)
}

// layOutSource gives the image's own assemble a plain application, and returns the variables that it needs for that.
func (b *build) layOutSource(root string) (variables []string, err error) {
	switch b.Runtime {
	case middleware.Python:
		start := fmt.Sprintf("#!/bin/sh\ncd %s && exec python ../%s\n", functionFolder, scaffold.PythonMain)
		return []string{"PIP_NO_CACHE_DIR=1"},
			errors.Join(b.layOutPython(root), os.WriteFile(filepath.Join(root, "app.sh"), []byte(start), 0o755))
	case middleware.Go:
		function := filepath.Join(root, functionFolder)
		if err := os.CopyFS(function, os.DirFS(b.source)); err != nil {
			return nil, err
		}
		// Outside the image's files, or the caches would become part of the layer.
		caches := []string{"GOCACHE=" + filepath.Join(b.scratch, "go-build"), "GOMODCACHE=" + filepath.Join(b.scratch, "go-modules")}
		return append(caches, goFlags()), scaffold.Go(root, function, b.scaffolding())
	}
	return nil, os.CopyFS(root, os.DirFS(b.source))
}

// findScripts prefers those of the source, as s2i does, unless the scaffolding has rearranged it.
func (b *build) findScripts(copies string) (assemble, run string, err error) {
	inImage := strings.TrimPrefix(cmp.Or(b.ImageLabels[ScriptsLabel], "image:///usr/libexec/s2i"), "image://")
	inSource := filepath.Join(b.source, ".s2i/bin")
	if _, missing := os.Stat(inSource); missing == nil && !middleware.Of(b.Runtime).IsScaffolded() {
		err = os.CopyFS(copies, os.DirFS(inSource))
	}
	find := func(name string) string {
		if os.Chmod(filepath.Join(copies, name), 0o755) == nil {
			return filepath.Join(copies, name)
		}
		return filepath.Join(inImage, name)
	}
	return find("assemble"), find("run"), err
}

// readEnvironment reads lines of NAME=VALUE from a file that need not exist.
func readEnvironment(name string) (variables []string, err error) {
	content, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		if name, value, found := strings.Cut(strings.TrimSpace(line), "="); found && !strings.HasPrefix(name, "#") {
			variables = append(variables, strings.TrimSpace(name)+"="+strings.TrimSpace(value))
		}
	}
	return variables, err
}
