package controllers

import (
	"context"

	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

// These do what SetupWithManager does, without a manager.

func IndexPackageBuilds(ctx context.Context, indexer client.FieldIndexer) error {
	return indexer.IndexField(ctx, &v1alpha1.PackageBuild{}, packageIndex, packageOfBuild)
}

func (r *BuilderManagerReconciler) Connect(served discovery.ServerResourcesInterface) {
	r.connect(served, r.Client)
}
