package schedule

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// PoolID names the shared pods of an Environment, or its single-use ones.
type PoolID struct {
	Environment types.NamespacedName
	SingleUse   bool
}

// Offer is an Environment's builder at one moment. The zero Offer is that of an Environment which is gone.
type Offer struct {
	// UID, Generation and Isolated say which state of the Environment this describes.
	UID        types.UID
	Generation int64
	Isolated   bool
	HasBuilder bool

	// Builder is the one that new builds get, or zero before any pod has shown it.
	Builder build.Builder
	// BuilderUnread says that the registry has yet to describe it, and BuilderHold why it stays on an earlier image of its tag.
	BuilderUnread bool
	BuilderHold   cause.Cause
	// Inputs are what the pods were started with.
	Inputs            build.PodInputs
	Shared, SingleUse Pods
}

// Pods are those of a pool that can take a build, best first, or why there are none. Both are zero while a pod is starting.
type Pods struct {
	Ready    []build.Pod
	Obstacle cause.Cause
}

type namespace struct {
	// environments counts all that the scheduler knows, and builders those that have one.
	environments, builders int
	lastGrant              uint64
}

type environment struct {
	key               types.NamespacedName
	namespace         *namespace
	offer             Offer
	shared, singleUse *pool
	tickets           int
	lastGrant         uint64
}

type pool struct {
	id          PoolID
	environment *environment
	line        []*ticket
	ready       []build.Pod
	// spent holds the pods that must get no other build, for as long as they are offered.
	spent map[types.UID]bool
	// obstacle is what those in line are told.
	obstacle cause.Cause
	lastUsed time.Time
	sizing
}

// SetOffer replaces an Environment's Offer, and returns the one before.
func (s *Scheduler) SetOffer(key types.NamespacedName, offer Offer) (old Offer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.pool(PoolID{Environment: key}).environment
	old, e.offer = e.offer, offer
	if old.HasBuilder != offer.HasBuilder {
		s.namespacesWithBuilders -= min(e.namespace.builders, 1)
		e.namespace.builders += map[bool]int{true: +1, false: -1}[offer.HasBuilder]
		s.namespacesWithBuilders += min(e.namespace.builders, 1)
	}
	s.setPods(e.shared, offer.Shared)
	s.setPods(e.singleUse, offer.SingleUse)
	s.dropIfUnused(e)
	s.dispatch(nil)
	return old
}

// Offer is the Environment's last one.
func (s *Scheduler) Offer(key types.NamespacedName) Offer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.environments[key]; e != nil {
		return e.offer
	}
	return Offer{}
}

func (s *Scheduler) setPods(p *pool, pods Pods) {
	// Where there is room for just one pod, each has to wait for the one before it to go. That is no fault to report.
	const replacedWithin = 30 * time.Second
	lacksRoom := pods.Obstacle.Reason == v1alpha1.QuotaExceededReason || pods.Obstacle.Reason == v1alpha1.UnschedulableReason
	if len(pods.Ready) > 0 || lacksRoom && (s.hasRuns(p) || s.options.Clock.Since(p.lastUsed) < replacedWithin) {
		pods.Obstacle = cause.Cause{}
	}
	// Those in line hear of an obstacle's end with their grant.
	if pods.Obstacle.Reason != p.obstacle.Reason && !pods.Obstacle.IsZero() {
		for _, t := range p.line {
			s.options.Wake(t.Owner)
		}
	}
	p.ready, p.obstacle = pods.Ready, pods.Obstacle
	maps.DeleteFunc(p.spent, func(uid types.UID, _ bool) bool {
		return s.runs[uid] == nil && !slices.ContainsFunc(p.ready, func(pod build.Pod) bool { return pod.UID == uid })
	})
}

// PodState is what a pod is to the builds.
type PodState int

// The states.
const (
	Idle PodState = iota
	// Busy is also the answer before Recover.
	Busy
	// Spent is a pod that has no build, and can take no other.
	Spent
)

// StateOf a pod can turn to Busy at any moment, for as long as the pod is offered.
func (s *Scheduler) StateOf(environment types.NamespacedName, pod types.UID) PodState {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch e := s.environments[environment]; {
	case !s.recovered || s.isBusy(pod):
		return Busy
	case e != nil && (e.shared.spent[pod] || e.singleUse.spent[pod]):
		return Spent
	}
	return Idle
}

func (s *Scheduler) isBusy(pod types.UID) bool {
	for t := range s.granted {
		if t.Pod.UID == pod && t.Run == "" {
			return true
		}
	}
	return s.runs[pod] != nil
}

func (s *Scheduler) hasRuns(p *pool) bool {
	for _, runs := range s.runs {
		if runs[0].pool == p.id {
			return true
		}
	}
	return false
}

func (p *pool) offers(pod build.Pod) bool { return slices.Contains(p.ready, pod) && !p.spent[pod.UID] }

// freePod prefers the first, so that its caches stay warm and the others can be given up.
func (s *Scheduler) freePod(p *pool) (build.Pod, bool) {
	for _, pod := range p.ready {
		if !p.spent[pod.UID] && !s.isBusy(pod.UID) {
			return pod, true
		}
	}
	return build.Pod{}, false
}

// pool makes what is missing. The caller ends with dropIfUnused, or gives it a ticket.
func (s *Scheduler) pool(id PoolID) *pool {
	key := id.Environment
	e := s.environments[key]
	if e == nil {
		if s.namespaces[key.Namespace] == nil {
			s.namespaces[key.Namespace] = &namespace{}
		}
		e = &environment{key: key, namespace: s.namespaces[key.Namespace]}
		e.shared = &pool{id: PoolID{key, false}, environment: e, spent: map[types.UID]bool{}}
		e.singleUse = &pool{id: PoolID{key, true}, environment: e, spent: map[types.UID]bool{}}
		s.environments[key] = e
		e.namespace.environments++
	}
	if id.SingleUse {
		return e.singleUse
	}
	return e.shared
}

func (s *Scheduler) dropIfUnused(e *environment) {
	if e.tickets > 0 || e.offer.UID != "" {
		return
	}
	delete(s.environments, e.key)
	if e.namespace.environments--; e.namespace.environments == 0 {
		delete(s.namespaces, e.key.Namespace)
	}
}
