package middleware

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// DeclaredBy lists the libraries whose version a file of that name can pin.
func DeclaredBy(name string) (found []Library) {
	for _, library := range libraries {
		if slices.Contains(library.Files, name) && !slices.ContainsFunc(found, func(l Library) bool { return l.Name == library.Name }) {
			found = append(found, library)
		}
	}
	return found
}

// DeclaredIn gives the version that one of the library's Files pins, or "" if it pins none.
func (l Library) DeclaredIn(name string, content []byte) (version string) {
	content, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), content) // what cannot be read pins nothing
	switch path.Ext(name) {
	case ".xml":
		version = pomProperty(content, l.Name)
	case ".json":
		version = npmVersion(name, content)
	default:
		if match := yarnOrPNPM.FindSubmatch(content); match != nil {
			version = string(match[1]) + string(match[2])
		}
	}
	if len(version) > 64 || strings.Count(version, ".") < 2 || !IsVersion(version) { // "3" and "3.0" are ranges to npm
		return ""
	}
	return version
}

var yarnOrPNPM = regexp.MustCompile(`(?m)^"?faas-js-runtime@.*:\r?\n +version:? "?([^"\s]+)|^  '?/?faas-js-runtime[@/]([^:('\s]+)`)

func npmVersion(name string, content []byte) string {
	var file struct {
		Packages struct {
			Runtime struct{ Version string } `json:"node_modules/faas-js-runtime"`
		}
		Dependencies struct {
			Runtime json.RawMessage `json:"faas-js-runtime"`
		}
	}
	var wanted string
	var locked struct{ Version string }
	switch {
	case json.Unmarshal(content, &file) != nil:
	case name == "package.json" && json.Unmarshal(file.Dependencies.Runtime, &wanted) == nil:
		return wanted
	case json.Unmarshal(file.Dependencies.Runtime, &locked) == nil: // the first format of lock files
		return locked.Version
	}
	return file.Packages.Runtime.Version
}

// pomProperty follows a value that is just another property.
func pomProperty(content []byte, name string) string {
	var pom struct {
		Properties struct {
			All []struct {
				XMLName xml.Name
				Value   string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"properties"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.CharsetReader = charset.NewReaderLabel
	if decoder.Decode(&pom) != nil {
		return ""
	}
	values := map[string]string{}
	for _, property := range pom.Properties.All {
		values["${"+property.XMLName.Local+"}"] = strings.TrimSpace(property.Value)
	}
	value := values["${"+name+"}"]
	return cmp.Or(values[value], value)
}
