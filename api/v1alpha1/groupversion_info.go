// Package v1alpha1 holds the operator's own kinds, annotations and reasons.
//
// +kubebuilder:object:generate=true
// +groupName=buildermgr.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the operator's API group.
var GroupVersion = schema.GroupVersion{Group: "buildermgr.dev", Version: "v1alpha1"}

// AddToScheme registers every kind of the group.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&ArchiveTransfer{}, &ArchiveTransferList{}, &CrashLogRequest{}, &CrashLogRequestList{},
		&BuilderManager{}, &BuilderManagerList{}, &GitSource{}, &GitSourceList{}, &PackageBuild{}, &PackageBuildList{},
		&PackageImage{}, &PackageImageList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
