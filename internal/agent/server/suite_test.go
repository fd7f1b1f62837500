package server_test

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/types"

	"github.com/buildermgr/builder-manager/internal/agent/client"
	"github.com/buildermgr/builder-manager/internal/agent/identity"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/runner"
	"github.com/buildermgr/builder-manager/internal/agent/server"
)

const patience = 30 * time.Second

var ctx = context.Background()

func TestAgent(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(patience)
	RunSpecs(t, "agent over TLS")
}

// pod is an agent on loopback, with the manager's client for it.
type pod struct {
	*client.Agent
	address  string
	identity identity.Identity
	dir      string
	// scratch outlasts builds, which know it as $SCRATCH. It also stands in for the machine's root.
	scratch string
	output  *gbytes.Buffer
	drain   context.CancelFunc
	stopped chan struct{}
	builds  int
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func newIdentity() identity.Identity { return must(identity.Load(must(identity.Generate()))) }

func startPod(options server.Options, environ ...string) *pod {
	listener := must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	p := &pod{
		address: listener.Addr().String(), identity: newIdentity(), output: gbytes.NewBuffer(), stopped: make(chan struct{}),
		dir: must(filepath.EvalSymlinks(GinkgoT().TempDir())), scratch: GinkgoT().TempDir(),
	}
	manager := newIdentity()
	p.Agent = client.New(manager).Agent(p.address, p.identity.Fingerprint())
	environ = append([]string{"PATH=/usr/bin:/bin:" + p.scratch, "SCRATCH=" + p.scratch, "HOME=" + GinkgoT().TempDir()}, environ...)
	options.Runner = must(runner.New(runner.Options{Dir: p.dir, Environ: environ, Output: p.output, System: os.DirFS(p.scratch)}))
	options.Identity, options.Manager = p.identity, manager.Fingerprint()
	var serving context.Context
	serving, p.drain = context.WithCancel(ctx)
	go func() {
		defer GinkgoRecover()
		defer close(p.stopped)
		Expect(server.Serve(serving, listener, options)).To(Succeed())
	}()
	DeferCleanup(func() {
		ids, _ := p.List(ctx)
		for _, id := range ids {
			Expect(p.Release(ctx, id)).To(Succeed())
		}
		p.drain()
		Eventually(p.stopped).Should(BeClosed())
	})
	return p
}

func request(command string) protocol.Request {
	return protocol.Request{Label: "ns/pkg", Command: command, Limits: protocol.Limits{
		ArchiveBytes: 64 << 20, UnpackedBytes: 64 << 20, Entries: 100, Depth: 10, LogBytes: 4096,
		FetchTimeout: patience, BuildTimeout: patience, PackTimeout: patience,
	}}
}

type files map[string]string

// zipOf makes a zip as Windows does, with no Unix modes.
func zipOf(content files) []byte {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		must(io.WriteString(must(writer.Create(name)), content[name]))
	}
	Expect(writer.Close()).To(Succeed())
	return buffer.Bytes()
}

const writeOutput = "\necho built > \"$DEPLOY_PKG\"\n"

// script is a source whose build.sh runs body, and then writes an output.
func script(body string) []byte { return zipOf(files{"build.sh": "#!/bin/sh\n" + body + writeOutput}) }

func (p *pod) lastID() string { return "b-" + strconv.Itoa(p.builds) }

func (p *pod) start(req protocol.Request, source []byte) string {
	GinkgoHelper()
	p.builds++
	var reader io.Reader
	if source != nil {
		reader = bytes.NewReader(source)
	}
	Expect(p.Submit(ctx, p.lastID(), req, reader)).To(Succeed())
	return p.lastID()
}

func (p *pod) await(id string) protocol.Status {
	GinkgoHelper()
	status := must(p.Status(ctx, id, 2*patience))
	Expect(status.Phase).To(Equal(protocol.Done))
	return status
}

func (p *pod) build(req protocol.Request, source []byte) protocol.Status {
	GinkgoHelper()
	return p.await(p.start(req, source))
}

func (p *pod) run(body string) protocol.Status {
	GinkgoHelper()
	return p.build(request("./build.sh"), script(body))
}

func (p *pod) artifact() []byte {
	stream := must(p.Artifact(ctx, p.lastID()))
	defer stream.Close()
	return must(io.ReadAll(stream))
}

func (p *pod) deployed(name string) string {
	data := p.artifact()
	return string(must(fs.ReadFile(must(zip.NewReader(bytes.NewReader(data), int64(len(data)))), name)))
}

// leftovers does not count Node's compile cache, which is meant to stay on a machine that has Node.
func (p *pod) leftovers() ([]os.DirEntry, error) {
	entries, err := os.ReadDir(p.dir)
	return slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == "_node" }), err
}

func (p *pod) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(p.scratch, name))
	return string(text)
}

func (p *pod) write(name, text string, mode fs.FileMode) {
	path := filepath.Join(p.scratch, name)
	Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	Expect(os.WriteFile(path, []byte(text), mode)).To(Succeed())
}

// alive reports whether the process whose id a script wrote to $SCRATCH/name runs.
func (p *pod) alive(name string) bool {
	Eventually(p.read).WithArguments(name).Should(HaveSuffix("\n"))
	return syscall.Kill(must(strconv.Atoi(strings.TrimSpace(p.read(name)))), 0) == nil
}

func haveArtifact() types.GomegaMatcher {
	return And(HaveField("Failure", BeNil()), HaveField("Artifact.Size", BeNumerically(">", 0)))
}

func failWith(reason protocol.Reason, parts ...string) types.GomegaMatcher {
	matchers := []types.GomegaMatcher{HaveField("Failure", Not(BeNil())), HaveField("Failure", HaveField("Reason", reason))}
	for _, part := range parts {
		matchers = append(matchers, HaveField("Failure.Message", ContainSubstring(part)))
	}
	return And(matchers...)
}
