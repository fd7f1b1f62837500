package workload

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/digest"
)

// EnvironmentFor describes a Toolchain in the terms that pools are kept by. The result is never stored.
func EnvironmentFor(namespace string, t build.Toolchain, variables map[string]string, policy NamespacePolicy) *fissionv1.Environment {
	builder, pod := corev1.Container{Name: BuilderContainer}, corev1.PodSpec{}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		builder.Env = append(builder.Env, corev1.EnvVar{Name: name, Value: variables[name]})
	}
	for i, folder := range t.Folders {
		name := fmt.Sprintf("folder-%d", i)
		builder.VolumeMounts = append(builder.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: folder})
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	}
	if t.User != nil && !policy.AssignsUsers {
		builder.SecurityContext = &corev1.SecurityContext{RunAsUser: t.User, RunAsGroup: t.Group}
	}
	for _, name := range t.PullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	if pod.Containers = []corev1.Container{builder}; t.Architecture != "" {
		pod.NodeSelector = map[string]string{corev1.LabelArchStable: t.Architecture}
	}
	encoded, _ := json.Marshal(pod) // an API type always encodes
	env := &fissionv1.Environment{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: t.Name(), UID: types.UID(digest.Of(namespace, t.Name())), ResourceVersion: digest.Of(string(encoded))[:6],
			Annotations: map[string]string{v1alpha1.MinBuildersAnnotation: "0", v1alpha1.IdleTimeoutAnnotation: ToolchainIdle.String()},
		},
		Spec: fissionv1.EnvironmentSpec{Builder: fissionv1.Builder{Image: t.Image, PodSpec: &runtime.RawExtension{Raw: encoded}}},
	}
	if t.SingleUse { // a spare would rarely be used
		env.Annotations[v1alpha1.IsolationAnnotation], env.Annotations[v1alpha1.IdleTimeoutAnnotation] = "pod", "1s"
	} else { // a second pod would compile for a minute what the first has cached, and a build there takes seconds
		env.Annotations[v1alpha1.MaxBuildersAnnotation] = "1"
	}
	return env
}

// ToolchainIdle is how long a shared pod, with its caches, waits for the next function.
const ToolchainIdle = 5 * time.Minute
