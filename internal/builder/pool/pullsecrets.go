package pool

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/build"
)

// stockAccount is the ServiceAccount of Fission's own builder pods. Ours do not run as it, since it may read Secrets.
const stockAccount = "fission-builder"

// inherited is what was last read of the accounts, which nothing watches.
type inherited struct {
	secrets []corev1.LocalObjectReference
	read    time.Time
}

// inheritPullSecrets lets our pods pull what Fission's could.
func (p *pass) inheritPullSecrets(ctx context.Context) error {
	if build.IsToolchain(p.key.Name) {
		return nil
	}
	// Builds bring many passes a second. A builder that cannot pull gets one at this interval.
	if time.Since(p.memory.inherited.read) >= unreadyCheck {
		secrets, err := p.pullSecretsOf(ctx, stockAccount)
		if err != nil {
			return err
		}
		if len(secrets) > 0 { // Kubernetes adds those of a pod's own account only if the pod names none
			own, err := p.pullSecretsOf(ctx, "default")
			if err != nil {
				return err
			}
			secrets = append(secrets, own...)
		}
		p.memory.inherited = inherited{secrets, time.Now()}
	}
	p.Builder.AddPullSecrets(p.memory.inherited.secrets)
	return nil
}

func (p *pass) pullSecretsOf(ctx context.Context, name string) ([]corev1.LocalObjectReference, error) {
	account := &corev1.ServiceAccount{}
	if err := p.Live.Get(ctx, client.ObjectKey{Namespace: p.Builder.Namespace, Name: name}, account); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading the pull secrets of ServiceAccount %s: %w", name, err)
	}
	return account.ImagePullSecrets, nil
}
