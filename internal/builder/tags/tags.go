// Package tags follows what the tags of builder images point to.
package tags

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/image/publish"
	"github.com/buildermgr/builder-manager/internal/oci"
)

// Image is a tag, and the Secrets with which a pod would pull it.
type Image struct {
	Reference   string
	Namespace   string
	PullSecrets []string
	// InUse is the digest that the builder has now, or empty.
	InUse string
	// Running has the digest of each pod. One that is new makes the tag be checked again, since the node may have pulled a newer image.
	Running []string
}

func (i Image) digests() []string { return append([]string{i.InUse}, i.Running...) }

// Registry answers for any image. Describe reports a digest that it no longer has with oci.ErrNotFound.
type Registry interface {
	Resolve(ctx context.Context, image Image) (digest string, err error)
	Describe(ctx context.Context, image Image, digest string) (oci.Description, error)
}

// Tracker asks in the background, so that a slow registry holds no reconcile. Its methods are safe for concurrent use.
type Tracker struct {
	interval time.Duration
	registry Registry
	news     func(env types.NamespacedName)

	checks background.Checks[entry]
}

type entry struct {
	reference string
	finding   Finding
	// checkedFor holds the digests that were in use or running at the last check. It is nil before the first.
	checkedFor []string
	due        time.Time
	failing    bool
	untold     error
}

const checkTimeout = 30 * time.Second

// NewTracker makes a Tracker. news is called after each check, and must not block.
func NewTracker(interval time.Duration, registry Registry, news func(env types.NamespacedName)) *Tracker {
	return &Tracker{interval: interval, registry: registry, news: news}
}

// Finding is what the last good check found. A check that fails leaves it alone.
type Finding struct {
	// Digest is what the tag points to, or empty.
	Digest string
	// Described holds that digest and the one in use, if the registry has ever described them.
	Described map[string]oci.Description
	// InUseIsGone says that the registry no longer has the digest in use.
	InUseIsGone bool
}

// Aliases lists all the known digests of an image: its index, and each platform's manifest. It is nil for an unknown one.
func (f Finding) Aliases(digest string) []string {
	for _, index := range slices.Sorted(maps.Keys(f.Described)) {
		if all := append([]string{index}, strings.Fields(f.Described[index].Platforms)...); slices.Contains(all, digest) {
			return all
		}
	}
	return nil
}

// Describe finds an image by any of its digests.
func (f Finding) Describe(digest string) (_ oci.Description, found bool) {
	aliases := f.Aliases(digest)
	if aliases == nil {
		return oci.Description{}, false
	}
	return f.Described[aliases[0]], true
}

// Answer is what is known of a tag.
type Answer struct {
	Finding
	// Unread says that no check has ended yet for the digest in use.
	Unread bool
	// NewFailure is set once when checks begin to fail.
	NewFailure error
	// Again is the time after which to call Latest again.
	Again time.Duration
}

// Latest never waits. It starts a check if one is due.
func (t *Tracker) Latest(ctx context.Context, env types.NamespacedName, image Image) (answer Answer) {
	t.checks.With(env, func(tracked *background.Entry[entry]) {
		if tracked.State.reference != image.Reference {
			tracked.Reset(entry{reference: image.Reference})
		}
		e := &tracked.State
		answer = Answer{Finding: e.finding, NewFailure: e.untold, Again: time.Until(e.due), Unread: e.isUnread(image)}
		if e.untold = nil; answer.Again > 0 && !answer.Unread {
			return
		}
		if answer.Again = t.interval; !tracked.Checking() {
			e.due = time.Now().Add(t.interval)
			last := e.finding
			tracked.Start(ctx, func() { t.news(env) },
				func(ctx context.Context, _ func(func(*entry))) func(*entry) {
					return t.check(ctx, env.Namespace, image, last)
				})
		}
	})
	answer.Again = wait.Jitter(answer.Again, 0.1)
	return answer
}

func (e *entry) isUnread(image Image) bool {
	return e.checkedFor == nil || slices.ContainsFunc(image.digests(), func(digest string) bool {
		_, described := e.finding.Describe(digest)
		return digest != "" && !described && !slices.Contains(e.checkedFor, digest)
	})
}

func (t *Tracker) check(ctx context.Context, namespace string, image Image, last Finding) (record func(*entry)) {
	found, err := t.find(ctx, namespace, image, last)
	return func(e *entry) {
		if err == nil {
			e.finding = found
		} else if !e.failing {
			e.untold = err
		}
		e.failing, e.checkedFor = err != nil, image.digests()
	}
}

// find costs one request while the tag stands still.
func (t *Tracker) find(ctx context.Context, namespace string, image Image, last Finding) (found Finding, err error) {
	release, err := publish.AcquireCheckSlot(ctx, namespace)
	if err != nil {
		return found, err
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if found.Digest, err = t.registry.Resolve(ctx, image); err != nil {
		return found, err
	}
	latest, known := last.Described[found.Digest]
	if !known {
		if latest, err = t.registry.Describe(ctx, image, found.Digest); err != nil {
			return found, err
		}
	}
	found.Described = map[string]oci.Description{found.Digest: latest}
	if _, isLatest := found.Describe(image.InUse); image.InUse == "" || isLatest {
		return found, nil
	}
	inUse, err := t.registry.Describe(ctx, image, image.InUse)
	if found.InUseIsGone = errors.Is(err, oci.ErrNotFound); found.InUseIsGone {
		inUse, _ = last.Describe(image.InUse)
		err = nil
	}
	found.Described[image.InUse] = inUse
	return found, err
}

// Forget drops what is known for an Environment.
func (t *Tracker) Forget(env types.NamespacedName) { t.checks.Forget(env) }
