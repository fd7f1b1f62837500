package plan_test

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// recordV1 is in users' clusters. Never edit it to make a test pass.
//
//go:embed testdata/record-v1.json
var recordV1 string

// storedByV1 is a built Package with the given record.
func storedByV1(g Gomega, record string) *model {
	m := newModel(g)
	m.environment().builder.Variables = "50690c8335f80a1d1c12cd33"
	pkg := m.live()
	pkg.Annotations = map[string]string{"buildermgr.dev/rebuild": "1", "buildermgr.dev/cancel": "2"}
	pkg.Spec.Deployment = fissionv1.URLArchive("http://storage/1", strings.Repeat("a", 64))
	m.archives["http://storage/1"] = &archive{Archive: pkg.Spec.Deployment, inputs: m.inputsOf(pkg.Package), builder: m.environment().builder}
	condition := func(conditionType, reason, message string) metav1.Condition {
		return metav1.Condition{
			Type: conditionType, Status: "True", Reason: reason, Message: message, ObservedGeneration: 1, LastTransitionTime: metav1.NewTime(m.now),
		}
	}
	const built = "The deployment archive is built and stored."
	pkg.Status = fissionv1.PackageStatus{BuildStatus: "succeeded", Conditions: []metav1.Condition{
		condition("Ready", "BuildSucceeded", built), condition("BuildSucceeded", "BuildSucceeded", built),
		condition("Build", "BuildSucceeded", built), condition("BuildRecord", "Succeeded", record),
		condition("UpToDate", "Current", "The archive was built from the current inputs."),
	}}
	return m
}

var _ = Describe("what the first release stored", func() {
	var m *model
	BeforeEach(func() {
		var compact bytes.Buffer
		Expect(json.Compact(&compact, []byte(recordV1))).To(Succeed())
		m = storedByV1(Default, compact.String())
	})

	It("still means built, with nothing to do or to write", func() {
		m.reconcile(0, noCrash)
		Expect(m.record()).To(And(HaveField("Phase", plan.Succeeded), HaveField("Attempt", int64(4))))
		Expect(m.writes).To(BeZero())
	})

	It("has its archive looked for in another namespace, though generation and time look right", func() {
		foreign := "http://storage/v1/archive?id=" + storage.TenantMarker + "/other/1"
		pkg := storedByV1(Default, strings.ReplaceAll(recordV1, "http://storage/1", foreign)).live().Package
		pkg.Spec.Deployment.URL = foreign
		Expect(plan.Decide(plan.Observation{Package: pkg}).Question).To(HaveField("Presence.URL", foreign))
	})

	It("still tells an older archive of ours from a supplied one", func() {
		m.setDeployment(fissionv1.Archive{URL: "http://storage/0"})
		m.reconcile(0, noCrash)
		Expect(m.live().Spec.Deployment.URL).To(Equal("http://storage/1"))
	})

	It("still names the same run to an agent, and the same builder", func() {
		Expect(new(m.record()).BuildID("uid")).To(Equal("b948b553ccaa23917b30e63cc"))
		Expect(m.record().Published.Builder.ID()).To(Equal("b8cc2c69780f7013df4d1405"))
	})

	It("still names a Package's first run as that release did, while it runs", func() {
		record := m.record()
		record.Phase, record.Trigger, record.Attempt = plan.Running, v1alpha1.TriggerCreated, 1
		Expect(record.BuildID("uid")).To(Equal("b62d3c80a222f50404ce31be2"))
	})

	It("still rolls no Function that was stamped for the archive", func() {
		m.function.Status.Conditions = []metav1.Condition{
			{Type: "PackageReady", Message: `Package "hello" is ready. [archive ` + strings.Repeat("a", 64) + "/3]"},
		}
		Expect(plan.DecideFunction(m.function, m.live().Package, m.now).Stamp).To(BeEmpty())
	})

	It("still gives the same key for a URL, a command and options", func() {
		m.edit(func(spec *fissionv1.PackageSpec) {
			spec.Source, spec.BuildCommand = fissionv1.URLArchive("http://source", "AB"), " make "
		})
		m.annotate("buildermgr.dev/source-root", "src/")
		m.annotate("buildermgr.dev/build-files", "secret/maven:~/.m2")
		m.reconcile(0, noCrash)
		Expect(m.record().Key).To(Equal(plan.Key{
			Source: "18d62f4c66dbb4ba617dd2d8", Command: "b543bb9a7f384e9a954b28f5", Environment: "a", Inherited: "c528e1a62bd84f54ce6f084a",
		}))
	})
})

// FuzzRecord stands for a tenant who may write the status.
// Whatever the record says, the planner must not panic, and must write one that it can read.
func FuzzRecord(f *testing.F) {
	f.Add(recordV1, "succeeded")
	f.Add(strings.Replace(recordV1, `"Succeeded"`, `"Running", "serving": true`, 1), "pending")
	f.Add(strings.Replace(recordV1, `"Succeeded"`, `"Failed", "outdated": true`, 1), "failed")
	f.Add(`{"v":1,"phase":"Queued","retries":9,"notBefore":"2026-01-01T00:00:00+02:00"}`, "pending")
	f.Add(`{"v":1,"phase":"Supplied","published":{}}`, "none")
	f.Add(`{"v":2}`, "")
	f.Fuzz(func(t *testing.T, record, status string) {
		g := NewWithT(t)
		m := storedByV1(g, record)
		pkg, env := m.live().Package, m.environment()
		pkg.Status.BuildStatus = fissionv1.BuildStatus(status)
		plan.DecideFunction(m.function, pkg, m.now)
		decision := world{m, env}.decide(plan.Observation{
			Now: m.now, Package: pkg, Environment: &env.Environment, Builder: env.builder, AutoUpdate: true,
		})
		conditions, _, err := decision.Conditions(pkg, m.now)
		g.Expect(err).NotTo(HaveOccurred())
		pkg.Status.BuildStatus, pkg.Status.Conditions = decision.Record.BuildStatus(), conditions
		_, current := plan.RecordOf(pkg)
		g.Expect(current).To(BeTrue())
	})
}
