package remote

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestGitRemote(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Git remotes")
}

func mustParse(raw string) URL {
	GinkgoHelper()
	address, err := ParseURL(raw)
	Expect(err).NotTo(HaveOccurred())
	return address
}

var _ = Describe("A URL", func() {
	DescribeTable("is shown without a token, and known by one identity", func(raw, shown string) {
		Expect(mustParse(raw).String()).To(Equal(shown))
		Expect(mustParse(raw).Identity()).To(Equal("example.com/org/app"))
	},
		Entry(nil, " https://TOKEN@Example.com:443/org/App.git/\n", "https://example.com/org/App.git"),
		Entry(nil, "http://example.com:3000/org/app", "http://example.com:3000/org/app"),
		Entry(nil, "me@example.com:org/app.git", "me@example.com:org/app.git"),
		Entry(nil, "ssh://example.com:2222/org/app.git", "ssh://git@example.com:2222/org/app.git"),
	)

	DescribeTable("is refused without being quoted", func(raw, text string) {
		Expect(ParseURL(raw)).Error().To(MatchError(And(ContainSubstring(text), Not(ContainSubstring("hunter2")))))
	},
		Entry(nil, "/srv/repo", "Local paths"), Entry(nil, "file:///srv/repo", "Local paths"), Entry(nil, "../repo", "Local paths"),
		Entry(nil, `C:\repo`, "Local paths"), Entry(nil, "ext::sh -c true", "Local paths"), Entry(nil, "git://example.com/a", "git://"),
		Entry(nil, "https://me:hunter2@example.com/a", "password"), Entry(nil, "https://example.com/a?token=hunter2", "query"),
		Entry(nil, "ssh://git@example.com:org/hunter2", "mix"), Entry(nil, "git@example.com:--help", "repository"),
		Entry(nil, "https:///a", "host"), Entry(nil, "https://example.com:99999/a", "port"), Entry(nil, "ssh://example.com/a%0Ab", "control"),
	)

	DescribeTable("leads to a submodule", func(parent, relative, want string) {
		Expect(mustParse(parent).Submodule(relative)).To(Equal(mustParse(want)))
	},
		Entry(nil, "https://example.com/org/app.git", "../lib.git", "https://example.com/org/lib.git"),
		Entry(nil, "git@example.com:org/app", "../../other/lib", "git@example.com:other/lib"),
		Entry(nil, "ssh://example.com/app", "./lib", "ssh://example.com/app/lib"),
		Entry(nil, "ssh://example.com/app", "https://example.org/lib", "https://example.org/lib"),
	)

	DescribeTable("is listed by a Secret", func(hosts string, want bool) {
		Expect(Hosts(hosts).Lists(mustParse("https://git.example.com/a"))).To(Equal(want))
	},
		Entry(nil, "a.org, GIT.example.com\n", true), Entry(nil, "git.example.com:443", true), Entry(nil, "https://git.example.com/", true),
		Entry(nil, "", false), Entry(nil, "example.com", false), Entry(nil, "git.example.com:8443", false),
		Entry(nil, "git.example.com.org", false),
	)
})

func advertise(lines ...string) string {
	var text strings.Builder
	_ = pktline.NewEncoder(&text).EncodeString(append(lines, "")...)
	return text.String()
}

var someHash = strings.Repeat("a", 40)

