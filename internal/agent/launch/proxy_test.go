package launch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The proxy", func() {
	// sendRequest writes the request line verbatim. The mock runtime responds with the target and the Upgrade header that it received.
	sendRequest := func(ctx context.Context, target, headers string) (status int, body string) {
		GinkgoHelper()
		runtime := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, r.RequestURI, r.Header.Get("Upgrade"))
		}))
		defer runtime.Close()
		proxy := httptest.NewServer(newProxy(&url.URL{Scheme: "http", Host: runtime.Listener.Addr().String()}))
		defer proxy.Close()
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", proxy.Listener.Addr().String())
		Expect(err).NotTo(HaveOccurred())
		defer conn.Close()
		fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: function\r\n%s\r\n", target, headers)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		content, err := io.ReadAll(response.Body)
		Expect(err).NotTo(HaveOccurred())
		return response.StatusCode, string(content)
	}

	for _, target := range []string{
		"/specialize", "/v2/specialize", "/v2/specialize?a=b", "/v2/specialize-env", "/V2/Specialize/", "/v2/%C5%BFpecialize",
		"/v2/specialize;a", "/v2;a/specialize", "/;a/v2/specialize", "/v2;a%2Fb/specialize", "/v2/specialize%3Ba",
		"/specialize/a", "/v2/specialize/a/b", "/specialize/../a", "/v2/specialize.json", "/v2/specialize%20", "/v2/specialize%00a",
		"/v2/specialize#a", "//v2///specialize", "/./v2/./specialize", "/a/../v2/specialize", "/a/..;/v2/specialize", "/a%2Fb/%2e%2e/specialize",
		`/v2\specialize`, "/v2%2Fspecialize", "/v2/%73pecialize", "/v2/%2573pecialize", "/v2/%25u0073pecialize",
		"//function/v2/specialize", "http://function/v2/specialize", "x:http://function/v2/specialize",
	} {
		It("rejects "+target, func(ctx context.Context) {
			status, _ := sendRequest(ctx, target, "")
			Expect(status).To(Equal(http.StatusNotFound))
		})
	}

	for _, target := range []string{
		"/", "/v2", "/v2/items;a=b", "/specialized", "/specialize-shop", "/api/specialize", "/v2/a/specialize", "/a/../b", "/a%2Fb", "/100%25",
		"/?next=/v2/specialize",
	} {
		It("forwards "+target+" unchanged", func(ctx context.Context) {
			_, body := sendRequest(ctx, target, "")
			Expect(body).To(Equal(target))
		})
	}

	DescribeTable("handles an Upgrade header", func(ctx context.Context, protocol, expected string) {
		_, body := sendRequest(ctx, "/", "Connection: Upgrade\r\nUpgrade: "+protocol+"\r\n")
		Expect(body).To(Equal("/" + expected))
	}, Entry("by forwarding websocket", "websocket", "websocket"), Entry("by removing h2c", "h2c", ""))
})
