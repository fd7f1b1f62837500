package packageimage_test

import (
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The base", func() {
	var c *cluster
	BeforeEach(func() { c = newStableCluster() })

	It("is replaced under the layers that were pushed", func() {
		c.moveBase("b2")
		Expect(c.run(0)).To(HaveField("Status.History", HaveExactElements(HaveField("Trigger", "Archive"), HaveField("Trigger", "Base"))))
		Expect(c.pushes).To(HaveExactElements(HaveField("Content", BeNil()), HaveField("Content", Not(BeNil()))))
	})

	It("stays on its language version, also for new code and a rebuild, until told", func() {
		c.moveTag("python:3", "b2", "Python 3.14")
		c.build("v2")
		c.requestRebuild()
		Expect(c.run(0)).To(And(kit.HaveReadyImage(), HaveField("Status.Image", formatImage("v2", "b1")),
			haveCondition("BaseUpToDate", "False", "UpdateHeld", "Python 3.13 to Python 3.14")))
		c.Image.Annotations[v1alpha1.AutoUpdateAnnotation] = "true"
		Expect(c.run(0)).To(HaveField("Status.Image", formatImage("v2", "b2")))
	})

	It("moves only on request while automatic updates are off", func() {
		c.AutoUpdate = false
		c.moveBase("b2")
		Expect(c.run(0)).To(haveCondition("BaseUpToDate", "False", "OutdatedOnPurpose"))
		c.requestRebuild()
		Expect(c.run(time.Minute)).To(And(HaveField("Status.Image", formatImage("v1", "b2")), haveCondition("BaseUpToDate", "True", "Current")))
	})

	It("leaves the image ready when it cannot be checked, or the rebase fails", func() {
		c.tags["python:3"] = &packageimage.BaseAnswer{Failure: cause.New(v1alpha1.BaseUnreadableReason, "unreachable")}
		Expect(c.run(0)).To(And(kit.HaveReadyImage(), haveCondition("BaseUpToDate", "Unknown", "BaseUnreadable")))
		c.moveBase("b2")
		c.pushFailure = cause.New(v1alpha1.RegistryFullReason, "full")
		Expect(c.run(0)).To(And(kit.HaveReadyImage(), HaveField("Status.Image", formatImage("v1", "b1")),
			haveCondition("BaseUpToDate", "False", "RegistryFull")))
	})

	It("leaves ten images in the history, and one release", func() {
		for i := range 12 {
			c.moveBase(strconv.Itoa(i))
			c.run(0)
		}
		Expect(c.Image.Status.History).To(And(HaveLen(10), ContainElement(HaveField("Image", formatImage("v1", "11")))))
		Expect(c.Image.Status.Releases).To(HaveLen(1))
	})
})

var _ = Describe("An archive for Python 3.13", func() {
	var c *cluster
	BeforeEach(func() {
		c = newCluster("a")
		c.languages = map[string]string{"v1": "Python 3.13", "v2": "Python 3.13", "v3": "Python 3.14"}
	})

	It("gets no image on a base of Python 3.12", func() {
		c.moveTag("python:3", "b1", "Python 3.12")
		Expect(c.run(time.Minute)).To(haveCondition("Ready", "False", "LanguageMismatch"))
		Expect(c.listImages()).To(ConsistOf("other"))
		state, _ := packageimage.GetRolloutState(c.Image, "sha256:v1")
		Expect(state).To(Equal(packageimage.RolloutFailed))
	})

	It("stays on its base, with its patches and edits, until an archive for the new base exists", func() {
		c.run(time.Minute)
		c.Environment.Spec.Runtime.Image = "python:3.14"
		c.moveTag("python:3.14", "next", "Python 3.14")
		Expect(c.run(time.Minute)).To(And(kit.HaveReadyImage(),
			haveCondition("BaseUpToDate", "False", "LanguageMismatch", "Python 3.13", "Python 3.14")))
		c.moveTag("python:3", "b2", "Python 3.13")
		c.run(time.Minute)
		c.build("v2")
		c.run(time.Minute)
		c.build("v3")
		Expect(c.run(time.Minute)).To(And(kit.HaveReadyImage(), haveCondition("BaseUpToDate", "True", "Current")))
		Expect(c.listRevisions()).To(Equal([]string{"v1/b1", "v1/b2", "v2/b2", "v3/next"}))
	})

	It("does not follow a tag to 3.14 even if told to, while an archive for 3.14 follows it unasked", func() {
		c.run(time.Minute)
		c.moveTag("python:3", "next", "Python 3.14")
		c.Image.Annotations[v1alpha1.AutoUpdateAnnotation] = "true"
		Expect(c.run(time.Minute)).To(haveCondition("BaseUpToDate", "False", "LanguageMismatch"))
		delete(c.Image.Annotations, v1alpha1.AutoUpdateAnnotation)
		c.build("v3")
		c.run(time.Minute)
		Expect(c.listRevisions()).To(Equal([]string{"v1/b1", "v3/next"}))
	})
})

var _ = DescribeTable("A base patch waits, and an edit does not,", func(trials map[string]int, reason string) {
	c := newStableCluster("a")
	c.trials = trials
	c.moveBase("b2")
	Expect(c.run(time.Minute)).To(And(Not(kit.HaveReadyImage()), haveCondition("BaseUpToDate", "False", reason)))
	c.build("v2")
	c.run(time.Minute)
	c.trials = nil
	Expect(c.run(time.Minute)).To(And(kit.HaveReadyImage(), haveCondition("BaseUpToDate", "True", "Current")))
	Expect(c.listRevisions()).To(Equal([]string{"v1/b1", "v2/b1", "v2/b2"}))
},
	Entry("while the namespace's first ones are not stable", map[string]int{"b2/running": 3}, "Queued"),
	Entry("if the namespace's first ones have failed", map[string]int{"b2/failed": 3}, "UpdatesHalted"),
	Entry("at the namespace's limit", map[string]int{"b2/passed": 1, packageimage.Rebasing: 5}, "Queued"),
	Entry("at the cluster's limit", map[string]int{"cluster": 10}, "Queued"),
)

var _ = It("A base patch that is stuck takes no capacity from other namespaces, and is proof only once it is stable", func() {
	c := newStableCluster("a")
	c.deployments[0].isUnschedulable = true
	c.moveBase("b2")
	Expect(packageimage.IsRebasing(&c.run(0).Status, c.Now)).To(BeTrue())
	Expect(packageimage.IsRebasing(&c.run(time.Minute).Status, c.Now)).To(BeFalse())
	c.deployments[0].isUnschedulable = false
	Expect(packageimage.ListTrials(&c.run(20 * time.Second).Status)).To(ConsistOf("b1/passed", "b2/running"))
	Expect(packageimage.ListTrials(&c.run(20 * time.Second).Status)).To(ConsistOf("b2/passed"))
})
