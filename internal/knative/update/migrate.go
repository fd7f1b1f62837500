package update

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/release"
)

// migrate converts the fields in which 0.2.0 stored a rollout and a failed image.
func (r *Record) migrate(functionName string) {
	if r.LegacyRejected != "" {
		r.Rejections.Add(v1alpha1.Rejection{Part: release.BothParts, Image: r.LegacyRejected, Message: "it did not become ready"})
		r.LegacyRejected = ""
	}
	u := r.Update
	if u == nil || u.LegacyRollout == nil {
		return
	}
	rollout := u.LegacyRollout
	u.Image, u.LegacyRollout, u.IsCancelled = rollout.To, nil, rollout.Why == "it was cancelled"
	followed := r.Followed
	if rollout.Phase == release.Stable && u.Content != "" { // Followed is the update's own content by now
		followed = ""
	}
	if rollout.Phase == release.Unproven && u.Content != "" {
		r.Followed = u.Content
	}
	candidate, baseline := u.getParts(followed)
	workload := &release.Workload{Kind: knative.Kind, Key: types.NamespacedName{Name: functionName}}
	switch rollout.Phase {
	case release.Reverted:
		r.Rejections.Add(release.NewManualRejection(candidate, baseline, workload))
	case release.Refused: // 0.2.0 ended the update there
	default:
		if failure := rollout.Migrate(u.Started); failure != nil && !u.IsCancelled {
			r.Rejections.Add(release.NewFailureRejection(candidate, baseline, workload, failure))
		}
		if rollout.Phase != "" {
			r.Rollout, r.Releases = rollout, []release.Parts{baseline, candidate}
		}
	}
}
