package schedule

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

var _ = Describe("With five slots", func() {
	const endless = 24 * time.Hour
	var c *cluster
	growing := options.PoolSize{Min: 1, Max: 5}
	BeforeEach(func() { c = newCluster(1, 5) })
	submit := func(p *simulatedPool, count int, priority build.Priority, takes time.Duration) {
		for range count {
			c.submit(p, priority, takes)
		}
		c.runFor(3 * podStart)
	}
	running := func(namespace string) int {
		count, _ := c.running(namespace)
		return count
	}

	It("the only Environment gets them all", func() {
		submit(c.addPool("a", "one", false, growing), 6, build.ForUser, endless)
		Expect(running("a")).To(Equal(5))
	})

	It("builds that come one after another need one pod", func() {
		p := c.addPool("a", "one", false, growing)
		for range 3 {
			submit(p, 1, build.ForUser, time.Second)
		}
		c.tend(p)
		Expect(p.pods).To(HaveLen(1))
	})

	It("endless builds in two Environments of one namespace leave a slot for another namespace", func() {
		one, two, other := c.addPool("a", "one", false, growing), c.addPool("a", "two", false, growing), c.addPool("b", "one", false, growing)
		submit(one, 3, build.ForUser, endless)
		submit(two, 3, build.ForUser, endless)
		submit(other, 1, build.ForUser, endless)
		Expect([]int{running("a"), running("b")}).To(Equal([]int{4, 1}))
	})

	It("a namespace that comes late wins its share from one with many Environments", func() {
		for _, name := range []string{"one", "two", "three", "four"} {
			submit(c.addPool("a", name, false, growing), 40, build.ForUser, longestBuild)
		}
		submit(c.addPool("b", "one", false, growing), 40, build.ForUser, longestBuild)
		c.runFor(longestBuild)
		const ticks = 400
		held := 0
		for range ticks {
			c.step()
			held += running("b")
		}
		Expect(float64(held)/ticks).To(BeNumerically("~", 2.3, 0.7), "its slots on average")
	})

	It("automatic rebuilds take two, and no more pods than that", func() {
		p := c.addPool("a", "one", false, growing)
		submit(p, 1000, build.ForUpdate, endless)
		Expect([]int{running("a"), len(p.pods)}).To(Equal([]int{2, 2}))
		submit(p, 4, build.ForUser, endless)
		Expect(running("a")).To(Equal(5))
	})

	It("a build that waits for a slot starts no pod", func() {
		submit(c.addPool("a", "one", false, growing), 5, build.ForUser, endless)
		late := c.addPool("a", "two", false, options.PoolSize{Min: 0, Max: 5})
		submit(late, 50, build.ForUser, endless)
		Expect(len(late.pods)).To(BeNumerically("<=", 2), "its fair share")
	})

	It("a build keeps its place while it waits for something else", func() {
		p := c.addPool("a", "one", false, options.PoolSize{Min: 1, Max: 1})
		submit(p, 1, build.ForUser, longestBuild)
		first, second := c.submit(p, build.ForUser, endless), c.submit(p, build.ForUser, endless)
		c.step()
		c.Release(first.Owner)
		c.woken[first.Owner] = true
		c.runFor(longestBuild)
		Expect([]string{first.Run, second.Run}).To(Equal([]string{first.Name, ""}))
	})

	It("a held build takes no slot and no pod, and stops only its own line", func() {
		p := c.addPool("a", "one", false, growing)
		c.runFor(2 * podStart)
		first := c.submit(p, build.ForUser, endless)
		granted, _ := c.Request(first.Request)
		Expect(granted).To(Equal(p.pods[0].Pod))
		c.Hold(first.Request)
		delete(c.woken, first.Owner)
		submit(p, 3, build.ForUser, endless)
		submit(c.addPool("b", "one", false, growing), 5, build.ForUser, longestBuild)
		Expect([]int{running("a"), len(p.pods), running("b")}).To(Equal([]int{0, 1, 4}))

		c.woken[first.Owner] = true
		c.runFor(3 * longestBuild)
		Expect(running("a")).To(Equal(4))
	})

	It("those in line are told of a pool's obstacle once, and of a full quota only when no pod of theirs fills it", func() {
		p := c.addPool("a", "one", true, growing)
		submit(p, 1, build.ForUser, endless)
		meet := func(reason, message string) {
			c.SetOffer(p.id.Environment, Offer{UID: "uid", SingleUse: Pods{Obstacle: cause.New(reason, "%s", message)}})
		}
		meet(v1alpha1.QuotaExceededReason, "full")
		waiting := c.submit(p, build.ForUser, endless)
		_, why := c.Request(waiting.Request)
		Expect(why.Reason).To(Equal(v1alpha1.QueuedReason))
		calls := c.calls
		meet(v1alpha1.ImagePullFailedReason, "first try")
		_, why = c.Request(waiting.Request)
		Expect(why.Message).To(HaveSuffix("first try"))
		meet(v1alpha1.ImagePullFailedReason, "second try")
		_, again := c.Request(waiting.Request)
		Expect(again).To(Equal(why))
		Expect(c.calls).To(Equal(calls + 1))
	})

	It("a grant whose pod has gone is exchanged for another", func() {
		p := c.addPool("a", "one", false, options.PoolSize{Min: 2, Max: 2})
		c.runFor(2 * podStart)
		b := c.submit(p, build.ForUser, endless)
		granted, _ := c.Request(b.Request)
		Expect(c.StateOf(p.id.Environment, granted.UID)).To(Equal(Busy))
		c.SetOffer(p.id.Environment, Offer{UID: "uid", Shared: Pods{Ready: []build.Pod{p.pods[1].Pod}}})
		exchanged, _ := c.Request(b.Request)
		Expect(exchanged).To(Equal(p.pods[1].Pod))
		Expect(c.StateOf(p.id.Environment, granted.UID)).To(Equal(Idle))
	})
})
