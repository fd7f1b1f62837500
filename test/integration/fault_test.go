package integration_test

import (
	"context"
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("Faults", func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) { t = readyTenant(ctx) })

	It("a manager that is killed leaves its builds to the next, and each command runs once", func(ctx context.Context) {
		other := newTenant(ctx).withBuilder(ctx)
		lasting, endsMeanwhile, deleted := t.building(ctx, "v1"), other.building(ctx, "v1"), t.building(ctx, "unwanted")
		killManager()
		other.open()
		other.awaitStopped("v1")
		Expect(cluster.Delete(ctx, deleted)).To(Succeed())

		useDefaultManager(ctx)
		awaitVersion(ctx, endsMeanwhile, "v1")
		t.awaitStopped("unwanted")
		t.open()
		awaitVersion(ctx, lasting, "v1")
		Expect(t.runs()).To(ConsistOf("v1", "unwanted"))
		Expect(other.runs()).To(ConsistOf("v1"))
		history(ctx, lasting, succeeded)
	})

	It("a manager that is killed during an upload leaves the archive to the next", func(ctx context.Context) {
		before := proxy.uploads.Load()
		proxy.answer(isUpload, neverAnswer)
		pkg := t.create(ctx, t.source("v1"))
		Eventually(proxy.uploads.Load).Should(BeNumerically(">", before))
		killManager()
		proxy.mend()
		useDefaultManager(ctx)
		awaitVersion(ctx, pkg, "v1")
		Expect(t.runs()).To(HaveLen(1))
	})

	It("retries and uploads end at their limits, and say so", func(ctx context.Context) {
		useManager(ctx, variables{"BUILDERMGR_MAX_RETRIES": "1", "BUILDERMGR_UPLOAD_TIMEOUT": "1s"})
		proxy.answer(isUpload, refuse)
		unfetched, unstored := t.createFrom(ctx, fissionv1.URLArchive(serve(refuse), "")), t.create(ctx, t.source("v1"))
		await(ctx, unfetched, kit.HaveFailed(protocol.SourceUnreachable, "2 attempts", "503"))
		await(ctx, unstored, kit.HaveFailed(v1alpha1.StorageUnavailableReason, "BUILDERMGR_UPLOAD_TIMEOUT"))
		Expect(t.runs()).To(HaveLen(1))
	})

	It("a build whose pod is killed is tried again", func(ctx context.Context) {
		pkg := t.building(ctx, "v1")
		Expect(cluster.Delete(ctx, cluster.ReadyPod(ctx, t.namespace, nil))).To(Succeed())
		Eventually(t.runs).Should(HaveLen(2))
		t.open()
		awaitVersion(ctx, pkg, "v1")
		Expect(history(ctx, pkg, failed, succeeded)[0].Status.Reason).To(Equal(v1alpha1.BuilderLostReason))
	})

	DescribeTable("an upload is tried again without a second build, and the error is shown",
		func(ctx context.Context, fault http.HandlerFunc, text string) {
			proxy.answer(isUpload, fault)
			pkg := t.create(ctx, t.source("v1"))
			await(ctx, pkg, haveStatus(fissionv1.BuildStatusRunning),
				kit.HaveCondition(v1alpha1.BuildCondition, metav1.ConditionUnknown, v1alpha1.StorageUnavailableReason, text))
			proxy.mend()
			awaitVersion(ctx, pkg, "v1")
			Expect(t.runs()).To(HaveLen(1))
		},
		Entry("when storage refuses", http.HandlerFunc(refuse), "closed for repairs"),
		Entry("when storage accepts and never answers", onlyOnce(neverAnswer), "30s"),
	)

	It("while storage is away, the BuilderManager says so and new builds wait", func(ctx context.Context) {
		proxy.answer(anyRequest, refuse)
		awaitInstall(ctx, kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.StorageUnavailableReason, "503"))
		pkg := t.create(ctx, t.source("v1"))
		await(ctx, pkg, kit.WaitFor(v1alpha1.StorageNotReadyReason))
		proxy.mend()
		awaitVersion(ctx, pkg, "v1")
	})

	It("an archive past storage's cap gets one attempt, and the size, cap and setting are named", func(ctx context.Context) {
		before := proxy.uploads.Load()
		pkg := t.create(ctx, t.source("v1", "head -c 3145728 /dev/urandom >noise"))
		await(ctx, pkg, kit.HaveFailed(v1alpha1.ArchiveTooLargeReason, "3.0 MiB", "1.0 MiB", storage.MaxSizeVariable))
		Expect(t.runs()).To(HaveLen(1))
		Expect(proxy.uploads.Load() - before).To(BeEquivalentTo(1))
	})

	It("ten slow builds in one Environment do not hold up a quick one in another", func(ctx context.Context) {
		other := newTenant(ctx).withBuilder(ctx)
		var slow []*fissionv1.Package
		for i := range 10 {
			slow = append(slow, t.create(ctx, t.gated(fmt.Sprint("slow", i))))
		}
		Eventually(t.runs).Should(HaveLen(4), "all but one of the five slots")
		other.built(ctx, "quick")
		Expect(t.runs()).To(HaveLen(4))
		t.open()
		for i, pkg := range slow {
			awaitVersion(ctx, pkg, fmt.Sprint("slow", i))
		}
		Expect(t.runs()).To(HaveLen(10))
	})
})
