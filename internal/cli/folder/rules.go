package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/buildermgr/builder-manager/internal/git/ignore"
)

const gitIgnoreFile = ".gitignore"

// rules are the patterns that apply in one folder. Names are given from the top of the repository.
type rules struct {
	git, source []gitignore.Pattern
	// hidden says that Git ignores the whole folder.
	hidden bool
}

// rulesAbove reads what applies to dir from outside it. It also gives dir's name from the top of its repository, if it is in one.
func rulesAbove(dir string) (r rules, name []string, err error) {
	if dir, err = realPath(dir); err != nil {
		return r, nil, err
	}
	top := dir
	for !isRepository(top) {
		if top == filepath.Dir(top) {
			return r, nil, nil
		}
		top, name = filepath.Dir(top), slices.Insert(name, 0, filepath.Base(top))
	}
	for _, file := range []string{usersIgnoreFile(), filepath.Join(top, ".git", "info", "exclude")} {
		if r.git, err = appendFile(r.git, file, nil); err != nil {
			return r, nil, err
		}
	}
	for depth := range name {
		if r, err = r.enter(filepath.Join(top, filepath.Join(name[:depth]...)), name[:depth]); err != nil {
			return r, nil, err
		}
	}
	return r, name, nil
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// usersIgnoreFile is Git's core.excludesFile.
func usersIgnoreFile() string {
	home, _ := os.UserHomeDir() // without one, there is no such file
	if global, err := config.LoadConfig(config.GlobalScope); err == nil {
		file := global.Raw.Section("core").Option("excludesfile")
		if below, inHome := strings.CutPrefix(file, "~/"); inHome {
			return filepath.Join(home, below)
		} else if file != "" {
			return file
		}
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
}

// enter adds the ignore files of a folder.
func (r rules) enter(dir string, name []string) (_ rules, err error) {
	if r.git, err = appendFile(r.git, filepath.Join(dir, gitIgnoreFile), name); err != nil {
		return r, err
	}
	r.source, err = appendFile(r.source, filepath.Join(dir, ignore.File), name)
	return r, err
}

func appendFile(patterns []gitignore.Pattern, file string, folder []string) ([]gitignore.Pattern, error) {
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) { // in a submodule, .git is a file
		return patterns, nil
	} else if err != nil {
		return nil, err
	}
	text, err := ignore.Text(content)
	if err != nil {
		return nil, fmt.Errorf("%s %w", file, err)
	}
	return slices.Concat(patterns, ignore.Patterns(text, folder)), nil
}

type verdict int

const (
	keep verdict = iota
	leaveOut
	// search is for a folder that Git ignores, from which ignore.File may bring something back.
	search
)

// judge lets ignore.File overrule Git, at whatever depth either was written.
func (r rules) judge(name []string, isFolder bool) verdict {
	for _, pattern := range slices.Backward(r.source) {
		switch pattern.Match(name, isFolder) {
		case gitignore.Include:
			return keep
		case gitignore.Exclude:
			return leaveOut
		}
	}
	switch {
	case !r.hidden && !gitignore.NewMatcher(r.git).Match(name, isFolder):
		return keep
	case isFolder && slices.ContainsFunc(r.source, ignore.BringsBackBelow):
		return search
	}
	return leaveOut
}
