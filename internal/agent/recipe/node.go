package recipe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/buildermgr/builder-manager/internal/agent/npm"
	"github.com/buildermgr/builder-manager/internal/archive"
)

const packageFile = "package.json"

// packageJSON has what decides how a project is installed.
type packageJSON struct {
	Scripts                                             map[string]string
	Dependencies, DevDependencies, OptionalDependencies map[string]string
	PackageManager                                      string
	Workspaces                                          json.RawMessage

	text []byte
}

func readPackage(source fs.FS) (project packageJSON, err error) {
	if project.text, err = readText(source, packageFile); err == nil {
		err = json.Unmarshal(project.text, &project)
	}
	if err != nil {
		return project, refuse("%s cannot be read: %v", packageFile, err)
	}
	return project, nil
}

// nodeManager is npm, pnpm or Yarn, with the arguments for each step.
type nodeManager struct {
	name      string
	lockFiles []string
	// all installs the development dependencies too, and prune removes them.
	all, production, prune []string
	// locked is added to an install if there is a lock file.
	locked    []string
	variables map[string]string
}

// Each gets the layout without links, which alone survives an archive.
var (
	npmManager = nodeManager{
		name: "npm", lockFiles: []string{"npm-shrinkwrap.json", "package-lock.json"},
		all: []string{"install", "--include=dev"}, production: []string{"install", "--omit=dev"},
		prune: []string{"prune", "--omit=dev", "--ignore-scripts"},
		variables: map[string]string{
			"npm_config_install_strategy": "hoisted", "npm_config_audit": "false", "npm_config_fund": "false", "npm_config_update_notifier": "false",
		},
	}
	pnpmManager = nodeManager{
		name: "pnpm", lockFiles: []string{"pnpm-lock.yaml"}, locked: []string{"--frozen-lockfile"},
		all: []string{"install", "--prod=false", pnpmHoisted}, production: []string{"install", "--prod", pnpmHoisted},
		prune:     []string{"install", "--prod", "--ignore-scripts", pnpmHoisted},
		variables: map[string]string{"CI": "true", "pnpm_config_verify_deps_before_run": "false"},
	}
	yarnManager = nodeManager{
		name: "yarn", lockFiles: []string{"yarn.lock"}, locked: []string{"--frozen-lockfile"},
		all: []string{"install", "--production=false"}, production: []string{"install", "--production"},
		prune: []string{"install", "--production", "--ignore-scripts", "--prefer-offline"},
	}
	// Yarn changed all its commands with version 2.
	modernYarnManager = nodeManager{
		name: "yarn", lockFiles: yarnManager.lockFiles, all: []string{"install", "--immutable"},
		production: yarnFocus, prune: yarnFocus,
		variables: map[string]string{"YARN_NODE_LINKER": "node-modules", "YARN_ENABLE_TELEMETRY": "0"},
	}
	yarnFocus = []string{"workspaces", "focus", "--all", "--production"}
)

const pnpmHoisted = "--config.node-linker=hoisted"

func nodeRecipes(source fs.FS) (recipes []Recipe) {
	if !has(source, packageFile) {
		return nil
	}
	project, _ := readPackage(source) // the build says what is wrong with it
	declared, _, _ := strings.Cut(project.PackageManager, "@")
	for _, manager := range []nodeManager{npmManager, pnpmManager, yarnManager} {
		lock := firstOf(source, manager.lockFiles...)
		found := Recipe{Name: manager.name, Language: Node, Evidence: cmp.Or(lock, packageFile), Follow: manager.follow}
		if manager.name == declared {
			return []Recipe{found}
		} else if lock != "" {
			recipes = append(recipes, found)
		}
	}
	if recipes == nil {
		return []Recipe{{Name: npmManager.name, Language: Node, Evidence: packageFile, Follow: npmManager.follow}}
	}
	return recipes
}

var (
	projectScripts = []string{"preinstall", "install", "postinstall", "prepare"}
	// localPath is looked for among the dependencies, and localReference in all of package.json, which may override one.
	localPath      = regexp.MustCompile(`:"\.\.?/`)
	localReference = regexp.MustCompile(`"(file|link|portal|workspace|patch):|"patchedDependencies"`)
	// nodeSettings are read by an install, beside package.json and the lock file.
	nodeSettings = []string{".npmrc", ".yarnrc", ".yarnrc.yml", ".yarn", ".pnpmfile.cjs", "pnpm-workspace.yaml"}
	// nodeLeftovers hold logins, or the time and place of the install.
	nodeLeftovers = []string{".npmrc", ".yarnrc.yml", ".yarn", "node_modules/.modules.yaml", "node_modules/.pnpm-workspace-state*",
		"node_modules/.cache"}
)

