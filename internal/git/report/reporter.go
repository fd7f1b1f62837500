package report

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
)

// Reporter sends statuses in the background, so that a server which is down delays nothing.
type Reporter struct {
	Client  gitremote.Client
	Secrets follow.Secrets
	// Changed is called when a source's View has changed.
	Changed func(types.NamespacedName)

	// checks is indexed by Stage.
	checks [RolloutStage + 1]background.Checks[outbox]
}

type outbox struct {
	// unsent has at most one status for each commit, oldest first.
	unsent []Status
	// open has the commits that were last reported as pending. All of them have the same files.
	open   []string
	origin string
	last   string
	sent   string
	// sentOrigin is the value of origin for sent.
	sentOrigin string
	failure    cause.Cause
	// unreachable says that the last try got no answer.
	unreachable bool
	// failures counts the tries that failed in a row.
	failures  int
	notBefore time.Time
}

// View is how the reports of one source have fared.
type View struct {
	// Sent is the ID of the last status that the server took, or empty.
	Sent string
	// SentOrigin is the origin that Report got with that status.
	SentOrigin string
	Failure    cause.Cause
	// NextIn is the time until the next try, or zero.
	NextIn time.Duration
}

// Report queues latest, unless its Commit is empty, and does not block. Commits with the same origin share their result.
// The origin of a build is the commit whose files were packed, and that of a rollout is the archive's ID.
func (r *Reporter) Report(ctx context.Context, source *v1alpha1.GitSource, latest Status, origin string) (view View) {
	key := client.ObjectKeyFromObject(source)
	r.checks[latest.Stage].With(key, func(entry *background.Entry[outbox]) {
		box := &entry.State
		if box.last == "" {
			box.restore(&source.Status, latest.Stage)
		}
		if latest.Commit != "" && (latest.ID() != box.last || latest.Stage == RolloutStage && origin != box.origin) {
			box.add(latest, origin)
		}
		view = View{Sent: box.sent, SentOrigin: box.sentOrigin, Failure: box.failure}
		if entry.Checking() || len(box.unsent) == 0 {
			return
		}
		if view.NextIn = max(0, time.Until(box.notBefore)); view.NextIn > 0 {
			return
		}
		next, source := box.unsent[0], source.DeepCopy()
		entry.Start(ctx, func() { r.Changed(key) }, func(ctx context.Context, _ func(func(*outbox))) func(*outbox) {
			err := r.send(ctx, source, next)
			return func(box *outbox) { box.finish(next, err) }
		})
	})
	return view
}

// Forget drops what a source has not sent yet.
func (r *Reporter) Forget(key types.NamespacedName) {
	for stage := range r.checks {
		r.checks[stage].Forget(key)
	}
}

// restore loads the last status that was sent before the manager started.
func (b *outbox) restore(stored *v1alpha1.GitSourceStatus, stage Stage) {
	rollout := stored.ReportedRollout
	switch {
	case stage == BuildStage:
		b.last, b.origin = stored.Reported, stored.Source.Origin
	case rollout.Commit != "":
		b.last, b.origin = Status{Commit: rollout.Commit, State: State(rollout.State)}.ID(), rollout.Archive
	}
	b.sent, b.sentOrigin = b.last, b.origin
	commit, isPending := strings.CutSuffix(b.last, " "+string(Pending))
	if isPending {
		b.open = []string{commit}
	}
}

// RolloutReport returns the last status that the server accepted, for a View of RolloutStage.
func (v View) RolloutReport() v1alpha1.RolloutReport {
	commit, state, _ := strings.Cut(v.Sent, " ")
	return v1alpha1.RolloutReport{Commit: commit, State: state, Archive: v.SentOrigin}
}

var supersededFormats = map[Stage]string{
	BuildStage: "Not built: commit %.12s has overtaken it", RolloutStage: "Superseded by the rollout of commit %.12s",
}

// add also settles the earlier commits that are still pending: those with the same files share the result.
func (b *outbox) add(latest Status, origin string) {
	const mostKept = 20
	latest.origin = origin
	queue := func(status Status) {
		b.unsent = append(slices.DeleteFunc(b.unsent, func(old Status) bool { return old.Commit == status.Commit }), status)
	}
	b.open = slices.DeleteFunc(b.open, func(commit string) bool { return commit == latest.Commit })
	if origin != b.origin || latest.State != Pending {
		for _, commit := range b.open {
			if origin == b.origin {
				queue(Status{latest.Stage, commit, latest.State, latest.Description, origin})
			} else {
				queue(Status{latest.Stage, commit, Superseded, fmt.Sprintf(supersededFormats[latest.Stage], latest.Commit), b.origin})
			}
		}
		b.open = nil
	}
	if queue(latest); latest.State == Pending {
		b.open = append(b.open, latest.Commit)
	}
	b.last, b.origin = latest.ID(), origin
	b.unsent, b.open = b.unsent[max(0, len(b.unsent)-mostKept):], b.open[max(0, len(b.open)-mostKept):]
}

