package fetch

import (
	"context"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/buildermgr/builder-manager/internal/git/ignore"
	gitstore "github.com/buildermgr/builder-manager/internal/git/store"
)

// mostLinks ends a chain of links that leads back to its start.
const mostLinks = 8

func targetOf(link File) (string, error) {
	const longest = 4095
	if size := link.Content.Size(); size == 0 || size > longest {
		return "", invalidTree("The link %q has no usable target.", link.Name)
	}
	target, err := io.ReadAll(link.Content)
	return string(target), err
}

// visitLink puts what a link leads to in its place, if that is in the repository but would not be in the archive.
// One that leads out of the repository stays a link, which the builder judges.
func (w *walker) visitLink(ctx context.Context, parent folder, link File) (err error) {
	link.Mode = filemode.Symlink
	if link.target, err = targetOf(link); err != nil {
		return err
	}
	target := path.Join(path.Join(parent.path...), link.target)
	if path.IsAbs(link.target) || !fs.ValidPath(target) {
		return w.visit(link)
	}
	if i := slices.IndexFunc(parent.together, func(root string) bool { return isBelow(target, root) }); i >= 0 {
		link.target = within(parent.together[i], path.Join(parent.path...), link.target)
		return w.visit(link)
	}
	if parent.links >= mostLinks {
		w.leaveOut(link.Name, true, "its chain of links, which does not end")
		return nil
	}
	if target == "." {
		top := w.top
		top.name, top.together, top.links = link.Name, []string{""}, parent.links+1
		return w.walkFolder(ctx, top)
	}
	holder, entry, why, err := w.locate(ctx, strings.Split(target, "/"), parent.links+1)
	if err != nil {
		return err
	}
	if why != "" {
		w.leaveOut(link.Name, true, why)
		return nil
	}
	if holder.together = nil; !isFolder(entry) {
		return w.visitFile(ctx, holder, entry, link.Name)
	}
	copied, err := w.enter(ctx, holder, entry, false)
	if err != nil {
		return err
	}
	copied.name, copied.together = link.Name, []string{path.Join(copied.path...)}
	return w.walkFolder(ctx, copied)
}

// within shortens the target of a link in dir that leaves root only to come back, since the archive lacks the way round.
func within(root, dir, target string) string {
	below, _ := filepath.Rel("/"+root, "/"+dir) // both are absolute
	if filepath.IsLocal(path.Join(below, target)) {
		return target
	}
	direct, _ := filepath.Rel("/"+dir, path.Join("/", dir, target))
	return direct
}

// locate finds an entry by its path, through any links among the folders. why says that there is none to take.
func (w *walker) locate(ctx context.Context, steps []string, links int) (holder folder, entry gitstore.TreeEntry, why string, err error) {
	const missing = "its link to something that the commit does not have"
	holder = w.top
	holder.links = links
	for i, name := range steps {
		var found bool
		if entry, found, err = w.store.Lookup(holder.tree, name); !found || entry.Mode == filemode.Submodule && !w.Submodules {
			return holder, entry, missing, err
		}
		if rule, hidden := ignore.RuleFor(holder.ignored, holder.pathTo(name), isFolder(entry)); hidden {
			return holder, entry, rule, nil
		}
		switch {
		case i == len(steps)-1:
		case isFolder(entry):
			if holder, err = w.enter(ctx, holder, entry, true); err != nil || holder.tree.IsZero() {
				return holder, entry, missing, err
			}
		case entry.Mode == filemode.Symlink && links < mostLinks:
			return w.locateThrough(ctx, holder, entry, steps[i+1:])
		default:
			return holder, entry, missing, nil
		}
	}
	return holder, entry, "", nil
}

func (w *walker) locateThrough(ctx context.Context, holder folder, link gitstore.TreeEntry, rest []string,
) (_ folder, _ gitstore.TreeEntry, why string, err error) {
	content, err := w.store.Open(plumbing.BlobObject, link.Hash)
	if err != nil {
		return holder, link, "", err
	}
	target, err := targetOf(File{Name: link.Name, Content: content})
	if err != nil || path.IsAbs(target) {
		return holder, link, "its link out of the repository", err
	}
	return w.locate(ctx, strings.Split(path.Join(path.Join(holder.path...), target, path.Join(rest...)), "/"), holder.links+1)
}
