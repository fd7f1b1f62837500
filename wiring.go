package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/controllers"
	agentclient "github.com/buildermgr/builder-manager/internal/agent/client"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/build/run"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/builder/objects"
	"github.com/buildermgr/builder-manager/internal/builder/pool"
	"github.com/buildermgr/builder-manager/internal/builder/tags"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/crashlog"
	gitfetch "github.com/buildermgr/builder-manager/internal/git/fetch"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/git/report"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/install/saved"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/internal/install/transfer"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/inspect"
	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/internal/packageimage/produce"
	"github.com/buildermgr/builder-manager/internal/release/target"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/settings/live"
	"github.com/buildermgr/builder-manager/internal/telemetry"
)

// parts are what the reconcilers are made of. Each gets only those that it uses.
type parts struct {
	api       objects.API
	config    *config.Config
	platform  *platform.Platform
	builders  *workload.Settings
	scheduler *schedule.Scheduler
	runner    *run.Runner
	metrics   *telemetry.Metrics
	spans     *telemetry.Spans
	fetcher   *gitfetch.Fetcher
	secrets   follow.Secrets
	targets   target.Client
	crashLogs *crashlog.Recorder
	// These ask a reconciler for a pass.
	packages, environments, functions, toolchains, images, install controllers.Waker
}

// setup adds every reconciler to the manager. ctx must be the one that the manager is started with.
func setup(ctx context.Context, mgr ctrl.Manager, cfg *config.Config, settings *live.Settings, stores *informers.Stores) error {
	if err := controllers.SetupPresence(ctx, mgr, cfg); err != nil {
		return err
	}
	p, err := newParts(ctx, mgr, cfg)
	if err != nil {
		return err
	}
	if err := controllers.IndexPackages(ctx, mgr.GetFieldIndexer()); err != nil {
		return fmt.Errorf("watching Packages: %w", err)
	}
	events := mgr.GetEventRecorder(informers.FieldOwner)
	saves := saved.Place{Namespace: cfg.Namespace, Writer: p.api.Client, Reader: p.api.Live}

	histories := &controllers.PackageBuildReconciler{Client: p.api.Client, Live: p.api.Live, Config: cfg, Events: events}
	packages := &controllers.PackageReconciler{
		Client: p.api.Client, Live: p.api.Live, Stores: stores, Config: cfg, Platform: p.platform, Scheduler: p.scheduler, Runner: p.runner,
		Events: events, Wakeups: &p.packages, Environments: &p.environments, RecordRun: histories.Record, RecordLog: histories.RecordLog,
		RunEnded: func(ctx context.Context, pkg *fissionv1.Package, ended *plan.EndedRun) {
			p.metrics.Ended(ended, time.Now())
			p.spans.Ended(ctx, client.ObjectKeyFromObject(pkg), ended, time.Now())
		},
	}
	environments := &controllers.EnvironmentReconciler{
		Client: p.api.Client, Live: p.api.Live, Stores: stores, Config: cfg, Platform: p.platform, Builders: p.builders, Wakeups: &p.environments,
		Pools: &pool.Keeper{
			API: p.api, Config: cfg, Builders: p.builders, Scheduler: p.scheduler, Events: events, BuilderChanged: packages.WakeBuiltBy,
			Tags: tags.NewTracker(cfg.ImageCheckInterval, tags.Registries{Logins: p.runner.Logins}, p.environments.Wake),
		},
	}
	functions := &controllers.FunctionReconciler{Client: p.api.Client, Stores: stores, Platform: p.platform}
	knativeHalf, err := p.newKnative(ctx, mgr, stores, environments.Pools.Tags)
	if err != nil {
		return err
	}
	images, err := p.newImages(ctx, mgr, stores)
	if err != nil {
		return err
	}
	archives := &controllers.ArchiveKeeper{
		Cache: p.api.Client, Config: cfg, Platform: p.platform, Saved: saves, Users: []controllers.ArchiveUser{packages},
		Pruned: func(count int) {
			p.metrics.Pruned.Add(float64(count))
			p.install.Wake(controllers.ClusterKey)
		},
	}
	install := &controllers.BuilderManagerReconciler{
		API: p.api, Stores: stores, Config: cfg, Platform: p.platform, Saved: saves, Settings: settings, Archives: archives, Events: events,
		Wakeups:        &p.install,
		WatchFunctions: func() error { return functions.SetupWithManager(ctx, mgr) },
		WatchKnative: func(kinds platform.Functions) error {
			return errors.Join(knativeHalf.watch(kinds), images.WatchKnative(ctx, kinds))
		},
		Changed: []func(context.Context, platform.State, platform.State){
			environments.PlatformChanged, packages.PlatformChanged, functions.PlatformChanged,
			knativeHalf.functions.PlatformChanged, knativeHalf.toolchains.PlatformChanged, images.PlatformChanged,
		},
	}
	transfers := &controllers.ArchiveTransferReconciler{Client: p.api.Client, Config: cfg, Gateway: &transfer.Gateway{
		Client: p.api.Client, Live: p.api.Live, Logins: p.runner.Logins, Platform: p.platform, Elected: mgr.Elected(),
		MaxBytes: cfg.Limits.ArchiveBytes, Timeout: cfg.UploadTimeout,
	}, Admission: &transfer.Admission{Client: p.api.Client, Live: p.api.Live, Namespace: cfg.Namespace}}
	crashLogRequests := &controllers.CrashLogRequestReconciler{Client: p.api.Client, Granter: &crashlog.Granter{
		Client: p.api.Client, Live: p.api.Live, Recorder: p.crashLogs, Namespace: cfg.Namespace,
	}}
	return errors.Join(
		crashLogRequests.SetupWithManager(mgr),
		install.SetupWithManager(mgr), environments.SetupWithManager(ctx, mgr), packages.SetupWithManager(mgr),
		histories.SetupWithManager(ctx, mgr), transfers.SetupWithManager(mgr), archives.SetupWithManager(mgr), p.setupGit(ctx, mgr),
		mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			updating, err := knativeHalf.functions.Running(ctx)
			if err != nil { // builds go on all the same, and at worst one of a function runs again
				ctrl.Log.Error(err, "Could not list the Knative functions that are being built")
			}
			running, waiting := packages.Recorded(ctx)
			p.scheduler.Recover(append(running, updating...), waiting)
			return nil
		})),
		controllers.Every(mgr, run.SweepInterval, "sweep", p.runner.Sweep),
		mgr.Add(p.spans),
		metrics.Registry.Register(&telemetry.State{
			Packages: informers.All[*fissionv1.Package](stores), Functions: informers.All[*functionsv1.Function](stores),
			Platform: p.platform, Scheduler: p.scheduler, Slots: cfg.Concurrency,
		}),
	)
}

