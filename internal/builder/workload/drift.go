package workload

import (
	"maps"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const restartAnnotation = "kubectl.kubernetes.io/restartedAt"

// SingletonDeployment keeps one pod, and carries the marks that RepairDeployment reads.
// It never runs two templates at once, which a tight quota or a ReadWriteOnce volume would block.
func SingletonDeployment(object metav1.ObjectMeta, selector map[string]string, template corev1.PodTemplateSpec) *appsv1.Deployment {
	hash := hashOf(template)
	metav1.SetMetaDataAnnotation(&template.ObjectMeta, templateAnnotation, hash)
	metav1.SetMetaDataAnnotation(&object, templateAnnotation, hash)
	metav1.SetMetaDataAnnotation(&object, generationAnnotation, "1")
	return &appsv1.Deployment{ObjectMeta: object, Spec: appsv1.DeploymentSpec{
		Replicas:             new(int32(1)),
		RevisionHistoryLimit: new(int32(1)),
		Strategy:             appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType},
		Selector:             &metav1.LabelSelector{MatchLabels: selector},
		Template:             template,
	}}
}

// RepairDeployment changes live towards desired, and reports whether it needs a write.
//
// Defaults and webhooks change what we write, so the specs cannot be compared.
// Instead each write notes the generation that it will produce, and any other
// generation is somebody's edit.
func RepairDeployment(live, desired *appsv1.Deployment) (changed bool) {
	before := live.DeepCopy()
	edited := live.Annotations[generationAnnotation] != strconv.FormatInt(live.Generation, 10)
	outdated := IsOutdated(live, desired)
	resized := *live.Spec.Replicas != *desired.Spec.Replicas
	repairMeta(&live.ObjectMeta, &desired.ObjectMeta)
	live.Annotations[generationAnnotation] = before.Annotations[generationAnnotation]
	if !edited && !outdated {
		if resized {
			resize(live, desired)
		}
		return !equality.Semantic.DeepEqual(before.ObjectMeta, live.ObjectMeta)
	}
	live.Spec = *desired.Spec.DeepCopy()
	if at, restarted := before.Spec.Template.Annotations[restartAnnotation]; restarted {
		live.Spec.Template.Annotations[restartAnnotation] = at
	}
	// A Deployment's generation moves with its annotations too, so this always holds.
	live.Annotations[generationAnnotation] = strconv.FormatInt(live.Generation+1, 10)
	return true
}

// resize changes only the number of pods, and says so, since the pods that exist stay valid.
func resize(live, desired *appsv1.Deployment) {
	next := strconv.FormatInt(live.Generation+1, 10)
	live.Spec.Replicas, live.Annotations[generationAnnotation] = desired.Spec.Replicas, next
	if live.Status.ObservedGeneration == live.Generation || isResizing(live) {
		live.Annotations[resizedAnnotation] = next
	}
}

// isResizing reports whether all that the Deployment has not acted on yet is a new number of pods.
func isResizing(deployment *appsv1.Deployment) bool {
	return deployment.Annotations[resizedAnnotation] == strconv.FormatInt(deployment.Generation, 10)
}

// IsOutdated reports whether the operator now wants another pod template than it last wrote.
func IsOutdated(live, desired *appsv1.Deployment) bool {
	return live.Annotations[templateAnnotation] != desired.Annotations[templateAnnotation]
}

// RepairService changes live towards desired, and reports whether it needs a write.
func RepairService(live, desired *corev1.Service) (changed bool) {
	before := live.DeepCopy()
	repairMeta(&live.ObjectMeta, &desired.ObjectMeta)
	live.Spec.Type, live.Spec.Selector, live.Spec.Ports = desired.Spec.Type, desired.Spec.Selector, desired.Spec.Ports
	live.Spec.ExternalIPs, live.Spec.ExternalName = nil, ""
	return !equality.Semantic.DeepEqual(before, live)
}

// repairMeta keeps the labels and annotations that others added.
func repairMeta(live, desired *metav1.ObjectMeta) {
	live.Labels, live.Annotations = withAll(live.Labels, desired.Labels), withAll(live.Annotations, desired.Annotations)
	live.OwnerReferences = desired.OwnerReferences
}

func withAll(base, top map[string]string) map[string]string {
	if base == nil {
		return maps.Clone(top)
	}
	maps.Copy(base, top)
	return base
}
