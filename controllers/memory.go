package controllers

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// memory holds what a reconciler keeps about each object between passes. Losing it must be harmless.
type memory[T any] struct {
	mu    sync.Mutex
	items map[types.NamespacedName]T
}

func (m *memory[T]) get(key types.NamespacedName) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.items[key]
}

func (m *memory[T]) update(key types.NamespacedName, change func(T) T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.items == nil {
		m.items = map[types.NamespacedName]T{}
	}
	m.items[key] = change(m.items[key])
}

func (m *memory[T]) set(key types.NamespacedName, value T) {
	m.update(key, func(T) T { return value })
}

// remove forgets the value, and returns it.
func (m *memory[T]) remove(key types.NamespacedName) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer delete(m.items, key)
	return m.items[key]
}

func (m *memory[T]) keys() []types.NamespacedName {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.items))
}
