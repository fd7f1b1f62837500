package archive_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/archive"
)

const appleDouble = "\x00\x05\x16\x07attributes"

var project = []entry{program("build.sh", script), program("lib/tool", script), file("lib/données/日本語.js", "module"), file("empty", "")}

func projectWith(more ...entry) []entry { return slices.Concat(more, project) }

func under(prefix string, entries []entry) []entry {
	moved := slices.Clone(entries)
	for i := range moved {
		moved[i].name = prefix + moved[i].name
	}
	return moved
}

func withUnixMode(mode uint32) func(*zip.FileHeader) {
	return func(h *zip.FileHeader) { h.ExternalAttrs = mode << 16 }
}

func withUnicodePath(original, name string) func(*zip.FileHeader) {
	return func(h *zip.FileHeader) {
		fromWindows(h)
		h.Extra = []byte{0x75, 0x70, byte(5 + len(name)), 0, 1}
		h.Extra = append(binary.LittleEndian.AppendUint32(h.Extra, crc32.ChecksumIEEE([]byte(original))), name...)
	}
}

// asZip64 moves a zip's counts to a zip64 end record that declares the given number of entries.
func asZip64(data []byte, entries uint64) []byte {
	le := binary.LittleEndian
	body, end := data[:len(data)-22], data[len(data)-22:]
	out := append(le.AppendUint64(append(slices.Clone(body), "PK\x06\x06"...), 44), make([]byte, 12)...)
	for _, field := range []uint64{entries, entries, uint64(le.Uint32(end[12:])), uint64(le.Uint32(end[16:]))} {
		out = le.AppendUint64(out, field)
	}
	out = le.AppendUint32(le.AppendUint64(append(out, "PK\x06\x07\x00\x00\x00\x00"...), uint64(len(body))), 1)
	return append(out, "PK\x05\x06\x00\x00\x00\x00"+strings.Repeat("\xff", 12)+"\x00\x00"...)
}

func manyFiles(n int) []entry {
	entries := make([]entry, n)
	for i := range entries {
		entries[i] = file(fmt.Sprint("f", i), "")
	}
	return entries
}

func flipped(data []byte, at int) []byte {
	data[(at+len(data))%len(data)] ^= 0xff
	return data
}

