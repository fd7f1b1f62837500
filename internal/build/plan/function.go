package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// editQuiet keeps us off a Function after its Package was edited: Fission's CLI
// updates the Function next, and does not retry on a conflict.
const editQuiet = 2 * time.Second

// The message of PackageReady ends with the archive that the Function was last stamped for.
var (
	stampedFor = regexp.MustCompile(`\[archive ([0-9a-f]+(?:/[0-9]+)*)\]$`)
	sha256Hex  = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// FunctionDecision is what a Function needs. The caller writes Stamp if it is set, and then the conditions.
type FunctionDecision struct {
	Stamp        string
	RequeueAfter time.Duration

	status metav1.ConditionStatus
	cause  cause.Cause
}

// DecideFunction carries a Package's outcome over to a Function that references it. pkg is nil if it does not exist.
func DecideFunction(fn *fissionv1.Function, pkg *fissionv1.Package, now time.Time) FunctionDecision {
	stamped := stampedArchive(fn)
	if pkg == nil {
		if stamped == "" {
			return FunctionDecision{}
		}
		return outcomeFor(false, cause.New(v1alpha1.PackageNotFoundReason, "Package %q does not exist.", fn.Spec.Package.Ref.Name), stamped)
	}
	record, settled := settledRecord(pkg)
	if !settled {
		return FunctionDecision{}
	}
	if quiet := record.Requested.Add(editQuiet).Sub(now); quiet > 0 && record.followsEdit() {
		return FunctionDecision{RequeueAfter: min(quiet, editQuiet)}
	}
	if record.BuildStatus() == fissionv1.BuildStatusFailed {
		why := meta.FindStatusCondition(pkg.Status.Conditions, fissionv1.BuildSucceededCondition).Message
		return outcomeFor(false, cause.New(fissionv1.PackageBuildFailedReason, "Package %q failed to build: %s", pkg.Name, why), stamped)
	}

	if record.Lost {
		return outcomeFor(false, cause.New(v1alpha1.ArchiveLostReason, "Storage does not have the archive of Package %q.", pkg.Name), stamped)
	}

	archive := record.getStampID(pkg.Spec.Deployment)
	decision := outcomeFor(true, cause.New(fissionv1.PackageReadyReason, "Package %q is ready.", pkg.Name), archive)
	if archive != stamped && fn.Spec.Package.Ref.Stamp != pkg.ResourceVersion && mayRunOlderCode(fn, record, stamped, archive) {
		decision.Stamp = pkg.ResourceVersion
	}
	return decision
}

// getStampID identifies the current archive, which is deployment. Functions are stamped again when the result changes.
func (r *Record) getStampID(deployment fissionv1.Archive) string {
	id, published := archiveIdentity(deployment), r.Published
	switch {
	case published == nil && r.GivenSince > 0:
		return fmt.Sprintf("%s/%d", id, r.GivenSince)
	case published == nil:
		return id
	case published.StampID != "":
		return published.StampID
	case published.Since > 0 && published.Returned > 0:
		return fmt.Sprintf("%s/%d/%d", id, published.Since, published.Returned)
	case published.Since > 0:
		return fmt.Sprintf("%s/%d", id, published.Since)
	}
	return id
}

func (r *Record) followsEdit() bool {
	return r.Trigger != v1alpha1.TriggerCreated && r.Trigger != v1alpha1.TriggerCommit && r.Trigger != v1alpha1.TriggerBuilder &&
		r.Priority() == build.ForUser
}

// settledRecord gives the record once the Package's reconciler has nothing more to say about this spec.
func settledRecord(pkg *fissionv1.Package) (Record, bool) {
	record, current := RecordOf(pkg)
	if !current || pkg.Status.BuildStatus != record.BuildStatus() ||
		meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.RecordCondition).ObservedGeneration != pkg.Generation {
		return record, false
	}
	if record.BuildStatus() == fissionv1.BuildStatusSucceeded {
		return record, SameArchive(pkg.Spec.Deployment, record.Published.Archive)
	}
	return record, !record.active()
}

func mayRunOlderCode(fn *fissionv1.Function, record Record, stamped, archive string) bool {
	knownToDiffer := stamped != "" && !strings.HasPrefix(stamped, archive)
	if record.Published == nil {
		return (knownToDiffer || record.GivenSince > 0) && fn.Annotations[fissionv1.DisableAutoFollowAnnotation] != "true"
	}
	return knownToDiffer || record.Published.Since > 0
}

func archiveIdentity(archive fissionv1.Archive) string {
	if archive.OCI != nil && archive.OCI.Digest != "" {
		archive.OCI = &fissionv1.OCIArchive{Digest: archive.OCI.Digest, SubPath: archive.OCI.SubPath} // under any name
	}
	return cmp.Or(sha256Hex.FindString(archive.Checksum.Sum), LocationOf(archive))
}

func stampedArchive(fn *fissionv1.Function) string {
	if condition := meta.FindStatusCondition(fn.Status.Conditions, fissionv1.PackageReadyCondition); condition != nil {
		if match := stampedFor.FindStringSubmatch(condition.Message); match != nil {
			return match[1]
		}
	}
	return ""
}

func outcomeFor(ready bool, why cause.Cause, archive string) FunctionDecision {
	if archive != "" {
		why.Message += " [archive " + archive + "]"
	}
	return FunctionDecision{status: cause.Status(ready), cause: why}
}

// Conditions gives the Function's conditions after the decision, and says whether
// they need a write. fn is the Function as it stands after any stamp.
func (d *FunctionDecision) Conditions(fn *fissionv1.Function, now time.Time) (conditions []metav1.Condition, changed bool) {
	if d.cause.IsZero() {
		return nil, false
	}
	conditions = slices.Clone(fn.Status.Conditions)
	before := meta.FindStatusCondition(fn.Status.Conditions, fissionv1.PackageReadyCondition)
	ready := d.cause.Condition(fissionv1.ReadyCondition, d.status)
	// Fission's executor writes Ready too. Its word stands until the Package's state changes.
	if theirs := meta.FindStatusCondition(fn.Status.Conditions, fissionv1.ReadyCondition); theirs != nil && !isOurReason(theirs.Reason) {
		if theirs.Status == d.status || before != nil && before.Status == d.status && before.Message == d.cause.Message {
			ready = *theirs
		}
	}
	changed = cause.SetCondition(&conditions, fissionv1.PackageReadyCondition,
		new(d.cause.Condition(fissionv1.PackageReadyCondition, d.status)), fn.Generation, now)
	if changed || isOurReason(ready.Reason) {
		changed = cause.SetCondition(&conditions, fissionv1.ReadyCondition, &ready, fn.Generation, now) || changed
	}
	return conditions, changed
}

func isOurReason(reason string) bool {
	return slices.Contains([]string{
		fissionv1.PackageReadyReason, fissionv1.PackageBuildFailedReason, v1alpha1.PackageNotFoundReason, v1alpha1.ArchiveLostReason,
	}, reason)
}
