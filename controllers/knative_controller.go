package controllers

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	kedav1 "github.com/buildermgr/builder-manager/api/keda/v1alpha1"
	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/build/run"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/crashlog"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/knative/inspect"
	"github.com/buildermgr/builder-manager/internal/knative/update"
	"github.com/buildermgr/builder-manager/internal/release/target"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// The indexes of Knative functions: by the name of their workload, and by how they have fared with a middleware.
const workloadIndex, middlewareTrialIndex = "workload", "middlewareTrial"

// KnativeReconciler keeps the Functions of functions.dev up to date. It lets package update decide, writes, and then acts.
type KnativeReconciler struct {
	// Client reads from the cache, and Live from the API server.
	client.Client
	Live client.Reader
	// Workloads caches what func has deployed.
	Workloads cache.Cache
	Stores    *informers.Stores
	Config    *config.Config
	Platform  *platform.Platform
	Scheduler *schedule.Scheduler
	Runner    *run.Runner
	Inspector *inspect.Inspector
	Targets   target.Client
	CrashLogs *crashlog.Recorder
	Events    events.EventRecorder
	// UpdateEnded is told of each update once its end is in the status. It must not block.
	UpdateEnded func(*update.Update)
	Wakeups     *Waker

	// admissionErrors holds why a workload did not take its new image, until the next reconcile has recorded it.
	admissionErrors memory[string]
	// awaitTrial holds the functions whose update waits for the outcome of the first ones.
	awaitTrial memory[bool]
	// controller and watched are only touched by Watch.
	controller controller.Controller
	watched    map[reflect.Type]bool
}

// Watch starts on each kind that has come to exist. It has one caller.
func (r *KnativeReconciler) Watch(ctx context.Context, mgr ctrl.Manager, kinds platform.Functions) error {
	if r.controller == nil {
		if err := r.setup(ctx, mgr); err != nil {
			return err
		}
	}
	named := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []ctrl.Request {
		name := cmp.Or(object.GetLabels()[servingv1.ServiceLabel], object.GetName())
		return requestsFor(ctx, r, &functionsv1.FunctionList{}, client.InNamespace(object.GetNamespace()),
			client.MatchingFields{workloadIndex: name})
	})
	for kind, exists := range map[client.Object]bool{
		&appsv1.Deployment{}: true, &corev1.Service{}: true, &kedav1.HTTPScaledObject{}: kinds.KEDA,
		&servingv1.Service{}: kinds.Serving, &servingv1.Revision{}: kinds.Serving,
	} {
		if exists && !r.watched[reflect.TypeOf(kind)] {
			if err := r.controller.Watch(source.Kind(r.Workloads, kind, named)); err != nil {
				return err
			}
			r.watched[reflect.TypeOf(kind)] = true
		}
	}
	return nil
}

func (r *KnativeReconciler) setup(ctx context.Context, mgr ctrl.Manager) (err error) {
	const workers = 10
	for name, valueOf := range functionIndexes {
		if err := mgr.GetFieldIndexer().IndexField(ctx, &functionsv1.Function{}, name, valueOf); err != nil {
			return err
		}
	}
	// A trial's result lets the namespace's other updates go on, or halts them.
	trials := handler.Funcs{
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, _ requestQueue) {
			if trialOf := functionIndexes[middlewareTrialIndex]; !slices.Equal(trialOf(e.ObjectOld), trialOf(e.ObjectNew)) {
				r.wakeAwaiting(e.ObjectNew.GetNamespace())
			}
		},
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, _ requestQueue) {
			r.wakeAwaiting(e.Object.GetNamespace())
		},
	}
	r.watched = map[reflect.Type]bool{}
	r.controller, err = ctrl.NewControllerManagedBy(mgr).Named("buildermgr-knative").WithOptions(withWorkers(workers)).
		For(&functionsv1.Function{}).Watches(&functionsv1.Function{}, trials).
		WatchesMetadata(&corev1.Namespace{}, onNamespaceDeletion(r, r.Config, &functionsv1.FunctionList{})).
		WatchesRawSource(r.Wakeups).Build(r)
	return err
}

var functionIndexes = map[string]client.IndexerFunc{
	workloadIndex: func(fn client.Object) []string { return []string{fn.(*functionsv1.Function).Status.Name} },
	middlewareTrialIndex: func(fn client.Object) []string {
		record := update.RecordOf(fn.(*functionsv1.Function))
		subject, result := record.Trial()
		return oneIf(subject+"/"+string(result), result != "")
	},
}

func (r *KnativeReconciler) wakeAwaiting(namespace string) {
	for _, key := range r.awaitTrial.keys() {
		if key.Namespace == namespace {
			r.Wakeups.Wake(key)
		}
	}
}

// PlatformChanged wakes every function if the change bears on them.
func (r *KnativeReconciler) PlatformChanged(_ context.Context, old, state platform.State) {
	if !reflect.DeepEqual(old.Functions, state.Functions) {
		wakeAll[*functionsv1.Function](r.Wakeups, r.Stores)
	}
}

// Running lists the builds that functions have on record, for schedule.Scheduler.Recover. Their cache may not have started yet.
func (r *KnativeReconciler) Running(ctx context.Context) (running []schedule.Running, err error) {
	for _, namespace := range r.Config.ListedNamespaces() {
		functions := &functionsv1.FunctionList{}
		if err := r.Live.List(ctx, functions, client.InNamespace(namespace)); err != nil && !meta.IsNoMatchError(err) {
			return nil, err
		}
		for i := range functions.Items {
			if record := update.RecordOf(&functions.Items[i]); record.Update.Is(update.Building) {
				running = append(running, functionBuild(&functions.Items[i], &record))
			}
		}
	}
	return running, nil
}

// Reconcile reads the function from the API server, since a stale record could patch a workload twice.
func (r *KnativeReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	key, fn, state := request.NamespacedName, &functionsv1.Function{}, r.Platform.State().Functions
	err := r.Live.Get(ctx, key, fn)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	r.awaitTrial.remove(key)
	if err != nil || fn.DeletionTimestamp != nil || fn.Unreadable != "" || !state.IsActive() || isBeingDeleted(ctx, r, key.Namespace) {
		r.Runner.Stop(ctx, functionOwner(key))
		r.Inspector.Forget(key)
		r.admissionErrors.remove(key)
		return ctrl.Result{}, nil
	}
	pass := &functionPass{r: r, key: key, fn: fn}
	if err := pass.observe(ctx, state); err != nil {
		return ctrl.Result{}, err
	}
	decision := pass.decide(ctx)
	if decision.Wait {
		return resultOf(pass.again, nil)
	}
	if err := pass.write(ctx, &decision); err != nil {
		if !apierrors.IsConflict(err) && !r.Scheduler.HasStarted(functionOwner(key)) { // it must not sit on a slot
			r.Scheduler.Release(functionOwner(key))
		}
		return resultOf(0, err)
	}
	// None of the three depends on the success of another.
	err = errors.Join(pass.act(ctx, &decision), pass.consumeAnnotations(ctx, &decision), saveRejections(ctx, r.Client, fn, decision.Backup))
	return resultOf(background.Soonest(decision.RequeueAfter, pass.again), err)
}
