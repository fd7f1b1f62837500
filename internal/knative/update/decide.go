// Package update decides what a Knative function needs next. It does no I/O: it is given what was observed, and returns what to write.
package update

import (
	"cmp"
	"strings"
	"time"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/release"
)

// Observation is what one pass over a function starts from.
type Observation struct {
	Now      time.Time
	Function *functionsv1.Function
	Defaults Defaults
	// Source and Image are nil while they are being read. Image is that of ImageToRead.
	Source *knative.Source
	Image  *knative.Image
	// Deployed is nil if there is no workload.
	Deployed *knative.Deployed
	// Progress is that of the recorded build.
	Progress build.Progress
	// Crashes has the captured output of the crashes in an earlier Decision's NewRejections.
	Crashes []v1alpha1.Crash

	// These answer the Decision's questions.
	Preparation *knative.Preparation
	Placement   *Placement
}

// Placement is a pod, or what the build must wait for.
type Placement struct {
	Pod      build.Pod
	Obstacle cause.Cause
}

// Decision is the outcome of a pass. The caller writes Status, and only then makes the Change or starts a build.
type Decision struct {
	// Prepare and Place are questions. The caller adds the answer to the Observation, and calls Decide again.
	Prepare *knative.Goal
	Place   bool
	// Wait says that too little is known to write anything.
	Wait bool
	// DefersRequests is true if only the rollout was advanced. A request that the record acknowledged now would seem
	// answered by the conditions of the previous update, so the caller must leave func's annotations in place.
	DefersRequests bool

	Record Record
	Status functionsv1.FunctionStatus
	Change *release.Change
	// Backup is the value for v1alpha1.RejectionsAnnotation.
	Backup string
	// NewRejections were added to Record by this decision.
	NewRejections []v1alpha1.Rejection
	// Ended is the Update that this pass closed, if any.
	Ended        *Update
	RequeueAfter time.Duration
}

// Preparing stands for a Preparation that is not ready yet.
var Preparing = &knative.Preparation{Obstacle: cause.New(functionsv1.PreparingReason, "The update is being prepared.")}

type pass struct {
	Observation
	Decision
	wishes Wishes
	// hold says why an update that is due does not start.
	hold cause.Cause
	// stands says that the last Update still describes how things are.
	stands bool
}

// ImageToRead is the one that serves. A new one counts only once its rollout has succeeded.
func ImageToRead(record *Record, deployed *knative.Deployed) string {
	rollout := record.Rollout
	if rollout != nil && rollout.From != "" && record.findParts(deployed.Image).Code != "" && !rollout.WasOverwritten(deployed.Workload) &&
		(rollout.Phase == release.Rolling || rollout.Phase == release.Refused || rollout.IsRollback()) {
		return rollout.From
	}
	return deployed.Serving
}

// Decide works out the function's next state.
func Decide(observed Observation) Decision {
	observed.Now = observed.Now.UTC().Truncate(time.Millisecond)
	p := &pass{Observation: observed}
	p.wishes, p.Record = WishesOf(p.Function, p.Defaults)
	p.Status = *p.Function.Status.DeepCopy()
	p.DefersRequests = !p.knowsAll() && !p.Record.Update.IsActive()
	p.Wait = p.DefersRequests && p.Record.Rollout == nil
	if p.Wait {
		return p.Decision
	}
	if !p.DefersRequests {
		p.takeRequests()
	}
	p.advance()
	if p.knowsAll() {
		p.consider()
	}
	p.report()
	return p.Decision
}

// knowsAll is false while an answer is on its way, such as that for the image which has just been rolled out.
func (p *pass) knowsAll() bool {
	return p.Source != nil &&
		(!p.Source.Failure.IsZero() || p.Deployed == nil || p.Image != nil && p.Image.Name == ImageToRead(&p.Record, p.Deployed))
}

// canJudge reports whether repository, workload and image have all been read.
func (p *pass) canJudge() bool {
	return p.knowsAll() && p.Source.Failure.IsZero() && p.Deployed != nil && p.Image.Failure.IsZero()
}

