package release

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

// The values of Rejection.Part.
const (
	CodePart = "Code"
	BasePart = "Base"
	// BothParts is for a release in which both parts changed, or that had no predecessor to compare with.
	BothParts = "Both"
)

const (
	maxRejections = 10
	// maxCrashOutputs is how many of the newest rejections keep their crash output. A function's record must fit 32 KiB.
	maxCrashOutputs = 2
)

// Parts identifies a release. For a PackageImage the base is an image, and for a Knative function the middleware.
type Parts struct {
	// Image is empty for a release that has not been made yet. Code and Base are empty for an image that is not ours.
	Image string `json:"image"`
	Code  string `json:"code"`
	Base  string `json:"base,omitempty"`
}

// Rejections lists the releases that failed or that a user undid, oldest first.
type Rejections []v1alpha1.Rejection

// NewRejection attributes the failure of a release to the part in which it differs from the baseline.
func NewRejection(failed, baseline Parts, workload *Workload, message string) v1alpha1.Rejection {
	part := BothParts
	switch {
	case failed.Code != baseline.Code && failed.Base == baseline.Base:
		part = CodePart
	case failed.Code == baseline.Code && failed.Base != baseline.Base:
		part = BasePart
	}
	return v1alpha1.Rejection{
		Part: part, Image: failed.Image, Code: failed.Code, Base: failed.Base, Workload: workload.String(),
		Message: fmt.Sprintf("%.600s", message),
	}
}

// NewFailureRejection is NewRejection for a Failure. It names the container that crashed.
func NewFailureRejection(failed, baseline Parts, workload *Workload, failure *Failure) v1alpha1.Rejection {
	rejection := NewRejection(failed, baseline, workload, failure.Message)
	if crash := failure.Crash; crash != nil {
		rejection.Crash = &v1alpha1.Crash{Pod: crash.Pod, Container: crash.Container}
	}
	return rejection
}

// NewManualRejection holds a user's rollback. If the code differs, only the code is held, so that base patches continue.
func NewManualRejection(undone, restored Parts, workload *Workload) v1alpha1.Rejection {
	rejection := NewRejection(undone, restored, workload, "a user put an earlier image back")
	rejection.Manual = true
	if undone.Code != restored.Code {
		rejection.Part = CodePart
	}
	return rejection
}

// Add appends rejection in place of an earlier one of the same image and part, and drops an old one at the limit.
func (r *Rejections) Add(rejection v1alpha1.Rejection) {
	r.Remove(func(other v1alpha1.Rejection) bool {
		return other.Image == rejection.Image && other.Part == rejection.Part
	})
	if rejection.Part != BasePart && !rejection.Manual && !r.hasFailedBase(rejection.Base) {
		r.attributeToBoth(Parts{Code: rejection.Code, Base: rejection.Base})
	}
	all := append(*r, rejection)
	if len(all) > maxRejections {
		// A series of bad bases must not displace the rejection of the current code, nor the other way around.
		oldest := slices.IndexFunc(all[:maxRejections], func(other v1alpha1.Rejection) bool { return other.Part == rejection.Part })
		all = slices.Delete(all, max(oldest, 0), max(oldest, 0)+1)
	}
	for i := range all[:max(0, len(all)-maxCrashOutputs)] {
		all[i].Crash = nil
	}
	*r = all
}

// Remove deletes the rejections that match.
func (r *Rejections) Remove(matches func(v1alpha1.Rejection) bool) {
	*r = slices.DeleteFunc(slices.Clone(*r), matches)
	if len(*r) == 0 {
		*r = nil
	}
}

// Reattribute stops blaming a base alone once the code that it was tried with also crashes on its stable base.
func (r *Rejections) Reattribute(rollout *Rollout, stable Parts) {
	if rollout.Crash == nil || rollout.ExpectedImage() != rollout.Stable {
		return
	}
	r.attributeToBoth(stable)
}

// attributeToBoth attributes to both parts each failure of another base under the code that has failed.
func (r *Rejections) attributeToBoth(failed Parts) {
	*r = slices.Clone(*r)
	for i, rejection := range *r {
		if rejection.Part == BasePart && !rejection.Manual && rejection.Code == failed.Code && rejection.Base != failed.Base {
			(*r)[i].Part = BothParts
		}
	}
}

// Find returns the newest rejection that forbids moving a workload from baseline to candidate, or nil.
// A part that the workload already runs is never forbidden.
func (r Rejections) Find(candidate, baseline Parts) *v1alpha1.Rejection {
	if candidate.Image != "" && candidate.Image == baseline.Image {
		return nil
	}
	for i := range slices.Backward(r) {
		if r.forbids(&r[i], candidate, baseline) {
			return &r[i]
		}
	}
	return nil
}

func (r Rejections) forbids(rejection *v1alpha1.Rejection, candidate, baseline Parts) bool {
	if candidate.Image != "" && candidate.Image == rejection.Image {
		return true
	}
	hasCode, hasBase := candidate.Code != "" && candidate.Code == rejection.Code, candidate.Base == rejection.Base
	switch rejection.Part {
	case CodePart:
		return hasCode && candidate.Code != baseline.Code
	case BasePart:
		return hasBase && candidate.Base != baseline.Base
	}
	if hasCode && hasBase {
		return true
	}
	// The code is suspect on any base, unless nothing runs that it could break, or the base has since failed by itself.
	return hasCode && candidate.Code != baseline.Code && baseline.Image != "" && !r.hasFailedBase(rejection.Base)
}

func (r Rejections) hasFailedBase(base string) bool {
	return slices.ContainsFunc(r, func(rejection v1alpha1.Rejection) bool { return rejection.Part == BasePart && rejection.Base == base })
}

// Backup is what the annotation v1alpha1.RejectionsAnnotation keeps, so that a restore without status redeploys nothing that failed.
type Backup struct {
	// RebuildToken identifies the last rebuild request that was handled. Without it, a restore would repeat that request.
	RebuildToken string     `json:"rebuild,omitempty"`
	Rejections   Rejections `json:"rejections"`
}

// Encode returns the annotation's value, which is empty if there is nothing to keep. It has no crash output.
func (b Backup) Encode() string {
	if len(b.Rejections) == 0 {
		return ""
	}
	b.Rejections = slices.Clone(b.Rejections)
	for i := range b.Rejections {
		b.Rejections[i].Crash = nil
	}
	encoded, _ := json.Marshal(b) // it holds only strings and booleans
	return string(encoded)
}

// DecodeBackup returns the zero Backup for a value that Encode cannot have written.
func DecodeBackup(value string) Backup {
	const maxLength = 24 << 10
	var backup Backup
	if len(value) > maxLength || json.Unmarshal([]byte(value), &backup) != nil || len(backup.Rejections) > maxRejections {
		return Backup{}
	}
	return backup
}
