package remote

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
)

const (
	branchPrefix, tagPrefix = "refs/heads/", "refs/tags/"
	// mostRefBytes bounds the lines that are kept: about 100,000 branches and tags.
	mostRefBytes = 8 << 20
)

// tip is what a ref points to. The two differ for an annotated tag.
type tip struct{ object, commit plumbing.Hash }

// Refs are a repository's branches and tags at one moment.
type Refs struct {
	address URL
	// extra is the one ref that is kept beside the branches and tags, if any.
	extra        string
	tips         map[string]tip
	head         plumbing.Hash
	capabilities []string
}

// Len counts the branches and tags.
func (r *Refs) Len() int { return len(r.tips) }

func (r *Refs) supports(name capability.Capability) bool {
	return slices.Contains(r.capabilities, name.String())
}

// readRefs keeps only branches and tags, since forges also list a ref or two for every pull request ever made.
func readRefs(address URL, extra string, advertisement io.Reader) (*Refs, error) {
	refs, kept := &Refs{address: address, extra: extra, tips: map[string]tip{}}, 0
	lines := pktline.NewScanner(advertisement)
	for afterHeader := false; lines.Scan(); {
		line := strings.TrimSuffix(string(lines.Bytes()), "\n")
		if line == "" && !afterHeader {
			return refs, nil
		}
		if afterHeader = strings.HasPrefix(line, "#"); afterHeader || line == "" {
			continue
		}
		size, err := refs.add(line)
		if err != nil {
			return nil, err
		}
		if kept += size; kept > mostRefBytes {
			return nil, cause.Errorf(v1alpha1.RepositoryTooLargeReason,
				"The list of branches and tags of %s passes the limit of %d MiB. Delete some.", address, mostRefBytes>>20)
		}
	}
	if refusal, ok := errors.AsType[*pktline.ErrorLine](lines.Err()); ok {
		return nil, refusedBy(address, refusal.Text)
	}
	return nil, cmp.Or(lines.Err(), io.ErrUnexpectedEOF)
}

func (r *Refs) add(line string) (kept int, err error) {
	line, capabilities, first := strings.Cut(line, "\x00")
	if first {
		r.capabilities = strings.Fields(capabilities)
	}
	hash, name, _ := strings.Cut(line, " ")
	switch {
	case line == "version 1" || hash == "shallow":
	case hash == "version":
		return 0, unsupported(r.address, "the server speaks only a version of Git's protocol other than 0 and 1")
	case len(hash) == 64:
		return 0, unsupported(r.address, "it names its objects by SHA-256, and only SHA-1 repositories can be read")
	case !plumbing.IsHash(hash):
		return 0, unsupported(r.address, "the server's answer is not a list of refs")
	case name == "HEAD":
		r.head = plumbing.NewHash(hash)
	case strings.HasPrefix(name, branchPrefix) || strings.HasPrefix(name, tagPrefix) ||
		name != "" && strings.TrimSuffix(name, "^{}") == r.extra:
		name, peeled := strings.CutSuffix(name, "^{}")
		target := tip{plumbing.NewHash(hash), plumbing.NewHash(hash)}
		if peeled {
			target.object = r.tips[name].object
		}
		r.tips[strings.Clone(name)] = target
		return len(line), nil
	}
	return 0, nil
}

// refusedBy sorts what a server says when it will not serve a repository.
func refusedBy(address URL, text string) error {
	said := func(phrase string) bool { return strings.Contains(strings.ToLower(text), phrase) }
	if slices.ContainsFunc([]string{"not found", "not be found", "cannot find", "does not exist", "does not appear to be"}, said) {
		return cause.Errorf(v1alpha1.RepositoryNotFoundReason, "%s does not exist, or the credentials may not read it. The server said %.300q.",
			address, text)
	}
	return cause.Errorf(v1alpha1.AuthenticationFailedReason, "The server refused access to %s. It said %.300q.", address, text)
}

// Selector chooses a commit. At most one field is set, and none means the default branch.
type Selector struct{ Branch, Tag, SemVer, Commit, Ref string }

// Revision is a commit, and the branch, tag or other ref that led to it.
type Revision struct {
	Branch, Tag, Ref string
	Commit           plumbing.Hash
	// Depth asks a fetch for so many commits of history. Zero asks for as little as the server allows.
	Depth int
}

