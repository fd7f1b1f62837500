package informers

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"reflect"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Stores gives a look at all cached objects of a kind. A list would copy each, which for 10,000 Packages is a tenth of the heap.
type Stores struct {
	mu sync.Mutex
	// byKind has one store for each watched namespace, or one for all.
	byKind   map[reflect.Type][]toolscache.Store
	failures map[toolscache.SharedIndexInformer]Failure
}

// Failure is an informer that cannot list or watch, and so shows a state that gets ever older.
type Failure struct {
	Kind  string
	Since time.Time
	Err   error
}

func (s *Stores) newInformer(source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers,
) toolscache.SharedIndexInformer {
	var informer toolscache.SharedIndexInformer
	report := func(err error) { s.report(informer, kindOf(kind), err) }
	informer = toolscache.NewSharedIndexInformer(paging(source, report), kind, resync, indexers)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKind == nil {
		s.byKind, s.failures = map[reflect.Type][]toolscache.Store{}, map[toolscache.SharedIndexInformer]Failure{}
	}
	s.byKind[reflect.TypeOf(kind)] = append(s.byKind[reflect.TypeOf(kind)], informer.GetStore())
	return informer
}

// All yields the cache's own objects, which must not be changed. It does not wait for the cache to fill.
func All[T runtime.Object](s *Stores) iter.Seq[T] {
	return func(yield func(T) bool) {
		s.mu.Lock()
		stores := s.byKind[reflect.TypeFor[T]()]
		s.mu.Unlock()
		for _, store := range stores {
			for _, item := range store.List() {
				if !yield(item.(T)) {
					return
				}
			}
		}
	}
}

func kindOf(object runtime.Object) string { return reflect.TypeOf(object).Elem().Name() }

func (s *Stores) report(informer toolscache.SharedIndexInformer, kind string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		delete(s.failures, informer)
		return
	}
	s.failures[informer] = Failure{kind, cmp.Or(s.failures[informer].Since, time.Now()), err}
}

// Failures lists the informers whose last request failed, by kind.
func (s *Stores) Failures() []Failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.failures), func(a, b Failure) int { return cmp.Compare(a.Kind, b.Kind) })
}

// Unreadable is an object of which the cache has only the identity.
type Unreadable struct {
	client.Object
	// Description gives its kind, its name and the cause.
	Description string
}

// Unreadable lists those objects of all kinds, in a stable order.
func (s *Stores) Unreadable() (found []Unreadable) {
	s.mu.Lock()
	stores := slices.Concat(slices.Collect(maps.Values(s.byKind))...)
	s.mu.Unlock()
	for _, store := range stores {
		for _, item := range store.List() {
			object := item.(client.Object)
			if why := WhyUnreadable(object); why != "" {
				name := path.Join(object.GetNamespace(), object.GetName())
				found = append(found, Unreadable{object, fmt.Sprintf("%s %s is skipped, because %s", kindOf(object), name, why)})
			}
		}
	}
	slices.SortFunc(found, func(a, b Unreadable) int { return cmp.Compare(a.Description, b.Description) })
	return found
}
