package plan

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/digest"
)

// joinWindow is how long after the end of an edit's build a write of "pending"
// still counts as part of that edit. Fission's CLI sends it about 30 ms after the spec.
const joinWindow = 2 * time.Second

// baseline makes a record for a Package that is new, or that another manager wrote last.
func (p *pass) baseline() {
	old := p.Record
	old.retirePublished()
	old.retirePromoted()
	p.Record = Record{Version: recordVersion, Key: p.key, Attempt: old.Attempt, Former: old.Former, Earlier: old.Earlier}
	consume(&p.Record.RollbackToken, p.Options.Rollback)
	consume(&p.Record.RebuildToken, p.Options.Rebuild)
	consume(&p.Record.CancelToken, p.Options.Cancel)

	spec, status := &p.Package.Spec, p.Package.Status.BuildStatus
	p.Record.Given = LocationOf(spec.Deployment)
	switch {
	case status == fissionv1.BuildStatusFailed:
		p.Record.Phase = Failed
		p.Cause = cause.New(fissionv1.BuildFailedReason,
			"The build failed under another builder manager. See status.buildlog, then change the Package or request a rebuild.")
	case spec.Deployment.IsEmpty():
		p.request(v1alpha1.TriggerCreated)
		p.Record.Forced = p.Options.Rebuild != "" // so that it takes no other Package's result
	case status == fissionv1.BuildStatusPending || status == fissionv1.BuildStatusRunning:
		p.request(v1alpha1.TriggerRequest)
		p.showPending()
	case status == fissionv1.BuildStatusSucceeded && fitsRecord(spec.Deployment):
		p.Record.Phase, p.Record.Given = Succeeded, ""
		p.Record.Published = &Published{Archive: spec.Deployment, Key: p.key, Adopted: true}
	default:
		p.acceptSupplied()
		p.Record.Requested = time.Time{} // nobody is editing it, so its Functions need not wait
		if status == "" {
			p.decideOrigin()
			p.restorePromotedRollback()
		}
	}
}

// fitsRecord is true of every archive that a builder manager publishes. Any other may be large, or carry credentials in its URL.
func fitsRecord(archive fissionv1.Archive) bool {
	const longest = 2048
	encoded, err := json.Marshal(archive)
	if err != nil || len(encoded) > longest || archive.LiteralSum() != "" {
		return false
	}
	address, err := url.Parse(archive.URL)
	if err != nil {
		return false
	}
	query := address.Query()
	query.Del("id")
	return address.User == nil && len(query) == 0
}

// noticeChanges compares the Package with its record, and takes up what its users asked for.
func (p *pass) noticeChanges() {
	r := &p.Record
	rebuild := p.consumeRebuild()
	cancel := consume(&r.CancelToken, p.Options.Cancel)
	pending := p.Package.Status.BuildStatus == fissionv1.BuildStatusPending && r.BuildStatus() != fissionv1.BuildStatusPending
	p.ignoreRelocatedSource()
	trigger, inherited := p.key.changeFrom(r.Key)
	if trigger == v1alpha1.TriggerSource && p.Options.Commit != "" {
		trigger = v1alpha1.TriggerCommit
	}
	supplied := p.noticeDeployment()

	switch {
	case rebuild:
		p.requestRebuild(trigger, inherited)
	case pending && trigger == "" && !supplied && p.joinable():
		r.ExpectsPending = false
	case pending:
		p.request(cmp.Or(trigger, v1alpha1.TriggerRequest))
	case supplied:
		p.acceptSupplied()
	case r.Phase == Supplied:
		p.reviewSupplied(trigger)
	case inherited:
		p.inherit(trigger)
	case trigger != "":
		p.requestEdit(trigger)
	case cancel && r.active():
		p.cancel()
	}
	if pending {
		p.showPending()
	}
	r.Key.Inherited = cmp.Or(r.Key.Inherited, p.key.Inherited)
}

// consumeRebuild reports whether the rebuild annotation has a new request that applies to the Package.
func (p *pass) consumeRebuild() bool {
	isNew := consume(&p.Record.RebuildToken, p.Options.Rebuild)
	return isNew && (!p.isEnvironmentRebuild() || !p.Record.IsRolledBack())
}

func (p *pass) isEnvironmentRebuild() bool {
	return strings.HasPrefix(p.Options.Rebuild, v1alpha1.EnvironmentRebuildPrefix)
}

// requestRebuild queues a forced build. trigger and inherited describe an edit that arrived with the request, if any.
func (p *pass) requestRebuild(trigger v1alpha1.Trigger, inherited bool) {
	r := &p.Record
	hasUserRequest := trigger != "" && !inherited || (r.active() || r.Phase == Refused) && !r.isAutomatic()
	p.request(cmp.Or(trigger, v1alpha1.TriggerRequest))
	r.Forced = true
	r.EnvironmentWide = p.isEnvironmentRebuild() && !hasUserRequest
}

// consume reports whether an annotation has a value that was not acted on yet.
func consume(token *string, value string) bool {
	last := *token
	if *token = ""; value != "" { // one that is removed may come back with the same value
		*token = digest.Of(value)
	}
	return *token != "" && *token != last
}

// joinable is false of an automatic rebuild, which is slower than a user's and takes no changed source.
func (p *pass) joinable() bool {
	r := &p.Record
	return r.active() && r.Priority() == build.ForUser && !r.Inherited || r.ExpectsPending && p.Now.Sub(r.Ended) < joinWindow
}

