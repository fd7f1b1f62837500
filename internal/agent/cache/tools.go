package cache

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

type variables = map[string]string

// tool is one cache of one package manager.
type tool struct {
	name string
	// locate gives the folder that the tool would use without us. It is empty when the cache is
	// turned off, or is named in a place that we cannot be sure to read as the tool does.
	locate func(env variables) string
	point  func(dir string, env variables) variables
	// parts, if set, are the entries of that folder which are caches. The others stay in the image.
	parts []string
}

const mavenProperty = "-Dmaven.repo.local="

var (
	pipSetting   = regexp.MustCompile(`(?m)^\s*(no[-_])?cache[-_]dir\s*[=:]`)
	npmSetting   = regexp.MustCompile(`(?m)^\s*cache\s*=`)
	goSetting    = regexp.MustCompile(`(?m)^GO(PATH|MODCACHE|CACHE)=`)
	mavenSetting = regexp.MustCompile(`<localRepository>`)
)

var tools = []tool{
	{name: "pip", point: set("PIP_CACHE_DIR"), locate: func(env variables) string {
		if mentions(pipSetting, env["PIP_CONFIG_FILE"], "/etc/pip.conf", inHome(env, ".pip/pip.conf"), inConfig(env, "pip/pip.conf")) {
			return ""
		}
		return absolute(cmp.Or(env["PIP_CACHE_DIR"], inCache(env, "pip")))
	}},
	{name: "npm", point: set("npm_config_cache", "NPM_CONFIG_CACHE"), locate: func(env variables) string {
		if mentions(npmSetting, inHome(env, ".npmrc"), "/usr/local/etc/npmrc", "/etc/npmrc") {
			return ""
		}
		return absolute(cmp.Or(env["npm_config_cache"], env["NPM_CONFIG_CACHE"], inHome(env, ".npm")))
	}},
	{name: "go-modules", point: set("GOMODCACHE"), locate: func(env variables) string {
		return unlessGoConfigured(env, cmp.Or(env["GOMODCACHE"], inGoPath(env, "pkg/mod")))
	}},
	{name: "go-build", point: set("GOCACHE"), locate: func(env variables) string {
		return unlessGoConfigured(env, cmp.Or(env["GOCACHE"], inCache(env, "go-build")))
	}},
	{name: "maven", point: pointMaven, locate: func(env variables) string {
		if strings.Contains(env["MAVEN_OPTS"]+env["MAVEN_ARGS"], mavenProperty) || mentions(mavenSetting, inHome(env, ".m2/settings.xml")) {
			return ""
		}
		return inHome(env, ".m2/repository")
	}},
	{name: "cargo", point: set("CARGO_HOME"), parts: []string{"registry", "git"}, locate: func(env variables) string {
		return absolute(cmp.Or(env["CARGO_HOME"], inHome(env, ".cargo")))
	}},
}

// Locations lists the folders in which the tools keep their caches, for a build with these variables and no cache volume.
func Locations(env map[string]string) (dirs []string) {
	for _, t := range tools {
		dir := t.locate(env)
		if dir != "" && t.parts == nil {
			dirs = append(dirs, filepath.Clean(dir))
		}
		for _, part := range t.parts {
			if dir != "" {
				dirs = append(dirs, filepath.Join(dir, part))
			}
		}
	}
	// Go also writes these on every run, and an image that has run it has files there.
	return append(dirs, inGoPath(env, "pkg/sumdb"), inConfig(env, "go/telemetry"))
}

func inGoPath(env variables, name string) string {
	first, _, _ := strings.Cut(cmp.Or(env["GOPATH"], inHome(env, "go")), ":")
	return filepath.Join(first, name)
}

func set(names ...string) func(string, variables) variables {
	return func(dir string, _ variables) variables {
		values := variables{}
		for _, name := range names {
			values[name] = dir
		}
		return values
	}
}

func pointMaven(dir string, env variables) variables {
	return variables{"MAVEN_OPTS": strings.TrimSpace(env["MAVEN_OPTS"] + " " + mavenProperty + dir)}
}

func unlessGoConfigured(env variables, dir string) string {
	if mentions(goSetting, cmp.Or(env["GOENV"], inConfig(env, "go/env"))) {
		return ""
	}
	return absolute(dir)
}

func inHome(env variables, name string) string { return filepath.Join("/", env["HOME"], name) }

func inCache(env variables, name string) string {
	return filepath.Join(cmp.Or(env["XDG_CACHE_HOME"], inHome(env, ".cache")), name)
}

func inConfig(env variables, name string) string {
	return filepath.Join(cmp.Or(env["XDG_CONFIG_HOME"], inHome(env, ".config")), name)
}

// absolute is empty for "off", and for a folder inside the source.
func absolute(dir string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	return dir
}

func mentions(setting *regexp.Regexp, files ...string) bool {
	for _, file := range files {
		if content, err := os.ReadFile(file); err == nil && setting.Match(content) {
			return true
		}
	}
	return false
}
