package workload

import (
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Agent is how to reach the agent of a running pod.
type Agent struct {
	Address string
	// Fingerprint is the pod's TLS key, which its init container reported. Pinning
	// it keeps source away from a pod that has since been given the same IP.
	Fingerprint string
	// Architecture is the node's, as Go names it.
	Architecture string
	// Image is the builder image, by digest.
	Image    string
	Restarts int32
}

// AgentOf reports false unless the pod's builder container is running.
func AgentOf(pod *corev1.Pod) (Agent, bool) {
	install, builder := statusOf(pod.Status.InitContainerStatuses, InstallContainer), BuilderStatus(pod)
	if install.State.Terminated == nil || builder.State.Running == nil || pod.Status.PodIP == "" {
		return Agent{}, false
	}
	for _, port := range BuilderSpec(pod).Ports {
		if port.Name == AgentPortName {
			fingerprint, architecture, _ := strings.Cut(strings.TrimSpace(install.State.Terminated.Message), " ")
			return Agent{
				Address:     net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(int(port.ContainerPort))),
				Fingerprint: fingerprint, Architecture: architecture,
				Image: builder.ImageID, Restarts: builder.RestartCount,
			}, true
		}
	}
	return Agent{}, false
}

// TakesBuilds reports whether the pod can be given a build. A fresh pod with no
// other container need not wait for the kubelet's first probe, which takes seconds.
func TakesBuilds(pod *corev1.Pod) bool {
	agent, running := AgentOf(pod)
	return running && (IsReady(pod) || agent.Restarts == 0 && len(pod.Spec.Containers) == 1)
}

// BuilderStatus is the builder container's status, or zero.
func BuilderStatus(pod *corev1.Pod) corev1.ContainerStatus {
	return statusOf(pod.Status.ContainerStatuses, BuilderContainer)
}

// BuilderSpec is the builder container, or zero.
func BuilderSpec(pod *corev1.Pod) corev1.Container {
	if i := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == BuilderContainer }); i >= 0 {
		return pod.Spec.Containers[i]
	}
	return corev1.Container{}
}

func statusOf(statuses []corev1.ContainerStatus, name string) corev1.ContainerStatus {
	if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == name }); i >= 0 {
		return statuses[i]
	}
	return corev1.ContainerStatus{}
}
