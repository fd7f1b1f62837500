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

type deployment struct{ *appsv1.Deployment }

func (d deployment) Object() client.Object { return d.Deployment }

func (d deployment) getTemplate() template {
	return template{path: "/spec/template/spec", spec: &d.Spec.Template.Spec}
}

func (d deployment) describe(w *release.Workload) {
	status, desired := &d.Status, ptr.Deref(d.Spec.Replicas, 1)
	w.Kind, w.IsIdle = "Deployment", desired == 0
	w.IsComplete = status.ObservedGeneration >= d.Generation && status.UpdatedReplicas >= desired &&
		status.Replicas == status.UpdatedReplicas && status.AvailableReplicas >= status.UpdatedReplicas
	if d.Spec.Paused {
		w.Blocker = "The Deployment is paused. Resume it, and the update starts."
	}
}

func (d deployment) inspect(ctx context.Context, c Client, w *release.Workload) error {
	pods, err := c.listPods(ctx, d.Namespace, d.Spec.Selector)
	if err != nil {
		return err
	}
	// The selectors of two Deployments may overlap.
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		owner := metav1.GetControllerOf(&pod)
		return owner != nil && owner.Name != d.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	})
	w.Pods = diagnosePods(pods, w.Image)
	waitForMinReadySeconds(w, d.Spec.MinReadySeconds)
	if len(pods) > 0 && w.Pods.ReadyCount == 0 && w.Pods.Unready != nil { // the status lags behind the pods
		w.IsComplete = false
	}
	for _, condition := range d.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue &&
			d.Status.ObservedGeneration >= d.Generation {
			w.Pods.CreateError = fmt.Sprintf("%.500s", condition.Message)
		}
	}
	return nil
}
