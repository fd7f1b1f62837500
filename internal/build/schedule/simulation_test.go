package schedule

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

func TestSchedule(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "schedule")
}

const (
	tick         = 250 * time.Millisecond
	podStart     = 2 * time.Second
	longestBuild = 10 * time.Second
	idleTimeout  = time.Minute
)

// cluster plays the reconcilers, the runner and the kubelet. Like them, it acts only when it is woken or a timer is due.
type cluster struct {
	*Scheduler
	clock  *clocktesting.FakePassiveClock
	random *rand.Rand
	slots  int

	pools  []*simulatedPool
	builds []*simulatedBuild
	woken  map[build.Owner]bool
	serial int
	// calls counts all that the scheduler has asked for, and leaders how many there have been.
	calls, leaders int
}

type simulatedPool struct {
	id     PoolID
	bounds options.PoolSize
	pods   []*simulatedPod
	// template changes with the builder. due is when the pool is next looked at, or zero for never.
	template      int
	due, outdated time.Time
}

type simulatedPod struct {
	build.Pod
	template int
	ready    time.Time
	build    *simulatedBuild
	// taken marks a single-use pod that has left its pool, and retired an outdated one whose replacement has been ready.
	taken, retired bool
}

type simulatedBuild struct {
	Request
	Grant
	pool  *simulatedPool
	pod   *simulatedPod
	takes time.Duration
	// The pod is vacated and the slot released in either order.
	vacateAt, releaseAt time.Time
	released            bool
	told                cause.Cause
	writes, firstLeader int
}

func newCluster(seed uint64, slots int) *cluster {
	c := &cluster{
		clock: clocktesting.NewFakePassiveClock(time.Unix(1e9, 0)), random: rand.New(rand.NewPCG(seed, 0)), slots: slots,
		woken: map[build.Owner]bool{},
	}
	c.changeLeader()
	return c
}

func (c *cluster) now() time.Time { return c.clock.Now() }

func (c *cluster) addPool(namespace, name string, singleUse bool, bounds options.PoolSize) *simulatedPool {
	bounds.IdleTimeout = idleTimeout
	p := &simulatedPool{id: PoolID{types.NamespacedName{Namespace: namespace, Name: name}, singleUse}, bounds: bounds, due: c.now()}
	c.pools = append(c.pools, p)
	return p
}

func (c *cluster) changeLeader() {
	c.leaders++
	c.Scheduler = New(Options{Slots: c.slots, Clock: c.clock,
		Wake: func(owner build.Owner) { c.calls++; c.woken[owner] = true },
		Tend: func(env types.NamespacedName) {
			c.calls++
			c.pools[slices.IndexFunc(c.pools, func(p *simulatedPool) bool { return p.id.Environment == env })].due = c.now()
		},
	})
	var running []Running
	var waiting []Request
	for _, b := range c.builds {
		if b.Run != "" && b.pod != nil {
			running = append(running, Running{b.Request, b.Grant})
		} else if b.Run == "" {
			waiting = append(waiting, b.Request)
		}
	}
	c.Recover(running, waiting)
	// The reconcilers start together, so a pool may be offered first, and its builds ask in any order.
	c.random.Shuffle(len(c.builds), func(i, j int) { c.builds[i], c.builds[j] = c.builds[j], c.builds[i] })
	for _, p := range c.pools {
		if p.due = c.now(); c.random.IntN(2) == 0 {
			c.offer(p)
		}
	}
	c.passes()
}

func (c *cluster) submit(p *simulatedPool, priority build.Priority, takes time.Duration) *simulatedBuild {
	c.serial++
	owner := build.Owner{Kind: "Package", NamespacedName: types.NamespacedName{Namespace: p.id.Environment.Namespace,
		Name: fmt.Sprint(c.serial)}}
	b := &simulatedBuild{pool: p, takes: takes, firstLeader: c.leaders, Request: Request{
		Work: build.Work{Owner: owner}, Pool: p.id, Priority: priority, Since: c.now().Add(time.Duration(c.serial)),
	}}
	c.builds, c.woken[owner] = append(c.builds, b), true
	return b
}

// passes gives each woken Owner its pass.
func (c *cluster) passes() {
	for len(c.woken) > 0 {
		woken := c.woken
		c.woken = map[build.Owner]bool{}
		for _, b := range c.builds {
			switch {
			case !woken[b.Owner]:
			case b.released:
				c.Release(b.Owner)
			case b.Run == "":
				c.ask(b)
			}
		}
	}
}

