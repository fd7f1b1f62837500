package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/buildermgr/builder-manager/internal/build"
)

// podSecurity has Kubernetes' own checks. Making it fails only for a list of checks that is malformed.
var podSecurity, _ = policy.NewEvaluator(policy.DefaultChecks(), nil)

type findings []string

func (f *findings) addIf(found bool, format string, args ...any) {
	if found {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

// forbidden lists the settings of the final pod that would give build code the node, the API server or storage.
func (s *Settings) forbidden(pod *corev1.PodSpec) []string {
	var f findings
	baseline := psa.LevelVersion{Level: psa.LevelBaseline, Version: psa.LatestVersion()}
	for _, result := range podSecurity.EvaluatePod(baseline, &metav1.ObjectMeta{}, pod) {
		f.addIf(!result.Allowed, "%s (%s)", result.ForbiddenReason, result.ForbiddenDetail)
	}
	// The rest is what the baseline level allows, and a builder does not need.
	f.addIf(pod.ServiceAccountName != "" || pod.DeprecatedServiceAccount != "", "serviceAccountName")
	f.addIf(len(pod.EphemeralContainers) > 0, "ephemeralContainers")
	references := referencesOf(pod)
	for _, volume := range pod.Volumes {
		f.volume(volume)
		if volume.CSI != nil && volume.CSI.NodePublishSecretRef != nil {
			references = append(references, build.Reference{Secret: true, Name: volume.CSI.NodePublishSecretRef.Name})
		}
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		f.container(container)
	}
	for _, named := range references {
		f.addIf(named.Secret && s.HoldsKey(named.Name), "the Secret %q, which holds a signing key or push credentials", named.Name)
	}
	return f
}

func (f *findings) container(container corev1.Container) {
	security := cmp.Or(container.SecurityContext, &corev1.SecurityContext{})
	f.addIf(*cmp.Or(security.AllowPrivilegeEscalation, new(false)), "allowPrivilegeEscalation in container %q", container.Name)
	for _, capability := range cmp.Or(security.Capabilities, &corev1.Capabilities{}).Add {
		f.addIf(capability != "NET_BIND_SERVICE", "the capability %s in container %q", capability, container.Name)
	}
}

// volume allows the listed kinds only, so that a kind added to Kubernetes later is refused.
func (f *findings) volume(volume corev1.Volume) {
	other := volume.VolumeSource
	other.EmptyDir, other.ConfigMap, other.Secret, other.DownwardAPI, other.Projected = nil, nil, nil, nil, nil
	other.PersistentVolumeClaim, other.Ephemeral, other.CSI, other.Image, other.NFS, other.HostPath = nil, nil, nil, nil, nil, nil
	f.addIf(other != corev1.VolumeSource{}, "the kind of volume %q", volume.Name)
	if claim := volume.PersistentVolumeClaim; claim != nil {
		f.addIf(strings.HasPrefix(claim.ClaimName, "builder-manager-storage"), "the claim %q, which holds archives", claim.ClaimName)
	}
	for _, source := range cmp.Or(volume.Projected, &corev1.ProjectedVolumeSource{}).Sources {
		f.addIf(source.ServiceAccountToken != nil || source.PodCertificate != nil, "the API credential in volume %q", volume.Name)
	}
}
