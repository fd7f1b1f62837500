package target

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/release"
)

type statefulSet struct{ *appsv1.StatefulSet }

func (s statefulSet) Object() client.Object { return s.StatefulSet }

func (s statefulSet) getTemplate() template {
	return template{path: "/spec/template/spec", spec: &s.Spec.Template.Spec}
}

func (s statefulSet) describe(w *release.Workload) {
	status, desired, strategy := &s.Status, ptr.Deref(s.Spec.Replicas, 1), s.Spec.UpdateStrategy
	w.Kind, w.IsIdle = "StatefulSet", desired == 0
	w.IsComplete = status.ObservedGeneration >= s.Generation && status.UpdatedReplicas >= desired &&
		status.Replicas == status.UpdatedReplicas && status.AvailableReplicas >= status.UpdatedReplicas
	switch {
	case strategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		w.Blocker = "The StatefulSet's updateStrategy is OnDelete, so its pods would keep their image. Set it to RollingUpdate."
	case strategy.RollingUpdate != nil && ptr.Deref(strategy.RollingUpdate.Partition, 0) > 0:
		w.Blocker = fmt.Sprintf("The StatefulSet's partition is %d, so some pods would keep their image. Set it to 0, and the update starts.",
			*strategy.RollingUpdate.Partition)
	}
}

func (s statefulSet) listPods(ctx context.Context, c Client) ([]corev1.Pod, error) {
	pods, err := c.listPods(ctx, s.Namespace, s.Spec.Selector)
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !metav1.IsControlledBy(&pod, s.StatefulSet) }), err
}

func (s statefulSet) inspect(ctx context.Context, c Client, w *release.Workload) error {
	pods, err := s.listPods(ctx, c)
	if err != nil {
		return err
	}
	w.Pods = diagnosePods(pods, w.Image)
	waitForMinReadySeconds(w, s.Spec.MinReadySeconds)
	if len(pods) < int(ptr.Deref(s.Spec.Replicas, 1)) && w.Pods.Unready == nil {
		w.Pods.CreateError, err = c.findCreateError(ctx, s.StatefulSet)
	}
	return err
}

// DeleteStuckPods deletes the unready pods of a StatefulSet that have an earlier image than image.
// Its controller waits for such a pod to become ready before replacing it, so no rollback or fix would ever arrive.
// It does nothing for the other kinds.
func (c Client) DeleteStuckPods(ctx context.Context, t Target, image string) error {
	s, isStatefulSet := t.(statefulSet)
	// Until the controller has seen the new template, it would create the same pod again.
	if !isStatefulSet || s.Status.ObservedGeneration < s.Generation || !hasImage(&s.Spec.Template.Spec, image) {
		return nil
	}
	pods, err := s.listPods(ctx, c)
	if err != nil {
		return err
	}
	for i := range pods {
		pod := &pods[i]
		// Without the field rollingUpdate, the controller may create a pod of the current revision again as it was.
		isReplaceable := s.Spec.UpdateStrategy.RollingUpdate != nil || pod.Labels[appsv1.StatefulSetRevisionLabel] != s.Status.CurrentRevision
		if pod.DeletionTimestamp != nil || isPodReady(pod) || hasImage(&pod.Spec, image) || !isReplaceable {
			continue
		}
		if err := c.Writer.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
