//go:build e2e

package caches_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/runner"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

// builder is an agent that keeps its installs, as a pod does.
type builder struct {
	*runner.Runner
	environ []string
}

func newBuilder(searchPath string, variables ...string) builder {
	b := builder{environ: append(variables, "PATH="+searchPath, "HOME="+GinkgoT().TempDir())}
	b.Runner = must(runner.New(runner.Options{Dir: GinkgoT().TempDir(), Environ: b.environ, Output: GinkgoWriter}))
	return b
}

func (b builder) shell(ctx context.Context, dir, script string) string {
	GinkgoHelper()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, b.environ
	return must(programs.Output(cmd))
}

// build follows the source's recipe, and unpacks the archive into a new folder.
func (b builder) build(source texts) (log, dir string) {
	GinkgoHelper()
	request := protocol.Request{ByRecipe: true, Installs: protocol.Reuse, Limits: config.Defaults().Limits}
	run := must(b.Start("build", request, io.NopCloser(bytes.NewReader(kit.Zip(source)))))
	defer run.Discard()
	<-run.Done()
	Expect(run.Status().Failure).NotTo(HaveOccurred())
	archive, dir := must(run.Artifact()), GinkgoT().TempDir()
	Expect(os.CopyFS(dir, must(zip.NewReader(archive, archive.Size())))).To(Succeed())
	return run.Status().Log, dir
}

const fromTheCache = "the dependencies are from the cache"

var _ = Describe("The recipe for Node", func() {
	var packages *registry
	BeforeEach(func() { packages = startRegistry() })

	// locked gives the source with the lock file that its manager writes, and a builder that has that manager.
	locked := func(ctx context.Context, manager string, source texts) (builder, texts) {
		name, bin := strings.TrimRight(manager, "0123456789"), GinkgoT().TempDir()
		if name != manager {
			Expect(os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\nexec "+manager+` "$@"`), 0o755)).To(Succeed())
		}
		variables := []string{"npm_config_registry=" + packages.URL, "YARN_REGISTRY=" + packages.URL}
		if manager == "yarn4" {
			variables = []string{"YARN_NPM_REGISTRY_SERVER=" + packages.URL, "YARN_UNSAFE_HTTP_WHITELIST=127.0.0.1"}
		}
		b := newBuilder(bin+":"+peerPath(ctx), variables...)
		source[".npmrc"] = "registry=" + packages.URL + "\n"
		dir := GinkgoT().TempDir()
		Expect(os.CopyFS(dir, must(zip.NewReader(bytes.NewReader(kit.Zip(source)), int64(len(kit.Zip(source))))))).To(Succeed())
		b.shell(ctx, dir, name+" install")
		for _, name := range []string{"package-lock.json", "pnpm-lock.yaml", "yarn.lock"} {
			if lock, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
				source[name] = string(lock)
			}
		}
		return b, source
	}
	managers := []TableEntry{Entry(nil, "npm"), Entry(nil, "pnpm10"), Entry(nil, "pnpm12"), Entry(nil, "yarn1"), Entry(nil, "yarn4")}

	DescribeTable("builds with the development dependencies, ships without them, and installs once for two builds",
		func(ctx context.Context, manager string) {
			b, source := locked(ctx, manager, texts{"package.json": manifest{
				Name: "function", Version: "1.0.0", Dependencies: texts{"@scope/tool": "1.0.0"}, Dev: texts{"other": "npm:leaf@2.0.0"},
				Scripts: texts{"build": "node build.js"},
			}.text(), "build.js": `require("fs").writeFileSync("built", require("other"))`})
			for i, cached := range []types.GomegaMatcher{Not(ContainSubstring(fromTheCache)), ContainSubstring(fromTheCache)} {
				source["edited"] = strconv.Itoa(i)
				log, dir := b.build(source)
				Expect(log).To(cached)
				Expect(b.shell(ctx, dir, "cat edited built; node node_modules/@scope/tool/cli.js")).To(Equal(source["edited"] + "2.0.01.0.0"))
				Expect(listing(dir)).NotTo(Or(HaveKey("node_modules/other"), HaveKey(".npmrc")))
			}
		}, EntryDescription("with %s"), managers)

	DescribeTable("gives workspaces that load", func(ctx context.Context, manager string) {
		own := map[bool]string{false: "1.0.0", true: "workspace:*"}[manager != "npm" && manager != "yarn1"]
		b, source := locked(ctx, manager, texts{
			"package.json":        `{"name": "function", "private": true, "workspaces": ["lib"], "dependencies": {"lib": "` + own + `"}}`,
			"pnpm-workspace.yaml": "packages: [lib]\n",
			"lib/package.json":    manifest{Name: "lib", Version: "1.0.0", Dependencies: texts{"leaf": "2.0.0"}}.text(),
			"lib/index.js":        `module.exports = require("leaf")`,
		})
		log, dir := b.build(source)
		Expect(log).To(ContainSubstring("the project has workspaces"))
		Expect(b.shell(ctx, dir, `node -p 'require("lib")'`)).To(Equal("2.0.0"))
	}, EntryDescription("with %s"), managers)
})

var _ = DescribeTable("The recipe for pip installs once for two builds", func(ctx context.Context, list, content string) {
	const wheel = "leaf-1.0-py3-none-any.whl"
	wheels := GinkgoT().TempDir()
	Expect(os.WriteFile(filepath.Join(wheels, wheel), kit.Zip(leafWheel), 0o644)).To(Succeed())
	b := newBuilder(imagePath, "PIP_NO_INDEX=true", "PIP_FIND_LINKS="+wheels)
	for i := range 2 {
		log, dir := b.build(texts{list: content, "base.txt": "leaf\n", "hello.py": fmt.Sprintf("import leaf\nprint(%d)", i)})
		Expect(b.shell(ctx, dir, "python3 hello.py")).To(Equal(fmt.Sprint("from the leaf\n", i)))
		Expect(strings.Contains(log, fromTheCache)).To(Equal(i == 1))
		Expect(os.RemoveAll(wheels)).To(Succeed())
	}
},
	Entry("from a list that includes another", "requirements.txt", "-r base.txt # shared\r\n"),
	Entry("from a list that PowerShell saved", "requirements.txt", "\xff\xfel\x00e\x00a\x00f\x00\r\x00\n\x00"),
	Entry("from a project", "pyproject.toml", "[project]\nname = 'hello'\nversion = '1'\ndependencies = ['leaf>=1']\n"),
)
