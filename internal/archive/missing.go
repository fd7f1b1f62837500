package archive

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file fails a build whose code lies outside its output, where no function pod will find it.

var (
	// moduleLink matches node_modules, a scope in it, or a package.
	moduleLink = regexp.MustCompile(`(?:^|/)node_modules(?:/@[^/]+)?$|(?:^|/)node_modules/((?:@[^/]+/)?[^/@.][^/]*)$`)
	codeName   = regexp.MustCompile(`\.([cm]?js|node|wasm|pyc?|rb|php|jar|class|dll|so(\.[\d.]+)?)$`)
)

// checkOmittedLink refuses to leave out a link to code, or one that stands for a package that the project needs.
func (s *scanner) checkOmittedLink(name, source, target, problem string) error {
	module := moduleLink.FindStringSubmatch(name)
	s.omitsModule = s.omitsModule || module != nil
	if problem == leadsOutOfOutput && (module != nil || s.leadsToCode(source) && !s.isInterpreters(source)) {
		return invalid("%s in $DEPLOY_PKG is %s (%s), so the function could not load it; copy it with cp -RL, "+
			"or install it as files, as npm does with --install-links", quote(name), problem, quote(target))
	}
	if module == nil || module[1] == "" || problem != leadsNowhere {
		return nil
	}
	project := s.manifestIn(path.Clean(strings.TrimSuffix(source, path.Join(modulesFolder, module[1]))))
	if _, needed := project.Dependencies[module[1]]; !needed {
		return nil
	}
	return invalid("the package %s in $DEPLOY_PKG is %s (%s), so the function could not load it; copy with cp -RL, "+
		"or install it as files, as npm does with --install-links", quote(name), problem, quote(target))
}

// leadsToCode looks only at names: the link's, and the first ones in a folder that it leads to.
func (s *scanner) leadsToCode(link string) bool {
	const mostNames = 1000
	found, seen := codeName.MatchString(link), 0
	_ = fs.WalkDir(os.DirFS(filepath.Join(s.location, link)), ".", func(name string, _ fs.DirEntry, _ error) error {
		const deepest = 2
		if found, seen = found || codeName.MatchString(name), seen+1; found || seen > mostNames {
			return fs.SkipAll
		} else if strings.Count(name, "/") > deepest {
			return fs.SkipDir
		}
		return nil
	})
	return found
}

// isInterpreters reports whether a link is one that a virtualenv has to Python's own files, which a function pod has too.
func (s *scanner) isInterpreters(link string) bool {
	for dir := path.Dir(link); path.Base(dir) != "site-packages"; dir = path.Dir(dir) {
		if s.exists(path.Join(dir, "pyvenv.cfg")) || s.exists(path.Join(dir, "bin/activate_this.py")) {
			return true
		}
		if dir == "." {
			break
		}
	}
	return false
}

func (s *scanner) exists(source string) bool {
	_, problem := s.resolve(source)
	return problem == ""
}

// checkPlugAndPlay refuses packages that only Yarn can find, unless they are in the output and its code starts Yarn's loader.
func (s *scanner) checkPlugAndPlay() error {
	has := func(name string) bool { return s.exists(path.Join(s.output, name)) }
	if !has(".pnp.cjs") && !has(".pnp.js") {
		return nil
	}
	startsLoader := func(it item) bool {
		return scriptName.MatchString(it.name) && !neverLoaded.MatchString(it.name) && bytes.Contains(s.read(it.source), []byte("/.pnp."))
	}
	needed := slices.Collect(maps.Keys(s.manifestIn(s.output).Dependencies))
	isInstalled := has(modulesFolder) && !slices.ContainsFunc(needed, func(name string) bool { return !has(path.Join(modulesFolder, name)) })
	if isInstalled || len(needed) == 0 && !bytes.Contains(s.read(path.Join(s.output, manifestFile)), []byte(`"workspaces"`)) ||
		has(".yarn/cache") && slices.ContainsFunc(s.items, startsLoader) {
		return nil
	}
	return invalid("$DEPLOY_PKG is installed by Yarn's Plug'n'Play, which only `yarn node` can load; " +
		"set nodeLinker: node-modules in .yarnrc.yml, or leave .pnp.cjs out of an output that is bundled")
}
