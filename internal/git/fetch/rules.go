package fetch

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/buildermgr/builder-manager/internal/git/ignore"
)

const (
	// mostRuleBytes bounds all the ignore files and .gitmodules of one walk, and mostPatterns those that apply to one file.
	mostRuleBytes = 1 << 20
	mostPatterns  = 1000
)

// readRules reads a text file that steers the walk. One that is absent is empty.
func (w *walker) readRules(tree plumbing.Hash, name string) (string, error) {
	entry, found, err := w.store.Lookup(tree, name)
	if !found || entry.Mode == filemode.Dir {
		return "", err
	}
	if !entry.Mode.IsRegular() && entry.Mode != filemode.Executable {
		return "", invalidTree("%s is a link or a submodule. Make it a file.", name)
	}
	content, err := w.store.Open(plumbing.BlobObject, entry.Hash)
	if err != nil {
		return "", err
	}
	if w.ruleBytes += content.Size(); w.ruleBytes > mostRuleBytes {
		return "", tooLarge("The files named %s and .gitmodules pass the limit of %d MiB.", ignore.File, mostRuleBytes>>20)
	}
	raw, err := io.ReadAll(content)
	text, notText := ignore.Text(raw)
	if notText != nil {
		return "", invalidTree("%s %v.", name, notText)
	}
	return text, err
}

func (w *walker) readIgnoreFile(current *folder) error {
	if w.Whole {
		return nil
	}
	text, err := w.readRules(current.tree, ignore.File)
	if current.ignored = append(slices.Clip(current.ignored), ignore.Patterns(text, current.path)...); len(current.ignored) > mostPatterns {
		return tooLarge("More than %d patterns of %s apply to one folder.", mostPatterns, ignore.File)
	}
	return err
}

// hides notes the rule by which an entry is left out.
func (w *walker) hides(parent folder, name string, isFolder bool) bool {
	rule, hidden := ignore.RuleFor(parent.ignored, parent.pathTo(name), isFolder)
	if hidden {
		w.leaveOut(parent.nameOf(name), isFolder, rule)
	}
	return hidden
}

// leftOut is what a build may miss. Only the first few are kept, and of those first the ones that a command is likely to name.
type leftOut struct{ likely, others []string }

func (w *walker) leaveOut(name string, isFolder bool, why string) {
	const mostKept = 20
	list := &w.leftOut.others
	if isFolder || slices.Contains([]string{"", ".sh", ".bash", ".json", ".txt", ".toml", ".xml", ".mod"}, path.Ext(name)) {
		list = &w.leftOut.likely
	}
	if len(*list) < mostKept && len(name) < 200 && !strings.ContainsFunc(name+why, unicode.IsControl) {
		*list = append(*list, strings.ToValidUTF8(fmt.Sprintf("%s: %.200s", name, why), "?"))
	}
}

func (l leftOut) String() string {
	const mostBytes = 2048
	var text strings.Builder
	for _, line := range slices.Concat(l.likely, l.others) {
		if text.Len()+len(line) < mostBytes {
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}