var _ = Describe("Unpack", func() {
	DescribeTable("gives one tree and one digest however the source was archived",
		func(data []byte) {
			dest, source := unpacked(data, "auto")
			Expect(survey(dest)).To(ConsistOf(project))
			Expect(source).To(Equal(archive.Source{IsDir: true, Digest: digestOf(zipOf(project...))}))
		},
		Entry("tar", tarOf(project...)),
		Entry("tar.gz", tgzOf(project...)),
		Entry("tar.gz with padding", append(tgzOf(project...), make([]byte, 2000)...)),
		Entry("zip64", asZip64(zipOf(project...), 4)),
		Entry("another order", zipOf(project[3], project[2], project[0], project[1])),
		Entry("names that start with ./", tarOf(under("./", projectWith(folder(".")))...)),
		Entry("read-only folders", tarOf(projectWith(entry{name: "lib/", mode: fs.ModeDir | 0o500})...)),
		Entry("duplicates in a zip", zipOf(projectWith(file("build.sh", "old"), link("empty", "/etc"))...)),
		Entry("duplicates in a tar", tarOf(projectWith(file("build.sh", "old"), link("empty", "/etc"))...)),
		Entry("hard links", tarOf(project[0], hardLink("lib/tool", "./build.sh"), hardLink("build.sh", "build.sh"), project[2], project[3])),
		Entry("Windows", zipWith(fromWindows, projectWith(folder("lib"))...)),
		Entry("Go on Windows", zipWith(withUnixMode(0o100666), project...)),
		Entry("Python's writestr", zipWith(withUnixMode(0o600), project...)),
		Entry("Finder", zipOf(append(under("app/", projectWith(file(".DS_Store", "x"))), file("__MACOSX/app/._empty", appleDouble))...)),
		Entry("ditto", zipOf(append(under("app/", project), file("._app", appleDouble))...)),
		Entry("tar on macOS", tgzOf(append(under("app/", project), file("._app", appleDouble), file(".DS_Store", "x"))...)),
	)

	DescribeTable("reads what real programs write",
		func(command string) {
			entries := projectWith(link("lib/up", "../build.sh"), file("plain.sh", script), file(strings.Repeat("long", 40), "x"))
			dir := plant(GinkgoT().TempDir(), entries...)
			commit := "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm test"
			dest, source := unpacked(run(dir, "sh", "-c", commit+" && "+command), "auto")
			Expect(survey(dest)).To(ConsistOf(entries))
			Expect(source.Digest).To(Equal(digestOf(tarOf(entries...))))
		},
		Entry(nil, "git archive --format=zip --prefix=app-main/ HEAD"),
		Entry(nil, "git archive --format=tar.gz --prefix=app-main/ HEAD"),
		Entry(nil, "tar --exclude .git -cf - ."),
	)

	DescribeTable("decodes names",
		func(data []byte, name string) {
			dest, _ := unpacked(data, "")
			Expect(survey(dest)).To(ContainElement(file(name, "x")))
		},
		Entry("CP437", zipWith(fromWindows, file("caf\x82", "x")), "café"),
		Entry("Unicode path", zipWith(withUnicodePath("\xef", "я"), file("\xef", "x")), "я"),
		Entry("a stale Unicode path", zipWith(withUnicodePath("old", "я"), file("new", "x")), "new"),
		Entry("a backslash from Unix", zipOf(file(`d/a\b`, "x")), `d/a\b`),
		Entry("a file only named like AppleDouble", tarOf(file("._mine", "x")), "._mine"),
	)

	It("gives different trees different digests", func() {
		digests := map[string]bool{}
		trees := [][]entry{
			{file("a", "b")}, {file("a", "c")}, {file("c", "b")}, {program("a", "b")}, {link("a", "b")}, {link("a", "c")},
			{folder("a")}, {file("a", "")}, {file("a/b", "")}, {folder("a"), file("b", "")},
		}
		for _, entries := range trees {
			digests[digestOf(tarOf(entries...))] = true
		}
		digests[digestOf([]byte("b"))], digests[digestOf([]byte("c"))] = true, true
		Expect(digests).To(HaveLen(len(trees) + 2))
	})

	DescribeTable("keeps a single file as it is",
		func(data []byte) {
			dest, source := unpacked(data, "auto")
			Expect(source.IsDir).To(BeFalse())
			Expect(os.ReadFile(dest)).To(Equal(data))
		},
		Entry("code", []byte("PK = 1")),
		Entry("HTML", []byte("<html></html>")),
		Entry("gzip", gzipOf([]byte(noise(20000)))),
	)

	for format, build := range map[string]func(...entry) []byte{"zip": zipOf, "tar.gz": tgzOf} {
		Describe("of a "+format, func() {
			It("keeps links that stay inside", func() {
				entries := []entry{file("d/f", "x"), link("d/up", ".."), link("chain", "d/up/d/f"), link("later", "dist/x"), link("loop", "loop")}
				dest, _ := unpacked(build(entries...), "")
				Expect(survey(dest)).To(ConsistOf(entries))
			})

			It("applies the root", func() {
				data := build(file("app/src/f", "x"), link("app/outside", "/etc"))
				dest, _ := unpacked(data, "./app/src/")
				Expect(survey(dest)).To(ConsistOf(file("f", "x")))
				_, _, err := unpack(data, archive.UnpackOptions{Root: "../app"})
				Expect(err).To(beFault(archive.Invalid, `top level holds "app"`))
				_, _, err = unpack(build(file("f", "x"), link("app/l", "../f")), archive.UnpackOptions{Root: "app"})
				Expect(err).To(beFault(archive.Invalid, `"app/l" to "../f" leads out`))
			})

			It("reports a wrapping folder that it was not asked to strip", func() {
				dest, source := unpacked(build(file("app/f", "x"), file(".DS_Store", "x")), "")
				Expect(source.OnlyFolder).To(Equal("app"))
				Expect(survey(dest)).To(ConsistOf(file("app/f", "x")))
			})

			It("accepts a source that is exactly at the limits", func() {
				exact := archive.Limits{UnpackedBytes: 2, Entries: 2, Depth: 2}
				exact.ArchiveBytes = int64(len(build(file("a/b", "xx"))))
				_, _, err := unpack(build(file("a/b", "xx")), archive.UnpackOptions{Limits: exact})
				Expect(err).NotTo(HaveOccurred())
			})

			DescribeTable("refuses by name",
				func(kind archive.Kind, words string, entries ...entry) {
					_, _, err := unpack(build(entries...), archive.UnpackOptions{})
					Expect(err).To(beFault(kind, words))
				},
				Entry(nil, archive.Invalid, `"../x"`, file("ok", "x"), file("../x", "x")),
				Entry(nil, archive.Invalid, `"/../x"`, file("/../x", "x")),
				Entry(nil, archive.Invalid, `"C:/x" has an absolute name`, file("C:/x", "x")),
				Entry(nil, archive.Invalid, `"l" to ".." leads out`, link("l", "..")),
				Entry(nil, archive.Invalid, `"l" to "/x" leads out`, link("l", "/x")),
				Entry(nil, archive.Invalid, `"l" to "d/up/.." leads out`, link("l", "d/up/.."), link("d/up", "..")),
				Entry(nil, archive.Invalid, `"l" to "no/../../x" leads out`, link("l", "no/../../x")),
				Entry(nil, archive.Invalid, `"l" both a folder and a file or link`, link("l", ".."), file("l/x", "x")),
				Entry(nil, archive.Invalid, `"l" has no usable target`, link("l", "")),
				Entry(nil, archive.Invalid, `"sda" is a device`, entry{name: "sda", mode: fs.ModeDevice}),
				Entry(nil, archive.Invalid, `"p" is a named pipe`, entry{name: "p", mode: fs.ModeNamedPipe}),
				Entry(nil, archive.Invalid, "is too long", file(strings.Repeat("n", 256), "")),
				Entry(nil, archive.Invalid, "archive is empty"),
				Entry(nil, archive.TooLarge, `8.0 MiB at "bomb"`, file("bomb", strings.Repeat("0", 8<<20+1))),
				Entry(nil, archive.TooLarge, "depth limit of 16", file(strings.Repeat("d/", 16)+"f", "")),
			)
		})
	}

	understated := zipOf(manyFiles(6000)...)
	copy(understated[len(understated)-14:], "\x01\x00\x01\x00")
	big := file("big", noise(1<<20))

	DescribeTable("names the cause",
		func(data []byte, kind archive.Kind, words string) {
			_, _, err := unpack(data, archive.UnpackOptions{Name: "src.ZIP"})
			Expect(err).To(beFault(kind, words))
		},
		Entry("no bytes", []byte{}, archive.Invalid, "0 bytes"),
		Entry("a login page", []byte("\n<!DOCTYPE html><html>"), archive.Invalid, "an HTML page"),
		Entry("an API's error", []byte(`{"message":"no"}`), archive.Invalid, "JSON"),
		Entry("gzip", gzipOf([]byte("text")), archive.Invalid, "holds no tar"),
		Entry("7z", []byte("7z\xbc\xaf\x27\x1c"), archive.Invalid, "7z format"),
		Entry("rar", []byte("Rar!\x1a\x07\x01"), archive.Invalid, "rar format"),
		Entry("a cut xz", []byte("\xfd7zXZ\x00"), archive.Invalid, "truncated"),
		Entry("a cut bzip2", []byte("BZh91AY&SY"), archive.Invalid, "truncated"),
		Entry("a cut zstd", []byte("\x28\xb5\x2f\xfd"), archive.Invalid, "truncated"),
		Entry("a cut zip", zipOf(project...)[:200], archive.Invalid, "truncated"),
		Entry("a tar cut in a file", tarOf(big)[:5000], archive.Invalid, `truncated at "big"`),
		Entry("a tar cut between files", tarOf(project...)[:1024], archive.Invalid, "truncated"),
		Entry("a tar.gz cut early", tgzOf(big)[:30], archive.Invalid, "truncated"),
		Entry("a tar.gz cut late", tgzOf(big)[:50000], archive.Invalid, "truncated"),
		Entry("a damaged zip", flipped(zipOf(big), 5000), archive.Invalid, `damaged at "big"`),
		Entry("a damaged tar.gz", flipped(tgzOf(big), -6), archive.Invalid, "damaged"),
		Entry("a password", rawZip(zip.FileHeader{Name: "f", Flags: 1}, "x"), archive.Invalid, `"f" is encrypted`),
		Entry("Deflate64", rawZip(zip.FileHeader{Name: "f", Method: 9}, "x"), archive.Invalid, "Deflate64"),
		Entry("backslashes that climb", zipWith(fromWindows, file("../x", "")), archive.Invalid, `"../x"`),
		Entry("a hard link that leads out", tarOf(hardLink("h", "../input")), archive.Invalid, `hard link "h"`),
		Entry("an understated size", rawZip(zip.FileHeader{Name: "f", UncompressedSize64: 1}, "xx"), archive.Invalid, `damaged at "f"`),
		Entry("a vast size", rawZip(zip.FileHeader{Name: "f", UncompressedSize64: 1 << 63}, ""), archive.TooLarge, `at "f"`),
		Entry("a vast count", asZip64(zipOf(project...), 1<<40), archive.TooLarge, "500 entries"),
		Entry("an understated count", understated, archive.TooLarge, "500 entries"),
		Entry("too many in a tar", tarOf(manyFiles(501)...), archive.TooLarge, "500 entries"),
		Entry("hard links as a bomb", tarOf(append([]entry{big}, slices.Repeat([]entry{hardLink("h", "big")}, 8)...)...),
			archive.TooLarge, `at "h"`),
		Entry("padding as a bomb", gzipOf(append(tarOf(project...), make([]byte, 20<<20)...)), archive.TooLarge, "inflates"),
		Entry("a large archive", bytes.Repeat([]byte("x"), 9<<20), archive.TooLarge, "9.0 MiB, over the archive size limit of 8.0 MiB"),
	)

	It("refuses a root for a single file", func() {
		_, _, err := unpack([]byte("code"), archive.UnpackOptions{Root: "src"})
		Expect(err).To(beFault(archive.Invalid, "buildermgr.dev/source-root"))
	})

	DescribeTable("does not blame the user for a cancelled context",
		func(data []byte) {
			ctx, cancel := context.WithCancel(context.Background())
			cancel()
			dir := plant(GinkgoT().TempDir(), file("input", string(data)))
			_, err := archive.Unpack(ctx, filepath.Join(dir, "input"), filepath.Join(dir, "dest"), archive.UnpackOptions{})
			Expect(err).To(MatchError(context.Canceled))
			Expect(os.ReadDir(dir)).To(HaveLen(1))
		},
		Entry("zip", zipOf(project...)), Entry("tar", tarOf(project...)), Entry("single file", []byte("code")),
	)
})

var _ = Describe("RemoveAll", func() {
	It("removes a read-only tree and follows no link", func() {
		dir := plant(GinkgoT().TempDir(), file("keep/f", "x"), file("tree/a/b/f", "x"), link("tree/a/out", "../../keep"))
		for name, mode := range map[string]fs.FileMode{"keep": 0o750, "tree/a/b": 0o100, "tree/a": 0o500, "tree": 0o500} {
			Expect(os.Chmod(filepath.Join(dir, name), mode)).To(Succeed())
		}
		Expect(archive.RemoveAll(filepath.Join(dir, "tree"))).To(Succeed())
		Expect(survey(dir)).To(ConsistOf(file("keep/f", "x")))
		Expect(os.Stat(filepath.Join(dir, "keep"))).To(HaveField("Mode()", fs.ModeDir|0o750))
		Expect(archive.RemoveAll(filepath.Join(dir, "tree"))).To(Succeed())
	})
})
