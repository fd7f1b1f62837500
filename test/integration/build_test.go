package integration_test

import (
	"context"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

const (
	running   = v1alpha1.ResultRunning
	succeeded = v1alpha1.ResultSucceeded
	failed    = v1alpha1.ResultFailed
	cancelled = v1alpha1.ResultCancelled
)

var _ = Describe("A Package", func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) { t = readyTenant(ctx) })

	It("is built, with the archive in its spec, the log in its status and the run in a PackageBuild", func(ctx context.Context) {
		pkg := t.building(ctx, "v1")
		Expect(pkg).To(haveStatus(fissionv1.BuildStatusRunning))
		pod := cluster.ReadyPod(ctx, t.namespace, kit.BuilderLabels(t.env))
		Eventually(machine.PodLog).WithArguments(pod).Should(ContainSubstring("building v1\n"))
		Expect(history(ctx, pkg, running)[0].Labels).To(HaveKeyWithValue(v1alpha1.RunningLabel, "true"))

		t.open()
		awaitVersion(ctx, pkg, "v1")
		Expect(pkg.Status.BuildLog).To(ContainSubstring("building v1\n"))
		Expect(pkg).To(kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionTrue, fissionv1.BuildSucceededReason))
		Expect(pkg).To(kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionTrue, v1alpha1.CurrentReason))
		Expect(pkg.Labels).To(BeEmpty())
		Expect(pkg.Annotations).To(BeEmpty())
		Expect(history(ctx, pkg, succeeded)[0]).To(And(
			HaveField("Spec.Trigger", v1alpha1.TriggerCreated), HaveField("Spec.Command", "sh build.sh"),
			HaveField("Status.Pod", t.namespace+"/"+pod.Name), HaveField("Status.BuilderImage", embedded.ImageID(builderImage)),
			HaveField("Status.ArchiveSHA256", pkg.Spec.Deployment.Checksum.Sum), HaveField("Status.LogTail", ContainSubstring("building v1")),
			HaveField("Labels", Not(HaveKey(v1alpha1.RunningLabel))),
			HaveField("Status.Timings.Build", Not(BeEmpty())), HaveField("OwnerReferences", ConsistOf(HaveField("UID", pkg.UID)))))
	})

	It("is not built when it comes with a deployment", func(ctx context.Context) {
		pkg := t.draft(t.source("v1"))
		pkg.Spec.Deployment = kit.Literal(kit.Files{"ready": "made"})
		cluster.MustCreate(ctx, pkg)
		await(ctx, pkg, beSupplied())
		stays(ctx, pkg, beSupplied())
		Expect(t.runs()).To(BeEmpty())
	})

	It("fails while it has nothing to build", func(ctx context.Context) {
		pkg := t.createFrom(ctx, fissionv1.Archive{})
		await(ctx, pkg, kit.HaveFailed(v1alpha1.NothingToBuildReason, "spec.source"))
		setSource(ctx, pkg, t.source("v1"))
		awaitVersion(ctx, pkg, "v1")
	})

	It("is refused an Environment of another namespace", func(ctx context.Context) {
		other := newTenant(ctx)
		pkg := other.draft(other.source("v1"))
		pkg.Spec.Environment.Namespace = t.namespace
		cluster.MustCreate(ctx, pkg)
		await(ctx, pkg, kit.HaveFailed(v1alpha1.CrossNamespaceEnvironmentReason, t.namespace))
		Expect(other.runs()).To(BeEmpty())
	})

	It("fails once, with the exit code, and stays failed until it is asked again", func(ctx context.Context) {
		pkg := t.create(ctx, t.source("v1", "echo no such module >&2; exit 3"))
		await(ctx, pkg, kit.HaveFailed(protocol.CommandFailed, "3", "no such module"))
		Expect(pkg.Status.BuildLog).To(ContainSubstring("building v1\nno such module\n"))
		Expect(history(ctx, pkg, failed)[0].Status.ExitCode).To(HaveValue(Equal(3)))
		cluster.Edit(ctx, pkg, func() { pkg.Labels = map[string]string{"team": "a"} })
		stays(ctx, pkg, haveStatus(fissionv1.BuildStatusFailed))
		Expect(t.runs()).To(HaveLen(1))

		cluster.WritePending(ctx, pkg)
		history(ctx, pkg, failed, failed)
		Expect(t.runs()).To(HaveLen(2))
	})

	It("holds the start and the end of 4 MB of any bytes as its log", func(ctx context.Context) {
		pkg := t.create(ctx, t.source("v1", "head -c 4000000 /dev/urandom; echo; echo the end"))
		awaitVersion(ctx, pkg, "v1")
		Expect(pkg.Status.BuildLog).To(And(HavePrefix("building v1\n"), HaveSuffix("the end\n")))
		Expect(len(pkg.Status.BuildLog)).To(BeNumerically("<=", config.Defaults().Limits.LogBytes))
		history(ctx, pkg, succeeded)
	})

	It("may have the longest name that Kubernetes allows", func(ctx context.Context) {
		pkg := kit.Package(t.env, strings.Repeat("abcd.", 50)+"xyz", t.source("v1"))
		cluster.MustCreate(ctx, pkg)
		awaitVersion(ctx, pkg, "v1")
		history(ctx, pkg, succeeded)
	})

	It("goes on serving while its Environment's new command rebuilds it", func(ctx context.Context) {
		files := t.source("v1")
		files["next.sh"] = "printf v2 >version\n" + t.gated("v2")["build.sh"]
		pkg := t.create(ctx, files)
		awaitVersion(ctx, pkg, "v1")
		cluster.Edit(ctx, t.env, func() { t.env.Spec.Builder.Command = "sh next.sh" })
		await(ctx, pkg, kit.BeBuilding(), haveStatus(fissionv1.BuildStatusSucceeded))
		t.open()
		awaitVersion(ctx, pkg, "v2")
	})

	It("is rebuilt when its command changes", func(ctx context.Context) {
		pkg := t.built(ctx, "v1")
		cluster.Edit(ctx, pkg, func() { pkg.Spec.BuildCommand = `sh -c 'printf v2 >version; sh build.sh'` })
		awaitVersion(ctx, pkg, "v2")
		Expect(history(ctx, pkg, succeeded, succeeded)[1].Spec.Trigger).To(Equal(v1alpha1.TriggerCommand))
	})

	It("is stopped at the deadline of its annotation, and keeps its log", func(ctx context.Context) {
		pkg := kit.Annotated(t.draft(t.gated("v1")), v1alpha1.BuildTimeoutAnnotation, "2s")
		cluster.MustCreate(ctx, pkg)
		await(ctx, pkg, kit.HaveFailed(protocol.DeadlineExceeded, "2s"))
		Expect(pkg.Status.BuildLog).To(ContainSubstring("building v1"))
		t.awaitStopped("v1")
	})

	It("gets a pod of its own, and a masked Secret, when it asks for one", func(ctx context.Context) {
		secret := &corev1.Secret{ObjectMeta: named(t.namespace, "npm"), StringData: map[string]string{"TOKEN": "opensesame"}}
		secret.Labels = map[string]string{v1alpha1.BuildInputLabel: "true"}
		pkg := kit.Annotated(t.draft(t.source("v1", `echo "token $TOKEN"; printf %s "$TOKEN" >seen`)), v1alpha1.BuildEnvAnnotation, "secret/npm")
		cluster.MustCreate(ctx, secret, pkg)
		awaitVersion(ctx, pkg, "v1")
		Expect(kit.Unzip(store.Deployed(ctx, pkg))).To(HaveKeyWithValue("seen", "opensesame"))
		Expect(pkg.Status.BuildLog).To(And(ContainSubstring("token "), Not(ContainSubstring("opensesame"))))

		used := history(ctx, pkg, succeeded)[0].Status.Pod
		Eventually(func() (pools []string) {
			for _, pod := range cluster.Pods(ctx, t.namespace, nil) {
				pools = append(pools, pod.Labels[workload.PoolLabel])
				if client.ObjectKeyFromObject(&pod).String() == used {
					return nil
				}
			}
			return pools
		}).Should(ConsistOf("shared", "spare"), "the used pod goes, and a new spare waits")
	})

	It("keeps its last 20 PackageBuilds", func(ctx context.Context) {
		pkg := t.built(ctx, "v1")
		const runs = 22
		for run := 2; run <= runs; run++ {
			cluster.Annotate(ctx, pkg, v1alpha1.RebuildAnnotation, strconv.Itoa(run))
			Eventually(t.runs).Should(HaveLen(run))
			await(ctx, pkg, kit.BeBuilt())
		}
		Eventually(cluster.Builds).WithArguments(ctx, pkg).Should(And(HaveLen(20),
			ContainElements(HaveField("Spec.Attempt", int64(runs-19)), HaveField("Spec.Attempt", int64(runs)))))
	})

	It("has a PackageBuild closed that the last manager left running", func(ctx context.Context) {
		pkg := t.building(ctx, "v1")
		open := history(ctx, pkg, running)[0]
		t.open()
		entry := &history(ctx, pkg, succeeded)[0]
		stopManager(ctx)
		cluster.Edit(ctx, entry, func() { entry.Labels, entry.Status = open.Labels, open.Status })
		history(ctx, pkg, running)

		useDefaultManager(ctx)
		await(ctx, entry, HaveField("Status.Result", succeeded), HaveField("Status.Message", ContainSubstring("not recorded")),
			HaveField("Labels", Not(HaveKey(v1alpha1.RunningLabel))))
	})

	It("costs three writes on a warm builder, beside its history", func(ctx context.Context) {
		history(ctx, t.built(ctx, "v1"), succeeded)
		Eventually(t.writesTo).WithArguments("packages").Should(HaveExactElements("patch packages/status", "patch packages",
			"patch packages/status"))
	})

	It("gets no more time than the admin allows", func(ctx context.Context) {
		useManager(ctx, variables{"BUILDERMGR_MAX_BUILD_TIMEOUT": "2s"})
		pkg := kit.Annotated(t.draft(t.gated("v1")), v1alpha1.BuildTimeoutAnnotation, "100h")
		cluster.MustCreate(ctx, pkg)
		await(ctx, pkg, kit.HaveFailed(protocol.DeadlineExceeded, "2s"))
	})

	It("costs no write at rest, in any state, even after a restart", func(ctx context.Context) {
		good, bad := t.built(ctx, "v1"), t.create(ctx, t.source("v2", "exit 1"))
		waiting, supplied := t.draft(t.source("v3")), t.draft(nil)
		waiting.Spec.Environment.Name, supplied.Spec.Deployment = "absent", good.Spec.Deployment
		served, unserved := kit.Function(good, "served"), kit.Function(bad, "unserved")
		cluster.MustCreate(ctx, waiting, supplied, served, unserved)
		history(ctx, good, succeeded)
		history(ctx, bad, failed)
		await(ctx, waiting, kit.WaitFor(v1alpha1.EnvironmentNotFoundReason))
		await(ctx, supplied, beSupplied())
		await(ctx, served, beServed(good))
		await(ctx, unserved, kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionFalse, fissionv1.PackageBuildFailedReason))

		stopManager(ctx)
		before := len(t.writes())
		useDefaultManager(ctx)
		newTenant(ctx).withBuilder(ctx).built(ctx, "proof-of-life")
		Consistently(func() []string { return t.writes()[before:] }, 2*time.Second, time.Second).Should(BeEmpty())
	})
})
