package controllers

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/internal/storage/prune"
)

// SuspectLosses implements ArchiveUser. A list only raises a suspicion: each Package's own pass asks again, and decides.
func (r *PackageReconciler) SuspectLosses(store *storage.Client, listed map[string]bool) {
	for pkg := range informers.All[*fissionv1.Package](r.Stores) {
		id, inStore := store.ID(pkg.Spec.Deployment.URL)
		knownLost := meta.IsStatusConditionFalse(pkg.Status.Conditions, v1alpha1.ArchiveAvailableCondition)
		if inStore && knownLost == (listed[id] && storage.MayRead(pkg.Namespace, id)) {
			r.mayBeLost.set(client.ObjectKeyFromObject(pkg), true)
			r.Wakeups.WakeLast(client.ObjectKeyFromObject(pkg))
		}
	}
}

// AddUses implements ArchiveUser. It reads every namespace from the API server, since the cache may be narrowed or behind.
func (r *PackageReconciler) AddUses(ctx context.Context, store *storage.Client, uses *prune.Uses) error {
	replaced := map[string]bool{}
	uses.Replaced = func(id string) bool { return replaced[plan.LocationOfURL(store.URL(id))] }
	uses.AddURLs(r.Runner.Unpublished()...) // first, so that one published meanwhile is in the list
	for next, more := "", true; more; more = next != "" {
		page := &fissionv1.PackageList{}
		if err := r.Live.List(ctx, page, client.Limit(informers.PageSize), client.Continue(next)); err != nil {
			return err
		}
		for i := range page.Items {
			pkg := &page.Items[i]
			if pkg.Unreadable != "" {
				uses.AddUnknown(pkg.Namespace)
			}
			uses.AddPackage(pkg.Namespace, pkg.Name)
			uses.AddURLs(pkg.Spec.Source.URL, pkg.Spec.Deployment.URL)
			record, _ := plan.RecordOf(pkg)
			if record.Published != nil {
				uses.AddURLs(record.Published.Archive.URL)
			}
			for _, earlier := range record.Earlier {
				uses.AddSpare(earlier.Archive.URL)
			}
			for _, location := range record.Former {
				replaced[location] = true
			}
		}
		next = page.Continue
	}
	uses.AddURLs(r.Runner.Unpublished()...)
	return nil
}
