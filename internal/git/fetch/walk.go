package fetch

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitstore "github.com/buildermgr/builder-manager/internal/git/store"
)

// File is a regular file, an executable, a link or an empty folder, named as in the archive.
type File struct {
	Name string
	Mode filemode.FileMode
	Hash plumbing.Hash
	// Content is only a pointer for a file that is kept in Git LFS.
	Content *io.SectionReader

	target string
	large  *largeFile
}

func (f File) size() int64 {
	if f.large != nil {
		return f.large.Size
	}
	return f.Content.Size()
}

// folder is a tree, and where it stands.
type folder struct {
	tree plumbing.Hash
	// path leads here from the top of the outermost repository, and above has the trees on the way.
	path  []string
	above []plumbing.Hash
	// name is the folder's in the archive.
	name       string
	ignored    []gitignore.Pattern
	repository *repository
	// together lists the paths that keep their places towards this folder, so that a link to one still works.
	together []string
	// links counts those that were followed to get here.
	links int
}

func (f folder) pathTo(name string) []string { return append(slices.Clip(f.path), name) }

func (f folder) nameOf(name string) string { return path.Join(f.name, name) }

func isFolder(entry gitstore.TreeEntry) bool {
	return entry.Mode == filemode.Dir || entry.Mode == filemode.Submodule
}

func isBelow(name, folder string) bool {
	return folder == "" || strings.HasPrefix(name+"/", folder+"/")
}

type walker struct {
	*checkout
	store *gitstore.Store
	visit func(File) error
	top   folder
	// withLFS has the trees whose .gitattributes were read.
	withLFS map[plumbing.Hash]bool
	// A small pack can name one tree many times, so the walk has limits of its own.
	entries, submodules int
	bytes, ruleBytes    int64
}

// walk visits the files in Git's order.
func (c *checkout) walk(ctx context.Context, visit func(File) error) error {
	tree, err := c.fetcher.root(ctx, c.clone, c.Remote, c.Revision, c.NotBefore)
	if err != nil {
		return err
	}
	roots := append([]string{c.Path}, c.Include...)
	w := &walker{checkout: c, store: c.clone.store, visit: visit, withLFS: map[plumbing.Hash]bool{}}
	w.top, c.leftOut = folder{tree: tree, repository: &repository{remote: c.Remote, tree: tree}, together: roots}, leftOut{}
	if err := w.readIgnoreFile(&w.top); err != nil {
		return err
	}
	for i, root := range roots {
		isInside := slices.ContainsFunc(roots, func(other string) bool { return other != root && isBelow(root, other) })
		if !isInside && slices.Index(roots, root) == i {
			if err := w.walkRoot(ctx, root); err != nil {
				return err
			}
		}
	}
	return nil
}

// walkRoot visits the requested folder, or one of those that are included.
func (w *walker) walkRoot(ctx context.Context, root string) error {
	current, steps := w.top, strings.FieldsFunc(root, func(r rune) bool { return r == '/' })
	for i, name := range steps {
		entry, found, err := w.store.Lookup(current.tree, name)
		why := "is a file or a link. Name a folder"
		switch {
		case err != nil:
			return err
		case !found:
			why = "does not exist"
		case entry.Mode == filemode.Submodule && !w.Submodules:
			why = "is a submodule, and repository.submodules is false"
		case isFolder(entry):
			if current, err = w.enter(ctx, current, entry, true); err != nil {
				return err
			} else if !current.tree.IsZero() {
				continue
			}
			why = "is a submodule that .gitmodules gives no URL for"
		case root != w.Path && i == len(steps)-1:
			return w.visitFile(ctx, current, entry, current.nameOf(name))
		}
		return cause.Errorf(v1alpha1.PathNotFoundReason, "Commit %s has no folder %q: %q %s.",
			w.Revision.Commit, root, path.Join(steps[:i+1]...), why)
	}
	if len(w.Include) == 0 {
		current.name = ""
	}
	return w.walkFolder(ctx, current)
}

// enter also reads the folder's ignore file.
func (w *walker) enter(ctx context.Context, parent folder, entry gitstore.TreeEntry, byName bool) (child folder, err error) {
	child = parent
	child.tree, child.path, child.name = entry.Hash, parent.pathTo(entry.Name), parent.nameOf(entry.Name)
	child.above = append(slices.Clip(parent.above), parent.tree)
	if limit := w.fetcher.config.Limits.Depth; len(child.path) > limit {
		return folder{}, tooLarge("Folders are nested more than %d deep (BUILDERMGR_MAX_DEPTH).", limit)
	}
	if entry.Mode == filemode.Submodule {
		if child, err = w.enterSubmodule(ctx, child, entry.Hash, byName); err != nil || child.tree.IsZero() {
			return child, err
		}
	}
	return child, w.readIgnoreFile(&child)
}

func (w *walker) walkFolder(ctx context.Context, current folder) error {
	if current.tree.IsZero() { // a submodule that git clone leaves empty too
		return w.visit(File{Name: current.name, Mode: filemode.Dir, Content: io.NewSectionReader(strings.NewReader(""), 0, 0)})
	}
	for entry, err := range w.store.Entries(current.tree) {
		if err == nil {
			err = w.walkEntry(ctx, current, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) walkEntry(ctx context.Context, parent folder, entry gitstore.TreeEntry) error {
	if w.entries++; w.entries > w.fetcher.config.Limits.Entries {
		return tooLarge("The folder has more than %d entries (BUILDERMGR_MAX_ENTRIES).", w.fetcher.config.Limits.Entries)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case slices.Contains([]string{"", ".", "..", ".git"}, strings.ToLower(entry.Name)) || strings.Contains(entry.Name, "/"):
		return invalidTree("The commit holds the name %q, which Git does not check out.", strings.Join(parent.pathTo(entry.Name), "/"))
	case w.hides(parent, entry.Name, isFolder(entry)), entry.Mode == filemode.Submodule && !w.Submodules:
		return nil
	case !isFolder(entry):
		return w.visitFile(ctx, parent, entry, parent.nameOf(entry.Name))
	}
	child, err := w.enter(ctx, parent, entry, false)
	if err != nil {
		return err
	}
	return w.walkFolder(ctx, child)
}

func (w *walker) visitFile(ctx context.Context, parent folder, entry gitstore.TreeEntry, name string) (err error) {
	f := File{Name: name, Mode: filemode.Regular, Hash: entry.Hash} // old versions of Git stored other permissions too
	if f.Content, err = w.store.Open(plumbing.BlobObject, entry.Hash); err != nil {
		return err
	}
	if entry.Mode == filemode.Symlink {
		return w.visitLink(ctx, parent, f)
	} else if entry.Mode&0o100 != 0 {
		f.Mode = filemode.Executable
	}
	if f.large, err = w.largeFileOf(parent, f); err != nil {
		return err
	}
	if limit := w.fetcher.config.Limits.UnpackedBytes; f.size() > limit-w.bytes {
		return tooLarge("The folder's files have more than %d bytes (BUILDERMGR_MAX_UNPACKED_SIZE).", limit)
	}
	w.bytes += f.size()
	return w.visit(f)
}

func invalidTree(format string, args ...any) error {
	return cause.Errorf(v1alpha1.InvalidTreeReason, format, args...)
}
