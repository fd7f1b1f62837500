package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const requirementsFile, projectFile = "requirements.txt", "pyproject.toml"

var pipVariables = map[string]string{"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_ROOT_USER_ACTION": "ignore"}

// pyproject has what decides how pyproject.toml is installed.
type pyproject struct {
	Project *struct {
		Dependencies []string
		Dynamic      []string
	}
	BuildSystem *struct{} `toml:"build-system"`
	Tool        struct {
		Poetry *struct {
			PackageMode  *bool     `toml:"package-mode"`
			Dependencies *struct{} `toml:"dependencies"`
		}
	}
}

func readProject(source fs.FS) (project pyproject, err error) {
	text, err := readText(source, projectFile)
	if err == nil {
		err = toml.Unmarshal(text, &project)
	}
	if err != nil {
		return project, refuse("%s cannot be read: %v", projectFile, err)
	}
	return project, nil
}

func pythonRecipes(source fs.FS) []Recipe {
	evidence := firstOf(source, requirementsFile, projectFile, "setup.py")
	if evidence == projectFile {
		// One that only configures a linter says nothing about the source.
		if project, err := readProject(source); err == nil && project.Project == nil && project.Tool.Poetry == nil {
			evidence = firstOf(source, "setup.py")
		}
	}
	if evidence == "" {
		return nil
	}
	return []Recipe{{Name: "pip", Language: Python, Evidence: evidence, Follow: func(b *Build) error {
		python, err := b.tool("pip", "python3", "python")
		if err != nil {
			return err
		}
		p := pip{b, python}
		switch evidence {
		case requirementsFile:
			err = p.installList(requirementsFile)
		case projectFile:
			err = p.installProject()
		default:
			err = p.installHere(".")
		}
		if err != nil {
			return err
		}
		return errors.Join(os.MkdirAll(b.Output, 0o755), moveInto(b.Output, b.Source))
	}}}
}

type pip struct {
	*Build
	python string
}

// command leaves out bytecode, which holds the time of the install.
func (p pip) command(target string, args ...string) []string {
	return append([]string{p.python, "-m", "pip", "install", "--no-compile", "--target", target}, args...)
}

func (p pip) installHere(args ...string) error {
	return p.Run(p.Source, pipVariables, p.command(p.Output, args...)...)
}

func (p pip) installList(name string) error {
	var list requirements
	if err := list.read(p.files(), name); err != nil {
		return err
	}
	if list.local != "" {
		p.explainNotKept(fmt.Sprintf("%.200q names files of the source", list.local))
		return p.installHere("--requirement", name)
	}
	const made = ".installed"
	return p.install(dependencies{
		inputs: list.files, words: p.command(made, "--requirement", name), variables: pipVariables, made: made, target: p.Output,
	})
}

func (p pip) installProject() error {
	file, err := readProject(p.files())
	if err != nil {
		return err
	}
	poetry := file.Tool.Poetry
	isPackage := poetry == nil || *cmp.Or(poetry.PackageMode, new(true))
	if file.Project == nil || slices.Contains(file.Project.Dynamic, "dependencies") ||
		file.Project.Dependencies == nil && poetry != nil && poetry.Dependencies != nil {
		if !isPackage {
			return refuse("pip cannot read Poetry's own list of dependencies: move them to [project] in %s, or export a %s", projectFile,
				requirementsFile)
		}
		p.explainNotKept(projectFile + " does not list them under [project]")
		return p.installHere(".")
	}
	if listed := file.Project.Dependencies; len(listed) > 0 {
		const name = ".buildermgr-requirements.txt"
		written := filepath.Join(p.Source, name)
		if err := cmp.Or(os.WriteFile(written, []byte(strings.Join(listed, "\n")), 0o644), p.installList(name), os.Remove(written)); err != nil {
			return err
		}
	}
	// Python finds a flat project among the copied files, but not one below src.
	if _, err := fs.Stat(p.files(), "src"); err != nil || file.BuildSystem == nil || !isPackage {
		return nil
	}
	own := filepath.Join(p.Scratch, "project")
	if err := p.Run(p.Source, pipVariables, p.command(own, "--no-deps", ".")...); err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(p.Output, 0o755), moveInto(p.Output, own))
}

// requirements is a list with those that it includes.
type requirements struct {
	files []string
	// local is a line that needs other files of the source.
	local string
}

var (
	pipComment = regexp.MustCompile(`(^|\s)#.*`)
	pipInclude = regexp.MustCompile(`^(?:-[rc]|--requirement|--constraint)[\s=]*(\S+)$`)
	pipLocal   = regexp.MustCompile(`^[./]|file:|^(-f|--find-links)|^[^\s;]*(/|\.(whl|zip|tar\.gz)\b)|@\s*[./]`)
)

func (r *requirements) read(source fs.FS, name string) error {
	const mostFiles = 100
	if slices.Contains(r.files, name) {
		return nil
	}
	text, err := readText(source, name)
	if err != nil || len(r.files) == mostFiles {
		r.local = name // pip has the better message
		return nil
	}
	r.files = append(r.files, name)
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(pipComment.ReplaceAllString(line, ""))
		switch included := pipInclude.FindStringSubmatch(line); {
		case strings.HasPrefix(line, "-e"), strings.HasPrefix(line, "--editable"):
			return refuse("%s has an editable install, which would only point into the builder: remove the -e", name)
		case strings.Contains(line, "://") && !strings.Contains(line, "file:"):
		case included != nil:
			if err := r.read(source, path.Join(path.Dir(name), included[1])); err != nil {
				return err
			}
		case pipLocal.MatchString(line):
			r.local = line
		}
	}
	return nil
}
