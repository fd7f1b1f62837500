// Package v1alpha1 holds the fields of KEDA's HTTP add-on that the operator reads.
//
// +kubebuilder:object:generate=true
// +kubebuilder:skip
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the add-on's API group.
var GroupVersion = schema.GroupVersion{Group: "http.keda.sh", Version: "v1alpha1"}

// AddToScheme registers the kind.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &HTTPScaledObject{}, &HTTPScaledObjectList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// HTTPScaledObject scales a Deployment by its requests.
// +kubebuilder:object:root=true
type HTTPScaledObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Status Status `json:"status,omitzero"`
}

// Status says whether the add-on serves the object.
type Status struct {
	Conditions []Condition `json:"conditions,omitempty"`
}

// Condition is the part that all releases of the add-on have.
type Condition struct {
	Type   string                 `json:"type"`
	Status metav1.ConditionStatus `json:"status"`
}

// HTTPScaledObjectList is a list of HTTPScaledObjects.
// +kubebuilder:object:root=true
type HTTPScaledObjectList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []HTTPScaledObject `json:"items"`
}
