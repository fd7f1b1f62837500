package controllers

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/agent/identity"
)

const (
	// IdentitySecret holds the manager's key.
	IdentitySecret = "builder-manager-identity"
	identityKey    = "identity.pem"
)

// LoadIdentity gives the key by which agents know the manager. Replicas and releases share it, so the first one makes it.
func LoadIdentity(ctx context.Context, live client.Reader, writer client.Writer, namespace string) (identity.Identity, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: IdentitySecret}}
	key := client.ObjectKeyFromObject(secret)
	err := live.Get(ctx, key, secret)
	if apierrors.IsNotFound(err) {
		var generated []byte
		if generated, err = identity.Generate(); err != nil {
			return identity.Identity{}, err
		}
		secret.Data, secret.Immutable = map[string][]byte{identityKey: generated}, new(true)
		if err = writer.Create(ctx, secret); apierrors.IsAlreadyExists(err) {
			err = live.Get(ctx, key, secret)
		}
	}
	if err != nil {
		return identity.Identity{}, err
	}
	return identity.Load(secret.Data[identityKey])
}
