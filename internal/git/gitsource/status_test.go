package gitsource

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	"github.com/buildermgr/builder-manager/internal/git/report"
	"github.com/buildermgr/builder-manager/test/gittest"
)

func TestGitSource(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "A GitSource's Package and status")
}

var _ = Describe("A source", func() {
	var source *v1alpha1.GitSource
	var seen *Observation
	BeforeEach(func() {
		source = &v1alpha1.GitSource{
			ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "app", UID: "uid", Generation: 1},
			Spec:       v1alpha1.GitSourceSpec{Repository: v1alpha1.GitRepository{URL: "https://example.com/app", Path: "a"}, Environment: "shell"},
		}
		archive := v1alpha1.GitSourceArchive{
			URL: "http://storage/1", SHA256: "aa", Origin: "origin", Content: "c", Selection: follow.SelectionOf(source),
		}
		fetched := follow.Fetched{Branch: "trunk", Commit: "1", Source: archive}
		seen = &Observation{View: &follow.View{Fetched: fetched, Checked: time.Now()}, Now: time.Now(), Package: DesiredPackage(source, fetched)}
	})
	desired := func() *fissionv1.Package { return DesiredPackage(source, seen.View.Fetched) }
	pass := func() (events []v1alpha1.GitSourceEvent) {
		source.Status, events = seen.Status(source)
		return events
	}

	It("never puts a new command on the old folder", func() {
		source.Spec.BuildCommand, source.Spec.Repository.Path = "make", "/a/"
		Expect(desired().Spec.BuildCommand).To(Equal("make"))
		source.Spec.Repository.Path = "b"
		Expect(desired()).To(BeNil())
	})

	It("passes on the Package's options, and names the rest", func() {
		source.Spec.AutoUpdate, source.Spec.RegistryAuthSecretRef = new(false), &v1alpha1.SecretReference{Name: "push"}
		source.Annotations = map[string]string{
			fissionv1.DeliveryAnnotation: "tarball", v1alpha1.IsolationAnnotation: "yes please", v1alpha1.AutoUpdateAnnotation: "true",
			v1alpha1.CheckNowAnnotation: "1", v1alpha1.CommitAnnotation: "forged", v1alpha1.SecurityAnnotation: "image", "team": "x",
		}
		Expect(desired().Annotations).To(Equal(map[string]string{
			fissionv1.DeliveryAnnotation: "tarball", v1alpha1.IsolationAnnotation: "yes please", v1alpha1.AutoUpdateAnnotation: "false",
			v1alpha1.KeepServingAnnotation: "true", v1alpha1.CommitAnnotation: "origin", v1alpha1.RegistrySecretAnnotation: "push",
			v1alpha1.RefAnnotation: "refs/heads/trunk",
		}))
		pass()
		Expect(conditionOf(&source.Status, v1alpha1.AnnotationsValidCondition).Message).To(And(
			ContainSubstring("yes please"), ContainSubstring("/commit is not"), ContainSubstring("/security is not"),
			Not(ContainSubstring("check-now"))))
	})

	It("patches only what it owns, under the version that it read", func() {
		current := seen.Package
		current.ResourceVersion, current.Spec.Deployment.URL, current.Annotations["team"] = "7", "built", "x"
		Expect(PackagePatch(current, desired(), nil)).To(BeNil())
		current.Spec.Source.DroppedLiteralSum, current.Annotations[v1alpha1.SourceRootAnnotation] = "edited", "auto"
		Expect(PackagePatch(current, desired(), nil)).To(MatchJSON(`{
			"metadata": {"resourceVersion": "7", "annotations": {"buildermgr.dev/source-root": null}},
			"spec": {"environment": {"namespace": "team", "name": "shell"}, "buildcmd": null, "source":
				{"type": "url", "url": "http://storage/1", "checksum": {"type": "sha256", "sum": "aa"}, "literal": null, "oci": null}}}`))
	})

	It("passes a rebuild on once, and lets one that was set on the Package stand", func() {
		source.Annotations = map[string]string{v1alpha1.RebuildAnnotation: "first"}
		Expect(string(gittest.Must(PackagePatch(seen.Package, desired(), nil)))).To(ContainSubstring(`rebuild":"first"`))
		seen.Package.Annotations[v1alpha1.RebuildAnnotation] = "by hand"
		Expect(PackagePatch(seen.Package, desired(), Forwarded(desired()))).To(BeNil())
	})

	It("is ready only when its current Package is built and up to date", func() {
		ready := func() string {
			pass()
			condition := conditionOf(&source.Status, v1alpha1.ReadyCondition)
			return string(condition.Status) + " " + condition.Reason
		}
		seen.Package.Status.Conditions = []metav1.Condition{
			{Type: v1alpha1.BuildCondition, Status: metav1.ConditionTrue, Reason: "Built"},
			{Type: v1alpha1.UpToDateCondition, Status: metav1.ConditionFalse, Reason: v1alpha1.BuilderChangedReason},
		}
		Expect(ready()).To(Equal("False BuilderChanged"))
		seen.Package.Status.Conditions[1].Reason = v1alpha1.OutdatedOnPurposeReason
		Expect(ready()).To(Equal("True OutdatedOnPurpose"))
		seen.Package.Status.Conditions[1].Reason = v1alpha1.EarlierArchiveReason
		Expect(ready()).To(Equal("True EarlierArchive"))
		source.Annotations = map[string]string{v1alpha1.CheckNowAnnotation: "unanswered"}
		Expect(ready()).To(Equal("Unknown Fetching"))
		seen.View.CheckNow = "unanswered"
		Expect(ready()).To(Equal("True EarlierArchive"))
		seen.Package.Generation++
		Expect(ready()).To(Equal("Unknown " + fissionv1.BuildPendingReason))
		seen.View.Failure = cause.New(v1alpha1.HostKeyUnknownReason, "")
		Expect(ready()).To(Equal("False HostKeyUnknown"))
		seen.View = &follow.View{} // a restart
		Expect(ready()).To(Equal("False HostKeyUnknown"))
		source.Generation++
		Expect(ready()).To(Equal("Unknown Fetching"))
	})

	It("gives the tip the status of its files' build, with nothing of the log", func() {
		built := func(status metav1.ConditionStatus) report.Status {
			seen.Package.Status.Conditions = []metav1.Condition{
				{Type: v1alpha1.BuildCondition, Status: status, Reason: "CommandFailed", Message: "a line of the log"},
			}
			return seen.CommitStatus()
		}
		Expect(built(metav1.ConditionUnknown).ID()).To(Equal("1 pending"))
		Expect(built(metav1.ConditionTrue).ID()).To(Equal("1 success"))
		Expect(built(metav1.ConditionFalse)).
			To(Equal(report.Status{Commit: "1", State: report.Failure, Description: "CommandFailed. See: kubectl buildermgr why app"}))
		seen.Package.Generation++
		Expect(built(metav1.ConditionTrue)).To(BeZero(), "that result is of an earlier spec")
	})

	It("keeps the last 20 events, and adds none for a pass that finds nothing", func() {
		for i := range 30 {
			seen.View.Commit = fmt.Sprint(i)
			Expect(pass()).To(HaveLen(1))
			before := source.Status.DeepCopy()
			Expect(pass()).To(BeEmpty())
			Expect(source.Status).To(Equal(*before))
		}
		Expect(source.Status.Events).To(HaveLen(20))
		Expect(source.Status.Events[19].Message).To(ContainSubstring("trunk@29"))
	})
})
