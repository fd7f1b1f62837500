package update_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/update"
	"github.com/buildermgr/builder-manager/internal/release"
)

var _ = Describe("An outdated function", func() {
	var w *world
	BeforeEach(func() { w = newWorld("go", "host") })

	It("is rebuilt from its own image, and counts as updated only once the new one is ready", func() {
		w.settle().expect("Update", "Unknown", "Building").expect("Ready", "False", "MiddlewareOutdated")
		Expect(w.builds).To(ConsistOf(HaveField("Goal", knative.Goal{From: oldImage, Builder: "host", Runtime: "go", Middleware: latest})))
		Expect(w.Function.Status.Middleware).To(Equal(functionsv1.MiddlewareStatus{
			Current: old, Available: latest, PendingRebuild: true, AutoUpdate: functionsv1.AutoUpdateStatus{Enabled: true, Source: "operator"},
		}))
		w.built(newImage).expect("Update", "Unknown", "RollingOut").expect("BuildLog", "True", "Recorded", "the log")
		Expect(w.Function.Status.Deployment.Image).To(Equal(oldImage))
		w.becomesReady().expectReady().expect("Update", "True", "Updated")
		Expect(w.Function.Status).To(And(HaveField("Deployment.Image", newImage), HaveField("Middleware.Available", ""),
			HaveField("Middleware.LastRebuild", Not(BeNil())), HaveField("History", ConsistOf(HaveField("Message", ContainSubstring(old))))))
		writes := w.waits(time.Minute).waits(5 * time.Minute).writes
		Expect(w.waits(time.Hour).writes).To(Equal(writes), "nothing is written at rest")
	})

	DescribeTable("is rolled back, and not tried again unasked,", func(fail func(), why string) {
		w.settle().built(newImage)
		fail()
		w.settle().expect("Update", "False", "RolledBack", why).expect("Deployed", "False", "DeployFailed")
		w.push("c")
		Expect(w.waits(time.Hour).changes).To(Equal([]release.Change{{From: oldImage, To: newImage}, {From: newImage, To: oldImage}}))
		Expect(w.builds).To(HaveLen(1))

		By("keeping the middleware away after a change of settings, and after a restore without status")
		w.Defaults.GoImage = "other"
		Expect(w.settle().expect("Update", "False", "RolledBack").builds).To(HaveLen(1))
		w.Function.Status = functionsv1.FunctionStatus{}
		Expect(w.settle().expect("Update", "False", "RolledBack").builds).To(HaveLen(1))
		w.annotate(v1alpha1.RebuildAnnotation, "1").built(newImage).becomesReady().expectReady()
	},
		Entry("if it crashes", func() { w.crash() }, "it stops"),
		Entry("if its revision fails", func() { w.Deployed.Failure = "no such image" }, "no such image"),
		Entry("if it is never ready", func() { w.waits(6 * time.Minute) }, "not ready within 5m0s"),
	)

	It("says that no pod has proved it at zero replicas, and is rolled back when the first one crashes", func() {
		w.Deployed.IsIdle = true
		w.settle().built(newImage).waits(time.Hour).expect("Update", "True", "Unproven", "no pod")
		Expect(new(update.RecordOf(w.Function)).Trial()).To(BeEmpty())
		w.Deployed.IsIdle = false
		w.settle().expect("Update", "Unknown", "RollingOut")
		w.crash()
		Expect(w.settle().expect("Update", "False", "RolledBack").Deployed.Image).To(Equal(oldImage))
	})

	DescribeTable("stops when something puts the old image back", func(ready bool) {
		if w.settle().built(newImage); ready {
			w.becomesReady()
		}
		w.deploy(oldImage)
		w.waits(time.Hour).expect("Update", "False", "ImageReverted", newImage)
		Expect(w.changes).To(HaveLen(1))
		Expect(w.builds).To(HaveLen(1))
	}, Entry("during the rollout", false), Entry("after it", true))

	DescribeTable("gives way to a new deployment", func(during func()) {
		during()
		w.images["registry/hello@newer"] = knative.Image{Builder: "host", Middleware: latest}
		changes := len(w.changes)
		Expect(w.funcDeploys("registry/hello@newer").expectReady().changes).To(HaveLen(changes))
		Expect(meta.FindStatusCondition(w.Function.Status.Conditions, "Update")).To(BeNil())
	},
		Entry("in line", func() { w.obstacle = cause.New("Queued", "wait"); w.settle() }),
		Entry("during the build", func() { w.settle() }), Entry("during the rollout", func() { w.settle().built(newImage) }),
	)

	It("runs a failing build once, and one that the platform spoils again", func() {
		w.settle().fails(true).expect("Update", "Unknown", "CommandFailed", "Retry 1 of 1")
		w.waits(time.Minute).fails(false).waits(time.Hour).expect("Update", "False", "CommandFailed", "untouched")
		Expect(w.builds).To(HaveLen(2))
		Expect(w.changes).To(BeEmpty())
		_, result := new(update.RecordOf(w.Function)).Trial()
		Expect(result).To(Equal(build.TrialFailed))
	})

	It("is rolled back even while its repository cannot be read", func() {
		w.settle().built(newImage)
		w.Source = nil
		w.crash()
		Expect(w.settle().Deployed.Image).To(Equal(oldImage))
	})

	It("reports an admission error, and retries", func() {
		w.admissionError = "a policy denies it"
		w.settle().built(newImage).expect("Update", "False", "RolloutRefused", "a policy denies it")
		w.admissionError = ""
		w.waits(time.Minute).becomesReady().expectReady()
	})

	It("proves a middleware only after stabilization, and is rolled back until the timeout but not after it", func() {
		getTrial := func() build.TrialResult {
			_, result := new(update.RecordOf(w.Function)).Trial()
			return result
		}
		w.settle().built(newImage).becomesReady().waits(29 * time.Second)
		Expect(getTrial()).To(Equal(build.TrialRunning))
		w.waits(time.Second)
		Expect(getTrial()).To(Equal(build.TrialPassed))
		w.crash()
		Expect(w.settle().expect("Update", "False", "RolledBack", "it stops").Deployed.Image).To(Equal(oldImage))
		Expect(getTrial()).To(Equal(build.TrialFailed))

		w.becomesReady().annotate(v1alpha1.RebuildAnnotation, "1").built(newImage).becomesReady().waits(time.Minute).waits(5 * time.Minute)
		w.crash()
		Expect(w.settle().expect("Ready", "False", "ServiceNotReady", "it stops").Deployed.Image).To(Equal(newImage))
	})

	It("does not seem to have answered a rebuild request while its repository is being read", func() {
		source := w.settle().built(newImage).becomesReady().Source
		w.Source = nil
		Expect(update.Answers(w.annotate(v1alpha1.RebuildAnnotation, "1").Function)).To(BeFalse())
		w.Source = source
		w.settle().expect("Update", "Unknown", "Building")
	})

	It("attaches the captured output to the failure", func() {
		w.settle().built(newImage).crash()
		w.Crashes = []v1alpha1.Crash{{Pod: "hello-1", Container: "user-container", EncryptedOutput: []byte("output")}}
		Expect(update.RecordOf(w.settle().Function).Rejections).To(ConsistOf(HaveField("Crash", &w.Crashes[0])))
	})

	DescribeTable("is cancelled", func(during func()) {
		during()
		w.annotate(v1alpha1.CancelAnnotation, "1").waits(time.Hour).expect("Update", "False", "Cancelled").expect("Deployed", "True",
			"DeploySucceeded")
		Expect(w.Deployed.Image).To(Equal(oldImage))
		Expect(w.builds).To(HaveLen(1))
	}, Entry("during the build", func() { w.settle() }), Entry("during the rollout", func() { w.settle().built(newImage) }))

	It("is only built in report mode, and rolled out when that ends", func() {
		w.annotate(v1alpha1.RolloutAnnotation, "report").built(newImage).waits(time.Hour).expect("Update", "True", "Published", newImage)
		Expect(w.changes).To(BeEmpty())
		w.annotate(v1alpha1.RolloutAnnotation, "apply").built(newImage).becomesReady().expectReady()
	})

	It("stays opted out, and keeps its Secrets, when func erases them, until a user decides otherwise", func() {
		spec := &w.Function.Spec
		spec.AutoUpdateMiddleware, spec.Repository.AuthSecretRef = new(false), &functionsv1.SecretReference{Name: "git"}
		w.settle().funcDeploys(oldImage).waits(time.Hour).expectReady().expect("MiddlewareUpToDate", "True", "SkipMiddlewareUpdate")
		wishes, _ := update.WishesOf(w.Function, w.Defaults)
		Expect(wishes).To(And(HaveField("Repository.Secret", "git"), HaveField("Updates.Source", "function")))

		spec.Repository.URL = "https://elsewhere.example.com/hello"
		wishes, _ = update.WishesOf(w.Function, w.Defaults)
		Expect(wishes.Repository.Secret).To(BeEmpty())
		spec.AutoUpdateMiddleware = new(false)
		w.settle()
		spec.AutoUpdateMiddleware = nil
		Expect(w.settle().builds).To(HaveLen(1))
	})

	It("is rebuilt from the labelled commit, if pack built it", func() {
		Expect(newWorld("go", "pack").settle().builds).To(ConsistOf(HaveField("Commit", "aaaaaaa")))
	})

	DescribeTable("is held, with the way out,", func(arrange func(), reason string, texts ...string) {
		w = newWorld("go", "pack")
		arrange()
		w.settle().expectHeld(reason, texts...)
	},
		Entry("if it was built with uncommitted changes", func() { w.editImage(func(i *knative.Image) { i.Revision += "-dirty" }) },
			"UpdateHeld", "not committed", "buildermgr.dev/follow"),
		Entry("if it names no commit", func() { w.editImage(func(i *knative.Image) { i.Revision = "" }) }, "UpdateHeld", "func deploy"),
		Entry("if no known builder made it", func() { w.editImage(func(i *knative.Image) { i.Builder = "" }) }, "UpdateHeld", "func deploy"),
		Entry("if it is named by a tag", func() { w.images["hello:1"] = w.images[oldImage]; w.deploy("hello:1") }, "UpdateHeld", "by a tag"),
		Entry("if its traffic is pinned", func() { w.Deployed.Blocker = "pinned" }, "UpdateHeld", "pinned"),
		Entry("if an annotation cannot be read", func() { w.Function.Annotations[v1alpha1.RolloutAnnotation] = "reprot" },
			"InvalidAnnotation", "reprot"),
	)

	It("keeps its last 20 entries of history", func() {
		w.Defaults.AutoUpdate = false
		for range 25 {
			w.funcDeploys(oldImage)
		}
		Expect(w.Function.Status.History).To(HaveLen(20))
		Expect(w.Function.Status.History[0].Time.Time).To(BeTemporally("==", w.Now))
		Expect(w.Function.Status.Deployment.ImageBuilt.Time).To(BeTemporally("==", w.Now))
	})
})

