package integration_test

import (
	"context"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("A GitSource's Package", Label("git"), func() {
	var (
		t      *tenant
		repo   gittest.Repo
		source *v1alpha1.GitSource
		pkg    *fissionv1.Package
	)
	settings := variables{"BUILDERMGR_ALLOWED_HOSTS": "127.0.0.1"}
	awaitCommit := func(ctx context.Context, commit string) {
		GinkgoHelper()
		cluster.Annotate(ctx, source, v1alpha1.CheckNowAnnotation, commit)
		await(ctx, source, HaveField("Status.Commit", commit),
			kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionTrue, v1alpha1.CurrentReason))
	}
	push := func(ctx context.Context, version string) {
		GinkgoHelper()
		awaitCommit(ctx, repo.Commit(gittest.Files(t.source(version))))
		awaitVersion(ctx, pkg, version)
	}
	BeforeEach(func(ctx context.Context) {
		useManager(ctx, settings)
		server := gittest.ServeHTTP((*httptest.Server).Start)
		t, repo = newTenant(ctx).withBuilder(ctx), server.Repo("hello")
		source = &v1alpha1.GitSource{ObjectMeta: named(t.namespace, "hello"), Spec: v1alpha1.GitSourceSpec{
			Environment: t.env.Name, Interval: "24h", Repository: v1alpha1.GitRepository{URL: server.URL + "/hello"},
		}}
		pkg = &fissionv1.Package{ObjectMeta: named(t.namespace, source.Name)}
		cluster.MustCreate(ctx, source)
		push(ctx, "v1")
	})

	It("includes a folder that a link leads to, and is built again for a commit to that", func(ctx context.Context) {
		function := gittest.Files{"fns/a/common": "->../../common"}
		for name, content := range t.source("v2") {
			function["fns/a/"+name] = content
		}
		cluster.Edit(ctx, source, func() { source.Spec.Repository.Path = "fns/a" })
		for _, shared := range []string{"one", "two"} {
			function["common/shared"] = shared
			awaitCommit(ctx, repo.Commit(function))
			Expect(cluster.Refresh(ctx, pkg)).To(Succeed())
			Expect(kit.Unzip(store.Deployed(ctx, pkg))).To(HaveKeyWithValue("common/shared", shared))
		}
	})

	It("names the line of a .sourceignore that hides its build script", func(ctx context.Context) {
		commit := repo.Commit(gittest.Files{".sourceignore": "# for Flux\nscripts/\n", "fn/main": "", "fn/scripts/build.sh": kit.CopyScript})
		cluster.Edit(ctx, source, func() { source.Spec.Repository.Path, source.Spec.BuildCommand = "fn", "./scripts/build.sh" })
		await(ctx, source, HaveField("Status.Commit", commit), kit.HaveCondition(v1alpha1.BuiltCondition, metav1.ConditionFalse,
			string(protocol.CommandInvalid), "scripts/build.sh", "line 2 of /.sourceignore"))
	})

	It("is deleted with the GitSource, even if no manager runs at that moment", func(ctx context.Context) {
		stopManager(ctx)
		cluster.DeleteAndWait(ctx, source)
		useManager(ctx, settings)
		awaitGone(ctx, pkg)
	})

	It("stays if the GitSource is deleted with --cascade=orphan", func(ctx context.Context) {
		// No garbage collector is here to add the finalizer, and to take it off.
		cluster.Edit(ctx, source, func() { source.Finalizers = []string{metav1.FinalizerOrphanDependents} })
		Expect(cluster.Delete(ctx, source)).To(Succeed())
		cluster.Edit(ctx, source, func() { source.Finalizers = nil })
		await(ctx, pkg, HaveField("Annotations", Not(HaveKey(v1alpha1.GitSourceAnnotation))))
		stays(ctx, pkg, kit.BeBuilt())
	})

	DescribeTable("follows pushes again after a restore", func(ctx context.Context, packageFirst bool) {
		savedSource, savedPackage := cluster.BackUp(ctx, source), cluster.BackUp(ctx, pkg)
		cluster.DeleteAndWait(ctx, source, pkg)
		if packageFirst {
			cluster.Restore(ctx, savedPackage, t.namespace, pkg)
			await(ctx, pkg, beCurrent())
			cluster.Restore(ctx, savedSource, t.namespace, source)
		} else {
			stopManager(ctx) // or it would make a Package of its own, which a restore leaves alone
			cluster.Restore(ctx, savedSource, t.namespace, source)
			cluster.Restore(ctx, savedPackage, t.namespace, pkg)
			useManager(ctx, settings)
		}
		outages, restored := cluster.WatchOutages(ctx, t.namespace), pkg.UID
		push(ctx, "v2")
		Expect(pkg.UID).To(Equal(restored))
		Expect(outages()).To(BeEmpty())
	}, Entry("of the Package first", true), Entry("of the GitSource first", false))

	It("loses the owner reference of an earlier release, and keeps any other", func(ctx context.Context) {
		other := metav1.OwnerReference{APIVersion: "v1", Kind: "ConfigMap", Name: "other", UID: "other"}
		cluster.Edit(ctx, pkg, func() {
			delete(pkg.Annotations, v1alpha1.GitSourceAnnotation)
			pkg.OwnerReferences = []metav1.OwnerReference{other, {
				APIVersion: v1alpha1.GroupVersion.String(), Kind: "GitSource", Name: source.Name, UID: source.UID, Controller: new(true),
			}}
		})
		await(ctx, pkg, HaveField("OwnerReferences", ConsistOf(other)), HaveField("Annotations", HaveKey(v1alpha1.GitSourceAnnotation)))
		Expect(t.runs()).To(HaveLen(1))
	})

	It("stays when the GitSource CRD is removed, and is taken up by a new GitSource", func(ctx context.Context) {
		definition, saved, original := crd("gitsources"), cluster.BackUp(ctx, source), pkg.UID
		definition.SetName("gitsources." + v1alpha1.GroupVersion.Group)
		cluster.DeleteAndWait(ctx, definition)
		stays(ctx, pkg, kit.BeBuilt())

		stopManager(ctx)
		Expect(machine.CreateManifest(ctx, "crd", "bases", "buildermgr.dev_gitsources.yaml")).To(Succeed())
		Eventually(cluster.List).WithArguments(ctx, &v1alpha1.GitSourceList{}, client.InNamespace(t.namespace)).Should(Succeed())
		useManager(ctx, settings)
		t.built(ctx, "meanwhile")
		cluster.Restore(ctx, saved, t.namespace, source)
		push(ctx, "v2")
		Expect(pkg.UID).To(Equal(original))
	})

	It("is fetched and built again at once when storage has lost both its archives", func(ctx context.Context) {
		old := pkg.Spec.Source
		deleteArchive(ctx, old)
		deleteArchive(ctx, pkg.Spec.Deployment)
		Expect(machine.RestartStorage(ctx, func(string) error { return nil })).To(Succeed())
		lookAgain(ctx)
		await(ctx, pkg, HaveField("Spec.Source", Not(Equal(old))))
		awaitVersion(ctx, pkg, "v1")
	})
})
