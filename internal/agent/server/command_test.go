package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/buildermgr/builder-manager/internal/agent/client"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/server"
)

// untilGo holds a script until the spec writes $SCRATCH/go.
const untilGo = "\nwhile [ ! -e $SCRATCH/go ]; do sleep 0.02; done\n"

var _ = Describe("the build command", func() {
	var p *pod
	BeforeEach(func() { p = startPod(server.Options{}) })

	It("runs in SRC_PKG with empty input, its own TMPDIR, and no DEPLOY_PKG yet", func() {
		status := p.run(`set -e; cat; [ ! -e $DEPLOY_PKG ]; touch $TMPDIR/x; pwd; echo $SRC_PKG; dirname $DEPLOY_PKG; dirname $TMPDIR`)
		source := filepath.Join(p.dir, "source")
		Expect(status).To(haveArtifact())
		Expect(strings.Fields(status.Log)).To(Equal([]string{source, source, p.dir, p.dir}))
		Expect(p.deployed("deploy")).To(Equal("built\n"))
		Expect(p.AwaitClean(ctx)).To(Succeed())
		Expect(p.leftovers()).To(BeEmpty())
	})

	DescribeTable("may print much",
		func(body string) {
			status := p.run("echo first; " + body + "; echo; echo last")
			Expect(status).To(haveArtifact())
			Expect(status.Log).To(And(HavePrefix("first\n"), ContainSubstring("bytes cut"), HaveSuffix("last\n")))
			Expect(len(status.Log)).To(BeNumerically("<=", 4096))
		},
		Entry("300 KB to stderr", "yes warning | head -c 300000 >&2"),
		Entry("one line of 200 KB", `head -c 200000 /dev/zero | tr '\0' x`),
		Entry("4 MB", "yes some output | head -c 4000000"),
	)

	It("keeps stdout and stderr in order, and shows lines while it runs", func() {
		id := p.start(request("./build.sh"), script("echo 1; echo 2 >&2; echo 3"+untilGo))
		Eventually(p.output).Should(gbytes.Say(`^agent: build b-1 started\n\[ns/pkg\] 1\n\[ns/pkg\] 2\n\[ns/pkg\] 3\n`))
		Expect(p.Status(ctx, id, time.Millisecond)).To(And(HaveField("Phase", protocol.Building), HaveField("Log", "1\n2\n3\n")))
	})

	It("runs once when it fails, and gives its message and exit code", func() {
		status := p.run("echo run >> $SCRATCH/runs; echo no such module >&2; exit 3")
		Expect(status).To(failWith(protocol.CommandFailed, "code 3", "no such module"))
		Expect(status.Failure.ExitCode).To(HaveValue(Equal(3)))
		Expect(p.read("runs")).To(Equal("run\n"))
		Expect(p.Artifact(ctx, p.lastID())).Error().To(MatchError(ContainSubstring("no archive")))
	})

	It("must write DEPLOY_PKG", func() {
		Expect(p.run("exit 0")).To(failWith(protocol.OutputMissing, "DEPLOY_PKG"))
	})

	It("gets quoted words as one argument", func() {
		Expect(p.build(request(`./build.sh "two words" *`), script(`printf '<%s>' "$@"`)).Log).To(Equal("<two words><*>"))
	})

	It("is refused whole when it needs a shell", func() {
		Expect(p.build(request("./build.sh && true"), script("echo run > $SCRATCH/runs"))).To(failWith(protocol.CommandInvalid, "sh -c"))
		Expect(p.read("runs")).To(BeEmpty())
	})

	It("signals only its own process group", func() {
		Expect(p.run("trap '' TERM HUP; kill 0; kill -HUP 0")).To(haveArtifact())
		Expect(p.run("kill 0")).To(And(failWith(protocol.CommandFailed, "SIGTERM"), HaveField("Failure.ExitCode", BeNil())))
	})

	It("has failed by its own fault if it only speaks of a full disk", func() {
		Expect(p.run("echo 'cp: No space left on device'; exit 1")).To(failWith(protocol.CommandFailed, "No space left"))
	})

	It("cannot remove an earlier build's archive", func() {
		Expect(p.run("")).To(haveArtifact())
		Expect(p.run("cd ..; rm -rf ./* ./.[!.]*")).To(haveArtifact())
		p.builds--
		Expect(p.deployed("deploy")).To(Equal("built\n"))
	})

	It("is the last of its pod if it leaves the folder changed", func() {
		Expect(p.run("chmod 1700 ..")).To(haveArtifact())
		Expect(p.AwaitClean(ctx)).To(MatchError(ContainSubstring(p.dir + " was changed")))
		Expect(p.submit("next", script(""))).To(MatchError(client.ErrRefused))
		Expect(p.deployed("deploy")).To(Equal("built\n"))
	})

	Describe("beside the OOM killer", func() {
		const oomKill = "echo oom_kill 5 > $SCRATCH/sys/fs/cgroup/memory.events; "
		BeforeEach(func() {
			p.write("sys/fs/cgroup/memory.events", "oom_kill 4\n", 0o644)
			p.write("sys/fs/cgroup/memory.max", "268435456\n", 0o644)
		})

		It("quotes the limit when it or its child was killed", func() {
			Expect(p.run(oomKill + "exit 1")).To(failWith(protocol.OutOfMemory, "256Mi"))
		})

		It("does not blame memory for another SIGKILL", func() {
			Expect(p.run("kill -9 $$")).To(failWith(protocol.CommandFailed, "SIGKILL"))
		})
	})

	DescribeTable("starts although the script was saved",
		func(text string) {
			Expect(p.build(request("./build.sh"), zipOf(files{"build.sh": text}))).To(haveArtifact())
		},
		Entry("with CRLF", strings.ReplaceAll("#!/bin/sh"+writeOutput, "\n", "\r\n")),
		Entry("with a byte order mark", "\ufeff#!/usr/bin/env sh"+writeOutput),
		Entry("with no #! line", writeOutput),
	)

	DescribeTable("names why it cannot run",
		func(command, text string, reason protocol.Reason, cause string) {
			p.write("plain", "#!/bin/sh\n", 0o644)
			p.write("windows", "#!/bin/sh\r\n", 0o755)
			Expect(p.build(request(command), zipOf(files{"build.sh": text}))).To(failWith(reason, cause))
		},
		Entry("not in PATH", "no-such-tool", "", protocol.CommandInvalid, "PATH"),
		Entry("not in the image", "/no/such/build", "", protocol.CommandInvalid, "not found in the builder image"),
		Entry("not in the source", "./Build.bash", "", protocol.CommandInvalid, "not found in the source"),
		Entry("no ./", "build.sh", "", protocol.CommandInvalid, "write ./build.sh"),
		Entry("a folder", "./", "", protocol.CommandInvalid, "folder"),
		Entry("the image's file has no execute bit", "plain", "", protocol.CommandInvalid, "execute bit"),
		Entry("the image's file has CRLF", "windows", "", protocol.CommandInvalid, "CRLF"),
		Entry("no interpreter", "./build.sh", "#!/no/bash\n", protocol.CommandInvalid, `"/no/bash"`),
		Entry("no interpreter for env", "./build.sh", "#!/usr/bin/env nolang\n", protocol.CommandInvalid, `"nolang"`),
		Entry("UTF-16", "./build.sh", "\xff\xfe#\x00!\x00", protocol.CommandInvalid, "UTF-16"),
		Entry("another platform's program", "./build.sh", "MZ\x00\x00", protocol.CommandInvalid, "nor a program for"),
		Entry("sh fails on CRLF", "sh build.sh", "set -e\r\nfalse\r\n", protocol.CommandFailed, "CRLF"),
	)

	DescribeTable("runs a script with CRLF line ends", func(command string) {
		source := zipOf(files{"build.sh": "#!/bin/sh\r\nset -e\r\necho built > $DEPLOY_PKG\r\n"})
		Expect(p.build(request(command), source)).To(haveArtifact())
		Expect(p.deployed("deploy")).To(Equal("built\n"))
	},
		EntryDescription("as %s"), Entry(nil, "./build.sh"), Entry(nil, "sh build.sh"),
	)

	It("leaves the disk as it was after many builds, half of them failing", func() {
		const litter = `head -c 1000000 /dev/zero > $TMPDIR/big; mkdir -p a/b; chmod 500 a; touch $DEPLOY_PKG.zip $SRC_PKG.tmp; `
		for range 10 {
			Expect(p.run(litter)).To(haveArtifact())
			Expect(p.run(litter + "exit 1")).To(failWith(protocol.CommandFailed))
		}
		Expect(p.AwaitClean(ctx)).To(Succeed())
		Expect(p.leftovers()).To(BeEmpty())
	})
})

