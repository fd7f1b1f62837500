package plan

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/digest"
)

// recordVersion is the format of the JSON in the BuildRecord condition. Stored
// records outlive releases: add fields, and never rename or reinterpret one.
const recordVersion = 1

// Phase is where the last accepted request stands.
type Phase string

// The phases.
const (
	Queued    Phase = "Queued"
	Running   Phase = "Running"
	Succeeded Phase = "Succeeded"
	Failed    Phase = "Failed"
	// Refused is a request that cannot be built as written. It is looked at again on every change.
	Refused Phase = "Refused"
	// Supplied is a Package whose deployment archive came from its user.
	Supplied Phase = "Supplied"
)

// Record is all that the operator remembers of a Package.
type Record struct {
	Version int              `json:"v"`
	Phase   Phase            `json:"phase"`
	Key     Key              `json:"key"`
	Trigger v1alpha1.Trigger `json:"trigger,omitempty"`
	// Attempt counts every run of the Package and every promotion into it,
	// and Retries the runs of this request that the platform spoiled.
	Attempt int64 `json:"attempt,omitempty"`
	Retries int   `json:"retries,omitempty"`
	// Forced runs the command even if the source's content is unchanged.
	Forced bool `json:"forced,omitempty"`
	// Serving keeps the last good archive in use whatever becomes of the request.
	// The status stays "succeeded" for one that was published, and "none" for one that was given.
	Serving bool `json:"serving,omitempty"`
	// Pending marks a request by a status write. Its caller reads buildstatus, which must therefore show the run.
	Pending bool `json:"pending,omitempty"`
	// Inherited marks a request that comes only from a change to the Environment.
	Inherited bool `json:"inherited,omitempty"`
	// EnvironmentWide marks a request that comes only from a rebuild of all the Environment's Packages.
	EnvironmentWide bool `json:"environmentWide,omitempty"`
	// SourceFault marks an update that failed for its source, and so says nothing about the builder.
	SourceFault bool `json:"sourceFault,omitempty"`
	// ExpectsPending marks an edit that Fission's CLI may still follow with a write of "pending".
	ExpectsPending bool `json:"expectsPending,omitempty"`

	Requested time.Time `json:"requested,omitzero"`
	NotBefore time.Time `json:"notBefore,omitzero"`
	Started   time.Time `json:"started,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`
	// Pod is set while Running, and so is Run, the name by which that pod's agent knows the run.
	Pod build.Pod `json:"pod,omitzero"`
	Run string    `json:"run,omitempty"`

	Published *Published `json:"published,omitempty"`
	// Lost says that storage does not have the last good archive, published or given, for this namespace.
	Lost bool `json:"lost,omitempty"`
	// Outdated says that the builder has changed since Published was built. It stands while the builder is unknown.
	Outdated bool `json:"outdated,omitempty"`
	// UpdatedFor is the ID of the builder that the last automatic rebuild was for. Each gets one.
	UpdatedFor string `json:"updatedFor,omitempty"`
	// Former holds the locations of the archives published before, newest last.
	Former []string `json:"former,omitempty"`
	// Earlier holds the last of those that a rollback can serve, newest last.
	Earlier []Earlier `json:"earlier,omitempty"`
	// Given is the location of a deployment archive that is not ours and has been accounted for.
	Given string `json:"given,omitempty"`
	// GivenSince is the generation at which Given replaced another archive. It does for a supplied archive what Published.Since does.
	GivenSince int64 `json:"givenSince,omitempty"`
	// Promoted describes Given if that archive came by a promotion, or by a rollback to an earlier promotion.
	Promoted *Published `json:"promoted,omitempty"`
	// Undecided says that Given may yet turn out to be an archive of ours, from a backup.
	Undecided bool `json:"undecided,omitempty"`

	// These are digests of the annotation values last acted on.
	RollbackToken  string `json:"rollbackToken,omitempty"`
	RebuildToken   string `json:"rebuildToken,omitempty"`
	CancelToken    string `json:"cancelToken,omitempty"`
	PromotionToken string `json:"promotionToken,omitempty"`
}

// Published is the last good archive.
type Published struct {
	Archive fissionv1.Archive `json:"archive"`
	Key     Key               `json:"key"`
	Builder build.Builder     `json:"builder,omitzero"`
	// Since is the attempt that first gave these bytes. Functions are stamped again when it changes, even for an earlier archive's bytes.
	Since int64 `json:"since,omitempty"`
	// Until is the last attempt that gave them, if that is a later one.
	Until int64 `json:"until,omitempty"`
	// RolledBack marks an earlier archive that serves on request. Only a build that a user asks for replaces it.
	RolledBack bool `json:"rolledBack,omitempty"`
	// RolledBackSource is the digestSource of the Package at the rollback. It is cleared by the next request.
	RolledBackSource string `json:"rolledBackSource,omitempty"`
	// Returned is the generation at which a rollback brought these bytes back. Functions are stamped again when it changes.
	Returned int64 `json:"returned,omitempty"`
	// Content is the digest of the unpacked source.
	Content string `json:"content,omitempty"`
	// Commit is URL@COMMIT, if that source came from Git.
	Commit string `json:"commit,omitempty"`
	// Manifest is nil for an archive that has none.
	Manifest *artifact.Manifest `json:"manifest,omitempty"`
	// PromotedFrom is the value of v1alpha1.PromotedFromAnnotation that came with a promoted archive.
	PromotedFrom string `json:"promotedFrom,omitempty"`
	// Automatic marks an archive that only automatic rebuilds have produced.
	Automatic bool `json:"automatic,omitempty"`
	// StampID, if set, is the stamp of the preceding archive, which has the same files. Functions are then not stamped again.
	StampID string `json:"stampID,omitempty"`
	// Shape is that of the pod which ran the command, and Built the time.
	Shape string    `json:"shape,omitempty"`
	Built time.Time `json:"built,omitzero"`
	// Adopted marks an archive whose inputs we cannot know. Another manager built it, unless it is Restored from a backup.
	Adopted  bool `json:"adopted,omitempty"`
	Restored bool `json:"restored,omitempty"`
}

