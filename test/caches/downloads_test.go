//go:build e2e

package caches_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/cache"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

var leafWheel = kit.Files{
	"leaf.py":                     "print('from the leaf')",
	"leaf-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: leaf\nVersion: 1.0\n",
	"leaf-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
	"leaf-1.0.dist-info/RECORD":   "",
}

var _ = Describe("A dependency", func() {
	var volume string
	var routes *http.ServeMux
	var server *httptest.Server
	var downloads atomic.Int32
	BeforeEach(func() {
		volume, routes = GinkgoT().TempDir(), http.NewServeMux()
		server = httptest.NewServer(routes)
		DeferCleanup(server.Close)
		downloads.Store(0)
	})
	serveText := func(route, kind, text string) {
		routes.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			_, _ = w.Write([]byte(text))
		})
	}
	serveDownload := func(route string, content []byte) {
		routes.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) {
			downloads.Add(1)
			w.Header().Set("Cache-Control", "max-age=31536000, immutable")
			_, _ = w.Write(content)
		})
	}
	// inNewPod runs a script with nothing of an earlier one's but the volume. The image's files are in the home folder.
	inNewPod := func(ctx context.Context, builder string, image texts, script string) string {
		GinkgoHelper()
		env := texts{"HOME": GinkgoT().TempDir(), "PATH": imagePath}
		for name, content := range image {
			Expect(os.MkdirAll(filepath.Dir(filepath.Join(env["HOME"], name)), 0o755)).To(Succeed())
			Expect(os.WriteFile(filepath.Join(env["HOME"], name), []byte(content), 0o644)).To(Succeed())
		}
		variables, release, err := must(cache.New(volume, 1<<30, GinkgoWriter)).Use(ctx, builder, env)
		Expect(err).NotTo(HaveOccurred())
		defer release()
		maps.Copy(env, variables)
		cmd := exec.CommandContext(ctx, "/bin/sh", "-ec", script)
		cmd.Dir = GinkgoT().TempDir()
		for name, value := range env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		return must(programs.Output(cmd))
	}
	expectOneDownloadForEachBuilder := func(ctx context.Context, image texts, script string) {
		GinkgoHelper()
		for i, builder := range []string{"first", "first", "patched"} {
			Expect(inNewPod(ctx, builder, image, script)).To(Equal("from the leaf"))
			Expect(downloads.Load()).To(BeEquivalentTo([]int{1, 1, 2}[i]))
		}
	}

	It("is downloaded once by pip, which still reads the image's settings", func(ctx context.Context) {
		const wheel = "leaf-1.0-py3-none-any.whl"
		serveText("/simple/leaf/", "text/html", `<a href="/`+wheel+`">`+wheel+`</a>`)
		serveDownload("/"+wheel, kit.Zip(leafWheel))
		settings := "[global]\ndisable-pip-version-check = true\ntrusted-host = 127.0.0.1\nindex-url = " + server.URL + "/simple\n"
		expectOneDownloadForEachBuilder(ctx, texts{".config/pip/pip.conf": settings},
			"python3 -m pip install --quiet --target . leaf; python3 -m leaf")
	})

	It("is downloaded once by Cargo, which still reads the image's settings", func(ctx context.Context) {
		const about = "[package]\nversion = \"1.0.0\"\nedition = \"2021\"\nname = "
		crate := kit.TarGzip("leaf-1.0.0/", texts{"Cargo.toml": about + `"leaf"`, "src/lib.rs": `pub const TEXT: &str = "from the leaf";`})
		serveText("/config.json", "application/json", `{"dl": "`+server.URL+`/crates"}`)
		serveText("/le/af/leaf", "text/plain",
			fmt.Sprintf(`{"name":"leaf","vers":"1.0.0","deps":[],"cksum":"%x","features":{},"yanked":false}`, sha256.Sum256(crate)))
		serveDownload("/crates/leaf/1.0.0/download", crate)
		expectOneDownloadForEachBuilder(ctx, texts{
			".cargo/config.toml":   "[registries.own]\nindex = \"sparse+" + server.URL + "/\"\n",
			"function/Cargo.toml":  about + "\"function\"\n[dependencies]\nleaf = { version = \"1\", registry = \"own\" }\n",
			"function/src/main.rs": `fn main() { println!("{}", leaf::TEXT); }`,
		}, `cp -R ~/function/. .; RUSTFLAGS="-C linker=$(ls "${PATH%%:*}"/*-conda-linux-gnu-gcc)" cargo run --quiet`)
	})
})
