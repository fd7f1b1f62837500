package storagepod

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// MovedAnnotation is on the claim, and identifies the bucket that has all its archives.
const MovedAnnotation = v1alpha1.Prefix + "moved-to"

const (
	defaultEndpoint = "https://s3.amazonaws.com"
	defaultReplicas = 2
	caBundleName    = "builder-manager-ca-bundle"
	caBundleDir     = "/etc/builder-manager/ca"
)

// Location identifies the bucket and its folder. It is empty without S3.
func Location(s3 *v1alpha1.S3Spec) string {
	if s3 == nil {
		return ""
	}
	return storage.Location(cmp.Or(s3.Endpoint, defaultEndpoint), s3.Bucket, s3.Prefix)
}

// mountsClaim is true on S3 only while the claim has archives to give.
func (s *Spec) mountsClaim() bool {
	if s.Volume.S3 != nil {
		return s.Moving
	}
	return !s.Volume.Ephemeral
}

func (s *Spec) addBucket(pod *corev1.PodSpec) {
	s3, container := s.Volume.S3, &pod.Containers[0]
	container.Args = append(container.Args,
		"--s3-endpoint="+cmp.Or(s3.Endpoint, defaultEndpoint), "--s3-region="+s3.Region, "--s3-bucket="+s3.Bucket, "--s3-prefix="+s3.Prefix)
	for _, key := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"} {
		container.Env = append(container.Env, corev1.EnvVar{Name: key, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: s3.SecretName}, Key: key, Optional: new(key == "AWS_SESSION_TOKEN"),
		}}})
	}
	for _, name := range slices.Sorted(maps.Keys(s.ProxyEnv)) {
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: s.ProxyEnv[name]})
	}
	container.Env = append(container.Env, corev1.EnvVar{Name: "SSL_CERT_DIR", Value: caBundleDir})
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: caBundleName, MountPath: caBundleDir, ReadOnly: true})
	pod.Volumes = append(pod.Volumes,
		corev1.Volume{Name: caBundleName, VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: caBundleName}, Optional: new(true),
		}}})
}

// replicate is for pods that share nothing but the bucket.
func (s *Spec) replicate(deployment *appsv1.Deployment) {
	deployment.Spec.Replicas = new(cmp.Or(s.Volume.S3.Replicas, defaultReplicas))
	deployment.Spec.Strategy = appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType}
}
