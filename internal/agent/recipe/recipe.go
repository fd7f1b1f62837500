// Package recipe builds a source that has no build command, by the files that it holds.
package recipe

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

// Language is what a source is written in.
type Language string

// The languages that have a recipe.
const (
	Python Language = "python"
	Node   Language = "node"
	Go     Language = "go"
	Java   Language = "java"
)

// Script is the recipe that runs the source's own script, and that script's name.
const Script = "build.sh"

// Recipe is one way to build.
type Recipe struct {
	Name string
	// Language is empty for a script, and for plain files.
	Language Language
	// Evidence is the file that calls for the recipe.
	Evidence string
	Follow   func(*Build) error
}

// Explain completes a sentence of the log.
func (r Recipe) Explain() string {
	switch r.Name {
	case "":
		return "the files are taken as they are, since none of them calls for a build"
	case Script:
		return "the source's " + Script + " runs"
	}
	return fmt.Sprintf("the recipe for %s is followed, because the source has %s", r.Name, r.Evidence)
}

// withoutRecipe are the files of other package managers. Taken as plain files, such a source would lack its dependencies.
var withoutRecipe = []string{
	"Cargo.toml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "Pipfile", "environment.yml", "mix.exs", "*.csproj",
}

// Files are those that decide which recipe is chosen.
var Files = []string{Script, requirementsFile, projectFile, packageFile, "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "go.mod",
	"pom.xml"}

// Candidates lists the recipes of package managers that the source calls for.
func Candidates(source fs.FS) []Recipe {
	return slices.Concat(pythonRecipes(source), nodeRecipes(source), goRecipes(source), mavenRecipes(source))
}

// Evidence lists the files by which a recipe would be chosen.
func Evidence(source fs.FS) (files []string) {
	if has(source, Script) {
		return []string{Script}
	}
	for _, candidate := range Candidates(source) {
		files = append(files, candidate.Evidence)
	}
	return files
}

// Choose gives the one recipe that fits, or says why there is none.
func Choose(source fs.FS) (Recipe, error) {
	const advice = "add a build.sh, or set the Package's buildcmd"
	if has(source, Script) {
		return Recipe{Name: Script, Evidence: Script, Follow: func(b *Build) error { return b.Run(b.Source, nil, "./"+Script) }}, nil
	}
	candidates := Candidates(source)
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	var named []string
	for _, candidate := range candidates {
		named = append(named, fmt.Sprintf("%s (%s)", candidate.Name, candidate.Evidence))
	}
	if len(named) > 0 {
		return Recipe{}, refuse("several recipes fit the source, %s: leave out the files of all but one, %s", strings.Join(named, " and "),
			advice)
	}
	for _, pattern := range withoutRecipe {
		if found, _ := fs.Glob(source, pattern); len(found) > 0 {
			return Recipe{}, refuse("the source has %s, for which there is no recipe: %s", found[0], advice)
		}
	}
	return Recipe{Follow: takeAsItIs}, nil
}

func takeAsItIs(b *Build) error {
	if entries, _ := os.ReadDir(b.Source); b.OneFile && len(entries) == 1 {
		return os.Rename(filepath.Join(b.Source, entries[0].Name()), b.Output)
	}
	return os.Rename(b.Source, b.Output)
}

func refuse(format string, args ...any) error {
	return protocol.Failf(protocol.CommandInvalid, format, args...)
}

func has(source fs.FS, name string) bool {
	info, err := fs.Stat(source, name)
	return err == nil && !info.IsDir()
}

// firstOf is the first of the files that the source has, or empty.
func firstOf(source fs.FS, names ...string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return has(source, name) }); i >= 0 {
		return names[i]
	}
	return ""
}

// readText takes UTF-16 too, which is how PowerShell saves the output of pip freeze.
func readText(source fs.FS, name string) ([]byte, error) {
	const mostBytes = 16 << 20
	if info, err := fs.Stat(source, name); err == nil && info.Size() > mostBytes {
		return nil, refuse("%s has more than %d MiB", name, mostBytes>>20)
	}
	content, err := fs.ReadFile(source, name)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return text, err
}
