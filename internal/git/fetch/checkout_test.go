package fetch

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/test/gittest"
)

var _ = Describe("A checkout", func() {
	It("keeps links, executable bits and odd names", func(ctx context.Context) {
		want := files{"build.sh": "#!/bin/sh\r\n", "lib/é x": "text", "link": "->lib/é x", strings.Repeat("long/", 40) + "empty": ""}
		Expect(unpack(ctx, requestFor(repo.Commit(want), ""))).To(Equal(want))
	})

	It("gives the same bytes until the folder's files change", func(ctx context.Context) {
		first := gittest.Must(describeArchive(ctx, requestFor(repo.Commit(files{"a/f": "1", ".sourceignore": "*.md"}), "a")))
		request := requestFor(repo.Commit(files{"b/f": "2", "a/README.md": "ignored"}), "a")
		Expect(describeArchive(ctx, request)).To(And(HaveField("Content", first.Content), HaveField("SHA256", first.SHA256)))
		request.Unwanted = first.Content
		Expect(describeArchive(ctx, request)).To(HaveField("File", BeNil()))
		repo.Git("update-index", "--chmod=+x", "a/f")
		repo.Git("commit", "--message=Mode")
		Expect(describeArchive(ctx, requestFor(repo.Git("rev-parse", "HEAD"), "a"))).NotTo(HaveField("Content", first.Content))
	})

	It("leaves out what git would ignore, by files above and below the folder", func(ctx context.Context) {
		commit := repo.Commit(files{
			".sourceignore":         "\ufeff*.md\r\n# note\r\n/top\r\napp/docs/**\r\n!app/docs/keep\r\ntests/\r\n",
			"app/sub/.sourceignore": "!*.md\n/local\n",
			"app/a.md":              "", "app/top": "", "app/docs/a": "", "app/docs/deep/a": "", "app/docs/keep": "",
			"app/tests/big": gittest.LFSPointer,
			"app/sub/b.md":  "", "app/sub/local": "", "app/sub/tests": "", "app/local": "",
		})
		ignored := repo.Git("ls-files", "--cached", "--ignored", "--exclude-per-directory=.sourceignore")
		kept := gittest.Must(unpack(ctx, requestFor(commit, "app")))
		Expect(kept).To(HaveLen(6))
		for name := range strings.SplitSeq(repo.Git("ls-files", "app"), "\n") {
			_, isKept := kept[strings.TrimPrefix(name, "app/")]
			Expect(isKept).To(Equal(!strings.Contains(ignored+"\n", name+"\n")), name)
		}
	})

	It("names the file and the line that left each thing out", func(ctx context.Context) {
		commit := repo.Commit(files{
			".sourceignore": "# for Flux\n*.md\nscripts/\n", "fn/.sourceignore": "/run.sh", "fn/a.md": "", "fn/main": "",
			"fn/run.sh": "", "fn/scripts/build.sh": "",
		})
		Expect(describeArchive(ctx, requestFor(commit, "fn"))).To(HaveField("LeftOut",
			"run.sh: line 1 of /fn/.sourceignore\nscripts: line 3 of /.sourceignore\na.md: line 2 of /.sourceignore\n"))
	})

	It("is laid out as the repository when it includes further paths", func(ctx context.Context) {
		request := requestFor(repo.Commit(files{"fn/f": "1", "fn/lib": "->../lib", "lib/f": "2", "go.mod": "3", "other/f": ""}), "fn")
		request.Include = []string{"lib", "go.mod", "lib/f", "fn"}
		Expect(unpack(ctx, request)).To(Equal(files{"fn/f": "1", "fn/lib": "->../lib", "lib/f": "2", "go.mod": "3"}))
		request.Include = []string{"absent"}
		Expect(unpack(ctx, request)).Error().To(failWith(v1alpha1.PathNotFoundReason, `"absent" does not exist`))
	})

	It("takes a ref that is no branch and no tag", func(ctx context.Context) {
		base, proposed := repo.Commit(files{"f": "base"}), repo.Commit(files{"f": "proposed"})
		repo.Git("update-ref", "refs/pull/7/head", proposed)
		repo.Git("reset", "--quiet", "--hard", base)
		request := requestFor(base, "")
		request.Remote.Ref = "refs/pull/7/head"
		refs := gittest.Must(fetcher.List(ctx, "", request.Remote, time.Time{})).Refs
		request.Revision = gittest.Must(refs.Resolve(gitremote.Selector{Ref: request.Remote.Ref}))
		Expect(unpack(ctx, request)).To(Equal(files{"f": "proposed"}))
	})

	DescribeTable("names what is wrong with a commit", func(ctx context.Context, content files, path, reason, text string) {
		Expect(unpack(ctx, requestFor(repo.Commit(content), path))).Error().To(failWith(reason, text))
	},
		Entry("no folder", files{"a/f": ""}, "a/b/c", v1alpha1.PathNotFoundReason, `"a/b" does not exist`),
		Entry("a link as the folder", files{"a": "->b", "b/f": ""}, "a", v1alpha1.PathNotFoundReason, "link"),
		Entry("all ignored", files{".sourceignore": "*"}, "", v1alpha1.PathNotFoundReason, ".sourceignore"),
		Entry("UTF-16", files{".sourceignore": "\xff\xfea\x00"}, "", v1alpha1.InvalidTreeReason, "UTF-16"),
		Entry("too many patterns", files{".sourceignore": strings.Repeat("a\n", 1001)}, "", v1alpha1.RepositoryTooLargeReason, "1000"),
	)

	DescribeTable("names the limit that it passes", func(ctx context.Context, lower func(), name string) {
		lower()
		commit := repo.Commit(files{"a/b/c/one": strings.Repeat("x", 2000), "two": ""})
		Expect(unpack(ctx, requestFor(commit, ""))).Error().To(failWith(v1alpha1.RepositoryTooLargeReason, name))
	},
		Entry("clone", func() { settings.Git.MaxCloneBytes = 1000 }, "BUILDERMGR_GIT_MAX_SIZE"),
		Entry("objects", func() { settings.Limits.Entries = 3 }, "BUILDERMGR_MAX_ENTRIES"),
		Entry("depth", func() { settings.Limits.Depth = 2 }, "BUILDERMGR_MAX_DEPTH"),
		Entry("files", func() { settings.Limits.UnpackedBytes = 1000 }, "BUILDERMGR_MAX_UNPACKED_SIZE"),
		Entry("archive", func() { settings.Limits.ArchiveBytes = 10 }, "BUILDERMGR_MAX_ARCHIVE_SIZE"),
	)

	It("refuses a few trees that stand for a billion files, and a name that leads out", func(ctx context.Context) {
		settings.Limits.Entries = 1000
		entry := "100644 blob " + repo.Git("hash-object", "-w", "--stdin")
		publish := func(tree string) Request {
			commit := repo.Git("commit-tree", "-m", "Made by hand", strings.TrimSpace(repo.Feed(tree, "mktree")))
			repo.Git("update-ref", "refs/heads/trunk", commit)
			return requestFor(commit, "")
		}
		Expect(unpack(ctx, publish(entry+"\t..\n"))).Error().To(failWith(v1alpha1.InvalidTreeReason, `".."`))
		for range 5 {
			var tree strings.Builder
			for i := range 64 {
				fmt.Fprintf(&tree, "%s\t%d\n", entry, i)
			}
			entry = "040000 tree " + strings.TrimSpace(repo.Feed(tree.String(), "mktree"))
		}
		Expect(unpack(ctx, publish(entry+"\ttop\n"))).Error().To(failWith(v1alpha1.RepositoryTooLargeReason, "1000 entries"))
	})

	It("takes no history of a branch or tag, and finds an older commit however the server allows", func(ctx context.Context) {
		repo.Commit(files{"f": strings.Repeat("x", 100_000)})
		old := repo.Commit(files{"f": "old"})
		tagged := repo.Commit(files{"f": "tagged"})
		repo.Git("tag", "--annotate", "--message=Release", "v1")
		tip := repo.Commit(files{"f": "tip"})
		Expect(unpack(ctx, requestFor(old, ""))).To(Equal(files{"f": "old"}))
		Expect(unpack(ctx, requestFor(strings.Repeat("a", 40), ""))).Error().To(failWith(v1alpha1.CommitNotFoundReason, "aaaa"))
		overtaken := requestFor(old, "")
		fetcher, overtaken.Revision.Branch = New(ctx, settings), "trunk"
		Expect(unpack(ctx, overtaken)).To(Equal(files{"f": "old"}))

		fetcher, settings.Git.MaxCloneBytes = New(ctx, settings), 10_000
		Expect(unpack(ctx, requestFor(tip, ""))).To(Equal(files{"f": "tip"}))
		Expect(unpack(ctx, requestFor(tagged, ""))).To(Equal(files{"f": "tagged"}))
		repo.Git("config", "uploadpack.allowReachableSHA1InWant", "true")
		Expect(unpack(ctx, requestFor(old, ""))).To(Equal(files{"f": "old"}))
		Expect(unpack(ctx, requestFor(strings.Repeat("b", 40), ""))).Error().To(failWith(v1alpha1.CommitNotFoundReason, "bbbb"))
	})

	It("allocates far less than the repository holds", func(ctx context.Context) {
		const size = 32 << 20
		large := strings.Repeat("0123456789abcde\n", size/16)
		request := requestFor(repo.Commit(files{"base": large, "delta": large + "more"}), "")
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		Expect(describeArchive(ctx, request)).To(HaveField("Size", BeNumerically(">", 0)))
		runtime.ReadMemStats(&after)
		Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", size/4))
	})

	It("gives up on a server that never answers", func(ctx context.Context) {
		settings.Git.Timeout = 50 * time.Millisecond
		server.SetFront(func(_ http.ResponseWriter, request *http.Request) bool { <-request.Context().Done(); return true })
		Expect(unpack(ctx, requestFor(repo.Commit(nil), ""))).Error().To(failWith(v1alpha1.FetchTimedOutReason, "BUILDERMGR_GIT_TIMEOUT"))
	})
})

