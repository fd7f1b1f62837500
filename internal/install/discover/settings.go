package discover

import (
	"context"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Signing is how Fission's parts sign their requests.
type Signing struct {
	// Off is set only on evidence: a Deployment of Fission's that is given no key.
	Off bool
	// SecretName is the Secret that holds the keys.
	SecretName string
	// Key is nil while signing is off, or if that Secret has not been seen since the manager started.
	Key, OldKey []byte
}

// KeyIsMissing reports whether Fission signs with a key that is not known.
func (s Signing) KeyIsMissing() bool { return s.SecretName != "" && !s.Off && len(s.Key) == 0 }

// signing follows the first of the Deployments that exists. While the Secret is absent, the last keys stand.
func (f *Finder) signing(ctx context.Context, namespace string, deployments ...*appsv1.Deployment) (Signing, error) {
	const keyVariable = "FISSION_INTERNAL_AUTH_SECRET"
	deployment := &appsv1.Deployment{}
	if first := slices.IndexFunc(deployments, func(d *appsv1.Deployment) bool { return d.UID != "" }); first >= 0 {
		deployment = deployments[first]
	}
	_, key, err := f.valueOf(ctx, namespace, variableOf(deployment, keyVariable+"_OLD"), "oldSecret")
	if err != nil {
		return Signing{}, err
	}
	found, variable := Signing{OldKey: key}, variableOf(deployment, keyVariable)
	if found.SecretName, found.Key, err = f.valueOf(ctx, namespace, variable, "secret"); err != nil {
		return Signing{}, err
	}
	hidesVariables := slices.ContainsFunc(deployment.Spec.Template.Spec.Containers,
		func(c corev1.Container) bool { return len(c.EnvFrom) > 0 })
	switch {
	case len(found.Key) > 0:
	case deployment.UID != "" && variable == nil && !hidesVariables:
		found.Off = true
	default:
		found.Key, found.OldKey = f.lastSigning.Key, f.lastSigning.OldKey
	}
	f.lastSigning = found
	return found, nil
}

// valueOf reads a variable that holds a key. Without the variable, it reads that key of the usual Secret.
func (f *Finder) valueOf(ctx context.Context, namespace string, variable *corev1.EnvVar, key string,
) (secretName string, value []byte, err error) {
	secretName = f.SecretName
	switch {
	case variable == nil:
	case variable.Value != "":
		return secretName, []byte(variable.Value), nil
	case variable.ValueFrom != nil && variable.ValueFrom.SecretKeyRef != nil:
		secretName, key = variable.ValueFrom.SecretKeyRef.Name, variable.ValueFrom.SecretKeyRef.Key
	}
	secret := &corev1.Secret{}
	_, err = exists(ctx, f.Live, namespace, secretName, secret)
	return secretName, secret.Data[key], err
}

// prunedExcept reads the variables of Fission's storage as that does. In every tenancy mode, its pruner knows only these namespaces.
func prunedExcept(storage *appsv1.Deployment) (namespaces []string) {
	if prune := variableOf(storage, "PRUNE_ENABLED"); prune != nil {
		if enabled, err := strconv.ParseBool(prune.Value); err == nil && !enabled {
			return nil
		}
	}
	for _, name := range []string{"FISSION_DEFAULT_NAMESPACE", "FISSION_RESOURCE_NAMESPACES"} {
		if variable := variableOf(storage, name); variable != nil {
			namespaces = append(namespaces, strings.FieldsFunc(variable.Value, func(r rune) bool { return r == ',' })...)
		}
	}
	if len(namespaces) == 0 && storage.UID != "" {
		return []string{metav1.NamespaceDefault}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// variableOf is nil if no container has it. Of a name that is given twice, the last counts.
func variableOf(deployment *appsv1.Deployment, name string) (found *corev1.EnvVar) {
	for _, container := range deployment.Spec.Template.Spec.Containers {
		for _, variable := range container.Env {
			if variable.Name == name {
				found = &variable
			}
		}
	}
	return found
}
