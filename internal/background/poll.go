package background

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Poll keeps the answer to one question for each object, and asks again when that is due. The zero value is ready for use.
type Poll[Query comparable, Answer any] struct {
	checks Checks[polled[Query, Answer]]
}

type polled[Query comparable, Answer any] struct {
	query Query
	// answer is nil until the query has one. last may be that of an earlier query.
	answer, last *Answer
	due          time.Time
}

// Ask finds an answer, which holds for some time, or for good if that is zero. last may be nil.
type Ask[Answer any] func(ctx context.Context, last *Answer) (answer Answer, holdsFor time.Duration)

// Latest is nil until the query has been answered. It never waits: changed is called when there is news.
// again is when the caller must come back for the next check to start, or zero.
func (p *Poll[Query, Answer]) Latest(ctx context.Context, key types.NamespacedName, query Query, changed func(), ask Ask[Answer],
) (answer *Answer, again time.Duration) {
	type state = polled[Query, Answer]
	p.checks.With(key, func(entry *Entry[state]) {
		if entry.State.query != query {
			entry.Reset(state{query: query, last: entry.State.last})
		}
		now := entry.State
		switch answer = now.answer; {
		case entry.Checking(), answer != nil && now.due.IsZero():
		case answer != nil && time.Now().Before(now.due):
			again = time.Until(now.due)
		default:
			entry.Start(ctx, changed, func(ctx context.Context, _ func(func(*state))) func(*state) {
				found, holdsFor := ask(ctx, now.last)
				return func(s *state) {
					if s.answer, s.last, s.due = &found, &found, (time.Time{}); holdsFor > 0 {
						s.due = time.Now().Add(holdsFor)
					}
				}
			})
		}
	})
	return answer, again
}

// Forget stops the object's check, and drops its answer.
func (p *Poll[Query, Answer]) Forget(key types.NamespacedName) { p.checks.Forget(key) }

// Soonest is the shortest of the delays that are set.
func Soonest(delays ...time.Duration) (shortest time.Duration) {
	for _, delay := range delays {
		if delay > 0 && (shortest == 0 || delay < shortest) {
			shortest = delay
		}
	}
	return shortest
}
