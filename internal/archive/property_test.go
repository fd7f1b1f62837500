package archive_test

import (
	"bytes"
	"context"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/buildermgr/builder-manager/internal/archive"
)

func drawTree(t *rapid.T) []entry {
	folders := rapid.SliceOfN(rapid.SampledFrom([]string{"a/", "b c/", "ü/", ".hidden/"}), 0, 3)
	sizes := rapid.SampledFrom([]int{0, 1, 100, 100, 5000, 5000, 512 << 10, 512<<10 + 1})
	return rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) entry {
		name := strings.Join(folders.Draw(t, "folders"), "") + rapid.StringMatching(`f[\p{Han}\p{Cyrillic}a-z '$\n-]{0,6}`).Draw(t, "name")
		size := sizes.Draw(t, "size")
		body := strings.Repeat(rapid.StringN(1, 50, -1).Draw(t, "text"), size/50+1)
		body += strings.Repeat(" ", max(size-len(body), 0))
		return entry{name: name, body: body[:size], mode: rapid.SampledFrom([]fs.FileMode{0o644, 0o755}).Draw(t, "mode")}
	}), 1, 6, func(e entry) string { return e.name }).Draw(t, "tree")
}

func TestPackThenUnpackKeepsTheTree(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			check(f.Value.Set(value))
		}
	}
	scratch := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		g, entries := NewWithT(t), drawTree(t)
		dir := must(os.MkdirTemp(scratch, ""))
		defer func() { check(archive.RemoveAll(dir)) }()

		var zipped bytes.Buffer
		must(archive.Pack(context.Background(), plant(dir+"/out", entries...), &zipped, archive.PackOptions{Limits: limits}))
		dest, fromZip, err := unpackIn(g, plant(dir+"/zip"), zipped.Bytes(), archive.UnpackOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(survey(dest)).To(ConsistOf(entries))

		shuffled := tarOf(rapid.Permutation(entries).Draw(t, "order")...)
		_, fromTar, err := unpackIn(g, plant(dir+"/tar"), shuffled, archive.UnpackOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(fromTar).To(Equal(fromZip))
	})
}

// expectContained checks that any input is either the user's fault, or unpacks with no link that the kernel follows out.
func expectContained(t *testing.T, data []byte, root string) {
	g := NewWithT(t)
	dest, source, err := unpackIn(g, must(filepath.EvalSymlinks(t.TempDir())), data, archive.UnpackOptions{Root: root})
	if err != nil {
		g.Expect(err).To(BeAssignableToTypeOf(&archive.Error{}))
		return
	}
	g.Expect(source.Digest).To(HavePrefix("sha256:"))
	for _, e := range survey(dest) {
		if end, err := filepath.EvalSymlinks(filepath.Join(dest, e.name)); err == nil {
			g.Expect(end + "/").To(HavePrefix(dest + "/"))
		}
	}
}

func FuzzUnpack(f *testing.F) {
	entries := projectWith(link("lib/up", ".."))
	for _, data := range [][]byte{
		zipOf(entries...), tarOf(entries...), tgzOf(entries...), asZip64(zipOf(project...), 4),
		zipWith(withUnicodePath("\xef", "я"), file("\xef", "x")), []byte("code"),
		xzOf(tarOf(entries...)), zstdOf(tarOf(entries...)), append([]byte(script), zipOf(project...)...), withoutEnd(tarOf(entries...)),
	} {
		f.Add(data, "auto")
		f.Add(data, "lib")
	}
	f.Fuzz(expectContained)
}

func FuzzNamesAndLinks(f *testing.F) {
	f.Add("a/f", "a/up", "..", "l", "a/up/..", "")
	f.Add("a/f", "a/l", "f", "m", "a/l", "a")
	f.Fuzz(func(t *testing.T, name, first, firstTarget, second, secondTarget, root string) {
		// The zip writer takes no content for a name that ends in a slash, and no endless name.
		named := func(s string) string { return strings.TrimRight(s[:min(len(s), 5000)], "/") }
		expectContained(t, zipOf(file(named(name), "x"), link(named(first), firstTarget), link(named(second), secondTarget)), root)
	})
}
