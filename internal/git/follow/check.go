// Package follow checks repositories in the background, and puts each new revision into storage. It knows nothing of what is built from it.
package follow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/digest"
	gitfetch "github.com/buildermgr/builder-manager/internal/git/fetch"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// Fetched is the last revision that was fetched, and the archive that stands for it.
type Fetched struct {
	Branch, Tag, Ref, Commit string
	Source                   v1alpha1.GitSourceArchive
	// Asked answers the last check-now, if that named a commit.
	Asked v1alpha1.AskedCommit
}

// Revision is a short name for it, such as main@3f2a9c81d04e.
func (f *Fetched) Revision() string {
	if name := cmp.Or(f.Branch, f.Tag, f.Ref); name != "" {
		return fmt.Sprintf("%.255s@%.12s", name, f.Commit)
	}
	return fmt.Sprintf("%.12s", f.Commit)
}

// FullRef is the whole name of the ref, or empty for a pinned commit.
func (f *Fetched) FullRef() string {
	switch {
	case f.Branch != "":
		return "refs/heads/" + f.Branch
	case f.Tag != "":
		return "refs/tags/" + f.Tag
	}
	return f.Ref
}

// result is how a check ended.
type result struct {
	Fetched
	failure cause.Error
	webhook cause.Cause
	// failures counts the checks that failed in a row.
	failures int
	// hopeless identifies a fetch whose failure lies in the commit itself.
	hopeless      string
	polled, ended time.Time
	jitter        float64
}

// hopelessReasons are not mended by cloning the same commit again.
var hopelessReasons = []string{
	v1alpha1.PathNotFoundReason, v1alpha1.InvalidTreeReason,
	v1alpha1.RepositoryTooLargeReason, v1alpha1.ArchiveTooLargeReason,
}

// check is one look at a repository.
type check struct {
	*Tracker
	source   *v1alpha1.GitSource
	previous result
	// notBefore is the earliest poll that may answer it.
	notBefore time.Time
	// asking is a value of check-now that no check has answered yet.
	asking string
	// announce is called before a clone.
	announce func(commit string)

	result result
}

func (c *check) run(ctx context.Context) result {
	if c.result.Fetched = c.previous.Fetched; c.asking != "" {
		c.result.Asked = v1alpha1.AskedCommit{}
	}
	if err := c.look(ctx); err != nil {
		c.result.failure, c.result.failures = *gitremote.Explain(err), c.previous.failures+1
	}
	c.result.webhook, c.result.ended = c.webhookObstacle(ctx), time.Now()
	return c.result
}

// webhookObstacle is where a user can learn this, since the webhook tells strangers nothing.
func (c *check) webhookObstacle(ctx context.Context) cause.Cause {
	if c.source.Spec.WebhookSecretRef != nil && !c.Config.Git.Webhook {
		return cause.New(v1alpha1.WebhookDisabledReason, "Only polls find pushes until the admin sets BUILDERMGR_GIT_WEBHOOK_ENABLED.")
	}
	if _, err := c.Secrets.WebhookToken(ctx, WebhookOf(c.source)); err != nil {
		return gitremote.Explain(err).Cause
	}
	return cause.Cause{}
}

func (c *check) look(ctx context.Context) error {
	remote, err := c.Secrets.remote(ctx, c.source)
	if err != nil {
		return err
	}
	listing, err := c.Fetcher.List(ctx, c.source.Namespace, remote, c.notBefore)
	c.result.polled, c.result.jitter = listing.Started, listing.Jitter
	selector := selectorOf(c.source)
	if err != nil {
		failure := *gitremote.Explain(err)
		failure.Message = fmt.Sprintf("Cannot check %s. %s", describe(selector), failure.Message)
		return &failure
	}
	revision, err := listing.Refs.Resolve(selector)
	if err != nil {
		return err
	}
	known, stored := &c.result.Fetched, c.isStored(ctx)
	if !stored || known.Commit != revision.Commit.String() || known.Source.Selection != SelectionOf(c.source) {
		if err := c.fetch(ctx, remote, revision, stored); err != nil {
			return err
		}
	}
	known.Branch, known.Tag, known.Ref, known.Commit = revision.Branch, revision.Tag, revision.Ref, revision.Commit.String()
	known.Source.Selection = SelectionOf(c.source)
	if digits := commitAskedIn(c.asking); digits != "" {
		known.Asked = c.findOut(ctx, c.request(remote, revision), digits)
	}
	return nil
}

