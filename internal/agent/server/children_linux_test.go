package server_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/server"
)

// daemon starts an orphan in a session of its own, with no trace of the build, that holds the output pipe.
func daemon(name string) string {
	file := "$SCRATCH/" + name
	return `(env -i setsid sh -c "cd /; echo \$\$ > ` + file + `; exec sleep 100" &); while [ ! -s ` + file + " ]; do sleep 0.01; done\n"
}

var _ = Describe("on Linux", func() {
	var p *pod
	BeforeEach(func() { p = startPod(server.Options{}) })

	It("a build's daemon dies when it ends, and a child that the program had before lives", func() {
		other := exec.CommandContext(ctx, "sleep", "100")
		Expect(other.Start()).To(Succeed())
		DeferCleanup(func() { _ = other.Process.Kill(); _ = other.Wait() })
		Expect(p.run(daemon("ours"))).To(haveArtifact())
		Expect(p.alive("ours")).To(BeFalse())
		Expect(other.Process.Signal(syscall.Signal(0))).To(Succeed())
	})

	It("a new build ends the one that runs, with its daemon", func() {
		forgotten := p.start(request("./build.sh"), script(daemon("pid")+untilGo))
		Expect(p.alive("pid")).To(BeTrue())
		Expect(p.run("! kill -0 $(cat $SCRATCH/pid) || exit 1")).To(haveArtifact())
		Expect(p.await(forgotten)).To(failWith(protocol.AgentError, "cancelled"))
	})

	It("a command that never ends is killed at its deadline with all its children, and keeps its log", func() {
		req := request("./build.sh")
		req.Limits.BuildTimeout = 2 * time.Second
		status := p.build(req, script("trap '' TERM; printf partial; "+daemon("pid")+"sleep 100"))
		Expect(status).To(failWith(protocol.DeadlineExceeded, "build command", "2s", "buildermgr.dev/build-timeout"))
		Expect(status.Log).To(Equal("partial"))
		Expect(p.alive("pid")).To(BeFalse())
	})

	It("the command is the OOM killer's first choice", func() {
		Expect(p.run("cat /proc/self/oom_score_adj").Log).To(Equal("1000\n"))
		Expect(os.ReadFile("/proc/self/oom_score_adj")).NotTo(BeEquivalentTo("1000\n"))
	})

	It("a disk that fills under the agent is the platform's fault", func() {
		Expect(os.Symlink("/dev/full", filepath.Join(p.dir, "_download"))).To(Succeed())
		Expect(p.run("")).To(failWith(protocol.BuilderDiskFull))
	})
})
