// Package ignore reads the file that leaves things out of a source, whether that is a Git tree or a folder.
package ignore

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// File has the syntax of .gitignore, and applies to its folder and those below.
const File = ".sourceignore"

// ErrNotText is for a file that would otherwise silently match nothing.
var ErrNotText = errors.New("is binary or UTF-16. Save it as UTF-8")

// Text undoes what editors on Windows add.
func Text(content []byte) (string, error) {
	if bytes.IndexByte(content, 0) >= 0 {
		return "", ErrNotText
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(content), "\ufeff"), "\r\n", "\n"), nil
}

// Patterns reads the file of a folder.
func Patterns(text string, folder []string) (patterns []gitignore.Pattern) {
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		// For go-git, "x/**" also matches x itself, which would hide the exceptions inside it.
		if strings.HasSuffix(line, "/**") {
			line += "/*"
		}
		p := parse(line, folder)
		p.folder, p.line = folder, i+1
		patterns = append(patterns, p)
	}
	return patterns
}

// pattern matches an entry by its own name, as in Git. go-git's also matches all that lies
// below a match, so that "!src/" would bring back an ignored "src/.env".
type pattern struct {
	gitignore.Pattern
	// folder and line say where it is written.
	folder   []string
	line     int
	lastPart string
	// depth is the number of parts that a match must have, or zero for any.
	depth                       int
	onlyFolders, bringsBackDeep bool
}

func parse(line string, folder []string) pattern {
	text, negated := strings.CutPrefix(line, "!")
	if !strings.HasSuffix(text, `\ `) {
		text = strings.TrimRight(text, " ")
	}
	text, onlyFolders := strings.CutSuffix(text, "/")
	parts := strings.Split(strings.TrimPrefix(text, "/"), "/")
	p := pattern{
		Pattern: gitignore.ParsePattern(line, folder), lastPart: parts[len(parts)-1], onlyFolders: onlyFolders,
		bringsBackDeep: negated && len(parts) > 1,
	}
	if strings.Contains(text, "/") && !strings.Contains(text, "**") {
		p.depth = len(folder) + len(parts)
	}
	return p
}

func (p pattern) Match(name []string, isFolder bool) gitignore.MatchResult {
	if len(name) == 0 || p.onlyFolders && !isFolder || p.depth > 0 && len(name) != p.depth {
		return gitignore.NoMatch
	}
	if matches, _ := path.Match(p.lastPart, name[len(name)-1]); !matches { // a malformed pattern matches nothing
		return gitignore.NoMatch
	}
	return p.Pattern.Match(name, isFolder)
}

// BringsBackBelow reports whether a pattern is an exception for something inside a folder, such as "!dist/app.js".
func BringsBackBelow(p gitignore.Pattern) bool { return p.(pattern).bringsBackDeep }

// RuleFor names the line of File that hides an entry, if one does.
func RuleFor(patterns []gitignore.Pattern, name []string, isFolder bool) (rule string, hidden bool) {
	for _, p := range slices.Backward(patterns) {
		if result := p.Match(name, isFolder); result != gitignore.NoMatch {
			written := p.(pattern)
			return fmt.Sprintf("line %d of /%s", written.line, path.Join(path.Join(written.folder...), File)), result == gitignore.Exclude
		}
	}
	return "", false
}
