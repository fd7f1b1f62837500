package controllers

import (
	"cmp"
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/objects"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/install/discover"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/install/saved"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/settings/live"
)

// How often the install is looked at. Signing keys, CRDs and storage's health give no event.
const (
	healthyInstallCheck = 10 * time.Second
	ailingInstallCheck  = time.Second
)

// BuilderManagerReconciler decides whether the operator acts and where archives go, and shows both on the BuilderManager.
type BuilderManagerReconciler struct {
	objects.API
	Stores   *informers.Stores
	Config   *config.Config
	Platform *platform.Platform
	Saved    saved.Place
	Settings *live.Settings
	Archives *ArchiveKeeper
	Events   events.EventRecorder
	// WatchFunctions is called once, when the Function CRD exists.
	WatchFunctions func() error
	// WatchKnative is called on each pass, with the kinds of Knative that exist.
	WatchKnative func(platform.Functions) error
	// Changed is told of each new state.
	Changed []func(ctx context.Context, old, state platform.State)
	Wakeups *Waker

	finder   discover.Finder
	storages storages

	// The rest is only touched by the one worker.
	watchingFunctions bool
	// settings is nil until the saved ones have been read.
	settings *saved.Settings
	// storageInstances holds the storage processes that have been seen, and named the objects that have had their Event.
	storageInstances map[string]bool
	named            map[types.UID]bool
}

// ClusterKey names the one BuilderManager.
var ClusterKey = types.NamespacedName{Name: v1alpha1.BuilderManagerName}

// SetupWithManager adds the reconciler, with a cache of its own for the operator's namespace.
func (r *BuilderManagerReconciler) SetupWithManager(mgr ctrl.Manager) error {
	options := informers.Install(r.Config.Namespace)
	options.Scheme, options.Mapper, options.HTTPClient = mgr.GetScheme(), mgr.GetRESTMapper(), mgr.GetHTTPClient()
	installCache, err := cache.New(mgr.GetConfig(), options)
	if err != nil {
		return err
	}
	discoveryClient, err := discovery.NewDiscoveryClientForConfig(mgr.GetConfig())
	if err != nil {
		return err
	}
	r.connect(discoveryClient, installCache)

	toCluster := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: ClusterKey}}
	})
	controller := ctrl.NewControllerManagedBy(mgr).Named("buildermgr-install").WithOptions(withWorkers(1)).
		For(&v1alpha1.BuilderManager{}).
		WatchesRawSource(source.Func(func(ctx context.Context, queue requestQueue) error {
			queue.Add(ctrl.Request{NamespacedName: ClusterKey}) // there may be no BuilderManager yet
			return r.Wakeups.Start(ctx, queue)
		}))
	for _, kind := range []client.Object{&appsv1.Deployment{}, &corev1.Service{}, &corev1.PersistentVolumeClaim{}} {
		controller.WatchesRawSource(source.Kind(installCache, kind, toCluster))
	}
	return errors.Join(mgr.Add(installCache), controller.Complete(r))
}

func (r *BuilderManagerReconciler) connect(served discovery.ServerResourcesInterface, installCache client.Reader) {
	r.finder = discover.Finder{
		Discovery: served, Cache: installCache, Live: r.Live, Writer: r.Client, SecretName: r.Config.Storage.FissionSecretName,
	}
	r.storages = storages{
		API: r.API, Config: r.Config, cache: installCache, identity: saved.StorageIdentity{Place: r.Saved},
		builtin: storageClient{makeRoom: r.Archives.MakeRoom},
	}
}

// Reconcile implements reconcile.Reconciler.
func (r *BuilderManagerReconciler) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	manager := &v1alpha1.BuilderManager{}
	err := r.Get(ctx, ClusterKey, manager)
	if apierrors.IsNotFound(err) {
		if err = r.loadSettings(ctx); err == nil {
			manager.Name, manager.Spec = ClusterKey.Name, r.settings.Spec
			err = r.Create(ctx, manager)
		}
	}
	if err != nil {
		return resultOf(0, err)
	}
	again, err := r.inspect(ctx, manager)
	result, err := resultOf(again, err)
	if err != nil && ctx.Err() == nil {
		err = errors.Join(err, r.showError(ctx, manager, err))
	}
	return result, err
}

// showError keeps a pass that cannot finish, as for lack of a right, from looking like a healthy or a dead operator.
func (r *BuilderManagerReconciler) showError(ctx context.Context, manager *v1alpha1.BuilderManager, problem error) error {
	return showNotReady(ctx, r.Client, manager,
		cause.New(v1alpha1.InspectionFailedReason, "The operator could not check its install, and is trying again: %v", problem))
}

func (r *BuilderManagerReconciler) loadSettings(ctx context.Context) error {
	if r.settings != nil {
		return nil
	}
	settings, err := r.Saved.LoadSettings(ctx)
	if err == nil {
		r.settings = &settings
	}
	return err
}

// inspection is what one pass has found.
type inspection struct {
	fission discover.Fission
	state   platform.State
	// storage is the spec that is in force, and mode the service that it comes to.
	storage v1alpha1.StorageSpec
	mode    v1alpha1.StorageMode
	// settingsProblem says why some of the admin's settings are not in force.
	settingsProblem cause.Cause
}

