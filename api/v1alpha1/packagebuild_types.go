package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/lenient"
)

// PackageBuild is the history of one run of a Package's build. The operator
// writes it and keeps the last 20 for each Package. Creating, editing or
// deleting one starts and stops nothing.
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=pkgbuild
// +kubebuilder:printcolumn:name="Package",type=string,JSONPath=`.spec.package`
// +kubebuilder:printcolumn:name="Attempt",type=integer,JSONPath=`.spec.attempt`
// +kubebuilder:printcolumn:name="Trigger",type=string,JSONPath=`.spec.trigger`
// +kubebuilder:printcolumn:name="Result",type=string,JSONPath=`.status.result`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name="Duration",type=string,JSONPath=`.status.timings.total`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Pod",type=string,priority=1,JSONPath=`.status.pod`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.message`
type PackageBuild struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	lenient.Mark      `json:"-"`

	Spec PackageBuildSpec `json:"spec"`
	// Status is no subresource, so that a short build is recorded in one write.
	// +optional
	Status PackageBuildStatus `json:"status,omitzero"`
}

// Trigger says why a build ran.
type Trigger string

// The triggers.
const (
	// TriggerCreated is a Package's first build.
	TriggerCreated Trigger = "Created"
	// TriggerSource is a changed source, or a change to how it is read.
	TriggerSource Trigger = "Source"
	// TriggerCommit is a new commit in the repository of a GitSource.
	TriggerCommit Trigger = "Commit"
	// TriggerBuilder is a builder whose image or variables changed.
	TriggerBuilder Trigger = "Builder"
	// TriggerCommand is a changed build command or list of build inputs.
	TriggerCommand Trigger = "Command"
	// TriggerEnvironment is another Environment, or a change to its command or keeparchive.
	TriggerEnvironment Trigger = "Environment"
	// TriggerRequest is a status write of "pending", or the rebuild annotation.
	TriggerRequest Trigger = "Request"
	// TriggerArchiveLost is a deployment archive that storage no longer has.
	TriggerArchiveLost Trigger = "ArchiveLost"
	// TriggerRestored is a Package that came from a backup, with an archive of unknown inputs.
	TriggerRestored Trigger = "Restored"
)

// PackageBuildSpec holds the inputs of the run.
type PackageBuildSpec struct {
	// Package is the name of the Package that was built.
	Package string `json:"package"`
	// Attempt counts the Package's runs, retries included.
	// +optional
	Attempt int64 `json:"attempt,omitempty"`
	// Trigger says why it ran: Created, Source, Commit, Command, Environment, Builder, Request, ArchiveLost or Restored.
	// +optional
	Trigger Trigger `json:"trigger,omitempty"`
	// Environment is the name of the Environment whose builder ran it.
	// +optional
	Environment string `json:"environment,omitempty"`
	// Command is the build command.
	// +optional
	Command string `json:"command,omitempty"`
	// Source is the source's URL without credentials, or the digest of its literal bytes.
	// +optional
	Source string `json:"source,omitempty"`
	// Commit is the repository and commit that the source came from, as URL@COMMIT.
	// +optional
	Commit string `json:"commit,omitempty"`
}

// Result is how a run ended.
type Result string

// The results.
const (
	ResultRunning   Result = "Running"
	ResultSucceeded Result = "Succeeded"
	ResultFailed    Result = "Failed"
	ResultCancelled Result = "Cancelled"
)

// PackageBuildStatus holds the outcome of the run.
type PackageBuildStatus struct {
	// Result is Running, Succeeded, Failed or Cancelled.
	// +optional
	Result Result `json:"result,omitempty"`
	// Reason is the cause of the result, in one word.
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message is the cause of the result, and what to do about it.
	// +optional
	Message string `json:"message,omitempty"`
	// ExitCode is the build command's, if it failed by itself.
	// +optional
	ExitCode *int `json:"exitCode,omitempty"`

	// Pod is the builder pod, as namespace/name.
	// +optional
	Pod string `json:"pod,omitempty"`
	// BuilderImage is the image that the pod ran, by digest.
	// +optional
	BuilderImage string `json:"builderImage,omitempty"`
	// ArchiveURL is where the deployment archive was stored: a URL, or an image by digest.
	// +optional
	ArchiveURL string `json:"archiveURL,omitempty"`
	// ArchiveSHA256 is the deployment archive's checksum.
	// +optional
	ArchiveSHA256 string `json:"archiveSHA256,omitempty"`

	// ReusedFrom names the Package of the same inputs whose result was taken, in place of running the command.
	// +optional
	ReusedFrom string `json:"reusedFrom,omitempty"`

	// StartTime is when the run was handed to the pod.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^[0-9-]+T[0-9:]+Z$`
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// CompletionTime is when the run ended.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^[0-9-]+T[0-9:]+Z$`
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// Timings says where the time went.
	// +optional
	Timings Timings `json:"timings,omitzero"`

	// LogTail is the end of the build's output.
	// +optional
	LogTail string `json:"logTail,omitempty"`
	// LogURL is where the whole log was stored, if it is longer than that.
	// +optional
	LogURL string `json:"logURL,omitempty"`
}

// Timings holds durations in Go's notation, such as "1m2.5s". They are strings
// so that an edited value cannot stop the operator from reading the others.
type Timings struct {
	// Queued is the time from the request to the start.
	// +optional
	Queued string `json:"queued,omitempty"`
	// Fetch is the time to get and unpack the source.
	// +optional
	Fetch string `json:"fetch,omitempty"`
	// Build is the time that the command ran.
	// +optional
	Build string `json:"build,omitempty"`
	// Pack is the time to make the archive.
	// +optional
	Pack string `json:"pack,omitempty"`
	// Upload is the time to move the archive to storage.
	// +optional
	Upload string `json:"upload,omitempty"`
	// Total is the time from the start to the end.
	// +optional
	Total string `json:"total,omitempty"`
}

// PackageBuildList is a list of PackageBuilds.
// +kubebuilder:object:root=true
type PackageBuildList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PackageBuild `json:"items"`
}
