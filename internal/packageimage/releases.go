package packageimage

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/release"
)

// maxReleases bounds status.releases. One that is dropped is read back from the registry when a workload needs it.
const maxReleases = 20

// candidate is a release. Its Image is empty until it has been pushed.
type candidate struct {
	v1alpha1.ImageRelease
	repository string
}

func toCandidate(known v1alpha1.ImageRelease) candidate {
	repository, _, _ := strings.Cut(known.Image, "@")
	return candidate{known, repository}
}

// newCandidate is the archive under the current spec, with no base yet.
func (p *planner) newCandidate(archive string) candidate {
	spec := &p.Image.Spec
	return candidate{v1alpha1.ImageRelease{
		Archive: archive, Command: spec.Command, Entrypoint: spec.Entrypoint, KeepArchive: p.Environment != nil && p.Environment.Spec.KeepArchive,
	}, spec.Repository}
}

// isZero is true of the result of a search that found nothing.
func (c candidate) isZero() bool { return c.Archive == "" }

func (c candidate) getParts() release.Parts {
	if c.isZero() {
		return release.Parts{Image: c.Image}
	}
	return release.Parts{
		Image: c.Image, Base: formatBase(c.Base),
		Code: digest.Of(c.Archive, c.repository, strconv.FormatBool(c.KeepArchive), c.Entrypoint, digest.Of(c.Command...)),
	}
}

func formatBase(base v1alpha1.BaseImage) string { return base.Name + "@" + base.Digest }

func (c candidate) hasSameCode(other candidate) bool {
	return c.Archive == other.Archive && c.repository == other.repository && c.KeepArchive == other.KeepArchive &&
		c.Entrypoint == other.Entrypoint && slices.Equal(c.Command, other.Command)
}

func (c candidate) hasBase(base v1alpha1.BaseImage) bool {
	return c.Base.Name == base.Name && c.Base.Digest == base.Digest
}

func (c candidate) isSameRelease(other candidate) bool {
	return c.hasSameCode(other) && c.hasBase(other.Base)
}

// withBase is the same code on another base.
func (c candidate) withBase(base v1alpha1.BaseImage) candidate {
	c.Image, c.Base = "", base
	return c
}

// loadReleases adds what the registry and the producer have found to status.releases.
func (p *planner) loadReleases() {
	if len(p.Status.Releases) == 0 && p.Status.Image != "" {
		p.migrateRelease()
	}
	for _, image := range slices.Sorted(maps.Keys(p.Descriptions)) {
		if _, isKnown := p.findRelease(image); !isKnown && p.Descriptions[image] != nil {
			p.Status.Releases = slices.Insert(p.Status.Releases, 0, *p.Descriptions[image].DeepCopy())
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.Results)) {
		if result := p.Results[key]; result.Failure.IsZero() {
			p.addRelease(result.toRelease())
		}
	}
	for i := range p.Status.Releases {
		known := &p.Status.Releases[i]
		if known.Source == "" {
			known.Source = p.findSource(known.Archive)
		}
	}
}

// migrateRelease describes status.image, which was the only image that 0.2.0 tracked.
func (p *planner) migrateRelease() {
	status := &p.Status
	known := p.newCandidate(status.Archive)
	known.Image, known.Base, known.Architecture, known.Content = status.Image, status.Base, status.Architecture, *status.Content.DeepCopy()
	if goal := p.newGoal(known); goal.Key() != status.Inputs {
		return // the spec has changed since
	}
	if p.Package != nil && ArchiveID(p.Package.Spec.Deployment) == known.Archive {
		known.Content.Language = cmp.Or(known.Content.Language, p.Archive.Language)
	}
	status.Releases = []v1alpha1.ImageRelease{known.ImageRelease}
}

func (r *Result) toRelease() v1alpha1.ImageRelease {
	goal := &r.Goal
	return v1alpha1.ImageRelease{
		Image: r.Image, Archive: goal.Archive, Command: goal.Spec.Command, Entrypoint: goal.Spec.Entrypoint, KeepArchive: goal.KeepArchive,
		Base: goal.Base, Architecture: r.Architecture, Content: *r.Content.DeepCopy(),
	}
}

// addRelease keeps status.releases grouped by base, with the newest base last.
func (p *planner) addRelease(added v1alpha1.ImageRelease) {
	releases := p.Status.Releases
	index := len(releases)
	for i, known := range releases {
		if known.Image == added.Image && toCandidate(known).isSameRelease(toCandidate(added)) {
			return
		}
		if toCandidate(known).hasBase(added.Base) {
			index = i + 1
		}
	}
	p.Status.Releases = slices.Insert(releases, index, added)
}

