package pool

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/digest"
)

// ReadInputs fills in the digest of what a builder's Secrets and ConfigMaps hold now. An absent one counts as empty.
func ReadInputs(ctx context.Context, live client.Reader, inputs build.PodInputs) (build.PodInputs, error) {
	inputs.Digest = ""
	for _, reference := range inputs.References {
		secret, configMap := &corev1.Secret{}, &corev1.ConfigMap{}
		into := client.Object(configMap)
		if reference.Secret {
			into = secret
		}
		key := types.NamespacedName{Namespace: inputs.Namespace, Name: reference.Name}
		if err := live.Get(ctx, key, into); client.IgnoreNotFound(err) != nil {
			return inputs, err
		}
		content, err := json.Marshal(struct {
			Secret, Binary map[string][]byte
			Text           map[string]string
		}{secret.Data, configMap.BinaryData, configMap.Data})
		if err != nil {
			return inputs, err
		}
		// The digest is shown on pods. The Secret's UID keeps their readers from testing guesses of its values.
		inputs.Digest = digest.Of(inputs.Digest, string(secret.UID), string(content))
	}
	return inputs, nil
}
