package controllers

import (
	"context"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/install/saved"
)

// neededKinds are those without which the manager cannot start its watches.
var neededKinds = []client.Object{
	&fissionv1.Environment{}, &fissionv1.Package{},
	&v1alpha1.ArchiveTransfer{}, &v1alpha1.BuilderManager{}, &v1alpha1.GitSource{}, &v1alpha1.PackageBuild{}, &v1alpha1.PackageImage{},
	&v1alpha1.CrashLogRequest{},
}

// MissingKinds names the kinds that the manager needs and the cluster does not serve.
func MissingKinds(api client.Client) (missing []string, err error) {
	for _, object := range neededKinds {
		kind, err := api.GroupVersionKindFor(object)
		if err == nil {
			_, err = api.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		}
		if meta.IsNoMatchError(err) {
			missing = append(missing, kind.GroupKind().String())
		} else if err != nil {
			return nil, err
		}
	}
	return missing, nil
}

// AwaitKinds returns once no kind is missing. Until then the log and the BuilderManager say which are. api must not cache.
func AwaitKinds(ctx context.Context, api client.Client, saves saved.Place) error {
	const every = 2 * time.Second
	var shown cause.Cause
	return wait.PollUntilContextCancel(ctx, every, true, func(ctx context.Context) (bool, error) {
		missing, err := MissingKinds(api)
		if err != nil || len(missing) == 0 {
			return true, err
		}
		why := cause.New(v1alpha1.WaitingForCRDsReason, "The operator waits for the CRDs of %s. "+
			"Install Fission, or on a cluster without it use the package builder-manager or create fission-crds.yaml.", strings.Join(missing, ", "))
		if why != shown {
			ctrl.Log.Info(why.Message)
			shown = why
		}
		if err := showWaiting(ctx, api, saves, why); err != nil && !meta.IsNoMatchError(err) && ctx.Err() == nil {
			ctrl.Log.Error(err, "Could not show on the BuilderManager what the operator waits for")
		}
		return false, nil
	})
}

func showWaiting(ctx context.Context, api client.Client, saves saved.Place, why cause.Cause) error {
	manager := &v1alpha1.BuilderManager{}
	err := api.Get(ctx, ClusterKey, manager)
	if apierrors.IsNotFound(err) {
		var settings saved.Settings
		if settings, err = saves.LoadSettings(ctx); err == nil {
			manager.Name, manager.Spec = ClusterKey.Name, settings.Spec
			err = api.Create(ctx, manager)
		}
	}
	if err != nil {
		return err
	}
	return showNotReady(ctx, api, manager, why)
}