// RecordOf returns the Package's record. It is not current if another manager
// has written the status since, and then only its counters and history hold.
func RecordOf(pkg *fissionv1.Package) (record Record, current bool) {
	stored := meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.RecordCondition)
	if stored == nil || json.Unmarshal([]byte(stored.Message), &record) != nil || !record.wellFormed() {
		return Record{}, false
	}
	built := meta.FindStatusCondition(pkg.Status.Conditions, fissionv1.BuildSucceededCondition)
	status := pkg.Status.BuildStatus
	return record, built != nil && built.ObservedGeneration == stored.ObservedGeneration &&
		(status == record.BuildStatus() || status == fissionv1.BuildStatusPending)
}

func (r *Record) wellFormed() bool {
	needsArchive := r.Phase == Succeeded || r.Serving && r.Given == ""
	return r.Version == recordVersion && len(r.Former) <= formerKept && len(r.Earlier) <= earlierKept &&
		r.Retries >= 0 && (r.Published != nil || !needsArchive) &&
		slices.Contains([]Phase{Queued, Running, Succeeded, Failed, Refused, Supplied}, r.Phase)
}

// BuildStatus is what Fission is told.
func (r *Record) BuildStatus() fissionv1.BuildStatus {
	switch {
	case r.Phase == Supplied || r.Serving && r.Published == nil:
		return fissionv1.BuildStatusNone
	case r.Phase == Succeeded || r.Serving:
		return fissionv1.BuildStatusSucceeded
	case r.Phase == Queued:
		return fissionv1.BuildStatusPending
	case r.Phase == Running:
		return fissionv1.BuildStatusRunning
	}
	return fissionv1.BuildStatusFailed
}

// BuildID names the latest run. A record of 0.1.0 has no Run, and that release named a Package's first run by its key alone.
func (r *Record) BuildID(pkg types.UID) string {
	if r.Phase == Running && r.Run == "" && r.Trigger == v1alpha1.TriggerCreated && r.Attempt == 1 {
		return "b" + digest.Of(string(pkg), r.Key.Source, r.Key.Command, r.Key.Environment, r.Key.Inherited)
	}
	return cmp.Or(r.Run, r.runName(pkg))
}

// runName includes the start time, which keeps names apart even if the record was wiped.
func (r *Record) runName(pkg types.UID) string {
	return "b" + digest.Of(string(pkg), r.Key.Source, r.Key.Command, r.Key.Environment,
		strconv.FormatInt(r.Attempt, 10), strconv.FormatInt(r.Started.UnixMilli(), 10))
}

// ReusableContent is the source content that the published archive already
// stands for under this run's command and builder, or empty.
func (r *Record) ReusableContent() string {
	if r.Forced || r.Published == nil {
		return ""
	}
	key := r.Published.Key
	key.Source = r.Key.Source
	if key != r.Key || r.Published.Builder.ID() != r.Pod.Builder.ID() {
		return ""
	}
	return r.Published.Content
}

func (r *Record) active() bool { return r.Phase == Queued || r.Phase == Running }

// Priority is that of the latest request.
func (r *Record) Priority() build.Priority {
	switch {
	case r.IsUpdate():
		return build.ForUpdate
	case r.Trigger == v1alpha1.TriggerArchiveLost || r.Trigger == v1alpha1.TriggerRestored:
		return build.ForRepair
	}
	return build.ForUser
}

// isUnasked reports whether the latest request came with no act of the Package's own users.
func (r *Record) isUnasked() bool {
	return r.Priority() != build.ForUser || r.Inherited || r.Trigger == v1alpha1.TriggerCreated
}

// isAutomatic reports whether the latest request is a rebuild that no user requested for this Package in particular.
func (r *Record) isAutomatic() bool {
	return r.Priority() != build.ForUser || r.Inherited || r.EnvironmentWide
}

// Current returns the last good archive, whether it was built or promoted. It is nil for any other supplied archive.
func (r *Record) Current() *Published { return cmp.Or(r.Published, r.Promoted) }

const formerKept = 20

func (r *Record) remember(location string) {
	if location == "" || slices.Contains(r.Former, location) {
		return
	}
	r.Former = append(r.Former, location)
	r.Former = r.Former[max(0, len(r.Former)-formerKept):]
}

func (r *Record) retirePublished() {
	if r.Published != nil {
		r.remember(LocationOf(r.Published.Archive))
		r.keepForRollback(*r.Published)
	}
	r.Published, r.Serving, r.Outdated, r.Lost = nil, false, false, false
}
