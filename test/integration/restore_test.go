package integration_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
)

func beCurrent() OmegaMatcher {
	return kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionTrue, v1alpha1.CurrentReason)
}

func (t *tenant) useBuilder(ctx context.Context, image string) {
	GinkgoHelper()
	cluster.Edit(ctx, t.env, func() { t.env.Spec.Builder.Image = image })
}

// deleteAndRestore takes the Package through a backup that has no status.
func deleteAndRestore(ctx context.Context, pkg *fissionv1.Package) {
	GinkgoHelper()
	saved := cluster.BackUp(ctx, pkg)
	cluster.DeleteAndWait(ctx, pkg)
	cluster.Restore(ctx, saved, pkg.Namespace, pkg)
}

// movingSource is a URL with no checksum. set changes what it gives.
func movingSource(files kit.Files) (source fissionv1.Archive, set func(kit.Files)) {
	var content atomic.Pointer[[]byte]
	set = func(files kit.Files) { content.Store(new(kit.Zip(files))) }
	set(files)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { file(*content.Load())(w, r) }))
	DeferCleanup(server.Close)
	return fissionv1.Archive{URL: server.URL + "/latest.zip"}, set
}

func deleteArchive(ctx context.Context, archive fissionv1.Archive) {
	GinkgoHelper()
	id, _ := storage.ReferencedID(archive.URL)
	Expect(store.Delete(ctx, id)).To(Succeed())
}

