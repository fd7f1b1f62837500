package workload

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

const (
	// retiredAnnotation is when a pod stopped being given builds.
	retiredAnnotation = v1alpha1.Prefix + "retired-at"
	// lastImageAnnotation is the image, by digest, that a Deployment's pods ran before it was scaled to zero.
	lastImageAnnotation = v1alpha1.Prefix + "last-image"
	// retireFor lets a build that was just placed show, and the ReplicaSet see which pods to take.
	retireFor = 2 * time.Second
)

// Shrinking is one step towards a smaller pool.
type Shrinking struct {
	// Retired are the idle pods that go, and that must be given no build.
	Retired []*corev1.Pod
	// Replicas is the number that the Deployment may have now.
	Replicas int32
}

// Shrink plans how a Deployment gets to size without losing a busy pod. A ReplicaSet chooses
// the pods that it deletes, so idle ones are first marked as its cheapest, and only later counted out.
func Shrink(live *appsv1.Deployment, pods []*corev1.Pod, size int32, busy func(*corev1.Pod) bool, now time.Time) Shrinking {
	step := Shrinking{Replicas: max(size, *live.Spec.Replicas)}
	if size >= *live.Spec.Replicas || !HasSettled(live) {
		return step
	}
	idle := slices.DeleteFunc(slices.Clone(pods), busy)
	rank := func(pod *corev1.Pod) int {
		return slices.Index([]bool{!TakesBuilds(pod), !RetiredAt(pod).IsZero(), true}, true)
	}
	slices.SortFunc(idle, func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a.Name, b.Name))
	})
	step.Retired = idle[:max(0, min(len(idle), len(pods)-int(size)))]
	for _, pod := range pods {
		retired, at := slices.Contains(step.Retired, pod), RetiredAt(pod)
		// Whatever the marks say, a ReplicaSet takes an unready pod before a ready one.
		if retired && (at.IsZero() || now.Sub(at) < retireFor) || !retired && (!at.IsZero() || TakesBuilds(pod) && !IsReady(pod)) {
			return step
		}
	}
	step.Replicas = min(step.Replicas, max(size, int32(len(pods)-len(step.Retired))))
	return step
}

// HasSettled reports whether the Deployment has acted on its spec, and has pods of one template only.
func HasSettled(deployment *appsv1.Deployment) bool {
	return deployment.Status.ObservedGeneration == deployment.Generation && deployment.Status.UpdatedReplicas >= deployment.Status.Replicas
}

// RetiredAt is zero for a pod that is not marked to go.
func RetiredAt(pod *corev1.Pod) time.Time {
	at, _ := time.Parse(time.RFC3339Nano, pod.Annotations[retiredAnnotation])
	return at
}

// MarkRetired marks a pod to go, or with the zero time takes that back.
func MarkRetired(pod *corev1.Pod, at time.Time) {
	if at.IsZero() {
		delete(pod.Annotations, retiredAnnotation)
		delete(pod.Annotations, corev1.PodDeletionCost)
		return
	}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, retiredAnnotation, at.UTC().Format(time.RFC3339Nano))
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, corev1.PodDeletionCost, "-2000000000")
}

// NoteLastImage keeps on a Deployment what its pods ran, so that it is known while there are none.
func NoteLastImage(deployment *appsv1.Deployment, image string) {
	metav1.SetMetaDataAnnotation(&deployment.ObjectMeta, lastImageAnnotation, image)
}

// LastImage is what NoteLastImage kept, or empty.
func LastImage(deployment *appsv1.Deployment) string {
	return deployment.Annotations[lastImageAnnotation]
}
