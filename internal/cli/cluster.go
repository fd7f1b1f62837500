package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

// fieldOwner must differ from the operator's, whose writes are taken for its own.
const fieldOwner = client.FieldOwner("kubectl-buildermgr")

type cluster struct {
	api       client.WithWatch
	core      corev1client.CoreV1Interface
	web       *http.Client
	namespace string
}

func (a *app) connect() (err error) {
	if a.cluster == nil {
		a.cluster, err = connectTo(a.flags)
	}
	return err
}

func connectTo(flags *genericclioptions.ConfigFlags) (*cluster, error) {
	config, err := flags.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	c, scheme := &cluster{}, runtime.NewScheme()
	var namespaceErr error
	c.namespace, _, namespaceErr = flags.ToRawKubeConfigLoader().Namespace()
	if err := errors.Join(namespaceErr, fissionv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme),
		functionsv1.AddToScheme(scheme), coordinationv1.AddToScheme(scheme), appsv1.AddToScheme(scheme), corev1.AddToScheme(scheme),
		servingv1.AddToScheme(scheme), authenticationv1.AddToScheme(scheme), networkingv1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	if c.web, err = rest.HTTPClientFor(config); err != nil {
		return nil, err
	}
	if c.core, err = corev1client.NewForConfigAndClient(config, c.web); err != nil {
		return nil, err
	}
	c.api, err = client.NewWithWatch(config, client.Options{Scheme: scheme, HTTPClient: c.web})
	return c, err
}

func (c *cluster) key(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: c.namespace, Name: name}
}

func (c *cluster) getPackage(ctx context.Context, name string) (*fissionv1.Package, error) {
	pkg := &fissionv1.Package{}
	err := c.api.Get(ctx, c.key(name), pkg)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("namespace %q has no Package %q", c.namespace, name)
	}
	return pkg, explainMissingKind(err)
}

// reread leaves nothing of the old state, as a Get into the same object would.
func (c *cluster) reread(ctx context.Context, object client.Object) error {
	fresh := reflect.New(reflect.TypeOf(object).Elem())
	err := c.api.Get(ctx, client.ObjectKeyFromObject(object), fresh.Interface().(client.Object))
	if err == nil {
		reflect.ValueOf(object).Elem().Set(fresh.Elem())
	}
	return err
}

// environmentOf is nil for one that is missing, or that the user may not read.
func (c *cluster) environmentOf(ctx context.Context, pkg *fissionv1.Package) *fissionv1.Environment {
	env := &fissionv1.Environment{}
	if c.api.Get(ctx, c.key(pkg.Spec.Environment.Name), env) != nil {
		return nil
	}
	return env
}

func explainMissingKind(err error) error {
	if meta.IsNoMatchError(err) {
		return fmt.Errorf("builder-manager is not installed in this cluster: %w", err)
	}
	return err
}

// annotate patches, since an update from our types would erase the fields that they lack.
func (c *cluster) annotate(ctx context.Context, object client.Object, annotations map[string]string) error {
	before, all := object.DeepCopyObject().(client.Object), map[string]string{}
	maps.Copy(all, object.GetAnnotations())
	maps.Copy(all, annotations)
	object.SetAnnotations(all)
	return c.api.Patch(ctx, object, client.MergeFrom(before), fieldOwner)
}

func (a *app) completePackages(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.namesOf(command.Context(), "PackageList")
}

func (a *app) completeEnvironments(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return a.namesOf(command.Context(), "EnvironmentList")
}

func (a *app) namesOf(ctx context.Context, kind string) (names []string, directive cobra.ShellCompDirective) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(fissionv1.GroupVersion.WithKind(kind))
	if a.connect() != nil || a.api.List(ctx, list, client.InNamespace(a.namespace)) != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	for _, item := range list.Items {
		names = append(names, item.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
