package kit

import (
	"context"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

// Stopwatch notes when a namespace's builds end, as any builder manager shows that. It makes no request but its watches.
type Stopwatch struct {
	mu           sync.Mutex
	waiting      map[string]*Lap
	countHistory bool
}

// Lap is one build that is being timed.
type Lap struct {
	// Package is the object as it was when the build ended, once Wait has returned.
	Package *fissionv1.Package

	previous       string
	recorded       bool
	started, ended time.Time
	done           chan struct{}
}

// NewStopwatch watches until the spec or container ends.
func (c *Cluster) NewStopwatch(ctx context.Context, namespace string) *Stopwatch {
	GinkgoHelper()
	s := &Stopwatch{waiting: map[string]*Lap{}, countHistory: true}
	for _, list := range []client.ObjectList{&fissionv1.PackageList{}, &v1alpha1.PackageBuildList{}} {
		Expect(c.List(ctx, list, client.InNamespace(namespace), client.Limit(1))).To(Succeed())
		events, err := watchtools.NewRetryWatcherWithContext(context.WithoutCancel(ctx), list.GetResourceVersion(), &toolscache.ListWatch{
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return c.Watch(ctx, list, client.InNamespace(namespace), &client.ListOptions{Raw: &options})
			},
		})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(events.Stop)
		go func() {
			for event := range events.ResultChan() {
				s.observe(event)
			}
		}()
	}
	return s
}

// CountHistory says whether a build that succeeds has ended only once its PackageBuild is written too, which is the default.
func (s *Stopwatch) CountHistory(count bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.countHistory = count
}

func (s *Stopwatch) observe(event watch.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var lap *Lap
	switch object := event.Object.(type) {
	case *fissionv1.Package:
		status := object.Status.BuildStatus
		if lap = s.waiting[object.Name]; lap != nil &&
			(status == fissionv1.BuildStatusFailed || status == fissionv1.BuildStatusSucceeded && object.Spec.Deployment.URL != lap.previous) {
			lap.Package = object
		}
	case *v1alpha1.PackageBuild:
		if lap = s.waiting[object.Spec.Package]; lap != nil && event.Type != watch.Deleted && object.Status.Result == v1alpha1.ResultSucceeded {
			lap.recorded = true
		}
	}
	if lap != nil && lap.Package != nil && (lap.recorded || !s.countHistory || lap.Package.Status.BuildStatus == fissionv1.BuildStatusFailed) {
		lap.ended = time.Now()
		delete(s.waiting, lap.Package.Name)
		close(lap.done)
	}
}

// Start times the Package until it has another archive than now. Call it just before the write that starts the build.
func (s *Stopwatch) Start(pkg *fissionv1.Package) *Lap {
	s.mu.Lock()
	defer s.mu.Unlock()
	lap := &Lap{previous: pkg.Spec.Deployment.URL, started: time.Now(), done: make(chan struct{})}
	s.waiting[pkg.Name] = lap
	return lap
}

// Wait gives the build's time, and fails if it did.
func (l *Lap) Wait() time.Duration {
	GinkgoHelper()
	const patience = 15 * time.Minute
	select {
	case <-l.done:
	case <-time.After(patience):
		Fail("a build did not end within " + patience.String())
	}
	Expect(l.Package.Status.BuildStatus).To(Equal(fissionv1.BuildStatusSucceeded), "%s: %s", l.Package.Name, l.Package.Status.BuildLog)
	return l.ended.Sub(l.started)
}

// Median is the middle of one or more samples.
func Median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
