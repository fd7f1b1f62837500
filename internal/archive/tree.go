package archive

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

type nodeKind byte

const (
	kindDir  nodeKind = 'd'
	kindFile nodeKind = 'f'
	kindLink nodeKind = 'l'
)

// node is an entry of a source archive.
type node struct {
	kind     nodeKind
	name     string
	parent   *node
	children map[string]*node

	target string // of a link

	executable bool
	size       int64
	sum        [sha256.Size]byte
	zipIndex   int
}

// path is the node's name in the archive.
func (n *node) path() string {
	var parts []string
	for ; n.parent != nil; n = n.parent {
		parts = append(parts, n.name)
	}
	if parts == nil {
		return "."
	}
	slices.Reverse(parts)
	return strings.Join(parts, "/")
}

func (n *node) sorted() []*node {
	return slices.SortedFunc(maps.Values(n.children), func(a, b *node) int { return strings.Compare(a.name, b.name) })
}

// walk visits n and everything below it, parents first and in order of name.
func (n *node) walk(visit func(*node) error) error {
	if err := visit(n); err != nil {
		return err
	}
	for _, child := range n.sorted() {
		if err := child.walk(visit); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) find(parts []string) *node {
	for _, part := range parts {
		if n = n.children[part]; n == nil {
			return nil
		}
	}
	return n
}

func (n *node) onlyFolder() *node {
	for _, child := range n.children {
		if len(n.children) == 1 && child.kind == kindDir {
			return child
		}
	}
	return nil
}

// hash covers what is below n and in it, but not its own name.
func (n *node) hash() []byte {
	h := sha256.New()
	_, _ = fmt.Fprintf(h, "%c %t %x %s\x00", n.kind, n.executable, n.sum[:], n.target)
	for _, child := range n.sorted() {
		_, _ = fmt.Fprintf(h, "%s\x00%s", child.name, child.hash())
	}
	return h.Sum(nil)
}

func (n *node) digest() string { return "sha256:" + hex.EncodeToString(n.hash()) }

// tree is the index of an archive. It enforces the limits as entries are added.
type tree struct {
	top               *node
	limits            Limits
	nodes             int
	bytes, indexBytes int64
	// written is the time of every file, so that make finds none older than another. It is rounded down, as the kernel's clock for files lags.
	written time.Time
	words   *wordSearch
}

func newTree(o UnpackOptions) *tree {
	return &tree{top: &node{kind: kindDir}, limits: o.Limits, written: time.Now().Truncate(time.Second), words: &wordSearch{words: o.Words}}
}

var driveLetter = regexp.MustCompile(`^[A-Za-z]:/`)

// splitName gives the elements of an entry's name, or refuses it. Like unzip and tar, it drops a leading slash.
func (t *tree) splitName(name string) ([]string, error) {
	parts := slices.DeleteFunc(strings.Split(name, "/"), func(p string) bool { return p == "" || p == "." })
	switch {
	case driveLetter.MatchString(name):
		return nil, invalid("the archive's entry %s has an absolute name; make the archive from inside the source folder", quote(name))
	case slices.Contains(parts, ".."):
		return nil, invalid(`the archive's entry %s has ".." in its name; make the archive from a folder that holds all its files`, quote(name))
	case strings.ContainsRune(name, 0):
		return nil, invalid("the archive's entry %s has a NUL byte in its name; rename it", quote(name))
	case len(parts) > t.limits.Depth:
		return nil, theSource.tooDeep(name, t.limits)
	case len(name) > maxPathBytes || slices.ContainsFunc(parts, func(p string) bool { return len(p) > maxNameBytes }):
		return nil, invalid("the name of the archive's entry %s is too long; keep to %d bytes for a name and %d for a path",
			quote(name), maxNameBytes, maxPathBytes)
	}
	return parts, nil
}

// reserve counts an entry's bytes before any of them is written.
func (t *tree) reserve(name string, size uint64) error {
	if size > uint64(max(t.limits.UnpackedBytes-t.bytes, 0)) {
		return theSource.tooManyBytes(name, t.limits)
	}
	t.bytes += int64(size)
	return nil
}

// add puts n at parts, with the folders that lead there. A later file or link replaces an earlier one.
func (t *tree) add(parts []string, n *node) error {
	if len(parts) == 0 && n.kind != kindDir {
		return invalid("the archive holds a file with no name; make the archive again")
	}
	at := t.top
	for i, part := range parts {
		next, old := n, at.children[part]
		if i < len(parts)-1 {
			next = &node{kind: kindDir}
		}
		switch {
		case old != nil && old.kind == kindDir && next.kind == kindDir:
			next = old
		case old != nil && (old.kind == kindDir || next.kind == kindDir):
			return invalid("the archive's entry %s makes %s both a folder and a file or link; remove one of the two",
				quote(strings.Join(parts, "/")), quote(old.path()))
		default:
			if err := t.attach(at, part, next); err != nil {
				return err
			}
		}
		at = next
	}
	return nil
}

func (t *tree) attach(parent *node, name string, n *node) error {
	if t.nodes++; t.nodes > t.limits.Entries {
		return theSource.tooManyEntries(t.limits)
	}
	if t.indexBytes += int64(len(name) + len(n.target)); t.indexBytes > t.limits.indexBytes() {
		return theSource.indexTooBig(t.limits)
	}
	if parent.children == nil {
		parent.children = map[string]*node{}
	}
	// The clone lets go of the whole path that name is a slice of.
	n.name, n.parent = strings.Clone(name), parent
	parent.children[n.name] = n
	return nil
}

// selectRoot finds the folder that UnpackOptions.Root asks for.
func (t *tree) selectRoot(root string) (*node, error) {
	if len(t.top.children) == 0 {
		return nil, invalid("the source archive is empty; add the function's files to it")
	}
	if isAuto(root) {
		if only := t.top.onlyFolder(); only != nil {
			return only, nil
		}
		return t.top, nil
	}
	if found := t.top.find(rootParts(root)); found != nil && found.kind == kindDir {
		return found, nil
	}
	return nil, invalid(`the source root %s is not a folder of the archive, whose top level holds %s; set %s to a folder or to "auto"`,
		quote(root), listNames(t.top), rootAnnotation)
}

func isAuto(root string) bool { return strings.EqualFold(strings.TrimSpace(root), "auto") }

func rootParts(root string) []string {
	parts := strings.FieldsFunc(strings.TrimSpace(root), func(r rune) bool { return r == '/' || r == '\\' })
	return slices.DeleteFunc(parts, func(p string) bool { return p == "." })
}

func listNames(dir *node) string {
	const shown = 5
	var names []string
	for i, child := range dir.sorted() {
		if i == shown {
			return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(dir.children)-shown)
		}
		names = append(names, quote(child.name))
	}
	return strings.Join(names, ", ")
}

func specialEntry(name string, mode fs.FileMode) error {
	return invalid("the archive's entry %s is %s; a source may hold only files, folders and links", quote(name), describeSpecial(mode))
}

func describeSpecial(mode fs.FileMode) string {
	switch {
	case mode&fs.ModeNamedPipe != 0:
		return "a named pipe"
	case mode&fs.ModeSocket != 0:
		return "a socket"
	case mode&fs.ModeDevice != 0:
		return "a device"
	}
	return "a special file"
}