func (c *cluster) ask(b *simulatedBuild) {
	pod, why := c.Request(b.Request)
	if !why.IsZero() {
		if why != b.told { // the write brings another pass
			b.told, b.writes, c.woken[b.Owner] = why, b.writes+1, true
		}
		Expect(b.writes).To(BeNumerically("<=", 1+c.leaders-b.firstLeader), "writes while a build waits")
		return
	}
	for _, earlier := range c.builds {
		if earlier.pool == b.pool && earlier.Priority <= b.Priority && earlier.Since.Before(b.Since) && earlier.Run == "" && !earlier.released {
			Expect(c.granted).To(HaveKey(c.tickets[earlier.Owner]), "first in, first out")
		}
	}
	b.pod = b.pool.pods[slices.IndexFunc(b.pool.pods, func(p *simulatedPod) bool { return p.UID == pod.UID })]
	Expect(b.pod).To(And(HaveField("Pod", pod), Satisfy(func(p *simulatedPod) bool { return p.build == nil && !p.taken })),
		"one build in a pod")
	b.pod.build, b.pod.taken, b.Grant = b, pod.SingleUse, Grant{pod, b.Name}
	b.vacateAt, b.releaseAt = c.now().Add(b.takes), c.now().Add(b.takes+time.Duration(c.random.IntN(3)-1)*tick)
	if c.Start(b.Request, b.Grant); pod.SingleUse {
		b.pool.due = c.now()
	}
}

// tend is one pass of the Environment's reconciler.
func (c *cluster) tend(p *simulatedPool) {
	current := p.isCurrent
	have := 0
	for _, pod := range p.pods {
		if current(pod) {
			have++
		}
	}
	offered := c.offer(p)
	size, again := c.Size(p.id, p.bounds, have)
	Expect(size).To(And(BeNumerically(">=", p.bounds.Min), BeNumerically("<=", p.bounds.Max)))
	p.pods = slices.DeleteFunc(p.pods, func(pod *simulatedPod) bool {
		state := c.StateOf(p.id.Environment, pod.UID)
		surplus := current(pod) && have > size || !current(pod) && (size == 0 || !slices.Contains(offered, pod.Pod))
		gone := pod.build == nil && (state == Spent || state == Idle && surplus)
		if gone && current(pod) {
			have--
		} else if !gone && surplus {
			again = time.Second
		}
		return gone
	})
	for ; have < size; have++ {
		c.serial++
		p.pods = append(p.pods, &simulatedPod{
			Pod: build.Pod{UID: types.UID(fmt.Sprint(c.serial)), SingleUse: p.id.SingleUse}, template: p.template, ready: c.now().Add(podStart),
		})
	}
	if p.due = (time.Time{}); again > 0 {
		p.due = c.now().Add(again)
	}
	c.offer(p)
}

func (p *simulatedPool) isCurrent(pod *simulatedPod) bool {
	return pod.template == p.template && !pod.taken
}

// offer gives the scheduler the ready pods of the current template, or until there has been one, the earlier ones.
func (c *cluster) offer(p *simulatedPool) (offered []build.Pod) {
	replaced := slices.ContainsFunc(p.pods, func(pod *simulatedPod) bool { return p.isCurrent(pod) && !pod.ready.After(c.now()) })
	for _, pod := range p.pods {
		pod.retired = pod.retired || replaced && !p.isCurrent(pod)
		if !pod.taken && !pod.retired && !pod.ready.After(c.now()) {
			offered = append(offered, pod.Pod)
		}
	}
	o := Offer{UID: "uid", HasBuilder: true, Shared: Pods{Ready: offered}}
	if p.id.SingleUse {
		o.Shared, o.SingleUse = o.SingleUse, o.Shared
	}
	c.SetOffer(p.id.Environment, o)
	return offered
}

