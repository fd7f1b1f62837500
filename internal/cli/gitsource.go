package cli

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

var commitDigits = regexp.MustCompile(`^[0-9a-fA-F]{7,40}$`)

func isGitSource(argument string) bool {
	return strings.HasPrefix(argument, "gits") && strings.Contains(argument, "/")
}

// findGitSource is nil if there is none, or the user may not read it.
func (c *cluster) findGitSource(ctx context.Context, name string) *v1alpha1.GitSource {
	source := &v1alpha1.GitSource{}
	if c.api.Get(ctx, c.key(name), source) != nil {
		return nil
	}
	return source
}

// sourceReady is Unknown until the operator has answered the spec, and the last check-now.
func sourceReady(source *v1alpha1.GitSource) metav1.Condition {
	found := meta.FindStatusCondition(source.Status.Conditions, v1alpha1.SourceReadyCondition)
	asked := fmt.Sprintf("%.256s", source.Annotations[v1alpha1.CheckNowAnnotation])
	unanswered := asked != "" && asked != source.Status.LastHandledCheckNow
	if found == nil || found.ObservedGeneration != source.Generation ||
		unanswered && !source.Spec.Suspend && found.Reason != v1alpha1.PackageConflictReason {
		return metav1.Condition{
			Status: metav1.ConditionUnknown, Reason: v1alpha1.FetchingReason, Message: "The GitSource has not checked its repository yet.",
		}
	}
	return *found
}

// summarizeSource is for a GitSource that has no Package, or cannot bring it up to date.
func summarizeSource(source *v1alpha1.GitSource) summary {
	fetched := sourceReady(source)
	s := summary{
		Package: source.Name, State: plan.Queued, Reason: fetched.Reason, Message: fetched.Message,
		Serving: source.Status.Archive.URL != "", ServingCommit: source.Status.Archive.Commit,
	}
	if fetched.Status == metav1.ConditionFalse || fetched.Reason == v1alpha1.SuspendedReason {
		s.State = plan.Refused
	}
	return s
}

// awaitCheck waits until the GitSource has answered all that it was asked.
func (a *app) awaitCheck(ctx context.Context, source *v1alpha1.GitSource) (err error) {
	for ; err == nil; err = cmp.Or(a.awaitChange(ctx, source, time.Minute), a.reread(ctx, source)) {
		if fetched := sourceReady(source); fetched.Status != metav1.ConditionUnknown || fetched.Reason == v1alpha1.SuspendedReason {
			return nil
		}
	}
	return err
}

// awaitResult first lets a GitSource finish its check. With ofSource, or after a check-now, a check that fails is the result.
func (a *app) awaitResult(ctx context.Context, name, commit string, ofSource bool) (summary, error) {
	source := a.findGitSource(ctx, name)
	switch {
	case source == nil && (ofSource || commit != ""):
		return summary{}, fmt.Errorf("namespace %q has no GitSource %q that you may read", a.namespace, name)
	case commit != "":
		return a.awaitCommit(ctx, source, commit)
	case source != nil:
		if err := a.awaitCheck(ctx, source); err != nil {
			return summarizeSource(source), err
		}
		_, noPackage := a.getPackage(ctx, name)
		asked := ofSource || source.Annotations[v1alpha1.CheckNowAnnotation] != ""
		fetched := sourceReady(source).Status
		if fetched == metav1.ConditionFalse && asked || fetched != metav1.ConditionTrue && noPackage != nil {
			return summarizeSource(source), nil
		}
	}
	_, ended, err := a.await(ctx, name, 0, nil)
	return ended, err
}

// askAbout asks again if another caller's question has taken the place of this one.
func (a *app) askAbout(ctx context.Context, source *v1alpha1.GitSource, commit string) error {
	for token := ""; token == "" || source.Status.LastHandledCheckNow != token; {
		if err := a.awaitCheck(ctx, source); err != nil || source.Spec.Suspend || sourceReady(source).Reason == v1alpha1.PackageConflictReason {
			return err
		}
		token = v1alpha1.AskedCommitPrefix + commit + " " + newToken()
		if err := a.annotate(ctx, source, map[string]string{v1alpha1.CheckNowAnnotation: token}); err != nil {
			return err
		}
		if err := a.awaitCheck(ctx, source); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) awaitCommit(ctx context.Context, source *v1alpha1.GitSource, commit string) (summary, error) {
	if err := a.askAbout(ctx, source, commit); err != nil || sourceReady(source).Status != metav1.ConditionTrue {
		return summarizeSource(source), err
	}
	asked, tip, files := source.Status.Asked, source.Status.Commit, source.Status.Source
	result := summarizeSource(source)
	if asked.Commit == "" {
		result.State, result.Reason, result.Commit = plan.Refused, v1alpha1.CommitNotFoundReason, commit
		result.Message = fmt.Sprintf("The GitSource is at %s. %s", source.Status.Revision, asked.Problem)
		return result, nil
	}
	pkg, err := a.getPackage(ctx, source.Name)
	if err == nil && asked.Content == files.Content {
		pkg, result, err = a.await(ctx, source.Name, 0, nil)
	}
	if err != nil {
		return result, err
	}
	if now := pkg.Annotations[v1alpha1.CommitAnnotation]; asked.Content != files.Content || now != files.Origin {
		if now != files.Origin {
			tip = plan.CommitIn(now)
		}
		all := append(source.Status.EarlierSources, v1alpha1.EarlierSource{Origin: files.Origin, Content: files.Content})
		same := slices.DeleteFunc(all, func(e v1alpha1.EarlierSource) bool { return e.Content != asked.Content })
		if result, err = a.earlierResult(ctx, pkg, same); err != nil {
			return result, err
		}
	}
	if result.Commit = asked.Commit; tip != asked.Commit {
		result.OvertakenBy = tip
		result.Notes = append(result.Notes, fmt.Sprintf("Commit %.12s has been overtaken by %.12s.", asked.Commit, tip))
	}
	return result, nil
}

// earlierResult looks in the history for the last build of files that the Package no longer has.
func (c *cluster) earlierResult(ctx context.Context, pkg *fissionv1.Package, same []v1alpha1.EarlierSource) (summary, error) {
	s := summarize(pkg, nil)
	s.State, s.Reason, s.Message = overtaken, v1alpha1.SupersededReason, "No build of its files has ended."
	s.Notes, s.Trigger, s.Build = nil, "", 0
	states := map[v1alpha1.Result]plan.Phase{v1alpha1.ResultSucceeded: plan.Succeeded, v1alpha1.ResultFailed: plan.Failed}
	builds, err := c.listBuilds(ctx, pkg)
	for _, entry := range builds.Items {
		state := states[entry.Status.Result]
		if state != "" && slices.ContainsFunc(same, func(e v1alpha1.EarlierSource) bool { return e.Origin == entry.Spec.Commit }) {
			s.State, s.Reason, s.Message, s.Trigger = state, entry.Status.Reason, entry.Status.Message, entry.Spec.Trigger
			s.Build, s.Notes = entry.Spec.Attempt, []string{fmt.Sprintf("That was build %d.", entry.Spec.Attempt)}
		}
	}
	return s, err
}
