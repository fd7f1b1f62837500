package hook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
)

func TestGitHook(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Git webhook")
}

// listed is a set of sources whose Secret's name is its token.
type listed struct {
	sources []v1alpha1.GitSource
	pushed  []string
}

func (l *listed) where(matches func(*v1alpha1.GitSource) bool) (found []Follower) {
	for _, source := range l.sources {
		if matches(&source) {
			found = append(found, Follower{
				Webhook: follow.WebhookOf(&source), Wants: func(ref string) bool { return follow.Wants(&source, ref) },
				Pushed: func(context.Context) error { l.pushed = append(l.pushed, source.Name); return nil },
			})
		}
	}
	return found
}

func (l *listed) Named(_ context.Context, key types.NamespacedName) ([]Follower, error) {
	return l.where(func(s *v1alpha1.GitSource) bool { return s.Name == key.Name }), nil
}

func (l *listed) Following(_ context.Context, identity string) ([]Follower, error) {
	return l.where(func(s *v1alpha1.GitSource) bool {
		address, _ := gitremote.ParseURL(s.Spec.Repository.URL)
		return address.Identity() == identity
	}), nil
}

func (*listed) WebhookToken(_ context.Context, webhook follow.Webhook) (string, error) {
	return webhook.Secret, nil
}

func sign(secret, body string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return hex.EncodeToString(mac.Sum(nil))
}

const (
	push       = `{"ref": "refs/heads/trunk", "repository": {"clone_url": "https://example.com/Org/app.git"}}`
	gitLabPush = `{"ref": "refs/heads/trunk", "repository": {"git_ssh_url": "git@example.com:org/app.git"}}`
	gitHub     = "X-Hub-Signature-256"
	gitLab     = "X-Gitlab-Token"
)

var formPush = "payload=" + url.QueryEscape(push)

var _ = DescribeTable("A delivery", func(ctx context.Context, path, body, header, value string, status int, pushed ...string) {
	source := func(name, secret string, repository v1alpha1.GitRepository) v1alpha1.GitSource {
		s := v1alpha1.GitSource{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: v1alpha1.GitSourceSpec{Repository: repository}}
		if s.Status.Branch = "trunk"; secret != "" {
			s.Spec.WebhookSecretRef = &v1alpha1.SecretReference{Name: secret}
		}
		return s
	}
	const address = "ssh://git@example.com:2222/org/app"
	cluster := &listed{sources: []v1alpha1.GitSource{
		source("trunk", "ours", v1alpha1.GitRepository{URL: address}),
		source("branch", "ours", v1alpha1.GitRepository{URL: address, Branch: "other"}),
		source("releases", "ours", v1alpha1.GitRepository{URL: address, SemVer: "1.x"}),
		source("mirror", "ours", v1alpha1.GitRepository{URL: "https://mirror.example.com/app"}),
		source("neighbor", "theirs", v1alpha1.GitRepository{URL: address}),
		source("secretless", "", v1alpha1.GitRepository{URL: address}),
	}}
	request, reply := httptest.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set(header, value)
	NewServer("", cluster, "admin").Handler.ServeHTTP(reply, request)
	Expect(reply).To(HaveHTTPStatus(status))
	Expect(cluster.pushed).To(ConsistOf(pushed))
},
	Entry("from GitHub", "/hook", push, gitHub, "sha256="+sign("ours", push), 200, "trunk"),
	Entry("from GitHub, as a form", "/hook/", formPush, gitHub, "sha256="+sign("ours", formPush), 200, "trunk"),
	Entry("from Gitea", "/hook", push, "X-Gitea-Signature", sign("theirs", push), 200, "neighbor"),
	Entry("from GitLab", "/hook", gitLabPush, gitLab, "ours", 200, "trunk"),
	Entry("of a tag", "/hook", strings.Replace(push, "heads/trunk", "tags/v1", 1), gitLab, "ours", 200, "releases"),
	Entry("of a ping", "/hook", strings.Replace(push, `"ref"`, `"zen"`, 1), gitLab, "ours", 200),
	Entry("signed by the admin", "/hook", push, gitHub, "sha256="+sign("admin", push), 200, "trunk", "neighbor", "secretless"),
	Entry("for one source", "/hook/default/mirror", push, gitLab, "ours", 200, "mirror"),
	Entry("for an absent source", "/hook/default/absent", push, gitLab, "ours", 401),
	Entry("unsigned", "/hook", push, gitLab, "", 401),
	Entry("signed with no secret", "/hook/default/secretless", push, gitHub, "sha256="+sign("", push), 401),
	Entry("altered", "/hook", push+" ", gitHub, "sha256="+sign("ours", push), 401),
	Entry("that is no JSON", "/hook", "<html>", gitLab, "ours", 400),
	Entry("past the limit", "/hook", push+strings.Repeat(" ", mostBodyBytes), gitLab, "ours", 413),
)

func FuzzDelivery(f *testing.F) {
	f.Add(push, "sha256=00")
	f.Add(formPush, "")
	f.Fuzz(func(t *testing.T, body, signature string) {
		d, err := readDelivery(http.Header{gitHub: {signature}}, []byte(body))
		if err == nil && d.signedBy("secret") != strings.EqualFold(strings.TrimPrefix(signature, "sha256="), sign("secret", body)) {
			t.Fatalf("the signature %q is misjudged", signature)
		}
	})
}
