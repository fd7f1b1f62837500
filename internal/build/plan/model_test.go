package plan_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// model is one Package and one Function, and all that surrounds the planner: API server, builder, storage and clock.
// It knows what each archive was really made of, which the planner never sees.
type model struct {
	g   Gomega
	now time.Time
	// serial orders events and makes names.
	serial int

	// versions holds every state of the Package; the index is the resourceVersion.
	versions     []version
	function     *fissionv1.Function
	environments map[string]*environment
	writes       int
	// rolledAt is the Package's version when the Function was last stamped.
	rolledAt int
	// halfStamped holds from a stamp until the condition that goes with it.
	halfStamped bool

	archives                 map[string]*archive
	storageDown, builderDown bool
	// unanswered is a question to storage that is to be asked again. unnoticedLoss holds from a loss until its audit.
	auditDue, unanswered, unnoticedLoss bool
	// builds outlive the manager, and job does not.
	builds                      map[string]*modelBuild
	job                         *job
	packageCache, functionCache int
	// created is the first version of the Package's present UID.
	created int

	owed
}

type version struct {
	*fissionv1.Package
	deploymentIsOurs bool
}

type environment struct {
	fissionv1.Environment
	builder build.Builder
	deleted bool
}

// inputs is all that an archive depends on, beside the builder. inherited is empty while the Environment is missing.
type inputs struct{ content, command, environment, inherited string }

type archive struct {
	fissionv1.Archive
	inputs  inputs
	builder build.Builder
	// run is the serial of the last run that gave it.
	run      int
	uploaded time.Time
	// One that is lost counts as pruned, but may come back.
	pruned, lost bool
}

type result int

const (
	good result = iota + 1
	bad
	transient
)

type modelBuild struct {
	inputs  inputs
	builder build.Builder
	run     int
	skipped bool
	result  result
}

type job struct {
	id       string
	previous fissionv1.Archive
	outcome  *build.Outcome
}

const maxRetries = 2

func newModel(g Gomega) *model {
	m := &model{
		g: g, now: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
		environments: map[string]*environment{}, archives: map[string]*archive{}, builds: map[string]*modelBuild{},
		function: &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Generation: 1}},
	}
	for _, name := range []string{"a", "b"} {
		m.environments[name] = &environment{builder: build.Builder{Image: "builder@sha256:1"}}
		m.environments[name].Spec = fissionv1.EnvironmentSpec{Version: 3, Builder: fissionv1.Builder{Image: "builder"}}
	}
	m.versions = []version{{Package: &fissionv1.Package{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "hello", UID: "uid", Generation: 1, ResourceVersion: "0"},
		Spec:       fissionv1.PackageSpec{Environment: fissionv1.EnvironmentReference{Name: "a"}, Source: sourceOf("one", 0)},
	}}}
	return m
}

// sourceOf gives other bytes for the same content with each zipping.
func sourceOf(content string, zipping int) fissionv1.Archive {
	return fissionv1.Archive{Literal: fmt.Appendf(nil, "%s/%d", content, zipping)}
}

func (m *model) next() int { m.serial++; return m.serial }

func (m *model) live() version { return m.versions[len(m.versions)-1] }

func (m *model) record() plan.Record {
	record, _ := plan.RecordOf(m.live().Package)
	return record
}

func (m *model) environment() *environment { return m.environments[m.live().Spec.Environment.Name] }

func (m *model) inputsOf(pkg *fissionv1.Package) inputs {
	content, _, _ := strings.Cut(string(pkg.Spec.Source.Literal), "/")
	in := inputs{content: content, command: pkg.Spec.BuildCommand, environment: pkg.Spec.Environment.Name}
	if env := m.environments[in.environment]; !env.deleted {
		in.inherited = fmt.Sprint("keep=", env.Spec.KeepArchive)
		if in.command == "" {
			in.inherited += " " + env.Spec.Builder.Command
		}
	}
	return in
}

// write is the API server: a write that changes nothing makes no version, and only the spec moves the generation.
func (m *model) write(byOperator bool, change func(*fissionv1.Package)) version {
	old := m.live()
	next := version{old.DeepCopy(), old.deploymentIsOurs}
	change(next.Package)
	if reflect.DeepEqual(old, next) {
		return old
	}
	if !reflect.DeepEqual(old.Spec, next.Spec) {
		next.Generation++
	}
	if old.Spec.Deployment.URL != next.Spec.Deployment.URL {
		next.deploymentIsOurs = byOperator
	}
	next.ResourceVersion = strconv.Itoa(len(m.versions))
	m.versions = append(m.versions, next)
	return next
}

// read is a cache: it may lag, and does not go back.
func (m *model) read(cache *int, lag int) version {
	*cache = max(*cache, len(m.versions)-1-lag)
	return m.versions[*cache]
}

