package schedule

import (
	"slices"
	"sort"
	"time"

	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

type sizing struct {
	// needed[i] is when the pool last needed more than i pods.
	needed []time.Time
	// size and most are from the last call of Size, and zero before the first.
	size, most int
}

// Size is the number of pods that a pool should have, and when that may next fall.
// current is what it has, which a new leader keeps for one idle timeout.
func (s *Scheduler) Size(id PoolID, bounds options.PoolSize, current int) (size int, again time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, now := s.pool(id), s.options.Clock.Now()
	if p.most == 0 {
		p.note(current, now)
	}
	s.noteNeed(p)
	for size = min(len(p.needed), bounds.Max); size > bounds.Min; size-- {
		if again = bounds.IdleTimeout - now.Sub(p.needed[size-1]); again > 0 {
			break
		}
	}
	p.size, p.most = max(size, bounds.Min), bounds.Max
	return p.size, max(again, 0)
}

// KeepOne gives the pool a pod for one idle timeout, as a build would.
func (s *Scheduler) KeepOne(id PoolID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pool(id).note(1, s.options.Clock.Now())
}

// noteNeed is called before the need falls, so that the idle timeout runs from then.
func (s *Scheduler) noteNeed(p *pool) { p.note(s.need(p, s.load()), s.options.Clock.Now()) }

func (z *sizing) note(pods int, now time.Time) {
	pods = min(pods, options.MostBuilders)
	z.needed = append(z.needed, make([]time.Time, max(0, pods-len(z.needed)))...)
	for i := range pods {
		z.needed[i] = now
	}
}

// need counts the pods that builds are using, and one for each waiting build that could have a slot.
func (s *Scheduler) need(p *pool, l load) int {
	using := 0
	for t := range s.granted {
		running := slices.Contains(s.runs[t.Pod.UID], run{t.Run, p.id}) && !p.id.SingleUse // a single-use pod has left its pool
		if t.pool == p && (t.Run == "" || running) {
			using++
		}
	}
	if len(p.line) == 0 || p.line[0].held {
		return using
	}
	// A pool that has yet to show a working pod gets just one.
	if len(p.ready) == 0 && !s.hasRuns(p) {
		return max(using, 1)
	}
	e := p.environment
	users := sort.Search(len(p.line), func(i int) bool { return p.line[i].Priority != build.ForUser })
	// While others hold more than their share of the slots, this pool must have the pods with which to win them.
	usersRoom := max(s.room(e, build.ForUser, l), s.fairShare(e, l)-l.environments[e], 0)
	backgroundRoom := max(s.room(e, build.ForRepair, l)-users, 0)
	return max(1, using+min(users, usersRoom)+min(len(p.line)-users, backgroundRoom))
}

// fairShare divides the slots among the namespaces that run builds, and then among the Environments of this one.
func (s *Scheduler) fairShare(e *environment, l load) int {
	namespaces, environments := 1, 1
	for other := range l.namespaces {
		if other != e.namespace {
			namespaces++
		}
	}
	for other := range l.environments {
		if other != e && other.namespace == e.namespace {
			environments++
		}
	}
	if namespaces == 1 && environments == 1 {
		return 0 // nobody to win from
	}
	return s.options.Slots / namespaces / environments
}
