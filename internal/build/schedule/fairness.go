package schedule

import (
	"cmp"

	"github.com/buildermgr/builder-manager/internal/build"
)

// load counts who holds the slots.
type load struct {
	namespaces   map[*namespace]int
	environments map[*environment]int
	background   int
}

func (s *Scheduler) load() load {
	l := load{namespaces: map[*namespace]int{}, environments: map[*environment]int{}}
	for t := range s.granted {
		l.namespaces[t.pool.environment.namespace]++
		l.environments[t.pool.environment]++
		if t.Priority != build.ForUser {
			l.background++
		}
	}
	return l
}

// dispatch grants all that can be granted, and asks for the pods that the rest need. The caller's own ticket needs no waking.
func (s *Scheduler) dispatch(own *ticket) {
	if !s.recovered || len(s.waiting) == 0 {
		return
	}
	for t, pod := s.next(); t != nil; t, pod = s.next() {
		s.leave(t)
		s.turn++
		e := t.pool.environment
		t.Pod, s.granted[t], e.lastGrant, e.namespace.lastGrant = pod, true, s.turn, s.turn
		if t != own {
			s.options.Wake(t.Owner)
		}
	}
	l := s.load()
	for p := range s.waiting {
		if p.size < p.most && s.need(p, l) > p.size {
			s.options.Tend(p.environment.key)
		}
	}
}

// next picks among the first of each line that has a free pod: users' builds, then the least served namespace, then Environment.
func (s *Scheduler) next() (best *ticket, bestPod build.Pod) {
	l := s.load()
	for p := range s.waiting {
		first := p.line[0]
		if first.held || s.room(p.environment, first.Priority, l) <= 0 || best != nil && l.compare(first, best) > 0 {
			continue
		}
		if pod, found := s.freePod(p); found {
			best, bestPod = first, pod
		}
	}
	return best, bestPod
}

func (l load) compare(a, b *ticket) int {
	ofA, ofB := a.pool.environment, b.pool.environment
	return cmp.Or(
		cmp.Compare(min(a.Priority, build.ForRepair), min(b.Priority, build.ForRepair)),
		cmp.Compare(l.namespaces[ofA.namespace], l.namespaces[ofB.namespace]), cmp.Compare(ofA.namespace.lastGrant, ofB.namespace.lastGrant),
		cmp.Compare(l.environments[ofA], l.environments[ofB]), cmp.Compare(ofA.lastGrant, ofB.lastGrant),
		inLineOrder(a, b))
}

// room is the number of slots that an Environment's builds of one priority may take now.
//
// A build cannot be interrupted, so the last slots are kept for those who have none: one for
// another namespace, and one for another Environment of this namespace, if such a one has a builder.
func (s *Scheduler) room(e *environment, priority build.Priority, l load) int {
	free := s.options.Slots - len(s.granted)
	otherNamespaces, otherEnvironments := s.namespacesWithBuilders, e.namespace.builders
	for busy := range l.namespaces {
		otherNamespaces -= min(busy.builders, 1)
	}
	for busy := range l.environments {
		if busy.namespace == e.namespace && busy.offer.HasBuilder {
			otherEnvironments--
		}
	}
	if l.namespaces[e.namespace] == 0 {
		otherNamespaces -= min(e.namespace.builders, 1)
	}
	if l.environments[e] == 0 && e.offer.HasBuilder {
		otherEnvironments--
	}
	room := free - min(otherNamespaces, 1) - min(otherEnvironments, 1)
	switch {
	case l.namespaces[e.namespace] == 0:
		room = max(room, min(free, 1))
	case l.environments[e] == 0:
		room = max(room, min(free-min(otherNamespaces, 1), 1))
	}
	if priority == build.ForUser {
		return room
	}
	// Background builds take at most half of the slots, and never the last of several.
	return min(room, s.backgroundSlots()-l.background, free-min(s.options.Slots-1, 1))
}

func (s *Scheduler) backgroundSlots() int { return max(1, s.options.Slots/2) }
