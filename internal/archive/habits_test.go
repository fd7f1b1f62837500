package archive_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/ulikunitz/xz"

	"github.com/buildermgr/builder-manager/internal/archive"
)

func xzOf(data []byte) []byte {
	var out bytes.Buffer
	w := must(xz.NewWriter(&out))
	must(w.Write(data))
	check(w.Close())
	return out.Bytes()
}

func zstdOf(data []byte) []byte { return must(zstd.NewWriter(nil)).EncodeAll(data, nil) }

func withoutEnd(tarball []byte) []byte { return slices.Clip(tarball[:len(tarball)-1024]) }

func joined(data []byte, more string) []byte { return slices.Concat(data, []byte(more)) }

func zeros(n int) string { return string(make([]byte, n)) }

var _ = Describe("Unpack, with archives as people make them,", func() {
	plain, zipped := tarOf(project...), zipOf(project...)
	jar := slices.Concat([]byte(script), zipped)
	expectProject := func(data []byte, o archive.UnpackOptions) {
		GinkgoHelper()
		dest, _, err := unpack(data, o)
		Expect(err).NotTo(HaveOccurred())
		Expect(survey(dest)).To(ConsistOf(project))
	}

	DescribeTable("takes", func(data []byte) {
		for _, name := range []string{"", "download", "app.jar"} {
			expectProject(data, archive.UnpackOptions{Name: name})
		}
	},
		Entry("a zip whose first entry is /", zipOf(projectWith(folder(""))...)),
		Entry("a zip of absolute names", zipOf(under("/", project)...)),
		Entry("a tar of absolute names", tarOf(under("/", []entry{project[0], hardLink("lib/tool", "/build.sh"), project[2], project[3]})...)),
		Entry("a jar behind a launch script", jar),
		Entry("a zip64 behind one", slices.Concat([]byte(script), asZip64(zipped, 4))),
		Entry("a jar with a script before it and a line end after it", joined(jar, "\r\n")),
		Entry("a zip with text after it", joined(zipped, "<!-- served in 3 ms -->")),
		Entry("a zip that lacks its declared comment", joined(zipped[:len(zipped)-2], "\x28\x00")),
		Entry("a zip with a wrong checksum behind a file", flipped(slices.Clone(zipped), bytes.Index(zipped, []byte("PK\x07\x08"))+4)),
		Entry("a tar with half an end marker", joined(withoutEnd(plain), zeros(512))),
		Entry("a tar with most of an end marker", joined(withoutEnd(plain), zeros(700))),
		Entry("a tar.gz with no end marker", gzipOf(withoutEnd(plain))),
		Entry("a tar.gz with a line end after it", joined(gzipOf(plain), "\n")),
		Entry("a tar.gz in two members", slices.Concat(gzipOf(plain[:700]), gzipOf(plain[700:]))),
		Entry("a tar.xz", xzOf(plain)),
		Entry("a tar.zst", zstdOf(plain)),
	)

	DescribeTable("takes only with a checksum a tar that ends in", func(ending, refusal string) {
		data := joined(withoutEnd(plain), ending)
		expectProject(data, archive.UnpackOptions{Verified: true})
		_, _, err := unpack(data, archive.UnpackOptions{})
		Expect(err).To(beFault(archive.Invalid, refusal))
	},
		Entry("its last file", "", "declare its checksum"),
		Entry("a line end", "\n", "declare its checksum"),
		Entry("a few zeros", zeros(100), "declare its checksum"),
		Entry("one block of zeros, and other bytes", zeros(512)+noise(512), "damaged"),
	)

	big := tarOf(file("first", "x"), file("big", noise(100_000)))
	DescribeTable("refuses in spite of a checksum", func(data []byte, words string) {
		_, _, err := unpack(data, archive.UnpackOptions{Verified: true})
		Expect(err).To(beFault(archive.Invalid, words))
	},
		Entry("a tar cut in a header", big[:1024+300], "truncated"),
		Entry("a tar cut in a file", big[:5000], `truncated at "big"`),
		Entry("a tar with a damaged header", flipped(slices.Clone(big), 1024), "damaged"),
		Entry("a tar.gz that lacks its last bytes", gzipOf(withoutEnd(big))[:len(gzipOf(withoutEnd(big)))-4], "truncated"),
		Entry("a cut tar.xz", xzOf(big)[:len(xzOf(big))-4], "truncated"),
		Entry("a cut tar.zst", zstdOf(big)[:len(zstdOf(big))-2], "truncated"),
	)

	It("leaves alone a program that only has a zip among its data", func() {
		_, source := unpacked(joined(jar, "\nexit 0\n"), "")
		Expect(source.IsDir).To(BeFalse())
	})

	It("takes a file whose name ends in a slash for a folder", func() {
		data := tarOf(folder("d"), file("d/f", "x"))
		const typeAt = 156
		data[typeAt] = tar.TypeReg
		dest, _ := unpacked(withChecksum(data), "")
		Expect(survey(dest)).To(ConsistOf(file("d/f", "x")))
	})

	for format, build := range map[string]func(...entry) []byte{"zip": zipOf, "tar": tarOf} {
		It("gives all files of a "+format+" one time, which is not after that of the next file written", func() {
			dest, _ := unpacked(build(file("aclocal.m4", ""), file("m4/big", noise(4<<20)), file("configure.ac", "")), "")
			plant(dest, file("made", ""))
			timeOf := func(name string) time.Time { return must(os.Stat(filepath.Join(dest, name))).ModTime() }
			Expect([]time.Time{timeOf("m4/big"), timeOf("configure.ac")}).To(HaveEach(timeOf("aclocal.m4")))
			Expect(timeOf("made")).To(BeTemporally(">=", timeOf("aclocal.m4")))
		})

		DescribeTable("drops the interpreter links of a virtualenv in a "+format, func(prefix, marker string) {
			kept := under(prefix, []entry{file(marker, ""), file("lib/site-packages/a.py", ""), link("lib64", "lib")})
			links := under(prefix, []entry{link("bin/python", "python3"), link("bin/python3", "/usr/bin/python3"), link("bin/python3.12", "python")})
			dest, _ := unpacked(build(slices.Concat(kept, links, under(prefix, []entry{file("bin/pip", "")}))...), "")
			Expect(survey(dest)).To(ConsistOf(append(kept, file(prefix+"bin/pip", ""))))
		},
			Entry("in a folder", ".venv/", "pyvenv.cfg"), Entry("at the top", "", "pyvenv.cfg"), Entry("of old", "env/", "bin/activate_this.py"),
		)

		It("names the link of a chain in a "+format+" that leads out, and lets no virtualenv excuse it", func() {
			_, _, err := unpack(build(file("pyvenv.cfg", ""), link("a", "data/z"), link("data/z", "/etc/passwd")), archive.UnpackOptions{})
			Expect(err).To(beFault(archive.Invalid, `"data/z" to "/etc/passwd" leads out`))
		})
	}

	It("finds a word across the end of a buffer", func() {
		for body, want := range map[string]bool{zeros(128<<10-3) + "COMMIT": true, zeros(128<<10-3) + "COM MIT": false} {
			_, source, err := unpack(tarOf(file("f", body)), archive.UnpackOptions{Words: []string{"COMMIT"}})
			Expect(source.Mentions, err).To(Equal(want))
		}
	})
})

// withChecksum mends the first header of a tar after an edit.
func withChecksum(data []byte) []byte {
	const at = 148
	copy(data[at:], "        ")
	sum := 0
	for _, b := range data[:512] {
		sum += int(b)
	}
	copy(data[at:], fmt.Sprintf("%06o\x00", sum))
	return data
}
