//go:build e2e

package caches_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/runner"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

// nodeManagers has the npm package of each, and its program.
var nodeManagers = map[string]struct{ release, program string }{
	"pnpm10": {"pnpm@10.34.10", "bin/pnpm.cjs"},
	"pnpm12": {"pnpm@12.31.0", "bin/pnpm.mjs"},
	"yarn1":  {"yarn@1.22.22", "bin/yarn.js"},
	"yarn4":  {"@yarnpkg/cli-dist@4.19.0", "bin/yarn.js"},
}

// peerPath is imagePath with the programs that make and read sources, and with pnpm and Yarn under the names of nodeManagers.
func peerPath(ctx context.Context) string {
	GinkgoHelper()
	tools := must(programs.Cache("source-tools"))
	Expect(programs.Once(tools, func(staging string) error {
		install := []string{"PATH=" + imagePath, "npm", "install", "--prefix", staging, "--ignore-scripts", "--no-bin-links", "--no-audit"}
		for name, manager := range nodeManagers {
			install = append(install, name+"@npm:"+manager.release)
			script := "#!/bin/sh\nexec node '" + filepath.Join(tools, "node_modules", name, manager.program) + "' \"$@\"\n"
			Expect(os.WriteFile(filepath.Join(staging, name), []byte(script), 0o755)).To(Succeed())
		}
		Expect(programs.Run(ctx, "env", install...)).To(Succeed())
		return programs.Conda(ctx, staging+"/conda", "--relocate-prefix", tools+"/conda",
			"curl", "tar", "zip", "unzip", "gzip", "bzip2", "xz", "zstd", "oras")
	})).To(Succeed())
	return tools + ":" + tools + "/conda/bin:" + imagePath
}

// peerShell runs a script in dir with those programs, and gives all that it printed.
func peerShell(ctx context.Context, dir, script string) (string, error) {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"PATH=" + peerPath(ctx), "HOME=" + GinkgoT().TempDir(), "LC_ALL=C.UTF-8"}, GinkgoWriter
	printed, err := cmd.Output()
	return string(printed), err
}

// packedBuild is a build by the agent's runner, whose own files are gone.
type packedBuild struct {
	protocol.Status
	archive []byte
}

// buildAndPack runs a script in a source, as a builder pod does.
func buildAndPack(ctx context.Context, source kit.Files, script string, environ ...string) packedBuild {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	environ = append(environ, "PATH="+peerPath(ctx), "HOME="+GinkgoT().TempDir())
	agent := must(runner.New(runner.Options{Dir: dir, Environ: environ, Output: GinkgoWriter, System: os.DirFS(dir)}))
	source["build.sh"] = "set -e\n" + script
	running := must(agent.Start("build", protocol.Request{Label: "test", Command: "sh build.sh", Limits: protocol.Limits{
		ArchiveBytes: 64 << 20, UnpackedBytes: 64 << 20, Entries: 10_000, Depth: 30, LogBytes: 16 << 10,
		FetchTimeout: time.Minute, BuildTimeout: 5 * time.Minute, PackTimeout: time.Minute,
	}}, io.NopCloser(bytes.NewReader(kit.Zip(source)))))
	defer running.Discard()
	<-running.Done()
	Expect(agent.Spent()).To(Succeed())
	Expect(filepath.Join(dir, "source")).NotTo(BeADirectory())
	built := packedBuild{Status: running.Status()}
	if built.Failure == nil {
		built.archive = must(io.ReadAll(must(running.Artifact())))
	}
	return built
}

// run unpacks the archive somewhere else, and runs a script there.
func (b packedBuild) run(ctx context.Context, script string) (string, error) {
	GinkgoHelper()
	Expect(b.Failure).NotTo(HaveOccurred())
	dir := GinkgoT().TempDir()
	Expect(os.WriteFile(filepath.Join(dir, "archive.zip"), b.archive, 0o644)).To(Succeed())
	return peerShell(ctx, dir, "unzip -q archive.zip -d function; cd function; "+script)
}