func (m nodeManager) follow(b *Build) error {
	project, err := readPackage(b.files())
	if err != nil {
		return err
	}
	if lock, _ := readText(b.files(), "yarn.lock"); m.name == yarnManager.name && bytes.Contains(lock, []byte("\n__metadata:")) {
		m = modernYarnManager
	}
	if project.Scripts["build"] != "" || project.ownScript() != "" || project.hasWorkspaces(b.files()) ||
		len(project.Dependencies)+len(project.OptionalDependencies) > 0 {
		if err := m.installAndBuild(b, project); err != nil {
			return err
		}
	}
	for _, pattern := range nodeLeftovers {
		found, _ := fs.Glob(b.files(), pattern) // the pattern is well formed
		for _, name := range found {
			if err := archive.RemoveAll(filepath.Join(b.Source, name)); err != nil {
				return err
			}
		}
	}
	return os.Symlink(b.Source, b.Output) // moved, it would lose the packages that it links to beside it
}

// prepareProgram returns the command that starts the package manager, and the variables that it needs. It goes through Corepack if the
// image lacks the manager or may lack the declared version.
func (m nodeManager) prepareProgram(b *Build, project packageJSON) ([]string, map[string]string, error) {
	needsModernYarn := strings.HasPrefix(project.PackageManager, "yarn@") && !strings.HasPrefix(project.PackageManager, "yarn@1.")
	needsCorepack := m.name != npmManager.name && (!b.Has(m.name) || needsModernYarn && !hasFolder(b.files(), ".yarn/releases"))
	if needsCorepack && b.Has("corepack") {
		return []string{"corepack", m.name}, m.variables, nil
	}
	if needsCorepack && b.Has(npmManager.name) {
		binDir, err := installCorepack(b)
		if err != nil {
			return nil, nil, err
		}
		variables := map[string]string{"PATH": binDir + ":" + b.Env["PATH"]}
		maps.Copy(variables, m.variables)
		return []string{"corepack", m.name}, variables, nil
	}
	name, err := b.tool(m.name, m.name)
	return []string{name}, m.variables, err
}

// installCorepack installs Corepack, which Node.js 25 and later do not include, below b.Scratch. It returns the executable's directory.
// The version is a range, because Corepack embeds the registry's signing keys and a pinned release fails once they are rotated.
func installCorepack(b *Build) (string, error) {
	prefix := filepath.Join(b.Scratch, "corepack")
	err := b.Run(b.Scratch, npmManager.variables, npmManager.name, "install", "--prefix", prefix, "--prefer-offline", "corepack@0")
	return filepath.Join(prefix, npm.ModulesDir, ".bin"), err
}

func (m nodeManager) installAndBuild(b *Build, project packageJSON) error {
	program, variables, err := m.prepareProgram(b, project)
	if err != nil {
		return err
	}
	run := func(args ...string) error { return b.Run(b.Source, variables, slices.Concat(program, args)...) }
	builds, lock := project.Scripts["build"] != "", firstOf(b.files(), m.lockFiles...)
	install, withTools := slices.Clone(m.production), builds || project.ownScript() != ""
	if withTools {
		install = slices.Clone(m.all)
	}
	step := dependencies{
		inputs: slices.Concat([]string{packageFile}, m.lockFiles, nodeSettings), variables: variables, pinned: lock != "",
		made: npm.ModulesDir, target: filepath.Join(b.Source, npm.ModulesDir),
	}
	if lock != "" {
		if install = append(install, m.locked...); m.name == npmManager.name {
			install[0], step.settled = "ci", npm.CheckComplete
		}
	}
	if why := project.needsSource(b.files()); why != "" {
		b.explainNotKept(why)
		err = run(install...)
	} else {
		step.words = slices.Concat(program, install)
		err = b.install(step)
	}
	if err == nil && builds {
		err = run("run", "build")
	}
	if err == nil && withTools && (len(project.DevDependencies) > 0 || project.hasWorkspaces(b.files())) {
		err = run(m.prune...)
	}
	return err
}

func hasFolder(source fs.FS, name string) bool {
	info, err := fs.Stat(source, name)
	return err == nil && info.IsDir()
}

// ownScript names a script of the project that every install runs, or is empty.
func (p packageJSON) ownScript() string {
	if i := slices.IndexFunc(projectScripts, func(name string) bool { return p.Scripts[name] != "" }); i >= 0 {
		return projectScripts[i]
	}
	return ""
}

func (p packageJSON) hasWorkspaces(source fs.FS) bool {
	settings, _ := readText(source, "pnpm-workspace.yaml")
	return p.Workspaces != nil || bytes.Contains(settings, []byte("packages:"))
}

// needsSource says why the install cannot do without the rest of the source, or is empty.
func (p packageJSON) needsSource(source fs.FS) string {
	settings, _ := readText(source, "pnpm-workspace.yaml")
	specifiers, _ := json.Marshal([]map[string]string{p.Dependencies, p.DevDependencies, p.OptionalDependencies}) // it is only text
	switch {
	case p.ownScript() != "":
		return fmt.Sprintf("%s has a %q script, which may read the code", packageFile, p.ownScript())
	case p.hasWorkspaces(source):
		return "the project has workspaces"
	case localPath.Match(specifiers) || localReference.Match(p.text) || bytes.Contains(settings, []byte("patchedDependencies")):
		return "one of them is a folder, a file or a patch of the source"
	case hasFolder(source, npm.ModulesDir) || has(source, "binding.gyp"):
		return "the source has a node_modules or a binding.gyp of its own"
	}
	return ""
}
