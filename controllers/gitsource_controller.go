package controllers

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	"github.com/buildermgr/builder-manager/internal/git/gitsource"
	"github.com/buildermgr/builder-manager/internal/git/report"
	"github.com/buildermgr/builder-manager/internal/install/platform"
)

// +kubebuilder:rbac:groups=buildermgr.dev,resources=gitsources,verbs=get;list;watch
// +kubebuilder:rbac:groups=buildermgr.dev,resources=gitsources/status,verbs=patch
// +kubebuilder:rbac:groups=fission.io,resources=packages,verbs=create;delete
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,resourceNames=gitsources.buildermgr.dev,verbs=get

const (
	standbyRecheck = 3 * time.Second
	// idleRecheck picks up what no watch shows: a new available builder, or a webhook that has stopped refusing the Package.
	idleRecheck = 20 * time.Second
)

// GitSourceReconciler keeps a GitSource's Package in step with what the tracker finds in its repository.
type GitSourceReconciler struct {
	// Client reads from the cache, and Live from the API server.
	client.Client
	Live     client.Reader
	Platform *platform.Platform
	Tracker  *follow.Tracker
	Reporter *report.Reporter
	// BuilderOf gives the builder that an Environment's builds get now.
	BuilderOf func(environment types.NamespacedName) build.Builder
	Events    events.EventRecorder
	Wakeups   *Waker

	// repairs holds what was put right, until a status has recorded it.
	repairs memory[cause.Cause]
	// orphaning holds the UID of a GitSource that was deleted with the wish to leave its Package.
	orphaning memory[types.UID]
	// refetchedFor holds the version of a Package for whose lost source the repository was last checked.
	refetchedFor memory[string]
}

// SetupWithManager adds the reconciler.
func (r *GitSourceReconciler) SetupWithManager(mgr ctrl.Manager) error {
	const workers = 8 // a pass waits only for the API server
	return ctrl.NewControllerManagedBy(mgr).Named("buildermgr-gitsource").WithOptions(withWorkers(workers)).
		For(&v1alpha1.GitSource{}, builder.WithPredicates(predicate.NewPredicateFuncs(r.noteOrphaning))).
		// By name, also to notice when someone else's Package is out of the way.
		Watches(&fissionv1.Package{}, handler.EnqueueRequestsFromMapFunc(r.namesake)).
		Watches(&v1alpha1.PackageImage{}, handler.EnqueueRequestsFromMapFunc(r.mapImageToSource)).
		WatchesRawSource(r.Wakeups).
		Complete(r)
}

func (r *GitSourceReconciler) namesake(ctx context.Context, pkg client.Object) []ctrl.Request {
	key := client.ObjectKeyFromObject(pkg)
	_, claimed := pkg.GetAnnotations()[v1alpha1.GitSourceAnnotation]
	if !claimed && apierrors.IsNotFound(r.Get(ctx, key, &v1alpha1.GitSource{}, client.UnsafeDisableDeepCopy)) {
		return nil
	}
	return []ctrl.Request{{NamespacedName: key}}
}

// Reconcile implements reconcile.Reconciler.
func (r *GitSourceReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key, source := request.NamespacedName, &v1alpha1.GitSource{}
	err := r.Get(ctx, key, source)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return ctrl.Result{}, err
	case !r.Platform.State().Active:
		r.Tracker.Forget(key)
		return ctrl.Result{RequeueAfter: standbyRecheck}, nil
	case err != nil || source.DeletionTimestamp != nil || source.Unreadable != "":
		r.Tracker.Forget(key)
		r.Reporter.Forget(key)
		r.repairs.remove(key)
		r.refetchedFor.remove(key)
		return resultOf(0, r.releasePackage(ctx, key))
	}
	seen, recheck, err := r.observe(ctx, source)
	if err != nil {
		return resultOf(0, err)
	}
	err = r.reportStatuses(ctx, source, seen)
	if err != nil {
		return ctrl.Result{}, err
	}
	requeueAfter := background.Soonest(recheck, seen.Reports.NextIn, seen.RolloutReports.NextIn, idleRecheck)
	return resultOf(requeueAfter, r.writeStatus(ctx, source, seen))
}

