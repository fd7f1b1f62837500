//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

func gitAccessSpecs(w *gitWorld) {
	type repository = v1alpha1.GitRepository
	var repo giteaRepo
	var commit string
	BeforeAll(func(ctx context.Context) {
		repo = w.newRepo(ctx, "private", true)
		commit = repo.push(gittest.Files{
			"app/build.sh": kit.CopyScript, "model/weights.bin": gittest.LFSPointer, "model/.gitattributes": "*.bin filter=lfs",
		})
	})
	withKey := func(ctx context.Context, knownHosts string) *v1alpha1.SecretReference {
		return w.secret(ctx, gitKeys{"identity": w.key.PEM(""), "known_hosts": knownHosts})
	}

	It("takes an access token either way, and an unknown SSH host if told to", func(ctx context.Context) {
		for _, r := range []repository{
			{URL: repo.https(), AuthSecretRef: w.secret(ctx, gitKeys{"bearerToken": w.token + "\n"})},
			{URL: repo.https(), AuthSecretRef: w.secret(ctx, gitKeys{"password": w.token})},
			{URL: repo.ssh(), AuthSecretRef: w.secret(ctx, gitKeys{"ssh-privatekey": w.key.PEM("")}), InsecureAcceptUnknownHostKey: true},
		} {
			r.Path = "app"
			Expect(w.deployed(ctx, w.follow(ctx, r), commit)).To(HaveKey("build.sh"))
		}
	})

	It("fetches a private submodule over SSH, with an encrypted key", func(ctx context.Context) {
		library, parent := w.newRepo(ctx, "library", true), w.newRepo(ctx, "parent", true)
		parent.AddSubmodule("vendor/library", "../library.git", library.Commit(gittest.Files{"code": "pinned"}))
		library.push(gittest.Files{"code": "later"})
		head := parent.push(gittest.Files{"build.sh": kit.CopyScript})
		secret := w.secret(ctx, gitKeys{"identity": w.key.PEM("sesame"), "password": "sesame", "known_hosts": w.knownHosts})
		source := w.follow(ctx, repository{URL: parent.ssh(), AuthSecretRef: secret})
		Expect(w.deployed(ctx, source, head)).To(HaveKeyWithValue("vendor/library/code", "pinned"))

		By("keeping the key from a host that the Secret does not list")
		parent.Git("config", "--file=.gitmodules", "submodule.vendor/library.url", strings.Replace(library.ssh(), ".svc", "", 1))
		parent.push(nil)
		gitCheckNow(ctx, source)
		Expect(source).To(haveNoGitSource(v1alpha1.SecretNotUsableReason, "vendor/library", v1alpha1.GitHostsAnnotation))
	})

	It("fetches files in Git LFS over HTTPS and SSH, also in a submodule that has an SSH address", func(ctx context.Context) {
		const attributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n"
		library, parent := w.newRepo(ctx, "weights", true), w.newRepo(ctx, "model", true)
		pinned := library.push(gittest.Files{".gitattributes": attributes, "b.bin": library.storeLarge(ctx, "theirs")})
		parent.AddSubmodule("lib", library.ssh(), pinned)
		ours := strings.Repeat("ours ", 50_000)
		head := parent.push(gittest.Files{"build.sh": kit.CopyScript, ".gitattributes": attributes, "a.bin": parent.storeLarge(ctx, ours)})
		for _, source := range []*v1alpha1.GitSource{
			w.follow(ctx, repository{URL: parent.https(), AuthSecretRef: w.secret(ctx, gitKeys{"password": w.token})}),
			w.follow(ctx, repository{URL: parent.ssh(), AuthSecretRef: withKey(ctx, w.knownHosts)}),
		} {
			Expect(w.deployed(ctx, source, head)).To(And(HaveKeyWithValue("a.bin", ours), HaveKeyWithValue("lib/b.bin", "theirs")))
		}
	})

	It("gives each failure its own reason, and makes no Package", func(ctx context.Context) {
		login, otherHost := w.login(ctx), gittest.NewKey().KnownAs(w.host+":2222")
		stranger := w.secret(ctx, gitKeys{"identity": gittest.NewKey().PEM(""), "known_hosts": w.knownHosts})
		cases := []struct {
			repository
			reason, text string
		}{
			{repository{URL: repo.https()}, v1alpha1.CertificateUntrustedReason, "ca.crt"},
			{repository{URL: repo.https(), AuthSecretRef: w.secret(ctx, nil)}, v1alpha1.AuthenticationFailedReason, "needs credentials"},
			{
				repository{URL: repo.https(), AuthSecretRef: w.secret(ctx, gitKeys{"password": "wrong"})}, v1alpha1.AuthenticationFailedReason,
				"refused",
			},
			{repository{URL: repo.https() + "x", AuthSecretRef: login}, v1alpha1.RepositoryNotFoundReason, "404"},
			{repository{URL: repo.https(), AuthSecretRef: login, Branch: "main"}, v1alpha1.BranchNotFoundReason, `"main"`},
			{repository{URL: repo.https(), AuthSecretRef: login, SemVer: "1.x"}, v1alpha1.TagNotFoundReason, `"1.x"`},
			{repository{URL: repo.https(), AuthSecretRef: login, Commit: strings.Repeat("a", 40)}, v1alpha1.CommitNotFoundReason, "aaaa"},
			{repository{URL: repo.https(), AuthSecretRef: login, Path: "apps"}, v1alpha1.PathNotFoundReason, `"apps"`},
			{repository{URL: repo.https(), AuthSecretRef: login}, v1alpha1.LFSFailedReason, "model/weights.bin"},
			{repository{URL: "http://" + w.host + ":8080" + repo.path, AuthSecretRef: login}, v1alpha1.InsecureCredentialsReason, "unencrypted"},
			{repository{URL: "http://" + w.host + ":3000" + repo.path}, v1alpha1.UnsupportedServerReason, "smart protocol"},
			{repository{URL: repo.ssh(), AuthSecretRef: withKey(ctx, "")}, v1alpha1.HostKeyUnknownReason, "ssh-keyscan"},
			{repository{URL: repo.ssh(), AuthSecretRef: withKey(ctx, otherHost)}, v1alpha1.HostKeyMismatchReason, "SHA256:"},
			{repository{URL: repo.ssh(), AuthSecretRef: stranger}, v1alpha1.AuthenticationFailedReason, "SSH key"},
			{repository{URL: repo.ssh() + "x", AuthSecretRef: withKey(ctx, w.knownHosts)}, v1alpha1.RepositoryNotFoundReason, "The server said"},
		}
		var sources []*v1alpha1.GitSource
		for _, c := range cases {
			sources = append(sources, w.follow(ctx, c.repository))
		}
		for i, c := range cases {
			Eventually(cluster.Current(ctx, sources[i])).Should(haveGitEventOfType(corev1.EventTypeWarning))
			Expect(sources[i]).To(haveNoGitSource(c.reason, c.text))
			Expect(cluster.Refresh(ctx, kit.Package(w.env, sources[i].Name, nil))).To(MatchError(ContainSubstring("not found")))
		}
	})

	It("waits for the Secret to name the host", func(ctx context.Context) {
		login := w.login(ctx)
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: w.env.Namespace, Name: login.Name}}
		cluster.Annotate(ctx, secret, v1alpha1.GitHostsAnnotation, "git.example.com")
		source := w.follow(ctx, repository{URL: repo.https(), Path: "app", AuthSecretRef: login})
		Eventually(cluster.Current(ctx, source)).Should(haveNoGitSource(v1alpha1.SecretNotUsableReason, v1alpha1.GitHostsAnnotation+"="+w.host))
		cluster.Annotate(ctx, secret, v1alpha1.GitHostsAnnotation, "git.example.com, "+w.host)
		Expect(w.deployed(ctx, source, commit)).To(HaveKey("build.sh"))
	})

	It("is refused by the schema with a local path, a password in the URL, two refs or a path that leads out", func(ctx context.Context) {
		for text, r := range map[string]repository{
			"must start with": {URL: "file:///srv/repo"}, "no password": {URL: "https://me:secret@" + w.host + "/x"},
			"at most one": {URL: repo.https(), Branch: "a", Tag: "b"}, "'..'": {URL: repo.https(), Path: "a/../../b"},
		} {
			source := &v1alpha1.GitSource{
				ObjectMeta: metav1.ObjectMeta{Namespace: w.env.Namespace, Name: "bad"}, Spec: v1alpha1.GitSourceSpec{Repository: r, Environment: "e"},
			}
			Expect(cluster.Create(ctx, source, client.DryRunAll)).To(MatchError(ContainSubstring(text)))
		}
	})

	It("shares polls among 100 sources, and backs off when the host answers 429", func(ctx context.Context) {
		const count, missing, interval = 100, 10, 10 * time.Second
		namespace := cluster.NewNamespace(ctx, nil) // with no Environment, so nothing is built
		DeferCleanup(func(ctx context.Context) {
			Expect(cluster.DeleteAllOf(ctx, &v1alpha1.GitSource{}, client.InNamespace(namespace))).To(Succeed())
		})
		for i := range count {
			source := &v1alpha1.GitSource{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("source-", i)},
				Spec: v1alpha1.GitSourceSpec{Environment: "absent", Interval: interval.String(),
					Repository: repository{URL: "http://" + w.host + ":8080/cgi-bin/git" + repo.path, Path: "app"}},
			}
			if i < missing {
				source.Spec.Repository.Branch = "gone"
			}
			cluster.MustCreate(ctx, source)
		}
		matching := func(matcher OmegaMatcher) func() int {
			return func() (matched int) {
				var sources v1alpha1.GitSourceList
				Expect(cluster.List(ctx, &sources, client.InNamespace(namespace))).To(Succeed())
				for i := range sources.Items {
					if gittest.Must(matcher.Match(&sources.Items[i])) {
						matched++
					}
				}
				return matched
			}
		}
		requests := func() int { return strings.Count(w.shell(ctx, "cat /data/requests"), "\n") }
		Eventually(matching(haveGitSource())).WithPolling(time.Second).Should(Equal(count - missing))
		Eventually(matching(haveNoGitSource(v1alpha1.BranchNotFoundReason, `"gone"`))).Should(Equal(missing))

		started, before := time.Now(), requests()
		checked := HaveField("Status.LastCheckTime.Time", BeTemporally(">", started))
		Eventually(matching(checked)).WithPolling(time.Second).Should(Equal(count))
		Expect(requests()-before).To(BeNumerically("<=", 2*time.Since(started)/interval+2), "at most two polls an interval, not 100")

		w.shell(ctx, "touch /data/limit")
		started, before = time.Now(), requests()
		Eventually(matching(haveNoGitSource(v1alpha1.RateLimitedReason))).WithPolling(time.Second).Should(Equal(count))
		Expect(matching(haveNoGitSource(v1alpha1.RateLimitedReason, `branch "gone"`))()).To(Equal(missing))
		Expect(requests()-before).To(BeNumerically("<=", time.Since(started)/(5*time.Second)+1), "one request for each Retry-After")
		w.shell(ctx, "rm /data/limit")
		Eventually(matching(haveGitSource())).WithPolling(time.Second).Should(Equal(count - missing))
	})
}

func haveGitEventOfType(eventType string) OmegaMatcher {
	return HaveField("Status.Events", ContainElement(HaveField("Type", eventType)))
}
