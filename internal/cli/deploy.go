package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/command"
	"github.com/buildermgr/builder-manager/internal/packageimage"
)

type deployOptions struct {
	buildOptions
	repository, base, secret, start, entrypoint string
	knative                                     bool
	// given reports whether a flag is on the command line. The others keep what an earlier deploy has set.
	given func(flag string) bool
}

// deployed is the result of a successful deploy. Programs read it, so fields are only added.
type deployed struct {
	Package string `json:"package"`
	// Image is the image that the workload has.
	Image string `json:"image"`
	// Workload is as kubectl names it.
	Workload string `json:"workload"`
	URL      string `json:"url"`
	// Idle is true if the workload is scaled to zero, so that no pod has run Image.
	Idle bool `json:"idle,omitempty"`
}

func (a *app) deployCommand() *cobra.Command {
	o := &deployOptions{buildOptions: buildOptions{mayAddEnvironment: true}}
	deploy := &cobra.Command{
		Use: "deploy DIR --repository REPO", Short: "Build a folder, make an image of it, and run that",
		Args: oneArgument("the folder to deploy"),
		Long: "Build a folder, push its image, and keep a Deployment and a Service, or a Knative Service, on the latest one.\n" +
			"The function must listen on the port in the variable PORT. In place of DIR, gitsource/NAME or package/NAME deploys what that builds.",
		Example: "  kubectl buildermgr deploy ./hello --repository registry.example.com/team/hello --registry-secret registry-login",
	}
	a.addBuildFlags(deploy, &o.buildOptions)
	flags := deploy.Flags()
	flags.StringVar(&o.repository, "repository", "", "where images are pushed; needed the first time")
	flags.StringVar(&o.secret, "registry-secret", "", "the docker-registry Secret that pushes the image, and pulls it")
	flags.StringVar(&o.base, "base", "", "the image that the files are put on (default: the Environment's runtime image)")
	flags.StringVar(&o.start, "start", "", "the command that starts the function (default: the one that its files call for)")
	flags.StringVar(&o.entrypoint, "entrypoint", "", "for a function that is written for Fission, what its runtime is to load")
	flags.BoolVar(&o.knative, "knative", false, "make a Knative Service")
	deploy.RunE = func(deploy *cobra.Command, args []string) error {
		o.given = flags.Changed
		ctx, cancel := within(deploy.Context(), *o.timeout)
		defer cancel()
		err := a.deploy(ctx, deploy, o, args[0])
		if _, said := errors.AsType[*exit](err); err != nil && !said && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return &exit{exitTimeout,
				fmt.Sprintf("the deploy of %s has no result after %s, and continues. See: kubectl buildermgr why %[1]s", o.name, *o.timeout)}
		}
		return err
	}
	return deploy
}

func (a *app) deploy(ctx context.Context, cmd *cobra.Command, o *deployOptions, source string) error {
	_, missing := os.Stat(source)
	existing := missing != nil && packageName(source) != source
	if existing {
		o.name = packageName(source)
	} else if err := o.complete(cmd, source); err != nil {
		return usageError("%v", err)
	}
	if err := a.connect(); err != nil {
		return err
	}
	image, err := a.draftImage(ctx, o)
	if err != nil {
		return err
	}
	workloads, err := a.findWorkloads(ctx, o)
	if err != nil {
		return err
	}
	var built summary
	if existing {
		built, err = a.awaitResult(ctx, o.name, "", false)
	} else {
		built, err = a.buildInCluster(ctx, &o.buildOptions)
	}
	if err != nil {
		return err
	} else if built.hasFailed() {
		return a.conclude(built)
	}
	pkg, err := a.getPackage(ctx, o.name)
	if err != nil {
		return err
	}
	operation := &deployOperation{
		app: a, pkg: pkg, archiveID: packageimage.ArchiveID(pkg.Spec.Deployment),
		image: image, requestedBase: strings.TrimSpace(o.base), objects: workloads,
	}
	return operation.run(ctx, o.force)
}

// draftImage gives the PackageImage as it is to be. It has a UID if it exists.
func (a *app) draftImage(ctx context.Context, o *deployOptions) (*v1alpha1.PackageImage, error) {
	image := &v1alpha1.PackageImage{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: o.name}}
	if err := a.api.Get(ctx, a.key(o.name), image); client.IgnoreNotFound(err) != nil {
		return nil, explainMissingKind(err)
	}
	spec := &image.Spec
	if spec.Package = cmp.Or(spec.Package, o.name); spec.Package != o.name {
		return nil, usageError("PackageImage %s is that of Package %s. Choose another --name.", o.name, spec.Package)
	}
	if spec.Repository = cmp.Or(o.repository, spec.Repository); spec.Repository == "" {
		return nil, usageError("give --repository, such as registry.example.com/team/%s", o.name)
	}
	if o.given("base") {
		spec.Base = o.base
	}
	if o.given("entrypoint") {
		spec.Entrypoint = o.entrypoint
	}
	if o.given("registry-secret") {
		if spec.RegistryAuthSecretRef = nil; o.secret != "" {
			spec.RegistryAuthSecretRef = &v1alpha1.SecretReference{Name: o.secret}
		}
	}
	if o.given("start") {
		var err error
		spec.Command, err = parseStartCommand(o.start)
		if err != nil {
			return nil, err
		}
	}
	// The dry run reports an admission error before the build starts.
	return image, a.writeImage(ctx, image.DeepCopy(), nil, client.DryRunAll)
}

// parseStartCommand splits the value of --start. An empty value selects the default command.
func parseStartCommand(line string) ([]string, error) {
	if line == "" {
		return nil, nil
	}
	args, err := command.Split(line)
	invalid, isInvalid := errors.AsType[*command.Error](err)
	if isInvalid {
		return nil, usageError("--start: the command %s", invalid.Problem)
	}
	return args, err
}
