package workload

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// stockSidecar is the container that Fission adds and we do not. Settings written for it are dropped.
const stockSidecar = "fetcher"

// overlay sets on base whatever top has set. Decoding onto an existing value merges objects and maps field by field.
func overlay[T corev1.Container | corev1.PodSpec](base *T, top T) error {
	encoded, err := json.Marshal(top)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, base)
}

// mergeContainer follows Fission: scalars override, objects merge, and lists are appended.
func mergeContainer(base *corev1.Container, top corev1.Container) error {
	old := *base.DeepCopy()
	base.Command, base.Args, base.Env, base.EnvFrom, base.Ports, base.VolumeMounts, base.VolumeDevices = nil, nil, nil, nil, nil, nil, nil
	if err := overlay(base, top); err != nil {
		return err
	}
	base.Command = append(old.Command, top.Command...)
	base.Args = append(old.Args, top.Args...)
	base.Env = append(old.Env, top.Env...)
	base.EnvFrom = append(old.EnvFrom, top.EnvFrom...)
	base.Ports = append(old.Ports, top.Ports...)
	base.VolumeMounts = append(old.VolumeMounts, top.VolumeMounts...)
	base.VolumeDevices = append(old.VolumeDevices, top.VolumeDevices...)
	base.ResizePolicy = append(old.ResizePolicy, top.ResizePolicy...)
	base.Resources.Claims = append(old.Resources.Claims, top.Resources.Claims...)
	if before, added := capabilitiesOf(old), capabilitiesOf(top); before != nil && added != nil {
		base.SecurityContext.Capabilities = &corev1.Capabilities{Add: append(before.Add, added.Add...), Drop: append(before.Drop, added.Drop...)}
	}
	if name, found := repeated(base.Env, func(v corev1.EnvVar) string { return v.Name }); found {
		return fmt.Errorf("container %q sets the variable %s twice", base.Name, name)
	}
	return nil
}

func capabilitiesOf(container corev1.Container) *corev1.Capabilities {
	if container.SecurityContext == nil {
		return nil
	}
	return container.SecurityContext.Capabilities
}

func mergeContainers(base, top []corev1.Container) ([]corev1.Container, error) {
	for _, container := range top {
		if container.Name == stockSidecar {
			continue
		}
		index := slices.IndexFunc(base, func(c corev1.Container) bool { return c.Name == container.Name })
		if index < 0 {
			index, base = len(base), append(base, corev1.Container{})
		}
		if err := mergeContainer(&base[index], container); err != nil {
			return nil, err
		}
	}
	return base, nil
}

// mergePod follows Fission, and also honours the fields that Fission ignores.
func mergePod(base *corev1.PodSpec, top *corev1.PodSpec) (err error) {
	if top == nil {
		return nil
	}
	old := *base.DeepCopy()
	if top.SecurityContext != nil {
		base.SecurityContext = nil
	}
	if top.Affinity != nil {
		base.Affinity = nil
	}
	base.Containers, base.InitContainers, base.Volumes, base.ImagePullSecrets = nil, nil, nil, nil
	base.Tolerations, base.HostAliases, base.TopologySpreadConstraints = nil, nil, nil
	if err := overlay(base, *top); err != nil {
		return err
	}
	maps.Copy(base.NodeSelector, old.NodeSelector) // the admin's keys win
	base.Volumes = append(old.Volumes, base.Volumes...)
	base.ImagePullSecrets = append(old.ImagePullSecrets, base.ImagePullSecrets...)
	base.Tolerations = append(old.Tolerations, base.Tolerations...)
	base.HostAliases = append(old.HostAliases, base.HostAliases...)
	base.TopologySpreadConstraints = append(old.TopologySpreadConstraints, base.TopologySpreadConstraints...)
	if base.InitContainers, err = mergeContainers(old.InitContainers, top.InitContainers); err != nil {
		return err
	}
	base.Containers, err = mergeContainers(old.Containers, top.Containers)
	return err
}

func repeated[T any](items []T, nameOf func(T) string) (name string, found bool) {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		if name = nameOf(item); seen[name] {
			return name, true
		}
		seen[name] = true
	}
	return "", false
}
