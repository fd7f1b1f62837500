package workload

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/internal/digest"
)

const (
	cacheVolume = "buildermgr-cache"
	cacheDir    = "/.buildermgr-cache"
	// cacheGroup makes the volume writable for whichever user the image has.
	cacheGroup = 65532
)

// CacheClaim is the volume for the dependency caches, or nil. It outlives a change of the builder,
// and other settings of its own give another claim. Isolated builds share nothing, so they have none.
func (b *Builder) CacheClaim() *corev1.PersistentVolumeClaim {
	if b.cache.Bytes == 0 || b.MainPool != Shared {
		return nil
	}
	size := resource.NewQuantity(b.cache.Bytes, resource.BinarySI)
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: b.Namespace, OwnerReferences: b.owners,
			Name: Shorten(b.env.Name, 200) + "-cache-" + digest.Of(string(b.env.UID), size.String(), b.cache.Class,
				string(b.cache.Access))[:8],
			Labels:      map[string]string{OwnerLabel: OwnerValue, EnvUIDLabel: string(b.env.UID)},
			Annotations: map[string]string{environmentAnnotation: b.annotations[environmentAnnotation]},
		},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{b.cache.Access},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: *size}},
		},
	}
	if b.cache.Class != "" {
		claim.Spec.StorageClassName = new(b.cache.Class)
	}
	return claim
}

func (b *Builder) addCache(pod *corev1.PodSpec) {
	claim := b.CacheClaim()
	if claim == nil {
		return
	}
	builder := &pod.Containers[0]
	builder.Args = append(builder.Args, "--cache", cacheDir, "--cache-size", strconv.FormatInt(b.cache.Bytes, 10))
	builder.VolumeMounts = append(builder.VolumeMounts, corev1.VolumeMount{Name: cacheVolume, MountPath: cacheDir})
	pod.Volumes = append(pod.Volumes, corev1.Volume{
		Name: cacheVolume, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{
			ClaimName: claim.Name,
		}},
	})
	setDefault(&pod.SecurityContext.FSGroupChangePolicy, corev1.FSGroupChangeOnRootMismatch)
	if !b.policy.AssignsUsers {
		setDefault(&pod.SecurityContext.FSGroup, cacheGroup)
	}
	if b.cache.Access == corev1.ReadWriteMany {
		return
	}
	// The volume attaches to one node, so the pods follow each other, also from an old builder to its successor.
	setDefault(&pod.Affinity, corev1.Affinity{})
	setDefault(&pod.Affinity.PodAffinity, corev1.PodAffinity{})
	required := &pod.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	*required = append(*required, corev1.PodAffinityTerm{
		TopologyKey:   corev1.LabelHostname,
		LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{EnvUIDLabel: string(b.env.UID), PoolLabel: string(Shared)}},
	})
}
