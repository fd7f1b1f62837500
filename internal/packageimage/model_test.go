package packageimage_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/release"
	"github.com/buildermgr/builder-manager/test/kit"
)

var (
	modelRunCount = flag.Int("model-runs", 25, "how many random histories the model test runs")
	modelSeed     = flag.Uint64("model-seed", 1, "the seed of its first history")
)

// model drives a cluster with random events. It checks the invariants against its own knowledge of the pods, not against the status.
type model struct {
	*cluster
	random *rand.Rand
	events []string
	// failedParts has each faulty archive or base that was rolled back, until a user asks for another try.
	failedParts sets.Set[string]
	// heldBases may be rejected although they are good: a user went back from them, or they were
	// tried under a stable archive that crashes too rarely to show that it is at fault.
	heldBases     sets.Set[string]
	rollbackCount int
}

func (m *model) failf(format string, args ...any) {
	Fail(fmt.Sprintf(format, args...) + fmt.Sprintf("\nat %s after:\n%s\nstatus: %+v", m.Now.Format(time.TimeOnly),
		strings.Join(m.events, "\n"), m.Image.Status))
}

func (m *model) logf(format string, args ...any) {
	m.events = append(m.events, m.Now.Format(time.TimeOnly)+" "+fmt.Sprintf(format, args...))
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (m *model) newPartName(prefix string) string {
	return fmt.Sprint(prefix, len(m.events), pick(m.random, "", "", "", "crashes", "hangs", "late"))
}

func (m *model) injectEvent() {
	d := pick(m.random, m.deployments...)
	event := pick(m.random, "edit", "edit", "edit", "base", "base", "undo", "scale", "deny", "allow", "restore", "restart", "kill", "rebuild")
	switch event {
	case "edit":
		m.build(m.newPartName("v"))
	case "base":
		m.moveBase(m.newPartName("b"))
	case "undo":
		if len(d.previousImages) == 0 {
			return
		}
		_, base := parseImage(d.image)
		m.heldBases.Insert(base)
		// A user who undoes an automatic rollback asks for the part that failed.
		m.failedParts.Delete(parseParts(d.previousImages[len(d.previousImages)-1])...)
		m.undo(d)
	case "scale":
		d.scale(pick[int32](m.random, 0, 1, 3), m.Now)
	case "deny":
		denied := pick(m.random, "@", d.image)
		m.isDenied = func(image string) bool { return strings.Contains(image, denied) }
	case "allow":
		m.isDenied = nil
	case "restore":
		m.restoreWithoutStatus()
	case "restart":
		m.restartManager()
	case "kill":
		m.killsManager = true
	case "rebuild":
		clear(m.failedParts)
		m.requestRebuild()
	}
	m.logf("%s %s: %s on %s, %v", event, d.name, m.Package.Spec.Deployment.Checksum.Sum, m.tags["python:3"].Digest, m.listImages())
}

func parseParts(image string) []string {
	archive, base := parseImage(image)
	return []string{archive, base}
}

// checkReadiness holds that Ready=True implies ready pods on the reported image.
func (m *model) checkReadiness() {
	if !meta.IsStatusConditionTrue(m.Image.Status.Conditions, v1alpha1.ReadyCondition) {
		return
	}
	for _, d := range m.deployments {
		if d.image != m.Image.Status.Image || d.replicas > 0 && d.observe(m.Now).Pods.ReadyCount == 0 {
			m.failf("Ready is True for %s, while %s has %s and pods %+v", m.Image.Status.Image, d.name, d.image, d.observe(m.Now).Pods)
		}
	}
}

// checkChange holds that a rollback's target has run, and that a failed part is never redeployed without a request.
func (m *model) checkChange(d *deployment, image string) {
	m.logf("  %s gets %s", d.name, image)
	introduced := slices.DeleteFunc(parseParts(image), func(part string) bool { return slices.Contains(parseParts(d.image), part) })
	rollout := packageimage.FindRollout(&m.Image.Status, types.UID(d.name))
	if rollout.Phase == release.RollingBack {
		m.rollbackCount++
		if !d.readyImages.Has(image) {
			m.failf("%s is rolled back to %s, which has never been ready there", d.name, image)
		}
		// A rollback that an admission error has delayed may be older than the user's last request.
		if image == rollout.Stable && rollout.Retries == 0 {
			m.recordFailedPart(d.image, image)
		}
		if archive, base := parseImage(d.image); strings.Contains(image, archive) && strings.Contains(archive, "late") {
			m.heldBases.Insert(base)
		}
		return
	}
	// A workload may return to a release that it ran before that failed elsewhere.
	if m.failedParts.HasAny(introduced...) && !slices.ContainsFunc(d.readyImages.UnsortedList(), func(ran string) bool {
		return sets.New(parseParts(ran)...).HasAll(m.failedParts.Intersection(sets.New(introduced...)).UnsortedList()...) && rollout.HasRun(ran)
	}) {
		m.failf("%s gets %s, a part of which has failed", d.name, image)
	}
}

// recordFailedPart records the one part in which a failed release differs from a healthy one.
func (m *model) recordFailedPart(failed, fallback string) {
	changed := sets.New(parseParts(failed)...).Delete(parseParts(fallback)...).UnsortedList()
	if len(changed) == 1 && isFaulty(changed[0]) && !isFaulty(fallback) {
		m.failedParts.Insert(changed[0])
	}
}

func (m *model) checkPatched(goodBase string) {
	for _, d := range m.deployments {
		if archive, base := parseImage(d.image); d.image != "other" && !isFaulty(archive) && base != goodBase {
			m.failf("%s runs %s, without the patch %s", d.name, d.image, goodBase)
		}
	}
}

// checkEnd removes the faults, and holds that every phase ends and that the running archive gets a good base patch.
func (m *model) checkEnd() {
	m.isDenied = nil
	for _, d := range m.deployments {
		d.scale(1, m.Now)
	}
	m.logf("no more faults")
	m.run(20 * time.Minute)
	if base := m.tags["python:3"].Digest; !isFaulty(base) && !m.heldBases.Has(base) {
		m.checkPatched(base)
	}
	m.moveBase("patch")
	m.logf("a good base")
	m.run(20 * time.Minute)
	m.checkPatched("patch")
	for i, d := range m.deployments {
		if phase := m.Image.Status.Workloads[i].Phase; !slices.Contains([]string{release.Stable, release.RolledBack, release.Failing}, phase) {
			m.failf("%s is still in phase %s", d.name, phase)
		}
	}
	m.build("final")
	m.logf("a good edit")
	m.run(6 * time.Minute)
	if isReady, _ := kit.HaveReadyImage().Match(m.Image); !isReady || m.Image.Status.Image != formatImage("final", "patch") {
		m.failf("a good edit has not reached every workload: %v", m.listImages())
	}
}

var _ = It("The state machine holds its invariants through random histories", func() {
	var rollbackCount int
	for seed := *modelSeed; seed < *modelSeed+uint64(*modelRunCount); seed++ {
		m := &model{random: rand.New(rand.NewPCG(seed, 0)), failedParts: sets.New[string](), heldBases: sets.New[string]()}
		m.cluster = newCluster([]string{"a", "b", "c"}[:1+m.random.IntN(3)]...)
		m.logf("-model-seed %d", seed)
		m.onTick, m.onChange = m.checkReadiness, m.checkChange
		m.run(pick(m.random, 10*time.Second, 2*time.Minute))
		for range 12 {
			m.injectEvent()
			m.run(pick(m.random, 0, 2*time.Second, 10*time.Second, 40*time.Second, 3*time.Minute, 6*time.Minute))
		}
		m.checkEnd()
		rollbackCount += m.rollbackCount
	}
	Expect(rollbackCount).To(BeNumerically(">", 0))
})
