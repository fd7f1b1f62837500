package artifact_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/artifact"
)

type files = map[string]string

type memoryFile struct{ *strings.Reader }

func (memoryFile) Close() error { return nil }

func inspect(ctx context.Context, builderLanguage string, output files) *artifact.Manifest {
	GinkgoHelper()
	var list []artifact.File
	for name, content := range output {
		open := func() (artifact.FileReader, error) { return memoryFile{strings.NewReader(content)}, nil }
		list = append(list, artifact.File{Name: name, Size: int64(len(content)), Open: open})
	}
	manifest, err := artifact.Inspect(ctx, list, builderLanguage)
	Expect(err).NotTo(HaveOccurred())
	Expect(manifest.IsValid()).To(BeTrue())
	return manifest
}

// createClass returns the start of a class file. Java 17 has the major version 61.
func createClass(release byte) string {
	return "\xca\xfe\xba\xbe\x00\x00\x00" + string([]byte{release + 44})
}

func createJar(entries files) string { return string(createZip("", entries)) }

func createSharedObject(machine elf.Machine) string {
	header := elf.Header64{Type: uint16(elf.ET_DYN), Machine: uint16(machine)}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	encoded, err := binary.Append(nil, binary.LittleEndian, header)
	Expect(err).NotTo(HaveOccurred())
	return string(encoded)
}

var _ = Describe("Inspect", func() {
	const nodeAndPython = "Node 26 with Python 3.13"
	DescribeTable("derives the language of", func(ctx context.Context, builderLanguage string, output files, expected string) {
		Expect(inspect(ctx, builderLanguage, output).Language).To(Equal(expected))
	},
		Entry("Python files", "Python 3.13", files{"main.py": ""}, "Python 3.13"),
		Entry("Python files from a builder that declares nothing", "", files{"main.py": ""}, ""),
		Entry("an extension module for another Python", "Python 3.13", files{"a.cpython-312-x86_64-linux-gnu.so": ""}, "Python 3.12"),
		Entry("extension modules for several Pythons", "Python 3.13",
			files{"a.cpython-39-x86_64-linux-gnu.so": "", "a.cpython-313-x86_64-linux-gnu.so": ""}, "Python 3.13"),
		Entry("plain files", nodeAndPython, files{"index.html": "", "LICENSE": "text"}, ""),
		Entry("Python with scripts for the browser", nodeAndPython, files{"app.py": "", "static/app.js": ""}, "Python 3.13"),
		Entry("Node with a dependency's Python", nodeAndPython, files{"index.js": "", "node_modules/gyp/gyp.py": ""}, "Node 26"),
		Entry("a bundle", nodeAndPython, files{"dist/server.mjs": ""}, "Node 26"),
		Entry("both projects", nodeAndPython, files{"package.json": "{}", "worker.py": ""}, nodeAndPython),
		Entry("a script", nodeAndPython, files{"serve": "#!/usr/bin/env python3\n", "data.txt": ""}, "Python 3.13"),
		Entry("a single source file", "Node 26", files{"deploy": "module.exports = 1"}, "Node 26"),
		Entry("a single shell script", "Node 26", files{"deploy": "#!/bin/sh\n"}, ""),
		Entry("a jar for an older release", "Java 25", files{"app.jar": createJar(files{
			"a/A.class": createClass(8), "b/B.class": createClass(17), "module-info.class": createClass(21),
			"META-INF/versions/21/a/A.class": createClass(21),
		})}, "Java 17"),
		Entry("a jar as the single file", "", files{"deploy": createJar(files{"A.class": createClass(21)})}, "Java 21"),
		Entry("a jar behind a launch script", "", files{"a.jar": "#!/bin/sh\n" + createJar(files{"A.class": createClass(21)})}, "Java 21"),
		Entry("a class that the builder cannot load", "Java 17", files{"lib/Optional.class": createClass(21)}, "Java 17"),
		Entry("a damaged jar", "Java 21", files{"app.jar": "PK\x03\x04"}, ""),
	)

	It("lists each platform once", func(ctx context.Context) {
		amd64, arm64 := createSharedObject(elf.EM_X86_64), createSharedObject(elf.EM_AARCH64)
		output := files{"a.so": arm64, "node_modules/b/b.node": amd64, "bin/c": amd64, "truncated": elf.ELFMAG, "empty": ""}
		Expect(inspect(ctx, "", output).Platforms).To(HaveExactElements("linux/amd64", "linux/arm64"))
	})

	It("requires the exact version of Go for a plugin, and none for an executable", func(ctx context.Context) {
		if runtime.GOOS != "linux" {
			Skip("only Linux has Go plugins in the ELF format")
		}
		directory := GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(directory, "main.go"), []byte("package main\nfunc main() {}\n"), 0o600)).To(Succeed())
		command := exec.CommandContext(ctx, "go", "build", "-buildmode=plugin", "-o", "plugin.so", "main.go")
		command.Dir, command.Env, command.Stderr = directory, append(os.Environ(), "CGO_ENABLED=1"), GinkgoWriter
		Expect(command.Run()).To(Succeed())
		inspectFile := func(name string) *artifact.Manifest {
			content, err := os.ReadFile(name)
			Expect(err).NotTo(HaveOccurred())
			return inspect(ctx, "Go 1.1", files{"deploy": string(content)})
		}
		expected := &artifact.Manifest{Version: 1, Platforms: []string{"linux/" + runtime.GOARCH}}
		Expect(inspectFile("/proc/self/exe")).To(Equal(expected))
		expected.Language = artifact.ParseLanguage([]string{"GOLANG_VERSION=" + runtime.Version()})
		Expect(inspectFile(filepath.Join(directory, "plugin.so"))).To(And(Equal(expected), HaveField("Language", HavePrefix("Go 1."))))
	})
})

var _ = Describe("An archive's manifest", func() {
	entries := files{"main.py": "print(1)"}
	computeChecksum := func(content []byte, manifest *artifact.Manifest) (string, error) {
		return artifact.ComputeChecksum(bytes.NewReader(content), int64(len(content)), manifest)
	}
	hash := func(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

	It("is replaced for a checksum, which then depends only on the files", func() {
		other := createZip(strings.Replace(storedComment, "3.13", "3.9", 1), entries)
		Expect(computeChecksum(other, nil)).To(Equal(hash(createZip("", entries))))
		Expect(computeChecksum(other, storedManifest)).To(Equal(hash(createZip(storedComment, entries))))
		Expect(computeChecksum([]byte("no zip"), nil)).To(BeEmpty())
	})

	It("is removed", func() {
		content, name := createZip(storedComment, entries), filepath.Join(GinkgoT().TempDir(), "archive")
		Expect(os.WriteFile(name, content, 0o600)).To(Succeed())
		file, err := os.OpenFile(name, os.O_RDWR, 0)
		Expect(err).NotTo(HaveOccurred())
		defer file.Close()
		expected := createZip("", entries)
		Expect(artifact.RemoveManifest(file, int64(len(content)))).To(BeEquivalentTo(len(expected)))
		Expect(os.ReadFile(name)).To(Equal(expected))
	})
})