func (r *BuilderManagerReconciler) inspect(ctx context.Context, manager *v1alpha1.BuilderManager) (again time.Duration, err error) {
	if err := r.loadSettings(ctx); err != nil {
		return 0, err
	}
	if manager.Unreadable != "" {
		manager.Spec = r.settings.Spec
	}
	verdict, err := r.Settings.Check(ctx, manager.Spec.Settings)
	if err != nil || verdict.Restarting {
		return 0, err
	}
	toSave := manager.Spec
	if verdict.Refused != nil {
		toSave.Settings = r.settings.Spec.Settings
	}
	found := inspection{storage: withLastBucket(manager.Spec.Storage, r.settings.Bucket), settingsProblem: settingsProblem(verdict)}
	fission, state := &found.fission, &found.state
	if *fission, err = r.finder.Find(ctx, manager.Spec.FissionNamespace); err != nil {
		return 0, err
	}
	*state = platform.State{
		Inspected: true, Active: fission.StandBy().IsZero(), StockRunning: fission.StockRunning, SigningSecret: fission.Signing.SecretName,
		WriteEnvironmentStatus: !manager.Spec.DisableEnvironmentStatus, AutoUpdate: *cmp.Or(manager.Spec.AutoUpdate, new(true)),
	}
	if state.Functions, err = r.inspectFunctions(ctx, manager.Spec); err != nil {
		return 0, err
	}
	if !state.Active { // before anything slow, so that we never race Fission's manager
		paused := r.Platform.State()
		paused.Active, paused.StockRunning = false, state.StockRunning
		r.publish(ctx, paused)
	}
	r.storages.hadBucket = r.settings.Bucket != nil
	if found.mode, err = r.storages.choose(ctx, found.storage, fission, state); err != nil {
		return 0, err
	}
	r.publish(ctx, *state)
	bucketInUse := r.noticeStorageStarts(ctx, &found)
	if err := errors.Join(r.saveSettings(ctx, toSave, &found, bucketInUse), r.watchFunctionsOnce(fission)); err != nil {
		return 0, err
	}

	again = healthyInstallCheck
	if !state.StorageObstacle.IsZero() && state.Active || fission.StockStopping || r.storages.moving || !r.storages.failingSince.IsZero() {
		again = ailingInstallCheck
	}
	return again, r.writeStatus(ctx, manager, &found)
}

// inspectFunctions publishes at once, so that no fault of storage holds Knative functions up.
func (r *BuilderManagerReconciler) inspectFunctions(ctx context.Context, spec v1alpha1.BuilderManagerSpec) (platform.Functions, error) {
	functions, err := r.finder.FindFunctions(ctx, r.Config.Namespace, spec)
	if err != nil {
		return functions, err
	}
	state := r.Platform.State()
	state.Functions = functions
	r.publish(ctx, state)
	return functions, r.WatchKnative(functions)
}

func (r *BuilderManagerReconciler) watchFunctionsOnce(fission *discover.Fission) error {
	if r.watchingFunctions || !fission.Serves("functions/status") {
		return nil
	}
	err := r.WatchFunctions()
	r.watchingFunctions = err == nil
	return err
}

// noticeStorageStarts asks for an audit when storage has a new process, since that may have another volume.
// It returns the location of the bucket in which the built-in storage keeps archives, if it does.
func (r *BuilderManagerReconciler) noticeStorageStarts(ctx context.Context, found *inspection) (bucket string) {
	const mostRemembered = 1000
	instances := found.fission.StorageInstances
	for _, store := range found.state.Stores() {
		if store == found.state.Fission || store == found.state.Storage && !found.state.StorageObstacle.IsZero() {
			continue
		}
		info := infoOf(ctx, store)
		if instances = append(instances, info.Instance); store == found.state.Builtin {
			bucket = info.Bucket
		}
	}
	if r.storageInstances == nil || len(r.storageInstances) > mostRemembered {
		r.storageInstances = map[string]bool{}
	}
	for _, instance := range instances {
		if !r.storageInstances[instance] {
			r.storageInstances[instance] = true
			r.Archives.RequestAudit()
		}
	}
	return bucket
}

// saveSettings remembers a bucket only once it works, so that a mistyped one can simply be taken back.
func (r *BuilderManagerReconciler) saveSettings(ctx context.Context, spec v1alpha1.BuilderManagerSpec, found *inspection, bucket string,
) error {
	settings := saved.Settings{Spec: spec, Bucket: r.settings.Bucket}
	if s3 := found.storage.S3; s3 == nil || bucket == storagepod.Location(s3) {
		settings.Bucket = s3
	}
	if equality.Semantic.DeepEqual(settings, *r.settings) {
		return nil
	}
	err := r.Saved.SaveSettings(ctx, settings)
	if err == nil {
		r.settings = &settings
	}
	return err
}

// publish shares the state with the other reconcilers.
func (r *BuilderManagerReconciler) publish(ctx context.Context, state platform.State) {
	old := r.Platform.Set(state)
	if state.RoleDiffers(old) {
		ctrl.LoggerFrom(ctx).Info("The operator's role changed", "active", state.Active)
	}
	if (state.RoleDiffers(old) || state.StorageDiffers(old)) && state.StorageObstacle.IsZero() {
		r.Archives.RequestAudit()
	}
	for _, tell := range r.Changed {
		tell(ctx, old, state)
	}
}
