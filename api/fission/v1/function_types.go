package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/lenient"
)

// DisableAutoFollowAnnotation is "true" on a Function that keeps its pods
// when its Package is given another ready-made deployment archive.
const DisableAutoFollowAnnotation = "fission.io/disable-package-auto-follow"

// Function is Fission's. The operator patches two conditions and one stamp.
// +kubebuilder:object:root=true
type Function struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	lenient.Mark      `json:"-"`

	Spec   FunctionSpec   `json:"spec"`
	Status FunctionStatus `json:"status,omitzero"`
}

// FunctionSpec holds the reference to the Package.
type FunctionSpec struct {
	Package FunctionPackage `json:"package"`
}

// FunctionPackage wraps the reference.
type FunctionPackage struct {
	Ref PackageReference `json:"packageref"`
}

// PackageReference names a Package.
type PackageReference struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Stamp is only a change token: a new value makes Fission replace the function's pods.
	Stamp string `json:"resourceversion,omitempty"`
}

// FunctionStatus holds the conditions, which Fission's executor writes too.
type FunctionStatus struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// FunctionList is a list of Functions.
// +kubebuilder:object:root=true
type FunctionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Function `json:"items"`
}
