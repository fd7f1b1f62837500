package background

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Group is a Poll with several questions for each object, each under an ID. The zero value is ready for use.
type Group[Answer any] struct {
	polls Poll[struct{}, Answer]

	mu  sync.Mutex
	ids map[types.NamespacedName][]string
}

func joinKey(key types.NamespacedName, id string) types.NamespacedName {
	return types.NamespacedName{Namespace: key.Namespace, Name: key.Name + "/" + id}
}

// ListAnswers returns the object's answers by ID. It starts nothing.
func (g *Group[Answer]) ListAnswers(key types.NamespacedName) map[string]Answer {
	g.mu.Lock()
	defer g.mu.Unlock()
	answers := map[string]Answer{}
	for _, id := range g.ids[key] {
		if answer := g.polls.peek(joinKey(key, id)); answer != nil {
			answers[id] = *answer
		}
	}
	return answers
}

// Ask starts each question that is new or due. It returns when the caller must call again, or zero.
func (g *Group[Answer]) Ask(ctx context.Context, key types.NamespacedName, questions map[string]Ask[Answer], onChange func(),
) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	var requeueAfter time.Duration
	for _, id := range slices.Sorted(maps.Keys(questions)) {
		if g.ids == nil {
			g.ids = map[types.NamespacedName][]string{}
		}
		if !slices.Contains(g.ids[key], id) {
			g.ids[key] = append(g.ids[key], id)
		}
		_, due := g.polls.Latest(ctx, joinKey(key, id), struct{}{}, onChange, questions[id])
		requeueAfter = Soonest(requeueAfter, due)
	}
	return requeueAfter
}

// Remove stops and forgets the object's questions that match. answer is nil for one that has none yet.
func (g *Group[Answer]) Remove(key types.NamespacedName, matches func(id string, answer *Answer) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	remaining := slices.DeleteFunc(g.ids[key], func(id string) bool {
		isMatch := matches(id, g.polls.peek(joinKey(key, id)))
		if isMatch {
			g.polls.Forget(joinKey(key, id))
		}
		return isMatch
	})
	delete(g.ids, key)
	if len(remaining) > 0 {
		g.ids[key] = remaining
	}
}

// Forget stops and forgets all questions of the object.
func (g *Group[Answer]) Forget(key types.NamespacedName) {
	g.Remove(key, func(string, *Answer) bool { return true })
}

func (p *Poll[Query, Answer]) peek(key types.NamespacedName) (answer *Answer) {
	p.checks.With(key, func(entry *Entry[polled[Query, Answer]]) { answer = entry.State.answer })
	return answer
}
