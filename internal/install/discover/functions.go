package discover

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	kedav1 "github.com/buildermgr/builder-manager/api/keda/v1alpha1"
	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

// The names by which func-operator is known.
const (
	funcOperatorNamespace  = "func-operator-system"
	funcOperatorDeployment = "func-operator-controller-manager"
	funcOperatorConfigMap  = "func-operator-controller-config"
	funcOperatorKey        = "autoUpdateMiddleware"
)

// FindFunctions looks at the kinds that Knative functions use, and for func-operator. home is the operator's own namespace.
func (f *Finder) FindFunctions(ctx context.Context, home string, spec v1alpha1.BuilderManagerSpec) (found platform.Functions, err error) {
	found.Spec, found.AutoUpdate = spec.Functions, *cmp.Or(spec.AutoUpdate, new(true))
	var servingErr, kedaErr error
	found.Serving, servingErr = f.serves(servingv1.GroupVersion, "services", "revisions")
	if found.Served, err = f.serves(functionsv1.GroupVersion, "functions/status"); err != nil || !found.Served {
		return found, errors.Join(err, servingErr)
	}
	found.KEDA, kedaErr = f.serves(kedav1.GroupVersion, "httpscaledobjects")
	settings := &corev1.ConfigMap{}
	_, err = exists(ctx, f.Live, home, funcOperatorConfigMap, settings)
	if value := spelling.Clean(settings.Data[funcOperatorKey]); value != "" {
		var invalid error
		if found.AutoUpdate, invalid = spelling.Bool(value); invalid != nil {
			found.AutoUpdate, found.Problem = false, cause.New(v1alpha1.InvalidDefaultReason,
				"Automatic updates are off until %s in ConfigMap %s/%s is mended: %v", funcOperatorKey, home, funcOperatorConfigMap, invalid)
		}
	}
	operator, findErr := f.findFuncOperator(ctx, cmp.Or(spec.Functions.FuncOperatorNamespace, funcOperatorNamespace), home)
	if operator != nil {
		found.StandBy = cause.New(v1alpha1.FuncOperatorRunningReason,
			"Functions are left to func-operator while it runs. To hand over, uninstall it or run: kubectl scale deployment %s -n %s --replicas 0",
			operator.Name, operator.Namespace)
	}
	return found, errors.Join(err, findErr, servingErr, kedaErr)
}

func (f *Finder) serves(group schema.GroupVersion, resources ...string) (bool, error) {
	served, err := f.Discovery.ServerResourcesForGroupVersion(group.String())
	if err != nil {
		return false, client.IgnoreNotFound(err)
	}
	return !slices.ContainsFunc(resources, func(name string) bool {
		return !slices.ContainsFunc(served.APIResources, func(resource metav1.APIResource) bool { return resource.Name == name })
	}), nil
}
