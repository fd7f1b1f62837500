package controllers

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/buildermgr/builder-manager/internal/install/informers"
)

type requestQueue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// afterStart leaves out the objects that a watch finds when it starts.
var afterStart = predicate.Funcs{CreateFunc: func(created event.CreateEvent) bool { return !created.IsInInitialList }}

// Waker is a source that lets other parts of the operator ask for a reconcile, without ever blocking them.
type Waker struct {
	mu    sync.Mutex
	queue requestQueue
	// early holds the wake-ups from before Start. A starting controller reconciles only the objects that exist,
	// so without these a deleted one would keep its build slot.
	early sets.Set[types.NamespacedName]
}

// Start implements source.Source.
func (w *Waker) Start(_ context.Context, queue requestQueue) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for key := range w.early {
		queue.Add(ctrl.Request{NamespacedName: key})
	}
	w.queue, w.early = queue, nil
	return nil
}

// Wake asks for a pass, which comes once the controller has started.
func (w *Waker) Wake(key types.NamespacedName) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.queue != nil {
		w.queue.Add(ctrl.Request{NamespacedName: key})
		return
	}
	if w.early == nil {
		w.early = sets.New[types.NamespacedName]()
	}
	w.early.Insert(key)
}

// WakeLast is for a review of many objects, which must not hold up one that has news.
func (w *Waker) WakeLast(key types.NamespacedName) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.queue != nil {
		w.queue.(priorityqueue.PriorityQueue[ctrl.Request]).
			AddWithOpts(priorityqueue.AddOpts{Priority: new(handler.LowPriority)}, ctrl.Request{NamespacedName: key})
	}
}

func wakeAll[T client.Object](w *Waker, stores *informers.Stores) {
	for object := range informers.All[T](stores) {
		w.WakeLast(client.ObjectKeyFromObject(object))
	}
}

// requestsFor lists the cached objects that match.
func requestsFor(ctx context.Context, cache client.Reader, list client.ObjectList, filters ...client.ListOption) (requests []ctrl.Request) {
	err := cache.List(ctx, list, append(filters, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(item.(client.Object))})
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not list the objects that a change affects")
	}
	return requests
}
