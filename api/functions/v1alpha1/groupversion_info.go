// Package v1alpha1 holds the kind Function of func-operator, which Knative's func CLI creates.
//
// +kubebuilder:object:generate=true
// +groupName=functions.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/buildermgr/builder-manager/api/lenient"
)

// GroupVersion is func-operator's API group.
var GroupVersion = schema.GroupVersion{Group: "functions.dev", Version: "v1alpha1"}

// AddToScheme registers the kind.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Function{}, &FunctionList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Function) UnmarshalJSON(data []byte) (err error) {
	type plain Function
	f.Unreadable, err = lenient.Decode(data, (*plain)(f))
	return err
}
