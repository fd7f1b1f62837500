//go:build e2e

package scale_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"golang.org/x/sync/errgroup"

	"github.com/buildermgr/builder-manager/test/registry"
)

// exchange is one request to the registry.
type exchange struct {
	method, path string
	query        url.Values
	header       http.Header
	body         []byte
}

// recordingRegistry is a real one, behind a proxy that notes each request so that a bare client can make the same ones.
type recordingRegistry struct {
	host, data string

	mu      sync.Mutex
	backend *url.URL
	seen    []exchange
}

func startRegistry(ctx context.Context) *recordingRegistry {
	r := &recordingRegistry{data: GinkgoT().TempDir()}
	Expect(registry.Prepare(ctx)).To(Succeed())
	r.serve(ctx, r.data)
	server := httptest.NewServer(&httputil.ReverseProxy{
		Transport: &http.Transport{MaxIdleConnsPerHost: 100},
		Rewrite: func(request *httputil.ProxyRequest) {
			in := request.In
			body, _ := io.ReadAll(in.Body)
			request.Out.Body = io.NopCloser(bytes.NewReader(body))
			r.mu.Lock()
			defer r.mu.Unlock()
			r.seen = append(r.seen, exchange{in.Method, in.URL.Path, in.URL.Query(), in.Header, body})
			request.SetURL(r.backend)
			request.Out.Host = in.Host
		},
	})
	DeferCleanup(server.Close)
	r.host = server.Listener.Addr().String()
	return r
}

// serve puts a registry with that data behind the proxy.
func (r *recordingRegistry) serve(ctx context.Context, data string) {
	free := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	Expect(free.Close()).To(Succeed())
	process := must(gexec.Start(must(registry.Command(ctx, free.Addr().String(), data)), GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { process.Kill().Wait() })
	var probe net.Conn
	Eventually(func() (err error) {
		probe, err = new(net.Dialer).DialContext(ctx, "tcp", free.Addr().String())
		return err
	}, time.Minute).Should(Succeed())
	Expect(probe.Close()).To(Succeed())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.backend = &url.URL{Scheme: "http", Host: free.Addr().String()}
}

func (r *recordingRegistry) take() (taken []exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken, r.seen = r.seen, nil
	return taken
}

var functionRepository = regexp.MustCompile(`/function-\d+/`)

// replay works on as many repositories at a time as the manager does.
func (r *recordingRegistry) replay(ctx context.Context, exchanges []exchange) time.Duration {
	const atOnce = 8
	byRepository := map[string][]exchange{}
	for i, e := range exchanges {
		key := cmp.Or(functionRepository.FindString(e.path), strconv.Itoa(i))
		byRepository[key] = append(byRepository[key], e)
	}
	bare := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: atOnce}}
	var sending errgroup.Group
	sending.SetLimit(atOnce)
	started := time.Now()
	for _, inOrder := range byRepository {
		sending.Go(func() error { return r.send(ctx, bare, inOrder) })
	}
	Expect(sending.Wait()).To(Succeed())
	return time.Since(started)
}

// send goes on with an upload at the address that this registry has given it.
func (r *recordingRegistry) send(ctx context.Context, bare *http.Client, exchanges []exchange) error {
	var upload string
	for _, e := range exchanges {
		address := "http://" + r.host + e.path + "?" + e.query.Encode()
		if e.query.Has("_state") {
			address = upload + "&digest=" + e.query.Get("digest")
		}
		request := must(http.NewRequestWithContext(ctx, e.method, address, bytes.NewReader(e.body)))
		request.Header = e.header
		response, err := bare.Do(request)
		if err != nil {
			return err
		}
		answer, _ := io.ReadAll(response.Body)
		if _ = response.Body.Close(); response.StatusCode >= http.StatusBadRequest && e.method != http.MethodHead && e.method != http.MethodGet {
			return fmt.Errorf("%s %s: %s", e.method, e.path, answer)
		}
		if response.StatusCode == http.StatusAccepted {
			upload = response.Header.Get("Location")
		}
	}
	return nil
}
