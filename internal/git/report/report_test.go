package report_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/git/report"
	"github.com/buildermgr/builder-manager/test/gittest"
)

func TestReport(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Commit statuses")
}

func newSource(url string, settings v1alpha1.CommitStatus) *v1alpha1.GitSource {
	settings.SecretRef.Name = "status"
	return &v1alpha1.GitSource{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "app"},
		Spec:       v1alpha1.GitSourceSpec{Repository: v1alpha1.GitRepository{URL: url, Branch: "main"}, CommitStatus: &settings},
	}
}

var _ = DescribeTable("The request", func(url string, settings v1alpha1.CommitStatus, wantAddress, wantBody string) {
	failed := report.Status{Commit: "abc", State: report.Failure, Description: "Why"}
	address, content, err := report.Request(newSource(url, settings), gittest.Must(gitremote.ParseURL(url)), failed)
	Expect(err).NotTo(HaveOccurred())
	Expect(address).To(Equal(wantAddress))
	Expect(json.Marshal(content)).To(MatchJSON(wantBody))
},
	Entry("to GitHub", "git@github.com:acme/app.git", v1alpha1.CommitStatus{}, "https://api.github.com/repos/acme/app/statuses/abc",
		`{"state": "failure", "description": "Why", "context": "buildermgr/team/app"}`),
	Entry("to a GitHub of one's own", "https://github.example.com/acme/app", v1alpha1.CommitStatus{Context: "build"},
		"https://github.example.com/api/v3/repos/acme/app/statuses/abc", `{"state": "failure", "description": "Why", "context": "build"}`),
	Entry("to GitLab", "https://gitlab.com/acme/group/app.git", v1alpha1.CommitStatus{},
		"https://gitlab.com/api/v4/projects/acme%2Fgroup%2Fapp/statuses/abc",
		`{"state": "failed", "description": "Why", "name": "buildermgr/team/app", "ref": "main"}`),
	Entry("to a GitLab below a path", "https://example.com/git/acme/app.git",
		v1alpha1.CommitStatus{Provider: "gitlab", APIURL: "https://example.com/git/api/v4/"},
		"https://example.com/git/api/v4/projects/acme%2Fapp/statuses/abc",
		`{"state": "failed", "description": "Why", "name": "buildermgr/team/app", "ref": "main"}`),
	Entry("to a Gitea below a path", "https://example.com:3000/git/acme/app.git", v1alpha1.CommitStatus{Provider: "gitea"},
		"https://example.com:3000/git/api/v1/repos/acme/app/statuses/abc",
		`{"state": "failure", "description": "Why", "context": "buildermgr/team/app"}`),
)

var _ = DescribeTable("The rollout has its own context", func(url, field string) {
	status := report.Status{Stage: report.RolloutStage, Commit: "abc", State: report.Pending}
	_, content, err := report.Request(newSource(url, v1alpha1.CommitStatus{}), gittest.Must(gitremote.ParseURL(url)), status)
	Expect(err).NotTo(HaveOccurred())
	Expect(content).To(HaveField(field, "buildermgr/team/app/rollout"))
},
	Entry("on GitHub", "https://github.com/acme/app", "Context"),
	Entry("on GitLab", "https://gitlab.com/acme/app", "Name"),
)

