package released_test

import (
	"bytes"
	"context"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/cli/folder"
	gitfetch "github.com/buildermgr/builder-manager/internal/git/fetch"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/inspect"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/test/gittest"
)

// packOutput returns the zip of the file or directory at output, without a manifest.
func packOutput(ctx context.Context, output string) []byte {
	GinkgoHelper()
	var packed bytes.Buffer
	Expect(archive.Pack(ctx, output, &packed, archive.PackOptions{})).Error().NotTo(HaveOccurred())
	return packed.Bytes()
}

func computeTreeDigest(ctx context.Context, content []byte, root string) string {
	GinkgoHelper()
	destination := filepath.Join(GinkgoT().TempDir(), "source")
	source, err := archive.Unpack(ctx, writeTempFile(content), destination, archive.UnpackOptions{Root: root})
	Expect(err).NotTo(HaveOccurred())
	return source.Digest
}

var _ = Describe("Golden values of archives", Label("golden"), func() {
	It("match for the bytes of a deployment zip", func(ctx context.Context) {
		output := writeFiles(generateProject())
		Expect(os.Symlink("bin/start", filepath.Join(output, "start"))).To(Succeed())
		Expect(os.Symlink("main.py", filepath.Join(output, "alias.py"))).To(Succeed())
		expectGolden("deployment zip", map[string]string{
			"directory":   computeSHA256(packOutput(ctx, output)),
			"single file": computeSHA256(packOutput(ctx, filepath.Join(output, "main.py"))),
		})
	})

	It("match for the digest of a source tree", func(ctx context.Context) {
		content := packOutput(ctx, writeFiles(generateProject()))
		expectGolden("source tree", map[string]string{
			"zip":          computeTreeDigest(ctx, content, ""),
			"subdirectory": computeTreeDigest(ctx, content, "library"),
			"single file":  computeTreeDigest(ctx, []byte("print('hello')\n"), ""),
		})
	})

	// The plugin skips the upload if the zip is unchanged, and the agent skips the build command if the tree is.
	It("match for the files of a directory that the plugin uploads", func(ctx context.Context) {
		var packed bytes.Buffer
		Expect(folder.Pack(ctx, writeFiles(generateProject()), &packed)).Error().NotTo(HaveOccurred())
		// This is 0.3.0's value. 0.2.0 compressed the zip with Go 1.26's standard library.
		Expect(computeSHA256(packed.Bytes())).To(Equal("sha256:224b5dd03e204149ae975c661d07c2145843a945a0e6b97689e7ab45a37a3cdd"))
		expectGolden("plugin source", map[string]string{"tree": computeTreeDigest(ctx, packed.Bytes(), "")})
	})
})

var _ = Describe("Golden values of Git sources", Label("golden"), func() {
	var (
		settings *config.Config
		server   *gittest.Server
		fetcher  *gitfetch.Fetcher
	)

	BeforeEach(func() {
		settings = new(config.Defaults())
		settings.Hosts = gittest.Loopback()
		server = gittest.ServeHTTP((*httptest.Server).Start)
		fetcher = gitfetch.New(GinkgoT().Context(), settings)
	})

	It("match for a checkout", func(ctx context.Context) {
		files := generateProject()
		files["alias.py"] = "->main.py"
		commit := server.Repo("app").Commit(files)
		request := gitfetch.Request{Remote: server.Remote("app", nil), Revision: gitremote.Revision{Commit: plumbing.NewHash(commit)}}
		var checkout gitfetch.Archive
		Expect(fetcher.Checkout(ctx, request, func(packed gitfetch.Archive) error {
			checkout = packed
			return nil
		})).To(Succeed())
		expectGolden("git checkout", map[string]string{"content": checkout.Content, "archive": checkout.SHA256})
	})

	It("match for a Knative function's project", func(ctx context.Context) {
		server.Repo("function").Commit(gittest.Files{
			"func.yaml": "specVersion: 0.36.0\nname: hello\nruntime: go\n", "go.mod": "module function\n", "handle.go": "package function\n",
		})
		inspector := &inspect.Inspector{Servers: &inspect.Servers{Config: settings, Fetcher: fetcher}, Progressed: func(types.NamespacedName) {}}
		key := types.NamespacedName{Namespace: "team", Name: "hello"}
		DeferCleanup(inspector.Forget, key)
		query := inspect.SourceQuery{Repository: knative.Repository{Namespace: key.Namespace, URL: server.URL + "/function"}, Name: key.Name}
		var source *knative.Source
		Eventually(ctx, func() *knative.Source {
			source, _ = inspector.Source(ctx, key, query)
			return source
		}).WithTimeout(settings.Git.Timeout).ShouldNot(BeNil())
		Expect(source.Failure).To(BeZero())
		expectGolden("knative project", map[string]string{"content": source.Tip.Content, "code": source.Tip.Code})
	})
})

var _ = It("Golden values match for a GitSource's selection", Label("golden"), func() {
	computeSelection := func(fields string) string {
		return follow.SelectionOf(parseYAML[v1alpha1.GitSource](`spec: {repository: {url: "https://example.com/app.git", ` + fields + `}}`))
	}
	expectGolden("git selection", map[string]string{
		"default branch":  computeSelection(""),
		"branch and path": computeSelection("branch: main, path: ./services/api/, submodules: false"),
		"tag":             computeSelection("tag: v1.0.0"),
		"semver":          computeSelection(`semver: ">=1.0"`),
		"commit":          computeSelection("commit: 7b813ce5d7f3f7d18067a87fec2c86ea30067f53"),
		"ref and include": computeSelection("ref: refs/pull/1/head, path: api, include: [lib, go.mod]"),
	})
})