func (p *pass) takeRequests() {
	r := &p.Record
	if value := p.Function.Annotations[functionsv1.LastDeployedAnnotation]; value != "" && tokenOf(value) != r.LastDeployed {
		when, err := time.Parse(time.RFC3339, strings.TrimSpace(value))
		if err != nil {
			when = p.Now
		}
		p.Status.Deployment.ImageBuilt = timeOf(when)
		p.remember(when, "Deployed with the func CLI.")
		r.LastDeployed, r.TipStands, r.Rejections = tokenOf(value), true, nil
		if !r.Update.IsActive() {
			r.Update, r.Rollout, r.Releases = nil, nil, nil
		}
	}
	rebuild, cancel := tokenOf(p.wishes.Rebuild), tokenOf(p.wishes.Cancel)
	if cancel != "" && cancel != r.CancelToken {
		p.cancel()
	}
	if rebuild != "" && rebuild != r.RebuildToken {
		r.Requested, r.Rejections = true, nil
	}
	r.RebuildToken, r.CancelToken = rebuild, cancel
}

func (p *pass) cancel() {
	switch u := p.Record.Update; {
	case u.Is(Queued, Building):
		p.end(Cancelled, cause.New(v1alpha1.CancelledReason, "The update was cancelled. %s", release.RetryAdvice))
	case u.Is(RollingOut):
		u.IsCancelled = u.IsCancelled || p.Record.Rollout.Cancel(p.Now)
	}
	p.Record.Requested = false
}

// consider queues the update that is due, and starts its build when it can.
func (p *pass) consider() {
	r := &p.Record
	if !p.canJudge() {
		p.stands = true
		return
	}
	wanted, hold := p.wanted()
	if r.Update.Is(RollingOut) && !p.supersedes(wanted) {
		p.stands = true
		return
	}
	same := wanted != nil && r.Update != nil && wanted.Key == r.Update.Key
	switch p.hold = hold; {
	case same && r.Update.IsActive():
		if wanted.Trigger == ForRequest {
			r.Update.Trigger = ForRequest
		}
	case r.Update.IsActive():
		p.end(Cancelled, cause.New(v1alpha1.SupersededReason, "The update is no longer the one that is wanted."))
		return // its build gives up its slot first, and the write brings the next pass
	case same && !r.Requested && r.Update.Reason != v1alpha1.SupersededReason:
		p.stands = true
	case wanted == nil || p.Ended != nil:
	case p.Preparation == nil:
		p.Prepare = &wanted.Recipe.Goal
	case !p.Preparation.Obstacle.IsZero():
		p.hold = p.Preparation.Obstacle
	default:
		wanted.Recipe = p.Preparation.Recipe
		r.Update = wanted
	}
	if r.Update.Is(Queued) {
		p.dispatch()
	}
}

// supersedes reports whether next has another source or middleware than the update that is being rolled out.
// Its build then starts at once, while that rollout goes on.
func (p *pass) supersedes(next *Update) bool {
	u := p.Record.Update
	return next != nil && (next.Content != u.Content || next.Recipe.Middleware != u.Recipe.Middleware && next.Trigger == ForMiddleware)
}

func (p *pass) dispatch() {
	u := p.Record.Update
	switch wait := u.NotBefore.Sub(p.Now); {
	case wait > 0:
		p.RequeueAfter = min(wait, cmp.Or(p.RequeueAfter, wait))
	case p.Placement == nil:
		p.Place = true
	case !p.Placement.Obstacle.IsZero():
		u.explain(p.Placement.Obstacle)
	default:
		p.Record.Runs++
		u.Phase, u.Pod, u.Started, u.NotBefore = Building, p.Placement.Pod, p.Now, time.Time{}
		u.explain(building(u.Pod))
	}
}

func (u *Update) explain(why cause.Cause) { u.Reason, u.Message = why.Reason, why.Message }

func building(pod build.Pod) cause.Cause {
	return cause.New(functionsv1.BuildingReason, "Building. Follow it with: kubectl logs -f -n %s %s", pod.Namespace, pod.Name)
}
