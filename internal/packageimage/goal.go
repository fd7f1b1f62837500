// Package packageimage decides what a PackageImage needs next: an image, a rebase or a rollout. It does no I/O.
package packageimage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/digest"
)

// Kind is the name of the kind.
const Kind = "PackageImage"

// The triggers of an image.
const (
	forArchive = "Archive"
	forBase    = "Base"
	forSpec    = "Spec"
	forRequest = "Request"
)

// BaseQuery names a base, with the Secrets that may read it. PackageImages with the same one share its checks.
type BaseQuery struct {
	Namespace, Name    string
	Secret, PullSecret string
}

// BaseAnswer is what the name stands for, or why that is not known.
type BaseAnswer struct {
	v1alpha1.BaseImage
	Failure cause.Cause
}

// Goal is all that an image is made of.
type Goal struct {
	Spec    v1alpha1.PackageImageSpec
	Package *fissionv1.Package
	// Archive is the ArchiveID of the archive. It is the Package's current one, or an earlier one that a workload still runs.
	Archive string
	// Previous is an earlier image of the same archive, if one is known.
	Previous string
	// KeepArchive says that the archive is one file, whatever it looks like.
	KeepArchive bool
	Logins      BaseQuery
	Base        v1alpha1.BaseImage
	// Token and CheckNow are the values of the annotations rebuild and check-now.
	Token, CheckNow string
	// Content is set if the repository should have the layers already.
	Content *v1alpha1.ImageContent
}

// ContentKey changes with whatever decides the layers above the base.
func (g *Goal) ContentKey() string {
	return digest.Of(g.Archive, g.Spec.Repository, g.Token, fmt.Sprint(g.KeepArchive, g.Spec.Entrypoint != ""))
}

// Key changes with whatever decides the image.
func (g *Goal) Key() string {
	return digest.Of(g.ContentKey(), g.Base.Name, g.Base.Digest, g.Spec.Entrypoint, digest.Of(g.Spec.Command...))
}

// AttemptKey also changes with whatever may cure a failure, so that such a change retries at once.
func (g *Goal) AttemptKey() string {
	return digest.Of(g.Key(), g.Package.Spec.Deployment.URL, g.Logins.Secret, g.Logins.PullSecret, g.CheckNow)
}

// Result is the outcome of an attempt at a Goal.
type Result struct {
	Goal Goal
	Product
}

// Product is a pushed image, or why there is none.
type Product struct {
	Image, Architecture string
	Content             v1alpha1.ImageContent
	// Remark says what went wrong beside the image.
	Remark  string
	Failure cause.Cause
}

// ArchiveID is the same for the same bytes, where a checksum says so.
func ArchiveID(archive fissionv1.Archive) string {
	if archive.OCI != nil {
		return archive.OCI.Reference() + strings.TrimSuffix("#"+archive.OCI.SubPath, "#")
	}
	if sum := cmp.Or(archive.LiteralSum(), archive.Checksum.Sum); sum != "" {
		return "sha256:" + strings.ToLower(sum)
	}
	return "url:" + digest.Of(archive.URL)
}

// ListBases returns the bases to track: that of the spec or the Environment, and those of the releases that still use another.
func ListBases(image *v1alpha1.PackageImage, env *fissionv1.Environment) []BaseQuery {
	query := BaseOf(image, env)
	if query.Name == "" {
		return nil
	}
	queries := []BaseQuery{query}
	for _, known := range image.Status.Releases {
		query.Name = known.Base.Name
		isInUse := known.Image == image.Status.Image ||
			slices.ContainsFunc(image.Status.Workloads, func(w v1alpha1.ImageWorkload) bool { return w.Image == known.Image })
		if isInUse && !slices.Contains(queries, query) {
			queries = append(queries, query)
		}
	}
	return queries
}

// BaseOf has no Name if neither the spec nor the Environment gives one. env may be nil.
func BaseOf(image *v1alpha1.PackageImage, env *fissionv1.Environment) BaseQuery {
	query := BaseQuery{Namespace: image.Namespace, Name: strings.TrimSpace(image.Spec.Base)}
	if image.Spec.RegistryAuthSecretRef != nil {
		query.Secret = image.Spec.RegistryAuthSecretRef.Name
	}
	if env != nil {
		query.Name, query.PullSecret = cmp.Or(query.Name, strings.TrimSpace(env.Spec.Runtime.Image)), env.Spec.ImagePullSecret
	}
	return query
}
