package recipe

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/buildermgr/builder-manager/internal/agent/installs"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/digest"
)

// Build is what a recipe works with.
type Build struct {
	// Source may be changed, and Output does not exist yet. Scratch is on the same file system as both.
	Source, Output, Scratch string
	// OneFile asks for a file at Output, and not a folder.
	OneFile  bool
	Env      map[string]string
	Installs installs.Store
	// Has reports whether the image has a program.
	Has func(program string) bool
	// Run runs a command with some more variables. Its error is the build's.
	Run func(dir string, variables map[string]string, words ...string) error
}

func (b *Build) files() fs.FS { return os.DirFS(b.Source) }

// tool gives the first of the programs that the image has.
func (b *Build) tool(recipe string, programs ...string) (string, error) {
	if i := slices.IndexFunc(programs, b.Has); i >= 0 {
		return programs[i], nil
	}
	return "", refuse("the recipe for %s needs %s, which the builder image does not have: build it with another Environment, "+
		"such as the one that `kubectl buildermgr init` prints", recipe, strings.Join(programs, " or "))
}

// dependencies is an install that needs nothing of the source but a few files.
type dependencies struct {
	// inputs are those files and folders. They need not exist.
	inputs    []string
	words     []string
	variables map[string]string
	// made is the folder that the command makes, and target where it belongs.
	made, target string
	pinned       bool
	// settled, unless nil, says why the install in a folder must not be kept.
	settled func(dir string) error
}

var installerVariable = regexp.MustCompile(`(?i)^(PIP_|NPM_|PNPM_|YARN_|NODE_(ENV|OPTIONS)$)`)

// install runs in a folder that has only the inputs. So not even a dependency's own script can make the result depend on the code.
func (b *Build) install(d dependencies) error {
	dir, key := filepath.Join(b.Scratch, "dependencies"), slices.Concat(d.words, []string{runtime.GOARCH})
	for _, name := range slices.Sorted(maps.Keys(b.Env)) {
		if installerVariable.MatchString(name) {
			key = append(key, name, b.Env[name])
		}
	}
	for _, input := range d.inputs {
		err := fs.WalkDir(b.files(), input, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(b.files(), name)
			key = append(key, name, digest.Of(string(content)))
			copied := filepath.Join(dir, name)
			return errors.Join(err, os.MkdirAll(filepath.Dir(copied), 0o755), os.WriteFile(copied, content, 0o755))
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	made := filepath.Join(dir, d.made)
	install := installs.Install{Key: digest.Of(key...), Folder: made, Pinned: d.pinned, Run: func() error {
		return cmp.Or(b.Run(dir, d.variables, d.words...), os.MkdirAll(made, 0o755))
	}}
	if d.settled != nil {
		install.Settled = func() error { return d.settled(dir) }
	}
	repeated, err := b.Installs.Provide(install)
	if err != nil {
		return err
	}
	if repeated {
		b.Installs.Notef("the dependencies are from the cache, since their list has not changed. A forced rebuild installs them again")
	}
	return os.Rename(made, d.target)
}

func (b *Build) explainNotKept(why string) {
	b.Installs.Notef("the dependencies are installed for each build, because %s", why)
}

// moveInto moves a folder's entries into another. Where both have a file, the moved one stays.
func moveInto(target, source string) error {
	entries, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		from, to := filepath.Join(source, entry.Name()), filepath.Join(target, entry.Name())
		if old, statErr := os.Lstat(to); statErr == nil && old.IsDir() && entry.IsDir() {
			err = moveInto(to, from)
		} else {
			err = errors.Join(archive.RemoveAll(to), os.Rename(from, to))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
