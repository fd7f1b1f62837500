package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// The plugin appends these fields to the rollback annotation. After a restore without status, they show whether the rollback still holds.
const (
	sourceField  = "source-id="
	archiveField = "archive-id="
)

// FormatRollbackRequest returns the value of v1alpha1.RollbackAnnotation for a rollback of pkg to target. token makes the value unique.
// A target without an Archive is named by Since alone, and the zero target is the previous archive.
func FormatRollbackRequest(pkg *fissionv1.Package, target Earlier, token string) string {
	fields := []string{"previous", token, sourceField + digestSource(pkg)}
	if target.Since > 0 {
		fields[0] = strconv.FormatInt(target.Since, 10)
	}
	if !target.Archive.IsEmpty() {
		fields = append(fields, formatArchiveField(target.Archive))
	}
	return strings.Join(fields, " ")
}

func formatArchiveField(archive fissionv1.Archive) string {
	return archiveField + digest.Of(archiveIdentity(archive))
}

// digestSource identifies the Package's source. Unlike Key.Source, it does not depend on the URL if the source has a checksum.
func digestSource(pkg *fissionv1.Package) string {
	source, o := withinLimits(pkg).Spec.Source, options.OfPackage(pkg.Annotations)
	return digest.Of(cmp.Or(strings.ToLower(source.Checksum.Sum), LocationOf(source)), o.SourceRoot, o.WorkDir)
}

// mayBeRolledBack is false if the Package has no rollback annotation, or one that names another source than the current one.
func (p *pass) mayBeRolledBack() bool {
	for field := range strings.FieldsSeq(p.Options.Rollback) {
		source, found := strings.CutPrefix(field, sourceField)
		if found {
			return source == digestSource(p.Package)
		}
	}
	return p.Options.Rollback != ""
}

// isRollbackTarget reports whether the rollback annotation names archive.
func (p *pass) isRollbackTarget(archive fissionv1.Archive) bool {
	return slices.Contains(strings.Fields(p.Options.Rollback), formatArchiveField(archive))
}
