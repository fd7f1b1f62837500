package inspect

import (
	"context"
	"errors"
	"fmt"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
	"github.com/buildermgr/builder-manager/internal/knative/strategy"
	"github.com/buildermgr/builder-manager/internal/oci"
)

const (
	packLabel = "io.buildpacks.lifecycle.metadata"
	// S2IBuilderLabel names the image that s2i built on.
	S2IBuilderLabel = "io.openshift.s2i.build.image"
	// HostLayers is how many layers the host builder puts on its base: the source, CA roots, and the program or its packages.
	HostLayers = 3
)

func (s *Servers) readImage(ctx context.Context, c Context, name string) knative.Image {
	found := knative.Image{Name: name}
	config, _, err := s.readConfig(ctx, c.Logins, name)
	if errors.Is(err, oci.ErrNotFound) {
		found.Failure = cause.New(functionsv1.MiddlewareCheckFailedReason,
			"The registry does not have the deployed image, so new pods cannot start: %v. Deploy the function again with func deploy.", err)
		return found
	}
	if err != nil {
		found.Failure = cause.New(functionsv1.MiddlewareCheckFailedReason,
			"The deployed image cannot be read: %v. Its login is spec.registry.authSecretRef.", err)
		return found
	}
	label := func(name string) string { return fmt.Sprintf("%.64s", strings.TrimSpace(config.Config.Labels[name])) }
	found.Builder, found.Created = builderOf(config), config.Created.Time
	found.Middleware, found.Revision = label(middleware.VersionLabel), label(middleware.RevisionLabel)
	if middleware.Of(c.Runtime).Files == nil {
		return found
	}
	// For these runtimes, the label is the version of func's template, whatever the project uses.
	found.Middleware = ""
	if digits, _ := found.Commit(); digits == "" {
		found.Unresolved = "The image names no commit."
	} else if project, err := s.readCommit(ctx, c, digits); err != nil {
		found.Unresolved = gitremote.Explain(err).Message
	} else {
		found.Project, found.Middleware = &project, project.Middleware
	}
	return found
}

// isDeleted is true only if the registry answers 404 for name, and not during an outage.
func (s *Servers) isDeleted(ctx context.Context, logins knative.Logins, name string) bool {
	image, err := s.Open(ctx, logins, name)
	if err == nil {
		image.Close()
	}
	return errors.Is(err, oci.ErrNotFound)
}

func builderOf(config *v1.ConfigFile) string {
	labels := config.Config.Labels
	switch last := len(config.History) - 1; {
	case last >= 0 && config.History[last].Comment == "func host builder" && len(config.RootFS.DiffIDs) >= HostLayers:
		return funcyaml.Host
	case labels[packLabel] != "":
		return funcyaml.Pack
	case labels[S2IBuilderLabel] != "" || labels[strategy.ScriptsLabel] != "":
		return funcyaml.S2I
	}
	return ""
}
