package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// maxPromotionBytes limits each annotation of a promotion, so that three promotions fit into the record's condition.
// It applies to the value in JSON, where an escaped character takes up to 6 bytes.
const maxPromotionBytes = 3 << 10

// provenanceAnnotation is the JSON of v1alpha1.ProvenanceAnnotation.
type provenanceAnnotation struct {
	// SHA256 is the checksum of the archive that Provenance describes.
	SHA256 string `json:"sha256"`
	Provenance
}

// FormatProvenance returns the value of v1alpha1.ProvenanceAnnotation for the archive that has the given hex checksum.
func FormatProvenance(checksum string, provenance Provenance) (string, error) {
	encoded, err := json.Marshal(provenanceAnnotation{SHA256: checksum, Provenance: provenance})
	if err != nil {
		return "", fmt.Errorf("encoding the provenance: %w", err)
	}
	return string(encoded), nil
}

// parsePromotion returns the provenance in the Package's annotations. isPromoted is false unless they describe archive.
func parsePromotion(pkg *fissionv1.Package, archive fissionv1.Archive) (provenance Provenance, isPromoted bool) {
	checksum, origin := archive.Checksum.Sum, pkg.Annotations[v1alpha1.PromotedFromAnnotation]
	if checksum == "" || !strings.HasSuffix(origin, "sha256:"+checksum) || !fitsPromotionLimit(origin) {
		return Provenance{}, false
	}
	var stored provenanceAnnotation
	err := json.Unmarshal([]byte(pkg.Annotations[v1alpha1.ProvenanceAnnotation]), &stored)
	provenance = stored.Provenance
	if err != nil || stored.SHA256 != checksum { // as after a promotion by the plugin of 0.2.0
		provenance = Provenance{Commit: options.OfPackage(pkg.Annotations).Commit}
	}
	isValid := artifact.IsValidLanguage(provenance.BuilderLanguage) && (provenance.Manifest == nil || provenance.Manifest.IsValid())
	if !isValid || !fitsPromotionLimit(provenance) {
		provenance = Provenance{}
	}
	provenance.PromotedFrom = origin
	return provenance, true
}

func fitsPromotionLimit(value any) bool {
	encoded, err := json.Marshal(value)
	return err == nil && len(encoded) <= maxPromotionBytes
}

// trackPromotion keeps Record.Promoted equal to the supplied archive, and gives each new promotion the next number.
func (p *pass) trackPromotion() {
	r, deployment := &p.Record, p.Package.Spec.Deployment
	provenance, isPromoted := parsePromotion(p.Package, deployment)
	isPromoted = isPromoted && r.Given == LocationOf(deployment) && fitsRecord(deployment)
	if isPromoted { // another upload of the same bytes must not displace a different archive from the last three
		r.Earlier = slices.DeleteFunc(r.Earlier, func(e Earlier) bool { return archiveIdentity(e.Archive) == archiveIdentity(deployment) })
	}
	if r.Promoted != nil && LocationOf(r.Promoted.Archive) != r.Given {
		r.retirePromoted()
	}
	if !isPromoted {
		return
	}
	isNew := r.consumePromotion(p.Package)
	switch {
	case r.Promoted == nil:
		r.Attempt++
		r.Promoted = newPromoted(deployment, provenance, r.Attempt)
	case isNew:
		r.Promoted = newPromoted(deployment, provenance, r.Promoted.Since)
	}
}

// consumePromotion reports whether the annotations of a promotion have changed since the last call.
func (r *Record) consumePromotion(pkg *fissionv1.Package) bool {
	return consume(&r.PromotionToken, pkg.Annotations[v1alpha1.PromotedFromAnnotation]+pkg.Annotations[v1alpha1.ProvenanceAnnotation])
}

// hasUnseenPromotion reports whether the current archive was promoted again, which changes only annotations.
func (r Record) hasUnseenPromotion(pkg *fissionv1.Package) bool {
	_, isPromoted := parsePromotion(pkg, pkg.Spec.Deployment)
	return isPromoted && r.Promoted != nil && SameArchive(r.Promoted.Archive, pkg.Spec.Deployment) && r.consumePromotion(pkg)
}

func newPromoted(archive fissionv1.Archive, provenance Provenance, number int64) *Published {
	return &Published{
		Archive: archive, Since: number, Commit: provenance.Commit, Content: provenance.SourceDigest, Manifest: provenance.Manifest,
		Builder: build.Builder{Image: provenance.BuilderImage, Language: provenance.BuilderLanguage}, PromotedFrom: provenance.PromotedFrom,
	}
}

func (r *Record) retirePromoted() {
	if r.Promoted != nil {
		r.keepForRollback(*r.Promoted)
	}
	r.Promoted = nil
}

func (p *pass) rollBackPromoted(target Earlier) {
	r := &p.Record
	if !SameArchive(r.Promoted.Archive, target.Archive) {
		r.retirePromoted()
		r.Given, r.GivenSince = LocationOf(target.Archive), p.Package.Generation
	}
	r.Promoted, r.Lost = target.asRolledBack(), false
	if !SameArchive(p.Package.Spec.Deployment, target.Archive) {
		p.Deployment = &target.Archive
	}
}

// isPromotedRollbackInProgress reports whether a rollback has written spec.deployment, and not yet the status.
// The request is then unconsumed, so noticeRollback repeats it.
func (p *pass) isPromotedRollbackInProgress() bool {
	token := p.Record.RollbackToken
	return p.Record.Phase == Supplied && p.Record.Promoted != nil && p.DeploymentIsOurs && consume(&token, p.Options.Rollback)
}

// restorePromotedRollback marks the archive of a promoted Package without a status, if a rollback has put it there.
func (p *pass) restorePromotedRollback() {
	r, deployment := &p.Record, p.Package.Spec.Deployment
	_, isLatestPromotion := parsePromotion(p.Package, deployment)
	if r.Phase != Supplied || r.Undecided || isLatestPromotion || !p.isRollbackTarget(deployment) || !fitsRecord(deployment) {
		return
	}
	r.Attempt++
	r.Promoted = &Published{Archive: deployment, Since: r.Attempt, RolledBack: true, Restored: true}
}
