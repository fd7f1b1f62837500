package plan

import (
	"cmp"
	"strings"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// This file holds the two limits on a rebuild that nobody asked for: it keeps to the source, and to the language's version.

// sourceFaults are the reasons for which a build fails whatever its builder.
var sourceFaults = []string{
	v1alpha1.SourceDiffersReason, v1alpha1.SourceForbiddenReason, string(protocol.SourceNotFound), string(protocol.SourceInvalid),
	string(protocol.SourceUnreachable), string(protocol.ChecksumMismatch),
}

var unprovenSource = cause.New(v1alpha1.SourceDiffersReason,
	"The rebuild gave another archive, and the source has no checksum or digest to show that it is still the same. "+
		"The old archive stays. To publish the source as it is now, set %s to a new value.", v1alpha1.RebuildAnnotation)

// isPinned reports whether a source can only ever give the same bytes.
func isPinned(source fissionv1.Archive) bool {
	if source.OCI != nil {
		return strings.Contains(source.OCI.Reference(), "@")
	}
	return source.LiteralSum() != "" || source.Checksum.Sum != "" || storage.IsArchiveURL(source.URL)
}

// sourceMayDiffer reports whether an unasked rebuild could find other files than the published archive was built from.
func (r *Record) sourceMayDiffer(source fissionv1.Archive) bool {
	return r.isUnasked() && r.Published != nil && r.Published.Key.Source == r.Key.Source && !isPinned(source)
}

// RequiredContent is the digest that the unpacked source must have for the command to run, or empty if any will do.
func (r *Record) RequiredContent(source fissionv1.Archive) string {
	if !r.sourceMayDiffer(source) {
		return ""
	}
	return r.Published.Content
}

// mustRepeatArchive is for an archive whose source was never recorded. Only the same result shows that the source is the same.
func (p *pass) mustRepeatArchive() bool {
	r := &p.Record
	return r.sourceMayDiffer(p.Package.Spec.Source) && r.Published.Content == "" && !r.Lost
}

// holdOf says why the published archive must not be rebuilt with a builder, or is zero. The Environment
// holds its own pods back where it can. This covers a pod that has pulled the moved tag all the same.
func (p *pass) holdOf(builder build.Builder) cause.Cause {
	built := p.Record.Published.Builder
	moved := built.Name != "" && built.Name == builder.Name && !builder.HasImageOf(built)
	if !moved || p.Options.FollowsAnyVersion() {
		return cause.Cause{}
	}
	return build.LanguageHold(built.Name, built.Language, builder.Language)
}

func (p *pass) holdOfUnasked(builder build.Builder) cause.Cause {
	if p.Record.Published == nil || !p.Record.isUnasked() {
		return cause.Cause{}
	}
	return p.holdOf(builder)
}

// reviewHold needs the current builder, with all that the registry has to say of it.
func (p *pass) reviewHold() {
	r := &p.Record
	if r.Outdated {
		p.held = p.holdOf(p.Builder)
		return
	}
	p.held = p.BuilderHold
	// The registry may have answered only after the build.
	if built := &r.Published.Builder; built.HasImageOf(p.Builder) {
		built.Name, built.Language = p.Builder.Name, cmp.Or(p.Builder.Language, built.Language)
	}
}
