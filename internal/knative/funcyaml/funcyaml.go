// Package funcyaml reads what the operator needs of a function's func.yaml and .funcignore.
package funcyaml

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Name is the file's name, and MaxBytes the most that it may hold.
const (
	Name     = "func.yaml"
	MaxBytes = 256 << 10
)

// The builders.
const (
	Host = "host"
	Pack = "pack"
	S2I  = "s2i"
)

// File is a func.yaml of any specVersion.
type File struct {
	Name, Runtime string
	// CloudEvents is false for a function that takes plain HTTP.
	CloudEvents bool
	Build
}

// Build holds the keys that lay at the top before specVersion 0.34.
type Build struct {
	Builder       string            `yaml:"builder"`
	BuilderImages map[string]string `yaml:"builderImages"`
	Buildpacks    []string          `yaml:"buildpacks"`
	BuildEnvs     []Variable        `yaml:"buildEnvs"`
	Volumes       []struct{}        `yaml:"volumes"`
}

// Variable is a build variable, whose value may be `{{ env:NAME }}`.
type Variable struct {
	Name string `yaml:"name"`
	// Value is nil for one that is handed on from the environment.
	Value *string `yaml:"value"`
}

var validName = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`)

// Parse ignores the keys that it does not know, since func adds some without a new specVersion.
func Parse(content []byte) (File, error) {
	if len(content) > MaxBytes {
		return File{}, fmt.Errorf("%s is past the limit of %d KiB", Name, MaxBytes>>10)
	}
	var raw struct {
		Name, Runtime, Invoke string
		Invocation            struct{ Format string }
		// Build was a word, local or git, before it became a section.
		Build yaml.Node
		Flat  Build `yaml:",inline"`
	}
	err := yaml.Unmarshal(content, &raw)
	file := File{Name: raw.Name, Runtime: raw.Runtime, Build: raw.Flat}
	file.Volumes = nil // at the top, those were the running function's
	if err == nil && raw.Build.Kind == yaml.MappingNode {
		err = raw.Build.Decode(&file.Build)
	}
	invoke := cmp.Or(raw.Invoke, raw.Invocation.Format, "http")
	file.CloudEvents, file.Builder = invoke == "cloudevent", cmp.Or(file.Builder, Pack)
	switch {
	case err != nil:
		return File{}, fmt.Errorf("%s cannot be read: %.300w", Name, err)
	case !validName.MatchString(file.Name):
		return File{}, fmt.Errorf("%s has the name %.80q, which no workload can have", Name, file.Name)
	case !validName.MatchString(file.Runtime):
		return File{}, fmt.Errorf("%s has the runtime %.80q, and needs one such as go or python", Name, file.Runtime)
	case invoke != "http" && !file.CloudEvents:
		return File{}, fmt.Errorf("%s has invoke %.80q, which is neither http nor cloudevent", Name, invoke)
	}
	return file, nil
}

var fromEnvironment = regexp.MustCompile(`^\{\{\s*env:(\w+)\s*\}\}$`)

// Source names the variable that the value is taken from, or is empty for a value that stands for itself.
func (v Variable) Source() string {
	if v.Value == nil {
		return v.Name
	}
	if match := fromEnvironment.FindStringSubmatch(*v.Value); match != nil {
		return match[1]
	}
	return ""
}

// IgnoreFile lists the files that func leaves out of a build.
const IgnoreFile = ".funcignore"

// Ignored follows func's rules, which are not Git's: there is no negation and no `**`.
type Ignored []string

// ParseIgnored reads a .funcignore.
func ParseIgnored(content []byte) (Ignored, error) {
	content, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	patterns := Ignored{".git", ".func", ".gitignore", IgnoreFile}
	for line := range strings.Lines(string(content)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, strings.TrimSuffix(line, "/"))
		}
	}
	return patterns, err
}

// Has reports whether the file or folder at a path from the function's root is left out.
func (i Ignored) Has(name string) bool {
	return slices.ContainsFunc(i, func(pattern string) bool {
		byName, _ := path.Match(pattern, path.Base(name))
		byPath, _ := path.Match(pattern, name)
		return byName || byPath || pattern == "/"+name
	})
}
