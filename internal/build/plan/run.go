package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/command"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// dispatch starts a queued build, or says why it cannot start.
func (p *pass) dispatch() {
	r := &p.Record
	if refusal := p.refusal(); !refusal.IsZero() {
		if r.Phase != Refused || refusal != p.Cause {
			p.Log = new(refusal.Message + "\n")
		}
		r.Phase, p.Cause = Refused, refusal
		return
	}
	r.Phase = Queued
	if wait := r.NotBefore.Sub(p.Now); wait > 0 {
		p.RequeueAfter = wait
		return
	}
	if p.Environment == nil {
		p.Cause = cause.New(v1alpha1.EnvironmentNotFoundReason, "Waiting for Environment %q. Create it in namespace %q, and the build starts.",
			p.Package.Spec.Environment.Name, p.Package.Namespace)
		return
	}
	if hold := p.holdOfUnasked(p.Builder); !hold.IsZero() {
		p.Cause = hold
		return
	}
	pod, obstacle := p.place(r.Priority())
	if obstacle = cmp.Or(obstacle, p.holdOfUnasked(pod.Builder)); !obstacle.IsZero() {
		p.Cause = obstacle
		return
	}
	p.start(pod)
}

func (p *pass) start(pod build.Pod) {
	r := &p.Record
	r.Phase, r.Key, r.Pod, r.Started, r.NotBefore = Running, p.key, pod, p.Now, time.Time{}
	r.Attempt++
	r.Run = r.runName(p.Package.UID)
	if r.Trigger == v1alpha1.TriggerBuilder {
		r.UpdatedFor = cmp.Or(p.Builder.ID(), r.UpdatedFor) // a retry may meet another builder
	}
	p.Cause = runningOn(pod)
	if !r.Serving {
		p.Log = new("")
	}
}

func runningOn(pod build.Pod) cause.Cause {
	return cause.New(fissionv1.BuildRunningReason, "Building. Follow it with: kubectl logs -f -n %s %s", pod.Namespace, pod.Name)
}

func (p *pass) refusal() cause.Cause {
	spec := &p.Package.Spec
	switch {
	case spec.Oversize != "":
		return cause.New(v1alpha1.ObjectTooLargeReason, "%s. Shorten it. A long command belongs in a script of the source.", spec.Oversize)
	case spec.Source.IsEmpty():
		return cause.New(v1alpha1.NothingToBuildReason, "The Package has neither spec.source nor spec.deployment. Give it one.")
	case strings.HasPrefix(spec.Source.URL, "archive://"):
		return cause.New(protocol.SourceInvalid, "spec.source.url is an archive:// name, which only Fission's CLI can resolve. "+
			"Apply the folder of specs with `fission spec apply`, or build the source with `kubectl buildermgr build`.")
	case IsCrossNamespace(p.Package):
		return cause.New(v1alpha1.CrossNamespaceEnvironmentReason,
			"A cross-namespace Environment is not allowed: spec.environment.namespace is %q, and the Package is in %q. "+
				"Use an Environment of its own namespace.",
			spec.Environment.Namespace, p.Package.Namespace)
	case spec.Environment.Name == "":
		return cause.New(v1alpha1.EnvironmentNotFoundReason, "spec.environment.name is empty. Name the Environment that builds this source.")
	case len(p.Options.Problems.Invalid) > 0:
		return cause.New(v1alpha1.InvalidAnnotationReason, "Mend the Package's %s.", strings.Join(p.Options.Problems.Invalid, "; "))
	case len(p.envOptions.Problems.Invalid) > 0:
		return cause.New(v1alpha1.InvalidAnnotationReason, "Mend the Environment's %s.", strings.Join(p.envOptions.Problems.Invalid, "; "))
	case p.Environment == nil:
		return cause.Cause{}
	}
	if _, err := command.Split(Command(p.Package, p.Environment)); err != nil {
		return cause.New(protocol.CommandInvalid, "%v", err)
	}
	return cause.Cause{}
}

// collect acts on the outcome of the run, if there is one yet.
func (p *pass) collect() {
	progress := p.Progress
	switch outcome := progress.Outcome; {
	case outcome == nil && progress.Trouble.IsZero():
		p.Cause = runningOn(p.Record.Pod)
	case outcome == nil:
		p.Cause = progress.Trouble
	case outcome.Failure.IsZero():
		p.publish(outcome, progress.Log)
	case outcome.Transient:
		p.retry(outcome.Failure, progress.Log)
	default:
		p.stopRun(v1alpha1.ResultFailed, outcome.Failure)
		p.fail(outcome.Failure, progress.Log)
	}
}

// pruneSafeAge is below the minute after which Fission may prune an upload that nothing references.
const pruneSafeAge = 30 * time.Second

