package produce

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/version"
)

// imageParameters are the internalParameters of an image's provenance: what describe cannot derive from the image itself.
// Registries store them, so never rename a key. The provenance of 0.2.0 has none.
type imageParameters struct {
	Archive     string `json:"archive"`
	KeepArchive bool   `json:"keepArchive,omitempty"`
	// Content has no Key and no Layers.
	Content v1alpha1.ImageContent `json:"content"`
}

// newProvenance includes no time, so that the same image gets the same statement.
func newProvenance(goal packageimage.Goal, build buildInfo, content v1alpha1.ImageContent) (oci.Provenance, error) {
	content.Key = ""
	content.Layers = nil
	parameters, err := json.Marshal(imageParameters{Archive: goal.Archive, KeepArchive: goal.KeepArchive, Content: content})
	if err != nil {
		return oci.Provenance{}, err
	}
	baseName, _, _ := strings.Cut(goal.Base.Name, "@")
	return oci.Provenance{
		Package: client.ObjectKeyFromObject(goal.Package).String(), OperatorVersion: version.Version, InternalParameters: parameters,
		BaseImage: baseName + "@" + goal.Base.Digest, Archive: goal.Archive,
		BuilderImage: build.BuilderImage, ContentDigest: build.SourceDigest, Commit: build.Commit,
	}, nil
}

// namesArchive reports whether provenance names the archive with that ArchiveID. For an OCI archive, it holds only the part after the "@".
func namesArchive(provenance oci.Provenance, archiveID string) bool {
	return provenance.Archive != "" && (provenance.Archive == archiveID || strings.HasSuffix(archiveID, "@"+provenance.Archive))
}

// completeFromProvenance fills in what the Package's record no longer has, from the provenance of goal.Previous.
func (b *buildInfo) completeFromProvenance(ctx context.Context, goal packageimage.Goal, access oci.Access) error {
	repository, digest, isPinned := strings.Cut(goal.Previous, "@")
	if !isPinned || b.BuilderImage != "" && b.SourceDigest != "" {
		return nil
	}
	if repository != goal.Spec.Repository { // access is valid only for spec.repository
		return nil
	}
	statements, err := oci.ReadProvenance(ctx, repository, digest, access)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if namesArchive(statement, goal.Archive) {
			b.Commit = cmp.Or(b.Commit, statement.Commit)
			b.BuilderImage = cmp.Or(b.BuilderImage, statement.BuilderImage)
			b.SourceDigest = cmp.Or(b.SourceDigest, statement.ContentDigest)
		}
	}
	return nil
}
