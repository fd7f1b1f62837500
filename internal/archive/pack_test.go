package archive_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/archive"
)

func output(entries ...entry) string {
	return plant(filepath.Join(GinkgoT().TempDir(), "out"), entries...)
}

func pack(path string, o archive.PackOptions) ([]byte, []string, error) {
	if o.Limits == (archive.Limits{}) {
		o.Limits = limits
	}
	var out bytes.Buffer
	result, err := archive.Pack(context.Background(), path, &out, o)
	Expect(out.Len()).To(BeNumerically("<=", o.Limits.ArchiveBytes))
	return out.Bytes(), result.Omitted, err
}

func packed(path string, o archive.PackOptions) ([]byte, []string) {
	GinkgoHelper()
	data, omitted, err := pack(path, o)
	Expect(err).NotTo(HaveOccurred())
	return data, omitted
}

// contents reads a zip with the standard library, as function pods do.
func contents(data []byte) []entry {
	var entries []entry
	for _, f := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		entries = append(entries, entry{name: f.Name, body: string(must(io.ReadAll(must(f.Open())))), mode: f.Mode()})
	}
	return entries
}

// fanOut makes each folder link twice to the next, which doubles what is in the last one at every level.
func fanOut(last entry) []entry {
	const levels = 14
	entries := under(fmt.Sprint(levels, "/"), []entry{last})
	for i := range levels {
		entries = append(entries, link(fmt.Sprint(i, "/a"), fmt.Sprint("../", i+1)), link(fmt.Sprint(i, "/b"), fmt.Sprint("../", i+1)))
	}
	return entries
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

var _ = Describe("Pack", func() {
	var plain archive.PackOptions

	It("writes files and folders in order, readable by anyone", func() {
		dir := output(entry{name: "z", body: "z", mode: 0o700}, entry{name: "d/.env", body: "e", mode: 0o600}, folder("e"))
		data, omitted := packed(dir, plain)
		Expect(contents(data)).To(Equal([]entry{folder("d"), file("d/.env", "e"), folder("e"), program("z", "z")}))
		Expect(omitted).To(BeEmpty())
	})

	It("compresses to the same bytes at any time and on any number of processors", func() {
		entries := append(manyFiles(300), file("noise", noise(1<<20)), file("text", strings.Repeat(fmt.Sprintf("%x", noise(5000)), 300)))
		dir := output(entries...)
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		first, _ := packed(dir, plain)
		runtime.GOMAXPROCS(6)
		Expect(os.Chtimes(filepath.Join(dir, "text"), time.Time{}, time.Unix(1e9, 0))).To(Succeed())
		second, _ := packed(dir, plain)
		Expect(bytes.Equal(first, second)).To(BeTrue())
		Expect(len(first)).To(BeNumerically("<", 2<<20))
		Expect(contents(first)).To(ConsistOf(entries))
	})

	It("replaces links that stay inside with their targets", func() {
		dir := output(program("real/f", "x"), link("dir", "real"), link("file", "dir/f"))
		plant(dir, link("absolute", filepath.Join(dir, "real/f")), link("../alias", dir))
		data, omitted := packed(filepath.Join(dir, "../alias"), plain)
		Expect(contents(data)).To(Equal([]entry{
			program("absolute", "x"), folder("dir"), program("dir/f", "x"), program("file", "x"), folder("real"), program("real/f", "x"),
		}))
		Expect(omitted).To(BeEmpty())
	})

	It("leaves out and lists what it cannot store", func() {
		dir := output(file("f", "x"), file("../outside", "x"), link("out", "../outside"), link("gone\n", "nothing"),
			link("loop", "loop"), link("d/self", ".."), link("to-pipe", "pipe"))
		Expect(syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o644)).To(Succeed())
		data, omitted := packed(dir, plain)
		Expect(contents(data)).To(Equal([]entry{folder("d"), file("f", "x")}))
		Expect(omitted).To(Equal([]string{
			"d/self: a link that loops", `"gone\n": a link to nothing`, "loop: a link that loops",
			"out: a link that leads out of the output", "pipe: a named pipe", "to-pipe: a named pipe",
		}))
		_, _, err := pack(filepath.Join(dir, "pipe"), plain)
		Expect(err).To(beFault(archive.Invalid, "a named pipe"))
	})

	It("ends folders that link to each other", func() {
		data, omitted := packed(output(file("a/f", "x"), link("a/b", "../b"), link("b/a", "../a")), plain)
		Expect(contents(data)).To(ContainElement(file("b/a/f", "x")))
		Expect(omitted).To(Equal([]string{"a/b/a: a link that loops", "b/a/b: a link that loops"}))
	})

	It("bounds the list of what it left out", func() {
		dir := output(file("keep", ""))
		for i := range 50 {
			plant(dir, link(fmt.Sprint(i), "nothing"))
		}
		_, omitted := packed(dir, plain)
		Expect(omitted).To(HaveLen(21))
		Expect(omitted[20]).To(Equal("and 30 more"))
	})

	It("turns links in node_modules/.bin into scripts that run wherever they are unpacked", func() {
		const pkg = "it's \"$(odd)\" `x`"
		data, _ := packed(output(
			program("ws/node_modules/"+pkg+"/cli", "#!/bin/sh\ncat \"${0%/*}/data\"; printf '[%s]' \"$@\"\n"),
			file("ws/node_modules/"+pkg+"/data", "sibling"),
			link("ws/node_modules/.bin/tool", "../"+pkg+"/cli"), link("node_modules/@scope/ws", "../../ws"),
		), plain)
		dest, _ := unpacked(data, "")
		for _, bin := range []string{dest + "/ws/node_modules/.bin", dest + "/node_modules/@scope/ws/node_modules/.bin"} {
			Expect(run("/", bin+"/tool", "a b", "")).To(BeEquivalentTo("sibling[a b][]"))
			Expect(run(bin, "sh", "tool", "*")).To(BeEquivalentTo("sibling[*]"))
		}
	})

	It("zips one file under the given name, or keeps it as it is", func() {
		dir := output(program("app", "binary"), link("alias", "app"))
		data, _ := packed(dir+"/alias", archive.PackOptions{EntryName: "main"})
		Expect(contents(data)).To(Equal([]entry{program("main", "binary")}))
		data, _ = packed(dir+"/alias", archive.PackOptions{KeepArchive: true})
		Expect(data).To(BeEquivalentTo("binary"))
	})

	small := archive.Limits{ArchiveBytes: 1000, UnpackedBytes: 4 << 20, Entries: 10, Depth: 2}
	DescribeTable("refuses",
		func(name string, o archive.PackOptions, entries []entry, kind archive.Kind, words string) {
			_, _, err := pack(filepath.Join(output(entries...), name), o)
			Expect(err).To(beFault(kind, words))
		},
		Entry("no output", "none", plain, nil, archive.Missing, "DEPLOY_PKG"),
		Entry("a dangling output", "l", plain, []entry{link("l", "none")}, archive.Missing, "DEPLOY_PKG"),
		Entry("an empty directory", ".", plain, nil, archive.Missing, "DEPLOY_PKG"),
		Entry("only outward links", ".", plain, []entry{link("l", "..")}, archive.Missing, "l: a link that leads out"),
		Entry("keeparchive with a directory", ".", archive.PackOptions{KeepArchive: true}, project, archive.Invalid, "keeparchive"),
		Entry("links that multiply files", ".", plain, fanOut(file("f", "")), archive.TooLarge, "500 entries"),
		Entry("links that multiply bytes", ".", plain, fanOut(file("f", noise(1<<20))), archive.TooLarge, "unpacked size limit"),
		Entry("deep folders", ".", archive.PackOptions{Limits: small}, []entry{file("a/b/c", "")}, archive.TooLarge, `"a/b/c"`),
		Entry("a large zip", ".", archive.PackOptions{Limits: small}, []entry{file("f", noise(4<<20))}, archive.TooLarge, "1000 bytes"),
		Entry("a large kept file", "f", archive.PackOptions{Limits: small, KeepArchive: true}, []entry{file("f", noise(1001))},
			archive.TooLarge, "1001 bytes"),
	)

	It("accepts pnpm's hoisted layout", func() {
		dir := output(file("node_modules/.pnpm/lock.yaml", ""), program("node_modules/a/i", ""), link("node_modules/.bin/a", "../a/i"))
		data, _ := packed(dir, plain)
		Expect(contents(data)).To(ContainElement(program("node_modules/a/i", "")))
	})

	It("neither waits for nor stores a file that becomes a pipe", func() {
		dir := output(file("a", noise(7<<20)), file("z", "x"))
		swap := writerFunc(func(p []byte) (int, error) {
			if must(os.Lstat(dir+"/z")).Mode().Type() != fs.ModeNamedPipe {
				check(syscall.Mkfifo(dir+"/pipe", 0o644))
				check(os.Rename(dir+"/pipe", dir+"/z"))
			}
			return len(p), nil
		})
		_, err := archive.Pack(context.Background(), dir, swap, plain)
		Expect(err).To(beFault(archive.Invalid, `"z" in $DEPLOY_PKG changed`))
	})

	It("does not blame the user for a full disk or a cancelled context", func() {
		dir := output(file("f", noise(7<<20)))
		_, err := archive.Pack(context.Background(), dir, writerFunc(func([]byte) (int, error) { return 0, syscall.ENOSPC }), plain)
		Expect(err).To(MatchError(syscall.ENOSPC))
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		_, err = archive.Pack(ctx, dir, writerFunc(func(p []byte) (int, error) { cancel(); return len(p), nil }), plain)
		Expect(err).To(MatchError(context.Canceled))
	})
})
