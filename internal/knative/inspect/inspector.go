// Package inspect finds out what a function's repository, image and workload hold. No pass waits for a server.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/knative"
)

const (
	// followInterval is between two polls of a branch that is followed, and restInterval of one that is only reported.
	followInterval, restInterval = time.Minute, 5 * time.Minute
	// retryInterval follows a failure.
	retryInterval = 15 * time.Second
	// patience bounds one look at a registry, with the fetch that goes with it.
	patience = 10 * time.Minute
)

// Inspector is safe for concurrent use. Each of its looks gives nil until there is an answer, and when to come back.
type Inspector struct {
	*Servers
	// Progressed is called when a function's look has an answer.
	Progressed func(types.NamespacedName)

	sources      background.Poll[SourceQuery, polledSource]
	images       background.Poll[imageQuery, knative.Image]
	preparations background.Poll[goalQuery, knative.Preparation]
}

// SourceQuery is asked afresh whenever a part of it changes.
type SourceQuery struct {
	knative.Repository
	// Name is the object's, by which a function is found in a repository of several.
	Name     string
	Followed bool
	// Token changes to ask for a check now.
	Token string
}

// Source reads the tip of the branch.
func (i *Inspector) Source(ctx context.Context, key types.NamespacedName, query SourceQuery) (*knative.Source, time.Duration) {
	found, again := i.sources.Latest(ctx, key, query, func() { i.Progressed(key) },
		func(ctx context.Context, last *polledSource) (polledSource, time.Duration) {
			interval := max(map[bool]time.Duration{true: followInterval, false: restInterval}[query.Followed], i.Config.Git.MinInterval)
			found := i.poll(ctx, query, cmp.Or(last, &polledSource{}), interval)
			return found, found.next
		})
	if found == nil {
		return nil, again
	}
	return &found.Source, again
}

// Context is what the looks at an image depend on, besides their subject.
type Context struct {
	Repository knative.Repository
	Logins     knative.Logins
	// Tip, Folder, Runtime and CloudEvents are from the Source.
	Tip, Folder, Runtime string
	CloudEvents          bool
}

type imageQuery struct {
	Context
	image string
}

// Image reads an image's configuration. For an image that is named by digest, later checks only verify that it still exists.
func (i *Inspector) Image(ctx context.Context, key types.NamespacedName, c Context, image string) (*knative.Image, time.Duration) {
	return i.images.Latest(ctx, key, imageQuery{c, image}, func() { i.Progressed(key) },
		func(ctx context.Context, last *knative.Image) (knative.Image, time.Duration) {
			pinned := strings.Contains(image, "@")
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			isComplete := last != nil && last.Name == image && pinned && last.Failure.IsZero() && last.Unresolved == ""
			if isComplete && !i.isDeleted(ctx, c.Logins, image) {
				return *last, restInterval
			}
			found := i.readImage(ctx, c, image)
			if !found.Failure.IsZero() {
				return found, retryInterval
			}
			return found, restInterval
		})
}

type goalQuery struct {
	Context
	knative.Goal
	token string
}

// Prepare finds what a Goal is built with. token changes to have that found again.
func (i *Inspector) Prepare(ctx context.Context, key types.NamespacedName, c Context, goal knative.Goal, token string,
) (*knative.Preparation, time.Duration) {
	return i.preparations.Latest(ctx, key, goalQuery{c, goal, token}, func() { i.Progressed(key) },
		func(ctx context.Context, _ *knative.Preparation) (knative.Preparation, time.Duration) {
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			recipe, err := i.prepare(ctx, c, goal)
			if err == nil {
				return knative.Preparation{Recipe: recipe}, restInterval
			}
			obstacle := cause.Transient(v1alpha1.UpdateHeldReason, "The update cannot start: %v.", err)
			if errors.As(err, &obstacle); !obstacle.Transient {
				return knative.Preparation{Obstacle: obstacle.Cause}, restInterval
			}
			return knative.Preparation{Obstacle: obstacle.Cause}, retryInterval
		})
}

// Forget stops a function's looks.
func (i *Inspector) Forget(key types.NamespacedName) {
	i.sources.Forget(key)
	i.images.Forget(key)
	i.preparations.Forget(key)
}