func (p *parts) setupGit(ctx context.Context, mgr ctrl.Manager) error {
	wakeups := &controllers.Waker{}
	sources := &controllers.GitSourceReconciler{
		Client: p.api.Client, Live: p.api.Live, Platform: p.platform, Events: mgr.GetEventRecorder(informers.FieldOwner), Wakeups: wakeups,
		BuilderOf: func(env types.NamespacedName) build.Builder { return p.scheduler.Offer(env).Builder },
		Reporter: &report.Reporter{Client: gitremote.Client{Hosts: p.config.Hosts, CABundleFile: p.config.CABundleFile}, Secrets: p.secrets,
			Changed: wakeups.Wake},
		Tracker: &follow.Tracker{
			Config: p.config, Fetcher: p.fetcher, Secrets: p.secrets, Platform: p.platform, Progressed: wakeups.Wake,
		},
	}
	webhook := controllers.GitWebhook{Client: p.api.Client, Config: p.config, Secrets: p.secrets}
	return errors.Join(sources.SetupWithManager(mgr), webhook.SetupWithManager(ctx, mgr))
}

// knativeReconcilers start only once the kind Function of functions.dev exists.
type knativeReconcilers struct {
	functions  *controllers.KnativeReconciler
	toolchains *controllers.ToolchainReconciler
	watch      func(platform.Functions) error
}

func (p *parts) newKnative(ctx context.Context, mgr ctrl.Manager, stores *informers.Stores, tags *tags.Tracker) (*knativeReconcilers,
	error) {
	workloads, err := addCache(mgr, informers.Workloads(p.config))
	if err != nil {
		return nil, err
	}
	events, unchecked := mgr.GetEventRecorder(informers.FieldOwner), *p.config
	unchecked.ImageCheck = false // a toolchain lives for minutes, and nothing is rebuilt when its tag moves
	k := &knativeReconcilers{
		functions: &controllers.KnativeReconciler{
			Client: p.api.Client, Live: p.api.Live, Workloads: workloads, Stores: stores, Config: p.config, Platform: p.platform,
			Scheduler: p.scheduler, Runner: p.runner, Events: events, UpdateEnded: p.metrics.UpdateEnded, Wakeups: &p.functions,
			Targets: p.targets, CrashLogs: p.crashLogs,
			Inspector: &inspect.Inspector{
				Servers:    &inspect.Servers{Config: p.config, Fetcher: p.fetcher, Secrets: p.secrets, Logins: p.runner.Logins},
				Progressed: p.functions.Wake,
			},
		},
		toolchains: &controllers.ToolchainReconciler{
			Client: p.api.Client, Stores: stores, Platform: p.platform, Builders: p.builders, Wakeups: &p.toolchains,
			Pools: &pool.Keeper{
				API: p.api, Config: &unchecked, Builders: p.builders, Scheduler: p.scheduler, Events: events, Tags: tags,
				BuilderChanged: func(context.Context, types.NamespacedName) {},
			},
		},
	}
	setupToolchains := sync.OnceValue(func() error { return k.toolchains.SetupWithManager(ctx, mgr) })
	k.watch = func(kinds platform.Functions) error {
		if !kinds.Served {
			return nil
		}
		if err := k.functions.Watch(ctx, mgr, kinds); err != nil {
			return err
		}
		return setupToolchains()
	}
	return k, nil
}

