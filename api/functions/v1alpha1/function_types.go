package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/lenient"
)

// Function keeps the middleware of a function that Knative's func CLI has deployed up to date.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=func
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Middleware",type=string,JSONPath=`.status.middleware.current`
// +kubebuilder:printcolumn:name="Pending Rebuild",type=string,JSONPath=`.status.middleware.pendingRebuild`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type Function struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	lenient.Mark      `json:"-"`

	// +optional
	Spec FunctionSpec `json:"spec"`
	// +optional
	Status FunctionStatus `json:"status,omitzero"`
}

// FunctionSpec says where the source is. Each `func deploy` replaces all of it.
// +kubebuilder:pruning:PreserveUnknownFields
type FunctionSpec struct {
	// Repository holds the function's source.
	// +optional
	Repository Repository `json:"repository,omitzero"`

	// Registry holds the function's image.
	// +optional
	Registry Registry `json:"registry,omitzero"`

	// AutoUpdateMiddleware says whether outdated middleware is updated. Default: the operator's setting.
	// +optional
	AutoUpdateMiddleware *bool `json:"autoUpdateMiddleware,omitempty"`
}

// Repository is a folder on a branch. Releases of func-operator differ in what they call the two.
// +kubebuilder:pruning:PreserveUnknownFields
type Repository struct {
	// URL is an HTTP(S) or SSH address.
	// +kubebuilder:validation:MinLength=1
	URL string `json:"url"`

	// Branch is the one to read. Default: the repository's default branch.
	// +optional
	Branch string `json:"branch,omitempty"`

	// Revision is another name for branch. It also takes a tag, a full ref or a whole commit hash.
	// +optional
	Revision string `json:"revision,omitempty"`

	// Path is the folder that has func.yaml. Default: the root, or else the folder whose func.yaml has this object's name.
	// +optional
	Path string `json:"path,omitempty"`

	// Dir is another name for path.
	// +optional
	Dir string `json:"dir,omitempty"`

	// AuthSecretRef names a Secret with a token, a username and password, or an SSH key.
	// +optional
	AuthSecretRef *SecretReference `json:"authSecretRef,omitempty"`
}

// Registry says how to log in to the registry of the deployed image.
// +kubebuilder:pruning:PreserveUnknownFields
type Registry struct {
	// AuthSecretRef names a Secret with a Docker configuration that may push to the image's repository.
	// +optional
	AuthSecretRef *SecretReference `json:"authSecretRef,omitempty"`
}

// SecretReference names a Secret of the Function's namespace.
type SecretReference struct {
	// Name is the Secret's.
	// +optional
	Name string `json:"name,omitempty"`
}

// FunctionStatus is what is deployed, and how it stands.
// +kubebuilder:pruning:PreserveUnknownFields
type FunctionStatus struct {
	// Name is the one in func.yaml, which the workload bears.
	Name string `json:"name"`

	// Git is the tip of the branch.
	// +optional
	Git GitStatus `json:"git,omitzero"`

	// Deployment is the image that serves.
	// +optional
	Deployment DeploymentStatus `json:"deployment,omitzero"`

	// Middleware is the library that serves the function's code.
	// +optional
	Middleware MiddlewareStatus `json:"middleware"`

	// Service is how the function is reached.
	// +optional
	Service ServiceStatus `json:"service,omitzero"`

	// History lists the last 20 deployments and updates, newest first.
	// +optional
	History []HistoryEntry `json:"history,omitempty"`

	// Conditions are SourceReady, Deployed, MiddlewareUpToDate, ServiceReady and Ready. Update describes the latest rebuild.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// GitStatus is what the repository last showed.
// +kubebuilder:pruning:PreserveUnknownFields
type GitStatus struct {
	// ResolvedBranch is the branch or tag that was read.
	// +optional
	ResolvedBranch string `json:"resolvedBranch,omitempty"`
	// ResolvedRevision is another name for resolvedBranch.
	// +optional
	ResolvedRevision string `json:"resolvedRevision,omitempty"`
	// ObservedCommit is its tip.
	// +optional
	ObservedCommit string `json:"observedCommit,omitempty"`
	// LastChecked is the last check before this status was written. A check that finds nothing new writes nothing.
	// +optional
	LastChecked *metav1.Time `json:"lastChecked,omitempty"`
}

// DeploymentStatus describes the deployed image.
// +kubebuilder:pruning:PreserveUnknownFields
type DeploymentStatus struct {
	// Image is its name.
	// +optional
	Image string `json:"image,omitempty"`
	// ImageBuilt is when it was deployed or rebuilt.
	// +optional
	ImageBuilt *metav1.Time `json:"imageBuilt,omitempty"`
	// Revision is the commit that its label names.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Deployer is knative, raw or keda.
	// +optional
	Deployer string `json:"deployer,omitempty"`
	// Runtime is the function's language.
	// +optional
	Runtime string `json:"runtime,omitempty"`
}

// MiddlewareStatus compares the deployed version with the newest.
// +kubebuilder:pruning:PreserveUnknownFields
type MiddlewareStatus struct {
	// Current is the deployed version.
	// +optional
	Current string `json:"current,omitempty"`
	// Available is the newest version, while the deployed one is older.
	// +optional
	Available string `json:"available,omitempty"`
	// PendingRebuild says that the middleware is outdated, and automatic updates are on.
	// +optional
	PendingRebuild bool `json:"pendingRebuild"`
	// AutoUpdate is the setting in force.
	// +optional
	AutoUpdate AutoUpdateStatus `json:"autoUpdate"`
	// LastRebuild is when the operator last updated the function.
	// +optional
	LastRebuild *metav1.Time `json:"lastRebuild,omitempty"`
}

// AutoUpdateStatus says whether updates start by themselves, and on whose word.
type AutoUpdateStatus struct {
	// Enabled says whether they do.
	// +optional
	Enabled bool `json:"enabled"`
	// Source is function or operator.
	// +optional
	Source string `json:"source,omitempty"`
}

// ServiceStatus describes the workload.
// +kubebuilder:pruning:PreserveUnknownFields
type ServiceStatus struct {
	// URL is where it answers.
	// +optional
	URL string `json:"url,omitempty"`
	// Ready is true, false or unknown.
	// +optional
	Ready string `json:"ready,omitempty"`
}

// HistoryEntry is one deployment or update.
type HistoryEntry struct {
	// Time is when it ended.
	Time metav1.Time `json:"time"`
	// Message says what happened.
	Message string `json:"message"`
}

// FunctionList is a list of Functions.
// +kubebuilder:object:root=true
type FunctionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Function `json:"items"`
}
