package target

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/release"
)

func (c Client) listPods(ctx context.Context, namespace string, selector *metav1.LabelSelector) ([]corev1.Pod, error) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return nil, err
	}
	pods := &corev1.PodList{}
	err = c.Live.List(ctx, pods, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: parsed})
	return pods.Items, err
}

// findCreateError returns the last FailedCreate Event of a kind that has no condition for it.
func (c Client) findCreateError(ctx context.Context, owner client.Object) (string, error) {
	events := &corev1.EventList{}
	err := c.Live.List(ctx, events, client.InNamespace(owner.GetNamespace()),
		client.MatchingFields{"involvedObject.uid": string(owner.GetUID())})
	if err != nil || len(events.Items) == 0 {
		return "", err
	}
	last := slices.MaxFunc(events.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	if last.Reason != "FailedCreate" {
		return "", nil
	}
	return fmt.Sprintf("%.500s", last.Message), nil
}

// isSameImage compares digests if it can, since Knative and admission webhooks rewrite an image's name.
func isSameImage(actual, expected string) bool {
	_, digest, isPinned := strings.Cut(expected, "@")
	return actual == expected || isPinned && strings.HasSuffix(actual, "@"+digest)
}

func hasImage(pod *corev1.PodSpec, image string) bool {
	return slices.ContainsFunc(slices.Concat(pod.InitContainers, pod.Containers), func(c corev1.Container) bool {
		return isSameImage(c.Image, image)
	})
}

// filterPods returns the pods that have the image and are not being deleted.
func filterPods(pods []corev1.Pod, image string) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || !hasImage(&pod.Spec, image)
	})
}

func findPodCondition(pod *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func isPodReady(pod *corev1.Pod) bool {
	return findPodCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
}

// diagnosePods describes the pods of a long-running workload that have the image.
func diagnosePods(all []corev1.Pod, image string) release.PodDiagnostics {
	var diagnostics release.PodDiagnostics
	pods := filterPods(all, image)
	for i := range pods {
		// A pod that was evicted, or whose node has shut down, says nothing about its image.
		if phase := pods[i].Status.Phase; phase != corev1.PodFailed && phase != corev1.PodSucceeded {
			diagnosePod(&diagnostics, &pods[i], image)
		}
	}
	hasUnreadyPod := int(diagnostics.ReadyCount) < len(pods)
	if !hasUnreadyPod && slices.ContainsFunc(all, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }) {
		diagnostics.WaitReason = "an earlier pod is stopping"
	}
	return diagnostics
}

// waitForMinReadySeconds suspends the timeout while every pod is ready, and only that setting delays the next one.
func waitForMinReadySeconds(w *release.Workload, minReadySeconds int32) {
	if pods := &w.Pods; minReadySeconds > 0 && !w.IsComplete && pods.ReadyCount > 0 && pods.Unready == nil && pods.Crash == nil {
		pods.WaitReason = cmp.Or(pods.WaitReason, fmt.Sprintf("its pods must be ready for %d s (minReadySeconds)", minReadySeconds))
	}
}

func diagnosePod(diagnostics *release.PodDiagnostics, pod *corev1.Pod, image string) {
	if isPodReady(pod) {
		diagnostics.ReadyCount++
	}
	if scheduled := findPodCondition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		diagnostics.WaitReason = fmt.Sprintf("pod %s waits for a node: %.300s", pod.Name, scheduled.Message)
		return
	}
	containers := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
	for i, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		index := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == status.Name })
		if index < 0 {
			continue
		}
		mayExit := i < len(pod.Status.InitContainerStatuses) || pod.Spec.RestartPolicy != corev1.RestartPolicyAlways
		if crash := findCrash(pod, &status, mayExit); crash != nil && isSameImage(containers[index].Image, image) {
			diagnostics.Crash = chooseWorseCrash(diagnostics.Crash, crash)
		}
		since := cmp.Or(findPodCondition(pod, corev1.ContainersReady).LastTransitionTime, pod.CreationTimestamp).Time
		if !status.Ready && (diagnostics.Unready == nil || since.Before(diagnostics.Unready.Since)) {
			diagnostics.Unready = &release.UnreadyPod{
				CreatedAt: pod.CreationTimestamp.Time, Since: since, Message: describeContainer(&containers[index], &status),
			}
		}
	}
}

// findCrash returns the container's last termination, unless it is a normal exit or the node caused it.
func findCrash(pod *corev1.Pod, status *corev1.ContainerStatus, mayExit bool) *release.Crash {
	termination := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
	if termination == nil || mayExit && termination.ExitCode == 0 ||
		termination.Reason == "Unknown" || termination.Reason == "ContainerStatusUnknown" {
		return nil
	}
	crashCount := status.RestartCount
	if status.State.Running == nil {
		crashCount++
	}
	message := fmt.Sprintf("container %s stopped with exit code %d (%.40s)", status.Name, termination.ExitCode, termination.Reason)
	// For other reasons, the message may be the container's own output.
	if termination.Reason == "StartError" || termination.Reason == "ContainerCannotRun" {
		message = fmt.Sprintf("container %s could not start: %.400s", status.Name, termination.Message)
	}
	return &release.Crash{
		Pod: pod.Name, Container: status.Name, Message: message, Time: termination.FinishedAt.Time, IsLooping: crashCount >= 2 && !status.Ready,
	}
}

func chooseWorseCrash(current, other *release.Crash) *release.Crash {
	if current == nil || !current.IsLooping && (other.IsLooping || other.Time.After(current.Time)) {
		return other
	}
	return current
}

// describeContainer says why a container is not ready.
func describeContainer(container *corev1.Container, status *corev1.ContainerStatus) string {
	waiting := status.State.Waiting
	switch {
	case waiting != nil && (waiting.Reason == "ErrImagePull" || waiting.Reason == "ImagePullBackOff"):
		return fmt.Sprintf("the node cannot pull the image of container %s; check the pod's imagePullSecrets", status.Name)
	case waiting != nil && strings.HasSuffix(waiting.Reason, "Error"):
		return fmt.Sprintf("container %s cannot be created: %.300s", status.Name, waiting.Message)
	case status.State.Running == nil:
		return fmt.Sprintf("container %s is not running", status.Name)
	case container.StartupProbe != nil && (status.Started == nil || !*status.Started):
		return fmt.Sprintf("container %s runs, but its startup probe (%s) has not succeeded", status.Name,
			describeProbe(container, container.StartupProbe))
	case container.ReadinessProbe != nil:
		return fmt.Sprintf("container %s runs, but its readiness probe (%s) does not succeed", status.Name,
			describeProbe(container, container.ReadinessProbe))
	}
	return fmt.Sprintf("container %s is not ready", status.Name)
}

func describeProbe(container *corev1.Container, probe *corev1.Probe) string {
	// Knative's proxy is probed in place of the user's container, and passes the probe on to this port.
	for _, variable := range container.Env {
		if container.Name == "queue-proxy" && variable.Name == "USER_PORT" {
			return "port " + variable.Value
		}
	}
	switch {
	case probe.TCPSocket != nil:
		return "TCP port " + probe.TCPSocket.Port.String()
	case probe.HTTPGet != nil:
		return fmt.Sprintf("HTTP GET %.100s on port %s", probe.HTTPGet.Path, probe.HTTPGet.Port.String())
	case probe.GRPC != nil:
		return fmt.Sprintf("gRPC port %d", probe.GRPC.Port)
	}
	return "a command"
}
