package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/transfer"
)

var errNoAnswer = errors.New("the operator does not answer: see kubectl buildermgr doctor")

func (a *app) upload(ctx context.Context, pkg string, source *packed) (archive fissionv1.Archive, err error) {
	bar := a.progress("Uploading", source.size)
	defer func() { _ = bar.Finish() }()
	reply, err := a.transfer(ctx, v1alpha1.ArchiveTransferSpec{UploadBytes: source.size, UploadPackage: pkg}, func() io.Reader {
		bar.Reset()
		return io.TeeReader(source.open(), bar)
	})
	if err != nil {
		return archive, fmt.Errorf("uploading: %w", err)
	}
	defer reply.Close()
	if err := json.NewDecoder(reply).Decode(&archive); err != nil || archive.Checksum.Sum != source.sum {
		return archive, errors.Join(errors.New("the archive did not arrive as it was sent"), err)
	}
	return archive, nil
}

// transfer makes one request to the operator's gateway. body is nil for a download.
func (c *cluster) transfer(ctx context.Context, spec v1alpha1.ArchiveTransferSpec, body func() io.Reader) (io.ReadCloser, error) {
	const tries = 30 // of which each has one chance in the number of replicas
	token := rand.Text()
	spec.TokenSHA256, spec.User = transfer.Digest(token), c.userName(ctx)
	ticket := &v1alpha1.ArchiveTransfer{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, GenerateName: "plugin-"}, Spec: spec}
	if err := c.api.Create(ctx, ticket, fieldOwner); err != nil {
		return nil, explainMissingKind(err)
	}
	defer func() { _ = c.api.Delete(context.WithoutCancel(ctx), ticket) }() // the operator has, if it was used
	if err := c.awaitPath(ctx, ticket); err != nil {
		return nil, err
	}
	for try := 1; ; try++ {
		response, err := c.send(ctx, ticket, token, body)
		if err != nil {
			return nil, err
		}
		if response.StatusCode == http.StatusOK {
			return response.Body, nil
		}
		text, _ := io.ReadAll(io.LimitReader(response.Body, 2048))
		_ = response.Body.Close()
		var status metav1.Status
		_ = json.Unmarshal(text, &status) // only the API server's own answers are JSON
		forbidden := status.Reason == metav1.StatusReasonForbidden
		// The proxy gives 503 when a replica that does not lead hangs up before its answer is read.
		passing := response.StatusCode == transfer.CodeNotLeading || response.StatusCode == http.StatusServiceUnavailable ||
			forbidden && spec.User != "" && ticket.Status.NotAdmitted == "" // the API server learns of a RoleBinding through a cache
		if try == tries || !passing {
			message := cmp.Or(status.Message, strings.TrimSpace(string(text)), response.Status)
			if forbidden && ticket.Status.NotAdmitted != "" {
				message += ". " + ticket.Status.NotAdmitted
			}
			return nil, errors.New(message)
		}
		time.Sleep(time.Duration(try) * 10 * time.Millisecond)
	}
}

// userName is empty if the cluster does not tell. A transfer then works for those who may use the proxy anyway.
func (c *cluster) userName(ctx context.Context) string {
	review := &authenticationv1.SelfSubjectReview{}
	if c.api.Create(ctx, review) != nil {
		return ""
	}
	return review.Status.UserInfo.Username
}

// probe asks whether a transfer could be made, and makes none.
func (c *cluster) probe(ctx context.Context, spec v1alpha1.ArchiveTransferSpec) error {
	spec.TokenSHA256 = transfer.Digest(rand.Text())
	ticket := &v1alpha1.ArchiveTransfer{ObjectMeta: metav1.ObjectMeta{Namespace: c.namespace, GenerateName: "plugin-"}, Spec: spec}
	if err := c.api.Create(ctx, ticket, fieldOwner); err != nil {
		return err
	}
	defer func() { _ = c.api.Delete(context.WithoutCancel(ctx), ticket) }() // or the operator does
	return c.awaitPath(ctx, ticket)
}

func (c *cluster) awaitPath(ctx context.Context, ticket *v1alpha1.ArchiveTransfer) error {
	const patience = 15 * time.Second
	for deadline := time.Now().Add(patience); ticket.Status.Path == ""; {
		if ticket.Status.Refusal != "" {
			return errors.New(ticket.Status.Refusal)
		}
		if time.Now().After(deadline) {
			return errNoAnswer
		}
		if err := errors.Join(c.awaitChange(ctx, ticket, time.Until(deadline)),
			c.api.Get(ctx, client.ObjectKeyFromObject(ticket), ticket)); err != nil {
			return err
		}
	}
	// The request carries the user's credentials, so the status may choose nothing but the namespace.
	namespace, _, _ := strings.Cut(strings.TrimPrefix(ticket.Status.Path, "/api/v1/namespaces/"), "/")
	if ticket.Status.Path != transfer.Path(namespace, client.ObjectKeyFromObject(ticket)) || len(validation.IsDNS1123Label(namespace)) > 0 {
		return fmt.Errorf("the transfer has the unexpected path %q", ticket.Status.Path)
	}
	return nil
}

func (c *cluster) send(ctx context.Context, ticket *v1alpha1.ArchiveTransfer, token string, body func() io.Reader) (*http.Response, error) {
	method, content := http.MethodGet, io.Reader(nil)
	if body != nil {
		method, content = http.MethodPut, body()
	}
	request, err := http.NewRequestWithContext(ctx, method, c.core.RESTClient().Get().AbsPath(ticket.Status.Path).URL().String(), content)
	if err != nil {
		return nil, err
	}
	request.ContentLength = ticket.Spec.UploadBytes
	request.Header.Set(transfer.TokenHeader, token)
	return c.web.Do(request)
}
