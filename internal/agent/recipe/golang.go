package recipe

import (
	"bytes"
	"cmp"
	"errors"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/buildermgr/builder-manager/internal/archive"
)

func goRecipes(source fs.FS) []Recipe {
	if !has(source, "go.mod") {
		return nil
	}
	return []Recipe{{Name: "Go modules", Language: Go, Evidence: "go.mod", Follow: buildGo}}
}

// buildGo makes static programs, unless the builder sets CGO_ENABLED. Go's own caches keep the dependencies.
func buildGo(b *Build) error {
	if _, err := b.tool("Go modules", "go"); err != nil {
		return err
	}
	programs := filepath.Join(b.Scratch, "programs")
	output, packages := programs+"/", "./..."
	if isMainPackage(b.files()) {
		if packages = "."; b.Env["GOARCH"] == "wasm" {
			output += "main.wasm"
		}
	}
	err := b.Run(b.Source, map[string]string{"CGO_ENABLED": cmp.Or(b.Env["CGO_ENABLED"], "0")},
		"go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output, packages)
	if err != nil {
		return err
	}
	if made, _ := os.ReadDir(programs); b.OneFile && len(made) == 1 {
		return os.Rename(filepath.Join(programs, made[0].Name()), b.Output)
	}
	if _, err := removeGoSource(b.Source); err != nil {
		return err
	}
	return errors.Join(os.Rename(b.Source, b.Output), moveInto(b.Output, programs))
}

func isMainPackage(source fs.FS) bool {
	names, _ := fs.Glob(source, "*.go") // the pattern is well formed
	return slices.ContainsFunc(names, func(name string) bool {
		text, _ := readText(source, name)
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.PackageClauseOnly)
		return err == nil && file.Name.Name == "main" && !bytes.Contains(text, []byte("//go:build "))
	})
}

// removeGoSource leaves the files that a program may read when it runs, such as templates.
func removeGoSource(dir string) (emptied bool, err error) {
	entries, err := os.ReadDir(dir)
	left := len(entries)
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		remove := path.Ext(name) == ".go" || slices.Contains([]string{"go.mod", "go.sum"}, entry.Name()) || has(os.DirFS(name), "modules.txt")
		if !remove && entry.IsDir() {
			if remove, err = removeGoSource(name); err != nil {
				return false, err
			}
		}
		if remove {
			left, err = left-1, errors.Join(err, archive.RemoveAll(name))
		}
	}
	return left == 0, err
}
