package archive_test

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/archive"
)

// manifest is the package.json in dir of NAME@VERSION.
func manifest(dir, release string, dependencies ...string) entry {
	name, version, _ := strings.Cut(release, "@")
	var needs []string
	for _, dependency := range dependencies {
		needs = append(needs, fmt.Sprintf(`%q: "*"`, dependency))
	}
	return file(dir+"/package.json", fmt.Sprintf(`{"name": %q, "version": %q, "dependencies": {%s}}`, name, version, strings.Join(needs, ",")))
}

// packBuild packs the folder "out" of a build, which has "src" beside it.
func packBuild(entries ...entry) ([]byte, []string, error) {
	dir := plant(GinkgoT().TempDir(), append(entries, folder("src"))...)
	return pack(filepath.Join(dir, "out"), archive.PackOptions{Source: filepath.Join(dir, "src")})
}

var _ = Describe("Pack, judging what becomes of links,", func() {
	const store = "out/node_modules/.store/a/node_modules/"
	isolated := func(more ...entry) []entry {
		return append(more, link("out/node_modules/a", ".store/a/node_modules/a"), manifest(store+"b", "b@1"))
	}
	part := []entry{link("out", "src/fn"), file("src/common.js", ""), manifest("src/node_modules/b", "b@1")}
	pnp := []entry{file("out/.pnp.cjs", ""), manifest("out", "app@1", "a")}

	DescribeTable("refuses", func(entries []entry, words string) {
		_, _, err := packBuild(entries...)
		Expect(err).To(beFault(archive.Invalid, words))
	},
		Entry("a package that would lose a dependency", isolated(manifest(store+"a", "a@1", "b")),
			`"node_modules/a/package.json" in $DEPLOY_PKG is reached by a link, and a copy in its place would not find its "b"`),
		Entry("one that would get another version", isolated(manifest(store+"a", "a@1", "b"), manifest("out/node_modules/b", "b@2")),
			"node-linker=hoisted"),
		Entry("one that would lose what it does not declare", isolated(file(store+"a/index.js", `import x from "b/deep.js"`)), `its "b"`),
		Entry("a linked script that imports its neighbour",
			[]entry{link("out/index.js", "dist/index.js"), file("out/dist/index.js", "require('./util')"), file("out/dist/util.js", "")},
			`its "./util"`),
		Entry("a package outside", []entry{file("out/f", ""), link("out/node_modules/utils", "../../utils"), folder("utils")}, "--install-links"),
		Entry("a scope outside", []entry{file("out/f", ""), link("out/node_modules/@a", "../../a"), folder("a")}, "leads out of the output"),
		Entry("node_modules outside", []entry{file("out/f", ""), link("out/node_modules", "../cache"), folder("cache")}, "cp -RL"),
		Entry("a folder of code outside", []entry{file("out/f", ""), link("out/lib", "../lib"), file("lib/a/b.py", "")}, `"lib" in $DEPLOY_PKG`),
		Entry("a file of code outside, in a virtualenv",
			[]entry{file("out/pyvenv.cfg", ""), link("out/site-packages/a.py", "../../cache"), file("cache", "")}, `"site-packages/a.py"`),
		Entry("a needed package that dangles", []entry{manifest("out", "app@1", "a"), link("out/node_modules/a", "../../gone")},
			"link to nothing"),
		Entry("a workspace that needs the root",
			[]entry{manifest("out", "app@1"), manifest("out/ws", "ws@1", "app"), link("out/node_modules/app", "..")}, `needs "app"`),
		Entry("a part of the source whose packages lie above it", slices.Concat(part, []entry{manifest("src/fn", "fn@1", "b")}), `needs "b"`),
		Entry("a part that imports from above", slices.Concat(part, []entry{file("src/fn/i.js", "require('../common')")}), `needs "../common"`),
		Entry("Plug'n'Play", pnp, "nodeLinker: node-modules"),
		Entry("the same beside a tool's cache", slices.Concat(pnp, []entry{file("out/node_modules/.cache/f", "")}), "Plug'n'Play"),
	)

	DescribeTable("accepts", func(entries []entry, want entry) {
		data, _, err := packBuild(entries...)
		Expect(err).NotTo(HaveOccurred())
		Expect(contents(data)).To(ContainElement(want))
	},
		Entry("a linked package that needs nothing", isolated(file(store+"a/i.js", "require('fs')")),
			file("node_modules/a/i.js", "require('fs')")),
		Entry("one that finds the same version above",
			isolated(manifest(store+"a", "a@1", "b"), manifest("out/node_modules/b", "b@1")), manifest("node_modules/a", "a@1", "b")),
		Entry("one whose tests alone would break", isolated(file(store+"a/test/i.js", "import 'b'")),
			file("node_modules/a/test/i.js", "import 'b'")),
		Entry("a package that lies in the source",
			[]entry{link("out/node_modules/utils", "../../src/utils"), file("src/utils/i.js", "x")}, file("node_modules/utils/i.js", "x")),
		Entry("a link to itself that nothing needs", []entry{manifest("out", "app@1"), link("out/node_modules/app", "..")},
			file("package.json", manifest("out", "app@1").body)),
		Entry("node-gyp's link to Python",
			[]entry{file("out/f", ""), link("out/node_modules/a/build/python3", "../../../../python3"), program("python3", "")},
			file("f", "")),
		Entry("a virtualenv's links to Python's library",
			[]entry{file("out/bin/activate_this.py", ""), link("out/lib/os.py", "../../os.py"), file("os.py", "")},
			file("bin/activate_this.py", "")),
		Entry("a part of the source that a build script has bundled", slices.Concat(part, []entry{
			file("src/fn/i.js", "import '../common'"), file("src/fn/package.json", `{"scripts": {"build": "bundle"}}`),
		}), file("i.js", "import '../common'")),
		Entry("Plug'n'Play that the function starts itself",
			slices.Concat(pnp, []entry{file("out/.yarn/cache/a.zip", ""), file("out/i.js", "require('./.pnp.cjs').setup()")}), file(".pnp.cjs", "")),
	)
})

func FuzzPackLinkedModule(f *testing.F) {
	f.Add(`{"name": "a", "dependencies": {"b": "*", "../../..": ""}}`, `require("b"); import "../b/x"`)
	f.Fuzz(func(t *testing.T, manifestText, scriptText string) {
		dir := plant(t.TempDir(), link("node_modules/a", "../store/node_modules/a"), manifest("store/node_modules/b", "b@1"),
			file("store/node_modules/a/package.json", manifestText), file("store/node_modules/a/index.js", scriptText))
		if _, err := archive.Pack(context.Background(), dir, io.Discard, archive.PackOptions{}); err != nil && asFault(err) == nil {
			t.Fatalf("the user's files gave a fault of the platform: %v", err)
		}
	})
}
