package v1

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// Limits on what the operator keeps in memory of each Package. A literal is not kept, so it has none.
const (
	// MaxCommandBytes bounds spec.buildcmd.
	MaxCommandBytes = 16 << 10
	// MaxReferenceBytes bounds all the text that names one archive, such as its URL.
	MaxReferenceBytes = 8 << 10
	// MaxOptionBytes bounds the operator's annotations together.
	MaxOptionBytes = 16 << 10

	maxNameBytes = 253
)

// ourPrefix also matches the usual slips, so that they can be pointed out.
var ourPrefix = regexp.MustCompile(`(?i)^bui?l?de?r?-?(mgr|mngr|mrg|manager)s?([.-][a-z.]+)?[/.]`)

// IsOption reports whether an annotation of a Package is one that the operator reads, or was meant to be.
func IsOption(key string) bool {
	return ourPrefix.MatchString(key) || key == DeliveryAnnotation
}

// DropOversize takes out each field that is past its limit, and names one of them in Spec.Oversize.
// It replaces fields and never changes what they point to, so it may be called on a shallow copy.
func (p *Package) DropOversize() {
	spec := &p.Spec
	exceeds := func(field string, size, limit int) bool {
		if size > limit {
			spec.Oversize = fmt.Sprintf("%s has %d bytes, and the limit is %d", field, size, limit)
		}
		return size > limit
	}
	options := 0
	for key, value := range p.Annotations {
		if IsOption(key) {
			options += len(key) + len(value)
		}
	}
	if exceeds("The text of its buildermgr.dev annotations", options, MaxOptionBytes) {
		p.Annotations = nil
	}
	if exceeds("spec.environment", max(len(spec.Environment.Namespace), len(spec.Environment.Name)), maxNameBytes) {
		spec.Environment = EnvironmentReference{}
	}
	if exceeds("spec.buildcmd", len(spec.BuildCommand), MaxCommandBytes) {
		spec.BuildCommand = ""
	}
	if text := spec.Source.reference(); exceeds("spec.source, without its literal,", len(text), MaxReferenceBytes) {
		spec.Source = standInFor(text)
	}
	// The operator never reads a deployment that it did not write, so a long one is no reason to refuse.
	if text := spec.Deployment.reference(); len(text) > MaxReferenceBytes {
		spec.Deployment = standInFor(text)
	}
}

// reference is all of the archive but its literal.
func (a *Archive) reference() string {
	parts := []string{a.Type, a.URL, a.Checksum.Type, a.Checksum.Sum}
	if a.OCI != nil {
		parts = append(parts, a.OCI.Image, a.OCI.Digest, a.OCI.SubPath)
		for _, secret := range a.OCI.ImagePullSecrets {
			parts = append(parts, secret.Name)
		}
	}
	return strings.Join(parts, " ")
}

// standInFor keeps the archive's identity, so that a change to it is still noticed.
func standInFor(reference string) Archive {
	return Archive{DroppedLiteralSum: fmt.Sprintf("%x", sha256.Sum256([]byte(reference)))}
}
