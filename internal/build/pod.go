package build

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/internal/digest"
)

// Pod is a builder pod that can take a build. Pod and Builder are stored in records: add fields, and never rename one.
type Pod struct {
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	UID       types.UID `json:"uid"`
	// Restarts tells a restarted agent, which has forgotten the run, from the one that got it.
	Restarts  int32   `json:"restarts,omitempty"`
	SingleUse bool    `json:"singleUse,omitempty"`
	Builder   Builder `json:"builder"`
	// Shape identifies the pod's spec, its architecture, and the contents of its Secrets and ConfigMaps.
	// It is empty if they cannot all be known.
	Shape string `json:"shape,omitempty"`
}

// Builder is what an archive was built with.
type Builder struct {
	// Image is the image that ran, by digest.
	Image string `json:"image,omitempty"`
	// Variables is a digest of the build variables that the Environment declares.
	Variables string `json:"variables,omitempty"`

	// Name is the image as the Environment names it, and Language the version that the image declares. Neither is part of the ID.
	Name     string `json:"name,omitempty"`
	Language string `json:"language,omitempty"`
	// Aliases are other digests of the same image, with spaces between them. Nodes report either its index or one platform's manifest.
	Aliases string `json:"-"`
	// Entrypoint is the image's, if the registry has told it.
	Entrypoint string `json:"-"`
}

// ID is the same for the same image under any name, and empty for the zero Builder.
func (b Builder) ID() string {
	if b.Image == "" {
		return ""
	}
	return digest.Of(b.Digest(), b.Variables)
}

// Digest is the image's digest without its name.
func (b Builder) Digest() string {
	return b.Image[strings.LastIndex(b.Image, "@")+1:]
}

// Fingerprint gives the parts whose change makes an archive outdated.
func (b Builder) Fingerprint() Fingerprint {
	if b.Image == "" {
		return nil
	}
	return Fingerprint{ImagePart: append(strings.Fields(b.Aliases), b.Digest()), VariablesPart: {b.Variables}}
}

// HasImageOf reports whether both are known, and run the same image.
func (b Builder) HasImageOf(other Builder) bool {
	return b.Image != "" && other.Image != "" && !slices.Contains(b.Fingerprint().ChangedFrom(other.Fingerprint()), ImagePart)
}

// PodInputs are the Secrets and ConfigMaps that a builder's pods get.
type PodInputs struct {
	Namespace  string
	References []Reference
	// Digest covers their contents. It is empty without references.
	Digest string
}

// Reference names a Secret or a ConfigMap.
type Reference struct {
	Secret bool
	Name   string
}
