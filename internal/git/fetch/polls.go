package fetch

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
)

const (
	listTimeout = time.Minute
	// pollGap is the least time between two polls of one repository. Requests that arrive meanwhile share the second.
	pollGap = time.Second
	// A poll is kept for late comers, but one with many refs only for those that were woken with it.
	pollKept, largePollKept = 5 * time.Minute, 5 * time.Second
	manyRefs                = 2000

	firstPause, longestPause, longestRetryAfter = 2 * time.Second, 10 * time.Minute, time.Hour
)

// Listing is a server's answer to one poll.
type Listing struct {
	Refs    *gitremote.Refs
	Started time.Time
	// Jitter is in [0, 1). All who share the poll get the same, so that they come back together.
	Jitter float64
}

type poll struct {
	// Listing.Started is zero, under the Fetcher's lock, until the request is sent.
	Listing
	err  error
	done chan struct{}
}

// List gives the result of a poll that started at notBefore or later. The Listing's times are set on failure too.
func (f *Fetcher) List(ctx context.Context, tenant string, remote gitremote.Remote, notBefore time.Time) (Listing, error) {
	key := remote.Key()
	f.mu.Lock()
	p := f.polls[key]
	if p == nil || !p.Started.IsZero() && p.Started.Before(notBefore) {
		var earliest time.Time
		if p != nil {
			earliest = p.Started.Add(pollGap)
		}
		p = &poll{Listing: Listing{Jitter: rand.Float64()}, done: make(chan struct{})}
		f.polls[key] = p
		time.AfterFunc(time.Until(earliest), func() { f.runPoll(tenant, remote, p) })
	}
	f.mu.Unlock()
	select {
	case <-p.done:
		return p.Listing, p.err
	case <-ctx.Done():
		return Listing{}, context.Cause(ctx)
	}
}

func (f *Fetcher) runPoll(tenant string, remote gitremote.Remote, p *poll) {
	defer close(p.done)
	p.err = f.polling.run(f.lifetime, tenant, func() error {
		f.mu.Lock()
		p.Started = time.Now()
		f.mu.Unlock()
		ctx, cancel := withTimeout(f.lifetime, min(listTimeout, f.config.Git.Timeout), "%s did not list its refs within %s.", remote.URL)
		defer cancel()
		return f.unlessPaused(remote, func() (err error) {
			p.Refs, err = f.client.List(ctx, remote)
			return err
		})
	})
	kept := pollKept
	if p.Refs != nil && p.Refs.Len() > manyRefs {
		kept = largePollKept
	}
	// The timer holds only the channel, so that a newer poll frees these refs.
	key, done := remote.Key(), p.done
	time.AfterFunc(kept, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if current := f.polls[key]; current != nil && current.done == done {
			delete(f.polls, key)
		}
	})
}

// pause is a server's request to be left alone.
type pause struct {
	refusal cause.Error
	length  time.Duration
}

// unlessPaused sends nothing to a server that limits this account's requests, whichever repository they are for.
func (f *Fetcher) unlessPaused(remote gitremote.Remote, request func() error) error {
	key := remote.ServerKey()
	f.mu.Lock()
	before := f.pauses[key]
	f.mu.Unlock()
	if before != nil && time.Now().Before(before.refusal.RetryAt) {
		return &before.refusal
	}
	err := request()
	if err == nil {
		f.forgetPause(key, before)
		return nil
	}
	refusal := gitremote.Explain(err)
	if refusal.Reason != v1alpha1.RateLimitedReason {
		return err
	}
	next := &pause{refusal: *refusal, length: firstPause}
	if before != nil {
		next.length = min(2*before.length, longestPause)
	}
	wait := max(next.length, min(time.Until(refusal.RetryAt), longestRetryAfter))
	next.refusal.RetryAt = time.Now().Add(wait + rand.N(wait/10))
	f.mu.Lock()
	f.pauses[key] = next
	f.mu.Unlock()
	time.AfterFunc(2*longestRetryAfter, func() { f.forgetPause(key, next) })
	return &next.refusal
}

func (f *Fetcher) forgetPause(key string, p *pause) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pauses[key] == p {
		delete(f.pauses, key)
	}
}
