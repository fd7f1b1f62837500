package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// AddPullSecrets gives the pods further ones, after their own.
func (b *Builder) AddPullSecrets(secrets []corev1.LocalObjectReference) {
	for _, secret := range secrets {
		if !slices.Contains(b.pod.ImagePullSecrets, secret) {
			b.pod.ImagePullSecrets = append(b.pod.ImagePullSecrets, secret)
		}
	}
}
