package follow

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitfetch "github.com/buildermgr/builder-manager/internal/git/fetch"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

const (
	defaultInterval = time.Minute
	// localRetry is for faults that are noticed without asking the Git server.
	localRetry                   = 10 * time.Second
	firstBackoff, longestBackoff = 5 * time.Second, 5 * time.Minute
)

// Tracker runs each GitSource's checks in the background. Its methods are safe for concurrent use, and never wait for a check.
type Tracker struct {
	Config   *config.Config
	Fetcher  *gitfetch.Fetcher
	Secrets  Secrets
	Platform *platform.Platform
	// Progressed is called when a source's View has changed.
	Progressed func(types.NamespacedName)

	checks background.Checks[track]
}

// View is what the checks of one source have found so far.
type View struct {
	Fetched
	// Checked is when the last check of the current spec.repository ended. It is zero until this process has made one.
	Checked time.Time
	Failure cause.Cause
	// Webhook says why the source's own webhook Secret is of no use.
	Webhook cause.Cause
	// CheckNow is the value of the annotation that the last check answered.
	CheckNow string
	// Fetching is the commit that is being cloned.
	Fetching string
	// NextIn is the time until the next check, or zero while one runs.
	NextIn time.Duration
}

// trigger holds all that asks for a check when it changes.
type trigger struct {
	checkNow, webhookSecret string
	pushed                  int64
}

type track struct {
	uid                 types.UID
	repository          v1alpha1.GitRepository
	last                result
	answered            trigger
	fetching, announced string
}

// Follow starts a check if one is due, to run until ctx ends. urgent makes one due.
func (t *Tracker) Follow(ctx context.Context, source *v1alpha1.GitSource, urgent bool) (view View) {
	t.checks.With(client.ObjectKeyFromObject(source), func(entry *background.Entry[track]) { view = t.follow(ctx, entry, source, urgent) })
	return view
}

func (t *Tracker) follow(ctx context.Context, entry *background.Entry[track], source *v1alpha1.GitSource, urgent bool) View {
	resetIfChanged(entry, source)
	tr, now := &entry.State, time.Now()
	wanted := trigger{checkNow: CheckNowOf(source)}
	if pushed := source.Status.LastPushTime; pushed != nil {
		wanted.pushed = pushed.UnixMicro()
	}
	if secret := source.Spec.WebhookSecretRef; secret != nil {
		wanted.webhookSecret = secret.Name
	}
	interval := t.intervalOf(source)
	view := View{
		Fetched: tr.last.Fetched, Checked: tr.last.ended, Failure: tr.last.failure.Cause, Webhook: tr.last.webhook,
		CheckNow: tr.answered.checkNow, Fetching: tr.fetching,
	}
	switch next := tr.last.next(interval); {
	case entry.Checking():
	case urgent || tr.last.ended.IsZero() || wanted != tr.answered:
		t.start(ctx, entry, source, wanted, now)
	case next.After(now):
		view.NextIn = next.Sub(now)
	default:
		// Taking another source's recent poll puts the two in step from then on.
		notBefore := slices.MaxFunc([]time.Time{now.Add(-interval / 2), tr.last.polled.Add(1)}, time.Time.Compare)
		t.start(ctx, entry, source, wanted, notBefore)
	}
	return view
}

// resetIfChanged starts afresh for a changed spec.repository, keeping only the archive.
func resetIfChanged(entry *background.Entry[track], source *v1alpha1.GitSource) {
	status := &source.Status
	fetched := Fetched{
		Branch: status.Branch, Tag: status.Tag, Ref: status.Ref, Commit: status.Commit, Source: status.Source, Asked: status.Asked,
	}
	if old := &entry.State; old.uid == source.UID {
		if reflect.DeepEqual(old.repository, source.Spec.Repository) {
			return
		}
		fetched = old.last.Fetched
	}
	entry.Reset(track{uid: source.UID, repository: *source.Spec.Repository.DeepCopy(), last: result{Fetched: fetched}})
}

func (t *Tracker) start(ctx context.Context, entry *background.Entry[track], source *v1alpha1.GitSource, wanted trigger,
	notBefore time.Time,
) {
	c := &check{Tracker: t, source: source.DeepCopy(), previous: entry.State.last, notBefore: notBefore}
	if wanted.checkNow != entry.State.answered.checkNow {
		if c.previous.hopeless = ""; wanted.checkNow != source.Status.LastHandledCheckNow {
			c.asking = wanted.checkNow
		}
	}
	changed := func() { t.Progressed(client.ObjectKeyFromObject(c.source)) }
	entry.Start(ctx, changed, func(ctx context.Context, update func(func(*track))) func(*track) {
		c.announce = func(commit string) {
			update(func(tr *track) {
				if commit != tr.announced { // a retry goes on showing the failure
					tr.fetching, tr.announced = commit, commit
				}
			})
		}
		outcome := c.run(ctx)
		return func(tr *track) {
			if tr.last, tr.answered, tr.fetching = outcome, wanted, ""; outcome.failures == 0 {
				tr.announced = ""
			}
		}
	})
}

// Forget stops a source's check. What its status holds is all that is known of it afterwards.
func (t *Tracker) Forget(key types.NamespacedName) { t.checks.Forget(key) }

func (t *Tracker) intervalOf(source *v1alpha1.GitSource) time.Duration {
	if source.Spec.Interval == "" {
		return max(defaultInterval, t.Config.Git.MinInterval)
	}
	interval, _ := time.ParseDuration(source.Spec.Interval) // the schema admits only what this reads
	return max(interval, t.Config.Git.MinInterval)
}

// next is when the check after this one is due.
func (r *result) next(interval time.Duration) time.Time {
	jittered := func(from time.Time, wait time.Duration) time.Time {
		return from.Add(wait + time.Duration(r.jitter*float64(wait)/10))
	}
	answered := []string{
		"", v1alpha1.BranchNotFoundReason, v1alpha1.TagNotFoundReason, v1alpha1.RefNotFoundReason, v1alpha1.RepositoryEmptyReason,
	}
	switch reason := r.failure.Reason; {
	case !r.failure.RetryAt.IsZero():
		return r.failure.RetryAt
	case r.polled.IsZero() || reason == v1alpha1.StorageNotReadyReason || reason == v1alpha1.NamespaceNotListedReason:
		return r.ended.Add(min(interval, localRetry))
	case r.hopeless != "" || slices.Contains(answered, reason):
		return jittered(r.polled, interval)
	}
	return jittered(r.ended, min(firstBackoff<<min(r.failures-1, 10), longestBackoff))
}

// CheckNowOf is the annotation's value as status.lastHandledCheckNow repeats it.
func CheckNowOf(source *v1alpha1.GitSource) string {
	return fmt.Sprintf("%.256s", source.Annotations[v1alpha1.CheckNowAnnotation])
}