var _ = Describe("A Reporter", func() {
	var (
		server   *gittest.Server
		source   *v1alpha1.GitSource
		secret   *corev1.Secret
		reporter *report.Reporter
		received chan string
	)
	accept := gittest.Front(func(w http.ResponseWriter, r *http.Request) bool {
		var sent struct{ State string }
		if r.Header.Get("Authorization") != "Bearer the-token" || json.NewDecoder(r.Body).Decode(&sent) != nil ||
			!strings.HasPrefix(r.RequestURI, "/api/v4/projects/acme%2Fapp/statuses/") {
			w.WriteHeader(http.StatusNotFound)
			return true
		}
		received <- path.Base(r.URL.Path) + " " + sent.State
		w.WriteHeader(http.StatusCreated)
		return true
	})
	restart := func() {
		reporter = &report.Reporter{
			Client: gitremote.Client{Hosts: gittest.Loopback()}, Changed: func(types.NamespacedName) {},
			Secrets: follow.Secrets{Live: fake.NewClientBuilder().WithObjects(secret).Build(), HoldsKey: func(string) bool { return false }},
		}
	}
	// passes is what the reconciler does each time that it is woken.
	passes := func(ctx context.Context, commit string, state report.State, origin string) AsyncAssertion {
		return Eventually(reporter.Report).WithArguments(ctx, source, report.Status{Commit: commit, State: state}, origin)
	}
	send := func(ctx context.Context, commit string, state report.State, origin string) (got []string) {
		GinkgoHelper()
		passes(ctx, commit, state, origin).Should(And(HaveField("Sent", commit+" "+string(state)), HaveField("Failure", BeZero())))
		for len(received) > 0 {
			got = append(got, <-received)
		}
		return got
	}
	BeforeEach(func() {
		server, received = gittest.ServeHTTP((*httptest.Server).StartTLS), make(chan string, 20)
		server.SetFront(accept)
		source = newSource(server.URL+"/acme/app.git", v1alpha1.CommitStatus{Provider: "gitlab"})
		secret = &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: "team", Name: "status", Annotations: map[string]string{v1alpha1.GitHostsAnnotation: "127.0.0.1"},
			},
			Data: map[string][]byte{"token": []byte("the-token\n"), "ca.crt": []byte(server.CA)},
		}
		restart()
	})

	It("sends each state once, and leaves no earlier commit pending", func(ctx context.Context) {
		Expect(send(ctx, "a", report.Pending, "files-1")).To(Equal([]string{"a running"}))
		Expect(send(ctx, "b", report.Pending, "files-2")).To(Equal([]string{"a canceled", "b running"}))
		Expect(send(ctx, "c", report.Pending, "files-2")).To(Equal([]string{"c running"}))
		Expect(send(ctx, "c", report.Failure, "files-2")).To(Equal([]string{"b failed", "c failed"}))
		Expect(send(ctx, "c", report.Failure, "files-2")).To(BeEmpty())
	})

	It("goes on after a restart from what the status says was sent", func(ctx context.Context) {
		source.Status.Reported, source.Status.Source.Origin = "a pending", "files-1"
		Expect(send(ctx, "a", report.Pending, "files-1")).To(BeEmpty())
		Expect(send(ctx, "b", report.Success, "files-2")).To(Equal([]string{"a canceled", "b success"}))
	})

	It("restores the rollout's status separately from the build's", func(ctx context.Context) {
		source.Status.Reported = "b success"
		source.Status.ReportedRollout = v1alpha1.RolloutReport{Commit: "a", State: "pending", Archive: "archive-1"}
		latest := report.Status{Stage: report.RolloutStage, Commit: "b", State: report.Success}
		Eventually(reporter.Report).WithArguments(ctx, source, latest, "archive-2").
			Should(HaveField("RolloutReport()", v1alpha1.RolloutReport{Commit: "b", State: "success", Archive: "archive-2"}))
		Expect(send(ctx, "b", report.Success, "files")).To(Equal([]string{"a canceled", "b success"}))
	})

	It("returns before the server has answered", func(ctx context.Context) {
		returned := make(chan struct{})
		server.SetFront(func(w http.ResponseWriter, r *http.Request) bool { <-returned; return accept(w, r) })
		view := reporter.Report(ctx, source, report.Status{Commit: "a", State: report.Pending}, "files")
		close(returned)
		Expect(view).To(BeZero())
		Expect(send(ctx, "a", report.Pending, "files")).To(Equal([]string{"a running"}))
	})

	It("says that the server is down, and sends only the result once it is back", func(ctx context.Context) {
		server.SetFront(gittest.Answer(http.StatusBadGateway, "Server", "proxy"))
		passes(ctx, "a", report.Pending, "files").Should(HaveField("Failure.Message", ContainSubstring("answered HTTP 502")))
		passes(ctx, "a", report.Success, "files").Should(HaveField("NextIn", Not(BeZero())))
		server.SetFront(accept)
		Expect(send(ctx, "a", report.Success, "files")).To(Equal([]string{"a success"}))
	})

	DescribeTable("names what is wrong", func(ctx context.Context, spoil func(), text string, requests int) {
		spoil()
		restart()
		passes(ctx, "a", report.Success, "files").
			Should(HaveField("Failure", And(HaveField("Reason", v1alpha1.ReportFailedReason), HaveField("Message", ContainSubstring(text)))))
		Expect(min(server.Authorized.Load(), 1)).To(BeEquivalentTo(requests))
	},
		Entry("with a token", func() { secret.Data["token"] = []byte("other") }, "HTTP 404. Check that the token may write", 1),
		Entry("with a Secret that has none", func() { delete(secret.Data, "token") }, "no key token", 0),
		Entry("with a Secret for another host", func() { secret.Annotations[v1alpha1.GitHostsAnnotation] = "example.com" }, "=127.0.0.1", 0),
		Entry("with a server of no known kind", func() { source.Spec.CommitStatus.Provider = "" }, "set spec.commitStatus.provider", 0),
		Entry("with an API that is not encrypted", func() { source.Spec.CommitStatus.APIURL = "http://" + server.Host }, "HTTP", 0),
	)
})
