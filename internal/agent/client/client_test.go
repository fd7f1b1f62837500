package client_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/client"
	"github.com/buildermgr/builder-manager/internal/agent/identity"
)

func TestClient(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "client")
}

func newIdentity() identity.Identity {
	encoded, err := identity.Generate()
	Expect(err).NotTo(HaveOccurred())
	loaded, err := identity.Load(encoded)
	Expect(err).NotTo(HaveOccurred())
	return loaded
}

var _ = Describe("a client of an agent that misbehaves", func() {
	var (
		pool        *client.Agents
		agent       *client.Agent
		address     string
		connections atomic.Int32
	)
	start := func(handler http.HandlerFunc) {
		manager, pod, peer := newIdentity(), newIdentity(), httptest.NewUnstartedServer(handler)
		connections.Store(0)
		peer.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateNew {
				connections.Add(1)
			}
		}
		peer.TLS = pod.TLS(manager.Fingerprint())
		peer.StartTLS()
		DeferCleanup(peer.Close)
		pool, address = client.New(manager), peer.Listener.Addr().String()
		agent = pool.Agent(address, pod.Fingerprint())
		DeferCleanup(pool.CloseIdle)
	}
	answer := func(body string) {
		start(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	}

	It("reuses a connection, but not for another pin at the same address", func(ctx context.Context) {
		answer(`["a"]`)
		Expect(agent.List(ctx)).To(ConsistOf("a"))
		Expect(agent.List(ctx)).To(ConsistOf("a"))
		Expect(connections.Load()).To(BeEquivalentTo(1))
		Expect(pool.Agent(address, newIdentity().Fingerprint()).List(ctx)).Error().To(MatchError(identity.ErrWrongPeer))
	})

	It("follows no redirect", func(ctx context.Context) {
		start(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) })
		Expect(agent.List(ctx)).Error().To(MatchError(ContainSubstring("answered 302")))
	})

	It("bounds replies, and takes no archive of unknown length", func(ctx context.Context) {
		answer(strings.Repeat(" ", 8<<20))
		Expect(agent.Status(ctx, "a", 0)).Error().To(MatchError(ContainSubstring("past the limit")))
		Expect(agent.List(ctx)).Error().To(MatchError(ContainSubstring("past the limit")))
		Expect(agent.Artifact(ctx, "a")).Error().To(MatchError(ContainSubstring("declared")))
	})

	It("notices an archive that is cut short", func(ctx context.Context) {
		start(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "10") })
		stream, err := agent.Artifact(ctx, "a")
		Expect(err).NotTo(HaveOccurred())
		defer stream.Close()
		Expect(io.Copy(io.Discard, stream)).Error().To(MatchError(io.ErrUnexpectedEOF))
	})

	DescribeTable("refuses a status that breaks the rules",
		func(ctx context.Context, body string) {
			answer(body)
			Expect(agent.Status(ctx, "a", 0)).Error().To(MatchError(ContainSubstring("invalid status")))
		},
		Entry("no result", `{"phase":"Done"}`),
		Entry("two results", `{"phase":"Done","unchanged":true,"artifact":{"size":1}}`),
		Entry("a reason that no condition could hold", `{"phase":"Done","failure":{"reason":"a b"}}`),
	)
})
