package content

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/image/assemble"
	"github.com/buildermgr/builder-manager/internal/oci"
)

// Port is where a function is to listen. It finds that in the variable PORT.
const Port = 8080

// defaultArchitecture is the operator's own, which is the only one that it has a launcher for.
const defaultArchitecture = runtime.GOARCH

const (
	baseNameAnnotation   = "org.opencontainers.image.base.name"
	baseDigestAnnotation = "org.opencontainers.image.base.digest"
	// historyPrefix precedes the name of each of our layers in the image's history.
	historyPrefix = "builder-manager: "
)

// Image puts the layers on the variant of the base that they can run on.
func Image(spec v1alpha1.PackageImageSpec, described v1alpha1.ImageContent, own []v1.Layer, base *oci.Image, named v1alpha1.BaseImage,
) (_ v1.Image, architecture string, _ error) {
	variant, err := selectVariant(spec, described, base, named.Name)
	if err != nil {
		return nil, "", err
	}
	config := variant.Config.DeepCopy()
	if err := configure(&config.Config, spec, described); err != nil {
		return nil, "", err
	}
	for _, layer := range described.Layers {
		if len(variant.Config.History) > 0 {
			config.History = append(config.History, v1.History{CreatedBy: historyPrefix + layer.Name})
		}
	}
	below, err := variant.Layers()
	if err != nil {
		return nil, "", err
	}
	digest, err := variant.Digest()
	if err != nil {
		return nil, "", err
	}
	image, err := assemble.Image(config, slices.Concat(below, own))
	if err != nil {
		return nil, "", err
	}
	return mutate.Annotations(image, map[string]string{
		baseNameAnnotation: named.Name, baseDigestAnnotation: digest.String(),
	}).(v1.Image), config.Architecture, nil
}

// selectVariant prefers defaultArchitecture, unless the archive has machine code only for others.
func selectVariant(spec v1alpha1.PackageImageSpec, described v1alpha1.ImageContent, base *oci.Image, name string) (oci.Variant, error) {
	architecture := defaultArchitecture
	if len(described.Architectures) > 0 && !slices.Contains(described.Architectures, architecture) {
		architecture = described.Architectures[0]
	}
	if architecture != defaultArchitecture && spec.Entrypoint != "" {
		return oci.Variant{}, cause.Errorf(v1alpha1.BaseIncompatibleReason,
			"The archive has code for %s, and spec.entrypoint works only on the operator's own %s. Build on such a node.",
			architecture, defaultArchitecture)
	}
	variant, err := base.ReadVariant(architecture)
	if errors.Is(err, oci.ErrNoVariant) {
		return oci.Variant{}, cause.Errorf(v1alpha1.BaseIncompatibleReason,
			"The image must run on linux/%s, and the base %s is for %.200s. Name another base.",
			architecture, name, strings.Join(base.ListPlatforms(), ", "))
	}
	return variant, err
}

func configure(config *v1.Config, spec v1alpha1.PackageImageSpec, described v1alpha1.ImageContent) error {
	start := spec.Command
	switch {
	case spec.Entrypoint != "":
		launcher := launchCommand{
			function: path.Join(WorkDir, described.File), entrypoint: spec.Entrypoint, runtimeDir: cmp.Or(config.WorkingDir, "/"),
			runtimeCommand: getRuntimeCommand(config, spec.Command),
		}
		start = launcher.formatArgs()
		if len(launcher.runtimeCommand) == 0 {
			return cause.Errorf(v1alpha1.BaseIncompatibleReason,
				"spec.entrypoint needs a runtime of Fission's as the base, and this one starts nothing. Name another base, or set spec.command.")
		}
	case len(start) == 0 && len(described.Command) == 0:
		return cause.Errorf(v1alpha1.NoCommandReason, "The archive does not say how it is started. Add a Procfile with a line such as "+
			"`web: python3 server.py`, or set spec.command. For a function that is written for Fission, set spec.entrypoint.")
	default:
		if len(start) == 0 {
			start = described.Command
		}
		const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
		assemble.SetEnv(config, "PATH="+WorkDir+"/bin:"+WorkDir+"/node_modules/.bin:"+cmp.Or(variable(config, "PATH"), defaultPath),
			"PYTHONPATH="+strings.TrimSuffix(WorkDir+":"+variable(config, "PYTHONPATH"), ":"), "PYTHONUNBUFFERED=1",
			"NODE_ENV="+cmp.Or(variable(config, "NODE_ENV"), "production"))
	}
	assemble.SetEnv(config, fmt.Sprint("PORT=", Port), "HOME=/tmp", "npm_config_update_notifier=false")
	config.Entrypoint, config.Cmd, config.Healthcheck, config.WorkingDir = start, nil, nil, WorkDir
	config.User, config.ExposedPorts = fmt.Sprintf("%d:%[1]d", User), map[string]struct{}{fmt.Sprint(Port, "/tcp"): {}}
	return nil
}

func variable(config *v1.Config, name string) (value string) {
	for _, entry := range config.Env {
		if found, is := strings.CutPrefix(entry, name+"="); is {
			value = found
		}
	}
	return value
}
