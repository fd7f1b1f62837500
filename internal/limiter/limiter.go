// Package limiter divides a limit on concurrent operations between namespaces.
package limiter

import (
	"context"
	"slices"
	"sync"
)

// Limiter is a semaphore that is fair between namespaces. A free slot goes to the namespace that holds the fewest, and
// round-robin among equals. Within a namespace, the order is FIFO. Set the exported fields before the first Acquire.
type Limiter struct {
	// Capacity is the total number of slots.
	Capacity int
	// Reserved is how many of those only a namespace that holds no slot may take.
	// So more than Reserved namespaces must be blocked at once before another namespace has to wait for its first slot.
	Reserved int
	// MaxPerNamespace is the number of slots that one namespace may hold. It must be less than Capacity.
	MaxPerNamespace int

	mu         sync.Mutex
	heldCount  int
	sequence   uint64
	namespaces map[string]*namespaceState
}

// namespaceState exists only while the namespace holds a slot or waits for one.
type namespaceState struct {
	heldCount int
	// sequence is the Limiter's sequence at the namespace's arrival or last grant. The lowest is next in the round-robin.
	sequence uint64
	// waiters has a channel for each blocked Acquire, which is closed to grant the slot.
	waiters []chan struct{}
}

// Acquire blocks until namespace gets a slot or ctx ends. The caller must call release, which is idempotent.
func (l *Limiter) Acquire(ctx context.Context, namespace string) (release func(), err error) {
	granted := l.enqueue(namespace)
	release = sync.OnceFunc(func() { l.dequeue(namespace, granted) })
	select {
	case <-granted:
		return release, nil
	case <-ctx.Done():
		release()
		return nil, ctx.Err()
	}
}

func (l *Limiter) enqueue(namespace string) chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.namespaces == nil {
		l.namespaces = map[string]*namespaceState{}
	}
	state := l.namespaces[namespace]
	if state == nil {
		l.sequence++
		state = &namespaceState{sequence: l.sequence}
		l.namespaces[namespace] = state
	}
	granted := make(chan struct{})
	state.waiters = append(state.waiters, granted)
	l.grantSlots()
	return granted
}

// dequeue removes waiter from its namespace's queue, or releases its slot if it has one.
func (l *Limiter) dequeue(namespace string, waiter chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	state := l.namespaces[namespace]
	if index := slices.Index(state.waiters, waiter); index >= 0 {
		state.waiters = slices.Delete(state.waiters, index, index+1)
	} else {
		state.heldCount--
		l.heldCount--
	}
	if state.heldCount == 0 && len(state.waiters) == 0 {
		delete(l.namespaces, namespace)
	}
	l.grantSlots()
}

func (l *Limiter) grantSlots() {
	for {
		state := l.findNextNamespace()
		if state == nil {
			return
		}
		close(state.waiters[0])
		state.waiters = state.waiters[1:]
		state.heldCount++
		l.heldCount++
		l.sequence++
		state.sequence = l.sequence
	}
}

// findNextNamespace returns nil if no waiting namespace may take a slot.
func (l *Limiter) findNextNamespace() *namespaceState {
	var next *namespaceState
	for _, state := range l.namespaces {
		if len(state.waiters) == 0 || !l.hasSlotFor(state) {
			continue
		}
		if next == nil || state.heldCount < next.heldCount || state.heldCount == next.heldCount && state.sequence < next.sequence {
			next = state
		}
	}
	return next
}

func (l *Limiter) hasSlotFor(state *namespaceState) bool {
	freeCount := l.Capacity - l.heldCount
	if state.heldCount == 0 {
		return freeCount > 0
	}
	return freeCount > l.Reserved && state.heldCount < l.MaxPerNamespace
}
