package workload

import (
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

var imageDigest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// Tag is the builder image and the pod's pull secrets. movable is false for an image that no registry can change.
func (b *Builder) Tag() (image string, pullSecrets []string, movable bool) {
	builder := b.pod.Containers[0]
	for _, secret := range b.pod.ImagePullSecrets {
		pullSecrets = append(pullSecrets, secret.Name)
	}
	return builder.Image, pullSecrets, !strings.Contains(builder.Image, "@") && builder.ImagePullPolicy != corev1.PullNever
}

// PinnedIn is the digest to which a Deployment has pinned this builder's tag, or empty.
func (b *Builder) PinnedIn(deployment *appsv1.Deployment) string {
	image := BuilderSpec(&corev1.Pod{Spec: deployment.Spec.Template.Spec}).Image
	digest, sameTag := strings.CutPrefix(image, b.pod.Containers[0].Image+"@")
	if !sameTag || deployment.Namespace != b.Namespace {
		return ""
	}
	return imageDigest.FindString(digest)
}

// Pinned is the digest that new pods run, or empty while they go by the tag.
func (b *Builder) Pinned() string { return PinnedDigest(&corev1.Pod{Spec: *b.pod}) }

// PinnedDigest is the digest by which a pod names its builder image, or empty.
func PinnedDigest(pod *corev1.Pod) string {
	_, digest, _ := strings.Cut(BuilderSpec(pod).Image, "@")
	return digest
}

// Pin makes the pods run one digest of the tag, whatever a node has cached under its name.
func (b *Builder) Pin(digest string) {
	b.pod.Containers[0].Image += "@" + digest
}
