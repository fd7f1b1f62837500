package controllers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/build/history"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// lastingRun is the age at which a run is recorded before its end. Shorter ones cost one write.
const lastingRun = 2 * time.Second

// PackageBuildReconciler keeps a Package's history, away from the path of its builds. Its requests name the Package.
type PackageBuildReconciler struct {
	// Client reads from the cache, and Live from the API server.
	client.Client
	Live   client.Reader
	Config *config.Config
	Events events.EventRecorder

	wakeups   Waker
	unwritten memory[[]endedBuild]
}

type endedBuild struct {
	*v1alpha1.PackageBuild
	// onlyClose is set for a run that found its source unchanged, which is no build.
	onlyClose bool
}

// SetupWithManager adds the reconciler and its index.
func (r *PackageBuildReconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	const workers = 4
	if err := mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.PackageBuild{}, packageIndex, packageOfBuild); err != nil {
		return err
	}
	return ctrl.NewControllerManagedBy(mgr).Named("buildermgr-packagebuild").WithOptions(withWorkers(workers)).
		For(&fissionv1.Package{}, builder.WithPredicates(predicate.Or[client.Object](afterStart, predicate.NewPredicateFuncs(isRunning)))).
		Watches(&v1alpha1.PackageBuild{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, build client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: types.NamespacedName{
				Namespace: build.GetNamespace(), Name: build.(*v1alpha1.PackageBuild).Spec.Package,
			}}}
		})).
		WatchesRawSource(&r.wakeups).
		Complete(r)
}

func packageOfBuild(build client.Object) []string {
	return []string{build.(*v1alpha1.PackageBuild).Spec.Package}
}

func isRunning(pkg client.Object) bool {
	record, _ := plan.RecordOf(pkg.(*fissionv1.Package))
	return record.Phase == plan.Running
}

// Record has an ended run written soon.
func (r *PackageBuildReconciler) Record(pkg *fissionv1.Package, run *plan.EndedRun, inputs history.Inputs) {
	key, outcome := client.ObjectKeyFromObject(pkg), run.Progress.Outcome
	r.remember(key, endedBuild{history.Ended(pkg, run, inputs, time.Now()), outcome != nil && outcome.Unchanged})
	r.wakeups.Wake(key)
}

// RecordLog adds a log's URL to an entry, which may not be written yet. It tries for 20 s.
func (r *PackageBuildReconciler) RecordLog(ctx context.Context, entry types.NamespacedName, url string) {
	before := &v1alpha1.PackageBuild{ObjectMeta: metav1.ObjectMeta{Namespace: entry.Namespace, Name: entry.Name}}
	err := retry.OnError(wait.Backoff{Duration: 10 * time.Millisecond, Factor: 2, Steps: 12}, apierrors.IsNotFound, func() error {
		after := before.DeepCopy()
		after.Status.LogURL = url
		return r.Patch(ctx, after, client.MergeFrom(before))
	})
	if client.IgnoreNotFound(err) != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not record a stopped build's log")
	}
}

func (r *PackageBuildReconciler) remember(key types.NamespacedName, builds ...endedBuild) {
	r.unwritten.update(key, func(waiting []endedBuild) []endedBuild {
		waiting = append(waiting, builds...)
		return waiting[max(0, len(waiting)-history.Kept):]
	})
}

// Reconcile implements reconcile.Reconciler.
func (r *PackageBuildReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key, pkg, builds := request.NamespacedName, &fissionv1.Package{}, &v1alpha1.PackageBuildList{}
	ended := r.unwritten.remove(key)
	if key.Name == "" || !r.Config.Watches(key.Namespace) {
		return ctrl.Result{}, nil
	}
	if err := r.Get(ctx, key, pkg); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err) // the garbage collector removes its history
	}
	for i, build := range ended {
		if err := r.writeEnded(ctx, build); err != nil {
			r.remember(key, ended[i:]...)
			return ctrl.Result{}, err
		}
	}
	if err := r.List(ctx, builds, client.InNamespace(key.Namespace), client.MatchingFields{packageIndex: key.Name}); err != nil {
		return ctrl.Result{}, err
	}
	builds.Items = slices.DeleteFunc(builds.Items, func(build v1alpha1.PackageBuild) bool { return !metav1.IsControlledBy(&build, pkg) })
	record, _ := plan.RecordOf(pkg)
	again, err := r.showRunning(ctx, pkg, &record, builds.Items)
	later, closeErr := r.closeAbandoned(ctx, pkg, &record, builds.Items)
	return resultOf(background.Soonest(again, later), errors.Join(err, closeErr))
}