var _ = Describe("A Package from a backup", Label("restore"), func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) { t = readyTenant(ctx) })

	It("serves before its Environment is back, is built again, and follows its source and builder", func(ctx context.Context) {
		pkg := t.built(ctx, "v1")
		savedPackage, savedEnvironment := cluster.BackUp(ctx, pkg), cluster.BackUp(ctx, t.env)
		cluster.DeleteAndWait(ctx, pkg, t.env)
		outages := cluster.WatchOutages(ctx, t.namespace)
		cluster.Restore(ctx, savedPackage, t.namespace, pkg)
		await(ctx, pkg, haveStatus(fissionv1.BuildStatusSucceeded),
			kit.HaveCondition(v1alpha1.BuildCondition, metav1.ConditionUnknown, v1alpha1.EnvironmentNotFoundReason))

		cluster.Restore(ctx, savedEnvironment, t.namespace, t.env)
		await(ctx, pkg, beCurrent())
		setSource(ctx, pkg, t.source("v2"))
		awaitVersion(ctx, pkg, "v2")
		t.useBuilder(ctx, builderImage+"-patched")
		Expect(history(ctx, pkg, succeeded, succeeded, succeeded)).To(HaveExactElements(HaveField("Spec.Trigger", v1alpha1.TriggerRestored),
			HaveField("Spec.Trigger", v1alpha1.TriggerSource), HaveField("Spec.Trigger", v1alpha1.TriggerBuilder)))
		Expect(outages()).To(BeEmpty())
	})

	DescribeTable("gets an archive that it can read", func(ctx context.Context, withStatus, elsewhere, withoutArchive bool) {
		pkg := t.built(ctx, "v1")
		saved, home, old := cluster.BackUp(ctx, pkg), t, pkg.Spec.Deployment
		cluster.DeleteAndWait(ctx, pkg)
		if withoutArchive {
			deleteArchive(ctx, old)
		}
		if elsewhere {
			home = newTenant(ctx).withBuilder(ctx)
		}
		cluster.Restore(ctx, saved, home.namespace, pkg)
		if withStatus {
			cluster.RestoreStatus(ctx, saved, home.namespace)
		}
		Eventually(func(g Gomega) {
			g.Expect(cluster.Current(ctx, pkg)()).To(And(kit.BeBuilt(), beCurrent()))
			id, _ := storage.ReferencedID(pkg.Spec.Deployment.URL)
			g.Expect(store.Exists(ctx, home.namespace, id)).To(BeTrue())
		}).Should(Succeed())
		setSource(ctx, pkg, t.source("v2"))
		awaitVersion(ctx, pkg, "v2")
	},
		Entry("in another namespace", false, true, false), Entry("without its archive", false, false, true),
		Entry("with its status", true, false, false), Entry("with its status, in another namespace", true, true, false),
		Entry("with its status, and without its archive", true, false, true),
	)

	It("waits its turn: two are built at a time, behind users' builds", func(ctx context.Context) {
		var packages []*fissionv1.Package
		t.open()
		for _, version := range []string{"a", "b", "c", "d"} {
			packages = append(packages, t.create(ctx, t.gated(version)))
			awaitVersion(ctx, packages[len(packages)-1], version)
		}
		Expect(os.Remove(t.dir + "/gate")).To(Succeed())
		for _, pkg := range packages {
			deleteAndRestore(ctx, pkg)
		}
		Eventually(t.runs).Should(HaveLen(4 + 2))
		t.built(ctx, "urgent")
		Expect(t.runs()).To(HaveLen(4 + 2 + 1))
		t.open()
		for _, pkg := range packages {
			await(ctx, pkg, beCurrent())
		}
	})

	DescribeTable("is not built if its deployment was supplied, until its source alone is edited",
		func(ctx context.Context, supply func(context.Context, *fissionv1.Package)) {
			pkg := t.draft(t.source("v1"))
			supply(ctx, pkg)
			cluster.MustCreate(ctx, pkg)
			await(ctx, pkg, beSupplied(), kit.HaveCondition(v1alpha1.BuildCondition, metav1.ConditionTrue, fissionv1.NoBuildRequiredReason))
			cluster.Edit(ctx, pkg, func() {
				pkg.Spec.Source, pkg.Spec.Deployment = kit.Literal(t.source("v2")), kit.Literal(kit.Files{"a": "b"})
			})
			await(ctx, pkg, beSupplied())
			Expect(cluster.Builds(ctx, pkg)).To(BeEmpty())

			setSource(ctx, pkg, t.source("v3", "exit 1"))
			await(ctx, pkg, haveStatus(fissionv1.BuildStatusNone),
				kit.HaveCondition(v1alpha1.BuildCondition, metav1.ConditionFalse, string(protocol.CommandFailed)))
			setSource(ctx, pkg, t.source("v4"))
			awaitVersion(ctx, pkg, "v4")
			history(ctx, pkg, failed, succeeded)
		},
		Entry("by a user, in storage", func(ctx context.Context, pkg *fissionv1.Package) {
			pkg.Spec.Deployment = store.Put(ctx, t.namespace, kit.Zip(kit.Files{"version": "mine"}))
		}),
		Entry("by a user, from another Package", func(ctx context.Context, pkg *fissionv1.Package) {
			pkg.Spec.Deployment = t.built(ctx, "another").Spec.Deployment
		}),
		Entry("by Fission, as a version's snapshot", func(ctx context.Context, pkg *fissionv1.Package) {
			pkg.Name, pkg.Spec.Deployment = "hello-v3-pkg", t.built(ctx, "v1").Spec.Deployment
		}),
	)
})

