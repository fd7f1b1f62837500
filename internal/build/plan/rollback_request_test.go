package plan_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

var _ = Describe("A Package with two builds", func() {
	var m *model
	BeforeEach(func() {
		m = newModel(Default)
		m.runController()
		m.setSource("two", 0)
		m.runController()
	})
	rollBackByHand := func(m *model) { m.rollBack("previous") }
	requestEnvironmentRebuild := func() { m.annotate(v1alpha1.RebuildAnnotation, v1alpha1.EnvironmentRebuildPrefix+"1") }
	expectDeployed := func(content string, isRolledBack bool) {
		GinkgoHelper()
		m.runController()
		record := m.record()
		Expect(m.deployed().inputs.content).To(Equal(content))
		Expect(record.Phase).To(Equal(plan.Succeeded))
		Expect(record.IsRolledBack()).To(Equal(isRolledBack))
	}

	DescribeTable("keeps its rollback through a restore without status", func(requestRollback func(*model), expectedBuilds int) {
		requestRollback(m)
		expectDeployed("one", true)
		m.restore()
		expectDeployed("one", true)
		m.setBuilder(2)
		expectDeployed("one", true)
		Expect(m.record().Attempt).To(BeEquivalentTo(expectedBuilds))
		m.setSource("three", 0)
		expectDeployed("three", false)
	},
		Entry("that the plugin requested", (*model).requestRollback, 0),
		Entry("that an annotation requested", rollBackByHand, 1),
	)

	DescribeTable("is not restored as rolled back after the rollback has ended", func(requestRollback func(*model)) {
		requestRollback(m)
		m.runController()
		m.setSource("three", 0)
		m.runController()
		m.restore()
		expectDeployed("three", false)
	}, Entry("that the plugin requested", (*model).requestRollback), Entry("that an annotation requested", rollBackByHand))

	It("fails instead of building the bad source, if the restored rollback's archive is lost", func() {
		rollBackByHand(m)
		m.runController()
		m.restore()
		m.loseArchives()
		m.runController()
		Expect(m.condition(v1alpha1.BuildCondition).Message).To(ContainSubstring("lost the archive of the rollback"))
	})

	It("keeps its rollback through a rebuild of its Environment", func() {
		m.requestRollback()
		m.runController()
		requestEnvironmentRebuild()
		expectDeployed("one", true)
	})

	It("keeps its rollback when the same source gets another location", func() {
		upload := func(id int, content string) {
			m.setSource(content, id)
			m.edit(func(spec *fissionv1.PackageSpec) { spec.Source.Checksum.Sum = content })
			m.runController()
		}
		upload(1, "three")
		m.requestRollback()
		m.runController()
		upload(2, "three")
		expectDeployed("two", true)
		upload(3, "four")
		expectDeployed("four", false)
	})

	It("keeps its rollback when the same source gets another location right after a restore", func() {
		m.edit(func(spec *fissionv1.PackageSpec) { spec.Source.Checksum.Sum = "two" })
		rollBackByHand(m)
		m.runController()
		m.restore()
		m.reconcile(0, noCrash)
		m.edit(func(spec *fissionv1.PackageSpec) { spec.Source.Literal = sourceOf("two", 1).Literal })
		expectDeployed("one", true)
	})

	It("skips a rejected archive for the annotation's value previous", func() {
		m.rollBack("previous")
		decision := plan.Decide(plan.Observation{Package: m.live().Package, IsRejected: func(fissionv1.Archive) bool { return true }})
		conditions, _, err := decision.Conditions(m.live().Package, m.now)
		Expect(err).NotTo(HaveOccurred())
		Expect(conditions).To(ContainElement(HaveField("Message", HavePrefix("Every earlier archive has failed"))))
		Expect(decision.Record.IsRolledBack()).To(BeFalse())
	})

	DescribeTable("says whether its archive is from an automatic rebuild", func(request func(), expected bool) {
		m.annotate(v1alpha1.AutoUpdateAnnotation, "false")
		m.setBuilder(2)
		request()
		m.reconcile(0, noCrash)
		m.finish(good)
		m.reconcile(0, 1)
		Expect(plan.IsPublishing(m.live().Package)).To(BeTrue())
		m.runController()
		Expect(plan.IsPublishing(m.live().Package)).To(BeFalse())
		sourceDigest, isAutomatic := plan.DescribeArchive(m.live().Package)
		Expect(sourceDigest).To(Equal(m.deployed().inputs.content))
		Expect(isAutomatic).To(Equal(expected))
	},
		Entry("for a new builder", func() { m.annotate(v1alpha1.AutoUpdateAnnotation, "true") }, true),
		Entry("for a lost archive", func() { m.loseArchives() }, true),
		Entry("for the Environment's command", func() { m.environment().Spec.Builder.Command = "make" }, true),
		Entry("for rebuild --env", requestEnvironmentRebuild, true),
		Entry("for rebuild --env together with an edit", func() { m.setSource("three", 0); requestEnvironmentRebuild() }, false),
		Entry("for its own rebuild", func() { m.rebuild() }, false),
	)
})
