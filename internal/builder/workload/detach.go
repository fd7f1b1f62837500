package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Detach takes a pod out of its ReplicaSet, so that it goes when the operator says and not when the Deployment changes.
// It keeps the labels by which the Service and network policies know it.
func (s *Settings) Detach(pod *corev1.Pod) {
	env, _ := EnvironmentOf(pod)
	delete(pod.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	pod.OwnerReferences = s.Owners(env, types.UID(pod.Labels[EnvUIDLabel]), pod.Namespace)
}

// IsDetached reports whether no ReplicaSet counts the pod.
func IsDetached(pod *corev1.Pod) bool {
	return pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] == "" || pod.Labels[PoolLabel] == string(Claimed)
}
