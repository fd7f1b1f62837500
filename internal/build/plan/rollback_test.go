package plan_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

var _ = Describe("A rollback", func() {
	var m *model
	pass := func() { m.reconcile(0, noCrash) }
	// rest is settle without Fission's pruner, which would take the earlier archives.
	rest := func(with result) {
		for range 4 {
			pass()
			m.reconcileFunction(0, noCrash)
			m.finish(with)
			m.now = m.now.Add(10 * time.Second)
		}
	}
	push := func(content string, with result) {
		m.setSource(content, 0)
		m.annotate(v1alpha1.CommitAnnotation, "https://example.com/app@"+content)
		rest(with)
	}
	serving := func() string { return m.deployed().inputs.content }
	rollBack := func(to string) string { m.rollBack(to); rest(good); return serving() }
	say := func(status metav1.ConditionStatus, reason, text string) OmegaMatcher {
		return And(HaveField("Status", status), HaveField("Reason", reason), HaveField("Message", ContainSubstring(text)))
	}
	BeforeEach(func() {
		m = newModel(Default)
		for _, content := range []string{"one", "two", "three"} {
			push(content, good)
		}
	})

	DescribeTable("serves the earlier archive with no build, rolls the Function, and says so", func(writesBeforeCrash int) {
		stamps := m.function.Generation
		m.rollBack("previous")
		m.reconcile(0, writesBeforeCrash)
		m.settle(good)
		Expect(serving()).To(Equal("two"))
		Expect(m.record().Attempt).To(BeEquivalentTo(3))
		Expect(m.function.Generation).To(Equal(stamps + 1))
		Expect(m.condition(v1alpha1.RolledBackCondition)).To(say("True", v1alpha1.EarlierArchiveReason, "build 2, of commit two"))
		Expect(m.condition(v1alpha1.UpToDateCondition)).To(say("False", v1alpha1.EarlierArchiveReason, "Rolled back"))
	}, Entry("in one pass", noCrash), Entry("after a crash between the spec and the status", 1))

	It("rolls a Function whose last stamp was cut off from its condition", func() {
		m.setSource("four", 0)
		pass()
		m.finish(good)
		pass()
		m.reconcileFunction(0, 1)
		stamps := m.function.Generation
		Expect(m.halfStamped).To(BeTrue())
		Expect(rollBack("previous")).To(Equal("three"))
		Expect(m.function.Generation).To(Equal(stamps + 1))
	})

	It("goes further back each time, and forward by number", func() {
		Expect([]string{rollBack("previous"), rollBack("previous"), rollBack("previous")}).To(Equal([]string{"two", "one", "one"}))
		Expect(m.condition(v1alpha1.RolledBackCondition)).To(say("True", v1alpha1.RollbackRefusedReason, "can name: 3, 2"))
		Expect(rollBack("3")).To(Equal("three"))
	})

	It("of a fix goes to what served before it, and not to what was rolled back", func() {
		rollBack("previous")
		push("four", good)
		Expect(rollBack("previous")).To(Equal("two"))
	})

	It("does not take a failed build for the archive that served meanwhile", func() {
		push("broken", bad)
		push("three", good)
		Expect(rollBack("4")).To(Equal("three"))
		Expect(m.condition(v1alpha1.RolledBackCondition)).To(say("False", v1alpha1.RollbackRefusedReason, "No archive of build 4"))
	})

	DescribeTable("stands through", func(event func()) {
		rollBack("previous")
		event()
		m.settle(good)
		Expect(serving()).To(Equal("two"))
		Expect(m.record()).To(And(HaveField("Attempt", int64(3)), HaveField("Phase", plan.Succeeded)))
	},
		Entry("a new builder", func() { m.setBuilder(2) }),
		Entry("its Environment's new command", func() { m.environment().Spec.Builder.Command = "make" }),
		Entry("a manifest with no deployment", func() { m.setDeployment(fissionv1.Archive{}) }),
		Entry("a manifest with the newest archive", func() { m.setBack(0) }),
		Entry("a loss of storage that is mended", func() {
			m.loseArchives()
			rest(good)
			Expect(m.condition(v1alpha1.BuildCondition)).To(say("False", v1alpha1.ArchiveLostReason, "request a rebuild"))
			m.restoreArchives()
		}),
	)

	DescribeTable("ends with", func(request func(), want string) {
		rollBack("previous")
		request()
		m.settle(good)
		Expect(serving()).To(Equal(want))
		Expect(m.condition(v1alpha1.RolledBackCondition)).To(BeZero())
	},
		Entry("a new source", func() { m.setSource("four", 0) }, "four"),
		Entry("a rebuild", func() { m.rebuild() }, "three"),
	)

	It("goes on serving when the fix fails", func() {
		rollBack("previous")
		push("broken", bad)
		Expect(serving()).To(Equal("two"))
		Expect(m.condition(fissionv1.ReadyCondition)).To(say("True", fissionv1.BuildSucceededReason, "of commit two"))
	})

	DescribeTable("stops a build that would undo it", func(request func(), reason string) {
		request()
		pass()
		Expect(rollBack("previous")).To(Equal("two"))
		m.settle(good)
		Expect(serving()).To(Equal("two"))
		Expect(m.condition(v1alpha1.BuildCondition).Reason).To(Equal(reason))
	},
		Entry("a user's", func() { m.setSource("four", 0) }, v1alpha1.CancelledReason),
		Entry("one that is refused for now", func() { m.annotate(v1alpha1.BuildTimeoutAnnotation, "soon"); m.rebuild() },
			v1alpha1.CancelledReason),
		Entry("a new builder's, which leaves no failure", func() { m.setBuilder(2) }, fissionv1.BuildSucceededReason),
	)

	It("changes nothing if storage has pruned the archive", func() {
		m.prune()
		Expect(rollBack("1")).To(Equal("three"))
		Expect(m.condition(v1alpha1.RolledBackCondition)).To(say("False", v1alpha1.RollbackRefusedReason, "no longer has the archive of build 1"))
	})

	It("leaves a supplied archive in place, also while an edited source is built", func() {
		m.supply()
		rest(good)
		own := m.live().Spec.Deployment
		m.setSource("four", 0)
		m.rollBack("3")
		pass()
		Expect(m.live().Spec.Deployment).To(Equal(own))
		Expect(m.condition(v1alpha1.RolledBackCondition)).To(say("False", v1alpha1.RollbackRefusedReason, "was supplied"))
	})

	It("waits while storage is away", func() {
		m.storageDown = true
		Expect(rollBack("previous")).To(Equal("three"))
		m.storageDown = false
		rest(good)
		Expect(serving()).To(Equal("two"))
	})

	It("is what the status points to when spec.deployment is set back, until the next build", func() {
		m.setBack(1)
		rest(good)
		Expect(serving()).To(Equal("three"))
		Expect(m.condition(v1alpha1.RolledBackCondition)).To(say("False", v1alpha1.DeploymentRevertedReason, "kubectl buildermgr rollback hello"))
		push("four", good)
		Expect(m.condition(v1alpha1.RolledBackCondition)).To(BeZero())
	})
})
