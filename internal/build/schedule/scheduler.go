// Package schedule decides which build runs next, and on which pod, and how many pods each pool needs.
//
// It does no I/O, and holds nothing that cannot be rebuilt from the API server. A build goes through these calls:
//
//	Request  until it is granted a slot and a pod
//	Hold     instead, while no build of its pool can start
//	Start    once its Owner has recorded the run
//	Vacate   when the pod is clean again, which may be before or after Release
//	Release  when its Owner has recorded the end, or no longer wants it
package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// Options configure a Scheduler. Its callbacks must not block, or call it.
type Options struct {
	// Slots is the number of builds that may run at once.
	Slots int
	Clock clock.PassiveClock
	// Wake is called for a build that has been granted a pod, or waits for a new reason.
	Wake func(build.Owner)
	// Tend is called for an Environment whose pool must grow, or that has a pod to remove.
	Tend func(environment types.NamespacedName)
}

// Scheduler is safe for concurrent use. It grants nothing before Recover.
type Scheduler struct {
	options Options

	mu                     sync.Mutex
	recovered              bool
	tickets                map[build.Owner]*ticket
	environments           map[types.NamespacedName]*environment
	namespaces             map[string]*namespace
	namespacesWithBuilders int
	// granted holds the tickets that have a slot, and waiting the pools that have a line.
	granted map[*ticket]bool
	waiting map[*pool]bool
	// runs holds the builds that each pod is not yet clean of.
	runs map[types.UID][]run
	// turn counts requests and grants, to put them in order.
	turn uint64
}

// New makes a Scheduler that knows of no build.
func New(options Options) *Scheduler {
	return &Scheduler{
		options: options, tickets: map[build.Owner]*ticket{}, environments: map[types.NamespacedName]*environment{},
		namespaces: map[string]*namespace{}, granted: map[*ticket]bool{}, waiting: map[*pool]bool{}, runs: map[types.UID][]run{},
	}
}

// Request is a build's wish for a pod.
type Request struct {
	build.Work
	Pool     PoolID
	Priority build.Priority
	// Since is the build's place in line. An Owner that stores it keeps that place through other waits, and under a new leader.
	Since time.Time
}

// Grant is a pod that a build has been given. Run is empty until the build has started.
type Grant struct {
	Pod build.Pod
	Run string
}

// ticket is a Request that waits in its pool's line, or has been granted.
type ticket struct {
	Request
	Grant
	pool    *pool
	arrival uint64
	// held says that the Owner is not asking for now. Those behind it in the line wait too.
	held bool
	// told is the last cause for waiting that the Owner was given, and toldOf the pool's obstacle at that time.
	told   cause.Cause
	toldOf string
}

func inLineOrder(a, b *ticket) int {
	return cmp.Or(cmp.Compare(a.Priority, b.Priority), a.Since.Compare(b.Since), cmp.Compare(a.arrival, b.arrival))
}

type run struct {
	id   string
	pool PoolID
}

// Request gives the build its pod, or keeps it in line and says why. Wake is called when it is worth asking again.
func (s *Scheduler) Request(request Request) (build.Pod, cause.Cause) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hasStarted(request.Owner) {
		return build.Pod{}, s.Queued()
	}
	t := s.enter(request, false)
	s.dispatch(t)
	if s.granted[t] {
		return t.Pod, cause.Cause{}
	}
	return build.Pod{}, s.explain(t)
}

// Hold keeps a build's place, but takes no slot and asks for no pod. Without it, builds that stopped asking
// at the same time would start in the order in which they asked again.
//
// A held build stops the line behind it. So Hold is only for an obstacle that the whole pool meets,
// and Request or Release must follow once that obstacle is gone.
func (s *Scheduler) Hold(request Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.hasStarted(request.Owner) {
		s.enter(request, true)
		s.dispatch(nil)
	}
}

// enter makes or updates the ticket of a build that has not started.
func (s *Scheduler) enter(request Request, held bool) *ticket {
	t := s.tickets[request.Owner]
	sameBuild := t != nil && t.UID == request.UID && t.Pool == request.Pool
	if sameBuild && t.Since.Before(request.Since) {
		request.Since = t.Since
	}
	switch {
	case !sameBuild:
		s.remove(t)
		t = s.newTicket(request)
		s.join(t)
	case t.Priority != request.Priority || s.granted[t] && (held || !t.pool.offers(t.Pod)):
		s.leave(t)
		t.Request = request
		s.join(t)
	}
	t.held = held
	return t
}

// Start counts a run that its Owner has recorded, even if that passes the limit. Calling it again changes nothing.
func (s *Scheduler) Start(request Request, grant Grant) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.start(request, grant)
	s.dispatch(nil)
}

func (s *Scheduler) start(request Request, grant Grant) {
	old := s.tickets[request.Owner]
	if old != nil && old.Run == grant.Run {
		return
	}
	t := s.newTicket(request)
	s.remove(old)
	t.Grant, s.granted[t] = grant, true
	s.runs[grant.Pod.UID] = append(s.runs[grant.Pod.UID], run{grant.Run, request.Pool})
	if grant.Pod.SingleUse {
		t.pool.spent[grant.Pod.UID] = true
	}
}

// Running is a build that an earlier leader started.
type Running struct {
	Request
	Grant
}

