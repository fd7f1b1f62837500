package packageimage

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/release"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// Observation is the input of Decide.
type Observation struct {
	Now     time.Time
	Image   *v1alpha1.PackageImage
	Options options.Image
	// Package and Environment are nil if they are missing.
	Package     *fissionv1.Package
	Environment *fissionv1.Environment
	Archive     ArchiveOrigin
	AutoUpdate  bool
	Workloads   []*release.Workload
	Registry
	// CountTrials counts the PackageImages of the namespace with that value of ListTrials, and CountActiveRebases those of the
	// cluster for which IsRebasing holds. Both read from memory.
	CountTrials        func(value string) int
	CountActiveRebases func() int
}

// ArchiveOrigin is what the Package's record says of its current archive.
type ArchiveOrigin struct {
	// Source is the digest of the source, if it is known.
	Source string
	// IsAutomatic is true if no user asked for the build.
	IsAutomatic bool
	// Language is the version that the archive needs. For a supplied archive, it is known only once that has been read.
	Language string
	// IsPending is true between the write of a new archive and that of its record.
	IsPending bool
}

// Registry holds the answers of the background work.
type Registry struct {
	// Bases has, by name, each base of ListBases that was checked since the last check-now.
	Bases map[string]*BaseAnswer
	// Results has the finished attempts at earlier Decision.Goals, by Goal.AttemptKey.
	Results map[string]Result
	// Descriptions has the answers to earlier Decision.UnknownImages. An image that is not ours has nil.
	Descriptions map[string]*v1alpha1.ImageRelease
	// MissingImages are the releases that the registry has lost. IsChecking is true until the check after a check-now has ended.
	MissingImages sets.Set[string]
	IsChecking    bool
}

// Decision is the status to write, and the work to do after that.
type Decision struct {
	Status v1alpha1.PackageImageStatus
	// Backup is the value for v1alpha1.RejectionsAnnotation.
	Backup string
	// NewRejections were added to Status by this decision. They share their Crash with it.
	NewRejections []v1alpha1.Rejection
	Changes       []Change
	// Goals are the images to make, and UnknownImages those to read back from the registry.
	Goals         []Goal
	UnknownImages []string
	RequeueAfter  time.Duration
}

// Change is due on a workload.
type Change struct {
	Workload *release.Workload
	release.Change
}

type planner struct {
	Observation
	Decision
	rejections release.Rejections
	// blocker says why the Package's archive cannot become an image at all. Otherwise latest is that archive on the newest base.
	blocker release.Health
	latest  candidate
	// baseHealth says whether latest is on what the base's tag points to. It is zero until the registry has answered.
	baseHealth release.Health
	// failure says why the image of failed could not be made. One of the Package's archive comes before any other.
	failure cause.Cause
	failed  candidate
	// isProducing is true while an image is being made, and isDescribing while one is being read back.
	isProducing, isDescribing bool
	// isRetry is true if this decision completes a rebuild request.
	isRetry bool
}

// Decide computes the PackageImage's next state.
func Decide(observed Observation) Decision {
	p := &planner{Observation: observed, Decision: Decision{Status: *observed.Image.Status.DeepCopy()}}
	p.Status.ObservedGeneration = p.Image.Generation
	p.loadRejections()
	p.loadReleases()
	p.findLatest()
	p.renewRejections()
	request := p.handleRequest()

	workloads := p.observeWorkloads()
	for _, w := range workloads {
		w.desired = p.selectRelease(w)
	}
	published := request
	if published.IsZero() {
		published = p.publish(workloads)
	}
	p.startRollouts(workloads)

	p.report(published, workloads)
	p.pruneReleases(workloads)
	p.Status.Rejections = p.rejections
	p.Backup = release.Backup{RebuildToken: p.Status.LastHandledRebuild, Rejections: p.rejections}.Encode()
	return p.Decision
}

func (p *planner) loadRejections() {
	p.rejections = p.Status.Rejections
	backup := release.DecodeBackup(p.Image.Annotations[v1alpha1.RejectionsAnnotation])
	if len(p.Status.Conditions) == 0 && len(backup.Rejections) > 0 {
		p.rejections, p.Status.LastHandledRebuild = backup.Rejections, backup.RebuildToken
	}
}

var assembling = release.NewHealth(metav1.ConditionUnknown, v1alpha1.AssemblingReason, "The image is being made.")

func newFailure(reason, format string, args ...any) release.Health {
	return release.NewHealth(metav1.ConditionFalse, reason, format, args...)
}

// findLatest sets either blocker or latest.
func (p *planner) findLatest() {
	baseName := BaseOf(p.Image, p.Environment).Name
	p.blocker = p.findBlocker(baseName)
	if !p.blocker.IsZero() {
		return
	}
	p.latest = p.newCandidate(ArchiveID(p.Package.Spec.Deployment))
	p.latest.Source, p.latest.Content.Language = p.Archive.Source, p.findLanguage(p.latest.Archive)
	p.latest.Base, p.baseHealth = p.resolveBase(baseName, p.latest.Content.Language)
	if p.latest.Base.Digest == "" {
		p.blocker = p.baseHealth
	}
}

