package packageimage_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("A release", func() {
	var (
		c *cluster
		d *deployment
	)
	BeforeEach(func() {
		c = newStableCluster("a")
		d = c.deployments[0]
	})
	getState := func(archive string) packageimage.RolloutState {
		state, _ := packageimage.GetRolloutState(c.Image, "sha256:"+archive)
		return state
	}

	It("is ready at readiness and stable 30 s later, and writes nothing at rest", func() {
		c.build("v2")
		Expect(getState("v2")).To(Equal(packageimage.RolloutPending))
		Expect(c.run(podStartTime)).To(kit.HaveReadyImage())
		c.run(28 * time.Second)
		Expect(getState("v2")).To(Equal(packageimage.RolloutReady))
		c.run(2 * time.Second)
		Expect(getState("v2")).To(Equal(packageimage.RolloutStable))
		c.run(5 * time.Minute)
		writeCount := c.writeCount
		c.run(5 * time.Minute)
		Expect(c.writeCount).To(Equal(writeCount))
	})

	DescribeTable("is rolled back, and the archive that runs gets the next patch,", func(archive, message string) {
		c.build(archive)
		Expect(c.run(6 * time.Minute)).To(haveCondition("Ready", "False", "RolledBack", "Deployment a", message, "The earlier image runs"))
		Expect(getState(archive)).To(Equal(packageimage.RolloutFailed))
		c.moveBase("b2")
		Expect(c.run(time.Minute)).To(And(haveCondition("Ready", "False", "RolledBack"), haveCondition("BaseUpToDate", "True", "Current")))
		c.requestRebuild()
		c.run(0)
		Expect(c.listRevisions()).To(Equal([]string{"v1/b1", archive + "/b1", "v1/b1", "v1/b2", archive + "/b2"}))
	},
		Entry("if it crashes after 10 s", "crashes", "exit code 3"),
		Entry("if it crashes after it became stable", "late", "exit code 3"),
		Entry("if it is never ready", "hangs", "not ready within 5m0s: its readiness probe fails"),
	)

	It("stays armed when a base patch follows it within the timeout", func() {
		c.build("late")
		c.run(40 * time.Second)
		c.moveBase("crashes")
		c.run(4 * time.Minute)
		c.moveBase("b3")
		Expect(c.run(time.Minute)).To(haveCondition("BaseUpToDate", "True", "Current"))
		Expect(c.listImages()).To(ConsistOf("v1/b3"))
	})

	It("is reported and not rolled back if it crashes after the timeout", func() {
		c.build("verylong")
		Expect(c.run(10*time.Minute + 6*time.Second)).To(haveCondition("Ready", "False", "WorkloadFailing", "exit code 3"))
		Expect(c.listImages()).To(ConsistOf("verylong/b1"))
		Expect(c.Image.Status.Workloads[0].Crash).To(HaveField("Pod", "a-1"))
	})

	It("gives the running archive its patches when the spec's command fails, or the next archive has no image", func() {
		c.Image.Spec.Command = []string{"crashes"}
		c.run(time.Minute)
		c.moveBase("b2")
		c.run(time.Minute)
		c.Image.Spec.Command = nil
		c.build("nocommand")
		c.moveBase("b3")
		Expect(c.run(time.Minute)).To(haveCondition("Ready", "False", "NoCommand"))
		Expect(c.listRevisions()).To(Equal([]string{"v1/b1", "v1crashes/b1", "v1/b1", "v1/b2", "v1/b3"}))
	})

	It("puts edits onto the last good base", func() {
		c.moveBase("crashes")
		Expect(c.run(time.Minute)).To(And(kit.HaveReadyImage(), haveCondition("BaseUpToDate", "False", "RolledBack", "the new base")))
		c.build("v2")
		Expect(c.run(time.Minute)).To(kit.HaveReadyImage())
		c.moveBase("b3")
		c.run(time.Minute)
		Expect(c.listRevisions()).To(Equal([]string{"v1/b1", "v1/crashes", "v1/b1", "v2/b1", "v2/b3"}))
	})

	It("finds the base at fault when the spec names another together with an edit", func() {
		c.Image.Spec.Base = "renamed"
		c.moveTag("renamed", "crashes", "Python 3.13")
		c.build("v2")
		Expect(c.run(3 * time.Minute)).To(haveCondition("Ready", "False", "RolledBack", "the new base"))
		Expect(c.listImages()).To(ConsistOf("v2/b1"))
	})

	DescribeTable("that never becomes ready is replaced at once", func(archive string) {
		c.build("hangs")
		c.run(time.Minute)
		c.build(archive)
		c.run(0)
		Expect(c.listImages()).To(ConsistOf(archive + "/b1"))
	}, Entry("by a fix", "v3"), Entry("by a rollback of the Package", "v1"))

	It("goes back to the last release that was ready, and past one that never ran", func() {
		c.build("v2")
		c.run(10 * time.Second)
		c.build("hangs")
		c.run(10 * time.Second)
		c.build("crashes")
		c.run(2 * time.Minute)
		Expect(c.listRevisions()).To(Equal([]string{"v1/b1", "v2/b1", "hangs/b1", "crashes/b1", "v2/b1"}))
	})

	It("holds a user's undo through patches, an automatic rebuild and a restore, until new source arrives", func() {
		c.build("v2")
		c.run(10 * time.Minute)
		c.undo(d)
		Expect(c.run(time.Minute)).To(haveCondition("Ready", "False", "ManualRollback", "The earlier image runs"))
		c.build("rebuilt")
		c.Archive = packageimage.ArchiveOrigin{Source: "source of v2", IsAutomatic: true}
		c.run(time.Minute)
		c.restoreWithoutStatus()
		c.moveBase("b2")
		Expect(c.run(time.Minute)).To(haveCondition("Ready", "False", "ManualRollback"))
		c.build("v3")
		Expect(c.run(time.Minute)).To(kit.HaveReadyImage())
		Expect(c.listRevisions()).To(Equal([]string{"v1/b1", "v2/b1", "v1/b1", "v1/b2", "v3/b2"}))
	})

	It("is given again once to a workload whose manifest is applied again, and then no more", func() {
		c.build("v2")
		for range 2 {
			c.run(time.Minute)
			Expect(c.listImages()).To(ConsistOf("v2/b1"))
			c.undo(d)
			d.isDeclared = true
		}
		Expect(c.run(time.Minute)).To(haveCondition("Ready", "False", "ImageReverted", "GitOps"))
		Expect(c.listImages()).To(ConsistOf("v1/b1"))
	})

	It("retries an admission error with backoff, also in a rollback, and lets a newer image follow", func() {
		c.isDenied = func(image string) bool { return !strings.Contains(image, "v3") }
		c.build("crashes")
		Expect(c.run(5 * time.Minute)).To(haveCondition("Ready", "False", "RolloutRefused", "a policy denies it"))
		Expect(c.Image.Status.Workloads[0]).To(And(HaveField("Retries", BeNumerically("~", 14, 2)), HaveField("Ready", true)))
		c.isDenied = func(image string) bool { return strings.Contains(image, "v1") }
		Expect(c.run(10 * time.Minute)).To(haveCondition("Ready", "False", "RolloutRefused", formatImage("v1", "b1")))
		c.build("v3")
		Expect(c.run(podStartTime)).To(kit.HaveReadyImage())
		Expect(c.listRevisions()).To(Equal([]string{"v1/b1", "crashes/b1", "v3/b1"}))
	})

	It("finishes although 20 replicas need 20 minutes, and first wait 20 minutes for a node", func() {
		c.build("v2")
		c.run(0)
		d.replicas, d.podInterval, d.isUnschedulable = 20, time.Minute, true
		Expect(c.run(20 * time.Minute)).To(haveCondition("Ready", "Unknown", "RollingOut", "waits for a node"))
		d.isUnschedulable = false
		Expect(c.run(20 * time.Minute)).To(kit.HaveReadyImage())
		Expect(c.listImages()).To(ConsistOf("v2/b1"))
	})

	It("is judged when a workload with no replicas gets one", func() {
		d.scale(0, c.Now)
		c.build("crashes")
		Expect(c.run(10 * time.Minute)).To(haveCondition("RolledOut", "True", "Unproven"))
		d.scale(1, c.Now)
		c.run(time.Minute)
		Expect(c.listImages()).To(ConsistOf("v1/b1"))
	})

	It("is pushed again when the registry has lost it, with no rollout", func() {
		clear(c.images)
		Expect(c.run(0)).To(kit.HaveReadyImage())
		Expect(c.pushes).To(HaveExactElements(HaveField("Previous", ""), HaveField("Previous", formatImage("v1", "b1"))))
		Expect(c.listRevisions()).To(HaveLen(1))
	})

	It("takes the stable release from the workload after a restore without status", func() {
		c.restoreWithoutStatus()
		Expect(c.run(0)).To(kit.HaveReadyImage())
		Expect(c.pushes).To(HaveLen(1))
		c.restoreWithoutStatus()
		c.build("crashes")
		c.run(time.Minute)
		Expect(c.listRevisions()).To(Equal([]string{"v1/b1", "crashes/b1", "v1/b1"}))
	})

	It("changes no workload in report mode, and is not ready while that is down", func() {
		c.Image.Annotations[v1alpha1.RolloutAnnotation] = "report"
		c.moveBase("b2")
		Expect(c.run(time.Minute)).To(And(haveCondition("RolledOut", "True", "ReportOnly"), haveCondition("BaseUpToDate", "False", "ReportOnly")))
		d.setImage("hangs", c.Now)
		Expect(c.run(6 * time.Minute)).To(haveCondition("Ready", "False", "WorkloadFailing"))
		Expect(c.listImages()).To(ConsistOf("hangs"))
	})

	DescribeTable("carries on from what 0.2.0 stored", func(has, phase string, seen bool, expected []string) {
		c.deployments = nil
		c.build("crashes")
		c.run(0)
		d.setImage(formatImage(has, "b1"), c.Now)
		c.deployments, c.Image.Status.Releases = []*deployment{d}, nil
		c.Image.Status.Workloads = []v1alpha1.ImageWorkload{{Kind: "Deployment", Name: "a", UID: "a", Rollout: v1alpha1.Rollout{
			Phase: phase, From: formatImage("v1", "b1"), To: formatImage("crashes", "b1"), Seen: seen, Why: "it failed",
			Deadline: new(metav1.NewTime(c.Now.Add(time.Minute))),
		}}}
		c.restartManager()
		Expect(c.run(time.Minute)).To(haveCondition("Ready", "False", "RolledBack"))
		c.moveBase("b2")
		c.run(time.Minute)
		Expect(c.listRevisions()).To(Equal(expected))
	},
		Entry("before the patch", "v1", "Rolling", false, []string{"v1/b1", "crashes/b1", "v1/b1", "v1/b2"}),
		Entry("in a rollout", "crashes", "Rolling", true, []string{"v1/b1", "crashes/b1", "v1/b1", "v1/b2"}),
		Entry("with no pod to prove it", "crashes", "Unproven", true, []string{"v1/b1", "crashes/b1", "v1/b1", "v1/b2"}),
		Entry("after an admission error", "v1", "Refused", false, []string{"v1/b1", "crashes/b1", "v1/b1", "v1/b2"}),
		Entry("in a rollback", "crashes", "Undoing", true, []string{"v1/b1", "crashes/b1", "v1/b1", "v1/b2"}),
		Entry("after a rollback", "v1", "Undone", true, []string{"v1/b1", "v1/b2"}),
	)
})

