package run

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/options"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

const (
	mostInputBytes = 2 << 20
	// longestVariable is below the 128 KiB that Linux allows one string of an exec.
	longestVariable = 120 << 10
)

// InputObstacle says why a build cannot have its Secrets and ConfigMaps yet, or is zero.
func (r *Runner) InputObstacle(ctx context.Context, namespace string, inputs []options.Input) cause.Cause {
	_, err := r.loadInputs(ctx, namespace, inputs)
	if f, ok := errors.AsType[*cause.Error](err); ok && f.Transient {
		return f.Cause
	}
	return cause.Cause{} // an input that can never work fails the run instead
}

func (r *Runner) loadInputs(ctx context.Context, namespace string, inputs []options.Input) (loaded []protocol.Input, err error) {
	total, givenBy := 0, map[string]options.Input{}
	for _, input := range inputs {
		data, err := r.readInput(ctx, types.NamespacedName{Namespace: namespace, Name: input.Name}, input)
		if err != nil {
			return nil, err
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			item, err := inputItem(input, key, data[key])
			if err != nil {
				return nil, err
			}
			target := item.Variable + "/" + item.File
			if other, taken := givenBy[target]; taken && other != input {
				return nil, cause.Errorf(v1alpha1.BuildInputInvalidReason, "Both %s and %s have the key %q. Keep it in one.", other, input, key)
			}
			if total += len(key) + len(item.Value); total > mostInputBytes {
				return nil, cause.Errorf(v1alpha1.BuildInputInvalidReason, "The build's Secrets and ConfigMaps hold more than the limit of 2 MiB.")
			}
			givenBy[target], loaded = input, append(loaded, item)
		}
	}
	return loaded, nil
}

func inputItem(input options.Input, key string, value []byte) (protocol.Input, error) {
	if input.AsFiles {
		return protocol.Input{File: path.Join(input.Folder, key), Value: value, Secret: input.Secret}, nil
	}
	if len(value) > longestVariable || slices.Contains(value, 0) || key == "SRC_PKG" || key == "DEPLOY_PKG" {
		return protocol.Input{}, cause.Errorf(v1alpha1.BuildInputInvalidReason,
			"The key %q of %s is binary, too long or reserved, and cannot be a variable. Give it as a file with %s.",
			key, input, v1alpha1.BuildFilesAnnotation)
	}
	// A token saved from a file ends in a line break, which no header or URL can carry.
	if line := strings.TrimRight(string(value), "\r\n"); !strings.Contains(line, "\n") {
		value = []byte(line)
	}
	return protocol.Input{Variable: key, Value: value, Secret: input.Secret}, nil
}

func (r *Runner) readInput(ctx context.Context, key types.NamespacedName, input options.Input) (map[string][]byte, error) {
	if !input.Secret {
		configMap := &corev1.ConfigMap{}
		if err := r.Live.Get(ctx, key, configMap); err != nil {
			return nil, cause.Transient(v1alpha1.BuildInputMissingReason, "Waiting for ConfigMap %q in namespace %q: %v", key.Name, key.Namespace,
				err)
		}
		data := map[string][]byte{}
		maps.Copy(data, configMap.BinaryData)
		for name, value := range configMap.Data {
			data[name] = []byte(value)
		}
		return data, nil
	}
	secret := &corev1.Secret{}
	if err := r.Live.Get(ctx, key, secret); err != nil && !apierrors.IsNotFound(err) {
		return nil, cause.Transient(v1alpha1.BuildInputMissingReason, "Secret %q cannot be read: %v", key.Name, err)
	}
	// One message for absent and unlabelled, so that it does not tell which Secrets exist.
	if allowed, _ := spelling.Bool(secret.Labels[v1alpha1.BuildInputLabel]); !allowed {
		return nil, cause.Transient(v1alpha1.BuildInputMissingReason, "Waiting for a Secret %q in namespace %q with the label %s=true.",
			key.Name, key.Namespace, v1alpha1.BuildInputLabel)
	}
	if secret.Type == corev1.SecretTypeServiceAccountToken || r.Builders.HoldsKey(key.Name) {
		return nil, cause.Errorf(v1alpha1.BuildInputInvalidReason, "Secret %q holds an API token or a signing key, which no build may have.",
			key.Name)
	}
	return secret.Data, nil
}