func (p *planner) findBlocker(baseName string) release.Health {
	name := p.Image.Spec.Package
	switch {
	case len(p.Options.Problems.Invalid) > 0:
		return newFailure(v1alpha1.InvalidAnnotationReason, "Fix the %s.", strings.Join(p.Options.Problems.Invalid, "; "))
	case p.Package == nil:
		return newFailure(v1alpha1.PackageNotFoundReason, "Namespace %q has no Package %q. Create it, and the image is made.",
			p.Image.Namespace, name)
	case p.Package.Spec.Deployment.IsEmpty() || p.Package.Status.BuildStatus == "":
		blocker := newFailure(v1alpha1.NoArchiveReason, "Package %s has no archive yet. See: kubectl buildermgr why %[1]s", name)
		if p.Package.Status.BuildStatus != fissionv1.BuildStatusFailed {
			blocker.Status = metav1.ConditionUnknown
		}
		return blocker
	case p.Environment == nil && (baseName == "" || !p.Package.Spec.Source.IsEmpty()):
		return newFailure(v1alpha1.EnvironmentNotFoundReason, "Namespace %q has no Environment %q, which Package %s names. Create it.",
			p.Image.Namespace, p.Package.Spec.Environment.Name, name)
	case baseName == "":
		return newFailure(v1alpha1.BaseNotFoundReason, "Environment %s has no runtime image. Set spec.base.", p.Environment.Name)
	case p.Archive.IsPending:
		return assembling
	}
	return release.Health{}
}

// renewRejections follows a new archive. An automatic rebuild of rejected source inherits the rejection,
// and any other archive ends a user's rollback.
func (p *planner) renewRejections() {
	if !p.blocker.IsZero() {
		return
	}
	latest := p.latest.getParts()
	p.rejections = slices.Clone(p.rejections)
	for i := range p.rejections {
		rejection := &p.rejections[i]
		if rejection.Part != release.BasePart && p.isRebuildOf(rejection) {
			rejection.Code, rejection.Archive = latest.Code, p.latest.Archive
		}
	}
	p.rejections.Remove(func(rejection v1alpha1.Rejection) bool {
		// With nothing to compare it with, a failure may have been the base's, which the user has now replaced.
		isBaseRenamed := rejection.Part == release.BothParts && !strings.HasPrefix(rejection.Base, p.latest.Base.Name+"@")
		return isBaseRenamed || rejection.Manual && rejection.Part == release.CodePart && rejection.Code != latest.Code
	})
}

// isRebuildOf reports whether the Package's archive is an automatic rebuild of the source that was rejected.
func (p *planner) isRebuildOf(rejection *v1alpha1.Rejection) bool {
	if !p.Archive.IsAutomatic || rejection.Source == "" || rejection.Source != p.latest.Source ||
		p.newCandidate(rejection.Archive).getParts().Code != rejection.Code {
		return false
	}
	// If another archive of that source is stable, the builder was at fault, and its successor gets its own try.
	return !slices.ContainsFunc(p.Status.Workloads, func(w v1alpha1.ImageWorkload) bool {
		stable, isKnown := p.findRelease(w.Stable)
		return isKnown && stable.Source == rejection.Source && stable.Archive != rejection.Archive
	})
}

// report sets the conditions.
func (p *planner) report(published release.Health, workloads []*workload) {
	baseName := BaseOf(p.Image, p.Environment).Name
	// A check-now is answered together with the image that follows from it.
	if !p.isProducing && !p.IsChecking && !p.isDescribing && (baseName == "" || p.Bases[baseName] != nil) {
		p.Status.LastHandledCheckNow = p.Options.CheckNow
	}
	p.Status.Unpublished = nil
	if p.Package != nil && !p.Package.Spec.Deployment.IsEmpty() {
		archive := ArchiveID(p.Package.Spec.Deployment)
		language := p.findLanguage(archive)
		if archive != p.Status.Archive && (published.Status == metav1.ConditionFalse || language != p.Archive.Language) {
			p.Status.Unpublished = &v1alpha1.UnpublishedArchive{Archive: archive, Language: language}
		}
	}
	p.reportBase(workloads)
	ready := published
	if p.Status.Image != "" {
		rolledOut := p.describeWorkloads(workloads)
		p.setCondition(v1alpha1.RolledOutCondition, rolledOut)
		if published.IsTrue() && !rolledOut.IsTrue() {
			ready = rolledOut
		}
	}
	p.setCondition(v1alpha1.PublishedCondition, published)
	p.setCondition(v1alpha1.ReadyCondition, ready)
	cause.SetCondition(&p.Status.Conditions, v1alpha1.AnnotationsValidCondition, p.Options.Problems.Condition(), p.Image.Generation, p.Now)
}

func (p *planner) setCondition(conditionType string, health release.Health) {
	cause.SetCondition(&p.Status.Conditions, conditionType, new(health.Condition(conditionType, health.Status)), p.Image.Generation, p.Now)
}

func (p *planner) requeueAfter(delay time.Duration) {
	p.RequeueAfter = background.Soonest(p.RequeueAfter, delay)
}
