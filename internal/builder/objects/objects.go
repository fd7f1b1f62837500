// Package objects creates, repairs and removes the objects that package workload describes, and says why their pods do not start.
package objects

import (
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/install/informers"
)

// API is the API server, with a Client that reads from a cache and a Live that does not.
type API struct {
	client.Client
	Live client.Reader
}

// Pointer is the pointer type of a kind.
type Pointer[T any] interface {
	*T
	client.Object
}

// Ensure creates desired when observed is nil, and otherwise repairs observed. An
// object of that name that the cache did not show is repaired only if isMine says so.
// What the API server refuses comes back as a cause, since trying again at once cannot help.
func Ensure[T any, P Pointer[T]](ctx context.Context, api API, desired, observed P,
	isMine func(metav1.Object) bool, repair func(live P) bool,
) (live P, refusal cause.Cause, err error) {
	key := client.ObjectKeyFromObject(desired)
	if live = observed; live == nil {
		live = desired.DeepCopyObject().(P)
		if err = api.Create(ctx, live); !apierrors.IsAlreadyExists(err) {
			refusal, err = Explain(err)
			return live, refusal, err
		}
		live = new(T)
		if err = api.Live.Get(ctx, key, live); err != nil {
			return nil, refusal, err
		}
		if !isMine(live) {
			return nil, cause.New(v1alpha1.AdmissionDeniedReason, "Another object has the name %s. Remove it, or change the spec.", key), nil
		}
	}
	if live.GetDeletionTimestamp() == nil && repair(live) {
		ctrl.LoggerFrom(ctx).Info("Updating an object that differs", "object", key)
		refusal, err = Explain(api.Update(ctx, live))
	}
	return live, refusal, err
}

// Explain turns a refusal by the API server into a cause, and passes any other error on.
func Explain(err error) (cause.Cause, error) {
	switch {
	case apierrors.IsInvalid(err):
		return cause.New(v1alpha1.InvalidBuilderReason, "The API server refuses it: %v", err), nil
	case apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err): // the last is a missing namespace
		return workload.Refusal(err.Error()), nil
	}
	return cause.Cause{}, err
}

// Diagnose says why a Deployment has no working pod. It is zero while one is merely starting.
func (api API) Diagnose(ctx context.Context, deployment *appsv1.Deployment, pods []*corev1.Pod) cause.Cause {
	const slowStart = 5 * time.Second
	if obstacle := workload.Obstacle(deployment, pods); !obstacle.IsZero() {
		return obstacle
	}
	for _, pod := range pods {
		if time.Since(pod.CreationTimestamp.Time) > slowStart && pod.Status.PodIP == "" {
			// A volume or network that cannot be set up shows in Events and nowhere else.
			if warning := api.LastWarning(ctx, pod); warning != "" {
				return cause.New(v1alpha1.BuilderStartingReason, "Pod %s cannot start: %s", pod.Name, warning)
			}
		}
	}
	return cause.Cause{}
}

// LastWarning is the message of an object's newest Warning Event, or empty.
func (api API) LastWarning(ctx context.Context, object client.Object) string {
	events := &corev1.EventList{}
	if err := api.Live.List(ctx, events, client.InNamespace(object.GetNamespace()), client.Limit(informers.PageSize),
		client.MatchingFields{"involvedObject.uid": string(object.GetUID()), "type": corev1.EventTypeWarning}); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not read Events", "object", client.ObjectKeyFromObject(object))
	}
	if len(events.Items) == 0 {
		return ""
	}
	return slices.MaxFunc(events.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) }).Message
}

// Remove deletes the very object that was read.
func Remove(ctx context.Context, api client.Writer, object client.Object) error {
	if object.GetDeletionTimestamp() != nil {
		return nil
	}
	ctrl.LoggerFrom(ctx).Info("Removing an object that is no longer needed", "object", client.ObjectKeyFromObject(object))
	return client.IgnoreNotFound(api.Delete(ctx, object,
		client.Preconditions{UID: new(object.GetUID())}, client.PropagationPolicy(metav1.DeletePropagationBackground)))
}
