package download

import (
	"context"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

func TestDownload(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Downloads")
}

// host notes the login of each request. It redirects to the query's "to", and otherwise leaves the answer to a handler.
type host struct {
	*httptest.Server
	mu     sync.Mutex
	logins []string
}

func startHost(start func(http.Handler) *httptest.Server, answer http.HandlerFunc) *host {
	h := &host{}
	h.Server = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		user, password, _ := r.BasicAuth()
		h.logins = append(h.logins, user+":"+password)
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else if answer != nil {
			answer(w, r)
		}
	}))
	DeferCleanup(h.Close)
	return h
}

func (h *host) seen() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.logins
}

func as(login, address string) string { return strings.Replace(address, "//", "//"+login+"@", 1) }

func byName(address string) string { return strings.Replace(address, "127.0.0.1", "localhost", 1) }

func via(first, second string) string { return first + "/?to=" + url.QueryEscape(second) }

func fetch(ctx context.Context, address string, options Options) (string, error) {
	file, err := Open(ctx, address, options)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	return string(content), err
}

var _ = Describe("A login", func() {
	const none = ":"
	var first, second *host
	BeforeEach(func() { first, second = startHost(httptest.NewServer, nil), startHost(httptest.NewServer, nil) })

	It("in the URL follows a redirect to a full URL on the same server, even by way of another", func(ctx context.Context) {
		Expect(fetch(ctx, via(as("me:p%40ss", first.URL), via(first.URL, via(byName(second.URL), first.URL))), Options{})).To(BeEmpty())
		Expect(first.seen()).To(Equal([]string{"me:p@ss", "me:p@ss", "me:p@ss"}))
		Expect(second.seen()).To(Equal([]string{none}))
	})

	It("does not go to another port, and gives way to one that a redirect has written", func(ctx context.Context) {
		Expect(fetch(ctx, via(as("me:pw", first.URL), via(second.URL, as("you:other", second.URL))), Options{})).To(BeEmpty())
		Expect(second.seen()).To(Equal([]string{none, "you:other"}))
	})

	It("in a .netrc goes to its own host, and the default one only to the first", func(ctx context.Context) {
		address := via(first.URL, byName(second.URL))
		Expect(fetch(ctx, address, Options{Netrc: "default login any password pw"})).To(BeEmpty())
		Expect(fetch(ctx, address, Options{Netrc: "machine LOCALHOST login me password pw"})).To(BeEmpty())
		Expect(first.seen()).To(Equal([]string{"any:pw", none}))
		Expect(second.seen()).To(Equal([]string{none, "me:pw"}))
	})

	It("in a .netrc completes the URL's, and does not replace it", func(ctx context.Context) {
		options := Options{Netrc: "machine 127.0.0.1 login you password 1\nmachine 127.0.0.1 login me password 2"}
		for _, login := range []string{"me", "me:own", "token"} {
			Expect(fetch(ctx, as(login, first.URL), options)).To(BeEmpty())
		}
		Expect(first.seen()).To(Equal([]string{"me:2", "me:own", "token:"}))
	})

	It("does not leave TLS", func(ctx context.Context) {
		secure := startHost(httptest.NewTLSServer, nil)
		ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
		Expect(fetch(ctx, via(secure.URL, first.URL), Options{CABundle: ca, Netrc: "machine 127.0.0.1 login me password pw"})).To(BeEmpty())
		Expect(append(secure.seen(), first.seen()...)).To(Equal([]string{"me:pw", none}))
	})

	DescribeTable("follows a move", func(from, to string, want bool) {
		before, _ := url.Parse(from)
		after, _ := url.Parse(to)
		Expect(sameServer(before, after)).To(Equal(want))
	},
		EntryDescription("from %s to %s: %t"),
		Entry(nil, "http://a.example", "https://A.example", true), Entry(nil, "https://a.example:443", "https://a.example", true),
		Entry(nil, "https://a.example", "http://a.example", false), Entry(nil, "https://a.example", "https://cdn.a.example", false),
	)
})

var _ = DescribeTable("A .netrc is read", func(text, password string) {
	Expect(readNetrc(text)).To(ContainElement(machine{"a.example", "me", password}))
},
	Entry("as Windows saves it", "\ufeffmachine a.example\r\n\tlogin me\r\n\tpassword pw\r\n", "pw"),
	Entry("with comments", "# the machine for CI\nmachine a.example # ours\n# was: login old\nlogin me\npassword pw", "pw"),
	Entry("in another order", "machine b.example login b password b\nmachine a.example password pw account x login me", "pw"),
	Entry("with quotes", `machine a.example login "me" password "a \"b\" c"`, `a "b" c`),
	Entry("with odd characters", "machine a.example login me password #à%20'", "#à%20'"),
	Entry("when it is cut short", "machine a.example login me password pw\nmachine", "pw"),
)

var _ = Describe("A download", func() {
	It("keeps the cookies of a redirect, and sends a space as a browser does", func(ctx context.Context) {
		h := startHost(httptest.NewServer, func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("session"); err == nil {
				_, _ = io.WriteString(w, r.RequestURI)
				return
			}
			w.Header().Set("Set-Cookie", "session=1")
			w.Header().Set("Location", "/my app.zip?name=my app")
			w.WriteHeader(http.StatusSeeOther)
		})
		Expect(fetch(ctx, h.URL, Options{})).To(Equal("/my%20app.zip?name=my%20app"))
	})

	It("does not come back before Retry-After", func(ctx context.Context) {
		var opens time.Time
		h := startHost(httptest.NewServer, func(w http.ResponseWriter, _ *http.Request) {
			if opens.IsZero() {
				opens = time.Now().Add(time.Second)
			}
			if time.Now().Before(opens) {
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})
		Expect(fetch(ctx, h.URL, Options{})).To(BeEmpty())
		Expect(h.seen()).To(HaveLen(2))
	})

	DescribeTable("gives up on a host that stays busy", func(ctx context.Context, wait string, reason protocol.Reason, requests int) {
		h := startHost(httptest.NewServer, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", wait)
			w.WriteHeader(http.StatusServiceUnavailable)
		})
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		Expect(fetch(ctx, h.URL, Options{})).Error().To(HaveField("Reason", reason))
		Expect(h.seen()).To(HaveLen(requests))
	},
		Entry("at once, if the wait is past the time limit", "3600", protocol.DeadlineExceeded, 1),
		Entry("after a few waits", "0", protocol.SourceUnreachable, mostWaits+1),
	)
})

func FuzzReadNetrc(f *testing.F) {
	f.Add("# note\nmachine a login \"b c\" password d # note\ndefault login e\nmachine")
	f.Fuzz(func(t *testing.T, text string) {
		if machines := readNetrc(text); len(machines) > strings.Count(text, "machine")+strings.Count(text, "default") {
			t.Fatalf("got %q", machines)
		}
	})
}
