// Package v1 holds the part of Fission's API that the operator reads.
//
// These types are partial. A full update from them would erase the fields they
// lack, so existing objects are only ever patched.
//
// +kubebuilder:object:generate=true
// +groupName=fission.io
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is Fission's API group.
var GroupVersion = schema.GroupVersion{Group: "fission.io", Version: "v1"}

// AddToScheme registers Environment, Package and Function.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Environment{}, &EnvironmentList{}, &Package{}, &PackageList{}, &Function{}, &FunctionList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Condition types that Fission defines.
const (
	ReadyCondition          = "Ready"
	BuildSucceededCondition = "BuildSucceeded"
	PackageReadyCondition   = "PackageReady"
	OCIPublishedCondition   = "OCIPublished"
)

// Condition reasons that Fission defines.
const (
	BuildPendingReason       = "BuildPending"
	BuildRunningReason       = "BuildRunning"
	BuildSucceededReason     = "BuildSucceeded"
	BuildFailedReason        = "BuildFailed"
	NoBuildRequiredReason    = "NoBuildRequired"
	PackageReadyReason       = "PackageReady"
	PackageBuildFailedReason = "PackageBuildFailed"
	OCIPublishedReason       = "OCIPublished"
	OCIPublishDegradedReason = "OCIPublishDegraded"
)
