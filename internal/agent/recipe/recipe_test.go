package recipe_test

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/installs"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/recipe"
)

func TestRecipes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Recipes")
}

type files = map[string]string

func folderOf(content files) fs.FS {
	folder := fstest.MapFS{}
	for name, text := range content {
		folder[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	return folder
}

// plan follows the recipe in an image that has only the given programs, none of which does anything. test/caches has the real ones.
func plan(source fs.FS, dir string, programs ...string) (commands []string, notes string, err error) {
	chosen, err := recipe.Choose(source)
	if err != nil {
		return nil, "", err
	}
	build := &recipe.Build{
		Source: filepath.Join(dir, "source"), Output: filepath.Join(dir, "output"), Scratch: filepath.Join(dir, "scratch"),
		Installs: installs.Store{Notef: func(format string, args ...any) { notes += fmt.Sprintf(format, args...) }},
		Has:      func(program string) bool { return slices.Contains(programs, program) },
		Run: func(_ string, _ map[string]string, words ...string) error {
			commands = append(commands, strings.Join(words, " "))
			return nil
		},
	}
	err = cmp.Or(os.CopyFS(build.Source, source), chosen.Follow(build))
	return commands, notes, err
}

var _ = DescribeTable("The recipe", func(source files, name, evidence string) {
	Expect(recipe.Choose(folderOf(source))).To(And(HaveField("Name", name), HaveField("Evidence", evidence)))
},
	Entry("is a script before all else", files{"build.sh": "", "go.mod": "", "pom.xml": ""}, "build.sh", "build.sh"),
	Entry("is pip for a list", files{"requirements.txt": "", "pyproject.toml": "[project]"}, "pip", "requirements.txt"),
	Entry("is pip for a project", files{"pyproject.toml": "\ufeff[project]\r\nname = 'a'\r\n"}, "pip", "pyproject.toml"),
	Entry("passes over a linter's settings", files{"pyproject.toml": "[tool.ruff]", "go.mod": ""}, "Go modules", "go.mod"),
	Entry("is npm without a lock file", files{"package.json": "{}"}, "npm", "package.json"),
	Entry("is pnpm by its lock file", files{"package.json": "{}", "pnpm-lock.yaml": ""}, "pnpm", "pnpm-lock.yaml"),
	Entry("is Yarn by its lock file", files{"package.json": "{}", "yarn.lock": ""}, "yarn", "yarn.lock"),
	Entry("is the declared manager among several lock files",
		files{"package.json": `{"packageManager": "pnpm@9.0.0"}`, "pnpm-lock.yaml": "", "package-lock.json": ""}, "pnpm", "pnpm-lock.yaml"),
	Entry("is Maven", files{"pom.xml": ""}, "Maven", "pom.xml"),
	Entry("is none for plain files", files{"hello.py": "", "deep/go.mod": ""}, "", ""),
)

var _ = DescribeTable("A source is refused, by name,", func(source files, programs []string, texts ...string) {
	commands, _, err := plan(folderOf(source), GinkgoT().TempDir(), programs...)
	Expect(commands).To(BeEmpty())
	Expect(err).To(HaveField("Reason", protocol.CommandInvalid))
	for _, text := range texts {
		Expect(err).To(MatchError(ContainSubstring(text)))
	}
},
	Entry("with two languages", files{"go.mod": "", "package.json": "{}"}, nil, "npm (package.json) and Go modules (go.mod)", "build.sh"),
	Entry("with two lock files", files{"package.json": "{}", "yarn.lock": "", "package-lock.json": ""}, nil, "package-lock.json", "yarn.lock"),
	Entry("for a package manager that has no recipe", files{"Cargo.toml": ""}, nil, "Cargo.toml", "build.sh"),
	Entry("for a missing Python", files{"requirements.txt": ""}, nil, "python3 or python", "buildermgr init"),
	Entry("for a missing pnpm", files{"package.json": `{"dependencies": {"a": "1"}}`, "pnpm-lock.yaml": ""}, []string{"node"}, "needs pnpm"),
	Entry("for a missing Go", files{"go.mod": ""}, nil, "needs go"),
	Entry("for a missing Maven", files{"pom.xml": ""}, nil, "needs mvn"),
	Entry("for a package.json that is no JSON", files{"package.json": "{,}"}, nil, "package.json cannot be read"),
	Entry("for a pyproject.toml that is no TOML", files{"pyproject.toml": "["}, []string{"python"}, "pyproject.toml cannot be read"),
	Entry("for an editable install", files{"requirements.txt": "-r more.txt", "more.txt": "-e ."}, []string{"python"}, "more.txt", "-e"),
)

var _ = DescribeTable("The dependencies are not kept", func(source files, why string) {
	_, notes, err := plan(folderOf(source), GinkgoT().TempDir(), "python3", "npm")
	Expect(err).NotTo(HaveOccurred())
	Expect(notes).To(And(ContainSubstring("installed for each build"), ContainSubstring(why)))
},
	Entry("for a folder", files{"requirements.txt": "flask\n./lib # ours"}, `"./lib"`),
	Entry("for a wheel in an included list", files{"requirements.txt": "-r a/b.txt", "a/b.txt": "x-1-py3-none-any.whl"}, "x-1"),
	Entry("for a list in UTF-16", files{"requirements.txt": "\xff\xfe.\x00/\x00x\x00\r\x00\n\x00"}, `"./x"`),
	Entry("for a script of the project", files{"package.json": `{"scripts": {"postinstall": "x"}}`}, "postinstall"),
	Entry("for workspaces", files{"package.json": `{"workspaces": ["a"]}`}, "workspaces"),
	Entry("for a file", files{"package.json": `{"dependencies": {"a": "file:a.tgz"}}`}, "a file"),
)

var _ = It("goes through Corepack for a package manager that the image lacks", func() {
	source := folderOf(files{"package.json": `{"dependencies": {"a": "1"}}`, "pnpm-lock.yaml": ""})
	commands, _, err := plan(source, GinkgoT().TempDir(), "corepack")
	Expect(commands, err).To(ConsistOf(HavePrefix("corepack pnpm install --prod")))
})

func FuzzRecipe(f *testing.F) {
	f.Add("requirements.txt", "-r requirements.txt\n-c ../a\nflask # why")
	f.Add("pyproject.toml", "[project]\ndependencies = ['a']\n[tool.poetry]\npackage-mode = false")
	f.Add("package.json", `{"workspaces": {}, "packageManager": "yarn@4", "scripts": {"build": "x"}}`)
	f.Fuzz(func(t *testing.T, name, content string) {
		if !slices.Contains([]string{"requirements.txt", "pyproject.toml", "package.json"}, name) {
			name = "requirements.txt"
		}
		_, _, err := plan(folderOf(files{name: content}), t.TempDir(), "python3", "npm", "pnpm", "yarn")
		if _, explained := errors.AsType[*protocol.Failure](err); err != nil && !explained {
			t.Fatalf("%s with %q fails with no reason for the user: %v", name, content, err)
		}
	})
}
