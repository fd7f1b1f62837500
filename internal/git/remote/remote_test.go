package remote_test

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/test/gittest"
)

type keys = map[string]string

var failWith = gittest.FailWith

var _ = Describe("A server", func() {
	var client *gitremote.Client
	BeforeEach(func() { client = &gitremote.Client{Hosts: gittest.Loopback()} })

	Describe("on HTTPS", func() {
		var server *gittest.Server
		var repo gittest.Repo
		var commit string
		BeforeEach(func() {
			server = gittest.ServeHTTP((*httptest.Server).StartTLS)
			repo = server.Repo("app")
			commit = repo.Commit(nil)
		})
		list := func(ctx context.Context, name string) (*gitremote.Refs, error) {
			return client.List(ctx, server.Remote(name, keys{"ca.crt": server.CA}))
		}

		It("resolves every kind of ref", func(ctx context.Context) {
			repo.Git("tag", "--annotate", "--message=Release", "v1.10.0")
			later := repo.Commit(nil)
			for _, tag := range []string{"v1.9.0", "v1.11.0-rc.1", "v2.0.0", "latest"} {
				repo.Git("tag", tag)
			}
			refs := gittest.Must(list(ctx, "app"))
			at := func(field, name, commit string) OmegaMatcher {
				return And(HaveField(field, name), HaveField("Commit", plumbing.NewHash(commit)))
			}
			Expect(refs.Resolve(gitremote.Selector{})).To(at("Branch", "trunk", later))
			Expect(refs.Resolve(gitremote.Selector{Branch: "refs/heads/trunk"})).To(at("Branch", "trunk", later))
			Expect(refs.Resolve(gitremote.Selector{Tag: "latest"})).To(at("Tag", "latest", later))
			Expect(refs.Resolve(gitremote.Selector{SemVer: "1.x"})).To(at("Tag", "v1.10.0", commit))
			Expect(refs.Resolve(gitremote.Selector{Branch: "main"})).Error().To(failWith(v1alpha1.BranchNotFoundReason, `"main". It has trunk.`))
			Expect(refs.Resolve(gitremote.Selector{Ref: "refs/heads/trunk", Tag: "latest"})).Error().
				To(failWith(v1alpha1.InvalidSourceReason, "Set only one"))
			Expect(refs.Resolve(gitremote.Selector{Tag: "v3"})).Error().To(failWith(v1alpha1.TagNotFoundReason, `"v3"`))
			Expect(refs.Resolve(gitremote.Selector{SemVer: "newest"})).Error().To(failWith(v1alpha1.InvalidSourceReason, "repository.semver"))
		})

		It("says that a repository is absent, empty or of SHA-256", func(ctx context.Context) {
			Expect(list(ctx, "absent")).Error().To(failWith(v1alpha1.RepositoryNotFoundReason, "404"))
			server.Repo("empty")
			Expect(gittest.Must(list(ctx, "empty")).Resolve(gitremote.Selector{})).Error().To(failWith(v1alpha1.RepositoryEmptyReason, "Push"))
			server.Repo("modern", "--object-format=sha256").Commit(nil)
			Expect(list(ctx, "modern")).Error().To(failWith(v1alpha1.UnsupportedServerReason, "SHA-256"))
		})

		It("says that it speaks only the dumb protocol", func(ctx context.Context) {
			repo.Git("update-server-info")
			server.SetFront(func(w http.ResponseWriter, request *http.Request) bool {
				http.FileServer(http.Dir(server.Root)).ServeHTTP(w, request)
				return true
			})
			Expect(list(ctx, "app/.git")).Error().To(failWith(v1alpha1.UnsupportedServerReason, "dumb"))
		})

		DescribeTable("has its answers sorted", func(ctx context.Context, status int, header, value, reason, text string) {
			server.SetFront(gittest.Answer(status, header, value))
			Expect(list(ctx, "app")).Error().To(failWith(reason, text))
		},
			Entry(nil, 200, "Content-Type", "text/html", v1alpha1.UnsupportedServerReason, "web page"),
			Entry(nil, 401, "Server", "", v1alpha1.AuthenticationFailedReason, "needs credentials"),
			Entry(nil, 403, "Retry-After", "60", v1alpha1.RateLimitedReason, "403"),
			Entry(nil, 502, "Server", "", v1alpha1.ServerUnavailableReason, "502"),
			Entry(nil, 302, "Location", "/again", v1alpha1.UnsupportedServerReason, "without end"),
			Entry(nil, 302, "Location", "http://127.0.0.1/", v1alpha1.UnsupportedServerReason, "unencrypted"),
		)

		It("is trusted through the manager's bundle, and not without", func(ctx context.Context) {
			client.CABundleFile = filepath.Join(GinkgoT().TempDir(), "bundle.crt")
			Expect(client.List(ctx, server.Remote("app", nil))).Error().To(failWith(v1alpha1.CertificateUntrustedReason, "ca.crt"))
			Expect(os.WriteFile(client.CABundleFile, []byte(server.CA), 0o600)).To(Succeed())
			Expect(client.List(ctx, server.Remote("app", nil))).To(HaveField("Len()", 1))
		})

		It("is not reached if the host policy refuses it", func(ctx context.Context) {
			client = &gitremote.Client{}
			Expect(list(ctx, "app")).Error().To(failWith(v1alpha1.HostRefusedReason, "loopback"))
			Expect(server.Listings.Load()).To(BeZero())
		})

		DescribeTable("gets credentials as people save them", func(ctx context.Context, secret keys, header string) {
			secret["caFile"] = strings.ReplaceAll(server.CA, "\n", "\r\n")
			server.SetFront(gittest.Require(header))
			Expect(client.List(ctx, server.Remote("app", secret))).To(HaveField("Len()", 1))
			server.SetFront(gittest.Require("other"))
			Expect(client.List(ctx, server.Remote("app", secret))).Error().To(failWith(v1alpha1.AuthenticationFailedReason, "refused"))
		},
			Entry("a login", keys{"username": "\ufeffme\r\n", "password": "pw\r\n"}, "Basic bWU6cHc="),
			Entry("a token as the password", keys{"password": "pw"}, "Basic Z2l0OnB3"),
			Entry("a bearer token", keys{"bearerToken": "t\n"}, "Bearer t"),
		)

		It("keeps credentials from where it redirects to", func(ctx context.Context) {
			other := gittest.ServeHTTP((*httptest.Server).StartTLS)
			other.Repo("moved").Commit(nil)
			server.SetFront(gittest.Answer(http.StatusFound, "Location", other.URL+"/moved/info/refs?service=git-upload-pack"))
			Expect(client.List(ctx, server.Remote("app", keys{"password": "pw", "ca.crt": server.CA}))).To(HaveField("Len()", 1))
			Expect([]int64{server.Authorized.Load(), other.Listings.Load(), other.Authorized.Load()}).To(Equal([]int64{1, 1, 0}))
		})
	})

	It("is shown a client certificate if it asks", func(ctx context.Context) {
		server := gittest.ServeHTTP(func(s *httptest.Server) {
			s.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
			s.StartTLS()
		})
		server.Repo("app").Commit(nil)
		Expect(client.List(ctx, server.Remote("app", keys{"ca.crt": server.CA}))).Error().To(HaveOccurred())
		certificate, key, err := cert.GenerateSelfSignedCertKey("client", nil, nil)
		Expect(err).NotTo(HaveOccurred())
		secret := keys{"ca.crt": server.CA, "tls.crt": string(certificate), "tls.key": string(key)}
		Expect(client.List(ctx, server.Remote("app", secret))).To(HaveField("Len()", 1))
	})

	It("on plain HTTP gets credentials only if the user opts in", func(ctx context.Context) {
		server := gittest.ServeHTTP((*httptest.Server).Start)
		server.Repo("app").Commit(nil)
		server.SetFront(gittest.Require("Bearer t"))
		remote := server.Remote("app", keys{"bearerToken": "t"})
		Expect(remote.CheckCredentials()).To(failWith(v1alpha1.InsecureCredentialsReason, "insecureAllowHTTPCredentials"))
		Expect(client.List(ctx, remote)).Error().To(failWith(v1alpha1.AuthenticationFailedReason, "over HTTPS"))
		Expect(server.Authorized.Load()).To(BeZero())
		remote.AllowHTTPCredentials = true
		Expect(remote.CheckCredentials()).To(Succeed())
		Expect(client.List(ctx, remote)).To(HaveField("Len()", 1))

		By("never sending a key's passphrase as a password")
		remote.Credentials = server.Remote("app", keys{"identity": gittest.NewKey().PEM("pw"), "username": "git", "password": "pw"}).Credentials
		Expect(client.List(ctx, remote)).Error().To(failWith(v1alpha1.AuthenticationFailedReason, "needs credentials"))
		Expect(server.Authorized.Load()).To(BeEquivalentTo(1))
	})

	Describe("on SSH", func() {
		const name = "it's an app"
		var server *gittest.Server
		var key gittest.Key
		BeforeEach(func() {
			key = gittest.NewKey()
			server = gittest.ServeSSH(key)
			server.Repo(name).Commit(nil)
		})

		It("takes a key with its passphrase, saved on Windows", func(ctx context.Context) {
			windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
			secret := keys{"identity": windows(key.PEM("pw")), "password": "pw\n", "known_hosts": windows("# a comment\n" + server.KnownHosts)}
			Expect(client.List(ctx, server.Remote(name, secret))).To(HaveField("Len()", 1))
			secret["password"] = "wrong"
			Expect(client.List(ctx, server.Remote(name, secret))).Error().To(failWith(v1alpha1.SecretNotUsableReason, "does not unlock"))
		})

		It("is refused if unknown unless the user opts out, and always if its key changed", func(ctx context.Context) {
			unknown := server.Remote(name, keys{"ssh-privatekey": key.PEM("")})
			Expect(client.List(ctx, unknown)).Error().To(failWith(v1alpha1.HostKeyUnknownReason, "ssh-keyscan -p"))
			changed := server.Remote(name, keys{"identity": key.PEM(""), "known_hosts": gittest.NewKey().KnownAs(server.Host)})
			unknown.AcceptUnknownHostKey, changed.AcceptUnknownHostKey = true, true
			Expect(client.List(ctx, unknown)).To(HaveField("Len()", 1))
			Expect(client.List(ctx, changed)).Error().To(failWith(v1alpha1.HostKeyMismatchReason, "SHA256:"))
		})

		It("tells its other failures apart", func(ctx context.Context) {
			good := keys{"identity": key.PEM(""), "known_hosts": server.KnownHosts}
			Expect(client.List(ctx, server.Remote("absent", good))).Error().To(failWith(v1alpha1.RepositoryNotFoundReason, "The server said"))
			Expect(client.List(ctx, server.Remote(name, nil))).Error().To(failWith(v1alpha1.SecretNotUsableReason, "needs an SSH key"))
			Expect(client.List(ctx, server.Remote(name, keys{"identity": gittest.NewKey().PEM(""), "known_hosts": server.KnownHosts}))).
				Error().To(failWith(v1alpha1.AuthenticationFailedReason, "SSH key"))
			Expect(client.List(ctx, server.Remote(name, keys{"identity": key.PEM(""), "known_hosts": "host only"}))).
				Error().To(failWith(v1alpha1.SecretNotUsableReason, "line 1"))
			Expect(new(gitremote.Client).List(ctx, server.Remote(name, good))).Error().To(failWith(v1alpha1.HostRefusedReason, "loopback"))
		})
	})
})

var _ = DescribeTable("A Secret that cannot work is refused", func(key, value, text string) {
	Expect(gitremote.ReadCredentials("host", map[string][]byte{key: []byte(value)})).Error().To(failWith(v1alpha1.SecretNotUsableReason, text))
},
	Entry(nil, "pass", "x", "none of the keys"), Entry(nil, "username", "me", "no password"), Entry(nil, "bearerToken", "a\nb", "line break"),
	Entry(nil, "identity", "ssh-ed25519 AAAA", ".pub"), Entry(nil, "ca.crt", "x", "PEM"), Entry(nil, "tls.crt", "x", "tls.key"),
)