// finish puts a status that failed last, so that a commit which the server has lost does not hold up the others.
func (b *outbox) finish(tried Status, err error) {
	const longestDoubling = 8
	waiting := len(b.unsent)
	b.unsent = slices.DeleteFunc(b.unsent, func(status Status) bool { return status == tried })
	if err == nil {
		if b.failure, b.failures = (cause.Cause{}), 0; strings.HasPrefix(b.last, tried.Commit) {
			b.sent, b.sentOrigin = tried.ID(), tried.origin
		}
		return
	}
	if len(b.unsent) < waiting && (tried.ID() == b.last || !errors.Is(err, errRefused)) {
		b.unsent = append(b.unsent, tried)
	}
	// The text of a network error differs on every try, and each change is a write.
	wasUnreachable := b.unreachable && !b.failure.IsZero()
	if b.unreachable = errors.Is(err, errUnreachable); len(b.unsent) == 0 {
		b.failure = cause.Cause{}
	} else if !wasUnreachable || !b.unreachable {
		b.failure = cause.New(v1alpha1.ReportFailedReason, "The commit status is not sent yet, and builds go on: %v", err)
	}
	b.notBefore, b.failures = time.Now().Add(time.Second<<min(b.failures, longestDoubling)), b.failures+1
}

var errRefused, errUnreachable = errors.New("the server refused it"), errors.New("it got no answer")

func (r *Reporter) send(ctx context.Context, source *v1alpha1.GitSource, status Status) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	repository, err := gitremote.ParseURL(source.Spec.Repository.URL)
	if err != nil {
		return err
	}
	address, content, err := request(source, repository, status)
	if err != nil {
		return err
	}
	server, err := r.serverAt(ctx, source, repository, address)
	if err != nil {
		return err
	}
	web, err := r.Client.Web(server)
	if err != nil {
		return err
	}
	defer web.Close()
	code, reply, err := web.PostJSON(ctx, address, "application/json", nil, content)
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", errUnreachable, err)
	case code == http.StatusCreated || code == http.StatusOK:
		return nil
	case code == http.StatusBadRequest && bytes.Contains(reply, []byte("Cannot transition status")): // GitLab has it in that state already
		return nil
	case code == http.StatusTooManyRequests || code == http.StatusConflict || code >= http.StatusInternalServerError:
		return fmt.Errorf("%s answered HTTP %d", server.URL.Host, code)
	}
	return fmt.Errorf("%w with HTTP %d. Check that the token may write commit statuses, and spec.commitStatus.provider and apiURL",
		errRefused, code)
}

// serverAt gives the token only to a host that its Secret lists. GitHub's API has a host of its own.
func (r *Reporter) serverAt(ctx context.Context, source *v1alpha1.GitSource, repository gitremote.URL, address string,
) (server gitremote.Remote, err error) {
	api, err := url.Parse(address)
	if err != nil {
		return server, err
	}
	server.AllowHTTPCredentials = source.Spec.Repository.InsecureAllowHTTPCredentials
	if server.URL, err = gitremote.ParseURL(api.Scheme + "://" + api.Host); err != nil {
		return server, err
	}
	listed := server.URL
	if repository.Host == "github.com" && listed.Host == "api.github.com" {
		listed = repository.Web()
	}
	key := types.NamespacedName{Namespace: source.Namespace, Name: source.Spec.CommitStatus.SecretRef.Name}
	secret, err := r.Secrets.Read(ctx, key, listed, false)
	if err != nil {
		return server, err
	}
	token := cmp.Or(string(secret.Data["token"]), string(secret.Data["bearerToken"]), string(secret.Data["password"]))
	if token == "" {
		return server, fmt.Errorf("there is no key token in Secret %q", secret.Name)
	}
	keys := map[string][]byte{"bearerToken": []byte(token), "ca.crt": secret.Data["ca.crt"], "caFile": secret.Data["caFile"]}
	if server.Credentials, err = gitremote.ReadCredentials(gitremote.Hosts(server.URL.HostPort()), keys); err != nil {
		return server, err
	}
	return server, server.CheckCredentials()
}
