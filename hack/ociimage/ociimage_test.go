package ociimage_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/hack/ociimage"
)

func TestOCIImage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "ociimage")
}

func listing(files ociimage.Files) []string {
	var written bytes.Buffer
	Expect(files.WriteTar(&written)).To(Succeed())
	var lines []string
	for archive := tar.NewReader(&written); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return lines
		}
		Expect(err).NotTo(HaveOccurred())
		Expect([]int64{header.ModTime.Unix(), int64(header.Uid), int64(header.Gid)}).To(HaveEach(BeZero()))
		contents, err := io.ReadAll(archive)
		Expect(err).NotTo(HaveOccurred())
		lines = append(lines, fmt.Sprintf("%s %o [%s%s]", header.Name, header.Mode, header.Linkname, contents))
	}
}

var _ = Describe("Files", func() {
	It("are written in order, with their parents", func() {
		Expect(listing(ociimage.Files{
			"/tmp/a/b": {Mode: 0o600, Data: []byte("text")},
			"/tmp":     {Mode: fs.ModeDir | fs.ModeSticky | 0o777},
			"/link":    {Link: "tmp"},
		})).To(Equal([]string{"link 777 [tmp]", "tmp/ 1777 []", "tmp/a/ 755 []", "tmp/a/b 600 [text]"}))
	})

	It("take a private folder so that any user can read it", func() {
		dir := GinkgoT().TempDir()
		Expect(os.MkdirAll(filepath.Join(dir, "skipped/inside"), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, "data"), []byte("d"), 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, "program"), []byte("p"), 0o700)).To(Succeed())
		Expect(os.Symlink("absent", filepath.Join(dir, "link"))).To(Succeed())
		files := ociimage.Files{}
		Expect(files.AddTree("/opt", dir, func(name string) bool { return name == "skipped" })).To(Succeed())
		Expect(listing(files)).To(Equal([]string{"opt/ 755 []", "opt/data 644 [d]", "opt/link 777 [absent]", "opt/program 755 [p]"}))
	})

	DescribeTable("name what cannot be written", func(files ociimage.Files, cause string) {
		Expect(files.WriteTar(io.Discard)).To(MatchError(ContainSubstring(cause)))
	},
		Entry("a relative path", ociimage.Files{"a/b": {}}, `"a/b" is not a clean absolute path`),
		Entry("a path that climbs", ociimage.Files{"/../b": {}}, `"/../b" is not a clean absolute path`),
		Entry("a missing source", ociimage.Files{"/a": {Source: "absent"}}, "adding /a: open absent"),
	)
})

var _ = DescribeTable("ParseTag allows plain HTTP on this machine or on request", func(image string, insecure bool, scheme string) {
	tag, err := ociimage.ParseTag(image, insecure)
	Expect(err).NotTo(HaveOccurred())
	Expect(tag.Scheme()).To(Equal(scheme))
},
	Entry(nil, "localhost:5000/op:v1", false, "http"),
	Entry(nil, "127.0.0.2:5000/op:v1", false, "http"),
	Entry(nil, "registry.example/op:v1", false, "https"),
	Entry(nil, "registry.example/op:v1", true, "http"),
)