// step lets one tick pass, and checks what must always hold.
func (c *cluster) step() {
	c.clock.SetTime(c.now().Add(tick))
	for _, b := range c.builds {
		if b.pod != nil && !b.vacateAt.After(c.now()) {
			c.Vacate(b.Grant, c.random.IntN(10) > 0)
			b.pod.build, b.pod = nil, nil
		}
		if b.Run != "" && !b.released && !b.releaseAt.After(c.now()) {
			c.cancel(b)
		}
	}
	c.builds = slices.DeleteFunc(c.builds, func(b *simulatedBuild) bool { return b.released && b.pod == nil })
	c.passes()
	for _, p := range c.pools {
		if !p.due.IsZero() && !p.due.After(c.now()) ||
			slices.ContainsFunc(p.pods, func(pod *simulatedPod) bool { return pod.ready.Equal(c.now()) }) {
			c.tend(p)
			c.passes()
		}
		if c.clock.Since(p.outdated) > podStart+longestBuild+2*time.Second {
			Expect(p.pods).NotTo(ContainElement(Satisfy(func(pod *simulatedPod) bool { return pod.template != p.template })), "an outdated pod")
		}
	}
	Expect(len(c.granted)).To(BeNumerically("<=", c.slots))
	Expect(c.load().background).To(BeNumerically("<=", max(1, c.slots/2)))
}

func (c *cluster) cancel(b *simulatedBuild) {
	c.Release(b.Owner)
	b.released = true
}

func (c *cluster) runFor(duration time.Duration) {
	for range duration / tick {
		c.step()
	}
}

// running counts the builds of a namespace that have started, and the users' builds that have not.
func (c *cluster) running(namespace string) (running, waiting int) {
	for _, b := range c.builds {
		switch {
		case b.Namespace != namespace || b.released:
		case b.Run != "":
			running++
		case b.Priority == build.ForUser:
			waiting++
		}
	}
	return running, waiting
}

// disturb does one thing at random, as users and the cluster do.
func (c *cluster) disturb() {
	p := c.pools[c.random.IntN(len(c.pools))]
	switch c.random.IntN(120) {
	case 0:
		c.changeLeader()
	case 1:
		if c.clock.Since(p.outdated) > 2*longestBuild {
			p.template, p.outdated, p.due = p.template+1, c.now(), c.now()
		}
	case 2, 3:
		if len(c.builds) > 0 {
			c.cancel(c.builds[c.random.IntN(len(c.builds))])
		}
	case 4, 5, 6, 7, 8:
		priority := build.Priority(max(0, c.random.IntN(6)-3))
		for range 1 + c.random.IntN(2)*c.random.IntN(12) {
			c.submit(p, priority, time.Duration(1+c.random.IntN(int(longestBuild/tick)))*tick)
		}
	}
}

var _ = It("keeps its promises through random builds, builder changes and new leaders", func() {
	namespaces := []string{"a", "b", "c"}
	for round := range uint64(25) {
		seed := uint64(GinkgoRandomSeed()) + round
		By(fmt.Sprint("seed ", seed))
		c := newCluster(seed, []int{1, 2, 5, 8}[seed%4])
		for i := range 2 + c.random.IntN(4) {
			bounds := options.PoolSize{Min: c.random.IntN(2), Max: 1 + c.random.IntN(c.slots)}
			c.addPool(namespaces[c.random.IntN(len(namespaces))], fmt.Sprint("env-", i), c.random.IntN(4) == 0, bounds)
		}
		served := map[string]time.Time{}
		for ticks := 0; ticks < 400 || len(c.builds) > 0; ticks++ {
			if Expect(ticks).To(BeNumerically("<", 20_000), "every build ends"); ticks < 400 {
				c.disturb()
			}
			c.step()
			for _, namespace := range namespaces {
				if running, waiting := c.running(namespace); running > 0 || waiting == 0 {
					served[namespace] = c.now()
				}
				// Each other namespace may have one turn first, and as many again after a new leader.
				Expect(c.clock.Since(cmp.Or(served[namespace], c.now()))).
					To(BeNumerically("<", time.Duration(2*len(namespaces))*(longestBuild+podStart)), "a namespace starves")
			}
		}

		c.runFor(2 * idleTimeout)
		calls := c.calls
		for _, p := range c.pools {
			Expect(p.pods).To(HaveLen(p.bounds.Min))
			Expect(p.due).To(BeZero(), "a timer at rest")
			c.tend(p)
			c.SetOffer(p.id.Environment, Offer{})
		}
		Expect(c.calls).To(Equal(calls), "a call at rest")
		Expect([]int{len(c.tickets), len(c.granted), len(c.waiting), len(c.runs), len(c.environments), len(c.namespaces),
			c.namespacesWithBuilders}).
			To(HaveEach(0), "a leak")
	}
})
