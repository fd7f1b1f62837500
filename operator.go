package main

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/install/lease"
	"github.com/buildermgr/builder-manager/internal/install/saved"
	"github.com/buildermgr/builder-manager/internal/install/subscription"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/settings/live"
	"github.com/buildermgr/builder-manager/internal/version"
)

var errRestart = errors.New("the manager is restarting itself")

// operateAndRestart replaces the process when its settings have changed, or what it waited for has come.
// The container lives on, so the kubelet counts no crash and adds no pause.
func operateAndRestart(ctx context.Context, ofPod *config.Config, listen addresses) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	environ := os.Environ()
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	settings := &live.Settings{Namespace: ofPod.Namespace, Environ: environ, Restart: func() { stop(errRestart) }}
	err = operate(running, ofPod, settings, listen)
	if ctx.Err() != nil && errors.Is(err, context.Canceled) { // told to stop while it was starting
		return nil
	}
	if ctx.Err() != nil || !errors.Is(context.Cause(running), errRestart) {
		return err
	}
	ctrl.Log.Info("Restarting, since the settings or the CRDs have changed", "stopError", err)
	return syscall.Exec(self, os.Args, environ)
}

// operate is given the configuration of the pod's variables alone, before the settings are laid over it.
func operate(ctx context.Context, ofPod *config.Config, settings *live.Settings, listen addresses) error {
	cluster, api, err := connect()
	if err != nil {
		return err
	}
	restartAfter := func(await manager.RunnableFunc) error {
		return serveProbesDuring(ctx, cluster, listen, func(ctx context.Context) error {
			if err := await(ctx); err != nil {
				return err
			}
			settings.Restart()
			return nil
		})
	}
	underOLM := subscription.Install{Live: api, Pod: client.ObjectKey{Namespace: ofPod.Namespace, Name: ofPod.PodName}, CSV: ofPod.CSV}
	if lacks, err := underOLM.LacksVariables(ctx); err != nil {
		return err
	} else if lacks {
		ctrl.Log.Info("Waiting for OLM to give the manager the variables of its Subscription")
		return restartAfter(underOLM.AwaitVariables)
	}
	saves := saved.Place{Namespace: settings.Namespace, Writer: api, Reader: api}
	if missing, err := controllers.MissingKinds(api); err != nil {
		return err
	} else if len(missing) > 0 {
		return restartAfter(func(ctx context.Context) error { return controllers.AwaitKinds(ctx, api, saves) })
	}

	settings.Reader = api
	settings.LastValid = func(ctx context.Context) (v1alpha1.Settings, error) {
		last, err := saves.LoadSettings(ctx)
		return last.Spec.Settings, err
	}
	cfg, err := settings.Apply(ctx)
	if err != nil {
		return err
	}
	stores := &informers.Stores{}
	mgr, err := newManager(cluster, api.Scheme(), &cfg, stores, listen)
	if err != nil {
		return err
	}
	if err := setup(ctx, mgr, &cfg, settings, stores); err != nil {
		return err
	}
	go settings.FollowUntil(ctx, mgr.Elected())
	ctrl.Log.Info("Starting", "version", version.Version)
	return mgr.Start(ctx)
}

// connect gives a client that does not cache.
func connect() (*rest.Config, client.Client, error) {
	cluster, err := ctrl.GetConfig()
	if err != nil {
		return nil, nil, err
	}
	cluster.DisableCompression = true // inside a cluster it costs more time than it saves
	// Only the pod's own proxy counts here, so a wrong one on the BuilderManager can always be taken back.
	// It also keeps net/http from reading the variables, which it does only once, before the settings are in them.
	if cluster.Proxy == nil {
		proxyFor := httpproxy.FromEnvironment().ProxyFunc()
		cluster.Proxy = func(request *http.Request) (*url.URL, error) { return proxyFor(request.URL) }
	}
	scheme, err := controllers.NewScheme()
	if err != nil {
		return nil, nil, err
	}
	api, err := client.New(cluster, client.Options{Scheme: scheme})
	return cluster, api, err
}

// serveProbesDuring reports the pod ready, so that an install or upgrade ends and its admin can read what is missing.
func serveProbesDuring(ctx context.Context, cluster *rest.Config, listen addresses, work manager.RunnableFunc) error {
	mgr, err := ctrl.NewManager(cluster, ctrl.Options{HealthProbeBindAddress: listen.probes, Metrics: metricsserver.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	if err := errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping), mgr.Add(work)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(cluster *rest.Config, scheme *runtime.Scheme, cfg *config.Config, stores *informers.Stores, listen addresses,
) (ctrl.Manager, error) {
	mgr, err := ctrl.NewManager(cluster, ctrl.Options{
		Scheme: scheme,
		Cache:  informers.Main(cfg, stores),
		Metrics: metricsserver.Options{
			BindAddress: listen.metrics, SecureServing: true, FilterProvider: filters.WithAuthenticationAndAuthorization,
		},
		HealthProbeBindAddress:        listen.probes,
		PprofBindAddress:              listen.profiles,
		LeaderElection:                cfg.LeaderElection,
		LeaderElectionID:              lease.Name,
		LeaderElectionNamespace:       cfg.Namespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return nil, err
	}
	// Readiness does not wait for leadership, or a rolling update could never finish.
	synced := func(request *http.Request) error {
		ctx, cancel := context.WithTimeout(request.Context(), time.Second/2)
		defer cancel()
		if !mgr.GetCache().WaitForCacheSync(ctx) {
			return errors.New("the caches have not synced")
		}
		return nil
	}
	return mgr, errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("caches", synced))
}
