package update

import (
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/release"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// recordVersion is the format of the JSON in the UpdateRecord condition. Add fields, and never rename or reinterpret one.
const recordVersion = 1

// Record is all that the operator remembers of a function.
type Record struct {
	Version int `json:"v"`
	// These are the fields of the spec that each `func deploy` erases. GitHost is the one that GitSecret was named for.
	AutoUpdate     Remembered `json:"autoUpdate,omitzero"`
	GitSecret      Remembered `json:"gitSecret,omitzero"`
	RegistrySecret Remembered `json:"registrySecret,omitzero"`
	GitHost        string     `json:"gitHost,omitempty"`

	// LastDeployed is the value of func's annotation that was last acted on, and the tokens are digests of ours.
	LastDeployed string `json:"lastDeployed,omitempty"`
	RebuildToken string `json:"rebuildToken,omitempty"`
	CancelToken  string `json:"cancelToken,omitempty"`
	// Requested says that a user's request for a rebuild has had no result yet.
	Requested bool `json:"requested,omitempty"`

	// Followed is the Content of the last tip that needs no build. TipStands makes the next one such, after a deployment by func.
	Followed  string `json:"followed,omitempty"`
	TipStands bool   `json:"tipStands,omitempty"`
	// Rollout is the state of the workload, from the first update until func deploys again. Releases has the parts of its images.
	Rollout    *release.Rollout   `json:"release,omitempty"`
	Releases   []release.Parts    `json:"releases,omitempty"`
	Rejections release.Rejections `json:"rejections,omitempty"`
	// LegacyRejected is read from a record of 0.2.0, and never written.
	LegacyRejected string `json:"rejected,omitempty"`
	// Runs counts the builds.
	Runs   int64   `json:"runs,omitempty"`
	Update *Update `json:"update,omitempty"`
}

// Remembered is a field of the spec.
type Remembered struct {
	Value string `json:"value,omitempty"`
	// Erased says that func has removed it, and not a user.
	Erased bool `json:"erased,omitempty"`
}

// Phase is where an Update stands.
type Phase string

// The phases.
const (
	Queued     Phase = "Queued"
	Building   Phase = "Building"
	RollingOut Phase = "RollingOut"
	Succeeded  Phase = "Succeeded"
	Failed     Phase = "Failed"
	Cancelled  Phase = "Cancelled"
)

// Trigger is why an Update was begun.
type Trigger string

// The triggers.
const (
	ForMiddleware Trigger = "Middleware"
	ForCommit     Trigger = "Commit"
	ForRequest    Trigger = "Request"
)

// Update is the latest rebuild and its rollout.
type Update struct {
	Phase   Phase   `json:"phase"`
	Trigger Trigger `json:"trigger"`
	// Key identifies what was tried. The same is never tried again unasked.
	Key    string         `json:"key"`
	Recipe knative.Recipe `json:"recipe"`
	// Replaces is the version of the middleware before, and Content that of the tip if the tip is built.
	Replaces string `json:"replaces,omitempty"`
	Content  string `json:"content,omitempty"`
	Reason   string `json:"reason"`
	Message  string `json:"message"`

	Retries   int       `json:"retries,omitempty"`
	Requested time.Time `json:"requested"`
	NotBefore time.Time `json:"notBefore,omitzero"`
	Started   time.Time `json:"started,omitzero"`
	// Pod is set while Building.
	Pod build.Pod `json:"pod,omitzero"`
	// Image is set once its rollout has started. IsCancelled is true if a user has stopped that rollout.
	Image       string `json:"image,omitempty"`
	IsCancelled bool   `json:"cancelled,omitempty"`
	// Remark says what went wrong beside the image, such as a registry that takes no provenance.
	Remark string `json:"remark,omitempty"`
	// LegacyRollout is read from a record of 0.2.0, and never written.
	LegacyRollout *release.Rollout `json:"rollout,omitempty"`
}

// RecordOf gives the stored record, or a new one.
func RecordOf(fn *functionsv1.Function) (record Record) {
	stored := meta.FindStatusCondition(fn.Status.Conditions, functionsv1.RecordCondition)
	if stored == nil || json.Unmarshal([]byte(stored.Message), &record) != nil || record.Version != recordVersion {
		backup := release.DecodeBackup(fn.Annotations[v1alpha1.RejectionsAnnotation])
		return Record{Version: recordVersion, Rejections: backup.Rejections, RebuildToken: backup.RebuildToken}
	}
	record.migrate(fn.Name)
	if record.Update.Is(RollingOut) && record.Rollout == nil {
		record.Update = nil
	}
	return record
}

// Is takes nil too.
func (u *Update) Is(phases ...Phase) bool { return u != nil && slices.Contains(phases, u.Phase) }

// IsActive reports whether the Update has yet to end.
func (u *Update) IsActive() bool { return u.Is(Queued, Building, RollingOut) }

// IsStabilizing reports whether the workload's pods are ready on a new image that has yet to prove healthy.
func (r *Record) IsStabilizing() bool {
	return r.Rollout != nil && r.Rollout.Phase == release.Stabilizing
}

// Priority is that of the build.
func (u *Update) Priority() build.Priority {
	if u.Trigger == ForMiddleware {
		return build.ForUpdate
	}
	return build.ForUser
}

// BuildID names the latest run to the agent.
func (r *Record) BuildID(fn types.UID) string {
	if r.Update == nil {
		return ""
	}
	return "f" + digest.Of(string(fn), r.Update.Key, strconv.FormatInt(r.Runs, 10), strconv.FormatInt(r.Update.Started.UnixMilli(), 10))
}

// Trial says how the function has fared with a runtime's version, if it has tried one. Only a stable release is proof.
func (r *Record) Trial() (of string, result build.TrialResult) {
	u := r.Update
	switch {
	case u.Is(Succeeded) && r.Rollout != nil && r.Rollout.Phase == release.Stable && r.Rollout.To == u.Image:
		result = build.TrialPassed
	case (u.Is(Building, RollingOut) || u.Is(Succeeded) && r.IsStabilizing()) && u.Trigger == ForMiddleware:
		result = build.TrialRunning
	case u.Is(Failed) && u.Trigger == ForMiddleware:
		result = build.TrialFailed
	default:
		return "", ""
	}
	return u.Subject(), result
}

// Subject is what the Update is a trial of.
func (u *Update) Subject() string { return u.Recipe.Runtime + "/" + u.Recipe.Middleware }

// Answers reports whether the status is about the function as it is now.
func Answers(fn *functionsv1.Function) bool {
	record, o := RecordOf(fn), options.OfFunction(fn.Annotations)
	ready := meta.FindStatusCondition(fn.Status.Conditions, functionsv1.ReadyCondition)
	return ready != nil && ready.ObservedGeneration == fn.Generation && record.RebuildToken == tokenOf(o.Rebuild) &&
		record.CancelToken == tokenOf(o.Cancel) && fn.Annotations[functionsv1.LastDeployedAnnotation] == ""
}

func tokenOf(value string) string {
	if value == "" {
		return ""
	}
	return digest.Of(value)
}
