package cli

import (
	"archive/zip"
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/test/kit"
)

func folderWith(files kit.Files) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for name, content := range files {
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)).To(Succeed())
	}
	return dir
}

var _ = DescribeTable("init prints an Environment", func(ctx context.Context, files kit.Files, source, builder, runtime string) {
	code, stdout, stderr := run(ctx, "init", filepath.Join(folderWith(files), source))
	Expect(code).To(BeZero(), stderr)
	env := &fissionv1.Environment{}
	Expect(yaml.Unmarshal([]byte(stdout), env)).To(Succeed())
	Expect(env).To(And(HaveField("Kind", "Environment"), HaveField("Spec.Builder.Image", builder), HaveField("Spec.Runtime.Image", runtime)))
},
	EntryDescription("for %[1]q"),
	Entry(nil, kit.Files{"requirements.txt": ""}, "", "python:3.13-slim", "python:3.13-slim"),
	Entry(nil, kit.Files{"app.py": "", ".python-version": "\ufeff3.12.1\r\n"}, "", "python:3.12-slim", "python:3.12-slim"),
	Entry(nil, kit.Files{"package.json": `{"engines": {"node": "^20.1"}}`}, "", "node:20-slim", "node:20-slim"),
	Entry(nil, kit.Files{"package.json": "{}", ".nvmrc": "v24.1.0\n"}, "", "node:24-slim", "node:24-slim"),
	Entry(nil, kit.Files{"go.mod": "module a\n\ngo 1.21\n"}, "", "golang:1.27", "alpine:3"),
	Entry(nil, kit.Files{"go.mod": "module a\n\ngo 1.28.1\n"}, "", "golang:1.28", "alpine:3"),
	Entry(nil, kit.Files{"pom.xml": "<java.version>17</java.version>"}, "", "maven:3-eclipse-temurin-17", "eclipse-temurin:17-jre"),
	Entry(nil, kit.Files{"one.js": "1", "other.py": ""}, "one.js", "node:26-slim", "node:26-slim"),
	Entry(nil, kit.Files{"notes.txt": ""}, "", "alpine:3", "alpine:3"),
)

var _ = DescribeTable("build --local needs no command", func(ctx context.Context, source string, want ...string) {
	dir, output := folderWith(kit.Files{
		"hello.py": "print(1)", "source.zip": string(kit.Zip(kit.Files{"build.sh": `mkdir "$DEPLOY_PKG"; touch "$DEPLOY_PKG/built"`})),
	}), filepath.Join(GinkgoT().TempDir(), "out.zip")
	code, _, stderr := run(ctx, "build", filepath.Join(dir, source), "--local", "--archive", output)
	Expect(code).To(BeZero(), stderr)
	built, err := zip.OpenReader(output)
	Expect(err).NotTo(HaveOccurred())
	defer built.Close()
	Expect(namesIn(built)).To(ConsistOf(want))
},
	Entry("for a folder", "", "hello.py", "source.zip"),
	Entry("for a single file", "hello.py", "hello.py"),
	Entry("for an archive", "source.zip", "built"),
)