func (p *pass) publish(outcome *build.Outcome, log string) {
	if p.Now.Sub(outcome.StoredAt) > pruneSafeAge {
		stored, known := p.checkStored(outcome.Archive)
		if !known {
			return
		}
		if !stored {
			p.retry(cause.New(v1alpha1.StorageUnavailableReason, "Storage dropped the archive before it could be published."), log)
			return
		}
	}
	r := &p.Record
	isSame := r.Published != nil && archiveIdentity(r.Published.Archive) == archiveIdentity(outcome.Archive)
	hasSameFiles := isSame || outcome.HasPreviousFiles
	if !hasSameFiles && r.isVerifyingRollback() {
		p.confirmRestoredRollback(log)
		return
	}
	if !hasSameFiles && p.mustRepeatArchive() {
		p.stopRun(v1alpha1.ResultFailed, unprovenSource)
		p.fail(unprovenSource, log)
		return
	}
	published := p.describeOutcome(outcome, isSame)
	p.stopRun(v1alpha1.ResultSucceeded, builtCause)
	if r.Published != nil && LocationOf(r.Published.Archive) != LocationOf(outcome.Archive) {
		r.retirePublished()
	}
	r.retirePromoted()
	r.Phase, r.Published, r.Serving, r.Given, r.Ended = Succeeded, published, false, "", p.Now
	r.forget(published.Archive)
	r.Lost, r.Outdated = false, false // until followBuilder knows better
	if !SameArchive(p.Package.Spec.Deployment, outcome.Archive) {
		p.Deployment = &published.Archive
	}
	p.Log = &log
	if !outcome.Unchanged {
		p.omitted = describeOmitted(outcome.Omitted)
	}
}

// describeOutcome returns the record of a successful run's archive. isSame says that the published archive has the same bytes.
func (p *pass) describeOutcome(outcome *build.Outcome, isSame bool) *Published {
	r, previous := &p.Record, p.Record.Published
	published := &Published{
		Archive: outcome.Archive, Key: r.Key, Builder: r.Pod.Builder, Content: outcome.Content, Since: r.Attempt,
		Commit: p.Options.Commit, Shape: r.Pod.Shape, Built: cmp.Or(outcome.Built.UTC().Truncate(time.Second), p.Now.Truncate(time.Second)),
		Manifest: outcome.Manifest, Automatic: r.isAutomatic() && (!isSame || previous.Automatic),
	}
	if previous == nil {
		return published
	}
	if outcome.Unchanged { // no command ran, so the archive is no fresher than it was
		published.Shape, published.Built, published.Manifest = previous.Shape, previous.Built, previous.Manifest
	}
	switch {
	case r.Lost:
	case isSame:
		published.Since, published.Until, published.Returned, published.StampID = previous.Since, r.Attempt, previous.Returned, previous.StampID
	case outcome.HasPreviousFiles:
		published.StampID = r.getStampID(previous.Archive)
	}
	return published
}

var builtCause = cause.New(fissionv1.BuildSucceededReason, "The deployment archive is built and stored.")

const omittedPrefix = "Left out of the archive: "

func describeOmitted(omitted []string) string {
	if len(omitted) == 0 {
		return ""
	}
	return cause.New(v1alpha1.FilesOmittedReason, "%s%s", omittedPrefix, strings.Join(omitted, "; ")).Message
}

func (p *pass) retry(why cause.Cause, log string) {
	const longestDoubling = 5
	r := &p.Record
	p.stopRun(v1alpha1.ResultFailed, why)
	if r.Retries >= p.MaxRetries {
		p.fail(cause.New(why.Reason, "Gave up after %d attempts. %s", r.Retries+1, why.Message), log)
		return
	}
	r.Phase, r.NotBefore = Queued, p.Now.Add(time.Second<<min(r.Retries, longestDoubling))
	r.Retries++
	p.Cause = cause.New(why.Reason, "Retry %d of %d follows. %s", r.Retries, p.MaxRetries, why.Message)
}

func (p *pass) fail(why cause.Cause, log string) {
	p.Record.Phase, p.Record.Ended, p.Record.NotBefore, p.Cause = Failed, p.Now, time.Time{}, why
	p.Record.SourceFault = p.Record.IsUpdate() && slices.Contains(sourceFaults, why.Reason)
	if log != "" && !strings.HasSuffix(log, "\n") {
		log += "\n"
	}
	// Fission's CLI users read the log, not the conditions.
	p.Log = new(log + why.Message + "\n")
}

// stopRun closes the run, if one is open. The caller sets the next phase.
func (p *pass) stopRun(result v1alpha1.Result, why cause.Cause) {
	if p.Record.Phase != Running {
		return
	}
	p.Ended = &EndedRun{Record: p.Record, Result: result, Cause: why, Progress: p.Progress}
	p.Record.Pod, p.Record.Run = build.Pod{}, ""
}
