package content

import (
	"path"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/image/layers"
)

// HasLauncher reports whether the first layer of content is the launcher.
func HasLauncher(content v1alpha1.ImageContent) bool {
	return len(content.Layers) > 0 && content.Layers[0].Name == launcherLayer
}

// MakeLauncher makes only the launcher layer that Make gives for agent. It creates the file bundlePath.
func MakeLauncher(bundlePath, agent string) (*Layers, error) {
	made := &Layers{}
	err := made.writeBundle(bundlePath, func(bundle *layers.Writer) error { return addLauncher(bundle, agent) })
	if err != nil {
		return nil, err
	}
	return made, nil
}

func addLauncher(bundle *layers.Writer, agent string) error {
	return bundle.Add(launcherLayer, func(layer layers.Tar) error {
		if err := layer.AddDirectory(path.Dir(Launcher), 0o755); err != nil {
			return err
		}
		if err := layer.Entry(Launcher, agent, layers.Owner{}); err != nil {
			return err
		}
		// Runtimes keep their state in /userfunc, and functions expect their files at Fission's path.
		if err := layer.AddDirectory("/userfunc", 0o1777); err != nil {
			return err
		}
		return layer.Link("/userfunc/deployarchive", WorkDir)
	})
}

// launchCommand is the entrypoint of an image in which the launcher starts one of Fission's runtimes.
type launchCommand struct {
	function, entrypoint string
	runtimeDir           string
	runtimeCommand       []string
}

func (c launchCommand) formatArgs() []string {
	return append([]string{Launcher, "launch", "--function", c.function, "--entrypoint", c.entrypoint, "--dir", c.runtimeDir, "--"},
		c.runtimeCommand...)
}

// parseLaunchCommand is the inverse of formatArgs.
func parseLaunchCommand(args []string) (_ launchCommand, ok bool) {
	const runtimeCommandIndex = 9
	if len(args) <= runtimeCommandIndex {
		return launchCommand{}, false
	}
	command := launchCommand{function: args[3], entrypoint: args[5], runtimeDir: args[7], runtimeCommand: args[runtimeCommandIndex:]}
	return command, slices.Equal(command.formatArgs(), args)
}

// getRuntimeCommand returns specCommand, or else the command of base. It is empty if there is no runtime to start.
func getRuntimeCommand(base *v1.Config, specCommand []string) []string {
	command := specCommand
	if len(command) == 0 {
		command = slices.Concat(base.Entrypoint, base.Cmd)
	}
	// Fission's binary runtime writes into /bin by default.
	if slices.Equal(command, []string{"./server"}) && base.WorkingDir == "/app" {
		return []string{"./server", "-i", "/userfunc/program"}
	}
	return command
}
