package integration_test

import (
	"context"
	"crypto/rand"
	"sort"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/kit"
)

func nameAsUnreadable(texts ...string) OmegaMatcher {
	return kit.HaveCondition(v1alpha1.ObjectsReadableCondition, metav1.ConditionFalse, v1alpha1.ObjectUnreadableReason, texts...)
}

var _ = Describe("An odd object stops nothing else:", Label("odd"), func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) { t = readyTenant(ctx) })

	It("a huge command is refused by name, while the last good archive serves", func(ctx context.Context) {
		pkg := t.built(ctx, "v1")
		cluster.Edit(ctx, pkg, func() { pkg.Spec.BuildCommand = strings.Repeat("x", 1_400_000) })
		await(ctx, pkg, kit.ServeDespite(v1alpha1.ObjectTooLargeReason, "spec.buildcmd has 1400000 bytes", "16384"))
		cluster.Edit(ctx, pkg, func() { pkg.Spec.BuildCommand = "" })
		awaitVersion(ctx, pkg, "v1")
	})

	It("a huge Environment is named there, on its Packages and on the BuilderManager", func(ctx context.Context) {
		huge := kit.Raw(corev1.Container{Args: []string{strings.Repeat("x", 1_000_000)}})
		cluster.Edit(ctx, t.env, func() { t.env.Spec.Builder.Container = huge })
		await(ctx, t.env, kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.ObjectUnreadableReason, "128 KiB"))
		pkg := t.create(ctx, t.source("v1"))
		await(ctx, pkg, kit.WaitFor(v1alpha1.ObjectUnreadableReason, "128 KiB"))
		awaitInstall(ctx, beActive(), nameAsUnreadable("Environment "+t.namespace+"/"+t.env.Name))
		cluster.Edit(ctx, t.env, func() { t.env.Spec.Builder.Container = nil })
		awaitVersion(ctx, pkg, "v1")
		awaitInstall(ctx, HaveField("Status.Conditions", Not(ContainElement(HaveField("Type", v1alpha1.ObjectsReadableCondition)))))
	})

	It("times that Go cannot read are named and skipped, also after a restart", func(ctx context.Context) {
		build := &v1alpha1.PackageBuild{ObjectMeta: named(t.namespace, "odd")}
		build.Labels = map[string]string{v1alpha1.RunningLabel: "true"}
		source := &v1alpha1.GitSource{ObjectMeta: named(t.namespace, "odd"), Spec: v1alpha1.GitSourceSpec{
			Environment: t.env.Name, Suspend: true, Repository: v1alpha1.GitRepository{URL: proxy.URL + "/none.git"},
		}}
		stopManager(ctx)
		cluster.MustCreate(ctx, build, source)
		Expect(cluster.Patch(ctx, build, merge(`{"status": {"startTime": "2026-01-01T00:00:00:500Z"}}`))).To(Succeed())
		Expect(cluster.Status().Patch(ctx, source, merge(`{"status": {"lastPushTime": "2026-01-01T00:00:00Z"}}`))).To(Succeed())
		useDefaultManager(ctx)
		t.built(ctx, "v1")
		awaitInstall(ctx, beActive(), nameAsUnreadable("PackageBuild "+t.namespace+"/odd", "00:500Z", "GitSource "+t.namespace+"/odd"))
	})

	Context("a literal source near etcd's limit", func() {
		const chatty = "i=0; while [ $i -lt 2000 ]; do echo line $i of a build that has very much to say today; i=$((i+1)); done"
		padded := func(size int, script ...string) kit.Files {
			files, noise := t.source("v1", script...), make([]byte, size)
			_, _ = rand.Read(noise)
			files["noise"], files["build.sh"] = string(noise), "rm noise\n"+files["build.sh"]
			return files
		}

		It("ends with a shorter log", func(ctx context.Context) {
			pkg := t.create(ctx, padded(1_150_000, chatty, "exit 1"))
			await(ctx, pkg, kit.HaveFailed(protocol.CommandFailed))
			Expect(pkg.Status.BuildLog).To(And(HavePrefix("[... cut"), ContainSubstring("line 1999 ")))
			setSource(ctx, pkg, padded(1_150_000, chatty))
			awaitVersion(ctx, pkg, "v1")
		})

		It("is refused by name if no record fits beside it", func(ctx context.Context) {
			// The largest that the API server takes, less the room for an archive's URL and one short condition.
			fits := sort.Search(100_000, func(more int) bool {
				probe := kit.Package(t.env, "probe", padded(1_100_000+more))
				probe.Spec.Environment.Name = "absent"
				err := cluster.Create(ctx, probe)
				Expect(client.IgnoreNotFound(cluster.Delete(ctx, probe))).To(Succeed())
				return err != nil
			})
			pkg := t.create(ctx, padded(1_100_000+fits-700))
			await(ctx, pkg, kit.HaveCondition(v1alpha1.BuildCondition, metav1.ConditionFalse, v1alpha1.ObjectTooLargeReason, "by URL"))
			t.built(ctx, "v2")
		})
	})
})

var _ = Describe("The BuilderManager is not Ready", Label("odd"), func() {
	lackManager := kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.ManagerNotRunningReason)
	BeforeEach(func(ctx context.Context) {
		useDefaultManager(ctx)
		awaitInstall(ctx, beActive())
	})

	It("once the manager has stopped", func(ctx context.Context) {
		stopManager(ctx)
		Expect(cluster.Current(ctx, kit.BuilderManager())()).To(lackManager)
	})

	It("while the manager cannot watch Environments", func(ctx context.Context) {
		stopServing(ctx, "environments", &fissionv1.EnvironmentList{})
		awaitInstall(ctx, kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.WatchFailedReason, "Environment"))
		stopManager(ctx)
	})

	It("while a new manager waits for a CRD, and goes to work once that is there", func(ctx context.Context) {
		killManager()
		serve := stopServing(ctx, "packages", &fissionv1.PackageList{})
		Expect(cluster.Delete(ctx, kit.BuilderManager())).To(Succeed())
		useDefaultManager(ctx)
		awaitInstall(ctx, kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.WaitingForCRDsReason,
			"of Package.fission.io. "))
		serve(ctx)
		awaitInstall(ctx, beActive())
	})

	It("after a crash, while the next manager cannot finish its start", func(ctx context.Context) {
		killManager()
		Expect(machine.StartManager(ctx, variables{"BUILDERMGR_PODSPEC_PATCH_FILE": GinkgoT().TempDir()})).Error().To(HaveOccurred())
		Expect(cluster.Current(ctx, kit.BuilderManager())()).To(lackManager)
	})
})

// stopServing lasts until the spec ends, or resume is called.
func stopServing(ctx context.Context, plural string, list client.ObjectList) (resume func(context.Context)) {
	serve := func(ctx context.Context, served string) {
		patch := jsonPatch(`[{"op": "replace", "path": "/spec/versions/0/served", "value": ` + served + `}]`)
		Expect(cluster.Patch(ctx, crd(plural), patch)).To(Succeed())
	}
	resume = func(ctx context.Context) {
		serve(ctx, "true")
		Eventually(cluster.List).WithArguments(ctx, list).Should(Succeed())
	}
	serve(ctx, "false")
	DeferCleanup(resume)
	Eventually(cluster.List).WithArguments(ctx, list).ShouldNot(Succeed())
	return resume
}
