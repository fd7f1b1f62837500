package plan_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// runController reconciles until the Package is at rest. Unlike settle, it prunes no archive.
func (m *model) runController() {
	for range 4 {
		m.reconcile(0, noCrash)
		m.reconcileFunction(0, noCrash)
		m.finish(good)
		m.now = m.now.Add(10 * time.Second)
	}
}

// requestRollback writes the annotation as the plugin does.
func (m *model) requestRollback() {
	record := m.record()
	target, _, _ := record.FindPrevious(nil)
	m.rollBack("previous")
	m.annotate(v1alpha1.RollbackAnnotation, plan.FormatRollbackRequest(m.live().Package, target, m.now.Format(time.RFC3339)))
}

var _ = Describe("A promoted Package", func() {
	var m *model
	promote := func(content string) {
		archive := m.upload(&modelBuild{inputs: inputs{content: content}})
		provenance, err := plan.FormatProvenance(archive.Checksum.Sum, plan.Provenance{Commit: "url@" + content, BuilderLanguage: "Node 26"})
		Expect(err).NotTo(HaveOccurred())
		m.annotate(v1alpha1.ProvenanceAnnotation, provenance)
		m.annotate(v1alpha1.PromotedFromAnnotation, "staging/hello, sha256:"+archive.Checksum.Sum)
		m.setDeployment(archive)
		m.runController()
	}
	rollBack := func() string {
		m.requestRollback()
		m.runController()
		return m.deployed().inputs.content
	}
	findProvenance := func() plan.Provenance { return plan.FindProvenance(m.live().Package, m.live().Spec.Deployment) }
	BeforeEach(func() {
		m = newModel(Default)
		m.versions[0].Spec.Source = fissionv1.Archive{}
		for _, content := range []string{"one", "two", "three", "four"} {
			promote(content)
		}
	})

	It("is rolled back through its last three archives", func() {
		generation := m.function.Generation
		Expect([]string{rollBack(), rollBack(), rollBack()}).To(HaveExactElements("three", "two", "two"))
		Expect(m.function.Generation).To(Equal(generation + 2))
		Expect(findProvenance()).To(And(HaveField("Commit", "url@two"), HaveField("Language()", "Node 26")))
	})

	It("counts another upload of the same archive once", func() {
		promote("three")
		Expect([]string{rollBack(), rollBack()}).To(HaveExactElements("four", "two"))
	})

	It("is rolled back once after a crash between the spec and the status", func() {
		m.rollBack("previous")
		m.reconcile(0, 1)
		m.runController()
		Expect(m.deployed().inputs.content).To(Equal("three"))
		Expect(m.condition(v1alpha1.RolledBackCondition).Message).To(ContainSubstring("promotion 3, of commit three"))
	})

	It("names its rollback after a restore without status, until the next promotion", func() {
		rollBack()
		m.restore()
		m.runController()
		Expect(m.deployed().inputs.content).To(Equal("three"))
		Expect(m.condition(v1alpha1.RolledBackCondition).Reason).To(Equal(v1alpha1.EarlierArchiveReason))
		promote("five")
		Expect(m.condition(v1alpha1.RolledBackCondition)).To(BeZero())
	})

	It("ends its rollback when that archive is promoted again, and has no result before then", func() {
		rollBack()
		m.annotate(v1alpha1.PromotedFromAnnotation, "staging/hello, sha256:"+m.live().Spec.Deployment.Checksum.Sum)
		Expect(plan.Answers(m.live().Package, nil)).To(BeFalse())
		m.runController()
		Expect(plan.Answers(m.live().Package, nil)).To(BeTrue())
		Expect(m.condition(v1alpha1.RolledBackCondition)).To(BeZero())
	})

	It("takes the commit from the annotations of 0.2.0", func() {
		m.annotate(v1alpha1.ProvenanceAnnotation, "")
		m.annotate(v1alpha1.CommitAnnotation, "url@old")
		Expect(findProvenance().Commit).To(Equal("url@old"))
	})

	DescribeTable("ignores a provenance with", func(provenance plan.Provenance) {
		annotation, err := plan.FormatProvenance(m.live().Spec.Deployment.Checksum.Sum, provenance)
		Expect(err).NotTo(HaveOccurred())
		m.annotate(v1alpha1.ProvenanceAnnotation, annotation)
		m.runController()
		Expect(m.record().Promoted).To(And(HaveField("Commit", ""), HaveField("PromotedFrom", HavePrefix("staging/hello"))))
	},
		Entry("an oversized field", plan.Provenance{Commit: strings.Repeat("<", 1000)}),
		Entry("a malformed language", plan.Provenance{Commit: "url@four", BuilderLanguage: "\x1b[2J"}),
	)
})
