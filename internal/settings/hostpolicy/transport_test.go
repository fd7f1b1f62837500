package hostpolicy_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

// proxy answers for every host but loopback, and forwards nothing.
var proxy *server

type server struct {
	*httptest.Server
	requests atomic.Int32
}

func serve(handler http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handler(w, r)
	}))
	DeferCleanup(s.Close)
	return s
}

// Go reads the proxy variables once, so they are set for the whole suite.
var _ = BeforeSuite(func() {
	proxy = serve(func(w http.ResponseWriter, r *http.Request) {
		if target := r.URL.Query().Get("redirect"); target != "" {
			http.Redirect(w, r, target, http.StatusFound)
			return
		}
		fmt.Fprint(w, "proxied ", r.Host)
	})
	for name, value := range map[string]string{"HTTP_PROXY": proxy.URL, "HTTPS_PROXY": proxy.URL, "NO_PROXY": "", "no_proxy": ""} {
		GinkgoT().Setenv(name, value)
	}
	resolver := net.DefaultResolver
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("this suite has no DNS")
	}}
	DeferCleanup(func() { net.DefaultResolver = resolver })
})

func get(ctx context.Context, p hostpolicy.Policy, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	Expect(err).NotTo(HaveOccurred())
	client := &http.Client{Transport: p.Transport()}
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func byName(url string) string { return strings.Replace(url, "127.0.0.1", "localhost", 1) }

var _ = Describe("Connections", func() {
	var target *server
	BeforeEach(func() {
		target = serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "direct") })
		proxy.requests.Store(0)
	})

	It("are judged by the address that a name resolves to", func(ctx context.Context) {
		address := byName(target.Listener.Addr().String())
		Expect(policy("localhost", "").DialContext(ctx, "tcp", address)).Error().To(MatchError(hostpolicy.ErrRefused))
		connection, err := policy("127.0.0.1", "").DialContext(ctx, "tcp", address)
		Expect(err).NotTo(HaveOccurred())
		Expect(connection.Close()).To(Succeed())
	})

	It("reach loopback only if its address is allowed", func(ctx context.Context) {
		Expect(get(ctx, hostpolicy.Policy{}, target.URL)).Error().To(MatchError(hostpolicy.ErrRefused))
		Expect(target.requests.Load()).To(BeZero())
		Expect(get(ctx, policy("127.0.0.1", ""), target.URL)).To(Equal("direct"))
	})

	It("are judged again after a redirect", func(ctx context.Context) {
		first := serve(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, byName(target.URL), http.StatusFound)
		})
		Expect(get(ctx, policy("127.0.0.1", "localhost"), first.URL)).Error().To(MatchError(hostpolicy.ErrRefused))
		Expect([]int32{first.requests.Load(), target.requests.Load()}).To(Equal([]int32{1, 0}))
	})

	Context("through the admin's proxy", func() {
		It("need no rule for the proxy", func(ctx context.Context) {
			Expect(get(ctx, policy("git.example", ""), "http://git.example")).To(Equal("proxied git.example"))
		})

		DescribeTable("are refused before the proxy is asked", func(ctx context.Context, allow, deny, url string) {
			Expect(get(ctx, policy(allow, deny), url)).Error().To(MatchError(hostpolicy.ErrRefused))
			Expect(proxy.requests.Load()).To(BeZero())
		},
			Entry("for a denied name", "", "git.example", "http://git.example"),
			Entry("for a denied name over TLS", "", "git.example", "https://git.example"),
			Entry("for a denied address", "", "192.0.2.0/24", "http://192.0.2.1"),
			Entry("for a short spelling of loopback", "", "", "http://127.1"),
			Entry("for a name that is not allowed", "other.example", "", "http://git.example"),
		)

		It("do not open the proxy's own host to a redirect", func(ctx context.Context) {
			Expect(get(ctx, hostpolicy.Policy{}, "http://git.example/?redirect="+target.URL)).Error().To(MatchError(hostpolicy.ErrRefused))
			Expect([]int32{proxy.requests.Load(), target.requests.Load()}).To(Equal([]int32{1, 0}))
		})
	})
})