// noticeDeployment reports whether the user has put an archive of their own into spec.deployment.
func (p *pass) noticeDeployment() (supplied bool) {
	r, location := &p.Record, LocationOf(p.Package.Spec.Deployment)
	switch {
	case location == "" || location == r.Given:
	case r.Published != nil && location == LocationOf(r.Published.Archive):
	case p.isPromotedRollbackInProgress():
	case r.Phase != Supplied && slices.Contains(r.Former, location):
		p.setBack = !p.DeploymentIsOurs
	case r.Phase != Supplied && p.DeploymentIsOurs:
		r.remember(location) // we crashed between the spec and the status
	default:
		r.retirePublished()
		r.Given, r.GivenSince = location, p.Package.Generation
		return true
	}
	return false
}

// request queues a build of the current key, in place of any other.
func (p *pass) request(trigger v1alpha1.Trigger) {
	if p.Package.Spec.Source.IsEmpty() && !p.Package.Spec.Deployment.IsEmpty() {
		p.acceptSupplied()
		return
	}
	r := &p.Record
	// A request that replaces another, before that has ended, still owes what the other's user asked for.
	r.Forced = trigger == v1alpha1.TriggerRequest || r.Forced && (r.active() || r.Phase == Refused)
	r.Pending = r.Pending && r.active()
	p.stopRun(v1alpha1.ResultCancelled, cause.New(v1alpha1.SupersededReason, "A newer request replaced this build."))
	r.Phase, r.Key, r.Trigger, r.Requested = Queued, p.key, trigger, p.Now
	r.Retries, r.NotBefore, r.Ended, r.UpdatedFor = 0, time.Time{}, time.Time{}, ""
	r.ExpectsPending, r.Inherited, r.SourceFault, r.Undecided = false, false, false, false
	r.EnvironmentWide = false
	r.Serving, p.notRolledBack = p.mayServe(), cause.Cause{}
	if r.Published != nil {
		r.Published.RolledBackSource = ""
	}
}

func (p *pass) requestEdit(trigger v1alpha1.Trigger) {
	p.request(trigger)
	p.Record.ExpectsPending = trigger != v1alpha1.TriggerCommit && p.Record.Phase == Queued
}

// inherit follows a change to the Environment. Nobody touched this Package, so its functions must not go down.
func (p *pass) inherit(trigger v1alpha1.Trigger) {
	r := &p.Record
	if r.IsRolledBack() && !r.active() {
		r.Key.Inherited = p.key.Inherited
		return
	}
	wasServing, owedToUser := r.Phase == Succeeded || r.Serving, (r.active() || r.Phase == Refused) && !r.isUnasked()
	if p.request(trigger); r.Phase == Queued {
		r.Serving, r.Inherited = r.Serving || wasServing, !owedToUser
	}
}

// showPending lets buildstatus follow the request, for the caller who wrote "pending".
func (p *pass) showPending() {
	if r := &p.Record; r.Phase != Succeeded && r.Phase != Supplied {
		r.Pending = true
		r.Serving = p.mayServe()
	}
}

// mayServe reports whether there is a good archive, and leave to keep it in use during the request.
func (p *pass) mayServe() bool {
	r := &p.Record
	_, exists := p.lastGoodArchive()
	return exists && !r.Lost && *cmp.Or(p.Options.KeepServing, new(!r.Pending))
}

func (p *pass) acceptSupplied() {
	p.stopRun(v1alpha1.ResultCancelled, cause.New(v1alpha1.SupersededReason, "A deployment archive was supplied during the build."))
	old := p.Record
	_, given := p.lastGoodArchive()
	lost := old.Lost && given
	old.retirePublished()
	p.Record = Record{
		Version: recordVersion, Phase: Supplied, Key: p.key, Attempt: old.Attempt, Requested: p.Now, Former: old.Former,
		GivenSince: old.GivenSince, Lost: lost, Earlier: old.Earlier, RollbackToken: old.RollbackToken,
		Given: LocationOf(p.Package.Spec.Deployment), RebuildToken: old.RebuildToken, CancelToken: old.CancelToken,
		Promoted: old.Promoted, PromotionToken: old.PromotionToken,
	}
	p.Log, p.omitted, p.notRolledBack = new(""), "", cause.Cause{}
	p.explainSupplied()
}

// reviewSupplied builds a Package whose source alone was edited. An edit that comes with another deployment does not get here.
func (p *pass) reviewSupplied(trigger v1alpha1.Trigger) {
	r, spec := &p.Record, &p.Package.Spec
	sourceEdited := p.key.Source != r.Key.Source && p.statusIsBehind() && !spec.Source.IsEmpty()
	r.Key = p.key
	switch {
	case spec.Deployment.IsEmpty():
		r.Given, r.Lost = "", false
		p.request(v1alpha1.TriggerSource)
	case sourceEdited:
		p.requestEdit(trigger)
	case r.Undecided:
		p.decideOrigin()
	default:
		p.explainSupplied()
	}
}

func (p *pass) explainSupplied() {
	p.Cause = cause.New(fissionv1.NoBuildRequiredReason, "spec.deployment was supplied, so there is nothing to build.")
	if !p.Package.Spec.Source.IsEmpty() {
		p.Cause.Message = "spec.deployment was supplied, so spec.source is not built. " +
			"To build it, edit spec.source alone, remove spec.deployment or set the annotation " + v1alpha1.RebuildAnnotation + " to a new value."
	}
}

func (p *pass) cancel() {
	why := cause.New(v1alpha1.CancelledReason, "The build was cancelled by annotation. Change the Package or set %s to build again.",
		v1alpha1.RebuildAnnotation)
	p.stopRun(v1alpha1.ResultCancelled, why)
	var log string
	if p.Ended != nil {
		log = p.Ended.Progress.Log
	}
	p.fail(why, log)
	p.Record.ExpectsPending = false
}
