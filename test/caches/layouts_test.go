//go:build e2e

package caches_test

import (
	"context"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/kit"
)

// serveReleases is a registry with all that pnpm and Yarn ask of one, beyond what npm does.
func serveReleases(releases ...manifest) string {
	type document struct {
		Name     string              `json:"name"`
		Tags     texts               `json:"dist-tags"`
		Time     texts               `json:"time"`
		Versions map[string]manifest `json:"versions"`
	}
	served := map[string][]byte{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if served[r.URL.Path] == nil {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(served[r.URL.Path])
	}))
	DeferCleanup(server.Close)
	for _, m := range releases {
		listed := document{Name: m.Name, Tags: texts{}, Time: texts{}, Versions: map[string]manifest{}}
		_ = json.Unmarshal(served["/"+m.Name], &listed) // there is none before the first version
		route := "/" + m.Name + "/-/" + m.Name + "-" + m.Version + ".tgz"
		served[route] = m.tarball()
		sum := sha512.Sum512(served[route])
		m.Dist = texts{"tarball": server.URL + route, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
		listed.Tags["latest"], listed.Time[m.Version], listed.Versions[m.Version] = m.Version, "2020-01-01T00:00:00.000Z", m
		served["/"+m.Name] = must(json.Marshal(listed))
	}
	return server.URL
}

// workspaces has two versions of leaf, so that a module in the wrong place finds the wrong one.
func workspaces(anyWorkspace string) kit.Files {
	return kit.Files{
		"package.json": `{"name": "app", "private": true, "workspaces": ["packages/*"],
			"dependencies": {"branch": "1.0.0", "leaf": "2.0.0", "tools": "` + anyWorkspace + `"}}`,
		"index.js": "console.log(require('branch'), require('leaf'), require('tools'));",
		"packages/tools/package.json": manifest{
			Name: "tools", Version: "1.0.0", Dependencies: texts{"leaf": "1.0.0", "words": anyWorkspace},
		}.text(),
		"packages/tools/index.js":     "module.exports = require('leaf') + ' ' + require('words');",
		"packages/words/package.json": manifest{Name: "words", Version: "1.0.0", Dependencies: texts{"branch": "1.0.0"}}.text(),
		"packages/words/index.js":     "module.exports = require('branch');",
		"pnpm-workspace.yaml":         "packages: [packages/*]\n",
	}
}

