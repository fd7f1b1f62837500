package npm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"runtime"
	"slices"
	"strings"
)

// platform is where a package may be installed.
type platform struct{ OS, CPU, Libc choices }

// choices is a list, or one word, of values that are allowed. "!value" forbids one.
type choices []string

func (c *choices) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(c))
}

// allow gives an unknown value, which is empty, the benefit of the doubt.
func (c choices) allow(value string) bool {
	onlyForbids := !slices.ContainsFunc(c, func(choice string) bool { return !strings.HasPrefix(choice, "!") })
	return value == "" || !slices.Contains(c, "!"+value) && (onlyForbids || slices.Contains(c, value) || slices.Contains(c, "any"))
}

// machine names a platform in npm's words.
type machine struct{ os, cpu, libc string }

func (p platform) admits(m machine) bool {
	return p.OS.allow(m.os) && p.CPU.allow(m.cpu) && p.Libc.allow(m.libc)
}

func thisPlatform() machine {
	m := machine{os: runtime.GOOS, cpu: cmp.Or(map[string]string{"amd64": "x64", "ppc64le": "ppc64"}[runtime.GOARCH], runtime.GOARCH)}
	switch ldd, _ := os.ReadFile("/usr/bin/ldd"); { // where npm looks too
	case bytes.Contains(ldd, []byte("musl")):
		m.libc = "musl"
	case bytes.Contains(ldd, []byte("GNU C Library")):
		m.libc = "glibc"
	}
	return m
}
