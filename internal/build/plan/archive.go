package plan

import (
	"time"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// Presence is what storage says of an archive.
type Presence int

// The answers.
const (
	// Present is also the answer for a web address, or an image outside the Package's own repository. Neither is checked.
	Present Presence = iota
	// Missing includes an archive of another namespace.
	Missing
	// Elsewhere is an archive in a storage service that this cluster does not know.
	Elsewhere
)

var (
	lostBuilt = cause.New(v1alpha1.ArchiveLostReason,
		"Storage does not have the last good archive for this namespace, so functions cannot start. See the Build condition.")
	lostSupplied = cause.New(v1alpha1.ArchiveLostReason,
		"Storage does not have the supplied archive for this namespace, so functions cannot start. Upload it again, or restore the storage. "+
			"An archive of another namespace is copied with kubectl buildermgr promote.")
)

// lastGoodArchive is the one that was published, or else the given one while spec.deployment still names it.
func (p *pass) lastGoodArchive() (archive fissionv1.Archive, exists bool) {
	if p.Record.Published != nil {
		return p.Record.Published.Archive, true
	}
	deployment := p.Package.Spec.Deployment
	return deployment, p.Record.Given != "" && p.Record.Given == LocationOf(deployment)
}

// checkArchive notices that the last good archive has gone, or is back. If storage does not answer, nothing changes.
func (p *pass) checkArchive() {
	r := &p.Record
	archive, exists := p.lastGoodArchive()
	if !exists || r.Undecided || p.Ended != nil && p.Ended.Result == v1alpha1.ResultSucceeded {
		return
	}
	presence, err := p.find(archive)
	fromAnotherCluster := presence == Elsewhere && r.Published != nil && (r.Published.Restored || p.statusIsRestored())
	switch {
	case err != nil:
	case !r.Lost && (presence == Missing || fromAnotherCluster):
		p.lose()
	case r.Lost && presence == Present:
		p.regain()
	}
}

// lose stops serving, and builds again unless a build is coming anyway or the present inputs are known to fail.
func (p *pass) lose() {
	r := &p.Record
	again := r.Phase == Succeeded || r.IsUpdate() || r.Phase == Failed && r.Serving && p.publishedIsOfKey()
	r.Lost, r.Serving = true, false
	if r.IsRolledBack() && r.Phase == Succeeded { // a build would bring back what was rolled back
		p.fail(lostRollback, "")
	} else if again {
		p.request(v1alpha1.TriggerArchiveLost)
	}
}

// regain serves an archive that is back, as when the volume is restored after the Packages.
func (p *pass) regain() {
	r := &p.Record
	r.Lost = false
	needlessRepair := r.Priority() == build.ForRepair && r.Phase != Running && p.publishedIsOfKey()
	switch {
	case r.Phase == Supplied:
	case needlessRepair && r.Published.Restored:
		p.request(v1alpha1.TriggerRestored)
		r.Serving = true
	case needlessRepair || r.Phase == Failed && p.Cause == lostRollback:
		r.Phase, r.NotBefore = Succeeded, time.Time{}
		p.Log = new("Storage has the archive again.\n")
	default:
		r.Serving = p.mayServe()
	}
}

func (p *pass) publishedIsOfKey() bool {
	if p.Record.Published == nil {
		return false
	}
	trigger, _ := p.Record.Key.changeFrom(p.Record.Published.Key)
	return trigger == ""
}

// guardArchive keeps "succeeded" and "none" true: spec.deployment must be the last good archive.
func (p *pass) guardArchive() {
	r := &p.Record
	halfPublished := r.Phase == Running && p.DeploymentIsOurs
	if _, exists := p.lastGoodArchive(); !exists && !halfPublished {
		r.Serving, r.Lost = false, false
	}
	if r.BuildStatus() != fissionv1.BuildStatusSucceeded {
		return
	}
	if r.Phase == Succeeded {
		p.Cause = builtCause
	}
	if p.Deployment != nil || halfPublished || SameArchive(p.Package.Spec.Deployment, r.Published.Archive) {
		return
	}
	settled := p.Cause
	switch stored, known := p.checkStored(r.Published.Archive); {
	case !known && r.Phase != Succeeded:
		p.Cause = settled // the reason for a failure is kept nowhere else
	case !known:
	case stored:
		if p.Deployment = &r.Published.Archive; p.setBack {
			p.notRolledBack = cause.New(v1alpha1.DeploymentRevertedReason,
				"spec.deployment was set to an earlier archive, and has been put back. "+
					"To serve an earlier one, use kubectl buildermgr rollback %s, or the annotation %s.", p.Package.Name, v1alpha1.RollbackAnnotation)
		}
	default:
		p.lose()
	}
}

// askStorageAgainAfter is the pause before a question that storage did not answer is repeated.
const askStorageAgainAfter = 5 * time.Second

// checkStored asks storage. When that gives no answer, it says so and arranges another pass.
func (p *pass) checkStored(archive fissionv1.Archive) (stored, known bool) {
	presence, err := p.find(archive)
	if err != nil {
		p.Cause = cause.New(v1alpha1.StorageUnavailableReason, "spec.deployment is set as soon as storage confirms the archive: %v", err)
		p.RequeueAfter = askStorageAgainAfter
	}
	return presence != Missing, err == nil
}

// SameArchive compares the location and the checksum.
func SameArchive(a, b fissionv1.Archive) bool {
	return LocationOf(a) == LocationOf(b) && a.Checksum.Sum == b.Checksum.Sum
}
