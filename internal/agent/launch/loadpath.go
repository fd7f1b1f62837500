package launch

import (
	"encoding/hex"
	"net/url"
	"regexp"
	"strings"
)

// loadSegment matches a path segment that names a load handler. It allows any suffix that a router may ignore:
// a subpath (Rack), path parameters (Spring, Jersey), a file extension (Nancy), whitespace or a control character.
const loadSegment = `/\s*specialize(-env)?([^\w-]|$)`

var (
	// directLoadPath matches /specialize and /v2/specialize, with redundant separators.
	directLoadPath = regexp.MustCompile(`^([\s./]|v2)*` + loadSegment)
	// ambiguousLoadPath matches a load segment after an authority, a dot segment or path parameters.
	// Routers disagree on which of the preceding segments those remove.
	ambiguousLoadPath = regexp.MustCompile(`(?s)(^//|\.\.|;).*` + loadSegment)
	percentEscape     = regexp.MustCompile(`%(u00)?[[:xdigit:]]{2}`)
)

// isLoadTarget reports whether any Fission runtime could route the request target to a load handler.
func isLoadTarget(target *url.URL) bool {
	// The proxy would forward an opaque target, such as "x:http://host/specialize", verbatim.
	if target.Opaque != "" {
		return true
	}
	// target.Path is decoded once. A framework may decode it again after its server has.
	path := percentEscape.ReplaceAllStringFunc(target.Path, func(escape string) string {
		decoded, _ := hex.DecodeString(escape[len(escape)-2:]) // percentEscape matches only hexadecimal digits
		return string(decoded)
	})
	// ToUpper also folds the non-ASCII letters whose upper case is ASCII.
	path = strings.ToLower(strings.ToUpper(strings.ReplaceAll(path, `\`, "/")))
	return directLoadPath.MatchString(path) || ambiguousLoadPath.MatchString(path)
}
