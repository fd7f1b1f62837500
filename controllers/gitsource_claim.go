package controllers

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/objects"
	"github.com/buildermgr/builder-manager/internal/git/gitsource"
	"github.com/buildermgr/builder-manager/internal/install/informers"
)

// claim ties the Package to this GitSource, in place of any earlier claim or owner reference. It returns the Package as it then stands.
func (r *GitSourceReconciler) claim(ctx context.Context, pkg *fissionv1.Package, source *v1alpha1.GitSource) (*fissionv1.Package, error) {
	had := gitsource.ClaimOn(pkg)
	if had.Source == source.UID && had.Package == pkg.UID && metav1.GetControllerOf(pkg) == nil || pkg.Spec.Oversize != "" {
		return pkg, nil
	}
	definition, err := r.definitionUID(ctx)
	if err != nil {
		return nil, err
	}
	claim := gitsource.Claim{Definition: definition, Source: source.UID, Package: pkg.UID}
	return r.editMetadata(ctx, pkg, func(object *metav1.ObjectMeta) {
		object.OwnerReferences = slices.DeleteFunc(object.OwnerReferences, gitsource.IsOwnerReference)
		metav1.SetMetaDataAnnotation(object, v1alpha1.GitSourceAnnotation, claim.String())
	})
}

// editMetadata reads the Package again, since the cache has only a part of its metadata.
func (r *GitSourceReconciler) editMetadata(ctx context.Context, cached *fissionv1.Package, edit func(*metav1.ObjectMeta),
) (*fissionv1.Package, error) {
	pkg := &fissionv1.Package{}
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(cached), pkg); err != nil {
		return nil, err
	}
	if pkg.UID != cached.UID {
		return nil, apierrors.NewNotFound(schema.GroupResource{Resource: "packages"}, pkg.Name)
	}
	before := pkg.DeepCopy()
	edit(&pkg.ObjectMeta)
	err := r.Patch(ctx, pkg, patchFrom(before), client.FieldOwner(gitsource.FieldOwner))
	informers.TrimPackage(pkg)
	return pkg, err
}

// definitionUID is that of the GitSource CRD, or empty if it is gone or going.
func (r *GitSourceReconciler) definitionUID(ctx context.Context) (types.UID, error) {
	definition := &metav1.PartialObjectMetadata{}
	definition.SetGroupVersionKind(schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"})
	err := r.Live.Get(ctx, types.NamespacedName{Name: "gitsources." + v1alpha1.GroupVersion.Group}, definition)
	if err != nil || definition.DeletionTimestamp != nil {
		return "", client.IgnoreNotFound(err)
	}
	return definition.UID, nil
}

// noteOrphaning sees every event, since the finalizer of `kubectl delete --cascade=orphan` may be gone before a pass.
func (r *GitSourceReconciler) noteOrphaning(source client.Object) bool {
	if slices.Contains(source.GetFinalizers(), metav1.FinalizerOrphanDependents) && source.GetDeletionTimestamp() != nil {
		r.orphaning.set(client.ObjectKeyFromObject(source), source.GetUID())
	}
	return true
}

// releasePackage deletes the Package of a GitSource that a user deleted. One whose GitSource
// went with its CRD stays, and so does one from a backup whose GitSource is yet to come.
func (r *GitSourceReconciler) releasePackage(ctx context.Context, key types.NamespacedName) error {
	pkg := &fissionv1.Package{}
	err := r.Get(ctx, key, pkg)
	claim := gitsource.ClaimOn(pkg)
	if err != nil || claim.Package != pkg.UID {
		r.orphaning.remove(key)
		return client.IgnoreNotFound(err)
	}
	if r.orphaning.get(key) == claim.Source {
		_, err := r.editMetadata(ctx, pkg, func(object *metav1.ObjectMeta) { delete(object.Annotations, v1alpha1.GitSourceAnnotation) })
		return err
	}
	// In this order: a CRD is marked as going before any of its objects is deleted.
	if err := r.Live.Get(ctx, key, &v1alpha1.GitSource{}); !apierrors.IsNotFound(err) {
		return err
	}
	if definition, err := r.definitionUID(ctx); err != nil || definition == "" || definition != claim.Definition {
		return err
	}
	return objects.Remove(ctx, r, pkg)
}
