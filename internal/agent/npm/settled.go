package npm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// installedFile is npm's own list of what it has installed.
const installedFile = ModulesDir + "/.package-lock.json"

var (
	dependencyScripts = []string{"preinstall", "install", "postinstall"}
	projectScripts    = append([]string{
		"prepublish", "preprepare", "prepare", "postprepare", "predependencies", "dependencies", "postdependencies",
	}, dependencyScripts...)
)

// lockedPackages maps each folder to its package. The project's own is "".
type lockedPackages map[string]lockedPackage

type lockedPackage struct {
	platform
	Integrity, Resolved  string
	Link, InBundle       bool
	OptionalDependencies map[string]string
}

// checkSettled says why another run of the install that has just ended might give something else.
func (in *install) checkSettled() error {
	if manifest, lock, err := readProject(); err != nil || !bytes.Equal(manifest, in.manifest) || !bytes.Equal(lock, in.lock) {
		return errors.New("npm has changed package.json or the lock file; commit what it writes, or use `npm ci`")
	}
	var locked, installed struct{ Packages lockedPackages }
	if err := decode(in.lock, &locked); err != nil || len(locked.Packages) == 0 {
		return errors.New("the lock file is not of npm 7 or later")
	}
	if list, err := os.ReadFile(installedFile); err != nil || decode(list, &installed) != nil {
		return errors.New("npm has left no list of what it installed")
	}
	if err := in.checkScripts(".", projectScripts); err != nil {
		return err
	}
	for _, folder := range slices.Sorted(maps.Keys(installed.Packages)) {
		if !locked.Packages[folder].pins(installed.Packages[folder]) {
			return fmt.Errorf("the lock file has no registry's checksum for %s", folder)
		}
		if err := in.checkScripts(folder, dependencyScripts); err != nil {
			return err
		}
	}
	return locked.Packages.checkOptional(installed.Packages)
}

// decode accepts a byte order mark, as npm does.
func decode[T any](content []byte, into *T) error {
	return json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), into)
}

func (p lockedPackage) pins(installed lockedPackage) bool {
	fromRegistry := p.Resolved == "" || strings.HasPrefix(p.Resolved, "https://") || strings.HasPrefix(p.Resolved, "http://")
	return !installed.Link && fromRegistry && (p.InBundle || p.Integrity != "" && p.Integrity == installed.Integrity)
}

// checkScripts refuses a package that runs a script, which may read and write anything.
func (in *install) checkScripts(folder string, events []string) error {
	if slices.Contains(in.args, "--ignore-scripts") {
		return nil
	}
	file := path.Join(folder, manifestFile)
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var manifest struct {
		Scripts map[string]json.RawMessage
	}
	if err := decode(content, &manifest); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if i := slices.IndexFunc(events, func(event string) bool { return manifest.Scripts[event] != nil }); i >= 0 {
		return fmt.Errorf("%s has a %q script", file, events[i])
	}
	if addon := path.Join(folder, "binding.gyp"); exists(addon) {
		return fmt.Errorf("%s is compiled at each install", addon)
	}
	return nil
}

// checkOptional finds an optional package that is missing for no lasting reason. npm succeeds when its download fails.
func (locked lockedPackages) checkOptional(installed lockedPackages) error {
	here := thisPlatform()
	for _, user := range append([]string{""}, slices.Sorted(maps.Keys(installed))...) {
		for _, name := range slices.Sorted(maps.Keys(locked[user].OptionalDependencies)) {
			folder := locked.resolve(user, name)
			if _, present := installed[folder]; !present && locked[folder].admits(here) {
				return fmt.Errorf("npm has left out the optional package %s", name)
			}
		}
	}
	return nil
}

// resolve finds a package's folder as Node does, from the folder of its user upwards.
func (locked lockedPackages) resolve(user, name string) string {
	for dir := path.Clean(user); ; dir = path.Dir(dir) {
		folder := path.Join(dir, ModulesDir, name)
		if _, found := locked[folder]; found || dir == path.Dir(dir) {
			return folder
		}
	}
}

// CheckComplete finds an optional package that the install in dir has left out, as after a failed download.
func CheckComplete(dir string) error {
	var locked, installed struct{ Packages lockedPackages }
	for _, name := range slices.Backward(lockFiles) {
		if lock, err := os.ReadFile(path.Join(dir, name)); err == nil && decode(lock, &locked) != nil {
			return fmt.Errorf("%s cannot be read", name)
		}
	}
	if list, err := os.ReadFile(path.Join(dir, installedFile)); err != nil || decode(list, &installed) != nil {
		return errors.New("npm has left no list of what it installed")
	}
	return locked.Packages.checkOptional(installed.Packages)
}
