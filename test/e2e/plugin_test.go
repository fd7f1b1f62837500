//go:build e2e

package e2e_test

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The kubectl plugin", Label("plugin"), Ordered, ContinueOnFailure, func() {
	var env *fissionv1.Environment
	var editor, viewer *terminal
	named := func(name string) *fissionv1.Package {
		return &fissionv1.Package{ObjectMeta: objectIn(env.Namespace, name)}
	}
	BeforeAll(func(ctx context.Context) {
		env = shellEnvironment(ctx)
		editor, viewer = newTerminal(ctx, env.Namespace, "editor"), newTerminal(ctx, env.Namespace, "viewer")
	})

	It("uploads a large folder, downloads its archive and skips an unchanged build, beside a second replica", func(ctx context.Context) {
		DeferCleanup(cluster.Scale, kit.ManagerDeployment(), int32(1))
		cluster.Scale(ctx, kit.ManagerDeployment(), 2)
		files, noise := scriptFiles("echo building"), make([]byte, 8<<20)
		_, _ = rand.Read(noise) // which never fails
		files["noise"] = string(noise)
		editor.write("Large Function", files)
		stdout, stderr := editor.expect(ctx, 0, "build", "Large Function", "--env", env.Name)
		Expect(stdout).To(Equal("building\nPackage large-function is built.\n"))
		Expect(stderr).To(And(HavePrefix("Packed 2 files"), Not(ContainSubstring("\x1b")), Not(ContainSubstring("\r"))))

		for range 4 { // so that the replica that does not lead is met too
			editor.expect(ctx, 0, "download", "large-function")
		}
		archive, err := os.ReadFile(filepath.Join(editor.Dir, "large-function.zip"))
		Expect(err).NotTo(HaveOccurred())
		Expect(kit.Zip(kit.Unzip(archive))).To(WithTransform(sha256.Sum256, Equal(sha256.Sum256(kit.Zip(files)))))
		Expect(editor.output(ctx, 0, "build", "Large Function")).To(ContainSubstring("Nothing has changed"))
		for range 3 {
			editor.write("Large Function", kit.Files{"edit": rand.Text()})
			editor.expect(ctx, 0, "build", "Large Function")
		}
		Expect(runKubectl(ctx, "get", "archivetransfers", "--namespace", env.Namespace)).To(HavePrefix("No resources"))
		Eventually(runKubectl).WithArguments(ctx, "get", "rolebindings", "--namespace", kit.OperatorNamespace, "--output", "yaml").
			ShouldNot(Or(ContainSubstring("kind: User"), ContainSubstring("kind: Group")))
	})

	It("shows one build's lines while it runs, and neither an earlier one's nor a neighbour's", func(ctx context.Context) {
		pkg := mustBuild(ctx, scripted(env, "live", "echo earlier"))
		cluster.Edit(ctx, pkg, func() { pkg.Spec.Source = gated(env, "live", "").Spec.Source })
		following := viewer.start(ctx, "logs", "-f", "live")
		Eventually(following).Should(gbytes.Say("live is at the gate"))
		mustBuild(ctx, scripted(env, "neighbour", "echo neighbour"))
		Expect(viewer.output(ctx, 0, "logs", "package/live")).To(Equal("live is at the gate\n"))
		Expect(viewer.output(ctx, 3, "wait", "live", "--timeout", "1s")).To(ContainSubstring("no result after 1s"))
		openGate(ctx, awaitGate(ctx, pkg), pkg)
		Eventually(following).Should(gexec.Exit(0))
		Expect(following.Out.Contents()).To(BeEquivalentTo("live is at the gate\n"))
	})

	It("exits with a failure that buildstatus does not show, and explains it", func(ctx context.Context) {
		mustBuild(ctx, scripted(env, "serving", "echo good"))
		editor.write("serving", scriptFiles("echo no such module; exit 3"))
		stdout, _ := editor.expect(ctx, 1, "build", "serving")
		Expect(stdout).To(And(HavePrefix("no such module\nPackage serving failed (CommandFailed)."), ContainSubstring("stays in place")))

		stdout, _ = viewer.expect(ctx, 1, "wait", "serving", "-o", "json")
		var result struct {
			State, Reason string
			Serving       bool
		}
		Expect(json.Unmarshal([]byte(stdout), &result)).To(Succeed())
		Expect(result).To(And(HaveField("State", "Failed"), HaveField("Reason", "CommandFailed"), HaveField("Serving", true)))
		Expect(viewer.output(ctx, 0, "why", "serving")).
			To(And(ContainSubstring("because the source changed"), ContainSubstring("rebuild serving")))

	})

	It("rebuilds all of an Environment, lists the history, and cancels", func(ctx context.Context) {
		other := kit.Environment(env.Namespace, "other", busybox)
		cluster.MustCreate(ctx, other)
		first, second := mustBuild(ctx, scripted(other, "first", "")), mustBuild(ctx, scripted(other, "second", ""))
		Expect(editor.output(ctx, 0, "rebuild", "--env", "other", "--wait")).To(HavePrefix("Package first is built.\nPackage second is built.\n"))
		for _, pkg := range []*fissionv1.Package{first, second} {
			awaitHistory(ctx, pkg, fissionv1.BuildSucceededReason, fissionv1.BuildSucceededReason)
		}
		Expect(viewer.output(ctx, 0, "history", "second")).
			To(MatchRegexp(`1 +Created +Succeeded .* reused from first +- +serving\n2 +Request +Succeeded`))
		var builds v1alpha1.PackageBuildList
		Expect(yaml.UnmarshalStrict([]byte(viewer.output(ctx, 0, "history", "first", "-o", "yaml")), &builds)).To(Succeed())
		Expect(builds.Items).To(HaveLen(2))

		endless := gated(other, "endless", "")
		cluster.MustCreate(ctx, endless)
		awaitGate(ctx, endless)
		Expect(editor.output(ctx, 0, "cancel", "endless")).To(ContainSubstring("is cancelled"))
		Expect(cluster.Current(ctx, endless)()).To(kit.HaveFailed(v1alpha1.CancelledReason))
		Expect(editor.output(ctx, 0, "cancel", "first")).To(ContainSubstring("no build to cancel"))
	})

	It("does no more than the user's role allows, and completes names", func(ctx context.Context) {
		mustBuild(ctx, scripted(env, "guarded", "echo guarded"))
		for _, args := range [][]string{{"rebuild", "guarded"}, {"download", "guarded"}, {"why", "guarded", "-n", "default"}} {
			Expect(viewer.output(ctx, 4, args...)).To(ContainSubstring("forbidden"))
		}
		Expect(viewer.output(ctx, 4, "why", "absent")).To(ContainSubstring(`has no Package "absent"`))
		Expect(viewer.output(ctx, 0, "__complete", "why", "")).To(ContainSubstring("guarded\n"))
	})

	It("finds a builder that cannot start, and says what a Package of it waits for", func(ctx context.Context) {
		admin := newTerminal(ctx, env.Namespace, "")
		Eventually(cluster.Current(ctx, env)).Should(kit.BeReady())
		Expect(admin.output(ctx, 0, "doctor")).To(MatchRegexp(`(?s)ok +Install.*ok +Fission.*ok +Storage.*ok +Operator.*ok +Environment`))
		broken := kit.Environment(env.Namespace, "broken", kit.Registry()+"/absent:1")
		cluster.MustCreate(ctx, broken, scripted(broken, "patient", ""))
		Eventually(cluster.Current(ctx, broken)).Should(kit.HaveCondition(fissionv1.ReadyCondition, "False", v1alpha1.ImagePullFailedReason))
		Eventually(cluster.Current(ctx, named("patient"))).Should(kit.WaitFor(v1alpha1.ImagePullFailedReason))
		Expect(viewer.output(ctx, 1, "doctor")).To(MatchRegexp(`(?s)unknown +Install.*problem +Environment \S+/broken: ImagePullFailed`))
		Expect(viewer.output(ctx, 0, "why", "patient")).To(And(ContainSubstring("waits (ImagePullFailed)"), ContainSubstring("pull secret")))
	})

	It("vouches for nothing while no manager works", func(ctx context.Context) {
		deployment := kit.ManagerDeployment()
		DeferCleanup(func(ctx context.Context) {
			cluster.Scale(ctx, deployment, 1)
			awaitOperator(ctx)
		})
		cluster.Scale(ctx, deployment, 0)
		// As a manager that was killed leaves it.
		lease := &coordinationv1.Lease{ObjectMeta: objectIn(kit.OperatorNamespace, "builder-manager")}
		cluster.Edit(ctx, lease, func() {
			lease.Spec.HolderIdentity, lease.Spec.RenewTime = new("killed"), new(metav1.NewMicroTime(time.Now().Add(-time.Minute)))
		})
		Expect(newTerminal(ctx, env.Namespace, "").output(ctx, 1, "doctor")).To(And(
			ContainSubstring("No manager holds the Lease"), ContainSubstring(v1alpha1.ManagerNotRunningReason), Not(MatchRegexp(`(?m)^ok `))))
	})
})