var askedCommit = regexp.MustCompile(`^` + v1alpha1.AskedCommitPrefix + `([0-9a-fA-F]{7,40})\b`)

// commitAskedIn is empty for a value of check-now that names no commit.
func commitAskedIn(checkNow string) (digits string) {
	if asked := askedCommit.FindStringSubmatch(checkNow); asked != nil {
		return strings.ToLower(asked[1])
	}
	return ""
}

// findOut looks for a commit in the history of the tip.
func (c *check) findOut(ctx context.Context, tip gitfetch.Request, digits string) (asked v1alpha1.AskedCommit) {
	if strings.HasPrefix(c.result.Commit, digits) {
		return v1alpha1.AskedCommit{Commit: c.result.Commit, Content: c.result.Source.Content}
	}
	commit, err := c.Fetcher.Resolve(ctx, tip, digits)
	if err == nil {
		asked.Commit, tip.Revision.Commit, tip.Revision.Depth = commit.String(), commit, gitfetch.HistoryDepth
		asked.Content, err = c.Fetcher.Content(ctx, tip)
	}
	if err != nil {
		asked.Problem = gitremote.Explain(err).Message
	}
	return asked
}

func (c *check) request(remote gitremote.Remote, revision gitremote.Revision) gitfetch.Request {
	return gitfetch.Request{
		Tenant: c.source.Namespace, Remote: remote, Revision: revision, NotBefore: c.result.polled,
		Path: folderOf(c.source), Include: includesOf(c.source), Submodules: wantsSubmodules(c.source),
	}
}

// isStored takes a storage that does not answer to still have the archive.
func (c *check) isStored(ctx context.Context) bool {
	store, id := c.Platform.State().Locate(c.previous.Source.URL)
	if store == nil {
		return false
	}
	exists, err := store.Exists(ctx, c.source.Namespace, id)
	return exists || err != nil
}

func (c *check) fetch(ctx context.Context, remote gitremote.Remote, revision gitremote.Revision, stored bool) error {
	attempt := digest.Of(remote.Key(), revision.Commit.String(), SelectionOf(c.source))
	if attempt == c.previous.hopeless {
		c.result.hopeless = attempt
		return &c.previous.failure
	}
	state := c.Platform.State()
	if obstacle := state.ObstacleFor(c.source.Namespace); !obstacle.IsZero() {
		return cause.Errorf(obstacle.Reason, "%s", obstacle.Message)
	}
	c.announce(revision.Commit.String())
	request := c.request(remote, revision)
	if stored {
		request.Unwanted = c.previous.Source.Content
	}
	err := c.Fetcher.Checkout(ctx, request, func(archive gitfetch.Archive) error {
		if archive.File == nil {
			c.result.Source.LeftOut = archive.LeftOut
			return nil
		}
		return c.upload(ctx, state.Storage, archive, remote.URL.String()+"@"+revision.Commit.String())
	})
	if err != nil && slices.Contains(hopelessReasons, gitremote.Explain(err).Reason) {
		c.result.hopeless = attempt
	}
	return err
}

func (c *check) upload(ctx context.Context, store *storage.Client, archive gitfetch.Archive, origin string) error {
	ctx, cancel := context.WithTimeout(ctx, c.Config.UploadTimeout)
	defer cancel()
	url, err := store.Upload(ctx, c.source.Namespace, storage.SourcesOf(c.source.Name), archive.File, archive.Size)
	switch {
	case errors.Is(err, storage.ErrTooLarge):
		return cause.Errorf(v1alpha1.ArchiveTooLargeReason, "The source cannot be stored: %v", err)
	case errors.Is(err, storage.ErrOverShare):
		return cause.Errorf(v1alpha1.StorageFullReason, "There is %v.", err)
	case err != nil:
		return cause.Errorf(v1alpha1.StorageUnavailableReason, "The source could not be stored, and is tried again: %v", err)
	}
	c.result.Source = v1alpha1.GitSourceArchive{
		URL: url, SHA256: archive.SHA256, Origin: origin, Content: archive.Content, LeftOut: archive.LeftOut,
	}
	return nil
}
