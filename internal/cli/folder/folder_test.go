package folder_test

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/cli/folder"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

func TestFolder(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Folder")
}

var _ = Describe("Pack", func() {
	var top string
	write := func(files kit.Files) {
		for name, content := range files {
			Expect(os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o755)).To(Succeed())
			Expect(os.WriteFile(filepath.Join(top, name), []byte(content), 0o644)).To(Succeed())
		}
	}
	pack := func(ctx context.Context, dir string) (names, leftOut []string) {
		GinkgoHelper()
		var archive bytes.Buffer
		packed, err := folder.Pack(ctx, filepath.Join(top, dir), &archive)
		Expect(err).NotTo(HaveOccurred())
		return slices.Collect(maps.Keys(kit.Unzip(archive.Bytes()))), packed.LeftOut
	}
	BeforeEach(func() {
		top = GinkgoT().TempDir()
		GinkgoT().Setenv("HOME", GinkgoT().TempDir())
		GinkgoT().Setenv("XDG_CONFIG_HOME", "")
		write(kit.Files{
			"fn/main.py": "", "fn/.env": "", "fn/.env.example": "", "fn/src/.env": "", "fn/src/a.py": "", "fn/src/notes.txt": "",
			"fn/dist/app.js": "", "fn/dist/app.map": "", "fn/src/dist/b.py": "",
		})
	})

	DescribeTable("takes the files that Git would", func(ctx context.Context, rules kit.Files) {
		repo := gittest.NewRepo(top)
		write(rules)
		names, _ := pack(ctx, "fn")
		Expect(names).To(ConsistOf(strings.Fields(repo.Git("-C", "fn", "ls-files", "--others", "--exclude-standard"))))
		Expect(names).NotTo(ContainElement(".env"))
	},
		Entry("by the folder's own file", kit.Files{"fn/.gitignore": ".env\n/dist\n"}),
		Entry("by the repository's", kit.Files{".gitignore": ".env*\n!.env.example\nfn/dist/*.map\n"}),
		Entry("as Windows saves it", kit.Files{".gitignore": "\ufeff.env\r\ndist/\r\n"}),
		Entry("by info/exclude", kit.Files{".git/info/exclude": ".env\n"}),
		Entry("when a folder is brought back, and not what is ignored in it", kit.Files{".gitignore": ".env\n!src/\n!fn/\n"}),
		Entry("by a list of what to keep", kit.Files{".gitignore": "*\n!*/\n!*.py\n"}),
		Entry("when an exception lies in an ignored folder", kit.Files{"fn/.gitignore": ".env\ndist/\n!dist/app.js\n"}),
		Entry("with double stars", kit.Files{".gitignore": "**/.env\nfn/**/dist\nfn/src/**\n!fn/src/a.py\n"}),
	)

	It("follows the user's own ignore file, and the top's .sourceignore", func(ctx context.Context) {
		gittest.NewRepo(top)
		write(kit.Files{".sourceignore": "fn/src\n", "mine": ".env\n"})
		config := "[core]\nexcludesFile = " + filepath.Join(top, "mine") + "\n"
		Expect(os.WriteFile(filepath.Join(os.Getenv("HOME"), ".gitconfig"), []byte(config), 0o644)).To(Succeed())
		_, leftOut := pack(ctx, "fn")
		Expect(leftOut).To(HaveExactElements(".env", "src/"))
	})

	It("outside a repository, reads no file above the folder", func(ctx context.Context) {
		write(kit.Files{".gitignore": "*.py\n", "fn/.gitignore": ".env\n"})
		_, leftOut := pack(ctx, "fn")
		Expect(leftOut).To(HaveExactElements(".env", "src/.env"))
	})

	It("lets .sourceignore bring a file back, even from an ignored folder", func(ctx context.Context) {
		gittest.NewRepo(top)
		write(kit.Files{"fn/.gitignore": ".env*\ndist/\n", ".sourceignore": "!.env.example\n!fn/dist/app.js\n"})
		names, leftOut := pack(ctx, "fn")
		Expect(names).To(ContainElements(".env.example", "dist/app.js"))
		Expect(leftOut).To(HaveExactElements(".env", "dist/app.map", "src/.env", "src/dist/"))
	})

	It("takes a folder that is itself ignored, since its user named it", func(ctx context.Context) {
		gittest.NewRepo(top)
		write(kit.Files{".gitignore": "dist/\n*.map\n"})
		names, _ := pack(ctx, "fn/dist")
		Expect(names).To(ConsistOf("app.js"))
	})
})
