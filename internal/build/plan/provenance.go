package plan

import (
	"slices"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/artifact"
)

// Provenance says how an archive was built. A field is empty if its value is unknown.
// v1alpha1.ProvenanceAnnotation stores it, so add fields, and never rename one.
type Provenance struct {
	// Commit is URL@COMMIT, if the source came from Git.
	Commit string `json:"commit,omitempty"`
	// BuilderImage is the builder's image by digest, and BuilderLanguage the language that it declares.
	BuilderImage    string `json:"builderImage,omitempty"`
	BuilderLanguage string `json:"builderLanguage,omitempty"`
	// SourceDigest is "sha256:" and the hash of the unpacked source.
	SourceDigest string `json:"sourceDigest,omitempty"`
	// Manifest is a copy of the archive's manifest. It is also set for an archive in a registry, which has no zip comment.
	Manifest *artifact.Manifest `json:"manifest,omitempty"`
	// PromotedFrom is the value of v1alpha1.PromotedFromAnnotation, for an archive that was built in another Package.
	PromotedFrom string `json:"-"`
}

// Language returns the language that the archive needs of a base, in the form that artifact.IsCompatible takes.
func (p Provenance) Language() string {
	if p.Manifest != nil {
		return p.Manifest.Language
	}
	return artifact.InferLanguage(p.BuilderLanguage)
}

// Provenance returns what the record has stored of the archive's build.
func (e Earlier) Provenance() Provenance {
	return Provenance{
		Commit: e.Commit, BuilderImage: e.Builder.Image, BuilderLanguage: e.Builder.Language, SourceDigest: e.Content, Manifest: e.Manifest,
		PromotedFrom: e.PromotedFrom,
	}
}

// FindProvenance returns the provenance of archive, which may be the Package's current archive or an earlier one, built or promoted.
// The result is zero for an archive that the Package does not describe. See also IsPublishing.
func FindProvenance(pkg *fissionv1.Package, archive fissionv1.Archive) Provenance {
	promoted, isPromoted := parsePromotion(pkg, archive)
	if isPromoted {
		return promoted
	}
	record, _ := RecordOf(pkg)
	entries := record.Earlier
	if record.Current() != nil {
		entries = append(entries, record.Current().asEarlier())
	}
	for _, entry := range slices.Backward(entries) {
		if archiveIdentity(entry.Archive) == archiveIdentity(archive) {
			return entry.Provenance()
		}
	}
	return Provenance{}
}

// IsPublishing reports whether spec.deployment is the result of a build that the status does not describe yet.
// Until the status write that follows, FindProvenance and DescribeArchive know nothing of that archive.
func IsPublishing(pkg *fissionv1.Package) bool {
	record, isCurrent := RecordOf(pkg)
	location := LocationOf(pkg.Spec.Deployment)
	if !isCurrent || record.Phase != Running || location == "" || location == record.Given {
		return false
	}
	return record.Published == nil || location != LocationOf(record.Published.Archive)
}

// DescribeArchive returns the digest of the source of spec.deployment, or "" if it is unknown. isAutomatic is true if the archive
// comes from a rebuild that no user requested for this Package: after a change to the builder or the Environment, a lost archive,
// a restore, or `rebuild --env`. See also IsPublishing.
func DescribeArchive(pkg *fissionv1.Package) (sourceDigest string, isAutomatic bool) {
	record, _ := RecordOf(pkg)
	published := record.Published
	isAutomatic = published != nil && published.Automatic && SameArchive(published.Archive, pkg.Spec.Deployment)
	return FindProvenance(pkg, pkg.Spec.Deployment).SourceDigest, isAutomatic
}
