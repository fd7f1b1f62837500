package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// Node loads a module from where it really lies, and finds that module's imports from there. A copy in place of a link lies elsewhere.
// This file looks each import up twice, in the build's tree and in the zip, and fails the build if the zip has lost one.

const (
	modulesFolder = "node_modules"
	manifestFile  = "package.json"

	layoutAdvice = "function pods take no links. Install without them: npm with --install-strategy=hoisted --install-links, " +
		"pnpm with --config.node-linker=hoisted, or Yarn with nodeLinker: node-modules"
)

var (
	// importPath has a relative path, or else the name of a package.
	importPath = regexp.MustCompile(`\b(?:require\s*\(|import\s*\(|from|import)\s*['"]` +
		`(?:(\.\.?/[^'"\n]*|\.\.)['"]|((?:@[\w.-]+/)?\w[\w.-]*)['"/])`)
	scriptName = regexp.MustCompile(`\.[cm]?js$`)
	// neverLoaded are the files of a package that only its developers run.
	neverLoaded = regexp.MustCompile(`(^|/)(tests?|__tests__|examples?|benchmarks?|scripts|docs|\.yarn)/|` +
		`\.(test|spec|config)\.[cm]?js$|(^|/)\.[^/]*$`)
)

type manifest struct {
	Name, Version                                        string
	Scripts                                              struct{ Build string }
	Dependencies, PeerDependencies, OptionalDependencies map[string]json.RawMessage
}

// read gives the start of a file, or nothing.
func (s *scanner) read(source string) []byte {
	const mostBytes = 1 << 20
	file, err := s.root.OpenFile(source, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, mostBytes))
	return content
}

// manifestIn is zero for a folder that has none.
func (s *scanner) manifestIn(folder string) (m manifest) {
	_ = json.Unmarshal(bytes.TrimPrefix(s.read(path.Join(folder, manifestFile)), []byte("\ufeff")), &m)
	return m
}

func isInstalled(name string) bool { return strings.Contains("/"+name+"/", "/"+modulesFolder+"/") }

// moduleCheck compares a finished scan with the tree that it was made from.
type moduleCheck struct {
	*scanner
	packed map[string]bool
	// releases has the name and version of what each place of the tree leads to, or "" for nothing.
	releases map[string]string
}

func (s *scanner) checkModules(ctx context.Context) error {
	if err := s.checkPlugAndPlay(); err != nil {
		return err
	}
	isPartOfSource := s.source != "" && strings.HasPrefix(s.output, s.source+"/")
	if len(s.copies) == 0 && !s.omitsModule && !isPartOfSource {
		return nil
	}
	c := moduleCheck{scanner: s, packed: map[string]bool{".": true}, releases: map[string]string{}}
	for _, it := range s.items {
		c.packed[strings.TrimSuffix(it.name, "/")] = true
	}
	// What a build script has read may have gone into a bundle, and then nothing loads it.
	checksOwnScripts := (s.omitsModule || isPartOfSource) && s.manifestIn(s.output).Scripts.Build == ""
	for _, it := range s.items {
		var lost string
		switch _, isCopy := s.copies[it.name]; {
		case it.source == "" || neverLoaded.MatchString(it.name):
		case path.Base(it.name) == manifestFile:
			lost = c.lostDependency(it)
		case scriptName.MatchString(it.name) && (isCopy || checksOwnScripts && !isInstalled(it.name)):
			lost = c.lostImport(it)
		}
		if lost != "" {
			return c.explain(it.name, lost)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (c moduleCheck) explain(name, lost string) error {
	switch _, isCopy := c.copies[name]; {
	case !isCopy:
		return invalid("%s in $DEPLOY_PKG needs %s, which lies outside it or behind a link that loops, so the function could not load; "+
			"copy that into $DEPLOY_PKG, or make $DEPLOY_PKG the folder that holds both", quote(name), quote(lost))
	case isInstalled(name) && !strings.HasPrefix(lost, "."):
		return invalid("%s in $DEPLOY_PKG is reached by a link, and a copy in its place would not find its %s; %s",
			quote(name), quote(lost), layoutAdvice)
	}
	return invalid("%s in $DEPLOY_PKG is reached by a link, and a copy in its place would not find its %s; function pods take no links, "+
		"so import the file by its real path, or make what it imports a package that it depends on", quote(name), quote(lost))
}

// lookups lists where Node looks for a package, nearest first.
func lookups(from, dependency string) (places []string) {
	for dir := from; ; dir = path.Dir(dir) {
		if path.Base(dir) != modulesFolder {
			places = append(places, path.Join(dir, modulesFolder, dependency))
		}
		if dir == "." {
			return places
		}
	}
}

func (c moduleCheck) releaseAt(place string) string {
	release, known := c.releases[place]
	if !known {
		if target, problem := c.resolve(place); problem == "" {
			m := c.manifestIn(target)
			release = m.Name + "@" + m.Version
		}
		c.releases[place] = release
	}
	return release
}

// losesPackage reports whether a file would miss a package in the zip, or find another version of it.
func (c moduleCheck) losesPackage(it item, dependency string) bool {
	var had, has string
	for _, place := range lookups(path.Dir(it.source), dependency) {
		if had = c.releaseAt(place); had != "" {
			break
		}
	}
	for _, place := range lookups(path.Dir(it.name), dependency) {
		if c.packed[place] {
			has = c.releaseAt(cmp.Or(c.copies[place], path.Join(c.output, place)))
			break
		}
	}
	return had != "" && has != had
}

// losesFile does the same for a relative path.
func (c moduleCheck) losesFile(it item, relative string) bool {
	had, has := false, false
	for _, suffix := range []string{"", ".js", ".json", ".node"} {
		has = has || c.packed[path.Join(path.Dir(it.name), relative+suffix)]
		had = had || !has && c.releaseAt(path.Join(path.Dir(it.source), relative+suffix)) != ""
	}
	return had && !has
}

func (c moduleCheck) lostDependency(it item) string {
	m := c.manifestIn(path.Dir(it.source))
	for _, list := range []map[string]json.RawMessage{m.Dependencies, m.PeerDependencies, m.OptionalDependencies} {
		for _, dependency := range slices.Sorted(maps.Keys(list)) {
			if c.losesPackage(it, dependency) {
				return dependency
			}
		}
	}
	return ""
}

func (c moduleCheck) lostImport(it item) string {
	for _, found := range importPath.FindAllStringSubmatch(string(c.read(it.source)), -1) {
		if file, dependency := found[1], found[2]; file != "" && c.losesFile(it, file) || dependency != "" && c.losesPackage(it, dependency) {
			return file + dependency
		}
	}
	return ""
}
