package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/buildermgr/builder-manager/api/lenient"
)

// Environment names the images that build and run one language's functions.
// +kubebuilder:object:root=true
type Environment struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	lenient.Mark      `json:"-"`

	Spec   EnvironmentSpec   `json:"spec"`
	Status EnvironmentStatus `json:"status,omitzero"`
}

// EnvironmentSpec holds the fields that bear on builds.
type EnvironmentSpec struct {
	Version                      int     `json:"version"`
	Runtime                      Runtime `json:"runtime"`
	Builder                      Builder `json:"builder,omitzero"`
	KeepArchive                  bool    `json:"keeparchive,omitempty"`
	ImagePullSecret              string  `json:"imagepullsecret,omitempty"`
	AllowAccessToExternalNetwork bool    `json:"allowAccessToExternalNetwork,omitempty"`
}

// Runtime is the image that serves functions.
type Runtime struct {
	Image string `json:"image"`
}

// Builder describes the pod that builds source.
//
// Container and PodSpec stay raw: our CRD does not check their shape, and one
// object that failed to decode would stop the informer for all of them.
type Builder struct {
	Image     string                `json:"image,omitempty"`
	Command   string                `json:"command,omitempty"`
	Container *runtime.RawExtension `json:"container,omitempty"`
	PodSpec   *runtime.RawExtension `json:"podspec,omitempty"`
}

// EnvironmentStatus says whether the builder is ready.
type EnvironmentStatus struct {
	ObservedGeneration int64              `json:"observedGeneration,omitempty"`
	Conditions         []metav1.Condition `json:"conditions,omitempty"`
}

// HasBuilder reports whether the Environment asks for a builder pod.
func (e *Environment) HasBuilder() bool {
	return e.Spec.Version != 1 && e.Spec.Builder.Image != ""
}

// EnvironmentList is a list of Environments.
// +kubebuilder:object:root=true
type EnvironmentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Environment `json:"items"`
}