// Recover counts those builds, holds the places of those that were waiting, and lets the scheduling begin.
// It wakes the Owners of both, since each may have moved on meanwhile.
func (s *Scheduler) Recover(running []Running, waiting []Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, found := range running {
		if s.tickets[found.Owner] == nil {
			s.start(found.Request, found.Grant)
		}
		s.options.Wake(found.Owner)
	}
	for _, request := range waiting {
		if s.tickets[request.Owner] == nil {
			s.enter(request, true)
		}
		s.options.Wake(request.Owner)
	}
	s.recovered = true
	s.dispatch(nil)
}

// Release gives up the Owner's slot or its place in line. If its build had started, the caller must see to it that Vacate follows.
func (s *Scheduler) Release(owner build.Owner) (released Grant) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.tickets[owner]
	if t == nil {
		return Grant{}
	}
	released = t.Grant
	s.remove(t)
	s.dispatch(nil)
	return released
}

// Vacate says that a run no longer needs its pod. A pod that is not clean gets no other build.
func (s *Scheduler) Vacate(grant Grant, clean bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	uid := grant.Pod.UID
	index := slices.IndexFunc(s.runs[uid], func(r run) bool { return r.id == grant.Run })
	if index < 0 {
		return
	}
	id := s.runs[uid][index].pool
	p := s.pool(id)
	s.noteNeed(p)
	if s.runs[uid] = slices.Delete(s.runs[uid], index, index+1); len(s.runs[uid]) == 0 {
		delete(s.runs, uid)
	}
	if p.lastUsed = s.options.Clock.Now(); !clean {
		p.spent[uid] = true
	}
	if !p.offers(grant.Pod) {
		s.options.Tend(id.Environment)
	}
	s.dropIfUnused(p.environment)
	s.dispatch(nil)
}

// HasStarted reports whether the Owner has a build between Start and Release.
func (s *Scheduler) HasStarted(owner build.Owner) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hasStarted(owner)
}

func (s *Scheduler) hasStarted(owner build.Owner) bool {
	t := s.tickets[owner]
	return t != nil && t.Run != ""
}

// Runs lists the runs on a pod whose result is still wanted. That is not known before Recover.
func (s *Scheduler) Runs(pod types.UID) (ids []string, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for t := range s.granted {
		if t.Pod.UID == pod {
			ids = append(ids, t.Run)
		}
	}
	return ids, s.recovered
}

// Counts gives the number of builds that hold a slot, and of those that ask for one.
func (s *Scheduler) Counts() (running, waiting int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tickets {
		if !s.granted[t] && !t.held {
			waiting++
		}
	}
	return len(s.granted), waiting
}

// Queued is the cause of a build that only waits for its turn.
func (s *Scheduler) Queued() cause.Cause {
	return cause.New(v1alpha1.QueuedReason, "Waiting for a free builder pod and a build slot. BUILDERMGR_PACKAGE_CONCURRENCY is %d.",
		s.options.Slots)
}

// Starting is the cause of a build whose Environment has no pod yet.
func Starting(environment string) cause.Cause {
	return cause.New(v1alpha1.BuilderStartingReason, "Waiting for a builder pod of %s to start.", describe(environment))
}

func describe(environment string) string {
	if build.IsToolchain(environment) {
		return "this function"
	}
	return fmt.Sprintf("Environment %q", environment)
}

// explain keeps to its first answer until the pool meets another obstacle, because each new cause costs the Owner a write.
func (s *Scheduler) explain(t *ticket) cause.Cause {
	p, environment := t.pool, t.Pool.Environment.Name
	switch {
	case !t.told.IsZero() && t.toldOf == p.obstacle.Reason:
	case !p.obstacle.IsZero():
		t.told = cause.New(p.obstacle.Reason, "Waiting for the builder of %s. %s", describe(environment), p.obstacle.Message)
	case len(p.ready) == 0 && !s.hasRuns(p) && p.line[0] == t:
		t.told = Starting(environment)
	default:
		t.told = s.Queued()
	}
	t.toldOf = p.obstacle.Reason
	return t.told
}

func (s *Scheduler) newTicket(request Request) *ticket {
	s.turn++
	t := &ticket{Request: request, pool: s.pool(request.Pool), arrival: s.turn}
	t.pool.environment.tickets++
	s.tickets[request.Owner] = t
	return t
}

func (s *Scheduler) join(t *ticket) {
	place, _ := slices.BinarySearchFunc(t.pool.line, t, inLineOrder)
	t.pool.line, s.waiting[t.pool] = slices.Insert(t.pool.line, place, t), true
}

// leave takes a ticket out of its line, or takes back its grant.
func (s *Scheduler) leave(t *ticket) {
	p := t.pool
	switch place, _ := slices.BinarySearchFunc(p.line, t, inLineOrder); {
	case s.granted[t]:
		delete(s.granted, t)
		t.Grant = Grant{}
	case place == 0: // the usual case, which must not move a long line
		p.line = p.line[1:]
	default:
		p.line = slices.Delete(p.line, place, place+1)
	}
	if len(p.line) == 0 {
		p.line = nil
		delete(s.waiting, p)
	}
}

// remove takes nil too.
func (s *Scheduler) remove(t *ticket) {
	if t == nil {
		return
	}
	s.noteNeed(t.pool)
	s.leave(t)
	if s.tickets[t.Owner] == t {
		delete(s.tickets, t.Owner)
	}
	t.pool.environment.tickets--
	s.dropIfUnused(t.pool.environment)
}
