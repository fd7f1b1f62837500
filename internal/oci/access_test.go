package oci_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

var _ = Describe("Resolve", func() {
	var (
		r      *testRegistry
		digest string
	)
	resolve := func(ctx context.Context) (string, error) { return oci.Resolve(ctx, r.image(), r.access) }
	BeforeEach(func() {
		r = newRegistry()
		digest = r.put(imageOf(tarOf(file("a", "1"))))
	})

	It("follows a tag with a HEAD alone", func(ctx context.Context) {
		Expect(resolve(ctx)).To(Equal(digest))
		Expect(r.takeRequests()).To(Equal([]string{"GET /v2/", "HEAD /v2/team/app/manifests/v1"}))
		moved := r.put(imageOf(tarOf(file("a", "2"))))
		Expect(resolve(ctx)).To(And(Equal(moved), Not(Equal(digest))))
	})

	It("falls back to a GET", func(ctx context.Context) {
		r.answer("HEAD", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusMethodNotAllowed) })
		Expect(resolve(ctx)).To(Equal(digest))
	})

	It("tells whether a pinned image is still there", func(ctx context.Context) {
		Expect(oci.Resolve(ctx, r.image()+"@"+digest, r.access)).To(Equal(digest))
		Expect(oci.Resolve(ctx, r.image()+"@"+otherDigest, r.access)).Error().To(failAs(oci.ErrNotFound, "404"))
	})

	DescribeTable("tells failures apart", func(ctx context.Context, spoil func(), kind error, text string) {
		spoil()
		Expect(resolve(ctx)).Error().To(failAs(kind, text))
	},
		Entry("no login", func() { r.access.DockerConfigs = nil }, oci.ErrUnauthorized, "no registry Secret has a login"),
		Entry("a wrong password", func() { r.access.DockerConfigs[0] = dockerConfig(r.host, "wrong") }, oci.ErrUnauthorized, "check the user"),
		Entry("a Secret that is not JSON", func() { r.access.DockerConfigs[0] = []byte(password) }, oci.ErrInvalid, "kubectl create secret"),
		Entry("a damaged login", func() { r.access.DockerConfigs[0] = fmt.Appendf(nil, `{%q:{"auth":%q}}`, r.host, password) },
			oci.ErrInvalid, "is damaged"),
		Entry("an unknown CA", func() { r.access.CABundle = nil }, oci.ErrInvalid, "CA bundle"),
		Entry("a CA bundle that is not PEM", func() { r.access.CABundle = []byte("junk") }, oci.ErrInvalid, "PEM"),
		Entry("the host policy", func() { r.access.Hosts = hostpolicy.Policy{} }, oci.ErrInvalid, "host policy"),
		Entry("no such tag", func() { r.answer("manifests", http.NotFound) }, oci.ErrNotFound, "404"),
		Entry("a registry that is down", func() { r.Close() }, nil, "connection refused"),
		Entry("a rate limit", func() {
			r.answer("manifests", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) })
		}, nil, "429"),
		Entry("a manifest without end", func() {
			r.answer("manifests", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 5<<20)) })
		}, oci.ErrTooLarge, "manifest"),
	)

	It("repeats nothing of a server's page", func(ctx context.Context) {
		r.answer("/v2/", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "private page", http.StatusTeapot) })
		Expect(resolve(ctx)).Error().To(And(failAs(nil, "418"), Not(MatchError(ContainSubstring("private page")))))
	})

	It("stops with its context", func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		r.answer("manifests", func(_ http.ResponseWriter, request *http.Request) { cancel(); <-request.Context().Done() })
		Expect(resolve(ctx)).Error().To(MatchError(context.Canceled))
	})

	DescribeTable("refuses a bad name", func(ctx context.Context, format string) {
		Expect(oci.Resolve(ctx, fmt.Sprintf(format, r.host), r.access)).Error().To(failAs(oci.ErrInvalid, "is not a name"))
	},
		EntryDescription("%s"),
		Entry(nil, "https://%s/app"), Entry(nil, "%s/App"), Entry(nil, "%s/app:a b"), Entry(nil, "%s/app@sha256:12"),
		Entry(nil, user+":"+password+"@%s/app"),
	)

	DescribeTable("reads a Secret as people save it", func(ctx context.Context, configs ...string) {
		auth := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
		fill := strings.NewReplacer("HOST", r.host, "GOOD", `{"auth":"`+auth+`"}`, "BAD", `{"username":"x","password":"y"}`)
		r.access.DockerConfigs = nil
		for _, config := range configs {
			r.access.DockerConfigs = append(r.access.DockerConfigs, []byte(fill.Replace(config)))
		}
		Expect(resolve(ctx)).To(Equal(digest))
	},
		Entry("as .dockercfg", `{"HOST":GOOD}`),
		Entry("from Windows", "\ufeff{\r\n\"auths\":{\"HOST\":GOOD}}\r\n"),
		Entry("with a helper, which is not run", `{"auths":{"HOST":GOOD},"credsStore":"absent","credHelpers":{"HOST":"absent"}}`),
		Entry("with a helper's empty entry first", `{"auths":{"HOST":{}},"credsStore":"absent"}`, `{"auths":{"HOST":GOOD}}`),
		Entry("with damage in another registry's entry", `{"auths":{"other.example":{"auth":"!"},"HOST":GOOD}}`),
		Entry("with a longer path that wins", `{"auths":{"HOST":BAD,"https://HOST/team":GOOD,"HOST/team/other":BAD}}`),
		Entry("with the first match winning", `{"auths":{"other.example":BAD}}`, `{"auths":{"HOST":GOOD}}`, `{"auths":{"HOST/team":BAD}}`),
	)

	Context("with a token service", func() {
		challenge := func(realm string) {
			r.answer("/", func(w http.ResponseWriter, request *http.Request) {
				switch _, given, _ := request.BasicAuth(); {
				case request.URL.Path == "/token" && given == password:
					fmt.Fprint(w, `{"token":"granted"}`)
				case request.Header.Get("Authorization") == "Bearer granted":
					r.open.ServeHTTP(w, request)
				default:
					w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm=%q,service="test"`, realm))
					w.WriteHeader(http.StatusUnauthorized)
				}
			})
		}

		It("trades the password for a token", func(ctx context.Context) {
			challenge(r.URL + "/token")
			Expect(resolve(ctx)).To(Equal(digest))
			r.access.DockerConfigs[0] = dockerConfig(r.host, "wrong")
			Expect(resolve(ctx)).Error().To(failAs(oci.ErrUnauthorized, "401"))
		})

		It("holds the service to the host policy", func(ctx context.Context) {
			challenge(byName(r.URL) + "/token")
			r.access.Hosts.Deny = must(hostpolicy.ParseRules("localhost"))
			Expect(resolve(ctx)).Error().To(failAs(oci.ErrInvalid, "BUILDERMGR_DENIED_HOSTS"))
			Expect(r.takeRequests()).NotTo(ContainElement("GET /token"))
		})

		It("sends it no password over plain HTTP", func(ctx context.Context) {
			plain := startRegistry((*httptest.Server).Start)
			challenge(byName(plain.URL) + "/token")
			Expect(resolve(ctx)).Error().To(MatchError(oci.ErrInvalid))
			Expect(plain.takeRequests()).To(BeEmpty())
		})
	})
})

func byName(url string) string { return strings.Replace(url, "127.0.0.1", "localhost", 1) }

var _ = Describe("A registry with no TLS", func() {
	var (
		r      *testRegistry
		digest string
	)
	BeforeEach(func() {
		r = startRegistry((*httptest.Server).Start)
		digest = r.put(imageOf(tarOf(file("a", "1"))))
	})

	It("gets no password unless it is listed", func(ctx context.Context) {
		r.access.InsecureHosts = []string{"127.0.0.1"}
		Expect(oci.Resolve(ctx, r.image(), r.access)).Error().To(failAs(oci.ErrInvalid, "PACKAGE_REGISTRY_INSECURE_HOSTS"))
		Expect(r.takeRequests()).To(BeEmpty())

		r.access.InsecureHosts = []string{r.host}
		Expect(oci.Resolve(ctx, r.image(), r.access)).To(Equal(digest))
		pushed := must(r.push(ctx, zipOf(file("b", "2"))))
		Expect(r.pull(ctx, pushed, "", 0)).To(Equal([]item{file("b", "2")}))
	})

	It("answers only Resolve when it is unlisted and there is no login", func(ctx context.Context) {
		r.answer("/", r.open.ServeHTTP)
		r.access.DockerConfigs = nil
		Expect(oci.Resolve(ctx, r.image(), r.access)).To(Equal(digest))
		Expect(r.push(ctx, zipOf(file("b", "2")))).Error().To(failAs(oci.ErrInvalid, "plain HTTP"))
		Expect(r.pull(ctx, "", "", 0)).Error().To(failAs(oci.ErrInvalid, "plain HTTP"))
	})
})
