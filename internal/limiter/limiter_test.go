package limiter

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestLimiter(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Limiter")
}

// countGranted enqueues requestCount requests, and returns how many get a slot at once.
func countGranted(l *Limiter, namespace string, requestCount int) int {
	grantedCount := 0
	for range requestCount {
		select {
		case <-l.enqueue(namespace):
			grantedCount++
		default:
		}
	}
	return grantedCount
}

var _ = Describe("A Limiter", func() {
	It("gives each further namespace one slot while earlier ones never release theirs", func() {
		l := &Limiter{Capacity: 8, Reserved: 3, MaxPerNamespace: 3}
		var grantedCounts []int
		for index := range 6 {
			grantedCounts = append(grantedCounts, countGranted(l, fmt.Sprint(index), 100))
		}
		Expect(grantedCounts).To(Equal([]int{3, 2, 1, 1, 1, 0}))
	})

	It("gives a free slot to the namespace that holds the fewest", func() {
		l := &Limiter{Capacity: 3, MaxPerNamespace: 2}
		l.enqueue("busy")
		l.enqueue("other")
		held := l.enqueue("busy")
		busy := l.enqueue("busy")
		idle := l.enqueue("idle")
		l.dequeue("busy", held)
		Expect(idle).To(BeClosed())
		Expect(busy).NotTo(BeClosed())
	})

	It("alternates between namespaces, and is FIFO within one", func() {
		l := &Limiter{Capacity: 1, MaxPerNamespace: 1}
		a1, a2, a3 := l.enqueue("a"), l.enqueue("a"), l.enqueue("a")
		b1, b2 := l.enqueue("b"), l.enqueue("b")
		l.dequeue("a", a1)
		Expect(a2).To(BeClosed(), "a has waited since before b arrived")
		l.dequeue("a", a2)
		Expect(b1).To(BeClosed())
		l.dequeue("b", b1)
		Expect(a3).To(BeClosed())
		Expect(b2).NotTo(BeClosed())
	})

	It("never exceeds its limits, and loses no slot to a cancellation or a repeated release", func(ctx context.Context) {
		l := &Limiter{Capacity: 4, Reserved: 1, MaxPerNamespace: 2}
		var total atomic.Int32
		var perNamespace [5]atomic.Int32
		var group sync.WaitGroup
		for index := range 1000 {
			group.Go(func() {
				defer GinkgoRecover()
				ctx, cancel := context.WithCancel(ctx)
				defer cancel()
				isCancelled := index%3 == 0
				if isCancelled {
					go cancel()
				}
				namespace := index % len(perNamespace)
				release, err := l.Acquire(ctx, fmt.Sprint(namespace))
				if isCancelled && err != nil {
					Expect(err).To(MatchError(context.Canceled))
					return
				}
				Expect(err).NotTo(HaveOccurred())
				Expect(total.Add(1)).To(BeNumerically("<=", l.Capacity))
				Expect(perNamespace[namespace].Add(1)).To(BeNumerically("<=", l.MaxPerNamespace))
				runtime.Gosched()
				total.Add(-1)
				perNamespace[namespace].Add(-1)
				release()
				release()
			})
		}
		group.Wait()
		Expect(l.heldCount).To(BeZero())
		Expect(l.namespaces).To(BeEmpty())
	})
})
