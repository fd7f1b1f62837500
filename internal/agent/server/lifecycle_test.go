package server_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing/iotest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/client"
	"github.com/buildermgr/builder-manager/internal/agent/identity"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/server"
)

func (p *pod) submit(id string, source []byte) error {
	return p.Submit(ctx, id, request("./build.sh"), bytes.NewReader(source))
}

func (p *pod) list() ([]string, error) { return p.List(ctx) }

// submitAside submits in the background.
func (p *pod) submitAside(ctx context.Context, req protocol.Request, source io.Reader) <-chan error {
	result := make(chan error, 1)
	go func() { result <- p.Submit(ctx, "a", req, source) }()
	return result
}

var _ = Describe("a build's life", func() {
	var p *pod
	BeforeEach(func() { p = startPod(server.Options{}) })

	It("runs once however often it is submitted, and its id is spent when released", func() {
		source := script("echo run >> $SCRATCH/runs" + untilGo)
		Expect(p.Status(ctx, "a", 0)).Error().To(MatchError(client.ErrUnknownBuild))
		Expect(p.submit("a", source)).To(Succeed())
		Expect(p.Submit(ctx, "a", request("./build.sh"), rand.Reader)).To(Succeed())
		p.write("go", "", 0o644)
		Expect(p.await("a")).To(haveArtifact())
		Expect(p.submit("a", source)).To(Succeed())
		Expect(p.list()).To(ConsistOf("a"))

		Expect(p.Release(ctx, "a")).To(Succeed())
		Expect(p.Release(ctx, "a")).To(Succeed())
		Expect(p.Release(ctx, "never-seen")).To(Succeed())
		Expect(p.submit("a", source)).To(MatchError(client.ErrReleased))
		Expect(p.Status(ctx, "a", 0)).Error().To(MatchError(client.ErrReleased))
		Expect(p.list()).To(BeEmpty())
		Expect(p.read("runs")).To(Equal("run\n"))
	})

	It("leaves nothing after a broken upload, even in a single-use pod", func() {
		p = startPod(server.Options{SingleUse: true})
		broken := errors.New("storage went away")
		source := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken))
		Expect(p.Submit(ctx, "a", request("./build.sh"), source)).To(MatchError(broken))
		Expect(p.submit("a", script(""))).To(Succeed())
		Expect(p.await("a")).To(haveArtifact())
	})

	It("fails mid-upload past the size limit", func() {
		req := request("./build.sh")
		req.Limits.ArchiveBytes = 1 << 20
		Expect(p.Submit(ctx, "a", req, rand.Reader)).To(Succeed())
		Expect(p.await("a")).To(failWith(protocol.LimitExceeded, "1Mi"))
	})

	Describe("with an upload that stalls", func() {
		var stalled *io.PipeReader
		BeforeEach(func() {
			stalled, _ = io.Pipe()
			DeferCleanup(stalled.Close)
		})

		It("lets a second submission take over when the first breaks", func() {
			leader, die := context.WithCancel(ctx)
			first := p.submitAside(leader, request("./build.sh"), stalled)
			Eventually(p.list).Should(ConsistOf("a"))
			second := p.submitAside(ctx, request("./build.sh"), bytes.NewReader(script("")))
			Consistently(second).ShouldNot(Receive())
			die()
			Eventually(first).Should(Receive(MatchError(context.Canceled)))
			Eventually(second).Should(Receive(Succeed()))
			Expect(p.await("a")).To(haveArtifact())
		})

		It("ends at the fetch deadline", func() {
			req := request("./build.sh")
			req.Limits.FetchTimeout = 200 * time.Millisecond
			p.submitAside(ctx, req, stalled)
			Eventually(p.list).Should(ConsistOf("a"))
			Expect(p.await("a")).To(failWith(protocol.DeadlineExceeded, "fetching"))
		})

		It("can be released", func() {
			p.submitAside(ctx, request("./build.sh"), stalled)
			Eventually(p.list).Should(ConsistOf("a"))
			Expect(p.Release(ctx, "a")).To(Succeed())
			Expect(p.leftovers()).To(BeEmpty())
		})
	})

	It("is the only one of a single-use pod, also after its release", func() {
		p = startPod(server.Options{SingleUse: true})
		Expect(p.submit("a", script(""))).To(Succeed())
		Expect(p.submit("a", script(""))).To(Succeed())
		Expect(p.Submit(ctx, "b", request("./build.sh"), rand.Reader)).To(MatchError(client.ErrRefused))
		Expect(p.Release(ctx, "a")).To(Succeed())
		Expect(p.submit("b", script(""))).To(MatchError(client.ErrRefused))
	})

	It("ends when nobody collects it", func() {
		p = startPod(server.Options{Retention: 50 * time.Millisecond})
		Expect(p.submit("a", script(""))).To(Succeed())
		Eventually(p.list).Should(BeEmpty())
		Expect(p.leftovers()).To(BeEmpty())
	})

	It("does not begin with a bad id or limit", func() {
		Expect(p.submit("../a", script(""))).To(MatchError(ContainSubstring("build id")))
		Expect(p.Submit(ctx, "a", protocol.Request{}, nil)).To(MatchError(ContainSubstring("positive")))
	})
})

var _ = Describe("the agent's TLS", func() {
	var p *pod
	BeforeEach(func() { p = startPod(server.Options{}) })

	It("refuses a stranger's certificate", func() {
		stranger := client.New(newIdentity()).Agent(p.address, p.identity.Fingerprint())
		Expect(stranger.List(ctx)).Error().To(HaveOccurred())
		Expect(stranger.Submit(ctx, "a", request("./build.sh"), bytes.NewReader(script("")))).NotTo(Succeed())
		Expect(p.list()).To(BeEmpty())
	})

	It("refuses a caller with no certificate", func() {
		anonymous := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
		response, err := anonymous.RoundTrip(must(http.NewRequestWithContext(ctx, http.MethodGet, "https://"+p.address+protocol.BuildsPath, nil)))
		if err == nil {
			_ = response.Body.Close()
		}
		Expect(err).To(HaveOccurred())
	})

	It("is refused by a manager that pinned another key", func() {
		Expect(client.New(newIdentity()).Agent(p.address, newIdentity().Fingerprint()).List(ctx)).Error().To(MatchError(identity.ErrWrongPeer))
	})
})
