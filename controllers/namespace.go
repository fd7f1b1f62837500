package controllers

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// namespaceOf reads what the cache keeps of a Namespace.
func namespaceOf(ctx context.Context, cache client.Reader, name string) (*metav1.PartialObjectMetadata, error) {
	namespace := &metav1.PartialObjectMetadata{}
	namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	return namespace, cache.Get(ctx, types.NamespacedName{Name: name}, namespace)
}

func policyOf(ctx context.Context, cache client.Reader, name string) (workload.NamespacePolicy, error) {
	namespace, err := namespaceOf(ctx, cache, name)
	return workload.PolicyOf(namespace), client.IgnoreNotFound(err) // creating the pod reports a missing one
}

// isBeingDeleted reports whether a namespace is on its way out, which must stop its builds.
// Kubernetes deletes a namespace's pods before its other objects, and a builder pod stays until its build ends.
func isBeingDeleted(ctx context.Context, cache client.Reader, name string) bool {
	namespace, err := namespaceOf(ctx, cache, name)
	return err == nil && namespace.DeletionTimestamp != nil
}

// onNamespaceDeletion asks for a pass over each object of the list's kind in a namespace whose deletion has begun.
func onNamespaceDeletion(cache client.Reader, cfg *config.Config, kind client.ObjectList) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, namespace client.Object) []ctrl.Request {
		if namespace.GetDeletionTimestamp() == nil || !cfg.Watches(namespace.GetName()) {
			return nil
		}
		return requestsFor(ctx, cache, kind.DeepCopyObject().(client.ObjectList), client.InNamespace(namespace.GetName()))
	})
}

// clusterID is the same for as long as the cluster lasts, and only an etcd snapshot brings it to another.
func clusterID(ctx context.Context, cache client.Reader) (string, error) {
	system, err := namespaceOf(ctx, cache, metav1.NamespaceSystem)
	return string(system.UID), err
}