// crash lets the next leader read any old Package, where preconditions guard the writes. None can guard a
// Function's stamp, which rests on the new leader's cache having caught up during the seconds that the lease takes.
func (m *model) crash() { m.job, m.packageCache, m.auditDue = nil, m.created, true }

// noCrash is more writes than a pass makes.
const noCrash = 9

// reconcile is one pass of the Package's controller. It reads lag versions behind, and dies after writesLeft writes.
func (m *model) reconcile(lag, writesLeft int) {
	seen := m.read(&m.packageCache, lag)
	observed := plan.Observation{
		Now: m.now, Package: seen.DeepCopy(), DeploymentIsOurs: seen.deploymentIsOurs, AutoUpdate: true, MaxRetries: maxRetries,
		CheckArchive: m.unanswered || m.auditDue && m.auditDoubts(seen.Package),
	}
	env := m.environments[seen.Spec.Environment.Name]
	if !env.deleted {
		observed.Environment = &env.Environment
		if !m.builderDown {
			observed.Builder = env.builder
		}
	}
	decision := world{m, env}.decide(observed)
	m.g.Expect(reflect.DeepEqual(observed.Package, seen.Package)).To(BeTrue(), "Decide changed the Package that it was given")

	patch := func(change func(*fissionv1.Package)) bool {
		if writesLeft == 0 {
			m.crash()
		}
		if writesLeft == 0 || seen.ResourceVersion != m.live().ResourceVersion {
			return false
		}
		writesLeft, m.writes = writesLeft-1, m.writes+1
		seen, m.packageCache = m.write(true, change), len(m.versions)-1
		return true
	}
	if decision.Deployment != nil {
		if !patch(func(pkg *fissionv1.Package) { pkg.Spec.Deployment = *decision.Deployment }) {
			return
		}
		m.checkSpecWrite()
	}
	conditions, changed, err := decision.Conditions(seen.Package, m.now)
	m.g.Expect(err).NotTo(HaveOccurred())
	if changed {
		before := m.record()
		if !patch(func(pkg *fissionv1.Package) {
			pkg.Status.BuildStatus, pkg.Status.Conditions = decision.Record.BuildStatus(), conditions
			if decision.Log != nil {
				pkg.Status.BuildLog = *decision.Log
			}
		}) {
			return
		}
		m.checkStatusWrite(before)
	}
	if seen.ResourceVersion == m.live().ResourceVersion {
		m.unseenChange, m.unseenRequest = false, false
		if !m.storageDown {
			m.auditDue, m.unanswered, m.unnoticedLoss = false, false, false
		}
	}
	if writesLeft == 0 {
		m.crash()
		return
	}
	m.act(seen.Package, &decision.Record)
}

// act is the runner: it re-attaches to a build that the builder has, and otherwise submits it.
func (m *model) act(pkg *fissionv1.Package, record *plan.Record) {
	id := record.BuildID(pkg.UID)
	if m.job != nil && (record.Phase != plan.Running || m.job.id != id) {
		delete(m.builds, m.job.id)
		m.job = nil
	}
	if record.Phase != plan.Running || m.job != nil {
		return
	}
	m.job = &job{id: id}
	if record.Published != nil && !record.Published.Restored {
		m.job.previous = record.Published.Archive
	}
	if m.builds[id] != nil {
		return
	}
	b := &modelBuild{inputs: m.inputsOf(pkg), builder: record.Pod.Builder, run: m.next()}
	b.skipped = record.ReusableContent() == b.inputs.content && m.isStored(m.job.previous)
	if b.inputs.inherited == "" {
		b.result = transient
	}
	m.builds[id], m.lastRun = b, b.run
	if !b.skipped {
		m.lastCommand = b.run
	}
}

// finish ends the job. A build that had ended before a crash keeps its result.
func (m *model) finish(with result) {
	if m.job == nil || m.job.outcome != nil || m.storageDown {
		return
	}
	b, previous := m.builds[m.job.id], m.archives[m.job.previous.URL]
	if b.result == 0 {
		b.result = with
	}
	outcome := &build.Outcome{Content: b.inputs.content}
	switch m.job.outcome = outcome; {
	case b.result == transient || b.skipped && previous == nil:
		outcome.Failure, outcome.Transient = cause.New(v1alpha1.BuilderLostReason, "The pod is gone."), true
	case b.skipped:
		outcome.Archive, outcome.Unchanged, previous.run = previous.Archive, true, max(previous.run, b.run)
	case b.result == bad:
		outcome.Failure = cause.New("CommandFailed", "Exit code 3.")
	case m.isStored(m.job.previous) && previous.Checksum.Sum == checksumOf(b):
		outcome.Archive, previous.run = previous.Archive, max(previous.run, b.run)
	default:
		outcome.Archive, outcome.StoredAt = m.upload(b), m.now
	}
}

