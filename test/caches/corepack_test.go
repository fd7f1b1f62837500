//go:build e2e

package caches_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

const corepackRelease = "corepack@0.36.0"

// serveRealPackages serves the real tarball of each NAME@VERSION from a registry on loopback, and returns its URL.
// It redirects every other request to the registry at fallbackURL.
func serveRealPackages(ctx context.Context, fallbackURL string, releases ...string) string {
	GinkgoHelper()
	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	DeferCleanup(server.Close)
	serveJSON := func(route string, value any) {
		routes.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(value) })
	}
	for _, release := range releases {
		name, version, _ := strings.Cut(release, "@")
		dir := must(programs.Cache("npm-" + release))
		Expect(programs.Once(dir, func(staging string) error {
			return programs.Run(ctx, "env", "PATH="+imagePath, "npm", "pack", "--pack-destination", staging, release)
		})).To(Succeed())
		tarball := fmt.Sprintf("/%s-%s.tgz", name, version)
		routes.Handle(tarball, http.FileServerFS(os.DirFS(dir)))
		described := manifest{Name: name, Version: version, Dist: texts{"tarball": server.URL + tarball}}
		if release == corepackRelease { // npm links the executables that the registry lists
			described.Bin = texts{"corepack": "dist/corepack.js"}
		}
		serveJSON("/"+name+"/"+version, described)
		serveJSON("/"+name, map[string]any{"name": name, "versions": map[string]manifest{version: described}})
	}
	routes.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
		http.Redirect(w, request, fallbackURL+request.RequestURI, http.StatusFound)
	})
	return server.URL
}

var _ = DescribeTable("The recipe for Node gets the declared package manager on an image that has only npm",
	func(ctx context.Context, manager string) {
		release := nodeManagers[manager].release
		registryURL := serveRealPackages(ctx, startRegistry().URL, corepackRelease, release)
		binDir := GinkgoT().TempDir()
		condaBinDir, _, _ := strings.Cut(imagePath, ":")
		for _, executable := range []string{filepath.Join(condaBinDir, "node"), filepath.Join(condaBinDir, "npm"), "/bin/sh"} {
			Expect(os.Symlink(executable, filepath.Join(binDir, filepath.Base(executable)))).To(Succeed())
		}
		// The loopback registry has no signatures.
		b := newBuilder(binDir, "npm_config_registry="+registryURL, "YARN_REGISTRY="+registryURL, "COREPACK_NPM_REGISTRY="+registryURL,
			"COREPACK_INTEGRITY_KEYS=0")
		source := texts{
			".npmrc":   "registry=" + registryURL + "\n",
			"build.js": `require("fs").writeFileSync("agent", process.env.npm_config_user_agent)`,
			"package.json": `{"name": "function", "packageManager": "` + release + `", "dependencies": {"leaf": "2.0.0"},
				"scripts": {"build": "node build.js"}}`,
		}
		_, dir := b.build(source)
		Expect(b.shell(ctx, dir, `node -p 'require("leaf")'`)).To(Equal("2.0.0"))
		Expect(os.ReadFile(filepath.Join(dir, "agent"))).To(HavePrefix(strings.Replace(release, "@", "/", 1)))

		source["edited"] = "true"
		log, _ := b.build(source)
		Expect(log).To(ContainSubstring(fromTheCache))
	},
	Entry(nil, "pnpm10"), Entry(nil, "yarn1"),
)
