// Package fetch turns a folder of a remote repository into an archive. Its callers share polls and clones.
package fetch

import (
	"context"
	"sync"
	"time"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// Fetcher bounds and shares all work on Git servers. Its methods are safe for concurrent use.
type Fetcher struct {
	config *config.Config
	client *gitremote.Client
	// lifetime runs shared polls, which must outlast the caller that started them.
	lifetime context.Context

	polling, cloning *turns

	mu     sync.Mutex
	polls  map[string]*poll
	pauses map[string]*pause
	clones map[string]*clone
}

// New makes a Fetcher that works until ctx ends.
func New(ctx context.Context, cfg *config.Config) *Fetcher {
	const mostPolls = 16
	return &Fetcher{
		config: cfg, client: &gitremote.Client{Hosts: cfg.Hosts, CABundleFile: cfg.CABundleFile}, lifetime: ctx,
		polling: newTurns(mostPolls), cloning: newTurns(cfg.Git.Concurrency),
		polls: map[string]*poll{}, pauses: map[string]*pause{}, clones: map[string]*clone{},
	}
}

// withTimeout makes the timeout the error of whatever it interrupts.
func withTimeout(ctx context.Context, limit time.Duration, format string, address gitremote.URL) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, cause.Errorf(v1alpha1.FetchTimedOutReason, format, address, limit))
}
