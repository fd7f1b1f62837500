package controllers

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/deliver"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// SetupRegistryAudit has the leader look for archives that the admin's registry has deleted, at each image check.
func (r *PackageReconciler) SetupRegistryAudit(mgr ctrl.Manager) error {
	if !r.Config.Registry.Enabled {
		return nil
	}
	return Every(mgr, r.Config.ImageCheckInterval, "registry-audit", r.auditRegistry)
}

// auditRegistry enqueues each Package whose status disagrees with the registry. That Package's reconcile checks again, and decides.
// It returns the last error, and goes on after one, since a wrong Secret affects only its own Package.
func (r *PackageReconciler) auditRegistry(ctx context.Context) (lastErr error) {
	const timeout = 30 * time.Second
	if !r.Platform.State().Active {
		return nil
	}
	var packages []*fissionv1.Package
	for pkg := range informers.All[*fissionv1.Package](r.Stores) {
		if r.getRegistry(pkg).Owns(pkg.Spec.Deployment) {
			packages = append(packages, pkg)
		}
	}
	for _, pkg := range packages {
		checkCtx, cancel := context.WithTimeout(ctx, timeout)
		exists, err := r.getRegistry(pkg).Exists(checkCtx, pkg.Spec.Deployment)
		cancel()
		if err != nil {
			lastErr = err
		} else if exists == isArchiveLost(pkg) {
			r.mayBeLost.set(client.ObjectKeyFromObject(pkg), true)
			r.Wakeups.WakeLast(client.ObjectKeyFromObject(pkg))
		}
	}
	return lastErr
}

// findImage looks for an archive that is an image. Only a 404 from the admin's registry makes it Missing.
// Another error is returned only while the archive is lost, so that it does not count as the archive's return.
func (p *packagePass) findImage(ctx context.Context, archive fissionv1.Archive) plan.Found {
	const timeout = 3 * time.Second // the request holds a worker
	found := plan.Found{Archive: archive, Presence: plan.Present}
	registry := p.getRegistry(p.pkg)
	if !p.Config.Registry.Enabled || !registry.Owns(archive) {
		return found
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	exists, err := registry.Exists(ctx, archive)
	if err != nil && isArchiveLost(p.pkg) {
		found.Err = err
	}
	if err == nil && !exists {
		found.Presence = plan.Missing
	}
	return found
}

func (r *PackageReconciler) getRegistry(pkg *fissionv1.Package) deliver.Registry {
	return deliver.Registry{
		Config: r.Config, Logins: r.Runner.Logins, Owner: ownerOf(client.ObjectKeyFromObject(pkg)),
		Secret: options.OfPackage(pkg.Annotations).RegistrySecret,
	}
}

func isArchiveLost(pkg *fissionv1.Package) bool {
	return meta.IsStatusConditionFalse(pkg.Status.Conditions, v1alpha1.ArchiveAvailableCondition)
}
