// Package saved keeps, in ConfigMaps of the operator's namespace, what the leader must still know after a restart.
package saved

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Place is where the ConfigMaps are. They have no owner, so they outlive the operator.
type Place struct {
	Namespace string
	Writer    client.Writer
	// Reader must not cache.
	Reader client.Reader
}

// read gives a ConfigMap with no UID if there is none.
func (p Place) read(ctx context.Context, name string) (*corev1.ConfigMap, error) {
	stored := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: name}}
	if err := p.Reader.Get(ctx, client.ObjectKeyFromObject(stored), stored); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading ConfigMap %s: %w", name, err)
	}
	return stored, nil
}

func (p Place) write(ctx context.Context, name string, data map[string]string) error {
	stored, err := p.read(ctx, name)
	if err != nil || maps.Equal(stored.Data, data) {
		return err
	}
	if stored.Data = data; stored.UID == "" {
		err = p.Writer.Create(ctx, stored)
	} else {
		err = p.Writer.Update(ctx, stored)
	}
	if err != nil {
		return fmt.Errorf("writing ConfigMap %s: %w", name, err)
	}
	return nil
}
