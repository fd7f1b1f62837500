package plan_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// The invariants say what may never happen. These say how much work a history may cost, and keep those that once went wrong.
var _ = Describe("a built Package", func() {
	var m *model
	pass := func() { m.reconcile(0, noCrash) }
	buildWell := func() { pass(); m.finish(good); pass() }
	statuses := func(since int) (seen []fissionv1.BuildStatus) {
		for _, v := range m.versions[since:] {
			seen = append(seen, v.Status.BuildStatus)
		}
		return seen
	}
	BeforeEach(func() {
		m = newModel(Default)
		m.settle(good)
	})

	It("has cost three writes, and its Function two", func() {
		Expect(statuses(1)).To(HaveExactElements(BeEquivalentTo("running"), BeEquivalentTo("running"), BeEquivalentTo("succeeded")))
		Expect(m.writes).To(Equal(5))
	})

	DescribeTable("builds and rolls its Function only as often as it must",
		func(history func(), with result, runs, rolls int) {
			history()
			m.settle(with)
			Expect(m.record().Attempt - 1).To(BeEquivalentTo(runs))
			Expect(m.function.Generation - 2).To(BeEquivalentTo(rolls))
		},
		Entry("an edit, then pending during its build", func() { m.setSource("two", 0); pass(); m.writePending() }, good, 1, 1),
		Entry("an edit, then pending just after its build", func() { m.setSource("two", 0); buildWell(); m.writePending() }, good, 1, 1),
		Entry("pending alone", func() { m.writePending(); m.commandAfter = m.serial }, good, 1, 0),
		Entry("the same files zipped again", func() { m.setSource("one", 1) }, bad, 1, 0),
		Entry("a command that fails", func() { m.setSource("two", 0) }, bad, 1, 0),
		Entry("a platform that keeps failing", func() { m.setSource("two", 0) }, transient, 1+maxRetries, 0),
		Entry("a crash between spec and status", func() { m.setSource("two", 0); pass(); m.finish(good); m.reconcile(0, 1) }, bad, 1, 1),
		Entry("an emptied deployment", func() { m.setDeployment(fissionv1.Archive{}) }, good, 0, 0),
		Entry("an emptied deployment that was pruned", func() { m.setDeployment(fissionv1.Archive{}); m.prune() }, good, 1, 1),
		Entry("a deployment supplied during a build", func() { m.rebuild(); pass(); m.supply() }, good, 1, 1),
		Entry("an Environment that was away", func() { m.environment().deleted = true; pass() }, good, 0, 0),
		Entry("an Environment that was without its builder", func() {
			builder := m.environment().Spec.Builder
			m.environment().Spec.Builder, m.builderDown = fissionv1.Builder{Command: "make"}, true
			pass()
			m.environment().Spec.Builder = builder
		}, good, 0, 0),
		Entry("a new builder", func() { m.setBuilder(2) }, good, 1, 1),
		Entry("a new builder that fails", func() { m.setBuilder(2) }, bad, 1, 0),
		Entry("a new builder, opted out", func() { m.annotate(v1alpha1.AutoUpdateAnnotation, "false"); m.setBuilder(2) }, good, 0, 0),
		Entry("a builder that comes back after a user's build", func() {
			m.setBuilder(2)
			buildWell()
			m.setBuilder(3)
			m.rebuild()
			buildWell()
			m.setBuilder(2)
		}, good, 3, 2),
		Entry("a builder that comes back after a retry on the old one", func() {
			m.setBuilder(2)
			pass()
			m.finish(transient)
			pass()
			m.setBuilder(1)
			m.settle(good)
			m.setBuilder(2)
		}, good, 3, 1),
		Entry("a supplied archive that is put back after a stamp and a crash", func() {
			m.supply()
			m.settle(good)
			first := m.live().Spec.Deployment
			m.supply()
			pass()
			m.now = m.now.Add(time.Minute)
			m.reconcileFunction(0, 1)
			m.setDeployment(first)
		}, good, 0, 3),
		Entry("a forced rebuild that was refused, then zipped again", func() {
			m.annotate(v1alpha1.BuildTimeoutAnnotation, "soon")
			m.rebuild()
			pass()
			m.setSource("one", 1)
		}, good, 1, 0),
		Entry("a rebuild annotation that is removed and set again", func() {
			for _, value := range []string{"true", "false", "true", "", "true"} {
				m.annotate(v1alpha1.RebuildAnnotation, value)
				buildWell()
			}
		}, good, 3, 0),
		Entry("a source that is reverted after a stamp and a crash", func() {
			m.setSource("two", 0)
			buildWell()
			m.now = m.now.Add(time.Minute)
			m.reconcileFunction(0, 1)
			m.setSource("one", 0)
		}, good, 2, 2),
	)

	DescribeTable("never leaves succeeded",
		func(history func()) {
			since := len(m.versions)
			history()
			m.settle(bad)
			Expect(m.condition(v1alpha1.UpToDateCondition).Reason).To(Equal("CommandFailed"))
			Expect(statuses(since)).To(HaveEach(fissionv1.BuildStatusSucceeded))
		},
		Entry("for a new builder", func() { m.setBuilder(2) }),
		Entry("for its Environment's new command", func() { m.environment().Spec.Builder.Command = "make" }),
		Entry("for an edit", func() { m.setSource("two", 0) }),
		Entry("for a forced rebuild", func() { m.rebuild() }),
	)

	DescribeTable("shows its run in buildstatus", func(request func(), shown ...fissionv1.BuildStatus) {
		request()
		since := len(m.versions)
		m.settle(bad)
		Expect(statuses(since)).To(Equal(shown))
		Expect(meta.IsStatusConditionTrue(m.function.Status.Conditions, fissionv1.ReadyCondition)).To(Equal(shown[1] != "failed"))
	},
		Entry("after pending", func() { m.writePending() }, fissionv1.BuildStatusRunning, fissionv1.BuildStatusFailed),
		Entry("after an edit and pending", func() { m.setSource("two", 0); pass(); m.writePending() },
			fissionv1.BuildStatusRunning, fissionv1.BuildStatusFailed),
		Entry("after pending and an edit", func() { m.writePending(); pass(); m.setSource("two", 0) },
			fissionv1.BuildStatusRunning, fissionv1.BuildStatusFailed),
		Entry("after an edit, with keep-serving false", func() { m.annotate(v1alpha1.KeepServingAnnotation, "false"); m.setSource("two", 0) },
			fissionv1.BuildStatusRunning, fissionv1.BuildStatusFailed),
		Entry("but not after pending with keep-serving true", func() { m.annotate(v1alpha1.KeepServingAnnotation, "true"); m.writePending() },
			fissionv1.BuildStatusSucceeded, fissionv1.BuildStatusSucceeded),
	)

	It("serves from the moment that it is restored, and does not claim to be built until it is", func() {
		m.restore()
		since := len(m.versions)
		pass()
		Expect(m.condition(v1alpha1.BuildCondition).Status).To(BeEquivalentTo("Unknown"))
		Expect(new(m.record()).Priority()).To(Equal(build.ForRepair))
		m.settle(good)
		Expect(statuses(since)).To(HaveEach(fissionv1.BuildStatusSucceeded))
		Expect(m.function.Generation).To(BeEquivalentTo(2), "the same bytes roll no Function")
	})

	It("serves, undecided, if it is restored while storage is away", func() {
		m.storageDown = true
		m.restore()
		pass()
		Expect(m.live().Status.BuildStatus).To(Equal(fissionv1.BuildStatusNone))
		Expect(m.condition(v1alpha1.BuildCondition).Status).To(BeEquivalentTo("Unknown"))
		m.settle(good)
		Expect(m.record().Trigger).To(Equal(v1alpha1.TriggerRestored))
	})

	It("names a lost archive that cannot be built again, and serves it when it is back", func() {
		m.loseArchives()
		m.settle(bad)
		Expect(m.condition(v1alpha1.ArchiveAvailableCondition)).To(And(HaveField("Status", BeEquivalentTo("False")),
			HaveField("Reason", "ArchiveLost")))
		m.restoreArchives()
		m.settle(bad)
		Expect(m.record()).To(And(HaveField("Phase", plan.Succeeded), HaveField("Attempt", int64(2))))
		Expect(m.condition(v1alpha1.ArchiveAvailableCondition)).To(BeZero())
	})

	DescribeTable("whose pod has pulled a moved tag", func(from, to, name, autoUpdate string, want string) {
		env := m.environment()
		env.builder.Name, env.builder.Language = "builder:1", from
		m.annotate(v1alpha1.AutoUpdateAnnotation, autoUpdate)
		pass()
		env.builder = build.Builder{Image: "builder@sha256:2", Name: name, Language: to}
		buildWell()
		Expect(m.condition(v1alpha1.UpToDateCondition).Reason).To(Equal(want))

		By("losing its archive")
		m.loseArchives()
		buildWell()
		held := m.condition(v1alpha1.BuildCondition).Reason == v1alpha1.UpdateHeldReason
		Expect(held).To(Equal(want == v1alpha1.UpdateHeldReason))
	},
		Entry("is rebuilt within a version", "Go 1.26.1", "Go 1.26.1", "builder:1", "", v1alpha1.CurrentReason),
		Entry("is held across versions", "Go 1.26.1", "Go 1.26.2", "builder:1", "", v1alpha1.UpdateHeldReason),
		Entry("is held without a version", "", "", "builder:1", "", v1alpha1.UpdateHeldReason),
		Entry("is rebuilt for an edited name", "Go 1.26.1", "Go 1.26.2", "builder:2", "", v1alpha1.CurrentReason),
		Entry("is rebuilt when it asks for that", "Go 1.26.1", "Go 1.26.2", "builder:1", "true", v1alpha1.CurrentReason),
	)

	It("keeps off its Function for two seconds after an edit, while Fission's CLI writes it", func() {
		m.setSource("two", 0)
		buildWell()
		for _, generation := range []int64{2, 2, 3} {
			m.reconcileFunction(0, noCrash)
			Expect(m.function.Generation).To(Equal(generation))
			m.now = m.now.Add(time.Second)
		}
	})
})

var _ = It("adopts what Fission built, with no build and no stamp, whatever becomes of the builder", func() {
	m := newModel(Default)
	m.builtByFission()
	m.settle(good)
	m.setBuilder(2)
	m.settle(good)
	Expect(m.lastRun).To(BeZero())
	Expect(m.function.Spec.Package.Ref.Stamp).To(BeEmpty())
	Expect(m.condition(v1alpha1.UpToDateCondition).Status).To(BeEquivalentTo("Unknown"))
})
