package released_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/cache"
	"github.com/buildermgr/builder-manager/internal/agent/installs"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/recipe"
	"github.com/buildermgr/builder-manager/internal/agent/runner"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/test/gittest"
)

var _ = Describe("Golden values of the agent", Label("golden"), func() {
	It("match for the content digest of a source with a working directory", func(ctx context.Context) {
		agent := gittest.Must(runner.New(runner.Options{
			Dir: GinkgoT().TempDir(), Environ: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + GinkgoT().TempDir()}, Output: GinkgoWriter,
		}))
		request := protocol.Request{Command: "true", Limits: config.Defaults().Limits}
		request.Source.WorkDir = "bin"
		source := packOutput(ctx, writeFiles(generateProject()))
		run := gittest.Must(agent.Start("build", request, io.NopCloser(bytes.NewReader(source))))
		defer run.Discard()
		<-run.Done()
		expectGolden("agent", map[string]string{"content digest": run.Status().ContentDigest})
	})

	// The names on a cache volume depend on the architecture, so these two specs list the parts that 0.2.0 hashed.
	It("match for a builder's directory on the cache volume", func() {
		dir := GinkgoT().TempDir()
		volume := gittest.Must(cache.New(dir, 1<<30, GinkgoWriter))
		Expect(volume.Folder("builder", "installs")).To(Equal(filepath.Join(dir, "builders", digest.Of("builder", runtime.GOARCH), "installs")))
	})

	It("match for the key of a recipe's install", func() {
		const manifest = `{"dependencies": {"leaf": "1.0.0"}}`
		source := writeFiles(map[string]string{"package.json": manifest})
		store := installs.Store{Dir: GinkgoT().TempDir(), Notef: GinkgoWriter.Printf}
		Expect(gittest.Must(recipe.Choose(os.DirFS(source))).Follow(&recipe.Build{
			Source: source, Output: filepath.Join(GinkgoT().TempDir(), "output"), Scratch: GinkgoT().TempDir(), Installs: store,
			Env: map[string]string{"NODE_ENV": "production", "UNRELATED": "1"},
			Has: func(string) bool { return true },
			Run: func(string, map[string]string, ...string) error { return nil },
		})).To(Succeed())
		key := digest.Of("npm", "install", "--omit=dev", runtime.GOARCH, "NODE_ENV", "production", "package.json", digest.Of(manifest))
		Expect(filepath.Join(store.Dir, key+".tar.gz")).To(BeARegularFile())
	})
})
