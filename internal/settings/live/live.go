// Package live lays the BuilderManager's settings over the manager's variables, and restarts the manager when they change.
//
// A restart gives every part the new values at once, with no locks, and builds outlive a manager anyway.
package live

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// SecretName is the optional Secret, in the operator's namespace, for the settings that hold a password.
const SecretName = "builder-manager-secret-settings"

// variables are values by the names of their variables.
type variables map[string]string

// Settings knows the settings with which this process started.
type Settings struct {
	// Reader must not cache.
	Reader    client.Reader
	Namespace string
	// Environ holds the variables of the pod.
	Environ []string
	// LastValid gives the settings that stand in while the BuilderManager's are wrong or missing.
	LastValid func(context.Context) (v1alpha1.Settings, error)
	Restart   func()

	inForce variables
}

// Verdict is what Check has found.
type Verdict struct {
	// Restarting says that this process has outdated settings, and must not act any more.
	Restarting bool
	// Refused says why the last valid settings stand in for the BuilderManager's.
	Refused error
	// Ignored names the keys of the Secret that are no secret settings.
	Ignored []string
}

// Apply puts the settings into the process's variables, where libraries find those for the proxy and for tracing.
func (s *Settings) Apply(ctx context.Context) (config.Config, error) {
	spec, err := s.written(ctx)
	if err != nil {
		return config.Config{}, err
	}
	if s.inForce, _, err = s.resolve(ctx, spec); err != nil {
		return config.Config{}, err
	}
	for name, value := range s.inForce {
		if err := os.Setenv(name, value); err != nil {
			return config.Config{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	return s.load(s.inForce)
}

// Check restarts the manager if the settings in force are no longer the right ones.
func (s *Settings) Check(ctx context.Context, spec v1alpha1.Settings) (Verdict, error) {
	wanted, verdict, err := s.resolve(ctx, spec)
	if verdict.Restarting = err == nil && !maps.Equal(wanted, s.inForce); verdict.Restarting {
		s.Restart()
	}
	return verdict, err
}

// FollowUntil keeps checking for a replica that does not lead, since it serves the Git webhook too.
func (s *Settings) FollowUntil(ctx context.Context, elected <-chan struct{}) {
	const every = 10 * time.Second
	for {
		select {
		case <-ctx.Done():
			return
		case <-elected:
			return
		case <-time.After(every):
		}
		spec, err := s.written(ctx)
		if err == nil {
			_, err = s.Check(ctx, spec)
		}
		if err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Could not check the settings")
		}
	}
}

func (s *Settings) written(ctx context.Context) (v1alpha1.Settings, error) {
	manager := &v1alpha1.BuilderManager{}
	err := s.Reader.Get(ctx, types.NamespacedName{Name: v1alpha1.BuilderManagerName}, manager)
	switch {
	case apierrors.IsNotFound(err) || manager.Unreadable != "":
		return s.LastValid(ctx)
	case err != nil:
		return v1alpha1.Settings{}, fmt.Errorf("reading the BuilderManager: %w", err)
	}
	return manager.Spec.Settings, nil
}

func (s *Settings) resolve(ctx context.Context, spec v1alpha1.Settings) (wanted variables, verdict Verdict, err error) {
	secret := &corev1.Secret{}
	if err := s.Reader.Get(ctx, types.NamespacedName{Namespace: s.Namespace, Name: SecretName}, secret); client.IgnoreNotFound(err) != nil {
		return nil, verdict, fmt.Errorf("reading Secret %s: %w", SecretName, err)
	}
	if wanted, verdict.Refused = s.validate(spec); verdict.Refused != nil {
		if spec, err = s.LastValid(ctx); err != nil {
			return nil, verdict, err
		}
		if wanted, err = s.validate(spec); err != nil {
			return nil, verdict, verdict.Refused
		}
	}
	secrets, ignored := fromSecret(secret)
	maps.Copy(wanted, secrets)
	verdict.Ignored = ignored
	return wanted, verdict, nil
}

func (s *Settings) validate(spec v1alpha1.Settings) (variables, error) {
	wanted, err := fromFields(spec)
	if err != nil {
		return nil, err
	}
	if _, err := s.load(wanted); err != nil {
		return nil, namingFields(err)
	}
	return wanted, nil
}

func (s *Settings) load(overrides variables) (config.Config, error) {
	all := variables{}
	for _, entry := range s.Environ {
		name, value, _ := strings.Cut(entry, "=")
		all[name] = value
	}
	maps.Copy(all, overrides)
	return config.Load(func(name string) string { return all[name] })
}
