package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/lenient"
)

// ArchiveTransfer lets the holder of a token move one archive to or from storage, for its namespace.
// The kubectl plugin creates it, so that a user's own RBAC decides and no user needs storage's key.
// The operator deletes it when it is used, or after ten minutes.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Upload",type=integer,JSONPath=`.spec.uploadBytes`
// +kubebuilder:printcolumn:name="Download",type=string,JSONPath=`.spec.downloadPackage`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ArchiveTransfer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	lenient.Mark      `json:"-"`

	Spec ArchiveTransferSpec `json:"spec"`
	// +optional
	Status ArchiveTransferStatus `json:"status,omitzero"`
}

// ArchiveTransferSpec says what may be moved, and by whom.
// +kubebuilder:validation:XValidation:rule="has(self.uploadBytes) != has(self.downloadPackage)",message="set either uploadBytes or downloadPackage"
// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a transfer cannot be changed"
type ArchiveTransferSpec struct {
	// TokenSHA256 is the hex digest of the token that the caller presents.
	// +kubebuilder:validation:Pattern=`^[0-9a-f]{64}$`
	TokenSHA256 string `json:"tokenSHA256"`

	// User is the caller's name, as `kubectl auth whoami` gives it. The operator lets that user reach the path while the transfer is open.
	// Without it, the caller needs the right to proxy to the Service builder-manager-transfer.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	User string `json:"user,omitempty"`

	// UploadBytes is the size of the source archive to store.
	// +kubebuilder:validation:Minimum=1
	// +optional
	UploadBytes int64 `json:"uploadBytes,omitempty"`

	// UploadPackage names the Package that the source is for, so that it is pruned with that Package's other sources.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	UploadPackage string `json:"uploadPackage,omitempty"`

	// DownloadPackage names the Package whose deployment archive is read.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	DownloadPackage string `json:"downloadPackage,omitempty"`

	// DownloadBuild is the number of the build whose archive is read. Default: the one that serves.
	// +kubebuilder:validation:Minimum=1
	// +optional
	DownloadBuild int64 `json:"downloadBuild,omitempty"`

	// DownloadLog reads that build's log, compressed with gzip, in place of its archive.
	// +optional
	DownloadLog bool `json:"downloadLog,omitempty"`
}

// ArchiveTransferStatus says where to go.
type ArchiveTransferStatus struct {
	// Path is the address of the transfer below the API server's, which passes it on to the operator.
	// +optional
	Path string `json:"path,omitempty"`

	// NotAdmitted says why the operator could not let the user reach the path, which then works only for those who have that right anyway.
	// +optional
	NotAdmitted string `json:"notAdmitted,omitempty"`

	// Refusal says why the transfer cannot be made.
	// +optional
	Refusal string `json:"refusal,omitempty"`
}

// ArchiveTransferList is a list of ArchiveTransfers.
// +kubebuilder:object:root=true
type ArchiveTransferList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ArchiveTransfer `json:"items"`
}