var _ = Describe("Three workloads", func() {
	It("get a release one by one, each after the previous one is stable, and an idle one last", func() {
		c := newStableCluster("a", "b", "c")
		c.deployments[0].scale(0, c.Now)
		c.build("v2")
		c.run(32 * time.Second)
		Expect(c.listImages()).To(Equal([]string{"v1/b1", "v2/b1", "v1/b1"}))
		Expect(c.run(2 * time.Second)).NotTo(kit.HaveReadyImage())
		Expect(c.listImages()).To(Equal([]string{"v1/b1", "v2/b1", "v2/b1"}))
		Expect(c.run(time.Minute)).To(kit.HaveReadyImage())

		By("all following a rollback of the Package at once")
		c.build("v1")
		c.run(0)
		Expect(c.listImages()).To(HaveEach("v1/b1"))
	})

	It("are spared a release that crashes on the first, also while their own first pods stabilize", func() {
		c := newCluster("a", "b", "c")
		for _, d := range c.deployments {
			d.image, d.podsCreatedAt = formatImage("v1", "b1"), c.Now
		}
		c.run(10 * time.Second)
		c.build("crashes")
		c.run(10 * time.Minute)
		Expect(c.deployments).To(HaveExactElements(
			WithTransform(countRevisions, Equal(2)), WithTransform(countRevisions, BeZero()), WithTransform(countRevisions, BeZero())))
	})
})

func countRevisions(d *deployment) int { return len(d.previousImages) }

var _ = It("A crashing edit and a base patch that both arrive before the first release is stable are told apart", func() {
	c := newCluster("a")
	c.deployments[0].image = "hangs"
	c.run(20 * time.Second)
	c.build("crashes")
	c.run(8 * time.Second)
	c.moveBase("b2")
	Expect(c.run(3 * time.Minute)).To(haveCondition("BaseUpToDate", "True", "Current"))
	Expect(c.listRevisions()).To(Equal([]string{"v1/b1", "crashes/b1", "v1/b1", "v1/b2"}))
})

var _ = It("A first release that fails has nothing to go back to, and a fix replaces it at once", func() {
	c := newCluster("a")
	c.deployments[0].image = "hangs"
	c.build("crashes")
	Expect(c.run(time.Minute)).To(haveCondition("Ready", "False", "WorkloadFailing", "exit code 3", "no earlier image"))
	c.build("v2")
	Expect(c.run(podStartTime)).To(kit.HaveReadyImage())
	Expect(c.listRevisions()).To(Equal([]string{"crashes/b1", "v2/b1"}))
})
