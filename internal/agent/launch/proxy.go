package launch

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"syscall"
	"time"
)

// runtimeTransport connects to the runtime directly, whatever HTTP_PROXY says.
var runtimeTransport = &http.Transport{DialContext: dialRuntime, IdleConnTimeout: 90 * time.Second}

// dialRuntime falls back to ::1, where startOnLoopback binds a runtime that listens on an IPv6 socket.
func dialRuntime(ctx context.Context, network, address string) (net.Conn, error) {
	var dialer net.Dialer
	conn, err := dialer.DialContext(ctx, network, address)
	if !errors.Is(err, syscall.ECONNREFUSED) {
		return conn, err
	}
	_, port, _ := net.SplitHostPort(address) // the dialer has parsed address
	conn, fallbackErr := dialer.DialContext(ctx, network, net.JoinHostPort("::1", port))
	if fallbackErr != nil {
		return nil, err
	}
	return conn, nil
}

// newProxy forwards every request to runtime, except those that could load another file as the function.
func newProxy(runtime *url.URL) http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(runtime)
	proxy.Transport = runtimeTransport
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isLoadTarget(r.URL) {
			http.NotFound(w, r)
			return
		}
		// After an upgrade to h2c, the connection would carry requests that this handler does not see.
		if strings.Contains(strings.ToLower(r.Header.Get("Upgrade")), "h2") {
			r.Header.Del("Upgrade")
		}
		proxy.ServeHTTP(w, r)
	})
}

// serve proxies requests to runtime until ctx ends, and then waits for those in flight.
func serve(ctx context.Context, listen string, runtime *url.URL) error {
	server := &http.Server{Addr: listen, Handler: newProxy(runtime), ReadHeaderTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}
