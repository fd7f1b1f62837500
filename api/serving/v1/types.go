// Package v1 holds the fields of Knative Serving's kinds that the operator reads. It only ever patches them.
//
// +kubebuilder:object:generate=true
// +kubebuilder:skip
package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is Knative Serving's API group.
var GroupVersion = schema.GroupVersion{Group: "serving.knative.dev", Version: "v1"}

// ServiceLabel has the name of the Service on all that Knative makes for it.
const ServiceLabel = "serving.knative.dev/service"

// AddToScheme registers the kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Service{}, &ServiceList{}, &Revision{}, &RevisionList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Service makes a Revision of each new template, and routes requests to them.
// +kubebuilder:object:root=true
type Service struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ServiceSpec   `json:"spec"`
	Status ServiceStatus `json:"status,omitzero"`
}

// ServiceSpec sends all requests to the latest Revision if Traffic is empty.
type ServiceSpec struct {
	Template Template        `json:"template"`
	Traffic  []TrafficTarget `json:"traffic,omitempty"`
}

// Template describes the next Revision. If it has a name, that must change with it.
type Template struct {
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              RevisionSpec `json:"spec"`
}

// RevisionSpec is part of a pod's spec.
type RevisionSpec struct {
	Containers       []Container                   `json:"containers"`
	InitContainers   []Container                   `json:"initContainers,omitempty"`
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`
}

// Container may have no name if it is the only one.
type Container struct {
	Name  string `json:"name,omitempty"`
	Image string `json:"image"`
}

// TrafficTarget is a share of the requests. Without a RevisionName it follows the latest.
type TrafficTarget struct {
	RevisionName string `json:"revisionName,omitempty"`
	Percent      int64  `json:"percent,omitempty"`
}

// ServiceStatus describes the generation that it has observed.
type ServiceStatus struct {
	ObservedGeneration        int64       `json:"observedGeneration,omitempty"`
	URL                       string      `json:"url,omitempty"`
	LatestCreatedRevisionName string      `json:"latestCreatedRevisionName,omitempty"`
	LatestReadyRevisionName   string      `json:"latestReadyRevisionName,omitempty"`
	Conditions                []Condition `json:"conditions,omitempty"`
}

// Condition leaves out the time, which one odd object could make unreadable for the whole list.
type Condition struct {
	Type    string                 `json:"type"`
	Status  metav1.ConditionStatus `json:"status"`
	Reason  string                 `json:"reason,omitempty"`
	Message string                 `json:"message,omitempty"`
}

// FindCondition returns the zero Condition if the Service has none of that type.
func (s *Service) FindCondition(conditionType string) Condition {
	for _, condition := range s.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return Condition{}
}

// FindPinnedTraffic returns the largest share of requests that is pinned to a Revision, or the zero TrafficTarget.
func (s *Service) FindPinnedTraffic() TrafficTarget {
	var largest TrafficTarget
	for _, target := range s.Spec.Traffic {
		if target.RevisionName != "" && target.Percent > largest.Percent {
			largest = target
		}
	}
	return largest
}

// ServiceList is a list of Services.
// +kubebuilder:object:root=true
type ServiceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Service `json:"items"`
}

// Revision is one template of a Service, frozen.
// +kubebuilder:object:root=true
type Revision struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RevisionSpec `json:"spec"`
}

// RevisionList is a list of Revisions.
// +kubebuilder:object:root=true
type RevisionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Revision `json:"items"`
}
