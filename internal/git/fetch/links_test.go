package fetch

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/test/gittest"
)

var _ = Describe("A link out of the folder", func() {
	DescribeTable("gives", func(ctx context.Context, committed, want files) {
		committed["fns/a/main"], want["main"] = "own", "own"
		Expect(unpack(ctx, requestFor(repo.Commit(committed), "fns/a"))).To(Equal(want))
	},
		Entry("a copy of a folder, in which links stay links",
			files{"fns/a/common": "->../../common/", "common/run": "#!", "common/alias": "->run"},
			files{"common/run": "#!", "common/alias": "->run"}),
		Entry("a copy of a file", files{"fns/a/build": "->../build", "fns/build": "#!"}, files{"build": "#!"}),
		Entry("what that links to in turn",
			files{"fns/a/common": "->../../common", "common/more": "->../more", "more/f": "1", "common/back": "->../fns/a/main"},
			files{"common/more/f": "1", "common/back": "own"}),
		Entry("the end of a chain", files{"fns/a/l": "->../../via/l", "via": "->real", "real/l": "->f", "real/f": "1"}, files{"l": "1"}),
		Entry("a short link, if it comes back", files{"fns/a/d/l": "->../../a/main"}, files{"d/l": "->../main"}),
		Entry("the whole repository, once", files{"fns/a/top": "->../..", "f": "1"},
			files{"top/f": "1", "top/fns/a/main": "own", "top/fns/a/top": "->../.."}),
		Entry("nothing that is ignored",
			files{
				"fns/a/common": "->../../common", "fns/a/env": "->../../.env", ".sourceignore": ".env",
				".env": "", "common/.env": "", "common/f": "",
			},
			files{"common/f": ""}),
		Entry("nothing, if it dangles or loops", files{"fns/a/gone": "->../gone", "fns/a/loop": "->../loop", "fns/loop": "->loop"}, files{}),
		Entry("itself, for the builder to refuse, if it leaves the repository",
			files{"fns/a/up": "->../../../x", "fns/a/etc": "->/etc"}, files{"up": "->../../../x", "etc": "->/etc"}),
	)

	It("reaches into a submodule", func(ctx context.Context) {
		repo.AddSubmodule("vendor", "../library", server.Repo("library").Commit(files{"src/f": "library"}))
		Expect(unpack(ctx, requestFor(repo.Commit(files{"fn/lib": "->../vendor/src"}), "fn"))).To(Equal(files{"lib/f": "library"}))
	})

	It("makes a commit to its target a change of the folder", func(ctx context.Context) {
		contentAfter := func(change files) string {
			return gittest.Must(fetcher.Content(ctx, requestFor(repo.Commit(change), "fns/a")))
		}
		first := contentAfter(files{"fns/a/common": "->../../common", "common/f": "1"})
		Expect(contentAfter(files{"fns/b/f": ""})).To(Equal(first))
		Expect(contentAfter(files{"common/f": "2"})).NotTo(Equal(first))
	})
})
