// Package server offers a runner to the manager, and to nobody else, over TLS.
package server

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/buildermgr/builder-manager/internal/agent/identity"
	"github.com/buildermgr/builder-manager/internal/agent/runner"
)

const (
	defaultRetention = time.Hour
	// headerTimeout also bounds the handshake.
	headerTimeout = 10 * time.Second
	// idleTimeout is longer than the client's, so that the client closes first.
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = time.Second
	maxHeaderBytes  = 16 << 10
)

// Options configure Serve.
type Options struct {
	Runner   *runner.Runner
	Identity identity.Identity
	// Manager is the fingerprint of the only key that may call.
	Manager string
	// SingleUse refuses every build after the first.
	SingleUse bool
	// Retention is how long an ended build waits to be collected. The default is an hour.
	Retention time.Duration
}

// Serve answers the manager on listener. Once ctx ends it takes no new build,
// and returns as soon as no running or uncollected build is left.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	options.Retention = cmp.Or(options.Retention, defaultRetention)
	builds := newRegistry(options)
	defer context.AfterFunc(ctx, func() {
		builds.drain()
		fmt.Fprintln(options.Runner.Output, "agent: takes no new build, and stops once the last is collected")
	})()
	return serveUntil(builds.drained, tls.NewListener(listener, options.Identity.TLS(options.Manager)), builds.routes())
}

// ServeHealth answers the kubelet's GET /healthz in plain HTTP, until ctx ends. It calls probed for each.
func ServeHealth(ctx context.Context, listener net.Listener, probed func()) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		probed()
		_, _ = io.WriteString(w, "ok\n")
	})
	return serveUntil(ctx.Done(), listener, mux)
}

func serveUntil(stop <-chan struct{}, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          log.New(quietHandshakes{}, "agent: ", 0),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-stop:
	}
	// The answer to the last release is still on its way.
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	_ = server.Shutdown(ctx)
	return nil
}

// quietHandshakes keeps port scans and TCP probes out of the log that users read for their builds.
type quietHandshakes struct{}

func (quietHandshakes) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("TLS handshake error")) {
		return len(line), nil
	}
	return os.Stderr.Write(line)
}
