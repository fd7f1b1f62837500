package inspect

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
	"github.com/buildermgr/builder-manager/internal/knative/strategy"
	"github.com/buildermgr/builder-manager/internal/oci"
)

// DefaultGoImage compiles Go functions unless the admin names another.
const DefaultGoImage = "golang:1.27"

// defaultBuilderImage is the one that func takes, or empty where it has none.
func defaultBuilderImage(builder, runtime string) string {
	const ubi = "registry.access.redhat.com/ubi8/"
	switch {
	case builder == funcyaml.S2I:
		return map[string]string{
			middleware.Go: ubi + "go-toolset", middleware.Python: ubi + "python-311", "quarkus": ubi + "openjdk-21",
			"node": ubi + "nodejs-20-minimal", "typescript": ubi + "nodejs-20-minimal",
		}[runtime]
	case runtime == middleware.Go || runtime == "quarkus":
		return "ghcr.io/knative/builder-jammy-tiny:v2"
	}
	return "ghcr.io/knative/builder-jammy-base:v2"
}

func held(format string, args ...any) error {
	return cause.Errorf(v1alpha1.UpdateHeldReason, format, args...)
}

// prepare checks first that the result can be pushed, so that no build is wasted on a missing login.
func (s *Servers) prepare(ctx context.Context, c Context, goal knative.Goal) (knative.Recipe, error) {
	recipe := knative.Recipe{Goal: goal, Folder: c.Folder, CloudEvents: c.CloudEvents}
	err := s.GetDestination(c.Logins, goal.From).Check(ctx, func(access oci.Access) error { return oci.CheckPush(ctx, goal.From, access) })
	if err != nil {
		return recipe, cause.Transient(v1alpha1.PushFailedReason,
			"The new image could not be pushed: %v. Its login is spec.registry.authSecretRef.", err)
	}
	var project knative.Project
	if goal.Commit != "" {
		if project, err = s.readCommit(ctx, c, goal.Commit); err != nil {
			failure := gitremote.Explain(err)
			return recipe, &cause.Error{
				Cause: cause.New(v1alpha1.UpdateHeldReason, "The source of commit %.12s cannot be had. %s %s", goal.Commit, failure.Message,
					knative.WaysOut),
				Transient: failure.Reason != v1alpha1.CommitNotFoundReason && failure.Reason != v1alpha1.RepositoryTooLargeReason,
			}
		}
		recipe.Commit = project.Commit
	}
	switch {
	case goal.Builder != funcyaml.Host:
		return recipe, s.chooseBuilderImage(ctx, c.Logins, project.Settings, &recipe)
	case goal.Runtime == middleware.Go:
		recipe.Toolchain = build.Toolchain{Image: cmp.Or(goal.GoImage, DefaultGoImage), SingleUse: goal.HasSecrets}
	default:
		recipe.Toolchain = build.Toolchain{Image: goal.From, SingleUse: true, PullSecrets: PullSecrets(c.Logins)}
	}
	return recipe, nil
}

func (s *Servers) chooseBuilderImage(ctx context.Context, logins knative.Logins, settings funcyaml.File, recipe *knative.Recipe) error {
	if len(settings.Volumes) > 0 || recipe.Builder == funcyaml.Pack && len(settings.Buildpacks) > 0 {
		return held("func.yaml has build.buildpacks or build.volumes, which a pod cannot provide. " +
			"Put them into a builder image, or update the function with func deploy.")
	}
	old, variantCount, err := s.readConfig(ctx, logins, recipe.From)
	if err != nil {
		return err
	}
	if variantCount > 1 {
		return held("The deployed image has several platforms, and %s builds one. Update the function with func deploy.", recipe.Builder)
	}
	name := cmp.Or(settings.BuilderImages[recipe.Builder], old.Config.Labels[S2IBuilderLabel],
		defaultBuilderImage(recipe.Builder, recipe.Runtime))
	if name == "" {
		return held("%s has no builder image for %s. Name one in func.yaml's build.builderImages.", recipe.Builder, recipe.Runtime)
	}
	pinned, builder, err := s.pin(ctx, logins, name, old.Architecture)
	if err != nil {
		return err
	}
	recipe.Toolchain = build.Toolchain{Image: pinned, SingleUse: true, PullSecrets: PullSecrets(logins), Architecture: old.Architecture}
	recipe.BuilderImage = name
	user, group, _ := strings.Cut(builder.User, ":")
	if recipe.Builder == funcyaml.Pack {
		user, group = cmp.Or(valueOf(builder.Env, "CNB_USER_ID"), user), cmp.Or(valueOf(builder.Env, "CNB_GROUP_ID"), group)
		recipe.Toolchain.Folders = []string{strategy.AppDir, strategy.LayersDir}
		recipe.RunImage, err = s.pinRunImage(ctx, logins, builder, old.Architecture)
	}
	recipe.Toolchain.User, recipe.Toolchain.Group = numeric(user), numeric(cmp.Or(group, "0"))
	return err
}

func (s *Servers) pin(ctx context.Context, logins knative.Logins, name, architecture string) (string, v1.Config, error) {
	image, err := s.Open(ctx, logins, name)
	if err != nil {
		return "", v1.Config{}, err
	}
	defer image.Close()
	variant, err := image.ReadVariant(architecture)
	if err != nil {
		return "", v1.Config{}, err
	}
	return image.Pinned, variant.Config.Config, nil
}

// pinRunImage takes the one that the builder image declares, under either of its spellings.
func (s *Servers) pinRunImage(ctx context.Context, logins knative.Logins, builder v1.Config, architecture string) (string, error) {
	type named struct{ Image string }
	var metadata struct {
		Images []named
		Stack  struct{ RunImage named }
	}
	err := json.Unmarshal([]byte(builder.Labels["io.buildpacks.builder.metadata"]), &metadata)
	name := append(metadata.Images, metadata.Stack.RunImage)[0].Image
	if err != nil || name == "" {
		return "", held("The builder image declares no run image, so it is not one for pack. Check func.yaml's build.builderImages.")
	}
	pinned, _, err := s.pin(ctx, logins, name, architecture)
	return pinned, err
}

func valueOf(variables []string, name string) (value string) {
	for _, variable := range variables {
		if rest, found := strings.CutPrefix(variable, name+"="); found {
			value = rest
		}
	}
	return value
}

func numeric(id string) *int64 {
	if number, err := strconv.ParseInt(id, 10, 32); err == nil && number >= 0 {
		return &number
	}
	return nil
}