// observe starts any check that is due, and writes the Package.
func (r *GitSourceReconciler) observe(ctx context.Context, source *v1alpha1.GitSource) (*gitsource.Observation, time.Duration, error) {
	key, pkg := client.ObjectKeyFromObject(source), &fissionv1.Package{}
	seen := &gitsource.Observation{
		Now: time.Now(), Forwarded: source.Status.Forwarded,
		AvailableBuilder: r.BuilderOf(types.NamespacedName{Namespace: key.Namespace, Name: source.Spec.Environment}).Image,
	}
	switch err := r.Get(ctx, key, pkg); {
	case apierrors.IsNotFound(err):
	case err != nil:
		return nil, 0, err
	case gitsource.Belongs(pkg, source):
		if seen.Package, err = r.claim(ctx, pkg, source); err != nil {
			return nil, 0, err
		}
	default:
		seen.Obstacle = cause.New(v1alpha1.PackageConflictReason,
			"A Package named %q exists and does not belong to this GitSource. Delete it, or give the GitSource another name.", key.Name)
	}
	if source.Spec.Suspend || !seen.Obstacle.IsZero() {
		r.Tracker.Forget(key)
		return seen, 0, nil
	}
	seen.View = new(r.Tracker.Follow(ctx, source, r.sourceWasLost(seen.Package)))
	err := r.syncPackage(ctx, source, seen)
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		seen.Obstacle = cause.New(v1alpha1.PackageRefusedReason, "The API server refuses the Package: %v", err)
		return seen, seen.View.NextIn, nil
	}
	return seen, seen.View.NextIn, err
}

// sourceWasLost is true once for each build that did not find its source in storage, so that the next poll need not be waited for.
func (r *GitSourceReconciler) sourceWasLost(pkg *fissionv1.Package) bool {
	if pkg == nil {
		return false
	}
	key, build := client.ObjectKeyFromObject(pkg), meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.BuildCondition)
	if build == nil || build.Reason != string(protocol.SourceNotFound) || r.refetchedFor.get(key) == pkg.ResourceVersion {
		return false
	}
	r.refetchedFor.set(key, pkg.ResourceVersion)
	return true
}

func (r *GitSourceReconciler) syncPackage(ctx context.Context, source *v1alpha1.GitSource, seen *gitsource.Observation) error {
	desired := gitsource.DesiredPackage(source, seen.View.Fetched)
	// After a crash the Package may be ahead of the status, so nothing is written before a check.
	if desired == nil || seen.View.Checked.IsZero() || seen.Package != nil && seen.Package.DeletionTimestamp != nil {
		return nil
	}
	// The Package has drifted if the status shows that nothing has changed on our side.
	settled := source.Status.ObservedGeneration == source.Generation && source.Status.Source == seen.View.Source &&
		source.Status.Archive.URL != ""
	forwarded, existed := gitsource.Forwarded(desired), seen.Package != nil
	drifted := settled && (!existed || !gitsource.SpecMatches(seen.Package, desired))
	written, err := r.writePackage(ctx, seen.Package, desired, source.Status.Forwarded)
	if err != nil {
		return err
	}
	// An admission webhook may undo the patch, and a repair that is then reported anyway would never end.
	repaired := drifted && (!existed || written.Generation != seen.Package.Generation)
	seen.Package, seen.Forwarded = written, forwarded
	if repaired {
		r.repairs.set(client.ObjectKeyFromObject(source), cause.New(v1alpha1.RepairedReason,
			"The Package was deleted or edited, and has been put back. Make changes on the GitSource."))
		r.Tracker.Follow(ctx, source, true) // storage may have pruned the archive while nothing referenced it
	}
	return nil
}

// writePackage returns the Package as it then stands.
func (r *GitSourceReconciler) writePackage(
	ctx context.Context, current, desired *fissionv1.Package, forwarded map[string]string,
) (*fissionv1.Package, error) {
	owner := client.FieldOwner(gitsource.FieldOwner)
	if current == nil {
		// The claim itself needs the Package's UID. This only says whose it is.
		desired.Annotations[v1alpha1.GitSourceAnnotation] = gitsource.Claim{}.String()
		return desired, r.Create(ctx, desired, owner)
	}
	patch, err := gitsource.PackagePatch(current, desired, forwarded)
	if patch == nil {
		return current, err
	}
	written := &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: current.Namespace, Name: current.Name}}
	return written, r.Patch(ctx, written, client.RawPatch(types.MergePatchType, patch), owner)
}

func (r *GitSourceReconciler) writeStatus(ctx context.Context, source *v1alpha1.GitSource, seen *gitsource.Observation) error {
	key, updated := client.ObjectKeyFromObject(source), source.DeepCopy()
	seen.Repair = r.repairs.get(key)
	status, added := seen.Status(source)
	if equality.Semantic.DeepEqual(status, source.Status) {
		return nil
	}
	updated.Status = status
	if err := r.Status().Patch(ctx, updated, patchFrom(source)); err != nil {
		return err
	}
	r.repairs.remove(key)
	for _, event := range added {
		r.Events.Eventf(updated, nil, event.Type, event.Reason, "Follow", "%s", event.Message)
	}
	return nil
}
