package content_test

import (
	"context"
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/packageimage/content"
	"github.com/buildermgr/builder-manager/test/kit"
)

func TestContent(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "An image's content")
}

func layersOf(ctx context.Context, archive []byte) *content.Layers {
	GinkgoHelper()
	file := filepath.Join(GinkgoT().TempDir(), "archive")
	Expect(os.WriteFile(file, archive, 0o600)).To(Succeed())
	made, err := content.Make(ctx, file, content.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(made.Close)
	return made
}

// program is the start of an ELF file.
func program(machine elf.Machine) string {
	return string(binary.LittleEndian.AppendUint16([]byte(elf.ELFMAG+"\x02\x01"+strings.Repeat("\x00", 12)), uint16(machine)))
}

const jar = "PK\x03\x04, and so on"

var _ = DescribeTable("The command", func(ctx context.Context, files kit.Files, want ...string) {
	Expect(layersOf(ctx, kit.Zip(files)).Command).To(HaveExactElements(want))
},
	Entry("is a Procfile's web", kit.Files{"Procfile": "worker: a\nweb: python3 -m 'my app'\n", "server.js": "a", "package.json": "{}"},
		"python3", "-m", "my app"),
	Entry("is the same from Windows", kit.Files{"Procfile": "\ufeffweb:python3 app.py \r\n"}, "python3", "app.py"),
	Entry("gets a shell for a variable", kit.Files{"Procfile": "web: gunicorn -b :$PORT app"}, "/bin/sh", "-c", "gunicorn -b :$PORT app"),
	Entry("is npm's start script", kit.Files{"package.json": `{"scripts": {"start": "node a"}}`}, "npm", "start"),
	Entry("is npm's default", kit.Files{"package.json": "{}", "server.js": "a"}, "npm", "start"),
	Entry("is the only program", kit.Files{"hello": program(elf.EM_X86_64), "lib.so.1": program(elf.EM_X86_64)}, "/workspace/hello"),
	Entry("is the only jar", kit.Files{"hello.jar": jar, "notes.txt": ""}, "java", "-jar", "/workspace/hello.jar"),
	Entry("is the archive, if that is a jar", kit.Files{"META-INF/MANIFEST.MF": ""}, "java", "-jar", "/workspace/function.jar"),
	Entry("is not guessed among programs", kit.Files{"a": program(elf.EM_X86_64), "b": program(elf.EM_X86_64)}),
	Entry("is not guessed for a library", kit.Files{"package.json": "{}", "index.js": "a"}),
)

var _ = Describe("The layers", func() {
	It("keep the dependencies apart, so that an edit changes only the code's", func(ctx context.Context) {
		files := kit.Files{"app.py": "1", "leaf/__init__.py": "", "leaf-1.dist-info/RECORD": "leaf/__init__.py,,\nleaf-1.dist-info/RECORD,,\n"}
		first := layersOf(ctx, kit.Zip(files))
		Expect(first.Layers).To(HaveExactElements(HaveField("Name", "dependencies"), HaveField("Name", "code")))
		Expect(layersOf(ctx, kit.Zip(files)).Layers).To(Equal(first.Layers))
		files["app.py"] = "2"
		Expect(layersOf(ctx, kit.Zip(files)).Layers).To(HaveExactElements(first.Layers[0], Not(Equal(first.Layers[1]))))
	})

	It("name the architectures of their machine code", func(ctx context.Context) {
		files := kit.Files{"node_modules/a/a.node": program(elf.EM_AARCH64), "picture.png": program(elf.EM_S390)}
		Expect(layersOf(ctx, kit.Zip(files)).Architectures).To(ConsistOf("arm64"))
	})
})
