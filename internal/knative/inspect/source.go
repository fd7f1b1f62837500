package inspect

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"path"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitfetch "github.com/buildermgr/builder-manager/internal/git/fetch"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
)

// polledSource also has what the next poll needs to spare itself work.
type polledSource struct {
	knative.Source
	query SourceQuery
	// read is the commit that Tip, or a failure to read func.yaml, is of.
	read     string
	failures int
	next     time.Duration
}

// gitAdvice replaces the fields of a GitSource that a message may name.
var gitAdvice = strings.NewReplacer(
	"repository.insecureAllowHTTPCredentials", "the annotation "+v1alpha1.InsecureGitAnnotation,
	"repository.insecureAcceptUnknownHostKey", "the annotation "+v1alpha1.InsecureGitAnnotation)

func (s *Servers) poll(ctx context.Context, query SourceQuery, last *polledSource, interval time.Duration) polledSource {
	found := polledSource{query: query, next: interval}
	err := s.readTip(ctx, &found, last)
	if found.Checked = time.Now(); err == nil {
		return found
	}
	failure, reason := gitremote.Explain(err), functionsv1.GitCloneFailedReason
	switch found.failures = last.failures + 1; failure.Reason {
	case v1alpha1.SecretNotUsableReason:
		reason, found.next = functionsv1.AuthSecretNotFoundReason, retryInterval
	case functionsv1.MetadataReadFailedReason, v1alpha1.PathNotFoundReason:
		reason, found.next = functionsv1.MetadataReadFailedReason, min(interval, followInterval)
	default:
		found.read, found.next = "", max(min(retryInterval<<min(last.failures, 5), interval), time.Until(failure.RetryAt))
	}
	found.Failure = cause.New(reason, "%s", gitAdvice.Replace(failure.Message))
	return found
}

func (s *Servers) readTip(ctx context.Context, found, last *polledSource) error {
	query := found.query
	request, err := s.Request(ctx, query.Repository, "", path.Clean("/" + strings.ReplaceAll(strings.TrimSpace(query.Folder), `\`, "/"))[1:])
	if err != nil {
		return err
	}
	if query == last.query { // a poll that is merely due shares that of the repository's other functions
		request.NotBefore = last.Checked
	}
	listing, err := s.Fetcher.List(ctx, query.Namespace, request.Remote, request.NotBefore)
	if err != nil {
		return err
	}
	if request.Revision, err = resolve(listing.Refs, strings.TrimSpace(query.Ref)); err != nil {
		return err
	}
	found.Branch, found.read = cmp.Or(request.Revision.Branch, request.Revision.Tag), request.Revision.Commit.String()
	switch {
	case found.read != last.read || query.Repository != last.query.Repository:
		found.Tip, err = s.readProject(ctx, request, query.Name)
		return err
	case !last.Failure.IsZero():
		return &cause.Error{Cause: last.Failure}
	}
	found.Tip = last.Tip
	return nil
}

// resolve takes a branch, a tag, a full ref or a whole hash, since func writes any of them.
func resolve(refs *gitremote.Refs, ref string) (gitremote.Revision, error) {
	if plumbing.IsHash(ref) {
		return refs.Resolve(gitremote.Selector{Commit: ref})
	}
	revision, err := refs.Resolve(gitremote.Selector{Branch: ref})
	if tag, tagErr := refs.Resolve(gitremote.Selector{Tag: ref}); err != nil && tagErr == nil {
		return tag, nil
	}
	return revision, err
}

// readCommit reads the function's folder at a commit of the branch, given by its first digits or whole.
func (s *Servers) readCommit(ctx context.Context, c Context, digits string) (knative.Project, error) {
	request, err := s.Request(ctx, c.Repository, c.Tip, c.Folder)
	if err == nil && digits != c.Tip {
		request.Revision.Commit, err = s.Fetcher.Resolve(ctx, request, digits)
	}
	if err != nil {
		return knative.Project{}, err
	}
	return s.readProject(ctx, request, "")
}

// readProject looks for the named function in the whole repository if it is given the root, which is all that func ever writes.
func (s *Servers) readProject(ctx context.Context, request gitfetch.Request, name string) (knative.Project, error) {
	reader := &projectReader{content: sha256.New(), code: sha256.New(), pins: map[string]string{}}
	if request.Path == "" {
		reader.wanted = name
	}
	if err := s.Fetcher.Browse(ctx, request, reader.visit); err != nil {
		return knative.Project{}, err
	}
	commit, folder := request.Revision.Commit.String(), "/"+request.Path
	if len(reader.namesakes) == 1 && reader.settings.Name != name {
		request.Path = reader.namesakes[0]
		return s.readProject(ctx, request, "")
	}
	switch {
	case reader.problem != nil:
		return knative.Project{}, cause.Errorf(functionsv1.MetadataReadFailedReason, "In folder %q of commit %.12s, %v. Mend it and push.",
			folder, commit, reader.problem)
	case reader.settings.Name == "":
		return knative.Project{}, cause.Errorf(functionsv1.MetadataReadFailedReason,
			"The folder %q of commit %.12s has no func.yaml. Push it, or name its folder in spec.repository.path.", folder, commit)
	}
	project := knative.Project{
		Commit: commit, Folder: request.Path, Settings: reader.settings,
		Content: fmt.Sprintf("%.12x", reader.content.Sum(nil)), Code: fmt.Sprintf("%.12x", reader.code.Sum(nil)),
	}
	library := middleware.Of(project.Settings.Runtime)
	for _, file := range library.Files {
		project.Middleware = cmp.Or(project.Middleware, reader.pins[library.Name+" "+file])
	}
	return project, nil
}

// projectReader gathers in one walk all that a folder might turn out to need.
type projectReader struct {
	content, code hash.Hash
	settings      funcyaml.File
	problem       error
	// pins holds the version of each library in each of its files.
	pins map[string]string
	// namesakes are the folders below whose func.yaml has the wanted name.
	wanted    string
	namesakes []string
}

func (r *projectReader) visit(file gitfetch.File) error {
	const largestLockFile = 16 << 20
	line, libraries := fmt.Sprintf("%o %s %s\x00", file.Mode, file.Hash, file.Name), middleware.DeclaredBy(file.Name)
	if _, _ = io.WriteString(r.content, line); file.Name != funcyaml.Name && libraries == nil {
		_, _ = io.WriteString(r.code, line)
	}
	if libraries == nil && path.Base(file.Name) != funcyaml.Name {
		return nil
	}
	content, err := io.ReadAll(io.LimitReader(file.Content, largestLockFile))
	for _, library := range libraries {
		r.pins[library.Name+" "+file.Name] = library.DeclaredIn(file.Name, content)
	}
	if libraries == nil {
		if settings, problem := funcyaml.Parse(content); file.Name == funcyaml.Name {
			r.settings, r.problem = settings, problem
		} else if problem == nil && settings.Name == r.wanted {
			r.namesakes = append(r.namesakes, path.Dir(file.Name))
		}
	}
	return err
}
