package integration_test

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/kit"
)

// lineUp creates Packages one after another, so that their order is known.
func (t *tenant) lineUp(ctx context.Context, count int) (packages []*fissionv1.Package, versions []string) {
	GinkgoHelper()
	for i := range count {
		versions = append(versions, fmt.Sprint("v", i))
		packages = append(packages, t.create(ctx, t.gated(versions[i])))
		await(ctx, packages[i], HaveField("Status.Conditions", Not(BeEmpty())))
	}
	return packages, versions
}

var _ = Describe("Builds that wait", Label("schedule"), func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) {
		useDefaultManager(ctx)
		t = newTenant(ctx)
		kit.Annotated(t.env, v1alpha1.MaxBuildersAnnotation, "1")
	})

	It("for single-use pods start in order, at four writes each", func(ctx context.Context) {
		useManager(ctx, variables{"BUILDERMGR_PACKAGE_CONCURRENCY": "1"})
		kit.Annotated(t.env, v1alpha1.IsolationAnnotation, "pod")
		packages, versions := t.withBuilder(ctx).lineUp(ctx, 12)
		t.open()
		awaitVersion(ctx, packages[11], versions[11])
		Expect(t.runs()).To(Equal(versions))
		Expect(len(t.writesTo("packages"))).To(BeNumerically("<=", 4*len(packages)))
	})

	It("keep their places through one failed check of storage and a new leader, and can be cancelled", func(ctx context.Context) {
		packages, versions := t.withBuilder(ctx).lineUp(ctx, 6)
		Eventually(t.writesTo).WithArguments("packages").Should(HaveLen(6))
		var failed atomic.Bool
		proxy.answer(anyRequest, func(w http.ResponseWriter, r *http.Request) { proxy.mend(); refuse(w, r); failed.Store(true) })
		inspect(ctx)
		Expect(failed.Load()).To(BeTrue())
		Consistently(t.writesTo).WithArguments("packages").Should(HaveLen(6))

		killManager()
		useDefaultManager(ctx)
		cluster.Annotate(ctx, packages[5], v1alpha1.CancelAnnotation, "now")
		await(ctx, packages[5], kit.HaveFailed(v1alpha1.CancelledReason))
		t.open()
		awaitVersion(ctx, packages[4], versions[4])
		Expect(t.runs()).To(Equal(versions[:5]))
		Expect(cluster.Pods(ctx, t.namespace, nil)).To(HaveLen(1), "max-builders")
	})

	DescribeTable("start in order at an idle pod", func(ctx context.Context, interrupt func(ctx context.Context) (resume func())) {
		packages, versions := t.withBuilder(ctx).lineUp(ctx, 12)
		Eventually(t.runs).Should(HaveLen(1))
		resume := interrupt(ctx)
		Expect(cluster.Delete(ctx, packages[0])).To(Succeed())
		t.open()
		t.awaitStopped(versions[0])
		resume()
		awaitVersion(ctx, packages[11], versions[11])
		Expect(t.runs()).To(Equal(versions))
	},
		Entry("under a new leader", func(ctx context.Context) func() {
			killManager()
			return func() { useDefaultManager(ctx) }
		}),
		Entry("once storage is back", func(ctx context.Context) func() {
			proxy.answer(anyRequest, refuse)
			awaitInstall(ctx, kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.StorageUnavailableReason))
			return proxy.mend
		}),
	)

	It("go to the new pod of an upgraded operator, while the old pod finishes its build", func(ctx context.Context) {
		endless := t.withBuilder(ctx).building(ctx, "endless")
		old := cluster.ReadyPod(ctx, t.namespace, nil)
		useManager(ctx, variables{"RELATED_IMAGE_OPERATOR": "example.com/operator:next"})
		Expect(history(ctx, t.built(ctx, "next"), succeeded)[0].Status.Pod).NotTo(HaveSuffix(old.Name))
		stays(ctx, old, Satisfy(func(pod *corev1.Pod) bool { return workload.IsDetached(pod) }))
		t.open()
		awaitVersion(ctx, endless, "endless")
		awaitGone(ctx, old)
		Expect(t.runs()).To(HaveExactElements("endless", "next"))
	})
})
