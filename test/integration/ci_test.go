package integration_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("A pipeline", Label("git", "plugin"), func() {
	var (
		t      *tenant
		user   editor
		server *gittest.Server
		repo   gittest.Repo
		source *v1alpha1.GitSource
		pkg    *fissionv1.Package
	)
	commit := func(files kit.Files) string {
		GinkgoHelper()
		inFolder := gittest.Files{}
		for name, content := range files {
			inFolder["app/"+name] = content
		}
		return repo.Commit(inFolder)
	}
	waitFor := func(ctx context.Context, code int, commit string) result {
		GinkgoHelper()
		return user.result(ctx, code, "wait", "hello", "--commit", commit)
	}
	BeforeEach(func(ctx context.Context) {
		useManager(ctx, variables{"BUILDERMGR_ALLOWED_HOSTS": "127.0.0.1"})
		t, server = newTenant(ctx).withBuilder(ctx), gittest.ServeHTTP((*httptest.Server).Start)
		user, repo, pkg = t.newEditor(ctx), server.Repo("team/mono"), &fissionv1.Package{ObjectMeta: named(t.namespace, "hello")}
		source = &v1alpha1.GitSource{ObjectMeta: named(t.namespace, "hello"), Spec: v1alpha1.GitSourceSpec{
			Environment: t.env.Name, Interval: "24h", Repository: v1alpha1.GitRepository{URL: server.URL + "/team/mono", Path: "app"},
		}}
	})

	It("gets the result of its own commit's files, whatever came after", func(ctx context.Context) {
		const built, failed = fissionv1.BuildSucceededReason, "CommandFailed"
		good := commit(t.source("v1"))
		cluster.MustCreate(ctx, source)
		Expect(waitFor(ctx, 0, good[:7])).To(Equal(result{State: "Succeeded", Reason: built, Commit: good, ServingCommit: good, ServingBuild: 1}))

		broken := commit(t.source("v2", "exit 1"))
		cluster.Annotate(ctx, source, v1alpha1.CheckNowAnnotation, "now")
		Expect(user.result(ctx, 1, "wait", "hello")).
			To(Equal(result{State: "Failed", Reason: failed, Commit: broken, ServingCommit: good, ServingBuild: 1}))
		Expect(user.says(ctx, 0, "why", "hello")).To(MatchRegexp(`That is commit %.12s\. .* in place, of commit %.12s`, broken, good))
		await(ctx, source, HaveField("Status.Commit", broken), HaveField("Status.Archive.Commit", good))

		elsewhere := repo.Commit(gittest.Files{"README.md": "changes nothing under the path"})
		Expect(waitFor(ctx, 1, elsewhere)).To(And(HaveField("Reason", failed), HaveField("Commit", elsewhere), HaveField("OvertakenBy", "")))

		skipped, tip := commit(t.source("v3")), commit(t.source("v4"))
		Expect(waitFor(ctx, 5, skipped)).To(And(HaveField("State", "Overtaken"), HaveField("OvertakenBy", tip)))
		waitFor(ctx, 0, tip)
		awaitVersion(ctx, pkg, "v4")
		history(ctx, pkg, succeeded, "Failed", succeeded)
		Expect(waitFor(ctx, 1, elsewhere)).To(And(HaveField("Reason", failed), HaveField("OvertakenBy", tip)))
		Expect(user.says(ctx, 0, "wait", "hello", "--commit", good, "-o", "json")).To(ContainSubstring(`"build": 1,`))
		Expect(user.says(ctx, 0, "wait", "hello", "--commit", good)).To(ContainSubstring("has been overtaken by " + tip[:12]))
		Expect(waitFor(ctx, 1, strings.Repeat("0", 40)).Reason).To(Equal(v1alpha1.CommitNotFoundReason))
		Expect(user.says(ctx, 2, "wait", "hello", "--commit", "")).To(ContainSubstring("7 to 40 digits"))
		Expect(t.runs()).To(HaveExactElements("v1", "v2", "v4"))
	})

	It("is told why a GitSource has no Package", func(ctx context.Context) {
		repo.Commit(gittest.Files{"other/file": ""})
		cluster.MustCreate(ctx, source)
		Expect(user.result(ctx, 1, "wait", "hello").Reason).To(Equal(v1alpha1.PathNotFoundReason))
		Expect(user.says(ctx, 0, "why", "gitsource/hello")).To(ContainSubstring("cannot be built (PathNotFound)"))
		Expect(user.says(ctx, 1, "doctor")).To(MatchRegexp(`problem +GitSource \S+/hello: PathNotFound`))
	})

	It("builds a pull request's ref with an included folder, and knows its commit", func(ctx context.Context) {
		commit(t.source("v1", `echo "$BUILDERMGR_PACKAGE $BUILDERMGR_REF $BUILDERMGR_COMMIT $(cat ../lib/shared)" >made`))
		propose := func(files gittest.Files) string {
			repo.Git("checkout", "--quiet", "--detach")
			proposed := repo.Commit(files)
			repo.Git("update-ref", "refs/pull/1/head", proposed)
			return proposed
		}
		made := func(proposed string) string {
			GinkgoHelper()
			waitFor(ctx, 0, proposed)
			Expect(cluster.Refresh(ctx, pkg)).To(Succeed())
			return kit.Unzip(store.Deployed(ctx, pkg))["made"]
		}
		first := propose(gittest.Files{"lib/shared": "one"})
		source.Spec.Repository.Ref, source.Spec.Repository.Include = "refs/pull/1/head", []string{"lib"}
		cluster.MustCreate(ctx, source)
		Expect(made(first)).To(Equal("hello refs/pull/1/head " + first + " one\n"))
		Expect(made(propose(gittest.Files{"docs/page": ""}))).To(ContainSubstring(first))
		second := propose(gittest.Files{"lib/shared": "two"})
		Expect(made(second)).To(HaveSuffix(second + " two\n"))
		Expect(t.runs()).To(HaveLen(2))
	})

	It("is not held up by a server that never answers a commit status", func(ctx context.Context) {
		asked, release := make(chan struct{}, 100), make(chan struct{})
		defer close(release)
		server.SetFront(func(_ http.ResponseWriter, request *http.Request) bool {
			isStatus := strings.Contains(request.URL.Path, "/statuses/")
			if isStatus {
				asked <- struct{}{}
				<-release
			}
			return isStatus
		})
		secret := &corev1.Secret{ObjectMeta: named(t.namespace, "status"), StringData: map[string]string{"token": "token"}}
		source.Spec.Repository.InsecureAllowHTTPCredentials = true
		source.Spec.CommitStatus = &v1alpha1.CommitStatus{SecretRef: v1alpha1.SecretReference{Name: secret.Name}, Provider: "gitea"}
		commit(t.source("v1"))
		cluster.MustCreate(ctx, kit.Annotated(secret, v1alpha1.GitHostsAnnotation, "127.0.0.1"), source)
		Eventually(asked).Should(Receive())
		waitFor(ctx, 0, commit(t.source("v2")))
		Expect(cluster.Current(ctx, source)()).To(HaveField("Status.Reported", BeEmpty()))
	})

	It("rolls back by an annotation on the GitSource, until the next push", func(ctx context.Context) {
		first := commit(t.source("v1"))
		cluster.MustCreate(ctx, source)
		waitFor(ctx, 0, first)
		waitFor(ctx, 0, commit(t.source("v2")))
		cluster.Annotate(ctx, source, v1alpha1.RollbackAnnotation, "1")
		await(ctx, source, HaveField("Status.Archive.Commit", first),
			kit.HaveCondition(v1alpha1.ReadyCondition, "True", v1alpha1.EarlierArchiveReason, first[:12]))
		awaitVersion(ctx, pkg, "v1")
		Expect(waitFor(ctx, 0, commit(t.source("v3"))).RolledBack).To(BeFalse())
		awaitVersion(ctx, pkg, "v3")
	})
})
