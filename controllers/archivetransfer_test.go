package controllers_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/install/transfer"
)

func (w *world) transfers() *controllers.ArchiveTransferReconciler {
	return &controllers.ArchiveTransferReconciler{
		Client: w.api, Config: w.config, Gateway: &transfer.Gateway{Platform: w.platform, MaxBytes: 10},
		Admission: &transfer.Admission{Client: w.api, Live: w.api, Namespace: w.config.Namespace},
	}
}

var _ = DescribeTable("The ArchiveTransfer reconciler",
	func(ctx context.Context, bytes int64, age time.Duration, write string, status OmegaMatcher) {
		w := newWorld(ctx)
		r := w.transfers()
		ticket := &v1alpha1.ArchiveTransfer{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "upload", CreationTimestamp: metav1.NewTime(time.Now().Add(-age))},
			Spec:       v1alpha1.ArchiveTransferSpec{UploadBytes: bytes},
		}
		w.create(ctx, ticket)
		Expect(w.pass(ctx, r, ticket)).To(Equal([]string{write}))
		Expect(ticket.Status).To(status)
		Expect(w.pass(ctx, r, ticket)).To(BeEmpty())
	},
	Entry("shows the way", int64(10), time.Second, "status ArchiveTransfer", HaveField("Path", HaveSuffix("/team/upload"))),
	Entry("refuses too much", int64(11), time.Second, "status ArchiveTransfer", HaveField("Refusal", ContainSubstring("MAX_ARCHIVE_SIZE"))),
	Entry("removes what was never used", int64(10), transfer.Lifetime, "delete ArchiveTransfer", BeZero()),
)

var _ = Describe("The user of an ArchiveTransfer", func() {
	var w *world
	BeforeEach(func(ctx context.Context) { w = newWorld(ctx) })
	open := func(ctx context.Context, namespace, user string) *v1alpha1.ArchiveTransfer {
		ticket := &v1alpha1.ArchiveTransfer{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "plugin-"},
			Spec:       v1alpha1.ArchiveTransferSpec{UploadBytes: 1, User: user},
		}
		w.create(ctx, ticket)
		return ticket
	}
	beLeftOut := func(why string) OmegaMatcher {
		return And(HaveField("Path", Not(BeEmpty())), HaveField("NotAdmitted", ContainSubstring(why)))
	}

	It("is bound before the path is given, and until the last of their transfers has gone", func(ctx context.Context) {
		first, second := open(ctx, namespace, "developer"), open(ctx, "other", "developer")
		w.refusals["create RoleBinding"] = errConflict
		Expect(w.pass(ctx, w.transfers(), first)).To(BeEmpty())
		clear(w.refusals)
		Expect(w.pass(ctx, w.transfers(), first)).To(Equal([]string{"create RoleBinding", "status ArchiveTransfer"}))
		Expect(w.pass(ctx, w.transfers(), first)).To(BeEmpty())
		Expect(w.Delete(ctx, first)).To(Succeed())
		Expect(w.pass(ctx, w.transfers(), first)).To(BeEmpty())
		Expect(w.Delete(ctx, second)).To(Succeed())
		Expect(w.pass(ctx, w.transfers(), second)).To(Equal([]string{"delete RoleBinding"}))
	})

	It("is never the anonymous one", func(ctx context.Context) {
		ticket := open(ctx, namespace, "system:anonymous")
		Expect(w.pass(ctx, w.transfers(), ticket)).To(Equal([]string{"status ArchiveTransfer"}))
		Expect(ticket.Status).To(beLeftOut("anonymous"))
	})

	It("gets the path and the reason where a policy refuses the RoleBinding", func(ctx context.Context) {
		ticket := open(ctx, namespace, "developer")
		w.refusals["create RoleBinding"] = errRefused
		w.pass(ctx, w.transfers(), ticket)
		Expect(ticket.Status).To(beLeftOut("a webhook says no"))
	})

	It("is left out by a crowd in the same namespace only", func(ctx context.Context) {
		for i := range transfer.UsersPerNamespace {
			w.pass(ctx, w.transfers(), open(ctx, namespace, fmt.Sprint("user-", i)))
		}
		late, elsewhere := open(ctx, namespace, "late"), open(ctx, "other", "elsewhere")
		w.pass(ctx, w.transfers(), late)
		w.pass(ctx, w.transfers(), elsewhere)
		Expect(late.Status).To(beLeftOut("other users"))
		Expect(elsewhere.Status).To(And(HaveField("Path", Not(BeEmpty())), HaveField("NotAdmitted", BeEmpty())))
	})
})
