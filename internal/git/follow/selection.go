package follow

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/digest"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
)

func selectorOf(source *v1alpha1.GitSource) gitremote.Selector {
	r := &source.Spec.Repository
	return gitremote.Selector{
		Branch: strings.TrimSpace(r.Branch), Tag: strings.TrimSpace(r.Tag), SemVer: strings.TrimSpace(r.SemVer), Commit: r.Commit, Ref: r.Ref,
	}
}

func describe(s gitremote.Selector) string {
	switch {
	case s.Branch != "":
		return fmt.Sprintf("branch %q", s.Branch)
	case s.Tag != "" || s.SemVer != "":
		return fmt.Sprintf("tag %q", cmp.Or(s.Tag, s.SemVer))
	case s.Ref != "":
		return s.Ref
	case s.Commit != "":
		return "commit " + s.Commit
	}
	return "the default branch"
}

func folderOf(source *v1alpha1.GitSource) string {
	return cleanPath(source.Spec.Repository.Path)
}

func cleanPath(name string) string { return path.Clean("/" + strings.TrimSpace(name))[1:] }

// includesOf leaves out what the folder holds anyway.
func includesOf(source *v1alpha1.GitSource) (include []string) {
	folder := folderOf(source)
	for _, name := range source.Spec.Repository.Include {
		if folder != "" && strings.TrimSpace(name) != "" && !strings.HasPrefix(cleanPath(name)+"/", folder+"/") {
			include = append(include, cleanPath(name))
		}
	}
	slices.Sort(include)
	return slices.Compact(include)
}

// WorkDirOf is the folder of the source's archive in which it is built. It is empty for the top.
func WorkDirOf(source *v1alpha1.GitSource) string {
	if len(includesOf(source)) == 0 {
		return ""
	}
	return folderOf(source)
}

func wantsSubmodules(source *v1alpha1.GitSource) bool {
	return source.Spec.Repository.Submodules == nil || *source.Spec.Repository.Submodules
}

// SelectionOf identifies which files the source asks for.
func SelectionOf(source *v1alpha1.GitSource) string {
	s := selectorOf(source)
	selection := digest.Of(source.Spec.Repository.URL, s.Branch, s.Tag, s.SemVer, s.Commit,
		folderOf(source), strconv.FormatBool(wantsSubmodules(source)))
	if include := includesOf(source); s.Ref != "" || len(include) > 0 { // without them, stored values stay valid
		return digest.Of(selection, s.Ref, digest.Of(include...))
	}
	return selection
}