var _ = Describe("A source URL with no checksum, whose content has changed,", Label("restore"), func() {
	DescribeTable("is not published", func(ctx context.Context, happen func(context.Context, *tenant, *fissionv1.Package)) {
		t := readyTenant(ctx)
		source, set := movingSource(t.source("v1"))
		pkg := t.createFrom(ctx, source)
		awaitVersion(ctx, pkg, "v1")
		good := pkg.Spec.Deployment
		set(t.source("unreviewed"))
		happen(ctx, t, pkg)
		await(ctx, pkg,
			kit.HaveCondition(v1alpha1.BuildCondition, metav1.ConditionFalse, v1alpha1.SourceDiffersReason, v1alpha1.RebuildAnnotation))
		Expect(pkg.Spec.Deployment).To(Equal(good))

		By("asking for it")
		cluster.Annotate(ctx, pkg, v1alpha1.RebuildAnnotation, "1")
		awaitVersion(ctx, pkg, "unreviewed")
	},
		Entry("for a new builder", func(ctx context.Context, t *tenant, _ *fissionv1.Package) { t.useBuilder(ctx, builderImage+"-patched") }),
		Entry("for the Environment's new command", func(ctx context.Context, t *tenant, _ *fissionv1.Package) {
			cluster.Edit(ctx, t.env, func() { t.env.Spec.Builder.Command = "sh -e build.sh" })
		}),
		Entry("after a restore", func(ctx context.Context, _ *tenant, pkg *fissionv1.Package) { deleteAndRestore(ctx, pkg) }),
		Entry("for a lost archive", func(ctx context.Context, _ *tenant, pkg *fissionv1.Package) {
			stopManager(ctx)
			deleteArchive(ctx, pkg.Spec.Deployment)
			useDefaultManager(ctx)
		}),
	)
})

var _ = Describe("Lost archives", Label("restore"), func() {
	It("are noticed when storage restarts, and again when they are back", func(ctx context.Context) {
		t := readyTenant(ctx)
		rebuilt, sourceless := t.built(ctx, "v1"), t.createFrom(ctx, store.Put(ctx, t.namespace, kit.Zip(t.source("v2"))))
		supplied := t.draft(nil)
		supplied.Spec.Source, supplied.Spec.Deployment = fissionv1.Archive{}, store.Put(ctx, t.namespace, []byte("mine"))
		fn := kit.Function(supplied, "hello")
		cluster.MustCreate(ctx, supplied, fn)
		awaitVersion(ctx, sourceless, "v2")

		Expect(machine.RestartStorage(ctx, func(volume string) error { return os.Rename(volume, volume+"-away") })).To(Succeed())
		lookAgain(ctx)
		Expect(history(ctx, rebuilt, succeeded, succeeded)[1].Spec.Trigger).To(Equal(v1alpha1.TriggerArchiveLost))
		awaitVersion(ctx, rebuilt, "v1")
		await(ctx, sourceless, kit.HaveLostArchive(), kit.HaveFailed(protocol.SourceNotFound))
		await(ctx, supplied, kit.HaveLostArchive())
		await(ctx, fn, kit.HaveCondition(fissionv1.PackageReadyCondition, metav1.ConditionFalse, v1alpha1.ArchiveLostReason))

		Expect(machine.RestartStorage(ctx, func(volume string) error {
			defer os.RemoveAll(volume + "-away")
			return os.CopyFS(volume, os.DirFS(volume+"-away"))
		})).To(Succeed())
		lookAgain(ctx)
		awaitVersion(ctx, sourceless, "v2")
		await(ctx, supplied, beSupplied())
		Expect(t.runs()).To(ConsistOf("v1", "v2", "v1"))
	})

	It("are noticed at each prune, and not on a 404 to HEAD alone", func(ctx context.Context) {
		useManager(ctx, variables{"PRUNE_INTERVAL": "1s"})
		t := newTenant(ctx).withBuilder(ctx)
		lost, kept := t.built(ctx, "lost"), t.built(ctx, "kept")
		// As Fission's storage does when its backend fails.
		var heads atomic.Int32
		proxy.answer(func(r *http.Request) bool { return r.Method == http.MethodHead && r.URL.Query().Has("id") },
			func(w http.ResponseWriter, r *http.Request) { heads.Add(1); http.NotFound(w, r) })
		setDeployment(ctx, kept, fissionv1.Archive{})
		await(ctx, kept, kit.BeBuilt(), HaveField("Spec.Deployment.URL", Not(BeEmpty())))
		Expect(heads.Load()).To(BeNumerically(">", 0))

		deleteArchive(ctx, lost.Spec.Deployment)
		history(ctx, lost, succeeded, succeeded)
		awaitVersion(ctx, lost, "lost")
		Expect(t.runs()).To(HaveExactElements("lost", "kept", "lost"))
	})
})
