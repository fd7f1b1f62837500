package content

import (
	"errors"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/oci"
)

// ErrForeignImage is an image that the function Image did not make.
var ErrForeignImage = errors.New("the image was not made by a PackageImage")

// BaseReader returns the variant of a base whose Digest names one manifest, or nil if that base is no longer available.
type BaseReader func(base v1alpha1.BaseImage) (*oci.Variant, error)

// CompleteRelease is the inverse of Image: it sets the fields of release that image's manifest and config determine.
// Where several values of Command reproduce the image, it prefers that of spec. It calls readBase only if image does not suffice.
func CompleteRelease(release *v1alpha1.ImageRelease, image oci.Variant, spec v1alpha1.PackageImageSpec, readBase BaseReader) error {
	manifest, err := image.Manifest()
	if err != nil {
		return err
	}
	config := image.Config
	base := v1alpha1.BaseImage{Name: manifest.Annotations[baseNameAnnotation], Digest: manifest.Annotations[baseDigestAnnotation]}
	if base.Name == "" || config.Config.WorkingDir != WorkDir || len(manifest.Layers) != len(config.RootFS.DiffIDs) {
		return ErrForeignImage
	}
	release.Base.Name = base.Name
	release.Base.Language = artifact.ParseLanguage(config.Config.Env)
	release.Architecture = config.Architecture
	if len(release.Content.Architectures) == 0 && config.Architecture != defaultArchitecture {
		release.Content.Architectures = []string{config.Architecture}
	}

	launcher, hasLauncher := parseLaunchCommand(config.Config.Entrypoint)
	names := listLayerNames(config.History)
	var baseVariant *oci.Variant
	if hasLauncher || len(names) == 0 {
		baseVariant, err = readBase(base)
		if err != nil {
			return err
		}
	}
	if len(names) == 0 && baseVariant != nil {
		names = inferLayerNames(len(manifest.Layers)-len(baseVariant.Config.RootFS.DiffIDs), hasLauncher)
	}
	firstIndex := len(manifest.Layers) - len(names)
	if len(names) == 0 || firstIndex < 0 {
		return ErrForeignImage
	}
	release.Content.Layers = nil
	for offset, name := range names {
		layer := manifest.Layers[firstIndex+offset]
		release.Content.Layers = append(release.Content.Layers, v1alpha1.ImageLayer{
			Name: name, Digest: layer.Digest.String(), DiffID: config.RootFS.DiffIDs[firstIndex+offset].String(), Size: layer.Size,
		})
	}
	if hasLauncher {
		setLaunchCommand(release, launcher, spec, baseVariant)
	} else {
		setCommand(release, config.Config.Entrypoint, spec)
	}
	return nil
}

// listLayerNames returns the names of our layers from the end of history. It is empty if the base has no history.
func listLayerNames(history []v1.History) []string {
	var names []string
	for _, name := range []string{codeLayer, dependenciesLayer, launcherLayer} {
		index := len(history) - 1 - len(names)
		if index >= 0 && history[index].CreatedBy == historyPrefix+name {
			names = slices.Insert(names, 0, name)
		}
	}
	return names
}

// inferLayerNames returns nil if no archive gives layerCount layers.
func inferLayerNames(layerCount int, hasLauncher bool) []string {
	var names []string
	if hasLauncher {
		names = []string{launcherLayer}
	}
	switch layerCount - len(names) {
	case 1:
		return append(names, codeLayer)
	case 2:
		return append(names, dependenciesLayer, codeLayer)
	}
	return nil
}

// setCommand is for an image that starts command without the launcher.
func setCommand(release *v1alpha1.ImageRelease, command []string, spec v1alpha1.PackageImageSpec) {
	if slices.Equal(spec.Command, command) || !slices.Equal(release.Content.Command, command) {
		release.Command = command
	}
}

// setLaunchCommand is for an image that starts the launcher. If base is nil, it assumes that an empty spec.Command was also used then.
func setLaunchCommand(release *v1alpha1.ImageRelease, launcher launchCommand, spec v1alpha1.PackageImageSpec, base *oci.Variant) {
	release.Entrypoint = launcher.entrypoint
	release.Content.File = strings.TrimPrefix(strings.TrimPrefix(launcher.function, WorkDir), "/")
	release.Command = launcher.runtimeCommand
	if base == nil {
		if len(spec.Command) == 0 {
			release.Command = nil
		}
		return
	}
	for _, command := range [][]string{spec.Command, nil} {
		if slices.Equal(getRuntimeCommand(&base.Config.Config, command), launcher.runtimeCommand) {
			release.Command = command
			return
		}
	}
}
