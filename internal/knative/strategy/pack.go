package strategy

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/buildermgr/builder-manager/internal/knative/middleware"
	"github.com/buildermgr/builder-manager/internal/knative/scaffold"
)

// The folders that the lifecycle builds in. An image has its files at these paths, so the pod mounts a volume at each.
const (
	AppDir    = "/workspace"
	LayersDir = "/layers"
)

// RunImage is the base of a pack image. The lifecycle needs none of its layers, so the pod needs no registry.
type RunImage struct {
	Name string `json:"name"`
	// Folder is where the lifecycle looks for an image of that name, below the folder of layouts.
	Folder    string `json:"folder"`
	MediaType string `json:"mediaType"`
	Manifest  []byte `json:"manifest"`
	Config    []byte `json:"config"`
}

type descriptor struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
	Size      int    `json:"size"`
}

type layoutIndex struct {
	SchemaVersion int          `json:"schemaVersion"`
	Manifests     []descriptor `json:"manifests"`
}

type layoutManifest struct {
	Config descriptor   `json:"config"`
	Layers []descriptor `json:"layers"`
}

func (b *build) pack(ctx context.Context) error {
	const outputName, outputFolder = "buildermgr.invalid/function:new", "buildermgr.invalid/function/new"
	platform, layouts := filepath.Join(b.scratch, "platform"), filepath.Join(b.scratch, "layouts")
	own, err := b.layOutApp()
	if err != nil {
		return err
	}
	declared, _, err := b.buildEnvs()
	if err != nil {
		return err
	}
	variables := slices.Concat(b.givenVariables(), []string{"BPE_DEFAULT_LISTEN_ADDRESS=[::]:8080"}, declared, own)
	if err := errors.Join(writePlatform(platform, variables), b.RunImage.write(layouts)); err != nil {
		return err
	}
	// Exporting to a folder came with platform API 0.12, and is still marked as experimental.
	// USER lets the lifecycle run under an ID that /etc/passwd lacks, as on OpenShift.
	err = command(ctx, AppDir, []string{"CNB_PLATFORM_API=0.12", "CNB_EXPERIMENTAL_MODE=silent", "USER=cnb"}, "/cnb/lifecycle/creator",
		"-app", AppDir, "-layers", LayersDir, "-platform", platform, "-layout", "-layout-dir", layouts, "-run-image", b.RunImage.Name,
		"-uid", strconv.Itoa(os.Getuid()), "-gid", strconv.Itoa(os.Getgid()), "-no-color", outputName)
	if err != nil {
		return err
	}
	return b.addLayout(filepath.Join(layouts, outputFolder))
}

// layOutApp returns the variables that tell buildpacks of the scaffolding.
func (b *build) layOutApp() (variables []string, err error) {
	if b.Runtime == middleware.Python {
		return nil, errors.Join(b.layOutPython(AppDir),
			os.WriteFile(filepath.Join(AppDir, "Procfile"), []byte("web: python -m service.main\n"), 0o644))
	}
	if err := os.CopyFS(AppDir, os.DirFS(b.source)); err != nil || b.Runtime != middleware.Go {
		return nil, err
	}
	return []string{"BP_GO_WORKDIR=.func/build", goFlags()}, scaffold.Go(filepath.Join(AppDir, ".func/build"), AppDir, b.scaffolding())
}

// givenVariables are those that the operator gave the build. The lifecycle hides them from buildpacks unless they are in files.
func (b *build) givenVariables() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(b.ImageEnv, variable) || strings.HasPrefix(name, "KUBERNETES_") ||
			slices.Contains([]string{"HOME", "HOSTNAME", "PATH", "PWD", "TMPDIR", "SRC_PKG", "DEPLOY_PKG"}, name)
	})
}

func writePlatform(dir string, variables []string) error {
	if err := os.MkdirAll(filepath.Join(dir, "env"), 0o700); err != nil {
		return err
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if !filepath.IsLocal(name) || strings.Contains(name, "/") {
			return fmt.Errorf("%.80q cannot be the name of a build variable", name)
		}
		if err := os.WriteFile(filepath.Join(dir, "env", name), []byte(value), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func blobPath(layout, digest string) string {
	return filepath.Join(layout, "blobs", strings.Replace(digest, ":", "/", 1))
}

func (r *RunImage) write(layouts string) error {
	layout := filepath.Join(layouts, r.Folder)
	digestOf := func(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }
	index, err := json.Marshal(layoutIndex{2, []descriptor{{r.MediaType, digestOf(r.Manifest), len(r.Manifest)}}})
	return errors.Join(err, os.MkdirAll(blobPath(layout, "sha256"), 0o755),
		os.WriteFile(blobPath(layout, digestOf(r.Manifest)), r.Manifest, 0o644),
		os.WriteFile(blobPath(layout, digestOf(r.Config)), r.Config, 0o644),
		os.WriteFile(filepath.Join(layout, "index.json"), index, 0o644),
		os.WriteFile(filepath.Join(layout, "oci-layout"), []byte(`{"imageLayoutVersion": "1.0.0"}`), 0o644))
}

// addLayout takes the exported configuration, and the layers that are not the run image's.
func (b *build) addLayout(layout string) (err error) {
	var index layoutIndex
	var manifest layoutManifest
	if err := readJSON(filepath.Join(layout, "index.json"), &index); err != nil || len(index.Manifests) != 1 {
		return errors.Join(errors.New("the lifecycle exported no image"), err)
	}
	if err := readJSON(blobPath(layout, index.Manifests[0].Digest), &manifest); err != nil {
		return err
	}
	if b.output.Config, err = os.ReadFile(blobPath(layout, manifest.Config.Digest)); err != nil {
		return err
	}
	var config struct {
		RootFS struct {
			DiffIDs []string `json:"diff_ids"`
		}
	}
	if err := json.Unmarshal(b.output.Config, &config); err != nil || len(config.RootFS.DiffIDs) != len(manifest.Layers) {
		return errors.Join(errors.New("the exported image's configuration does not match its layers"), err)
	}
	for i, layer := range manifest.Layers {
		blob, err := os.Open(blobPath(layout, layer.Digest))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		err = b.output.AddCompressed(layer.Digest, func(to io.Writer) (string, error) {
			_, err := io.Copy(to, blob)
			return config.RootFS.DiffIDs[i], err
		})
		if err = errors.Join(err, blob.Close()); err != nil {
			return err
		}
	}
	return nil
}
