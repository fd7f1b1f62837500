package plan

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// Packer says what made an archive, as far as its first bytes tell.
type Packer int

// The answers.
const (
	// NoPacker is for an archive that no storage of this cluster has.
	NoPacker Packer = iota
	OurAgent
	OtherPacker
)

var (
	// snapshotName is that of the copy which Fission makes for a FunctionVersion. A restore strips its owner, and keeps its name.
	snapshotName = regexp.MustCompile(`-v[0-9]+-pkg$`)
	// pushedImage is how an archive is named in a registry: PREFIX/NAMESPACE/PACKAGE:START-OF-DIGEST.
	pushedImage = regexp.MustCompile(`/([^/]+)/([^/]+):([0-9a-f]{12})$`)
)

// decideOrigin looks at a Package that has a source and a deployment, and no status. Either its user supplied
// that deployment, or we built it and the Package has come from a backup. The spec is the same in both cases.
func (p *pass) decideOrigin() {
	r := &p.Record
	ours, obstacle := p.isOurArchive()
	switch r.Undecided = !obstacle.IsZero(); {
	case r.Undecided:
		p.Cause = obstacle
	case ours:
		p.restore()
	default:
		p.explainSupplied()
	}
	p.CheckArchive = true
}

func (p *pass) isOurArchive() (ours bool, obstacle cause.Cause) {
	const question = "Whether spec.deployment was supplied or comes from a backup is decided"
	deployment := p.Package.Spec.Deployment
	switch {
	case p.Package.Spec.Source.IsEmpty() || !fitsRecord(deployment):
		return false, obstacle
	case p.DeploymentIsOurs:
		return true, obstacle
	case snapshotName.MatchString(p.Package.Name):
		return false, obstacle
	case p.Origin == nil:
		p.ask(Question{Origin: true})
		return false, obstacle
	case slices.ContainsFunc(p.Origin.Sharers, p.isBuiltFromOtherSource):
		return false, obstacle
	case deployment.OCI != nil:
		return homeOf(p.Package) != "", obstacle
	case !storage.IsArchiveURL(deployment.URL) || !sha256Hex.MatchString(deployment.Checksum.Sum):
		return false, obstacle
	}
	switch {
	case p.Origin.Err != nil:
		p.RequeueAfter = askStorageAgainAfter
		return false, cause.New(v1alpha1.StorageNotReadyReason, "%s once storage answers; see BuilderManager %q.", question,
			v1alpha1.BuilderManagerName)
	case p.Origin.Packer != OtherPacker: // one that is gone serves nobody, so nothing is lost by building
		return true, obstacle
	case homeOf(p.Package) == "": // uploaded with the key of all namespaces, as by Fission's CLI
		return false, obstacle
	case p.Environment == nil:
		return false, cause.New(v1alpha1.EnvironmentNotFoundReason, "%s once Environment %q exists.", question, p.Package.Spec.Environment.Name)
	}
	return p.Environment.Spec.KeepArchive, obstacle // then the command packs the archive, not our agent
}

// isBuiltFromOtherSource shows that a user has borrowed another Package's archive.
func (p *pass) isBuiltFromOtherSource(other Record) bool {
	return other.Published != nil && !other.Published.Adopted && other.Published.Key.Source != p.key.Source
}

// restore serves the archive, and builds again, because nothing says which inputs it was built from.
//
// A rollback holds across the restore. If the rollback annotation names this archive, nothing is built. If the annotation
// proves nothing, the rebuild decides: confirmRestoredRollback discards its result unless that has the same files.
func (p *pass) restore() {
	r := &p.Record
	r.Published, r.Given = &Published{Archive: p.Package.Spec.Deployment, Key: p.key, Adopted: true, Restored: true}, ""
	r.Published.RolledBack = p.mayBeRolledBack()
	if r.Published.RolledBack && p.isRollbackTarget(r.Published.Archive) {
		r.Phase, r.Key = Succeeded, p.key
	} else {
		p.request(v1alpha1.TriggerRestored)
		r.Serving, r.Forced = true, p.Options.Rebuild != "" // nothing says that this value has been acted on
	}
	if r.Published.RolledBack { // a restored GitSource may upload the same source again
		r.Published.RolledBackSource = digestSource(p.Package)
	}
}

// isVerifyingRollback reports whether the request is the rebuild of a restored Package that may have been rolled back.
func (r *Record) isVerifyingRollback() bool {
	isRepair := r.Priority() == build.ForRepair || r.Inherited
	return isRepair && r.Published != nil && r.Published.Restored && r.Published.RolledBack
}

// confirmRestoredRollback ends a rebuild whose files differ from the restored archive's, and does not publish its result.
func (p *pass) confirmRestoredRollback(log string) {
	r := &p.Record
	p.stopRun(v1alpha1.ResultCancelled, cause.New(v1alpha1.CancelledReason, "The result was discarded, because the Package is rolled back."))
	if r.Lost {
		p.fail(lostRollback, log)
		return
	}
	r.Phase, r.Serving, r.Ended, r.Published.RolledBackSource = Succeeded, false, p.Now, digestSource(p.Package)
}

// homeOf is the namespace for which the Package's deployment was stored or pushed, or empty if its name does not tell.
func homeOf(pkg *fissionv1.Package) string {
	image := pkg.Spec.Deployment.OCI
	if image == nil {
		id, _ := storage.ReferencedID(pkg.Spec.Deployment.URL)
		return storage.NamespaceOf(id)
	}
	name := pushedImage.FindStringSubmatch(image.Image)
	if name == nil || name[2] != pkg.Name || !strings.HasPrefix(image.Digest, "sha256:"+name[3]) {
		return ""
	}
	return name[1]
}

// WasMoved reports whether the Package was restored into another namespace, and still names the Environment of its old one.
// Backup tools do not know that spec.environment.namespace has to follow.
func WasMoved(pkg *fissionv1.Package) bool {
	return IsCrossNamespace(pkg) && !pkg.Spec.Source.IsEmpty() && homeOf(pkg) == pkg.Spec.Environment.Namespace
}

// statusIsBehind reports whether the spec has changed since the record was written.
func (p *pass) statusIsBehind() bool {
	stored := meta.FindStatusCondition(p.Package.Status.Conditions, v1alpha1.RecordCondition)
	return stored != nil && stored.ObservedGeneration != p.Package.Generation
}

// servesForeignArchive shows a status from another namespace, even if its generation and its time look right.
func (p *pass) servesForeignArchive() bool {
	if p.Record.Published == nil || p.Record.Lost {
		return false
	}
	id, _ := storage.ReferencedID(p.Record.Published.Archive.URL)
	return !storage.MayRead(p.Package.Namespace, id)
}

// statusIsRestored reports whether the status was written for an earlier Package of this name.
func (p *pass) statusIsRestored() bool {
	stored, written := meta.FindStatusCondition(p.Package.Status.Conditions, v1alpha1.RecordCondition), p.Package.Status.LastUpdateTimestamp
	return stored != nil && stored.ObservedGeneration > p.Package.Generation || written != nil && written.Before(&p.Package.CreationTimestamp)
}
