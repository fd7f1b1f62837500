package integration_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/transfer"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The transfer gateway", func() {
	const token = "the token"
	var t *tenant
	BeforeEach(func(ctx context.Context) { t = readyTenant(ctx) })
	issue := func(ctx context.Context, namespace string, spec v1alpha1.ArchiveTransferSpec) v1alpha1.ArchiveTransferStatus {
		spec.TokenSHA256 = transfer.Digest(token)
		ticket := &v1alpha1.ArchiveTransfer{ObjectMeta: named(namespace, "ticket"), Spec: spec}
		cluster.MustCreate(ctx, ticket)
		await(ctx, ticket, HaveField("Status", Not(BeZero())))
		return ticket.Status
	}
	present := func(ctx context.Context, status v1alpha1.ArchiveTransferStatus, token, body string) string {
		_, route, _ := strings.Cut(status.Path, "/proxy")
		request := must(http.NewRequestWithContext(ctx, http.MethodPut, manager.TransferURL+route, strings.NewReader(body)))
		request.Header.Set(transfer.TokenHeader, token)
		response, err := http.DefaultClient.Do(request)
		Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		return fmt.Sprintf("%d %s", response.StatusCode, must(io.ReadAll(response.Body)))
	}

	It("stores one archive for the holder of the token, in the ticket's namespace", func(ctx context.Context) {
		ticket := issue(ctx, t.namespace, v1alpha1.ArchiveTransferSpec{UploadBytes: 4})
		Expect(present(ctx, ticket, "another", "data")).To(HavePrefix("403 "))
		Expect(present(ctx, ticket, token, "data")).
			To(And(HavePrefix("200 "), ContainSubstring(t.namespace), ContainSubstring(checksum([]byte("data")))))
		Expect(present(ctx, ticket, token, "data")).To(HavePrefix("403 "))
	})

	It("opens the proxy to a transfer's user only while it is open, even if it goes while no manager runs", func(ctx context.Context) {
		mayProxy := func() bool {
			review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
				User: t.namespace, Groups: []string{"system:authenticated"}, ResourceAttributes: &authorizationv1.ResourceAttributes{
					Namespace: embedded.Namespace, Verb: "update", Resource: "services", Subresource: "proxy", Name: "builder-manager-transfer",
				},
			}}
			cluster.MustCreate(ctx, review)
			return review.Status.Allowed
		}
		spec := v1alpha1.ArchiveTransferSpec{UploadBytes: 4, User: t.namespace}
		Expect(mayProxy()).To(BeFalse())
		ticket := issue(ctx, t.namespace, spec)
		Eventually(mayProxy).Should(BeTrue())
		Expect(present(ctx, ticket, token, "data")).To(HavePrefix("200 "))
		Eventually(mayProxy).Should(BeFalse())

		issue(ctx, t.namespace, spec)
		Eventually(mayProxy).Should(BeTrue())
		stopManager(ctx)
		Expect(cluster.Delete(ctx, &v1alpha1.ArchiveTransfer{ObjectMeta: named(t.namespace, "ticket")})).To(Succeed())
		useDefaultManager(ctx)
		Eventually(mayProxy).Should(BeFalse())
	})

	It("takes no more than was declared, and refuses a size past the limit before a byte is sent", func(ctx context.Context) {
		ticket := issue(ctx, t.namespace, v1alpha1.ArchiveTransferSpec{UploadBytes: 3})
		Expect(present(ctx, ticket, token, "data")).To(HavePrefix("422 the upload does not have the 3 bytes"))
		Expect(issue(ctx, t.namespace, v1alpha1.ArchiveTransferSpec{UploadBytes: 1 << 40})).
			To(And(HaveField("Path", BeEmpty()), HaveField("Refusal", ContainSubstring("BUILDERMGR_MAX_ARCHIVE_SIZE"))))
	})

	It("gives no other namespace's archive to a Package that points at it", func(ctx context.Context) {
		built, stranger := t.built(ctx, "v1"), newTenant(ctx)
		pointing := stranger.draft(nil)
		pointing.Spec.Source, pointing.Spec.Deployment = fissionv1.Archive{}, built.Spec.Deployment
		cluster.MustCreate(ctx, pointing)
		await(ctx, pointing, kit.HaveLostArchive(), kit.HaveCondition(fissionv1.ReadyCondition, "False", v1alpha1.ArchiveLostReason, "promote"))
		Expect(present(ctx, issue(ctx, t.namespace, v1alpha1.ArchiveTransferSpec{DownloadPackage: built.Name}), token, "")).
			To(HavePrefix("200 PK"))
		Expect(present(ctx, issue(ctx, stranger.namespace, v1alpha1.ArchiveTransferSpec{DownloadPackage: pointing.Name}), token, "")).
			To(HavePrefix("422 "))
	})

	It("gives the archive that a Package has now, though the manager's watch has yet to tell of it", func(ctx context.Context) {
		holdWatch := useManagerWithSlowWatch(ctx, "packages")
		pkg := t.built(ctx, "v1")
		holdWatch()
		setDeployment(ctx, pkg, store.Put(ctx, t.namespace, []byte("newer")))
		Expect(present(ctx, issue(ctx, t.namespace, v1alpha1.ArchiveTransferSpec{DownloadPackage: pkg.Name}), token, "")).To(Equal("200 newer"))
	})
})
