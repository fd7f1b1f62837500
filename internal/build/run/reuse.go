package run

import (
	"context"
	"fmt"
	"time"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/build"
)

type sharingKey struct{ namespace, recipe, content string }

// sharedRun is a run whose result identical runs take.
type sharedRun struct {
	key   sharingKey
	owner build.Owner
	ended chan struct{}
	// progress may be read once ended is closed.
	progress build.Progress
}

// getResult returns the archive of a run that has ended. A failure is not shared: it may have been caused by a network error.
func (s *sharedRun) getResult() (result build.Reusable, succeeded bool) {
	outcome := s.progress.Outcome
	if outcome == nil || !outcome.Failure.IsZero() {
		return build.Reusable{}, false
	}
	return build.Reusable{
		From: s.owner.Name, Archive: outcome.Archive, Manifest: outcome.Manifest, Omitted: outcome.Omitted, Built: outcome.Built,
	}, true
}

// reuse waits until the run is on record. It then fills in the outcome from another Owner of the same inputs,
// even one that is still being built.
// When it reports false, this job is the one that others wait for.
func (j *job) reuse(ctx context.Context, status protocol.Status, outcome *build.Outcome) (reused bool, err error) {
	select {
	case <-j.recorded:
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	if j.Recipe == "" {
		return false, nil
	}
	content := bounded(status.ContentDigest)
	use := func(result build.Reusable, log string) {
		// StoredAt stays zero: the archive may be old, so storage is asked again before it is published.
		*outcome = build.Outcome{
			Archive: result.Archive, Manifest: result.Manifest, Omitted: result.Omitted, Built: result.Built, Content: content,
			ReusedFrom: result.From, Timings: status.Timings,
		}
		note := fmt.Sprintf("The command was not run again: this is the result of %s %q, which has the same inputs.\n", j.Owner.Kind, result.From)
		j.update(func(p *build.Progress) { p.Log = note + log })
	}
	for {
		if result, found := j.FindReusable(ctx, j.Recipe, content); found && j.mayReuse(result) && j.Target.Has(ctx, result.Archive) {
			use(result, "")
			return true, nil
		}
		other := j.offerRun(content)
		if other == nil {
			return false, nil
		}
		if other.owner != j.Owner { // or it is its own earlier run, which a newer request has replaced
			select {
			case <-ctx.Done():
				return false, context.Cause(ctx)
			case <-other.ended:
			}
			result, succeeded := other.getResult()
			if succeeded && j.mayReuse(result) && j.Target.Has(ctx, result.Archive) {
				use(result, other.progress.Log)
				return true, nil
			}
		}
		j.runner.stopSharing(other)
	}
}

// offerRun makes this the job that identical ones wait for, or returns the run of the one that is.
func (j *job) offerRun(content string) (other *sharedRun) {
	if j.Recipe == "" || content == "" || j.shared != nil {
		return nil
	}
	j.runner.mu.Lock()
	defer j.runner.mu.Unlock()
	key := sharingKey{j.Owner.Namespace, j.Recipe, content}
	if other = j.runner.shared[key]; other == nil {
		j.shared = &sharedRun{key: key, owner: j.Owner, ended: make(chan struct{})}
		j.runner.shared[key] = j.shared
	}
	return other
}

// shareResult hands this job's result to those that waited for it.
func (j *job) shareResult() {
	// Long enough for FindReusable to see the published result.
	const keptFor = 5 * time.Second
	own := j.shared
	if own == nil {
		return
	}
	own.progress = j.snapshot()
	if result := own.progress.Outcome; result != nil && result.Failure.IsZero() {
		time.AfterFunc(keptFor, func() { j.runner.stopSharing(own) })
	} else {
		j.runner.stopSharing(own)
	}
	close(own.ended)
}

func (r *Runner) stopSharing(ended *sharedRun) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shared[ended.key] == ended {
		delete(r.shared, ended.key)
	}
}
