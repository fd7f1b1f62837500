package fetch

import (
	"context"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// HistoryDepth is how many commits Resolve goes back.
const HistoryDepth = 500

// Resolve finds the one commit in the history of the request's revision that starts with the digits.
func (f *Fetcher) Resolve(ctx context.Context, request Request, digits string) (commit plumbing.Hash, err error) {
	request.Revision.Depth = HistoryDepth
	err = f.withCheckout(ctx, request, func(ctx context.Context, c *checkout) error {
		if _, err := f.root(ctx, c.clone, c.Remote, c.Revision, c.NotBefore); err != nil {
			return err
		}
		switch found := c.clone.store.Commits(digits); len(found) {
		case 0:
			return cause.Errorf(v1alpha1.CommitNotFoundReason, "None of the branch's last %d commits starts with %s.", HistoryDepth, digits)
		case 1:
			commit = found[0]
			return nil
		}
		return cause.Errorf(v1alpha1.CommitNotFoundReason, "Several commits of the branch start with %s.", digits)
	})
	return commit, err
}

// Browse visits each file of the request's folder.
func (f *Fetcher) Browse(ctx context.Context, request Request, visit func(File) error) error {
	return f.withCheckout(ctx, request, func(ctx context.Context, c *checkout) error { return c.walk(ctx, visit) })
}

// Content identifies the files that a request asks for, as Archive.Content does.
func (f *Fetcher) Content(ctx context.Context, request Request) (content string, err error) {
	err = f.withCheckout(ctx, request, func(ctx context.Context, c *checkout) error {
		described, err := c.describe(ctx)
		content = described.Content
		return err
	})
	return content, err
}
