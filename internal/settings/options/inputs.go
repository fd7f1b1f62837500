package options

import (
	"fmt"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

// Input is a Secret or ConfigMap that one Package's build receives.
type Input struct {
	Secret bool
	Name   string
	// AsFiles gives each key as a file in Folder, below the home directory, instead of as a variable.
	AsFiles bool
	Folder  string
}

// String is the input as an annotation spells it.
func (i Input) String() string {
	text := "configmap/" + i.Name
	if i.Secret {
		text = "secret/" + i.Name
	}
	if i.AsFiles {
		text += ":" + i.Folder
	}
	return text
}

const mostInputs = 16

func readInputs(inputs *[]Input, value string, asFiles bool) error {
	for _, item := range spelling.List(value) {
		input, err := parseInput(item, asFiles)
		if err != nil {
			return err
		}
		if len(*inputs) == mostInputs {
			return fmt.Errorf("a build takes at most %d Secrets and ConfigMaps", mostInputs)
		}
		*inputs = append(*inputs, input)
	}
	return nil
}

func parseInput(item string, asFiles bool) (input Input, err error) {
	reference, place, hasPlace := strings.Cut(item, ":")
	kind, name, _ := strings.Cut(reference, "/")
	kind, kindErr := spelling.Choice(kind, "secret", "secrets", "configmap", "configmaps", "cm")
	if kindErr != nil || len(validation.IsDNS1123Subdomain(name)) > 0 || hasPlace && !asFiles {
		return Input{}, fmt.Errorf(`%.80q is neither "secret/NAME" nor "configmap/NAME"`, item)
	}
	input = Input{Secret: strings.HasPrefix(kind, "secret"), Name: name, AsFiles: asFiles}
	for _, home := range []string{"~", "$HOME"} {
		if place == home || strings.HasPrefix(place, home+"/") {
			place = "." + place[len(home):]
		}
	}
	if strings.HasPrefix(place, "/") {
		return Input{}, fmt.Errorf(`%.80q: name a folder below the home directory, such as ".m2"`, item)
	}
	input.Folder, err = folder(place)
	return input, err
}

// sourceRoot keeps a folder that is named "auto" apart from the keyword.
func sourceRoot(value string) (string, error) {
	if strings.EqualFold(spelling.Clean(value), protocol.RootAuto) {
		return protocol.RootAuto, nil
	}
	root, err := folder(value)
	if strings.EqualFold(root, protocol.RootAuto) {
		root = "./" + root
	}
	return root, err
}

// folder gives a relative folder in its one spelling; the root is "".
func folder(value string) (string, error) {
	const longest = 1024
	cleaned := path.Clean(strings.TrimLeft(strings.ReplaceAll(spelling.Clean(value), `\`, "/"), "/"))
	switch {
	case cleaned == ".":
		return "", nil
	case cleaned == ".." || strings.HasPrefix(cleaned, "../") || len(cleaned) > longest:
		return "", fmt.Errorf("%.80q is not a folder that stays inside", value)
	}
	return cleaned, nil
}