// checksumOf repeats for the same inputs, as that of a real archive does.
func checksumOf(b *modelBuild) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, b.inputs, b.builder)))
}

func (m *model) upload(b *modelBuild) fissionv1.Archive {
	stored := fissionv1.URLArchive(fmt.Sprint("http://storage/v1/archive?id=", m.next()), checksumOf(b))
	m.archives[stored.URL] = &archive{Archive: stored, inputs: b.inputs, builder: b.builder, run: b.run, uploaded: m.now}
	return stored
}

func (m *model) isStored(a fissionv1.Archive) bool {
	return m.archives[a.URL] != nil && !m.archives[a.URL].pruned
}

// prune is Fission's pruner, which spares only what is young or in a spec.
func (m *model) prune() {
	for url, a := range m.archives {
		a.pruned = a.pruned || url != m.live().Spec.Deployment.URL && m.now.Sub(a.uploaded) >= time.Minute
	}
}

func (m *model) auditDoubts(pkg *fissionv1.Package) bool {
	record, _ := plan.RecordOf(pkg)
	return m.archives[pkg.Spec.Deployment.URL] != nil && m.isStored(pkg.Spec.Deployment) == record.Lost
}

// loseArchives empties storage, and then restarts it, which brings an audit.
func (m *model) loseArchives() {
	m.touch()
	for _, a := range m.archives {
		a.lost, a.pruned = !a.pruned || a.lost, true
	}
	if m.job != nil && m.job.outcome != nil { // no upload is published unchecked after such an outage
		m.job.outcome.StoredAt = time.Time{}
	}
	m.auditDue, m.unnoticedLoss = true, true
}

// restoreArchives brings back what was lost.
func (m *model) restoreArchives() {
	m.touch()
	for _, a := range m.archives {
		a.pruned, a.lost = a.pruned && !a.lost, false
	}
	m.auditDue = true
}

// reconcileFunction is one pass of the Function's controller.
func (m *model) reconcileFunction(lag, writesLeft int) {
	fn := m.function
	decision := plan.DecideFunction(fn.DeepCopy(), m.read(&m.functionCache, lag).DeepCopy(), m.now)
	patch := func(change func()) bool {
		if writesLeft == 0 {
			m.crash()
			return false
		}
		writesLeft, m.writes = writesLeft-1, m.writes+1
		change()
		return true
	}
	if decision.Stamp != "" && !patch(func() {
		fn.Spec.Package.Ref.Stamp, fn.Generation, m.rolledAt = decision.Stamp, fn.Generation+1, len(m.versions)-1
		m.halfStamped = true
	}) {
		return
	}
	if conditions, changed := decision.Conditions(fn, m.now); changed {
		patch(func() {
			fn.Status.Conditions = conditions
			m.halfStamped = m.halfStamped && !meta.IsStatusConditionTrue(conditions, fissionv1.PackageReadyCondition)
		})
	}
}

type world struct {
	*model
	env *environment
}

// decide answers the planner's questions, as the reconciler does.
func (w world) decide(observed plan.Observation) plan.Decision {
	if record, _ := plan.RecordOf(observed.Package); w.job != nil && w.job.id == record.BuildID(observed.Package.UID) {
		observed.Progress = build.Progress{Log: "output", Outcome: w.job.outcome}
	}
	for {
		decision := plan.Decide(observed)
		switch question := decision.Question; {
		case question == nil:
			return decision
		case question.Presence != nil:
			presence, err := w.find(*question.Presence)
			observed.Found = append(observed.Found, plan.Found{Archive: *question.Presence, Presence: presence, Err: err})
		case question.Origin:
			packer, err := w.inspect(observed.Package.Spec.Deployment)
			observed.Origin = &plan.Origin{Packer: packer, Err: err}
		case w.builderDown:
			observed.Placement = &plan.Placement{Obstacle: cause.New(v1alpha1.BuilderStartingReason, "Waiting for a builder pod.")}
		default:
			observed.Placement = &plan.Placement{Pod: build.Pod{Namespace: "team", Name: "builder", UID: "pod", Builder: w.env.builder}}
		}
	}
}

func (w world) find(a fissionv1.Archive) (plan.Presence, error) {
	switch {
	case w.archives[a.URL] == nil:
		return plan.Present, nil
	case w.storageDown:
		w.unanswered = true
		return plan.Missing, errors.New("connection refused")
	case !w.isStored(a):
		return plan.Missing, nil
	}
	return plan.Present, nil
}

func (w world) inspect(a fissionv1.Archive) (plan.Packer, error) {
	switch presence, err := w.find(a); {
	case presence == plan.Missing || w.archives[a.URL] == nil:
		return plan.NoPacker, err
	case w.archives[a.URL].builder == build.Builder{}:
		return plan.OtherPacker, nil
	}
	return plan.OurAgent, nil
}
