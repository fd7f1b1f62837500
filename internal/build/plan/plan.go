// Package plan decides what a Package and its Functions need next. It does no
// I/O: it is given what was observed, and returns the writes to make.
package plan

import (
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// Observation is what one pass over a Package starts from. It may be stale:
// every write that follows from it carries the Package's resourceVersion.
type Observation struct {
	Now     time.Time
	Package *fissionv1.Package
	// DeploymentIsOurs says that the operator made the last write to spec.deployment.
	DeploymentIsOurs bool
	// Environment is nil when it is missing or in another namespace.
	Environment *fissionv1.Environment
	// Builder is the Environment's current one, or zero while that is unknown.
	Builder build.Builder
	// BuilderUnread says that the registry has yet to tell the builder's language, and whether its tag has moved.
	BuilderUnread bool
	// BuilderHold says why the Environment stays on an earlier image of its tag.
	BuilderHold cause.Cause
	// CheckArchive asks to look for the deployment archive, because storage's list disagrees with the record.
	CheckArchive bool
	// AutoUpdate is the operator's default.
	AutoUpdate bool
	MaxRetries int
	// Progress is that of the recorded run.
	Progress build.Progress
	// IsRejected reports whether a PackageImage attributes a failed release to the archive. If it is nil, no archive is rejected.
	IsRejected func(fissionv1.Archive) bool

	// These hold the answers to this pass's Questions so far.
	Found     []Found
	Origin    *Origin
	Placement *Placement
}

// Question is something that the planner must know, and that costs too much to find out for every pass.
// One of its fields is set. The caller adds the answer to the Observation, and calls Decide again.
type Question struct {
	// Presence asks storage whether the Package's namespace can read this archive. The answer goes into Found.
	Presence *fissionv1.Archive
	// Origin asks who made spec.deployment.
	Origin bool
	// Placement asks the scheduler for a slot and a pod.
	Placement *build.Priority
}

// Found is storage's answer for one archive.
type Found struct {
	Archive  fissionv1.Archive
	Presence Presence
	Err      error
}

// Origin is what is known of spec.deployment.
type Origin struct {
	// Sharers are the records of the namespace's other Packages that have it as their deployment.
	Sharers []Record
	// Packer comes from the archive's first bytes, whichever namespace it belongs to.
	Packer Packer
	Err    error
}

// Placement is a pod, or what the build must wait for.
type Placement struct {
	Pod      build.Pod
	Obstacle cause.Cause
}

// Decision is the outcome of a pass. The caller patches Deployment if it is set,
// then writes the status, and only then starts or stops runs to match Record.
type Decision struct {
	// Question is set if the planner cannot decide yet. Only Record, Options and Ended are then of use.
	Question *Question

	Record  Record
	Options options.Package
	// Cause explains Record.Phase.
	Cause      cause.Cause
	Deployment *fissionv1.Archive
	// Log replaces status.buildlog when it is set.
	Log *string
	// Ended is the run that this pass closed, if any.
	Ended *EndedRun
	// RequeueAfter asks for a pass at a time when no event is due.
	RequeueAfter time.Duration

	omitted string
	// outdated explains Record.Outdated.
	outdated cause.Cause
	// held says why a moved tag is not followed.
	held cause.Cause
	// notRolledBack says why a wish for an earlier archive was not met. It stands until the next request.
	notRolledBack cause.Cause
}

// EndedRun is what the history keeps of a run.
type EndedRun struct {
	// Record is the record as it stood during the run.
	Record   Record
	Result   v1alpha1.Result
	Cause    cause.Cause
	Progress build.Progress
}

type pass struct {
	Observation
	Decision
	envOptions options.Environment
	key        Key
	// setBack says that a user has put one of our earlier archives into spec.deployment.
	setBack bool
}

// Decide works out the Package's next state.
func Decide(observed Observation) Decision {
	observed.Now = observed.Now.UTC().Truncate(time.Millisecond)
	observed.Package = withinLimits(observed.Package)
	p := pass{Observation: observed}
	if p.Environment != nil {
		p.envOptions = options.OfEnvironment(p.Environment.Annotations)
	}
	p.Options = options.OfPackage(p.Package.Annotations).Under(p.envOptions)
	p.key = keyOf(p.Package, p.Environment, p.Options)

	var current bool
	if p.Record, current = RecordOf(p.Package); current {
		p.recall()
		p.noticeChanges()
		p.trackPromotion()
		p.noticeRollback()
	} else {
		p.baseline()
		p.trackPromotion()
	}
	if p.Record.Phase == Running {
		p.collect()
	}
	if !current || p.CheckArchive || p.statusIsBehind() || p.statusIsRestored() || p.servesForeignArchive() {
		p.checkArchive()
	}
	p.guardArchive()
	if p.Record.Phase == Queued || p.Record.Phase == Refused {
		p.dispatch()
	}
	p.followBuilder()
	return p.Decision
}

// recall reads back the texts that are stored on conditions of their own.
func (p *pass) recall() {
	p.Cause = cause.New(fissionv1.BuildFailedReason, "The build failed. See status.buildlog.")
	if stored := meta.FindStatusCondition(p.Package.Status.Conditions, v1alpha1.BuildCondition); stored != nil {
		p.Cause = cause.Cause{Reason: stored.Reason, Message: stored.Message}
	}
	if stored := meta.FindStatusCondition(p.Package.Status.Conditions, v1alpha1.ArchiveCompleteCondition); stored != nil {
		p.omitted = stored.Message
	}
	if stored := meta.FindStatusCondition(p.Package.Status.Conditions, v1alpha1.UpToDateCondition); stored != nil &&
		stored.Reason == v1alpha1.UpdateHeldReason {
		p.held = cause.Cause{Reason: stored.Reason, Message: stored.Message}
	}
	if stored := meta.FindStatusCondition(p.Package.Status.Conditions, v1alpha1.RolledBackCondition); stored != nil &&
		stored.Reason != v1alpha1.EarlierArchiveReason {
		p.notRolledBack = cause.Cause{Reason: stored.Reason, Message: stored.Message}
	}
	if built := p.Record.Published; built != nil && built.Commit == "" && built.Key.Source == p.key.Source && !built.Adopted {
		built.Commit = p.Options.Commit // which a record of 0.1.0 lacks
	}
}

// withinLimits gives the Package as the manager's cache has it, so that all who work out its key agree.
func withinLimits(pkg *fissionv1.Package) *fissionv1.Package {
	bounded := *pkg
	bounded.DropOversize()
	return &bounded
}

// errUnanswered stands in for an answer, in a pass whose Decision will not be used.
var errUnanswered = errors.New("not asked yet")

func (p *pass) ask(question Question) {
	if p.Question == nil {
		p.Question = &question
	}
}

func (p *pass) find(archive fissionv1.Archive) (Presence, error) {
	for _, found := range p.Found {
		if SameArchive(found.Archive, archive) {
			return found.Presence, found.Err
		}
	}
	p.ask(Question{Presence: &archive})
	return Present, errUnanswered
}

func (p *pass) place(priority build.Priority) (build.Pod, cause.Cause) {
	if p.Placement == nil {
		p.ask(Question{Placement: &priority})
		return build.Pod{}, cause.New(v1alpha1.QueuedReason, "%v", errUnanswered)
	}
	return p.Placement.Pod, p.Placement.Obstacle
}
