package workload

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// PodsOf picks the live pods that a Deployment made from its current template, oldest first.
func PodsOf(deployment *appsv1.Deployment, pods []corev1.Pod) []*corev1.Pod {
	// An edited template keeps its annotations, so until the Deployment has
	// caught up with our repair, a pod of the edit would pass for one of ours.
	if deployment.Status.ObservedGeneration < deployment.Generation && deployment.Generation > 1 && !isResizing(deployment) ||
		deployment.Status.UpdatedReplicas < deployment.Status.Replicas {
		return nil
	}
	var current []*corev1.Pod
	for i := range pods {
		pod := &pods[i]
		owner := metav1.GetControllerOf(pod)
		if pod.Namespace == deployment.Namespace && pod.DeletionTimestamp == nil && !HasEnded(pod) &&
			owner != nil && owner.Name == deployment.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] &&
			pod.Labels[PoolLabel] == deployment.Labels[PoolLabel] &&
			pod.Annotations[templateAnnotation] == deployment.Annotations[templateAnnotation] {
			current = append(current, pod)
		}
	}
	slices.SortFunc(current, OldestFirst)
	return current
}

// OldestFirst orders pods.
func OldestFirst(a, b *corev1.Pod) int {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
}

// HasEnded reports whether the pod will never run again.
func HasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
}

// IsReady reports the pod's Ready condition.
func IsReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// Obstacle says why none of a Deployment's pods is ready. It is zero while they are merely starting.
func Obstacle(deployment *appsv1.Deployment, pods []*corev1.Pod) cause.Cause {
	for _, pod := range pods {
		if obstacle := podObstacle(pod); !obstacle.IsZero() {
			return obstacle
		}
	}
	if len(pods) > 0 {
		return cause.Cause{}
	}
	return CreationRefusal(deployment)
}

// CreationRefusal says why the API server refuses a Deployment's further pods, or is zero.
func CreationRefusal(deployment *appsv1.Deployment) cause.Cause {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return Refusal(condition.Message)
		}
	}
	return cause.Cause{}
}

// Refusal explains a message with which the API server refused an object.
func Refusal(message string) cause.Cause {
	// The generated pod name differs on every try, and would make each one look like a new cause.
	if _, rest, found := strings.Cut(message, " is forbidden: "); found {
		message = rest
	}
	if strings.Contains(message, "exceeded quota") || strings.Contains(message, "failed quota") {
		return cause.New(v1alpha1.QuotaExceededReason, "A ResourceQuota refuses it: %s. Raise the quota, or change the pod's resources.", message)
	}
	return cause.New(v1alpha1.AdmissionDeniedReason, "The API server refuses it: %s. Change the pod's settings, or the namespace's policy.",
		message)
}

func podObstacle(pod *corev1.Pod) cause.Cause {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return cause.New(v1alpha1.UnschedulableReason, "No node can run pod %s: %s", pod.Name, condition.Message)
		}
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if obstacle := containerObstacle(pod, status); !obstacle.IsZero() {
			return obstacle
		}
	}
	return cause.Cause{}
}

func containerObstacle(pod *corev1.Pod, status corev1.ContainerStatus) cause.Cause {
	waiting := cmp.Or(status.State.Waiting, &corev1.ContainerStateWaiting{})
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "RegistryUnavailable":
		return cause.New(v1alpha1.ImagePullFailedReason, "Image %q cannot be pulled. Check its name and the pull secret. %s: %s",
			status.Image, waiting.Reason, waiting.Message)
	case "CreateContainerConfigError", "CreateContainerError":
		return cause.New(v1alpha1.InvalidBuilderReason, "Container %q of pod %s cannot be created: %s", status.Name, pod.Name, waiting.Message)
	}
	end := status.State.Terminated
	if waiting.Reason == "CrashLoopBackOff" || waiting.Reason == "RunContainerError" {
		end = cmp.Or(status.LastTerminationState.Terminated, &corev1.ContainerStateTerminated{Reason: waiting.Reason, Message: waiting.Message})
	} else if end == nil || end.ExitCode == 0 && status.RestartCount == 0 || status.Ready {
		return cause.Cause{}
	}
	return cause.New(v1alpha1.BuilderCrashedReason,
		"Container %q of pod %s stopped with exit code %d (%s). See: kubectl logs -n %s %s -c %s. %.300s",
		status.Name, pod.Name, end.ExitCode, end.Reason, pod.Namespace, pod.Name, status.Name, end.Message)
}
