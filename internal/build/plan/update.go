package plan

import (
	"cmp"
	"slices"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// IsUpdate reports whether the request is a rebuild for a changed builder, which no user asked for.
func (r *Record) IsUpdate() bool { return r.Trigger == v1alpha1.TriggerBuilder && r.Serving }

// followBuilder marks an archive whose builder has changed, and rebuilds it if policy and the queue allow.
func (p *pass) followBuilder() {
	r, current := &p.Record, p.Builder.ID()
	if r.Published == nil || r.Published.Adopted || r.Published.RolledBack {
		return
	}
	changed := p.Builder.Fingerprint().ChangedFrom(r.Published.Builder.Fingerprint())
	// Until the registry has answered, another digest may be an alias of the same image.
	if current != "" && (!p.BuilderUnread || !slices.Equal(changed, []build.Part{build.ImagePart})) {
		r.Outdated = len(changed) > 0
	}
	if current != "" && !p.BuilderUnread {
		p.reviewHold()
	}
	updateFailed := r.Phase == Failed && r.IsUpdate()
	switch {
	case updateFailed && !r.Outdated:
		r.Phase, r.Serving, r.UpdatedFor, r.SourceFault, p.Cause = Succeeded, false, "", false, builtCause
		p.Log = new("The builder is again the one that built this archive.\n")
	case r.Outdated && (r.Phase == Succeeded || updateFailed):
		p.update(current)
	}
}

func (p *pass) update(builder string) {
	r := &p.Record
	if !*cmp.Or(p.Options.AutoUpdate, &p.AutoUpdate) {
		p.held, p.outdated = cause.Cause{}, cause.New(v1alpha1.OutdatedOnPurposeReason,
			"The builder has changed, and the archive is outdated on purpose: automatic updates are off. Set %s to a new value to rebuild.",
			v1alpha1.RebuildAnnotation)
		return
	}
	p.outdated = cause.New(v1alpha1.BuilderChangedReason, "The builder has changed since the archive was built. A rebuild is due.")
	restoring := !SameArchive(p.Package.Spec.Deployment, r.Published.Archive)
	if builder == "" || builder == r.UpdatedFor || p.Ended != nil || restoring || p.Environment == nil ||
		!cmp.Or(p.refusal(), p.holdOf(p.Builder)).IsZero() {
		return
	}
	// Until its turn it stays Succeeded: each write makes Fission's CLI roll the functions.
	pod, obstacle := p.place(build.ForUpdate)
	if obstacle.Reason == v1alpha1.UpdatesHaltedReason {
		p.outdated = obstacle
	}
	if cmp.Or(obstacle, p.holdOf(pod.Builder)).IsZero() {
		p.request(v1alpha1.TriggerBuilder)
		r.Serving, r.UpdatedFor = true, builder
		p.start(pod)
	}
}

// Trial names the last builder that the Package tried, if any. A user's own good build proves a builder too.
func (r *Record) Trial() (builderID string, result build.TrialResult) {
	switch {
	case r.IsUpdate() && r.active():
		return r.UpdatedFor, build.TrialRunning
	case r.IsUpdate() && !r.SourceFault:
		return r.UpdatedFor, build.TrialFailed
	case r.Published != nil && !r.Published.RolledBack:
		return r.Published.Builder.ID(), build.TrialPassed
	}
	return "", ""
}
