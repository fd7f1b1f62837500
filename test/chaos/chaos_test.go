//go:build e2e

// Package chaos_test builds and releases on real pods while the operator's parts are killed, and then counts what went wrong.
package chaos_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

var builds = flag.Int("builds", 500, "how many builds must end and be checked")

const (
	// stepTimeout is how long one request, or the cleaning up, may take.
	stepTimeout = 5 * time.Minute
	tick        = 500 * time.Millisecond
	// buildsPerKill ties the kills to progress, so that a slow cluster gets no more of them than a fast one.
	buildsPerKill = 10
	// buildsPerDisaster does the same for restores and lost volumes. A short run has one of each.
	buildsPerDisaster = 100
)

func TestChaos(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(stepTimeout)
	SetDefaultEventuallyPollingInterval(tick)
	RunSpecs(t, "Chaos")
}

// The kinds of fault that a run counts.
const (
	stuck       = "stuck"
	stale       = "stale"
	lost        = "lost"
	leakedPods  = "leaked pods"
	leakedFiles = "leaked files"

	workloadDown   = "down"
	unpatched      = "unpatched"
	misreported    = "misreported"
	failedRequests = "with failed requests"
)

// run is driven by one goroutine, so every choice comes from the seed. Timing does not.
type run struct {
	*kit.Cluster
	random *rand.Rand
	image  string

	namespaces []string
	subjects   []*subject
	serial     int
	killer     killer
	disasters  int
	fleet      *fleet
	// storage is nil from a kill until it is back.
	storage *kit.Storage

	ended                     int
	checked, requests, caused tally
	faults                    map[string][]string
}

type tally map[string]int

func (t tally) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(t)) {
		parts = append(parts, fmt.Sprintf("%d %s", t[name], name))
	}
	return strings.Join(parts, ", ")
}

func (r *run) fault(kind, format string, args ...any) {
	r.faults[kind] = append(r.faults[kind], fmt.Sprintf(format, args...))
	GinkgoWriter.Printf(kind+": "+format+"\n", args...)
}

func (r *run) oneIn(n int) bool { return r.random.IntN(n) == 0 }

func (r *run) summary(took time.Duration) string {
	var faults []string
	for _, kind := range []string{stuck, stale, lost, leakedPods, leakedFiles, workloadDown, unpatched, misreported, failedRequests} {
		faults = append(faults, fmt.Sprintf("%d %s", len(r.faults[kind]), kind))
	}
	return fmt.Sprintf("seed:     %d\nbuilds:   %d in %s\nchecked:  %s\nrequests: %s\ncaused:   %s\nresult:   %s\n",
		GinkgoRandomSeed(), r.ended, took.Round(time.Second), r.checked, r.requests, r.caused, strings.Join(faults, ", "))
}

// drive keeps every Package building until enough builds have ended, and then lets the last ones and the planned releases end.
func (r *run) drive(ctx context.Context) {
	deadline := time.Now().Add(stepTimeout + time.Duration(*builds)*5*time.Second)
	for open := true; open; time.Sleep(tick) {
		Expect(time.Now()).To(BeTemporally("<", deadline), "only %d builds have ended", r.ended)
		r.findStorage(ctx)
		r.observe(ctx)
		killsDue := min(r.ended+buildsPerKill/2, *builds) / buildsPerKill
		if r.killer.count < killsDue {
			r.kill(ctx)
		}
		if disasters := max(2, *builds/buildsPerDisaster); r.disasters < min(disasters, r.ended*(disasters+1) / *builds) {
			r.causeDisaster(ctx)
		}
		r.advanceReleases(ctx)
		more := (r.ended < *builds || r.killer.count < killsDue) && len(r.faults[stuck]) == 0
		open = more || !r.fleet.isFinished()
		for _, s := range r.subjects {
			if more && (!s.open || s.isBuilding() && r.oneIn(20)) {
				r.disturb(ctx, s)
			}
			open = open || s.open
		}
	}
}

var _ = It("ends every build and release right and leaks nothing, through kills, restores and lost volumes", func(ctx context.Context) {
	Expect(*builds).To(BeNumerically(">=", len(killRound)*buildsPerKill), "CHAOS_BUILDS is too few for a kill of each kind")
	image, err := fixtures.Push(ctx, kit.Registry(), fixtures.Busybox)
	Expect(err).NotTo(HaveOccurred())
	r := &run{
		Cluster: kit.Connect(), random: rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0)), image: image,
		checked: tally{}, requests: tally{}, caused: tally{}, faults: map[string][]string{},
	}

	By("starting two managers, the workloads and the builders")
	r.scaleManager(ctx, 2)
	registryHost, _, _ := strings.Cut(kit.GetInClusterName(kit.Registry()), "/")
	r.Reconfigure(ctx, map[string]string{
		"PRUNE_INTERVAL": "10s", "BUILDERMGR_KEEP_UNUSED_ARCHIVES": "20s", "PACKAGE_REGISTRY_INSECURE_HOSTS": registryHost,
	})
	r.deployFleet(ctx)
	r.populate(ctx)

	By("building, releasing, editing and killing")
	started := time.Now()
	r.drive(ctx)
	took := time.Since(started)

	By("looking at what is left at rest")
	r.auditFleet(ctx)
	r.audit(ctx)
	fmt.Print("\n", r.summary(took), "\n")
	Expect(r.faults).To(BeEmpty())
})

func (r *run) scaleManager(ctx context.Context, replicas int32) {
	deployment := kit.ManagerDeployment()
	var before *int32
	r.Edit(ctx, deployment, func() { before, deployment.Spec.Replicas = deployment.Spec.Replicas, &replicas })
	DeferCleanup(func(ctx context.Context) { r.Edit(ctx, deployment, func() { deployment.Spec.Replicas = before }) })
}