// Resolve finds the commit that the selector means.
func (r *Refs) Resolve(selector Selector) (Revision, error) {
	switch {
	case selector.Ref != "" && selector != Selector{Ref: selector.Ref}: // OLM v1 refuses an upgrade that would add this to the CRD's rule
		return Revision{}, cause.Errorf(v1alpha1.InvalidSourceReason, "repository.ref is set beside branch, tag, semver or commit. Set only one.")
	case len(r.tips) == 0:
		return Revision{}, cause.Errorf(v1alpha1.RepositoryEmptyReason, "%s has no branch and no tag yet. Push one.", r.address)
	case selector.Commit != "":
		return Revision{Commit: plumbing.NewHash(selector.Commit)}, nil
	case selector.Ref != "":
		if target, found := r.tips[selector.Ref]; found {
			return Revision{Ref: selector.Ref, Commit: target.commit}, nil
		}
		return Revision{}, cause.Errorf(v1alpha1.RefNotFoundReason, "%s does not list the ref %q.", r.address, selector.Ref)
	case selector.SemVer != "":
		return r.highestIn(selector.SemVer)
	case selector.Tag != "":
		name := strings.TrimPrefix(selector.Tag, tagPrefix)
		if target, found := r.tips[tagPrefix+name]; found {
			return Revision{Tag: name, Commit: target.commit}, nil
		}
		return Revision{}, cause.Errorf(v1alpha1.TagNotFoundReason, "%s has no tag %q. %s", r.address, name, r.choices(tagPrefix))
	}
	name := strings.TrimPrefix(selector.Branch, branchPrefix)
	if name == "" {
		name = r.defaultBranch()
	}
	if target, found := r.tips[branchPrefix+name]; found {
		return Revision{Branch: name, Commit: target.commit}, nil
	}
	if selector.Branch == "" {
		return Revision{}, cause.Errorf(v1alpha1.BranchNotFoundReason,
			"%s has no default branch, so set repository.branch. %s", r.address, r.choices(branchPrefix))
	}
	return Revision{}, cause.Errorf(v1alpha1.BranchNotFoundReason, "%s has no branch %q. %s", r.address, name, r.choices(branchPrefix))
}

// defaultBranch does not guess: a server that does not name it must have only one branch at HEAD's commit.
func (r *Refs) defaultBranch() string {
	for _, offered := range r.capabilities {
		if name, found := strings.CutPrefix(offered, "symref=HEAD:"+branchPrefix); found {
			return name
		}
	}
	atHead := slices.DeleteFunc(r.names(branchPrefix), func(name string) bool { return r.tips[branchPrefix+name].commit != r.head })
	if len(atHead) != 1 {
		return ""
	}
	return atHead[0]
}

func (r *Refs) highestIn(versions string) (Revision, error) {
	constraint, err := semver.NewConstraint(versions)
	if err != nil {
		return Revision{}, cause.Errorf(v1alpha1.InvalidSourceReason, `repository.semver is %q, not a range such as "1.x" or ">=1.2 <2".`,
			versions)
	}
	var highest *semver.Version
	for _, name := range releasesAmong(r.names(tagPrefix), versions) { // in order, so that a tie always falls the same way
		if version, err := semver.NewVersion(name); err == nil && constraint.Check(version) && (highest == nil || !version.LessThan(highest)) {
			highest = version
		}
	}
	if highest == nil {
		return Revision{}, cause.Errorf(v1alpha1.TagNotFoundReason, "%s has no tag in the range %q. %s", r.address, versions,
			r.choices(tagPrefix))
	}
	return Revision{Tag: highest.Original(), Commit: r.tips[tagPrefix+highest.Original()].commit}, nil
}

func (r *Refs) names(prefix string) (names []string) {
	for _, ref := range slices.Sorted(maps.Keys(r.tips)) {
		if name, found := strings.CutPrefix(ref, prefix); found {
			names = append(names, name)
		}
	}
	return names
}

func (r *Refs) choices(prefix string) string {
	const mostNamed = 5
	switch names := r.names(prefix); {
	case len(names) == 0:
		return "It has none."
	case len(names) > mostNamed:
		return "It has " + strings.Join(names[:mostNamed], ", ") + " and more."
	default:
		return "It has " + strings.Join(names, ", ") + "."
	}
}
