// Package discover finds out how much of Fission is in the cluster.
package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// The objects by which Fission is known, in its namespace.
const (
	StockManagerName   = "buildermgr"
	StorageServiceName = "storagesvc"
)

const (
	defaultNamespace = "fission"
	// fissionOnlyResource is a kind that Fission installs and this operator never does.
	fissionOnlyResource = "httptriggers"
)

// Fission is what was found.
type Fission struct {
	Namespace string
	// Installed says that Fission is in Namespace, and HasStorage that its StorageSvc is.
	Installed, HasStorage bool
	// StockRunning covers StockStopping, the time between a scale to zero and the end of the pod.
	StockRunning, StockStopping bool
	Signing                     Signing
	// PrunedExcept lists the only namespaces whose Packages Fission's pruner looks at. It is nil if nothing is pruned.
	PrunedExcept []string
	// StorageInstances identifies each running process of its storage.
	StorageInstances []string

	resources []metav1.APIResource
}

// Finder looks for Fission in one namespace only. A search by label could be misled by any tenant.
type Finder struct {
	Discovery discovery.ServerResourcesInterface
	// Cache holds Deployments and Services. Live is asked for the rest.
	Cache, Live client.Reader
	// Writer creates SubjectAccessReviews.
	Writer client.Writer
	// SecretName holds the signing key, unless Fission's Deployment names another Secret.
	SecretName string

	lastSigning Signing
}

// Find looks at the cluster. named is the namespace that the admin has given for Fission, or empty.
func (f *Finder) Find(ctx context.Context, named string) (Fission, error) {
	found := Fission{Namespace: cmp.Or(named, defaultNamespace)}
	served, err := f.Discovery.ServerResourcesForGroupVersion(fissionv1.GroupVersion.String())
	if err != nil {
		return found, fmt.Errorf("listing the fission.io kinds: %w", err)
	}
	found.resources = served.APIResources
	// Anyone who may create a namespace could fill one with Fission's names. Only an admin can add CRDs, or name it.
	if named == "" && !found.Serves(fissionOnlyResource) {
		return found, nil
	}

	stock, storage := &appsv1.Deployment{}, &appsv1.Deployment{}
	hasStock, stockErr := exists(ctx, f.Cache, found.Namespace, StockManagerName, stock)
	runsStorage, storageErr := exists(ctx, f.Live, found.Namespace, StorageServiceName, storage)
	hasService, serviceErr := exists(ctx, f.Cache, found.Namespace, StorageServiceName, &corev1.Service{})
	if err := errors.Join(stockErr, storageErr, serviceErr); err != nil {
		return found, err
	}
	if found.Installed = hasStock || runsStorage || hasService && named != ""; !found.Installed {
		return found, nil
	}
	found.HasStorage, found.PrunedExcept = hasService, prunedExcept(storage)
	if found.Signing, err = f.signing(ctx, found.Namespace, storage, stock); err != nil {
		return found, err
	}
	if found.StorageInstances, err = f.storageInstances(ctx, found.Namespace); err != nil {
		return found, err
	}
	found.StockRunning = hasStock && (stock.Spec.Replicas == nil || *stock.Spec.Replicas > 0)
	if !found.StockRunning {
		found.StockStopping, err = f.stockPodLingers(ctx, found.Namespace)
		found.StockRunning = found.StockStopping
	}
	return found, err
}

func (f *Finder) storageInstances(ctx context.Context, namespace string) (instances []string, err error) {
	pods := &corev1.PodList{}
	if err := f.Live.List(ctx, pods, client.InNamespace(namespace), client.MatchingLabels{"svc": StorageServiceName}); err != nil {
		return nil, fmt.Errorf("listing Fission's storage pods: %w", err)
	}
	for _, pod := range pods.Items {
		for _, container := range pod.Status.ContainerStatuses {
			if container.Ready {
				instances = append(instances, container.ContainerID)
			}
		}
	}
	return instances, nil
}

// stockPodLingers covers the time that a stock manager takes to stop, which its Deployment does not show.
func (f *Finder) stockPodLingers(ctx context.Context, namespace string) (bool, error) {
	pods := &corev1.PodList{}
	if err := f.Live.List(ctx, pods, client.InNamespace(namespace), client.MatchingLabels{"svc": StockManagerName}); err != nil {
		return false, fmt.Errorf("listing Fission's builder manager pods: %w", err)
	}
	return slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
		isOurs := pod.Labels["control-plane"] == "controller-manager"
		return !isOurs && !workload.HasEnded(&pod)
	}), nil
}

func exists(ctx context.Context, reader client.Reader, namespace, name string, into client.Object) (bool, error) {
	err := reader.Get(ctx, types.NamespacedName{Namespace: namespace, Name: name}, into)
	if err != nil && !apierrors.IsNotFound(err) {
		return false, fmt.Errorf("looking for %s/%s: %w", namespace, name, err)
	}
	return err == nil, nil
}

// Serves reports whether the API server has a fission.io resource.
func (f *Fission) Serves(resource string) bool {
	return slices.ContainsFunc(f.resources, func(served metav1.APIResource) bool { return served.Name == resource })
}

// StorageURL is the base address that Fission's own components write into Packages.
func (f *Fission) StorageURL() string { return "http://" + StorageServiceName + "." + f.Namespace }

// StandBy says why the operator must not act, or is zero.
func (f *Fission) StandBy() cause.Cause {
	switch {
	case !f.Serves("packages/status"):
		return cause.New(v1alpha1.FissionTooOldReason,
			"The Package CRD has no status subresource. Upgrade Fission and its CRDs to v1.25 or later.")
	case f.StockRunning && f.hostsVersioning():
		return cause.New(v1alpha1.StockManagerRunningReason,
			"Standing by while Fission's builder manager runs. It hosts other controllers too: read the %s condition before you scale it to zero.",
			v1alpha1.HandoverSafeCondition)
	case f.StockRunning:
		return cause.New(v1alpha1.StockManagerRunningReason,
			"Standing by while Fission's builder manager runs. To hand over: kubectl scale deployment %s -n %s --replicas 0",
			StockManagerName, f.Namespace)
	case !f.Installed && f.Serves(fissionOnlyResource):
		return cause.New(v1alpha1.FissionNotFoundReason,
			"Standing by: Fission's CRDs exist, but Fission is not in namespace %q. Name its namespace in spec.fissionNamespace.", f.Namespace)
	}
	return cause.Cause{}
}

func (f *Fission) hostsVersioning() bool {
	return f.Serves("functionaliases") || f.Serves("functionversions")
}

// Handover is the HandoverSafe condition, or nil without Fission.
func (f *Fission) Handover() *metav1.Condition {
	switch {
	case !f.Installed:
		return nil
	case f.hostsVersioning():
		return new(cause.New(v1alpha1.HostsVersioningReason,
			"This Fission's builder manager also resolves FunctionAliases, and publishes and prunes FunctionVersions. "+
				"This operator does not, so those stop while Fission's is scaled to zero.").
			Condition(v1alpha1.HandoverSafeCondition, metav1.ConditionFalse))
	}
	return new(cause.New(v1alpha1.OnlyBuildsHostedReason, "This Fission's builder manager does nothing that this operator does not.").
		Condition(v1alpha1.HandoverSafeCondition, metav1.ConditionTrue))
}
