package archive_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/buildermgr/builder-manager/internal/archive"
)

func TestArchive(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Archive")
}

const script = "#!/bin/sh\necho built\n"

var limits = archive.Limits{ArchiveBytes: 8 << 20, UnpackedBytes: 8 << 20, Entries: 500, Depth: 16}

// entry is a fixture's file, folder or link. The body of a link is its target.
type entry struct {
	name, body string
	mode       fs.FileMode
	hard       bool
}

func file(name, body string) entry    { return entry{name: name, body: body, mode: 0o644} }
func program(name, body string) entry { return entry{name: name, body: body, mode: 0o755} }
func folder(name string) entry        { return entry{name: name + "/", mode: fs.ModeDir | 0o755} }
func link(name, target string) entry {
	return entry{name: name, body: target, mode: fs.ModeSymlink | 0o777}
}
func hardLink(name, target string) entry { return entry{name: name, body: target, hard: true} }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func noise(size int) string {
	data := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return string(data)
}

func zipOf(entries ...entry) []byte { return zipWith(func(*zip.FileHeader) {}, entries...) }

func zipWith(edit func(*zip.FileHeader), entries ...entry) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name}
		if len(e.body) > 8 {
			header.Method = zip.Deflate
		}
		header.SetMode(e.mode)
		edit(header)
		must(must(w.CreateHeader(header)).Write([]byte(e.body)))
	}
	check(w.Close())
	return out.Bytes()
}

func rawZip(header zip.FileHeader, body string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	header.CompressedSize64 = uint64(len(body))
	must(must(w.CreateRaw(&header)).Write([]byte(body)))
	check(w.Close())
	return out.Bytes()
}

func fromWindows(h *zip.FileHeader) {
	h.CreatorVersion, h.ExternalAttrs, h.Name = 0, 0x20, strings.ReplaceAll(h.Name, "/", `\`)
}

func tarOf(entries ...entry) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, e := range entries {
		header := &tar.Header{Name: e.name, Mode: int64(e.mode.Perm()), Typeflag: map[fs.FileMode]byte{
			0: tar.TypeReg, fs.ModeDir: tar.TypeDir, fs.ModeSymlink: tar.TypeSymlink, fs.ModeDevice: tar.TypeBlock, fs.ModeNamedPipe: tar.TypeFifo,
		}[e.mode.Type()]}
		if e.hard {
			header.Typeflag = tar.TypeLink
		}
		if header.Typeflag == tar.TypeReg {
			header.Size = int64(len(e.body))
		} else {
			header.Linkname = e.body
		}
		check(w.WriteHeader(header))
		must(w.Write([]byte(e.body[:header.Size])))
	}
	check(w.Close())
	return out.Bytes()
}

func gzipOf(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write(data))
	check(w.Close())
	return out.Bytes()
}

func tgzOf(entries ...entry) []byte { return gzipOf(tarOf(entries...)) }

// plant creates entries on disk below dir, and returns dir.
func plant(dir string, entries ...entry) string {
	check(os.MkdirAll(dir, 0o755))
	for _, e := range entries {
		name := filepath.Join(dir, e.name)
		check(os.MkdirAll(filepath.Dir(name), 0o755))
		switch e.mode.Type() {
		case fs.ModeDir:
			check(os.MkdirAll(name, e.mode.Perm()))
		case fs.ModeSymlink:
			check(os.Symlink(e.body, name))
		default:
			check(os.WriteFile(name, []byte(e.body), e.mode))
		}
	}
	return dir
}

// survey lists the files, links and empty folders below dir.
func survey(dir string) []entry {
	var found []entry
	check(filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		check(err)
		switch relative := must(filepath.Rel(dir, name)); {
		case info.IsDir():
			if name != dir && len(must(os.ReadDir(name))) == 0 {
				found = append(found, folder(relative))
			}
		case info.Mode()&fs.ModeSymlink != 0:
			found = append(found, link(relative, must(os.Readlink(name))))
		case info.Mode()&0o100 != 0:
			found = append(found, program(relative, string(must(os.ReadFile(name)))))
		default:
			found = append(found, file(relative, string(must(os.ReadFile(name)))))
		}
		return nil
	}))
	return found
}

// unpackIn unpacks data to dir/dest, and checks that nothing else is left in dir.
func unpackIn(g Gomega, dir string, data []byte, o archive.UnpackOptions) (string, archive.Source, error) {
	if o.Limits == (archive.Limits{}) {
		o.Limits = limits
	}
	input, dest := filepath.Join(dir, "input"), filepath.Join(dir, "dest")
	check(os.WriteFile(input, data, 0o600))
	source, err := archive.Unpack(context.Background(), input, dest, o)
	if err == nil {
		g.Expect(filepath.Glob(dir + "/*")).To(HaveEach(BeElementOf(input, dest)))
	} else {
		g.Expect(filepath.Glob(dir + "/*")).To(ConsistOf(input))
	}
	return dest, source, err
}

func unpack(data []byte, o archive.UnpackOptions) (string, archive.Source, error) {
	return unpackIn(Default, GinkgoT().TempDir(), data, o)
}

func unpacked(data []byte, root string) (string, archive.Source) {
	GinkgoHelper()
	dest, source, err := unpack(data, archive.UnpackOptions{Root: root})
	Expect(err).NotTo(HaveOccurred())
	return dest, source
}

func digestOf(data []byte) string {
	GinkgoHelper()
	_, source := unpacked(data, "")
	return source.Digest
}

func asFault(err error) *archive.Error {
	fault, _ := errors.AsType[*archive.Error](err)
	return fault
}

func beFault(kind archive.Kind, words string) types.GomegaMatcher {
	return WithTransform(asFault, And(Not(BeNil()), HaveField("Kind", kind), HaveField("Message", ContainSubstring(words))))
}

func run(dir, name string, args ...string) []byte {
	GinkgoHelper()
	cmd := exec.CommandContext(context.Background(), name, args...)
	cmd.Dir, cmd.Stderr = dir, GinkgoWriter
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	Expect(err).NotTo(HaveOccurred())
	return out
}