// findLast returns the newest known release that matches.
func (p *planner) findLast(matches func(candidate) bool) (candidate, bool) {
	for _, known := range slices.Backward(p.Status.Releases) {
		if found := toCandidate(known); matches(found) {
			return found, true
		}
	}
	return candidate{}, false
}

// findRelease prefers the latest code, since two archives with the same files give the same image.
// For an unknown image, it returns a candidate that has only that Image.
func (p *planner) findRelease(image string) (candidate, bool) {
	found, isKnown := p.findLast(func(c candidate) bool { return c.Image == image && c.hasSameCode(p.latest) })
	if !isKnown {
		found, isKnown = p.findLast(func(c candidate) bool { return c.Image == image })
	}
	found.Image = image
	return found, isKnown
}

// identifyRelease also takes the parts of an image from status.history, which lacks its layers.
func (p *planner) identifyRelease(image string) candidate {
	found, isKnown := p.findRelease(image)
	index := slices.IndexFunc(p.Status.History, func(pushed v1alpha1.PushedImage) bool { return pushed.Image == image })
	if isKnown || index < 0 {
		return found
	}
	pushed := p.Status.History[index]
	found = p.newCandidate(pushed.Archive)
	found.Image, found.Base = image, v1alpha1.BaseImage{Name: p.Status.Base.Name, Digest: pushed.Base}
	return found
}

// isOwnImage reports whether image may be one that this PackageImage pushed.
func (p *planner) isOwnImage(image string) bool {
	return strings.HasPrefix(image, p.Image.Spec.Repository+"@") || !p.identifyRelease(image).isZero()
}

// ListOwnImages returns the images that the PackageImage is known to have pushed.
func ListOwnImages(status *v1alpha1.PackageImageStatus) []string {
	images := ListReleaseImages(status)
	for _, pushed := range status.History {
		images = append(images, pushed.Image)
	}
	return images
}

// ListReleaseImages returns the images that must exist in the registry.
func ListReleaseImages(status *v1alpha1.PackageImageStatus) []string {
	var images []string
	for _, known := range status.Releases {
		images = append(images, known.Image)
	}
	return images
}

func (p *planner) findSource(archive string) string {
	if p.Package != nil && ArchiveID(p.Package.Spec.Deployment) == archive && !p.Archive.IsPending {
		return p.Archive.Source
	}
	known, _ := p.findLast(func(c candidate) bool { return c.Archive == archive && c.Source != "" })
	return known.Source
}

// findLanguage returns the version that the Package's archive needs, as far as that is known.
func (p *planner) findLanguage(archive string) string {
	if known, isKnown := p.findLast(func(c candidate) bool { return c.Archive == archive }); isKnown {
		return known.Content.Language
	}
	for _, result := range p.Results {
		if result.Goal.Archive == archive && result.Failure.Reason == v1alpha1.LanguageMismatchReason {
			return result.Content.Language
		}
	}
	if stored := p.Image.Status.Unpublished; stored != nil && stored.Archive == archive {
		return cmp.Or(stored.Language, p.Archive.Language)
	}
	return p.Archive.Language
}

// isCompatible reports whether the archive may run on the base.
// An archive that is already on a base of that version goes on getting its patches.
func (p *planner) isCompatible(c candidate) bool {
	_, isAlreadyThere := p.findLast(func(known candidate) bool {
		return known.Archive == c.Archive && known.Base.Language == c.Base.Language
	})
	return isAlreadyThere || artifact.IsCompatible(c.Content.Language, c.Base.Language)
}

// pruneReleases keeps the releases that are in use, and moves those on the newest base to the end.
func (p *planner) pruneReleases(workloads []*workload) {
	used := []string{p.Status.Image}
	for _, w := range workloads {
		used = append(used, w.desired.Image, w.rollout.ExpectedImage(), w.rollout.Baseline())
	}
	for _, w := range workloads {
		used = append(used, w.rollout.Fallbacks...)
	}
	var older, newest []v1alpha1.ImageRelease
	for _, known := range p.Status.Releases {
		// Of several archives that gave one image, only the last is kept.
		preferred, _ := p.findRelease(known.Image)
		switch {
		case !isAmongFirst(used, known.Image, maxReleases) || !preferred.isSameRelease(toCandidate(known)):
		case preferred.hasBase(p.latest.Base):
			newest = append(newest, known)
		default:
			older = append(older, known)
		}
	}
	p.Status.Releases = slices.Concat(older, newest)
}

// isAmongFirst reports whether image is one of the first limit distinct images.
func isAmongFirst(images []string, image string, limit int) bool {
	index := slices.Index(images, image)
	return index >= 0 && len(slices.Compact(slices.Sorted(slices.Values(images[:index])))) < limit
}