func (p *parts) newImages(ctx context.Context, mgr ctrl.Manager, stores *informers.Stores) (*controllers.PackageImageReconciler, error) {
	workloads, err := addCache(mgr, informers.ImageUsers(p.config))
	self, selfErr := os.Executable()
	if err = errors.Join(err, selfErr); err != nil {
		return nil, err
	}
	bases := &produce.Bases{BaseReader: &produce.BaseReader{Logins: p.runner.Logins}, Changed: p.images.Wake}
	if p.config.ImageCheck {
		bases.Interval = p.config.ImageCheckInterval
	}
	images := &controllers.PackageImageReconciler{
		Client: p.api.Client, Workloads: workloads, Stores: stores, Platform: p.platform, Wakeups: &p.images,
		Targets: p.targets, CrashLogs: p.crashLogs, Events: mgr.GetEventRecorder(informers.FieldOwner),
		Producer: &produce.Producer{
			Bases: bases, Logins: p.runner.Logins, Platform: p.platform, Config: p.config, Agent: filepath.Join(filepath.Dir(self), "agent"),
		},
	}
	return images, images.SetupWithManager(ctx, mgr)
}

// addCache adds one beside the manager's own, whose selectors would hide these objects.
func addCache(mgr ctrl.Manager, options cache.Options) (cache.Cache, error) {
	options.Scheme, options.Mapper, options.HTTPClient = mgr.GetScheme(), mgr.GetRESTMapper(), mgr.GetHTTPClient()
	added, err := cache.New(mgr.GetConfig(), options)
	if err != nil {
		return nil, err
	}
	return added, mgr.Add(added)
}

func newParts(ctx context.Context, mgr ctrl.Manager, cfg *config.Config) (*parts, error) {
	p := &parts{
		api:    objects.API{Client: client.WithFieldOwner(mgr.GetClient(), informers.FieldOwner), Live: mgr.GetAPIReader()},
		config: cfg, platform: &platform.Platform{}, metrics: telemetry.NewMetrics(metrics.Registry),
	}
	p.fetcher, p.secrets = gitfetch.New(ctx, cfg), follow.Secrets{Live: p.api.Live, HoldsKey: p.holdsKey}
	patch, err := workload.LoadPatch(cfg.PodSpecPatchFile)
	if err != nil {
		return nil, fmt.Errorf("BUILDERMGR_PODSPEC_PATCH_FILE: %w", err)
	}
	if p.spans, err = telemetry.NewSpans(ctx); err != nil {
		return nil, err
	}
	self, err := controllers.LoadIdentity(ctx, p.api.Live, p.api.Client, cfg.Namespace)
	if err != nil {
		return nil, fmt.Errorf("loading the manager's key from Secret %s/%s: %w", cfg.Namespace, controllers.IdentitySecret, err)
	}
	p.targets = target.Client{Writer: p.api.Client, Live: p.api.Live}
	if p.crashLogs, err = crashlog.New(mgr.GetConfig(), self); err != nil {
		return nil, err
	}
	p.builders = &workload.Settings{
		AgentImage: cfg.Image, AgentPullSecrets: cfg.ImagePullSecrets, ManagerFingerprint: self.Fingerprint(),
		BuilderNamespace: cfg.BuilderNamespace, PullPolicy: cfg.BuilderPullPolicy, Istio: cfg.Istio,
		OwnerReferences: !cfg.DisableOwnerReferences, Patch: patch, LongestRun: cfg.LongestRun, HoldsKey: p.holdsKey,
	}
	wakers := map[string]*controllers.Waker{controllers.PackageKind: &p.packages, knative.Kind: &p.functions}
	wake := func(owner build.Owner) { wakers[owner.Kind].Wake(owner.NamespacedName) }
	tend := func(builder types.NamespacedName) {
		map[bool]*controllers.Waker{false: &p.environments, true: &p.toolchains}[build.IsToolchain(builder.Name)].Wake(builder)
	}
	p.scheduler = schedule.New(schedule.Options{Slots: cfg.Concurrency, Clock: clock.RealClock{}, Wake: wake, Tend: tend})
	p.runner = &run.Runner{
		Client: p.api.Client, Live: p.api.Live, Agents: agentclient.New(self), Scheduler: p.scheduler, Platform: p.platform,
		Logins: login.Reader{Live: p.api.Live, Config: cfg}, Builders: p.builders, Config: cfg, Progressed: wake,
		StorageFailed: func() {
			p.metrics.StorageFailures.Inc()
			p.install.Wake(controllers.ClusterKey)
		},
	}
	return p, nil
}

// holdsKey reports whether a Secret of that name is one that no tenant may have.
func (p *parts) holdsKey(secret string) bool {
	return secret != "" && slices.Contains([]string{
		controllers.IdentitySecret, storagepod.Name, live.SecretName, p.config.Registry.PushSecret,
		"fission-internal-auth", "fission-internal-auth-keys", p.config.Storage.FissionSecretName, p.platform.State().SigningSecret,
	}, secret)
}
