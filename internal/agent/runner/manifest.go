package runner

import (
	"context"

	"github.com/buildermgr/builder-manager/internal/artifact"
)

// createManifest takes the builder's language from the container's variables, which neither the request nor the build can change.
func (j *job) createManifest(ctx context.Context, files []artifact.File) (*artifact.Manifest, error) {
	return artifact.Inspect(ctx, files, artifact.ParseLanguage(j.runner.Environ))
}
