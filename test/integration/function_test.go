package integration_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

// awaitFunctions waits until the operator, which holds back after an edit, writes the Package's Functions again.
func awaitFunctions(ctx context.Context, pkg *fissionv1.Package) {
	GinkgoHelper()
	witness := kit.Function(pkg, pkg.Name+"-witness")
	cluster.MustCreate(ctx, witness)
	await(ctx, witness, beServed(pkg))
}

var _ = Describe("A Function", func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) { t = readyTenant(ctx) })

	It("is made ready and stamped by each build of its own Package", func(ctx context.Context) {
		pkg := t.building(ctx, "v1")
		first, second, stranger := kit.Function(pkg, "first"), kit.Function(pkg, "second"), kit.Function(t.draft(nil), "stranger")
		cluster.MustCreate(ctx, first, second, stranger)
		stays(ctx, first, HaveField("Status.Conditions", BeEmpty()), haveStamp(""))
		t.open()
		for _, version := range []string{"v1", "v2"} {
			if version == "v2" {
				setSource(ctx, pkg, t.source(version))
			}
			awaitVersion(ctx, pkg, version)
			await(ctx, first, beServed(pkg), haveStamp(pkg.ResourceVersion))
			await(ctx, second, beServed(pkg), haveStamp(pkg.ResourceVersion))
		}
		await(ctx, stranger, HaveField("Status.Conditions", BeEmpty()), haveStamp(""))
	})

	It("gets its conditions when it is created after the build, and loses them with the Package", func(ctx context.Context) {
		pkg := t.built(ctx, "v1")
		fn := kit.Function(pkg, "late")
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, beServed(pkg))
		Expect(cluster.Delete(ctx, pkg)).To(Succeed())
		await(ctx, fn, kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionFalse, v1alpha1.PackageNotFoundReason, pkg.Name))
	})

	It("shows why its Package failed", func(ctx context.Context) {
		fn := kit.Function(t.create(ctx, t.source("v1", "echo out of ink; exit 1")), "hello")
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, haveStamp(""),
			kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionFalse, fissionv1.PackageBuildFailedReason),
			kit.HaveCondition(fissionv1.PackageReadyCondition, metav1.ConditionFalse, fissionv1.PackageBuildFailedReason, "out of ink"))
	})

	It("is served when its CRD arrives after the manager's start", func(ctx context.Context) {
		stopManager(ctx)
		definition := crd("functions")
		Expect(cluster.Delete(ctx, definition)).To(Succeed())
		Eventually(cluster.Refresh).WithArguments(ctx, definition).Should(Satisfy(apierrors.IsNotFound))
		useDefaultManager(ctx)
		pkg := t.built(ctx, "v1")

		Expect(machine.CreateManifest(ctx, "fission", "functions.yaml")).To(Succeed())
		fn := kit.Function(pkg, "hello")
		Eventually(func() error { return cluster.Create(ctx, fn) }).Should(Succeed())
		lookAgain(ctx)
		await(ctx, fn, beServed(pkg))
	})
})