var _ = DescribeTable("A function is never outdated", func(runtime, version string, status metav1.ConditionStatus, reason, text string) {
	w := newWorld(runtime, "pack")
	w.editImage(func(i *knative.Image) { i.Middleware = version })
	Expect(w.settle().expect("MiddlewareUpToDate", status, reason, text).builds).To(BeEmpty())
	Expect(w.Function.Status.Middleware).To(And(HaveField("Available", ""), HaveField("PendingRebuild", false)))
},
	Entry("with a newer version", "go", "v0.30.0", metav1.ConditionTrue, "UpToDate", "v0.30.0"),
	Entry("with no label", "go", "", metav1.ConditionFalse, "MiddlewareCheckFailed", "buildermgr.dev/rebuild"),
	Entry("with an unreadable one", "python", "latest", metav1.ConditionFalse, "MiddlewareCheckFailed", `"latest"`),
	Entry("with no lock file", "node", "", metav1.ConditionFalse, "MiddlewareCheckFailed", "package-lock.json"),
	Entry("in Rust", "rust", "", metav1.ConditionTrue, "UpToDate", "has no middleware"),
)

var _ = Describe("A function that follows its branch", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld("go", "host")
		w.editImage(func(i *knative.Image) { i.Middleware = latest })
		w.Defaults.Follow = "branch"
	})

	It("builds the tip, and each push that changes its files", func() {
		w.settle().built(newImage).becomesReady().expect("Update", "True", "Updated", "commit bbbbbbb")
		w.Source.Tip.Commit = strings.Repeat("f", 40)
		Expect(w.settle().builds).To(HaveLen(1))
		w.push("c")
		w.settle().push("d")
		w.settle().built("registry/hello@d").becomesReady().expectReady()
		Expect(w.builds).To(HaveExactElements(HaveField("Commit", HavePrefix("b")), HaveField("Commit", HavePrefix("c")),
			HaveField("Commit", HavePrefix("d"))))
	})

	It("replaces a commit that never becomes ready with the next one at once", func() {
		w.settle().built("registry/hello@b").push("c")
		w.settle().built("registry/hello@c")
		Expect(w.changes).To(Equal([]release.Change{
			{From: oldImage, To: "registry/hello@b"}, {From: "registry/hello@b", To: "registry/hello@c"},
		}))
		w.crash()
		Expect(w.settle().Deployed.Image).To(Equal(oldImage))
	})

	DescribeTable("puts a new middleware onto the source that runs, and the next commit onto that,", func(withdraw func()) {
		w.settle().built("registry/hello@b").becomesReady()
		withdraw()
		w.settle().becomesReady()
		w.Defaults.Middleware = map[string]v1alpha1.MiddlewareVersion{"go": "v0.22.1"}
		w.settle().built("registry/hello@patched").becomesReady().push("c")
		Expect(w.settle().builds[1:]).To(HaveExactElements(
			And(HaveField("From", oldImage), HaveField("Commit", ""), HaveField("Middleware", "v0.22.1")),
			And(HaveField("Commit", HavePrefix("c")), HaveField("Middleware", "v0.22.1"))))
	}, Entry("after a crash", func() { w.crash() }), Entry("after a user's undo", func() { w.deploy(oldImage) }))

	It("puts a commit onto the last good middleware", func() {
		w.settle().built("registry/hello@b").becomesReady().waits(time.Minute)
		w.Defaults.Middleware = map[string]v1alpha1.MiddlewareVersion{"go": "v0.22.1"}
		w.settle().built("registry/hello@bad").crash()
		w.settle().becomesReady().push("c")
		Expect(w.settle().builds[2]).To(And(HaveField("Commit", HavePrefix("c")), HaveField("Middleware", latest)))
	})

	It("shows a broken push until it is taken back", func() {
		w.push("a")
		Expect(w.settle().builds).To(BeEmpty())
		w.push("c")
		w.settle().fails(false).expect("Ready", "False", "DeployFailed")
		w.push("a")
		w.settle().expectReady()
	})

	It("lets what func has deployed stand until the next push", func() {
		Expect(w.funcDeploys(oldImage).builds).To(BeEmpty())
		w.push("c")
		Expect(w.settle().builds).To(HaveLen(1))
	})

	It("keeps its middleware if it has opted out", func() {
		w.editImage(func(i *knative.Image) { i.Middleware = old })
		Expect(w.annotate(v1alpha1.AutoUpdateAnnotation, "false").builds).To(ConsistOf(HaveField("Middleware", old)))
	})

	It("can opt out of the cluster's setting", func() {
		Expect(w.annotate(v1alpha1.FollowAnnotation, "deployed").builds).To(BeEmpty())
	})
})

var _ = Describe("An outdated Node function", func() {
	var w *world
	BeforeEach(func() {
		w = newWorld("node", "pack")
		w.editImage(func(i *knative.Image) { i.Middleware, i.Project = "2.4.0", &knative.Project{Code: "code-a"} })
		w.Source.Tip.Middleware = "2.4.0"
	})

	It("is not rebuilt while that would change nothing", func() { w.settle().expectHeld("UpdateHeld", "Raise faas-js-runtime to 3.0.2") })

	It("is rebuilt once the branch has the new version, and no other code", func() {
		w.Source.Tip.Middleware = "3.0.2"
		w.settle().expectHeld("UpdateHeld", "code that is not deployed")
		w.Source.Tip.Code = "code-a"
		w.settle().built(newImage).becomesReady().expectReady().expect("Update", "True", "Updated", "3.0.2 in place of 2.4.0")
	})

	It("claims no update for a rebuild that a user asks for", func() {
		w.annotate(v1alpha1.RebuildAnnotation, "1").built(newImage).becomesReady().expect("MiddlewareUpToDate", "False", "MiddlewareOutdated")
		Expect(w.Function.Status.History).To(ConsistOf(HaveField("Message", "Deployed a rebuild of the same source.")))
	})
})
