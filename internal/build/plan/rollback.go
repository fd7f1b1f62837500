package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// earlierKept makes three archives, with the one that serves.
const earlierKept = 2

// Earlier is an archive that was published once.
type Earlier struct {
	Archive fissionv1.Archive `json:"archive"`
	// Since and Until are the first and the last build that gave it. Until is zero if there was only one.
	Since  int64  `json:"since"`
	Until  int64  `json:"until,omitempty"`
	Commit string `json:"commit,omitempty"`
	// These are as in Published. Records of 0.2.0 lack them.
	Builder      build.Builder      `json:"builder,omitzero"`
	Content      string             `json:"content,omitempty"`
	Manifest     *artifact.Manifest `json:"manifest,omitempty"`
	PromotedFrom string             `json:"promotedFrom,omitempty"`
}

func (p Published) asEarlier() Earlier {
	return Earlier{
		Archive: p.Archive, Since: p.Since, Until: p.Until, Commit: p.Commit,
		Builder: p.Builder, Content: p.Content, Manifest: p.Manifest, PromotedFrom: p.PromotedFrom,
	}
}

func (e Earlier) asRolledBack() *Published {
	return &Published{
		Archive: e.Archive, Since: e.Since, Until: e.Until, Commit: e.Commit,
		Builder: e.Builder, Content: e.Content, Manifest: e.Manifest, PromotedFrom: e.PromotedFrom, RolledBack: true,
	}
}

// Name is "build N" or "promotion N", for messages.
func (e Earlier) Name() string {
	if e.PromotedFrom != "" {
		return fmt.Sprint("promotion ", e.Since)
	}
	return fmt.Sprint("build ", e.Since)
}

func (r *Record) keepForRollback(retired Published) {
	if retired.Since == 0 || r.Lost { // no build of ours gave it, or it is gone
		return
	}
	r.forget(retired.Archive)
	r.Earlier = append(r.Earlier, retired.asEarlier())
	r.Earlier = r.Earlier[max(0, len(r.Earlier)-earlierKept):]
}

func (r *Record) forget(archive fissionv1.Archive) {
	r.Earlier = slices.DeleteFunc(r.Earlier, func(e Earlier) bool { return SameArchive(e.Archive, archive) })
}

// ArchiveOf finds a kept archive by the first or the last build that gave it. A build in between may have failed, or given another.
func (r *Record) ArchiveOf(number int64) (kept Earlier, found bool) {
	for _, kept := range slices.Backward(r.Kept()) {
		if number > 0 && (number == kept.Since || number == kept.Until) {
			return kept, true
		}
	}
	return Earlier{}, false
}

// Kept lists the archives that a rollback can serve, in the order in which they last served.
func (r *Record) Kept() []Earlier {
	current := r.Current()
	if current == nil || current.Since == 0 {
		return r.Earlier
	}
	return append(slices.Clone(r.Earlier), current.asEarlier())
}

// FindPrevious returns the target of a rollback that names no build: the last earlier archive that has other bytes and is not rejected.
// A second rollback goes further back, and not to what the first has replaced. skipped lists the rejected archives after the target.
func (r *Record) FindPrevious(isRejected func(fissionv1.Archive) bool) (target Earlier, skipped []Earlier, found bool) {
	current := r.Current()
	for _, candidate := range slices.Backward(r.Earlier) {
		switch {
		case current != nil && archiveIdentity(candidate.Archive) == archiveIdentity(current.Archive):
		case current != nil && current.RolledBack && candidate.Since >= current.Since:
		case isRejected != nil && isRejected(candidate.Archive):
			skipped = append(skipped, candidate)
		default:
			return candidate, skipped, true
		}
	}
	return Earlier{}, skipped, false
}

// IsRolledBack reports whether the current archive is the target of a user's rollback.
func (r *Record) IsRolledBack() bool { return r.Current() != nil && r.Current().RolledBack }

// ServingCommit is the commit that the last good archive was built from, or empty.
func (r *Record) ServingCommit() string {
	if r.Current() == nil {
		return ""
	}
	return CommitIn(r.Current().Commit)
}

// CommitIn takes the digits from URL@COMMIT.
func CommitIn(origin string) string { return origin[strings.LastIndex(origin, "@")+1:] }

func ofCommit(commit string) string {
	if commit == "" {
		return ""
	}
	return fmt.Sprintf(", of commit %.12s", commit)
}

// noticeRollback comes after the other requests, so that it wins over one that arrives with it.
func (p *pass) noticeRollback() {
	r := &p.Record
	token := r.RollbackToken
	if !consume(&r.RollbackToken, p.Options.Rollback) {
		return
	}
	target, rejection := p.findRollbackTarget()
	if !rejection.IsZero() {
		p.notRolledBack = rejection
		return
	}
	switch presence, err := p.find(target.Archive); {
	case err != nil:
		r.RollbackToken, p.RequeueAfter = token, askStorageAgainAfter
		return
	case presence != Present:
		r.forget(target.Archive)
		p.notRolledBack = cause.New(v1alpha1.RollbackRefusedReason,
			"Storage no longer has the archive of %s, so nothing was changed.", target.Name())
		return
	}
	r.forget(target.Archive)
	if r.Given == "" {
		p.rollBackBuilt(target)
	} else {
		p.rollBackPromoted(target)
	}
	p.notRolledBack, p.held, p.omitted, p.setBack = cause.Cause{}, cause.Cause{}, "", false
}

