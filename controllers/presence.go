package controllers

import (
	"context"
	"os"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/install/lease"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// presence takes Ready off the BuilderManager while no manager works. A status outlives the manager that
// wrote it, so the leader does this as it stops, and any manager that starts, or waits, and finds no leader.
type presence struct {
	// api does not cache, since the cache may be what does not start.
	api    client.Client
	config *config.Config
}

// SetupPresence starts that. It must come first, since the rest of the setup may be what fails.
func SetupPresence(ctx context.Context, mgr ctrl.Manager, cfg *config.Config) error {
	api, err := client.New(mgr.GetConfig(), client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper(),
		HTTPClient: mgr.GetHTTPClient()})
	if err != nil {
		return err
	}
	p := presence{api, cfg}
	p.showIfNoneLeads(ctx)
	go p.watchUntilElected(ctx, mgr.Elected())
	// The lease is released only after this returns, so the next leader's word comes after ours.
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		<-ctx.Done()
		p.show(context.WithoutCancel(ctx))
		return nil
	}))
}

func (p presence) watchUntilElected(ctx context.Context, elected <-chan struct{}) {
	const every = 10 * time.Second
	for {
		select {
		case <-ctx.Done():
			return
		case <-elected:
			return
		case <-time.After(every):
			p.showIfNoneLeads(ctx)
		}
	}
}

func (p presence) showIfNoneLeads(ctx context.Context) {
	held := &coordinationv1.Lease{}
	if p.config.LeaderElection {
		if err := p.api.Get(ctx, types.NamespacedName{Namespace: p.config.Namespace, Name: lease.Name}, held); client.IgnoreNotFound(err) != nil {
			return
		}
	}
	pod, _ := os.Hostname() // a holder of this pod's name is the container that has just crashed
	holder := lease.Holder(held, time.Now())
	if holder == "" || os.Getenv("KUBERNETES_SERVICE_HOST") != "" && strings.HasPrefix(holder, pod+"_") {
		p.show(ctx)
	}
}

func (p presence) show(ctx context.Context) {
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	why := cause.New(v1alpha1.ManagerNotRunningReason,
		"No manager is at work: it is starting, or has stopped. Check the pods of namespace %q.",
		p.config.Namespace)
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		manager := &v1alpha1.BuilderManager{}
		if err := p.api.Get(ctx, ClusterKey, manager); err != nil {
			return err
		}
		return showNotReady(ctx, p.api, manager, why)
	})
	if client.IgnoreNotFound(err) != nil {
		ctrl.Log.Info("Could not show on the BuilderManager that no manager is at work", "error", err.Error())
	}
}
