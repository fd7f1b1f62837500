package options

import (
	"cmp"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

const (
	// MostBuilders bounds an Environment's pool.
	MostBuilders = 100

	defaultIdleTimeout = 5 * time.Minute
	smallestCache      = 1 << 20
	unset              = -1
)

// PoolSize bounds the number of an Environment's builder pods.
type PoolSize struct {
	Min, Max    int
	IdleTimeout time.Duration
}

func (p *PoolSize) addReaders(known readers) {
	count := func(target *int, least int) func(string) error {
		return func(value string) error {
			count, err := spelling.Count(value, least)
			if count > MostBuilders {
				err = fmt.Errorf("%d is past the limit of %d", count, MostBuilders)
			}
			if err == nil {
				*target = count
			}
			return err
		}
	}
	known[v1alpha1.MinBuildersAnnotation], known[v1alpha1.MaxBuildersAnnotation] = count(&p.Min, 0), count(&p.Max, 1)
	known[v1alpha1.IdleTimeoutAnnotation] = duration(&p.IdleTimeout)
}

// complete fills in the defaults, and leaves bounds that can be used even if they were at odds.
func (p *PoolSize) complete() (err error) {
	p.IdleTimeout = cmp.Or(p.IdleTimeout, defaultIdleTimeout)
	if p.Min == unset {
		p.Min = 1
	}
	if p.Max == unset {
		p.Max = MostBuilders // the cluster's concurrency bounds it further
	}
	if p.Min > p.Max {
		err = fmt.Errorf("annotation %s: %d is above %s, which is %d", v1alpha1.MinBuildersAnnotation, p.Min, v1alpha1.MaxBuildersAnnotation,
			p.Max)
		p.Min = p.Max
	}
	return err
}

// Cache describes the volume for an Environment's dependency caches.
type Cache struct {
	// Bytes is zero without one.
	Bytes int64
	// Class is empty for the cluster's default.
	Class  string
	Access corev1.PersistentVolumeAccessMode
}

func (c *Cache) addReaders(known readers) {
	c.Access = corev1.ReadWriteOnce
	known[v1alpha1.CacheAnnotation] = func(value string) error {
		if wanted, err := spelling.Bool(value); err == nil && !wanted {
			return nil
		}
		size, err := spelling.Bytes(value)
		if err == nil && size < smallestCache {
			return fmt.Errorf(`%d bytes are too few: give a unit, as in "5Gi"`, size)
		}
		c.Bytes = size
		return err
	}
	known[v1alpha1.CacheClassAnnotation] = func(value string) (err error) {
		c.Class, err = spelling.ObjectName(value)
		return err
	}
	known[v1alpha1.CacheAccessAnnotation] = func(value string) error {
		mode, err := spelling.Choice(value, corev1.ReadWriteOnce, corev1.ReadWriteMany, "RWO", "RWX")
		if mode == corev1.ReadWriteMany || mode == "RWX" {
			c.Access = corev1.ReadWriteMany
		}
		return err
	}
}