// findRollbackTarget returns the archive that the rollback annotation requests, or the reason why there is none.
func (p *pass) findRollbackTarget() (Earlier, cause.Cause) {
	r := &p.Record
	if r.Given != "" && (r.Promoted == nil || r.Phase != Supplied) {
		return Earlier{}, cause.New(v1alpha1.RollbackRefusedReason,
			"The archive was supplied, and not built here. Supply or promote the earlier one again.")
	}
	var skipped []Earlier
	target, found := r.ArchiveOf(p.Options.RollbackTo)
	if p.Options.RollbackTo == 0 {
		target, skipped, found = r.FindPrevious(p.IsRejected)
	}
	if !found {
		return Earlier{}, cause.New(v1alpha1.RollbackRefusedReason, "%s", r.explainMissingTarget(p.Options.RollbackTo, skipped))
	}
	return target, cause.Cause{}
}

func (p *pass) rollBackBuilt(target Earlier) {
	r := &p.Record
	p.dropRequest()
	returned, stampID := p.Package.Generation, ""
	if r.Published != nil && SameArchive(r.Published.Archive, target.Archive) {
		returned, stampID = r.Published.Returned, r.Published.StampID
	} else {
		r.retirePublished()
	}
	r.Lost, r.Outdated = false, false
	r.Published = target.asRolledBack()
	r.Published.Returned, r.Published.StampID, r.Published.RolledBackSource = returned, stampID, digestSource(p.Package)
	r.Serving, r.Pending, r.ExpectsPending = r.Phase != Succeeded, false, false
}

// ignoreRelocatedSource keeps a rollback when the same source gets another URL, as when a GitSource replaces a lost upload.
func (p *pass) ignoreRelocatedSource() {
	r := &p.Record
	if r.Published != nil && r.Published.RolledBack && r.Published.RolledBackSource == digestSource(p.Package) {
		r.Key.Source = p.key.Source
	}
}

// dropRequest ends any request whose result would undo a rollback.
func (p *pass) dropRequest() {
	r, why := &p.Record, cause.New(v1alpha1.CancelledReason, "The build was cancelled by a rollback.")
	p.stopRun(v1alpha1.ResultCancelled, why)
	switch {
	case r.IsUpdate() || r.Phase == Failed && p.Cause == lostRollback: // the inputs were built before, so no failure remains
		r.Phase, r.NotBefore, r.SourceFault = Succeeded, time.Time{}, false
	case r.active() || r.Phase == Refused:
		p.fail(why, "")
	}
	if r.Trigger == v1alpha1.TriggerBuilder { // with Serving it would count as an update, and its failure against the builder
		r.Trigger, r.UpdatedFor = "", ""
	}
}

var lostRollback = cause.New(v1alpha1.ArchiveLostReason,
	"Storage has lost the archive of the rollback. Roll back to another, or request a rebuild.")

// explainMissingTarget says why there is no archive for a rollback to number, which is 0 for the previous archive.
func (r *Record) explainMissingTarget(number int64, skipped []Earlier) string {
	var numbers []string
	for _, earlier := range r.Earlier {
		numbers = append(numbers, strconv.FormatInt(earlier.Since, 10))
	}
	problem := "No archive from before the current one is kept"
	switch {
	case number > 0:
		problem = fmt.Sprintf("No archive of build %d is kept", number)
	case len(skipped) > 0:
		problem = "Every earlier archive has failed in a workload or was undone there"
	}
	return fmt.Sprintf("%s, so nothing was changed. Other builds that a rollback can name: %s.",
		problem, cmp.Or(strings.Join(numbers, ", "), "none"))
}

func (r *Record) rollbackCause() cause.Cause {
	current := r.Current()
	target := "the archive of " + current.asEarlier().Name()
	if current.Restored {
		target = "the archive that was restored"
	}
	end := "the source changes or a rebuild of this Package is requested"
	if r.Published == nil {
		end = "the next promotion"
	}
	return cause.New(v1alpha1.EarlierArchiveReason, "Rolled back to %s%s. That holds until %s.", target, ofCommit(r.ServingCommit()), end)
}

func (d *Decision) rolledBack() *metav1.Condition {
	switch {
	case !d.notRolledBack.IsZero():
		return new(d.notRolledBack.Condition(v1alpha1.RolledBackCondition, cause.Status(d.Record.IsRolledBack())))
	case d.Record.IsRolledBack():
		return new(d.Record.rollbackCause().Condition(v1alpha1.RolledBackCondition, metav1.ConditionTrue))
	}
	return nil
}