var _ = Describe("Submodules", func() {
	It("are fetched at their pinned commits over SSH, nested ones too", func(ctx context.Context) {
		key := gittest.NewKey()
		server = gittest.ServeSSH(key)
		parent, library := server.Repo("app"), server.Repo("library")
		library.AddSubmodule("inner", server.URL+"/inner", server.Repo("inner").Commit(files{"f": "inner"}))
		parent.AddSubmodule("vendor/lib", "../library", library.Commit(files{"f": "pinned"}))
		library.Commit(files{"f": "later"})
		request := requestFor(parent.Commit(files{"vendor/own": ""}), "vendor")
		request.Remote = server.Remote("app", keys{"identity": key.PEM(""), "known_hosts": server.KnownHosts})
		Expect(unpack(ctx, request)).To(And(HaveKeyWithValue("lib/f", "pinned"), HaveKeyWithValue("lib/inner/f", "inner")))
		request.Path = "vendor/lib/inner"
		Expect(unpack(ctx, request)).To(Equal(files{"f": "inner"}))
		request.Path, request.Submodules = "vendor", false
		Expect(unpack(ctx, request)).To(Equal(files{"own": ""}))
	})

	It("get credentials only on a host that the Secret lists", func(ctx context.Context) {
		other := gittest.ServeHTTP((*httptest.Server).Start)
		server.SetFront(gittest.Require("Bearer t"))
		repo.AddSubmodule("near", "../near", server.Repo("near").Commit(files{"f": "near"}))
		repo.AddSubmodule("far", other.URL+"/far", other.Repo("far").Commit(files{"f": "far"}))
		request := requestFor(repo.Commit(nil), "")
		request.Remote = server.Remote("app", keys{"bearerToken": "t"})
		request.Remote.AllowHTTPCredentials = true
		Expect(unpack(ctx, request)).To(And(HaveKeyWithValue("near/f", "near"), HaveKeyWithValue("far/f", "far")))
		Expect(other.Authorized.Load()).To(BeZero())
	})

	It("are an empty folder without a line in .gitmodules, as for git clone", func(ctx context.Context) {
		pinned := server.Repo("library").Commit(files{"f": "library"})
		Expect(os.Mkdir(filepath.Join(repo.Dir, "stray"), 0o755)).To(Succeed())
		repo.Git("update-index", "--add", "--cacheinfo", "160000,"+pinned+",stray")
		commit, cloned := repo.Commit(files{"f": "own"}), GinkgoT().TempDir()
		repo.Git("clone", "--quiet", "--recurse-submodules", server.URL+"/app", cloned)
		Expect(os.ReadDir(filepath.Join(cloned, "stray"))).To(BeEmpty())
		Expect(unpack(ctx, requestFor(commit, ""))).To(Equal(files{"f": "own", "stray/": ""}))

		repo.AddSubmodule("listed", "../library", pinned)
		Expect(unpack(ctx, requestFor(repo.Commit(nil), ""))).To(And(HaveKey("stray/"), HaveKeyWithValue("listed/f", "library")))
	})

	DescribeTable("with an SSH address on the parent's server are fetched with its token", func(ctx context.Context, address string) {
		server = gittest.ServeHTTP((*httptest.Server).StartTLS)
		server.SetFront(gittest.Require("Bearer t"))
		parent := server.Repo("app")
		parent.AddSubmodule("lib", address, server.Repo("team/lib.git").Commit(files{"f": "library"}))
		request := requestFor(parent.Commit(nil), "lib")
		request.Remote = server.Remote("app", keys{"bearerToken": "t", "ca.crt": server.CA})
		Expect(unpack(ctx, request)).To(Equal(files{"f": "library"}))

		parent.AddSubmodule("lib", strings.Replace(address, "127.0.0.1", "localhost", 1), parent.Git("rev-parse", "HEAD:lib"))
		request.Revision = requestFor(parent.Commit(nil), "").Revision
		Expect(unpack(ctx, request)).Error().To(failWith(v1alpha1.SecretNotUsableReason, "needs an SSH key"))
	},
		EntryDescription("%s"), Entry(nil, "ssh://git@127.0.0.1:2222/team/lib.git"), Entry(nil, "git@127.0.0.1:team/lib.git"),
	)

	It("matter only under the folder, and may not be a local path or a refused host", func(ctx context.Context) {
		pinned := server.Repo("library").Commit(files{"f": ""})
		repo.AddSubmodule("local/lib", server.Root+"/library", pinned)
		repo.AddSubmodule("refused/lib", strings.Replace(server.URL, "127.0.0.1", "127.0.0.2", 1)+"/library", pinned)
		repo.AddSubmodule("unnamed/lib", "", pinned)
		repo.AddSubmodule("plain/skipped", "../absent", pinned)
		repo.Git("config", "--file=.gitmodules", "submodule.plain/skipped.update", "none")
		commit := repo.Commit(files{"plain/f": ""})
		Expect(unpack(ctx, requestFor(commit, "plain"))).To(Equal(files{"f": "", "skipped/": ""}))
		Expect(unpack(ctx, requestFor(commit, "local"))).Error().To(failWith(v1alpha1.InvalidSourceReason, `Submodule "local/lib"`))
		Expect(unpack(ctx, requestFor(commit, "refused"))).Error().To(failWith(v1alpha1.HostRefusedReason, "127.0.0.2"))
		Expect(unpack(ctx, requestFor(commit, "unnamed/lib"))).Error().To(failWith(v1alpha1.PathNotFoundReason, ".gitmodules"))
	})
})
