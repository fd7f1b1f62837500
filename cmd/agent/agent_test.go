package main

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/buildermgr/builder-manager/internal/agent/client"
	"github.com/buildermgr/builder-manager/internal/agent/identity"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

const patience = 30 * time.Second

var (
	ctx    = context.Background()
	binary string
)

func TestAgent(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(patience)
	RunSpecs(t, "agent program")
}

var _ = BeforeSuite(func() {
	binary = must(gexec.BuildWithEnvironment("github.com/buildermgr/builder-manager/cmd/agent", []string{"CGO_ENABLED=0"}))
	DeferCleanup(gexec.CleanupBuildArtifacts)
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func startAgent(args ...string) *gexec.Session {
	session := must(gexec.Start(exec.CommandContext(ctx, args[0], args[1:]...), GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { session.Kill().Wait() })
	return session
}

// installIn gives the fingerprint that the agent reports.
func installIn(dir string) string {
	report := filepath.Join(GinkgoT().TempDir(), "report")
	Eventually(startAgent(binary, "install", dir, "--report", report)).Should(gexec.Exit(0))
	fingerprint, architecture, _ := strings.Cut(string(must(os.ReadFile(report))), " ")
	Expect(architecture).To(Equal(runtime.GOARCH))
	return fingerprint
}

type pod struct {
	*client.Agent
	session *gexec.Session
	health  string
}

// startPod installs the agent, and serves dir with the installed copy.
func startPod(dir string, flags ...string) pod {
	tools, manager := filepath.Join(dir, "tools"), must(identity.Load(must(identity.Generate())))
	fingerprint := installIn(tools)
	session := startAgent(append([]string{filepath.Join(tools, "agent"), "serve", "--identity", tools, "--manager", manager.Fingerprint(),
		"--dir", dir, "--listen", "127.0.0.1:0", "--health", "127.0.0.1:0"}, flags...)...)
	Eventually(session).Should(gbytes.Say(`ready for builds on \S+\n`))
	addresses := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindAllString(string(session.Out.Contents()), 2)
	return pod{Agent: client.New(manager).Agent(addresses[1], fingerprint), session: session, health: "http://" + addresses[0]}
}

func request(label, command string) protocol.Request {
	return protocol.Request{Label: label, Command: command, Limits: protocol.Limits{
		ArchiveBytes: 1 << 20, UnpackedBytes: 1 << 20, Entries: 10, Depth: 10, LogBytes: 1 << 16,
		FetchTimeout: patience, BuildTimeout: patience, PackTimeout: patience,
	}}
}

// submit sends script as a single file, which lands at SRC_PKG.
func (p pod) submit(id, script string) error {
	return p.Submit(ctx, id, request(id, `sh -c '. "$SRC_PKG"'`), strings.NewReader(script))
}

func statusCode(url string) int {
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil)))
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	return response.StatusCode
}

var _ = Describe("the agent", func() {
	var dir string
	BeforeEach(func() { dir = GinkgoT().TempDir() })

	It("installs itself for any user, and keeps its key when run again", func() {
		fingerprint := installIn(dir)
		Expect(identity.CheckFingerprint(fingerprint)).To(Succeed())
		Expect(installIn(dir)).To(Equal(fingerprint))
		Expect(os.Stat(filepath.Join(dir, "agent"))).To(HaveField("Mode()", os.FileMode(0o755)))
		Expect(os.Stat(filepath.Join(dir, identityFile))).To(HaveField("Mode()", os.FileMode(0o644)))
	})

	It("does not serve without the manager's fingerprint", func() {
		session := startAgent(binary, "serve", "--identity", dir, "--dir", dir, "--listen", "127.0.0.1:0", "--health", "")
		Eventually(session).Should(gexec.Exit(1))
		Expect(session.Err).To(gbytes.Say("--manager"))
	})

	It("clears leftovers, offers only its health in plain HTTP, and stops at once when idle", func() {
		Expect(os.MkdirAll(filepath.Join(dir, "old", "build"), 0o755)).To(Succeed())
		p := startPod(dir)
		Expect(os.ReadDir(dir)).To(ConsistOf(HaveField("Name()", "tools")))
		Expect(statusCode(p.health + "/healthz")).To(Equal(http.StatusOK))
		Expect(statusCode(p.health + protocol.BuildsPath)).To(Equal(http.StatusNotFound))
		Eventually(p.session.Terminate()).Should(gexec.Exit(0))
	})

	It("stops if the kubelet never probes it, and needs only one probe to stay", func() {
		probed := startPod(dir, "--probe-within", "3s")
		Expect(statusCode(probed.health + "/healthz")).To(Equal(http.StatusOK))
		unprobed := startPod(GinkgoT().TempDir(), "--probe-within", "3s")
		Eventually(unprobed.session).Should(And(gexec.Exit(0), gbytes.Say("no probe has come")))
		Consistently(probed.session).ShouldNot(gexec.Exit())
	})

	It("takes no new build after SIGTERM, and exits when the last is collected", func() {
		p := startPod(dir)
		Expect(p.submit("a", "echo started; while [ ! -e go ]; do sleep 0.02; done; echo x > $DEPLOY_PKG")).To(Succeed())
		Eventually(p.session).Should(gbytes.Say(`\[a\] started`))
		p.session.Terminate()
		Eventually(p.session).Should(gbytes.Say("takes no new build"))
		Expect(p.submit("b", "true")).To(MatchError(client.ErrRefused))

		Expect(os.WriteFile(filepath.Join(dir, "go"), nil, 0o644)).To(Succeed())
		Expect(p.Status(ctx, "a", patience)).To(HaveField("Artifact", Not(BeNil())))
		Consistently(p.session).ShouldNot(gexec.Exit())
		Expect(p.Release(ctx, "a")).To(Succeed())
		Eventually(p.session).Should(gexec.Exit(0))
		Expect(p.session.Err.Contents()).To(BeEmpty())
	})
})
