// Package informers says what the manager caches, and trims it to what the reconcilers read.
package informers

import (
	"bytes"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/discover"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/release/target"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// FieldOwner is the name under which the API server records our writes.
const FieldOwner = "builder-manager"

// Main caches the watched namespaces, and of the core kinds only builders. It fills stores.
func Main(cfg *config.Config, stores *Stores) cache.Options {
	options := watching(cfg, stores)
	builderNamespaces := maps.Clone(options.DefaultNamespaces)
	if builderNamespaces != nil && cfg.BuilderNamespace != "" {
		builderNamespaces[cfg.BuilderNamespace] = cache.Config{}
	}
	options.ByObject = map[client.Object]cache.ByObject{}
	for _, kind := range []client.Object{&appsv1.Deployment{}, &corev1.Service{}, &corev1.Pod{}, &corev1.PersistentVolumeClaim{}} {
		options.ByObject[kind] = cache.ByObject{
			Namespaces: maps.Clone(builderNamespaces), Label: labels.SelectorFromSet(labels.Set{workload.OwnerLabel: workload.OwnerValue}),
		}
	}
	// Histories are up to 20 times as many as Packages, and only an open entry needs looking after.
	options.ByObject[&v1alpha1.PackageBuild{}] = cache.ByObject{Label: labels.SelectorFromSet(labels.Set{v1alpha1.RunningLabel: "true"})}
	return options
}

func watching(cfg *config.Config, stores *Stores) cache.Options {
	options := cache.Options{DefaultTransform: toolscache.TransformFunc(trim), NewInformer: stores.newInformer}
	if len(cfg.WatchNamespaces) > 0 {
		options.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range cfg.WatchNamespaces {
			options.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	return options
}

// Workloads caches what func has deployed in the watched namespaces.
func Workloads(cfg *config.Config) cache.Options {
	options := watching(cfg, &Stores{})
	options.DefaultLabelSelector = labels.SelectorFromSet(labels.Set{knative.FunctionLabel: "true"})
	return options
}

// ImageUsers caches the workloads that name a PackageImage. No selector matches an annotation, so it has the identity of all others too.
func ImageUsers(cfg *config.Config) cache.Options {
	options := watching(cfg, &Stores{})
	options.DefaultTransform = func(item any) (any, error) {
		object, isObject := item.(client.Object)
		if !isObject {
			return item, nil
		}
		if object.GetAnnotations()[v1alpha1.ImageAnnotation] == "" {
			knativeService := object.GetLabels()[servingv1.ServiceLabel]
			reduceToIdentity(object)
			if knativeService != "" {
				object.SetLabels(map[string]string{servingv1.ServiceLabel: knativeService})
			}
			return item, nil
		}
		// These entries tell a user's rollback from a tool that applies a manifest again.
		object.SetManagedFields(slices.DeleteFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
			return !target.IsDeclarative(entry)
		}))
		dropIfOversize(object)
		return item, nil
	}
	return options
}

// Install caches the operator's own namespace, and elsewhere the two objects by which Fission is known.
func Install(namespace string) cache.Options {
	ownAndNamed := func(name string) cache.ByObject {
		return cache.ByObject{Namespaces: map[string]cache.Config{
			namespace:           {FieldSelector: fields.Everything()},
			cache.AllNamespaces: {FieldSelector: fields.OneTermEqualSelector("metadata.name", name)},
		}}
	}
	return cache.Options{
		DefaultNamespaces: map[string]cache.Config{namespace: {}},
		DefaultTransform:  toolscache.TransformFunc(trim),
		NewInformer:       new(Stores).newInformer,
		ByObject: map[client.Object]cache.ByObject{
			&appsv1.Deployment{}: ownAndNamed(discover.StockManagerName),
			&corev1.Service{}:    ownAndNamed(discover.StorageServiceName),
		},
	}
}

// DeploymentIsOurs reports whether the operator wrote the Package's current deployment archive.
func DeploymentIsOurs(pkg *fissionv1.Package) bool {
	deployment := &pkg.Spec.Deployment
	payload := urlField
	if deployment.OCI != nil {
		payload = imageField
	} else if deployment.LiteralSum() != "" {
		return false
	}
	return slices.ContainsFunc(pkg.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return owns(entry, payload) })
}

const urlField, imageField = `"f:url"`, `"f:image"`

// owns can search the text, because spec.deployment is the only archive that FieldOwner ever writes.
func owns(entry metav1.ManagedFieldsEntry, field string) bool {
	return entry.Manager == FieldOwner && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(field))
}
