package gitsource

import (
	"encoding/json"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	"github.com/buildermgr/builder-manager/internal/git/report"
	"github.com/buildermgr/builder-manager/test/gittest"
)

var _ = Describe("The rollout's commit status", func() {
	const archiveID = "sha256:aa"
	var (
		observation *Observation
		image       *v1alpha1.PackageImage
	)
	setReady := func(status metav1.ConditionStatus, reason, phase string) {
		image.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ReadyCondition, Status: status, Reason: reason, Message: "private"}}
		image.Status.Workloads = []v1alpha1.ImageWorkload{{Rollout: v1alpha1.Rollout{Phase: phase}}}
	}
	getStatus := func(previousState report.State) report.Status {
		var previous v1alpha1.RolloutReport
		if previousState != "" {
			previous = v1alpha1.RolloutReport{Commit: "tip", State: string(previousState), Archive: archiveID}
		}
		status, _ := observation.GetRolloutStatus(previous, []v1alpha1.PackageImage{*image})
		return status
	}
	BeforeEach(func() {
		archive := fissionv1.URLArchive("http://storage/1", "aa")
		record := plan.Record{Version: 1, Phase: plan.Succeeded, Published: &plan.Published{Archive: archive, Commit: "url@built"}}
		pkg := &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Name: "app"}, Spec: fissionv1.PackageSpec{Deployment: archive}}
		pkg.Status.Conditions = []metav1.Condition{
			{Type: v1alpha1.BuildCondition, Status: metav1.ConditionTrue},
			{Type: v1alpha1.RecordCondition, Message: string(gittest.Must(json.Marshal(record)))},
		}
		observation = &Observation{Package: pkg, View: &follow.View{Fetched: follow.Fetched{Commit: "tip"}, Checked: time.Now()}}
		image = &v1alpha1.PackageImage{Status: v1alpha1.PackageImageStatus{Archive: archiveID}}
	})

	It("is pending until the release is stable", func() {
		setReady(metav1.ConditionTrue, v1alpha1.RolledOutReason, "Stabilizing")
		Expect(getStatus("")).To(And(HaveField("Commit", "tip"), HaveField("State", report.Pending)))
		setReady(metav1.ConditionTrue, v1alpha1.RolledOutReason, "Done")
		image.Status.Workloads[0].Stable = "image"
		image.Status.Releases = []v1alpha1.ImageRelease{{Image: "image", Archive: archiveID}}
		Expect(getStatus(report.Pending).State).To(Equal(report.Success))
	})

	It("stays a success during a base update, also if that is rolled back", func() {
		setReady(metav1.ConditionUnknown, "RollingOut", "Rolling")
		Expect(getStatus(report.Success).State).To(Equal(report.Success))
		setReady(metav1.ConditionFalse, "RolledBack", "Undone")
		image.Status.Rejections = []v1alpha1.Rejection{{Part: "Base", Archive: archiveID}}
		Expect(getStatus(report.Success).State).To(Equal(report.Success))
	})

	It("becomes a failure after a late rollback, also while a later commit is built, and has only the reason", func() {
		observation.View.Commit, observation.Package.Status.Conditions[0].Status = "later", metav1.ConditionUnknown
		setReady(metav1.ConditionFalse, "RolledBack", "Undone")
		image.Status.Rejections = []v1alpha1.Rejection{{Part: "Code", Archive: archiveID}}
		Expect(getStatus(report.Success)).To(Equal(report.Status{
			Stage: report.RolloutStage, Commit: "tip", State: report.Failure, Description: "RolledBack. See: kubectl buildermgr why app",
		}))
		Expect(getStatus("").Commit).To(Equal("built"))
	})

	It("is not sent without a workload, except to end a pending one", func() {
		Expect(getStatus("").Commit).To(BeEmpty())
		Expect(getStatus(report.Success).Commit).To(BeEmpty())
		Expect(getStatus(report.Pending)).To(And(HaveField("Commit", "tip"), HaveField("State", report.Superseded)))
	})
})
