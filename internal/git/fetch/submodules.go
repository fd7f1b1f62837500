package fetch

import (
	"context"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"

	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
)

const mostSubmodules = 100

// repository is the outermost one or a submodule.
type repository struct {
	remote gitremote.Remote
	tree   plumbing.Hash
	// depth is the length of the path to its top.
	depth int
	// modules is nil until one is needed.
	modules map[string]module
}

type module struct {
	url string
	// skipped is "update = none", which git clone does not fetch either.
	skipped bool
}

// parseModules gives the submodules of a .gitmodules by their paths.
func parseModules(text string) (map[string]module, error) {
	config := gitconfig.New()
	if err := gitconfig.NewDecoder(strings.NewReader(text)).Decode(config); err != nil {
		return nil, invalidTree(".gitmodules cannot be read: %v", err)
	}
	modules := map[string]module{}
	for _, section := range config.Section("submodule").Subsections {
		modules[path.Clean(section.Option("path"))] = module{url: section.Option("url"), skipped: section.Option("update") == "none"}
	}
	return modules, nil
}

func (w *walker) moduleAt(place folder) (module, error) {
	owner := place.repository
	if owner.modules == nil {
		text, err := w.readRules(owner.tree, ".gitmodules")
		if err != nil {
			return module{}, err
		}
		if owner.modules, err = parseModules(text); err != nil {
			return module{}, err
		}
	}
	found := owner.modules[strings.Join(place.path[owner.depth:], "/")]
	found.skipped = found.skipped || found.url == "" // as when a repository was added without git submodule
	return found, nil
}

// enterSubmodule fetches the commit. The credentials come along, and reach only the hosts that their Secret lists.
// A skipped submodule gets the zero tree, unless it is asked for by name and has a URL.
func (w *walker) enterSubmodule(ctx context.Context, place folder, commit plumbing.Hash, byName bool) (folder, error) {
	if w.submodules++; w.submodules > mostSubmodules {
		return folder{}, tooLarge("The folder has more than %d submodules.", mostSubmodules)
	}
	found, err := w.moduleAt(place)
	if place.tree = plumbing.ZeroHash; err != nil || found.url == "" || found.skipped && !byName {
		return place, err
	}
	remote, err := place.repository.remote.Submodule(found.url)
	if err == nil {
		place.tree, err = w.fetcher.root(ctx, w.clone, remote, gitremote.Revision{Commit: commit}, w.NotBefore)
	}
	if err != nil {
		return folder{}, about(err, "Submodule", strings.Join(place.path, "/"))
	}
	place.repository = &repository{remote: remote, tree: place.tree, depth: len(place.path)}
	return place, nil
}