var _ = Describe("A list of refs", func() {
	It("keeps no pull request, and does not guess a default branch", func() {
		lines := []string{someHash + " HEAD\x00shallow", someHash + " refs/heads/a", someHash + " refs/pull/1/head"}
		refs, err := readRefs(URL{}, "", strings.NewReader(advertise(lines...)))
		Expect(err).NotTo(HaveOccurred())
		Expect(refs.Len()).To(Equal(1))
		Expect(refs.Resolve(Selector{})).To(HaveField("Branch", "a"))
		refs, err = readRefs(URL{}, "", strings.NewReader(advertise(append(lines, someHash+" refs/heads/b")...)))
		Expect(err).NotTo(HaveOccurred())
		Expect(refs.Resolve(Selector{})).Error().To(MatchError(ContainSubstring("set repository.branch")))
	})

	DescribeTable("is refused", func(text, want string) {
		Expect(readRefs(URL{}, "", strings.NewReader(text))).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("cut short", strings.TrimSuffix(advertise(someHash+" refs/tags/v1"), "0000"), "unexpected EOF"),
		Entry("in version 2", advertise("version 2\n"), "version of Git's protocol"),
		Entry("past the limit", strings.Repeat(strings.TrimSuffix(advertise(someHash+" refs/tags/"+strings.Repeat("x", 60000)), "0000"), 150),
			"8 MiB"),
	)
})

var _ = DescribeTable("A range of versions picks the newest release", func(versions, tags, want string) {
	var lines []string
	for tag := range strings.FieldsSeq(tags) {
		lines = append(lines, someHash+" refs/tags/"+tag)
	}
	refs, err := readRefs(URL{}, "", strings.NewReader(advertise(lines...)))
	Expect(err).NotTo(HaveOccurred())
	if revision, err := refs.Resolve(Selector{SemVer: versions}); want == "" {
		Expect(err).To(MatchError(ContainSubstring("has no tag in the range")))
	} else {
		Expect(revision.Tag, err).To(Equal(want))
	}
},
	Entry("beside a date", ">=1.0.0", "v1.2.0 20240117 v1.10.0", "v1.10.0"),
	Entry("beside other dates", "*", "v1.10.0 v20240117 2024.01.17 2024.10.17 24.01.17 2024-01-17 2024.1 20240117.1", "v1.10.0"),
	Entry("beside build numbers and commits", ">=1", "1.2.0 7 42 1234567", "1.2.0"),
	Entry("beside moving tags", "*", "v1 v1.2 v1.2.0 latest", "v1.2.0"),
	Entry("with and without a v", "*", "v1.9.0 1.10.0", "1.10.0"),
	Entry("and no pre-release", ">=1.0.0", "v1.0.0 v2.0.0-rc.1", "v1.0.0"),
	Entry("or one, if the range names one", ">=1.0.0-20240101", "v1.0.0 v2.0.0-rc.2 v2.0.0-rc.10 20240117", "v2.0.0-rc.10"),
	Entry("after a move to calendar versions", "*", "v1.9.0 v2024.2.0", "v2024.2.0"),
	Entry("among dates alone", "*", "20231201 20240117", "20240117"),
	Entry("among dates, if the range is of dates", ">=2024", "v1.0.0 2023.12.01 2024.01.17", "2024.01.17"),
	Entry("or none, rather than a date", ">=2", "v1.10.0 20240117", ""),
)

var _ = DescribeTable("An access token is sent as the user", func(address, username, want string) {
	credentials := Credentials{username: username, password: "token"}
	request := http.Request{Header: http.Header{"Authorization": {credentials.authorization(mustParse(address))}}}
	user, password, _ := request.BasicAuth()
	Expect(user + ":" + password).To(Equal(want + ":token"))
},
	Entry("that Bitbucket wants", "https://Bitbucket.org/team/app.git", "", "x-token-auth"),
	Entry("of the Secret", "https://you@bitbucket.org/team/app.git", "me", "me"),
	Entry("of the URL", "https://you@bitbucket.org/team/app.git", "", "you"),
	Entry("git, elsewhere", "https://example.com/team/app.git", "", "git"),
)

func FuzzReadBatch(f *testing.F) {
	f.Add([]byte(`{"objects": [{"oid": "a", "actions": {"download": {"href": "https://a.example/a", "header": {"k": "v"}}}}, {"oid": "b"}]}`))
	f.Fuzz(func(t *testing.T, reply []byte) {
		server := LFS{web: &Web{}, anonymous: &Web{}, endpoint: lfsAction{Href: "https://a.example/lfs"}}
		for _, action := range readBatch(reply) {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, action.Href, nil)
			if err == nil && server.webFor(action) == server.web && !strings.EqualFold(request.URL.Host, "a.example") {
				t.Fatalf("%q would get the credentials", action.Href)
			}
		}
	})
}

func FuzzParseURL(f *testing.F) {
	for _, seed := range []string{"https://u@a.b:1/c d", "git@[::1]:a/b", "ssh://u@host/~/it's"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		address, err := ParseURL(raw)
		if err != nil {
			return
		}
		// What is shown must never read as another server than the one that is dialled.
		if again, err := ParseURL(address.String()); err == nil && again.HostPort() != address.HostPort() {
			t.Fatalf("%q is %+v, and is shown as %+v", raw, address, again)
		}
	})
}

func FuzzReadRefs(f *testing.F) {
	f.Add(advertise("# service=git-upload-pack\n", "", someHash+" HEAD\x00symref=HEAD:refs/heads/a", someHash+" refs/heads/a"), "")
	f.Add(advertise(someHash+" refs/tags/v1.0.0", someHash+" refs/tags/v1.0.0^{}"), "1.x")
	f.Fuzz(func(t *testing.T, text, versions string) {
		refs, err := readRefs(URL{}, "", strings.NewReader(text))
		if err != nil {
			return
		}
		revision, err := refs.Resolve(Selector{SemVer: versions})
		if err == nil && !strings.Contains(strings.ToLower(text), revision.Commit.String()) {
			t.Fatalf("%+v was not advertised", revision)
		}
	})
}
