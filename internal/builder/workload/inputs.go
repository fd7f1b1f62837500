package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/digest"
)

// inputsAnnotation is on a pod that names Secrets or ConfigMaps. A new value replaces the pod,
// because its variables never follow a change, and its files only after a while.
const inputsAnnotation = v1alpha1.Prefix + "inputs"

// mostInputs bounds the reads that each build costs. A builder with more is not followed, and its results are not reused.
const mostInputs = 32

// Inputs lists what the pods name. The caller reads the contents, and calls SetInputs.
func (b *Builder) Inputs() build.PodInputs {
	references := referencesOf(b.pod)
	if len(references) > mostInputs {
		references = nil
	}
	return build.PodInputs{Namespace: b.Namespace, References: references}
}

// SetInputs makes the pods of other contents outdated.
func (b *Builder) SetInputs(inputs build.PodInputs) {
	if inputs.Digest != "" {
		b.annotations[inputsAnnotation] = inputs.Digest
	}
}

// HasInputs reports whether a pod was started with the present contents.
func (b *Builder) HasInputs(pod *corev1.Pod) bool {
	return pod.Annotations[inputsAnnotation] == b.annotations[inputsAnnotation]
}

// ShapeOf identifies all that a pod was started with. It is empty if a build there can read things that we cannot follow.
func (b *Builder) ShapeOf(pod *corev1.Pod) string {
	changesUnseen := func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil || v.NFS != nil || v.CSI != nil || v.Image != nil || v.Ephemeral != nil
	}
	if slices.ContainsFunc(b.pod.Volumes, changesUnseen) || len(referencesOf(b.pod)) > mostInputs {
		return ""
	}
	agent, _ := AgentOf(pod)
	return digest.Of(pod.Annotations[templateAnnotation], agent.Architecture)
}

func referencesOf(pod *corev1.PodSpec) (found []build.Reference) {
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		found = append(found, containerReferences(&container)...)
	}
	for _, volume := range pod.Volumes {
		found = append(found, volumeReferences(&volume)...)
	}
	seen := map[build.Reference]bool{}
	return slices.DeleteFunc(found, func(reference build.Reference) bool {
		repeated := seen[reference]
		seen[reference] = true
		return repeated || reference.Name == ""
	})
}

func containerReferences(container *corev1.Container) (found []build.Reference) {
	for _, from := range container.EnvFrom {
		if from.SecretRef != nil {
			found = append(found, build.Reference{Secret: true, Name: from.SecretRef.Name})
		}
		if from.ConfigMapRef != nil {
			found = append(found, build.Reference{Name: from.ConfigMapRef.Name})
		}
	}
	for _, variable := range container.Env {
		if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil {
			found = append(found, build.Reference{Secret: true, Name: from.SecretKeyRef.Name})
		} else if from != nil && from.ConfigMapKeyRef != nil {
			found = append(found, build.Reference{Name: from.ConfigMapKeyRef.Name})
		}
	}
	return found
}

func volumeReferences(volume *corev1.Volume) (found []build.Reference) {
	switch {
	case volume.Secret != nil:
		return []build.Reference{{Secret: true, Name: volume.Secret.SecretName}}
	case volume.ConfigMap != nil:
		return []build.Reference{{Name: volume.ConfigMap.Name}}
	case volume.Projected == nil:
		return nil
	}
	for _, source := range volume.Projected.Sources {
		if source.Secret != nil {
			found = append(found, build.Reference{Secret: true, Name: source.Secret.Name})
		}
		if source.ConfigMap != nil {
			found = append(found, build.Reference{Name: source.ConfigMap.Name})
		}
	}
	return found
}
