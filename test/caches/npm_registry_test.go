//go:build e2e

package caches_test

import (
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"

	"github.com/buildermgr/builder-manager/test/kit"
)

// manifest is a package.json, and with Dist a registry's account of one.
type manifest struct {
	Name         string   `json:"name"`
	Version      string   `json:"version"`
	Bin          texts    `json:"bin,omitempty"`
	Scripts      texts    `json:"scripts,omitempty"`
	Dependencies texts    `json:"dependencies,omitempty"`
	Dev          texts    `json:"devDependencies,omitempty"`
	Optional     texts    `json:"optionalDependencies,omitempty"`
	Workspaces   []string `json:"workspaces,omitempty"`
	OS           []string `json:"os,omitempty"`
	CPU          []string `json:"cpu,omitempty"`
	Dist         texts    `json:"dist,omitempty"`

	files texts
}

func (m manifest) text() string { return string(must(json.Marshal(m))) }

func (m manifest) tarball() []byte {
	files := texts{"package.json": m.text(), "index.js": "module.exports = '" + m.Version + "';"}
	maps.Copy(files, m.files)
	return kit.TarGzip("package/", files)
}

var published = []manifest{
	{Name: "leaf", Version: "1.0.0"},
	{Name: "leaf", Version: "2.0.0"},
	{Name: "@scope/tool", Version: "1.0.0", Bin: texts{"tool": "cli.js"}, Dependencies: texts{"leaf": "1.0.0"}, files: texts{
		"cli.js": "#!/usr/bin/env node\nconsole.log(require('leaf'));", ".DS_Store": "kept", "été/" + strings.Repeat("long", 40): "",
	}},
	{Name: "scripted", Version: "1.0.0", Scripts: texts{"postinstall": "echo made > made"}},
	{Name: "portable", Version: "1.0.0", Optional: texts{"for-here": "1.0.0", "for-windows": "1.0.0", "for-mips": "1.0.0"}},
	{Name: "for-here", Version: "1.0.0", OS: []string{"!win32"}},
	{Name: "for-windows", Version: "1.0.0", OS: []string{"win32"}, Dependencies: texts{"leaf": "1.0.0"}},
	{Name: "for-mips", Version: "1.0.0", CPU: []string{"mips"}},
}

type registry struct {
	*httptest.Server
	// withheld names a package whose downloads fail.
	withheld atomic.Value
}

func startRegistry() *registry {
	type document struct {
		Name     string              `json:"name"`
		Versions map[string]manifest `json:"versions"`
		Tags     texts               `json:"dist-tags"`
		Time     texts               `json:"time"`
	}
	routes, documents := http.NewServeMux(), map[string]document{}
	r := &registry{Server: httptest.NewServer(routes)}
	DeferCleanup(r.Close)
	for _, m := range published {
		tarball, route := m.tarball(), "/"+m.Name+"/-/"+m.Version+".tgz"
		sum := sha512.Sum512(tarball)
		m.Dist = texts{"tarball": r.URL + route, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
		if documents[m.Name].Versions == nil {
			documents[m.Name] = document{m.Name, map[string]manifest{}, texts{}, texts{}}
		}
		about := documents[m.Name]
		about.Versions[m.Version], about.Tags["latest"], about.Time[m.Version] = m, m.Version, "2020-01-01T00:00:00Z"
		routes.HandleFunc(route, func(w http.ResponseWriter, request *http.Request) {
			if r.withheld.Load() == m.Name {
				http.NotFound(w, request)
				return
			}
			_, _ = w.Write(tarball)
		})
	}
	routes.HandleFunc("/{name}", func(w http.ResponseWriter, request *http.Request) {
		_ = json.NewEncoder(w).Encode(documents[request.PathValue("name")])
	})
	return r
}
