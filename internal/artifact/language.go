package artifact

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The language names, as they appear in a language string such as "Node 20 with Python 3.12".
const (
	languageGo     = "Go"
	languageJava   = "Java"
	languageNode   = "Node"
	languagePython = "Python"
)

const languageSeparator = " with "

// versionVariables has each language's variable in the official images, and the part of its value that decides compatibility.
var versionVariables = map[string]struct {
	name    string
	pattern *regexp.Regexp
}{
	languageGo:     {"GOLANG_VERSION", regexp.MustCompile(`^(?:go)?([0-9][0-9a-z.]{0,20})`)},
	languageJava:   {"JAVA_VERSION", regexp.MustCompile(`^(?:jdk-?)?(?:1\.)?([0-9]{1,4})`)},
	languageNode:   {"NODE_VERSION", regexp.MustCompile(`^v?([0-9]{1,4})`)},
	languagePython: {"PYTHON_VERSION", regexp.MustCompile(`^([0-9]{1,4}\.[0-9]{1,4})`)},
}

var languagePattern = regexp.MustCompile(`^[A-Za-z]{1,20} [0-9][0-9a-z.]{0,20}( with [A-Za-z]{1,20} [0-9][0-9a-z.]{0,20}){0,7}$`)

// languageVersions maps a language name to its version.
type languageVersions map[string]string

func splitLanguage(language string) languageVersions {
	versions := languageVersions{}
	for part := range strings.SplitSeq(language, languageSeparator) {
		name, version, found := strings.Cut(part, " ")
		if found {
			versions[name] = version
		}
	}
	return versions
}

// String is the inverse of splitLanguage. It omits a language whose version is empty.
func (v languageVersions) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if v[name] != "" {
			parts = append(parts, name+" "+v[name])
		}
	}
	return strings.Join(parts, languageSeparator)
}

// parseVersion returns the part of value that decides compatibility for the named language, or "" if value is no version.
func parseVersion(name, value string) string {
	match := versionVariables[name].pattern.FindStringSubmatch(value)
	if match == nil {
		return ""
	}
	return match[1]
}

// ParseLanguage returns the language versions that an image's "NAME=VALUE" environment declares,
// such as "Python 3.13" or "Node 20 with Python 3.12". It returns "" if env declares none.
func ParseLanguage(env []string) string {
	values := map[string]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	versions := languageVersions{}
	for name, variable := range versionVariables {
		versions[name] = parseVersion(name, values[variable.name])
	}
	return versions.String()
}

// IsValidLanguage reports whether language is empty or has the form that ParseLanguage returns.
func IsValidLanguage(language string) bool {
	return language == "" || languagePattern.MatchString(language)
}

// IsCompatible reports whether an archive that needs archiveLanguage may run on a base that declares baseLanguage.
// Each language that both name must have the same version, except that the base's Java may be newer.
func IsCompatible(archiveLanguage, baseLanguage string) bool {
	baseVersions := splitLanguage(baseLanguage)
	for name, required := range splitLanguage(archiveLanguage) {
		provided, isDeclared := baseVersions[name]
		if isDeclared && !satisfiesVersion(name, provided, required) {
			return false
		}
	}
	return true
}

func satisfiesVersion(name, provided, required string) bool {
	if name == languageJava {
		return parseJavaRelease(provided) >= parseJavaRelease(required)
	}
	return provided == required
}

// parseJavaRelease returns 0 if version is not a number.
func parseJavaRelease(version string) int {
	release, _ := strconv.Atoi(version)
	return release
}

// InferLanguage returns the language that an archive without a manifest needs, given the language that its builder declares.
//
// The result has the builder's Node and Python. It omits Go and Java, for which the builder's version proves nothing:
// only a plugin depends on the version of Go, and javac usually targets a release older than its own.
func InferLanguage(builderLanguage string) string {
	versions := splitLanguage(builderLanguage)
	delete(versions, languageGo)
	delete(versions, languageJava)
	return versions.String()
}
