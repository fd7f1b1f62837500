package controllers

import (
	"cmp"
	"context"
	"fmt"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	"github.com/buildermgr/builder-manager/internal/git/gitsource"
)

// reportStatuses queues the commit statuses for the build and the rollout, and records their delivery state in observation.
func (r *GitSourceReconciler) reportStatuses(ctx context.Context, source *v1alpha1.GitSource, observation *gitsource.Observation) error {
	if source.Spec.CommitStatus == nil {
		r.Reporter.Forget(client.ObjectKeyFromObject(source))
		return nil
	}
	images := &v1alpha1.PackageImageList{}
	err := r.List(ctx, images, client.InNamespace(source.Namespace), client.MatchingFields{packageIndex: source.Name})
	if err != nil {
		return fmt.Errorf("listing the PackageImages of Package %s: %w", source.Name, err)
	}
	origin := cmp.Or(observation.View, &follow.View{}).Source.Origin
	observation.Reports = r.Reporter.Report(ctx, source, observation.CommitStatus(), origin)
	rolloutStatus, archive := observation.GetRolloutStatus(source.Status.ReportedRollout, images.Items)
	observation.RolloutReports = r.Reporter.Report(ctx, source, rolloutStatus, archive)
	return nil
}

// mapImageToSource returns the GitSource of a PackageImage's Package, if it reports commit statuses.
func (r *GitSourceReconciler) mapImageToSource(ctx context.Context, image client.Object) []ctrl.Request {
	key := client.ObjectKey{Namespace: image.GetNamespace(), Name: image.(*v1alpha1.PackageImage).Spec.Package}
	source := &v1alpha1.GitSource{}
	err := r.Get(ctx, key, source, client.UnsafeDisableDeepCopy)
	if err != nil || source.Spec.CommitStatus == nil {
		return nil
	}
	return []ctrl.Request{{NamespacedName: key}}
}
