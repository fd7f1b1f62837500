package storagepod

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

const (
	// VolumeLabel is on the PersistentVolume that holds the archives. Its value is the operator's namespace.
	VolumeLabel = v1alpha1.Prefix + "archives-of"
	// namespaceUIDAnnotation tells a claim that went with its namespace from one that an admin deleted to get a new volume.
	namespaceUIDAnnotation = v1alpha1.Prefix + "namespace-uid"
)

// Retain changes a volume so that it outlives the namespace, and can be found again.
func Retain(volume *corev1.PersistentVolume, namespace string, namespaceUID types.UID) {
	volume.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRetain
	metav1.SetMetaDataLabel(&volume.ObjectMeta, VolumeLabel, namespace)
	metav1.SetMetaDataAnnotation(&volume.ObjectMeta, namespaceUIDAnnotation, string(namespaceUID))
}

// IsLeftBehind reports whether a volume was the storage's in an earlier namespace of this name, and nobody has taken it since.
func IsLeftBehind(volume *corev1.PersistentVolume, namespace string, namespaceUID types.UID) bool {
	claim := volume.Spec.ClaimRef
	return volume.DeletionTimestamp == nil && volume.Annotations[namespaceUIDAnnotation] != string(namespaceUID) &&
		(claim == nil || claim.Namespace == namespace && claim.Name == Name)
}

// Reserve changes a volume and a new claim so that they bind to each other.
func Reserve(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) {
	volume.Spec.ClaimRef = &corev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace,
		Name: claim.Name}
	claim.Spec.VolumeName, claim.Spec.StorageClassName = volume.Name, &volume.Spec.StorageClassName
	claim.Spec.AccessModes, claim.Spec.VolumeAttributesClassName = volume.Spec.AccessModes, volume.Spec.VolumeAttributesClassName
	claim.Spec.Resources.Requests[corev1.ResourceStorage] = *volume.Spec.Capacity.Storage()
}
