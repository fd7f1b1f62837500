package plan

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// Recipe identifies all that decides a build's result, but its source. It is empty if some of that is unknown.
func Recipe(key Key, builder build.Builder, shape string) string {
	if builder.ID() == "" || key.Inherited == "" || shape == "" {
		return ""
	}
	return digest.Of(key.Environment, key.Command, key.Inherited, builder.ID(), shape)
}

// ReusableOf reports false for a Package that has nothing to share, or keeps it to itself.
func ReusableOf(pkg *fissionv1.Package) (build.Reusable, bool) {
	record, current := RecordOf(pkg)
	published := record.Published
	// One that is being rebuilt, or failed to be, holds an archive that somebody wanted replaced.
	if !current || record.Phase != Succeeded || published.Content == "" || published.Archive.URL == "" ||
		!options.OfPackage(pkg.Annotations).SharesResults() {
		return build.Reusable{}, false
	}
	result := build.Reusable{
		Recipe: Recipe(published.Key, published.Builder, published.Shape), Content: published.Content, Archive: published.Archive,
		Built: published.Built, From: pkg.Name, Manifest: published.Manifest,
	}
	if incomplete := meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.ArchiveCompleteCondition); incomplete != nil {
		result.Omitted = []string{strings.TrimPrefix(incomplete.Message, omittedPrefix)}
	}
	return result, result.Recipe != ""
}