var _ = Describe("the command's environment", func() {
	It("puts the container's variables over defaults, and inputs over both", func() {
		p := startPod(server.Options{}, "A=container", "C=container", "https_proxy=container")
		req := request("./build.sh")
		req.DefaultEnv = map[string]string{"A": "default", "B": "default", "HTTPS_PROXY": "default"}
		req.Inputs = []protocol.Input{{Variable: "C", Value: []byte("input")}}
		Expect(p.build(req, script(`echo $A $B $C ${HTTPS_PROXY-unset}`)).Log).To(Equal("container default input unset\n"))
	})

	It("has a home that is writable, of which only the tools' caches last", func() {
		p := startPod(server.Options{}, "HOME=/no/such/home")
		Expect(p.run("cd; mkdir -p .npm .cache/pip .cache/other; touch .npmrc .npm/a .cache/pip/b .cache/other/c")).To(haveArtifact())
		Expect(strings.Fields(p.run("cd; find . -type f").Log)).To(ConsistOf("./.npm/a", "./.cache/pip/b"))
	})

	It("gives inputs as private files, and masks secrets everywhere", func() {
		home := GinkgoT().TempDir()
		p := startPod(server.Options{SingleUse: true}, "HOME="+home)
		req := request("./build.sh")
		req.Inputs = []protocol.Input{
			{Variable: "TOKEN", Value: []byte("s3cret\n"), Secret: true},
			{File: ".m2/settings", Value: []byte("user=me\r\npass=hunter2\r\n"), Secret: true},
			{File: "large", Value: make([]byte, protocol.MaxInputBytes-100)},
		}
		status := p.build(req, script(`ls -l ~/.m2/settings | cut -c1-10; cat ~/.m2/settings; echo bad $TOKEN; exit 1`))
		Expect(status.Log).To(Equal("-rw-------\n***\r\n***\r\nbad ***\n"))
		Expect(status).To(failWith(protocol.CommandFailed, "bad ***"))
		Expect(string(p.output.Contents())).NotTo(MatchRegexp("s3cret|hunter2"))
		Expect(p.Release(ctx, p.lastID())).To(Succeed())
		Expect(os.ReadDir(filepath.Join(home, ".m2"))).To(BeEmpty())
	})

	DescribeTable("refuses an input",
		func(input protocol.Input, cause string) {
			req := request("./build.sh")
			req.Inputs = []protocol.Input{input}
			Expect(startPod(server.Options{}).build(req, script(""))).To(failWith(protocol.CommandInvalid, cause))
		},
		Entry("outside the home", protocol.Input{File: "../x"}, "below the home"),
		Entry("with a NUL in a variable", protocol.Input{Variable: "A", Value: []byte{0}}, "as a file"),
		Entry("too large for a variable", protocol.Input{Variable: "A", Value: []byte(strings.Repeat("x", 2<<20))}, "as files"),
	)

	It("joins the CA bundle with the image's roots, unless the container chose", func() {
		p := startPod(server.Options{}, "PIP_CERT=/mine")
		p.write("etc/ssl/cert.pem", "image", 0o644)
		req := request("./build.sh")
		req.CABundle = []byte("ours")
		status := p.build(req, script(`echo $PIP_CERT; cat $SSL_CERT_FILE $NODE_EXTRA_CA_CERTS`))
		Expect(status.Log).To(Equal("/mine\nimage\nours\nimage\nours\n"))
	})
})
