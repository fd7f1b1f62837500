package main

import (
	"flag"
	"io/fs"
	"path/filepath"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/buildermgr/builder-manager/hack/ociimage"
)

// catalogRecipe makes a catalog that serves itself to OLM v0, and that OLM v1 reads by its label.
func catalogRecipe(flags *flag.FlagSet) func() (ociimage.Artifact, error) {
	dir := flags.String("catalog", "catalog", "the `folder` of the file-based catalog")
	// Some releases of OLM probe the pod by running grpc_health_probe in it.
	assemble := toolImage(flags, "opm", "grpc_health_probe")
	return func() (ociimage.Artifact, error) {
		files := ociimage.Files{}
		if err := files.AddTree("/configs", *dir, nil); err != nil {
			return nil, err
		}
		return assemble(files, v1.Config{
			Entrypoint: []string{"/bin/opm"}, Cmd: []string{"serve", "/configs"},
			Labels: map[string]string{"operators.operatorframework.io.index.configs.v1": "/configs"},
		})
	}
}

// scorecardRecipe holds Operator SDK's tests and ours.
func scorecardRecipe(flags *flag.FlagSet) func() (ociimage.Artifact, error) {
	assemble := toolImage(flags, "scorecard-test", "scorecard-build")
	return func() (ociimage.Artifact, error) { return assemble(ociimage.Files{}, v1.Config{}) }
}

// toolImage returns what assembles an image with the programs on its PATH, below a layer of other files.
func toolImage(flags *flag.FlagSet, programs ...string) func(ociimage.Files, v1.Config) (ociimage.Artifact, error) {
	bin := flags.String("bin", "bin/olm", "the `folder` whose linux-ARCH folders hold the programs")
	platformList := flags.String("platform", "linux/"+runtime.GOARCH, "comma-separated `platforms`; several make an index")
	return func(files ociimage.Files, config v1.Config) (ociimage.Artifact, error) {
		platforms, err := parsePlatforms(*platformList)
		if err != nil {
			return nil, err
		}
		config.User, config.Env = "65532:65532", []string{"PATH=/bin"}
		files["/tmp"] = ociimage.Entry{Mode: fs.ModeDir | fs.ModeSticky | 0o777}
		top, err := files.Layer()
		if err != nil {
			return nil, err
		}
		images := make([]v1.Image, len(platforms))
		for i, platform := range platforms {
			base, err := programLayer(*bin, platform.Architecture, programs)
			if err != nil {
				return nil, err
			}
			if images[i], err = ociimage.New(platform, config, base, top); err != nil {
				return nil, err
			}
		}
		return ociimage.Combine(images...)
	}
}

func programLayer(bin, architecture string, programs []string) (v1.Layer, error) {
	files := ociimage.Files{}
	for _, program := range programs {
		source := filepath.Join(bin, "linux-"+architecture, program)
		if err := checkProgram(source, architecture); err != nil {
			return nil, err
		}
		files["/bin/"+program] = ociimage.Entry{Mode: 0o755, Source: source}
	}
	return files.Layer()
}
