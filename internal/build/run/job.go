package run

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	agentclient "github.com/buildermgr/builder-manager/internal/agent/client"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/deliver"
	"github.com/buildermgr/builder-manager/internal/cause"
)

const (
	// longPoll bounds how old the log of a cancelled build can be. The end of a build is reported at once.
	longPoll = 2 * time.Second
	// unreachableFor is how long an agent may fail to answer while its pod looks well.
	unreachableFor = 30 * time.Second
	// agentGrace is what an agent gets beyond its own deadlines before the manager gives up on it.
	agentGrace = time.Minute
)

type job struct {
	Spec
	runner *Runner
	stop   context.CancelFunc
	// recorded is closed once the command may run.
	recorded     chan struct{}
	markRecorded func()
	// vacate hands the pod back to the scheduler once it is clean. Only the first call counts.
	vacate func()
	// pulled is the digest that an image source turned out to have.
	pulled string
	// submitted says that the agent has had the build, so that one which it has forgotten is not run again.
	submitted bool
	// ended says that the agent has reported the build's end.
	ended bool
	// logCut says that the agent has more of the log than it reports.
	logCut bool
	// shared is set while other jobs may wait for this one's result.
	shared *sharedRun

	mu       sync.Mutex
	progress build.Progress
}

func (j *job) snapshot() build.Progress {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.progress
}

func (j *job) update(change func(*build.Progress)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.progress)
}

// run reports whether the agent holds a result that a new leader could collect.
func (j *job) run(ctx context.Context) (finished bool) {
	defer j.shareResult()
	outcome := &build.Outcome{}
	archive, err := j.build(ctx, outcome)
	wholeLog := j.collectLog(ctx, j.logCut) // first, since a pod that is handed back may be deleted
	if finished = err == nil || j.ended; finished {
		go j.vacate() // the next build need not wait for the upload
	}
	logURL := make(chan string, 1)
	go func() { logURL <- j.storeLog(ctx, wholeLog) }()
	if archive != nil {
		err = j.deliver(ctx, archive, outcome)
	}
	if outcome.LogURL = <-logURL; ctx.Err() != nil {
		return finished
	}
	if err != nil {
		failure := cause.Transient(protocol.AgentError, "%v", err)
		errors.As(err, &failure)
		outcome.Failure, outcome.Transient = failure.Cause, failure.Transient
	}
	j.update(func(p *build.Progress) { p.Outcome = outcome })
	j.runner.Progressed(j.Owner)
	return finished
}

// build does all that needs the pod. It returns no archive when an existing result stands for this run's.
func (j *job) build(ctx context.Context, outcome *build.Outcome) (*deliver.Archive, error) {
	ctx, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	agent, err := j.connect(ctx)
	if err != nil {
		return nil, err
	}
	go j.watchPod(ctx, lose)

	status, err := j.await(ctx, agent)
	if err == nil && j.RequiredContent != "" && status.ContentDigest != "" && status.ContentDigest != j.RequiredContent {
		return nil, cause.Errorf(v1alpha1.SourceDiffersReason,
			"The source no longer has the files that the archive was built from, and a rebuild that nobody asked for publishes no others. "+
				"To build it as it is now, set %s to a new value.", v1alpha1.RebuildAnnotation)
	}
	if err == nil && status.Held {
		if reused, err := j.reuse(ctx, status, outcome); reused || err != nil {
			return nil, err
		}
		if err = j.persist(ctx, func() error { return agent.Resume(ctx, j.Run) }); err == nil {
			status, err = j.await(ctx, agent)
		}
	}
	if err != nil {
		return nil, err
	}
	j.ended = true
	outcome.Content, outcome.Omitted, outcome.Timings = bounded(status.ContentDigest), status.Omitted, status.Timings
	switch {
	case status.Failure != nil:
		outcome.ExitCode = status.Failure.ExitCode
		return nil, agentFault(status.Failure)
	case status.Unchanged && !j.Previous.IsEmpty():
		outcome.Unchanged, outcome.Archive = true, j.Previous // StoredAt stays zero, so storage is asked again
		j.update(func(p *build.Progress) {
			p.Log = "The source has the same content as in the last build, so its archive is kept.\n"
		})
		return nil, nil
	case status.Artifact == nil:
		return nil, errors.New("the agent reported neither an archive nor a failure")
	}
	ctx, cancel := j.within(ctx, j.runner.Config.UploadTimeout)
	defer cancel()
	return j.collect(ctx, agent, status.Artifact)
}

// within bounds a wait for the agent, which build code may have replaced.
func (j *job) within(ctx context.Context, allowed time.Duration) (context.Context, context.CancelFunc) {
	allowed += agentGrace
	return context.WithTimeoutCause(ctx, allowed,
		cause.Errorf(protocol.DeadlineExceeded, "The agent in pod %s gave no result within %s. Check the pod's log.", j.Pod.Name, allowed))
}

// await submits the build unless the agent has it, and follows it until it ends or is held.
func (j *job) await(ctx context.Context, agent *agentclient.Agent) (status protocol.Status, err error) {
	limits := j.Request.Limits
	ctx, cancel := j.within(ctx, limits.FetchTimeout+limits.BuildTimeout+limits.PackTimeout)
	defer cancel()
	for status.Phase != protocol.Done && !status.Held {
		if err := j.persist(ctx, func() (err error) { status, err = j.poll(ctx, agent); return err }); err != nil {
			return status, err
		}
		j.update(func(p *build.Progress) { p.Log = clip(status.Log, limits.LogBytes) })
		if j.logCut = status.LogCut; status.Phase != protocol.Fetching {
			j.offerRun(status.ContentDigest) // a run of the last leader was never held
		}
	}
	return status, nil
}

func (j *job) poll(ctx context.Context, agent *agentclient.Agent) (protocol.Status, error) {
	if !j.submitted && !j.Fresh {
		if status, err := agent.Status(ctx, j.Run, 0); !errors.Is(err, agentclient.ErrUnknownBuild) {
			j.submitted = err == nil
			return status, err
		}
	}
	if !j.submitted {
		j.Fresh = false // a submission that fails may still have arrived
		if err := j.submit(ctx, agent); err != nil {
			return protocol.Status{}, err
		}
		j.submitted = true
	}
	return agent.Status(ctx, j.Run, longPoll)
}

// persist repeats a call to the agent while it fails for no known cause. That
// gives the pod's status, which is seconds behind, the time to supply one.
func (j *job) persist(ctx context.Context, call func() error) error {
	var giveUp time.Time
	err := build.Retry(ctx, func(context.Context) error {
		err := call()
		if giveUp.IsZero() {
			giveUp = time.Now().Add(unreachableFor)
		}
		switch _, hasCause := errors.AsType[*cause.Error](err); {
		case err == nil || hasCause:
		case errors.Is(err, agentclient.ErrReleased), errors.Is(err, agentclient.ErrRefused):
			return cause.Transient(v1alpha1.BuilderLostReason, "Builder pod %s did not keep the build: %v", j.Pod.Name, err)
		case time.Now().After(giveUp):
			return cause.Transient(v1alpha1.BuilderLostReason,
				"The agent in pod %s does not answer. Check its node, and that no NetworkPolicy keeps the operator from port 8001: %v", j.Pod.Name, err)
		}
		return err
	})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