func (r *PackageBuildReconciler) writeEnded(ctx context.Context, build endedBuild) error {
	entry := build.DeepCopy()
	var err error
	if !build.onlyClose {
		err = r.Create(ctx, entry)
	}
	if build.onlyClose || apierrors.IsAlreadyExists(err) {
		err = r.close(ctx, entry, build.Status)
	}
	switch {
	case apierrors.IsNotFound(err), apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		return nil
	case err != nil || entry.Spec.Attempt <= history.Kept:
		return err
	}
	return r.prune(ctx, entry)
}

// close ends a running entry, provided that it is still at the entry's resourceVersion if that is set.
func (r *PackageBuildReconciler) close(ctx context.Context, entry *v1alpha1.PackageBuild, status v1alpha1.PackageBuildStatus) error {
	open := &v1alpha1.PackageBuild{ObjectMeta: metav1.ObjectMeta{
		Namespace: entry.Namespace, Name: entry.Name, Labels: map[string]string{v1alpha1.RunningLabel: "true", v1alpha1.PackageLabel: ""},
	}}
	closed := open.DeepCopy()
	delete(closed.Labels, v1alpha1.RunningLabel)
	closed.ResourceVersion, closed.Status = entry.ResourceVersion, status
	err := r.Patch(ctx, closed, client.MergeFrom(open))
	entry.ResourceVersion = closed.ResourceVersion
	return err
}

func (r *PackageBuildReconciler) showRunning(ctx context.Context, pkg *fissionv1.Package, record *plan.Record,
	builds []v1alpha1.PackageBuild,
) (again time.Duration, err error) {
	name := history.Name(pkg, record)
	if record.Phase != plan.Running || slices.ContainsFunc(builds, func(b v1alpha1.PackageBuild) bool { return b.Name == name }) {
		return 0, nil
	}
	if left := lastingRun - time.Since(record.Started); left > 0 {
		return min(left, lastingRun), nil
	}
	env := &fissionv1.Environment{}
	if r.Get(ctx, types.NamespacedName{Namespace: pkg.Namespace, Name: record.Key.Environment}, env) != nil {
		env = nil // the command is then shown only if the Package names it
	}
	if err := r.Create(ctx, history.Running(pkg, record, history.InputsOf(pkg, env))); err != nil {
		return 0, client.IgnoreAlreadyExists(err)
	}
	r.Events.Eventf(pkg, nil, corev1.EventTypeNormal, fissionv1.BuildRunningReason, "Build", "Build %d runs in pod %s, because %s.",
		record.Attempt, record.Pod.Name, history.Because(record.Trigger))
	return 0, nil
}

// closeAbandoned ends the entries of runs whose manager stopped between the Package's write and theirs.
func (r *PackageBuildReconciler) closeAbandoned(ctx context.Context, pkg *fissionv1.Package, record *plan.Record,
	builds []v1alpha1.PackageBuild,
) (again time.Duration, err error) {
	const grace = 10 * time.Second // a live manager's own account follows the Package's write at once
	for i := range builds {
		build := &builds[i]
		isLatest := build.Name == history.Name(pkg, record)
		if build.Status.Result != v1alpha1.ResultRunning || isLatest && record.Phase == plan.Running {
			continue
		}
		if written := pkg.Status.LastUpdateTimestamp; written != nil && time.Since(written.Time).Abs() < grace {
			return grace, nil
		}
		status := v1alpha1.PackageBuildStatus{
			Result: v1alpha1.ResultCancelled, Reason: v1alpha1.SupersededReason, CompletionTime: new(metav1.Now()),
			Message: "The details of this run were not recorded. See the Package.",
		}
		switch {
		case isLatest && record.Phase == plan.Succeeded:
			status.Result, status.Reason = v1alpha1.ResultSucceeded, fissionv1.BuildSucceededReason
		case isLatest:
			status.Result, status.Reason = v1alpha1.ResultFailed, fissionv1.BuildFailedReason
		}
		if err := r.close(ctx, build, status); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// prune deletes the oldest of a Package's entries. They are not in our cache, so it reads the API server's, which spares etcd.
func (r *PackageBuildReconciler) prune(ctx context.Context, newest *v1alpha1.PackageBuild) error {
	list := &v1alpha1.PackageBuildList{}
	if err := r.Live.List(ctx, list, client.InNamespace(newest.Namespace),
		client.MatchingLabels{v1alpha1.PackageUIDLabel: newest.Labels[v1alpha1.PackageUIDLabel]},
		client.Limit(2*history.Kept+1), // a tenant may have added any number, of any size
		&client.ListOptions{Raw: &metav1.ListOptions{
			ResourceVersion: newest.ResourceVersion, ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan,
		}}); err != nil {
		return err
	}
	builds := list.Items
	slices.SortFunc(builds, func(a, b v1alpha1.PackageBuild) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Spec.Attempt, b.Spec.Attempt))
	})
	for i := range len(builds) - history.Kept {
		if err := r.Delete(ctx, &builds[i]); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
