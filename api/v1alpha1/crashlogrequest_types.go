package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/lenient"
)

// CrashLogRequest requests the plain text of a failed release's crash output. The kubectl plugin creates it.
// The operator stores the text in a Secret that only a user or group with the right to read that pod's log can get.
// It deletes the request and the Secret after one minute.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Pod",type=string,JSONPath=`.spec.crash.pod`
// +kubebuilder:printcolumn:name="User",type=string,JSONPath=`.spec.user`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type CrashLogRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	lenient.Mark      `json:"-"`

	// Spec names the crash and the reader.
	Spec CrashLogRequestSpec `json:"spec"`
	// Status names the Secret, or gives the reason why there is none.
	// +optional
	Status CrashLogRequestStatus `json:"status,omitzero"`
}

// CrashLogRequestSpec names the crash and the reader.
type CrashLogRequestSpec struct {
	// Crash is a copy of the field of that name in a rejection, from this namespace.
	Crash Crash `json:"crash"`

	// User is the reader's name, as `kubectl auth whoami` prints it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	User string `json:"user"`

	// Groups are the reader's groups.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1024
	// +kubebuilder:validation:items:MaxLength=512
	// +optional
	Groups []string `json:"groups,omitempty"`
}

// CrashLogRequestStatus names the Secret, or gives the reason why there is none.
type CrashLogRequestStatus struct {
	// SecretNamespace is the operator's namespace.
	// +optional
	SecretNamespace string `json:"secretNamespace,omitempty"`
	// SecretName is the Secret whose key "output" has the text.
	// +optional
	SecretName string `json:"secretName,omitempty"`
	// Error is the reason why the request was rejected.
	// +optional
	Error string `json:"error,omitempty"`
}

// CrashLogRequestList is a list of CrashLogRequests.
// +kubebuilder:object:root=true
type CrashLogRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []CrashLogRequest `json:"items"`
}
