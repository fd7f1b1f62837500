// Package background runs the slow checks of a reconciler, such as asking a registry or a Git server, so that no pass waits for one.
package background

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// Checks keeps a state for each object, and runs at most one check of it at a time. The zero value is ready for use.
type Checks[State any] struct {
	mu      sync.Mutex
	entries map[types.NamespacedName]*Entry[State]
}

// Entry is one object's. It may be used only inside Checks.With.
type Entry[State any] struct {
	State State
	mu    *sync.Mutex
	// stop is set while a check runs.
	stop context.CancelFunc
}

// With gives the object's entry to use, under the lock. A new one has the zero State.
func (c *Checks[State]) With(key types.NamespacedName, use func(*Entry[State])) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[types.NamespacedName]*Entry[State]{}
	}
	if c.entries[key] == nil {
		c.entries[key] = &Entry[State]{mu: &c.mu}
	}
	use(c.entries[key])
}

// Forget stops the object's check, and drops its state.
func (c *Checks[State]) Forget(key types.NamespacedName) {
	c.With(key, func(e *Entry[State]) {
		e.Reset(e.State)
		delete(c.entries, key)
	})
}

// Checking reports whether a check runs.
func (e *Entry[State]) Checking() bool { return e.stop != nil }

// Reset stops any check, whose findings are then dropped, and replaces the state.
func (e *Entry[State]) Reset(state State) {
	if e.stop != nil {
		e.stop()
	}
	e.State, e.stop = state, nil
}

// Start runs check, which returns how to put its result into the state, and may use update before that.
// Each change ends in a call of changed.
func (e *Entry[State]) Start(ctx context.Context, changed func(), check func(ctx context.Context, update func(func(*State))) func(*State)) {
	ctx, stop := context.WithCancel(ctx)
	e.stop = stop
	update := func(change func(*State)) {
		e.mu.Lock()
		if ctx.Err() == nil {
			change(&e.State)
		}
		e.mu.Unlock()
		changed()
	}
	go func() {
		defer stop()
		finish := check(ctx, update)
		update(func(state *State) {
			finish(state)
			e.stop = nil
		})
	}()
}
