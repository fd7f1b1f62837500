package gitsource

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// Claim ties a Package to its GitSource. It stands in for an owner reference, with which Kubernetes
// would also delete the Package when the GitSource CRD is removed, or when both come from a backup.
type Claim struct {
	// Definition is the UID of the GitSource CRD.
	Definition, Source, Package types.UID
}

// ClaimOn reads a Package's claim. It is zero without one.
func ClaimOn(pkg *fissionv1.Package) Claim {
	uids := strings.Split(pkg.Annotations[v1alpha1.GitSourceAnnotation], "/")
	if len(uids) != 3 {
		return Claim{}
	}
	return Claim{types.UID(uids[0]), types.UID(uids[1]), types.UID(uids[2])}
}

// String is the value of the annotation.
func (c Claim) String() string { return string(c.Definition + "/" + c.Source + "/" + c.Package) }

// IsOwnerReference reports whether the reference is to a GitSource. Packages from before the claims have one.
func IsOwnerReference(reference metav1.OwnerReference) bool {
	return reference.Kind == "GitSource" && reference.APIVersion == v1alpha1.GroupVersion.String()
}

// Belongs reports whether the Package of the source's name is the source's own, or was that of an earlier GitSource of this name.
func Belongs(pkg *fissionv1.Package, source *v1alpha1.GitSource) bool {
	if owner := metav1.GetControllerOf(pkg); owner != nil {
		return IsOwnerReference(*owner) && owner.Name == source.Name
	}
	return pkg.Annotations[v1alpha1.GitSourceAnnotation] != "" || cameFrom(pkg, source)
}

// cameFrom knows a Package whose backup had no claim, and lost its owner, by all that a GitSource leaves on it.
func cameFrom(pkg *fissionv1.Package, source *v1alpha1.GitSource) bool {
	origin := pkg.Annotations[v1alpha1.CommitAnnotation]
	built, builtErr := gitremote.ParseURL(origin[:max(0, strings.LastIndex(origin, "@"))])
	followed, followedErr := gitremote.ParseURL(source.Spec.Repository.URL)
	return builtErr == nil && followedErr == nil && built.Identity() == followed.Identity() &&
		pkg.Annotations[v1alpha1.KeepServingAnnotation] != "" && storage.IsArchiveURL(pkg.Spec.Source.URL)
}