var _ = Describe("An output", func() {
	const (
		loaded = "branch of 1.0.0 2.0.0 1.0.0 branch of 1.0.0\n"
		copied = `cp -R . "$DEPLOY_PKG"; cd "$DEPLOY_PKG"; `
	)
	var scratch string
	// install leaves in scratch what the function prints inside the build, and what it prints once cp has replaced its links.
	install := func(ctx context.Context, script, node string) packedBuild {
		GinkgoHelper()
		url := serveReleases(manifest{Name: "leaf", Version: "1.0.0"}, manifest{Name: "leaf", Version: "2.0.0"}, manifest{
			Name: "branch", Version: "1.0.0", Dependencies: texts{"leaf": "1.0.0"}, Bin: texts{"branch": "cli.js"}, files: texts{
				"index.js": "module.exports = 'branch of ' + require('leaf');", "cli.js": "#!/usr/bin/env node\nconsole.log(require('./index.js'));",
			},
		})
		source := workspaces("*")
		if strings.Contains(script, "pnpm") || strings.Contains(script, "yarn4") {
			source = workspaces("workspace:*")
		}
		source[".npmrc"], source[".yarnrc"], scratch = "registry="+url, `registry "`+url+`"`, GinkgoT().TempDir()
		return buildAndPack(ctx, source, script+`
			cd "$DEPLOY_PKG"; `+node+` index.js >"$SCRATCH/inside"
			cp -RL . "$SCRATCH/copy" || true; node "$SCRATCH/copy/index.js" >"$SCRATCH/copied" 2>&1 || true`,
			"SCRATCH="+scratch, "npm_config_audit=false", "npm_config_update_notifier=false", "pnpm_config_update_notifier=false",
			"YARN_NPM_REGISTRY_SERVER="+url, "YARN_UNSAFE_HTTP_WHITELIST=127.0.0.1", "YARN_ENABLE_TELEMETRY=0")
	}
	printed := func(name string) string { return string(must(os.ReadFile(filepath.Join(scratch, name)))) }

	DescribeTable("with workspaces loads from its archive", func(ctx context.Context, script string) {
		built := install(ctx, script, "node")
		Expect(built.run(ctx, "node index.js; node_modules/.bin/branch")).To(Equal(loaded + "branch of 1.0.0\n"))
	},
		Entry("npm", copied+"npm install"),
		Entry("npm, nested", copied+"npm install --install-strategy=nested"),
		Entry("npm, with links into the source",
			`npm install; mkdir "$DEPLOY_PKG"; ln -s "$PWD/node_modules" "$DEPLOY_PKG"; cp index.js "$DEPLOY_PKG"`),
		Entry("pnpm 10, hoisted", copied+"pnpm10 install --config.node-linker=hoisted"),
		Entry("pnpm 12, hoisted", copied+"pnpm12 install --config.node-linker=hoisted"),
		Entry("Yarn 1", copied+"yarn1 install --disable-self-update-check"),
		Entry("Yarn 4, with node_modules", copied+"echo 'nodeLinker: node-modules' >.yarnrc.yml; yarn4 install"),
	)

	DescribeTable("that loads only with its links fails the build", func(ctx context.Context, script, node, advice string) {
		built := install(ctx, script, node)
		Expect(printed("inside")).To(Equal(loaded))
		Expect(printed("copied")).NotTo(Equal(loaded))
		Expect(built.Failure).To(And(HaveField("Reason", protocol.OutputInvalid), HaveField("Message", ContainSubstring(advice))))
	},
		Entry("npm, linked", copied+"npm install --install-strategy=linked", "node", "--install-strategy=hoisted"),
		Entry("pnpm 10", copied+"pnpm10 install", "node", "--config.node-linker=hoisted"),
		Entry("pnpm 12", copied+"pnpm12 install", "node", "--config.node-linker=hoisted"),
		Entry("Yarn 4, as pnpm", copied+"echo 'nodeLinker: pnpm' >.yarnrc.yml; yarn4 install", "node", "nodeLinker: node-modules"),
		Entry("Yarn 4, Plug'n'Play", copied+"yarn4 install", "yarn4 node", "nodeLinker: node-modules"),
	)

	It("fails the build if it is one workspace, whose packages lie above it", func(ctx context.Context) {
		built := install(ctx, `npm install; ln -s "$PWD/packages/words" "$DEPLOY_PKG"`, "node")
		Expect(built.Failure).To(HaveField("Message", ContainSubstring(`needs "branch", which lies outside`)))
	})

	It("fails the build if a package links out of it, and loads once the advice is followed", func(ctx context.Context) {
		outside := GinkgoT().TempDir()
		Expect(os.WriteFile(outside+"/package.json", []byte(manifest{Name: "utils", Version: "1.0.0"}.text()), 0o644)).To(Succeed())
		Expect(os.WriteFile(outside+"/index.js", []byte("console.log('utils')"), 0o644)).To(Succeed())
		source := kit.Files{"package.json": manifest{Name: "app", Version: "1.0.0", Dependencies: texts{"utils": "file:" + outside}}.text()}
		const script = copied + "npm install --offline --no-audit"
		Expect(buildAndPack(ctx, source, script).Failure).
			To(HaveField("Message", And(ContainSubstring(`"node_modules/utils"`), ContainSubstring("--install-links"))))
		Expect(buildAndPack(ctx, source, script+" --install-links").run(ctx, `node -e 'require("utils")'`)).To(Equal("utils\n"))
	})

	It("has bytecode that Python uses, and the same bytes when it is built again", func(ctx context.Context) {
		source := kit.Files{"main.py": "print('hello')"}
		const script = copied + `touch -d "$WRITTEN" main.py; python -m compileall .`
		first := buildAndPack(ctx, source, script, "WRITTEN=2020-01-01")
		Expect(first.run(ctx, "python -B -v -c 'import main' 2>&1 | grep 'main.*matches'")).To(ContainSubstring("main.cpython"))
		Expect(buildAndPack(ctx, source, script, "WRITTEN=2021-01-01").archive).To(Equal(first.archive))
	})
})
