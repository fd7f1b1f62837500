// Package run carries builds out: it hands the source to an agent, waits, and delivers the archive.
// Its jobs live in memory only. A new leader starts the same ones from the Owners' records, and they re-attach.
package run

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	agentclient "github.com/buildermgr/builder-manager/internal/agent/client"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/deliver"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// Spec describes one run.
type Spec struct {
	Owner build.Owner
	schedule.Grant
	// Environment names the builder, or is zero.
	Environment types.NamespacedName
	// Request lacks what the job finds out by itself. Its Command is empty when
	// the Environment is gone, and then the job can only re-attach.
	Request protocol.Request
	Source  fissionv1.Archive
	// ReadLiteral gives the Source's literal if that was dropped. It is called only if the agent turns out to need it.
	ReadLiteral func(context.Context) ([]byte, error)
	// SendSource, if set, stands in for Source. It calls send once, and gives any fault of its own as a cause.Error.
	SendSource func(ctx context.Context, send func(source io.Reader, more ...protocol.Input) error) error
	Inputs     []options.Input
	Target     deliver.Target
	// Previous is the archive published before, which stands for the result if the source is unchanged.
	Previous fissionv1.Archive
	// Baseline is the last good archive, even if that is not Previous.
	Baseline Baseline
	// RequiredContent, if set, is the only content of the source on which the command may run.
	RequiredContent string
	// Recipe is set when the run may take, and give, the result of another with the same recipe and content.
	Recipe string
	// FindReusable looks for such a result among those that are published.
	FindReusable func(ctx context.Context, recipe, content string) (_ build.Reusable, found bool)
	// Fresh says that the run was placed just now, so the agent cannot have it yet.
	Fresh bool
	// Ahead sends the source while the Owner is still recording the run. Nothing runs before Ensure is called again, without it.
	Ahead bool
	// LogKept, unless nil, asks for a long log to be stored. It is called only for a run that was stopped, and so has no Outcome.
	LogKept func(url string)
	// Commit and Started go into an image's provenance.
	Commit  string
	Started time.Time
}

// Runner holds at most one job for each Owner. Its methods are safe for concurrent use.
type Runner struct {
	// Client reads from the cache, and Live from the API server.
	Client    client.Client
	Live      client.Reader
	Agents    *agentclient.Agents
	Scheduler *schedule.Scheduler
	Platform  *platform.Platform
	Logins    login.Reader
	Builders  *workload.Settings
	Config    *config.Config
	// Progressed is called when a job has news, and StorageFailed when storage let one down. Neither may block.
	Progressed    func(build.Owner)
	StorageFailed func()

	mu   sync.Mutex
	jobs map[build.Owner]*job
	// shared holds the runs whose result identical ones wait for.
	shared map[sharingKey]*sharedRun
}

// Ensure starts the Owner's job, unless it has one. The job ends with ctx, and then leaves its build running for the next leader.
func (r *Runner) Ensure(ctx context.Context, spec Spec) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if old := r.jobs[spec.Owner]; old != nil {
		if old.Run == spec.Run {
			old.markRecorded()
			return
		}
		old.stop()
	}
	if r.jobs == nil {
		r.jobs, r.shared = map[build.Owner]*job{}, map[sharingKey]*sharedRun{}
	}
	ctx = log.IntoContext(ctx, log.FromContext(ctx).WithValues("build", spec.Run))
	running, stop := context.WithCancel(ctx)
	j := &job{Spec: spec, runner: r, stop: stop, recorded: make(chan struct{})}
	if j.markRecorded = sync.OnceFunc(func() { close(j.recorded) }); !spec.Ahead {
		j.markRecorded()
	}
	j.vacate = sync.OnceFunc(func() { r.vacate(ctx, spec.Owner, spec.Grant) })
	r.jobs[spec.Owner] = j
	go func() {
		if finished := j.run(running); finished {
			<-running.Done() // the agent keeps the result until it is published
		}
		var leftLog *os.File
		if j.snapshot().Outcome == nil && j.submitted && ctx.Err() == nil {
			leftLog = j.collectLog(ctx, true)
		}
		r.release(ctx, spec.Owner, spec.Grant)
		j.vacate()
		if url := j.storeLog(ctx, leftLog); url != "" {
			j.LogKept(url)
		}
	}()
}

// Stop gives up all that the Owner has: its place in line or its slot, its job, and its run in the pod.
func (r *Runner) Stop(ctx context.Context, owner build.Owner) {
	grant := r.Scheduler.Release(owner)
	r.mu.Lock()
	defer r.mu.Unlock()
	j := r.jobs[owner]
	if delete(r.jobs, owner); j != nil {
		j.stop()
	}
	if grant.Run != "" && (j == nil || j.Run != grant.Run) { // a run of the last leader
		go func() {
			r.release(ctx, owner, grant)
			r.vacate(ctx, owner, grant)
		}()
	}
}

// Progress reports on the Owner's job, if that is the named run.
func (r *Runner) Progress(owner build.Owner, run string) build.Progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	if j := r.jobs[owner]; j != nil && j.Run == run {
		return j.snapshot()
	}
	return build.Progress{}
}

// Unpublished lists the URLs of archives that are stored and about to be referenced.
func (r *Runner) Unpublished() (urls []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, j := range r.jobs {
		if outcome := j.snapshot().Outcome; outcome != nil && outcome.Archive.URL != "" {
			urls = append(urls, outcome.Archive.URL)
		}
	}
	return urls
}
