// Package middleware knows the library that serves each runtime's functions, and its newest version.
package middleware

import (
	"strings"

	"github.com/Masterminds/semver/v3"
)

// The labels that func gives an image.
const (
	VersionLabel  = "middleware-version"
	RevisionLabel = "org.opencontainers.image.revision"
)

// The runtimes whose middleware comes with the scaffolding.
const (
	Go     = "go"
	Python = "python"
)

// Library is one runtime's middleware.
type Library struct {
	Name, Latest string
	// Files declare the version, best first. They are nil where the scaffolding chooses it.
	Files []string
}

var nodeLibrary = Library{
	Name: "faas-js-runtime", Latest: "3.0.2",
	Files: []string{"npm-shrinkwrap.json", "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "package.json"},
}

// libraries has the versions of func v1.23.1. A release of ours raises them.
var libraries = map[string]Library{
	Go:           {Name: "knative.dev/func-go", Latest: "v0.22.0"},
	Python:       {Name: "func-python", Latest: "0.8.1"},
	"node":       nodeLibrary,
	"typescript": nodeLibrary,
	"quarkus":    {Name: "quarkus.platform.version", Latest: "3.37.1", Files: []string{"pom.xml"}},
	"springboot": {Name: "spring-cloud.version", Latest: "2025.0.1", Files: []string{"pom.xml"}},
}

// Of is zero for a runtime that has no middleware.
func Of(runtime string) Library { return libraries[runtime] }

// Overridden is Of with the admin's newest version, unless that is empty.
func Overridden(runtime, latest string) Library {
	library, known := libraries[runtime]
	if known && latest != "" {
		library.Latest = Spell(runtime, latest)
	}
	return library
}

// Spell writes a version as the runtime's tools want it.
func Spell(runtime, version string) string {
	if version = strings.TrimPrefix(version, "v"); runtime == Go {
		return "v" + version
	}
	return version
}

// IsScaffolded reports whether a rebuild alone changes the version.
func (l Library) IsScaffolded() bool { return l.Name != "" && l.Files == nil }

func parse(version string) (*semver.Version, error) {
	return semver.NewVersion(strings.TrimSuffix(strings.TrimSuffix(version, ".Final"), ".RELEASE"))
}

// IsVersion reports whether the text can be compared.
func IsVersion(text string) bool {
	_, err := parse(text)
	return err == nil
}

// IsOlder is false if either cannot be read.
func IsOlder(version, than string) bool {
	a, errA := parse(version)
	b, errB := parse(than)
	return errA == nil && errB == nil && a.LessThan(b)
}
