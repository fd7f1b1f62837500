//go:build e2e

package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

// statusOf gives what Gitea shows on a commit, as "CONTEXT STATE".
func (r giteaRepo) statusOf(ctx context.Context, commit string) (shown []string) {
	GinkgoHelper()
	address := "https://" + r.server.forwarded + "/api/v1/repos" + strings.TrimSuffix(r.path, ".git") + "/commits/" + commit + "/status"
	request := gittest.Must(http.NewRequestWithContext(ctx, http.MethodGet, address, nil))
	request.SetBasicAuth(giteaUser, giteaPassword)
	response, err := r.server.client.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	var combined struct {
		Statuses []struct{ Context, Status string }
	}
	Expect(json.NewDecoder(response.Body).Decode(&combined)).To(Succeed())
	for _, status := range combined.Statuses {
		shown = append(shown, status.Context+" "+status.Status)
	}
	return shown
}

var _ = Describe("A team's week", Label("git", "plugin", "manual"), Ordered, func() {
	// The log is longer than a Package holds.
	const script = "set -e\nseq 30000\necho \"the token is $NPM_TOKEN\"\nseq 30000\n. ./check.sh\ncp ../lib/shared .\n" + kit.CopyScript
	var (
		w                   = &gitWorld{}
		repo                giteaRepo
		team                *terminal
		staging, production string
		pkg, promoted       *fissionv1.Package
		monday, broken      string
		mondaysArchive      fissionv1.Archive
	)
	expectStatus := func(ctx context.Context, commit, state string) {
		GinkgoHelper()
		Eventually(repo.statusOf).WithArguments(ctx, commit).Should(ConsistOf("buildermgr/" + staging + "/hello " + state))
	}
	release := func(ctx context.Context, commit string) string {
		GinkgoHelper()
		team.Env = append(team.Env, "COMMIT="+commit)
		return team.Follow(ctx, "docs/ci.md", "--commit")
	}
	serving := func(ctx context.Context, pkg *fissionv1.Package) kit.Files {
		GinkgoHelper()
		Expect(cluster.Refresh(ctx, pkg)).To(Succeed())
		return deployedFiles(ctx, pkg)
	}
	// logs keeps the long output out of the suite's own.
	logs := func(ctx context.Context, flags ...string) string {
		GinkgoHelper()
		args := append([]string{"logs", "hello", "--kubeconfig", team.kubeconfig()}, flags...)
		return kit.Run(ctx, team.Root+"/bin/kubectl-buildermgr", args...)
	}
	BeforeAll(func(ctx context.Context) {
		w.start(ctx)
		staging, production, repo = w.env.Namespace, cluster.NewNamespace(ctx, nil), w.newRepo(ctx, "functions", true)
		team = newTerminal(ctx, staging, "editor")
		pkg, promoted = &fissionv1.Package{ObjectMeta: objectIn(staging, "hello")}, &fissionv1.Package{ObjectMeta: objectIn(production, "hello")}
		npm := &corev1.Secret{ObjectMeta: objectIn(staging, "npm"), StringData: map[string]string{"NPM_TOKEN": "s3cret-value"}}
		npm.Labels = map[string]string{v1alpha1.BuildInputLabel: "true"}
		cluster.MustCreate(ctx, npm, &rbacv1.RoleBinding{
			ObjectMeta: objectIn(production, "team"), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "builder-manager-editor"},
			Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: staging, Name: "editor"}},
		})
		team.Replace = []string{
			"staging", staging, "production", production, "python", w.env.Name, "git-login", w.login(ctx).Name,
			"https://git.example.com/team/functions.git", repo.https(), "git.example.com", w.host,
			"  name: hello", "  name: hello\n  annotations: {" + v1alpha1.BuildEnvAnnotation + ": secret/npm}",
			"--from-literal", "--from-file ca.crt --from-literal",
		}
		var token struct{ SHA1 string }
		Expect(json.Unmarshal(w.post(ctx, "users/dev/tokens", `{"name": "ci", "scopes": ["write:repository"]}`), &token)).To(Succeed())
		admin := newTerminal(ctx, staging, "")
		admin.Replace, admin.Env = team.Replace, append(admin.Env, "TOKEN="+token.SHA1)
		admin.write("", kit.Files{"ca.crt": w.ca})
		admin.Follow(ctx, "docs/ci.md", "create secret")
	})

	It("pushes, sees the commit's status, and promotes the same bytes", func(ctx context.Context) {
		monday = repo.push(gittest.Files{"hello/build.sh": script, "hello/check.sh": "", "hello/main": "monday", "lib/shared": "one"})
		team.Follow(ctx, "docs/ci.md", "kind: GitSource")
		Expect(release(ctx, monday)).To(ContainSubstring("Built from commit %.12s", monday))
		expectStatus(ctx, monday, "success")
		Expect(serving(ctx, promoted)).To(And(HaveKeyWithValue("shared", "one"), Equal(serving(ctx, pkg))))
		mondaysArchive = pkg.Spec.Deployment
		Expect(promoted.Spec.Deployment).To(And(HaveField("Checksum", mondaysArchive.Checksum), HaveField("URL", ContainSubstring(production))))
		Expect(promoted.Annotations).To(HaveKeyWithValue(v1alpha1.PromotedFromAnnotation,
			fmt.Sprintf("%s/hello, build 1, commit %s, sha256:%s", staging, monday, mondaysArchive.Checksum.Sum)))
	})

	It("is told of a commit that does not build, while the good one serves", func(ctx context.Context) {
		broken = repo.push(gittest.Files{"hello/check.sh": "echo a test failed; exit 1"})
		Expect(team.output(ctx, 1, "wait", "gitsource/hello", "--commit", broken)).
			To(And(ContainSubstring("a test failed"), ContainSubstring("stays in place, of commit %.12s", monday)))
		expectStatus(ctx, broken, "failure")
		Expect(logs(ctx)).To(ContainSubstring("\n30000\nthe token is ***\n1\n"))
	})

	It("rolls back a commit that builds and is wrong", func(ctx context.Context) {
		wrong := repo.push(gittest.Files{"hello/check.sh": "", "hello/main": "wrong"})
		team.expect(ctx, 0, "wait", "hello", "--commit", wrong)
		awaitHistory(ctx, pkg, fissionv1.BuildSucceededReason, "CommandFailed", fissionv1.BuildSucceededReason)
		Expect(team.Follow(ctx, "docs/ci.md", "buildermgr history")).To(MatchRegexp(
			`(?s)%.12s +kept\n.*%.12s +-\n.*%.12s +serving\n.*Rolled back to the archive of build 1`, monday, broken, wrong))
		Expect(serving(ctx, pkg)).To(HaveKeyWithValue("main", "monday"))
		Expect(pkg.Spec.Deployment).To(Equal(mondaysArchive))
	})

	It("releases a fix in the shared folder", func(ctx context.Context) {
		fix := repo.push(gittest.Files{"lib/shared": "fixed"})
		Expect(release(ctx, fix)).To(And(ContainSubstring("Built from commit %.12s", fix), Not(ContainSubstring("Rolled back"))))
		expectStatus(ctx, fix, "success")
		Expect(serving(ctx, promoted)).To(HaveKeyWithValue("shared", "fixed"))
	})

	It("rolls production back to its earlier promotion", func(ctx context.Context) {
		Expect(team.Follow(ctx, "docs/ci.md", "rollback hello -n production")).To(ContainSubstring("promotion 1, of commit %.12s", monday))
		Expect(serving(ctx, promoted)).To(HaveKeyWithValue("main", "monday"))
	})

	It("reads the whole log of the earlier failure, whose pod is gone", func(ctx context.Context) {
		var numbers strings.Builder
		for i := range 30000 {
			fmt.Fprintln(&numbers, i+1)
		}
		whole := numbers.String() + "the token is ***\n" + numbers.String() + "a test failed\n"
		Expect(strings.HasSuffix(team.Follow(ctx, "docs/ci.md", "buildermgr logs"), whole)).To(BeTrue(), "the log is not whole")
		var stored struct{ Log string }
		Expect(json.Unmarshal([]byte(logs(ctx, "--build", "2", "-o", "json")), &stored)).To(Succeed())
		Expect(strings.HasSuffix(stored.Log, whole)).To(BeTrue(), "the log in JSON is not whole")
		Expect(logs(ctx, "--build", "2", "--kubeconfig", newTerminal(ctx, staging, "viewer").kubeconfig())).
			To(And(ContainSubstring("a test failed"), ContainSubstring("only a part of the log")))
	})

	It("promotes Monday's build with another context's login, and goes back to it by annotation", func(ctx context.Context) {
		far := &fissionv1.Package{ObjectMeta: objectIn(cluster.NewNamespace(ctx, nil), "hello")}
		team.addContext("live", newTerminal(ctx, far.Namespace, "editor"))
		Expect(team.output(ctx, 4, "promote", "hello", "--to", far.Namespace)).To(ContainSubstring("forbidden"))
		Expect(team.output(ctx, 2, "promote", "hello", "--to", staging)).To(ContainSubstring("Choose another --name"))
		team.Replace = append([]string{"production", far.Namespace}, team.Replace...)
		team.Follow(ctx, "docs/ci.md", "--to-context")
		Expect(serving(ctx, far)).To(HaveKeyWithValue("main", "monday"))
		Expect(kit.Unzip(gittest.Must(os.ReadFile(filepath.Join(team.Dir, "hello.zip"))))).To(HaveKeyWithValue("main", "monday"))
		var result struct{ Namespace, ServingCommit, SHA256 string }
		stdout, _ := team.expect(ctx, 0, "promote", "hello", "--build", "1", "--to", production, "-o", "json")
		Expect(json.Unmarshal([]byte(stdout), &result)).To(Succeed())
		Expect([]string{result.Namespace, result.ServingCommit, result.SHA256}).
			To(Equal([]string{production, monday, mondaysArchive.Checksum.Sum}))

		team.Follow(ctx, "docs/ci.md", "buildermgr.dev/rollback")
		Eventually(cluster.Current(ctx, pkg)).Should(HaveField("Spec.Deployment", mondaysArchive))
	})
})
