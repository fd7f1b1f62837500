package integration_test

import (
	"context"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The command rollback", Label("rollback", "plugin"), func() {
	var (
		t        *tenant
		user     *apiProxy
		pkg      *fissionv1.Package
		archives map[string]fissionv1.Archive
	)
	beRolledBack := kit.HaveCondition(v1alpha1.RolledBackCondition, metav1.ConditionTrue, v1alpha1.EarlierArchiveReason)
	BeforeEach(func(ctx context.Context) {
		t = readyTenant(ctx)
		user, pkg = t.newAPIProxy(ctx), t.built(ctx, "v1")
		archives = map[string]fissionv1.Archive{"v1": pkg.Spec.Deployment}
		for _, version := range []string{"v2", "v3"} {
			setSource(ctx, pkg, t.source(version))
			awaitVersion(ctx, pkg, version)
			archives[version] = pkg.Spec.Deployment
		}
	})

	It("holds through rebuild --env and a restore without status, until the Package's own rebuild", func(ctx context.Context) {
		other := t.built(ctx, "other")
		user.run(ctx, 0, "rollback", pkg.Name)
		Expect(user.says(ctx, 0, "rebuild", "--env", t.env.Name, "--wait")).
			To(And(ContainSubstring("Skipped Package %s, which is rolled back", pkg.Name), ContainSubstring("Package %s is built", other.Name)))

		deleteAndRestore(ctx, pkg)
		await(ctx, pkg, kit.BeBuilt(), beRolledBack)
		Expect(user.says(ctx, 0, "why", pkg.Name)).To(ContainSubstring("Rolled back to the archive that was restored"))
		Expect(pkg.Spec.Deployment).To(Equal(archives["v2"]))
		Expect(t.runs()).To(HaveExactElements("v1", "v2", "v3", "other", "other"))

		user.run(ctx, 0, "rebuild", pkg.Name, "--wait")
		Expect(readDeployedVersion(ctx, pkg)).To(Equal("v3"))
	})

	It("skips an archive that failed in a workload, unless --to names it", func(ctx context.Context) {
		image := &v1alpha1.PackageImage{
			ObjectMeta: named(t.namespace, "hello"), Spec: v1alpha1.PackageImageSpec{Package: pkg.Name, Repository: "127.0.0.1:1/hello"},
		}
		cluster.MustCreate(ctx, image)
		DeferCleanup(func(ctx context.Context) { cluster.DeleteAndWait(ctx, image) })
		await(ctx, image, HaveField("Status.Conditions", Not(BeEmpty())))
		Eventually(func(g Gomega) {
			g.Expect(cluster.Refresh(ctx, image)).To(Succeed())
			image.Status.Rejections = []v1alpha1.Rejection{
				{Part: "Base", Archive: packageimage.ArchiveID(archives["v1"])},
				{Part: "Code", Archive: packageimage.ArchiveID(archives["v2"])},
				{Part: "Code", Archive: packageimage.ArchiveID(archives["v3"])},
			}
			g.Expect(cluster.Status().Update(ctx, image)).To(Succeed())
		}).Should(Succeed())
		Expect(user.says(ctx, 0, "history", pkg.Name)).To(MatchRegexp(`\n3 .* current\n`))

		Expect(user.says(ctx, 0, "rollback", pkg.Name)).To(ContainSubstring("Skipped the archive of build 2"))
		Expect(readDeployedVersion(ctx, pkg)).To(Equal("v1"))
		Expect(cluster.Current(ctx, image)()).To(HaveField("Annotations", Not(HaveKey(v1alpha1.RebuildAnnotation))))

		Expect(user.says(ctx, 0, "rollback", pkg.Name, "--to", "2")).To(ContainSubstring("now tries it again"))
		Expect(readDeployedVersion(ctx, pkg)).To(Equal("v2"))
		Expect(cluster.Current(ctx, image)()).To(HaveField("Annotations", HaveKey(v1alpha1.RebuildAnnotation)))
	})

	It("fails if another rollback is written after it has read the Package", func(ctx context.Context) {
		user.runBefore(http.MethodPatch, "/packages/", func() { user.run(ctx, 0, "rollback", pkg.Name, "--to", "1") })
		Expect(user.says(ctx, 1, "rollback", pkg.Name, "--to", "2")).To(ContainSubstring("Another rollback"))
		Expect(readDeployedVersion(ctx, pkg)).To(Equal("v1"))
	})

	It("fails if another rollback overwrites its request", func(ctx context.Context) {
		overwrite := func() { user.run(ctx, 0, "rollback", pkg.Name, "--to", "1") }
		user.runBefore(http.MethodPatch, "/packages/", func() { user.runBefore(http.MethodGet, "/packages", overwrite) })
		Expect(user.says(ctx, 1, "rollback", pkg.Name, "--to", "2")).To(ContainSubstring("Another rollback"))
		Expect(readDeployedVersion(ctx, pkg)).To(Equal("v1"))
		Expect(plan.FindProvenance(pkg, pkg.Spec.Deployment).Manifest).To(Equal(readDeployedManifest(ctx, pkg)))
	})
})
