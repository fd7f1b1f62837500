package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/lenient"
)

// GitSource follows a Git repository into a Package of the same name, which it creates and keeps.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=gitsrc
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=`.spec.repository.url`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Serving",type=string,priority=1,JSONPath=`.status.archive.commit`
// +kubebuilder:printcolumn:name="Checked",type=date,priority=1,JSONPath=`.status.lastCheckTime`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type GitSource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	lenient.Mark      `json:"-"`

	// Spec says which repository to follow, and how to build it.
	Spec GitSourceSpec `json:"spec"`
	// Status says what was last found in the repository, and what became of it.
	// +optional
	Status GitSourceStatus `json:"status,omitzero"`
}

// GitSourceSpec says which repository to follow, and how to build it.
type GitSourceSpec struct {
	// Repository says where the source is.
	Repository GitRepository `json:"repository"`

	// Environment is the name of the Environment, in this namespace, whose builder builds the source.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Environment string `json:"environment"`

	// BuildCommand is the Package's build command. Default: the Environment's.
	// +kubebuilder:validation:MaxLength=16384
	// +optional
	BuildCommand string `json:"buildcmd,omitempty"`

	// Interval is the time between two checks of the repository, such as "30s" or "1h30m".
	// Default: 1m. A value below the operator's minimum counts as that minimum.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,3})?(s|m|h)){1,3}$`
	// +optional
	Interval string `json:"interval,omitempty"`

	// Suspend stops all checks and leaves the Package as it is.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// AutoUpdate says whether a changed builder rebuilds the Package. New commits are built either way.
	// Default: the Environment's setting, and then the BuilderManager's.
	// +optional
	AutoUpdate *bool `json:"autoUpdate,omitempty"`

	// RegistryAuthSecretRef names the dockerconfigjson Secret with which the built archive is pushed to a registry.
	// +optional
	RegistryAuthSecretRef *SecretReference `json:"registryAuthSecretRef,omitempty"`

	// WebhookSecretRef names a Secret whose key "token" signs the push webhooks for this source.
	// Its annotation buildermgr.dev/git-hosts must list the repository's host.
	// +optional
	WebhookSecretRef *SecretReference `json:"webhookSecretRef,omitempty"`

	// CommitStatus reports each build and rollout to the repository's server.
	// +optional
	CommitStatus *CommitStatus `json:"commitStatus,omitempty"`
}

// CommitStatus says how builds are reported on their commits.
type CommitStatus struct {
	// SecretRef names a Secret with an access token under "token", "password" or "bearerToken", and optionally "ca.crt".
	// Its annotation buildermgr.dev/git-hosts must list the repository's host.
	SecretRef SecretReference `json:"secretRef"`

	// Provider is github, gitlab or gitea. Default: the one of these words that the host's name has.
	// +kubebuilder:validation:Enum=github;gitlab;gitea
	// +optional
	Provider string `json:"provider,omitempty"`

	// APIURL is the root of the server's API, such as https://git.example.com/api/v4. Default: the provider's usual one.
	// +kubebuilder:validation:MaxLength=900
	// +kubebuilder:validation:Pattern=`^https?://[^@?#]+$`
	// +optional
	APIURL string `json:"apiURL,omitempty"`

	// Context is the name of the build's status. Default: buildermgr/NAMESPACE/NAME. The rollout's status appends /rollout.
	// +kubebuilder:validation:MaxLength=200
	// +optional
	Context string `json:"context,omitempty"`
}

// RolloutReport is a commit status for the rollout of an archive.
type RolloutReport struct {
	// Commit is the commit that has the status.
	Commit string `json:"commit"`
	// State is pending, success, failure or error.
	State string `json:"state"`
	// Archive identifies the archive, as in a PackageImage's status.
	Archive string `json:"archive"`
}

// GitRepository names a folder at one revision of a repository.
// +kubebuilder:validation:XValidation:rule="[has(self.branch), has(self.tag), has(self.semver), has(self.commit)].filter(x, x).size() <= 1",message="set at most one of branch, tag, semver and commit"
type GitRepository struct {
	// URL is https://HOST/PATH, http://HOST/PATH, ssh://USER@HOST[:PORT]/PATH or USER@HOST:PATH. It holds no password.
	// +kubebuilder:validation:MaxLength=900
	// +kubebuilder:validation:XValidation:rule="self.matches('^(https?://|ssh://|[^/:@]+@[^/@]+:).+')",message="url must start with https://, http://, ssh:// or USER@HOST:"
	// +kubebuilder:validation:XValidation:rule="!self.matches('^[a-z]+://[^/@]*:[^/]*@')",message="url must hold no password: put it in the Secret that authSecretRef names"
	URL string `json:"url"`

	// Branch is the branch to follow. Default: the repository's own default branch.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	Branch string `json:"branch,omitempty"`

	// Tag is the tag to follow.
	// +kubebuilder:validation:MaxLength=255
	// +optional
	Tag string `json:"tag,omitempty"`

	// SemVer follows the highest tag in a range of versions, such as "1.x" or ">=1.2 <2".
	// +kubebuilder:validation:MaxLength=255
	// +optional
	SemVer string `json:"semver,omitempty"`

	// Commit pins one commit, by all 40 digits of its hash.
	// +kubebuilder:validation:Pattern=`^[0-9a-fA-F]{40}$`
	// +optional
	Commit string `json:"commit,omitempty"`

	// Ref follows any ref by its whole name, such as refs/pull/1/head. It cannot be set beside branch, tag, semver or commit.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^refs/\S+$`
	// +optional
	Ref string `json:"ref,omitempty"`

	// Path is the folder to build. Commits that change nothing in it start no build. Default: the whole repository.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule="!self.matches('(^|/)[.][.](/|$)')",message="path must not contain '..'"
	// +optional
	Path string `json:"path,omitempty"`

	// Include names further folders and files, from the top of the repository. The build finds them where they lie in the repository,
	// as at ../../lib, and a commit to one starts a build.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=1024
	// +kubebuilder:validation:items:XValidation:rule="!self.matches('(^|/)[.][.](/|$)')",message="include must not contain '..': name it from the top of the repository"
	// +optional
	Include []string `json:"include,omitempty"`

	// Submodules says whether the submodules under Path are fetched. Default: true.
	// +optional
	Submodules *bool `json:"submodules,omitempty"`

	// AuthSecretRef names a Secret with "username" and "password", "bearerToken", or "identity" and "known_hosts",
	// and optionally "ca.crt". Its annotation buildermgr.dev/git-hosts must list the repository's host.
	// +optional
	AuthSecretRef *SecretReference `json:"authSecretRef,omitempty"`

	// InsecureAllowHTTPCredentials lets credentials be sent to an http:// URL, unencrypted.
	// +optional
	InsecureAllowHTTPCredentials bool `json:"insecureAllowHTTPCredentials,omitempty"`

	// InsecureAcceptUnknownHostKey accepts an SSH server that "known_hosts" does not list.
	// A server that it lists with another key is still refused.
	// +optional
	InsecureAcceptUnknownHostKey bool `json:"insecureAcceptUnknownHostKey,omitempty"`
}

// SecretReference names a Secret in the same namespace.
type SecretReference struct {
	// Name is the Secret's name.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`
}

// GitSourceStatus says what was last found in the repository, and what became of it.
type GitSourceStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Branch is the branch that is followed, also when it is the repository's default.
	// +optional
	Branch string `json:"branch,omitempty"`
	// Tag is the tag that is followed, or that the range of versions chose.
	// +optional
	Tag string `json:"tag,omitempty"`
	// Ref is the ref that is followed, if it is neither a branch nor a tag.
	// +optional
	Ref string `json:"ref,omitempty"`
	// Commit is the latest commit that was fetched.
	// +optional
	Commit string `json:"commit,omitempty"`
	// Revision is the branch or tag and the commit, shortened for display.
	// +optional
	Revision string `json:"revision,omitempty"`

	// LastCheckTime is when the last check of the repository ended.
	// +optional
	LastCheckTime *metav1.Time `json:"lastCheckTime,omitempty"`
	// LastHandledCheckNow is the value of the annotation buildermgr.dev/check-now at the last check.
	// +optional
	LastHandledCheckNow string `json:"lastHandledCheckNow,omitempty"`
	// Asked answers a value of check-now that names a commit.
	// +optional
	Asked AskedCommit `json:"asked,omitzero"`
	// Reported is the last commit status that was sent, as the commit and its state.
	// +optional
	Reported string `json:"reported,omitempty"`
	// ReportedRollout is the last commit status that was sent for a rollout.
	// +optional
	ReportedRollout RolloutReport `json:"reportedRollout,omitzero"`
	// LastPushTime is when the last signed push webhook arrived.
	// +optional
	LastPushTime *metav1.MicroTime `json:"lastPushTime,omitempty"`
	// Forwarded holds digests of the rebuild and cancel annotations that were last passed on to the Package.
	// +optional
	Forwarded map[string]string `json:"forwarded,omitempty"`

	// Source is the archive of the folder, which is the Package's source.
	// +optional
	Source GitSourceArchive `json:"source,omitzero"`
	// EarlierSources are the last 10 that were replaced, oldest first.
	// +listType=atomic
	// +optional
	EarlierSources []EarlierSource `json:"earlierSources,omitempty"`
	// Archive is the last good deployment archive.
	// +optional
	Archive BuiltArchive `json:"archive,omitzero"`
	// Builder compares the builder of that archive with the Environment's.
	// +optional
	Builder BuilderImages `json:"builder,omitzero"`

	// Events are the last 20 things that happened, oldest first.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	// +optional
	Events []GitSourceEvent `json:"events,omitempty"`

	// Conditions are SourceReady, Built, UpToDate, and Ready, which is derived from them.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// GitSourceArchive is the packed folder in storage.
type GitSourceArchive struct {
	// URL is where it is stored.
	// +optional
	URL string `json:"url,omitempty"`
	// SHA256 is its checksum.
	// +optional
	SHA256 string `json:"sha256,omitempty"`
	// Origin is URL@COMMIT of the commit that it was packed from. Later commits have left the folder as it was.
	// +optional
	Origin string `json:"origin,omitempty"`
	// Content identifies the names, modes and bytes of its files.
	// +optional
	Content string `json:"content,omitempty"`
	// Selection identifies the URL, ref, path and submodule setting under which it was last compared with the repository.
	// +optional
	Selection string `json:"selection,omitempty"`
	// LeftOut has a line for each of the first paths that a .sourceignore hides, with its rule.
	// +optional
	LeftOut string `json:"leftOut,omitempty"`
}

// EarlierSource is a set of files that the folder once had.
type EarlierSource struct {
	// Origin is URL@COMMIT of the commit that it was packed from.
	Origin string `json:"origin"`
	// Content identifies the names, modes and bytes of its files.
	Content string `json:"content"`
}

// AskedCommit is what a check found out about one commit.
type AskedCommit struct {
	// Commit has all its digits. It is empty if the commit is not in the history of what is followed.
	// +optional
	Commit string `json:"commit,omitempty"`
	// Content identifies the files that the source has at that commit.
	// +optional
	Content string `json:"content,omitempty"`
	// Problem says why either is not known.
	// +optional
	Problem string `json:"problem,omitempty"`
}

// BuiltArchive is a deployment archive.
type BuiltArchive struct {
	// URL is where it is stored: a URL, or an image by digest.
	// +optional
	URL string `json:"url,omitempty"`
	// SHA256 is its checksum, unless it is an image.
	// +optional
	SHA256 string `json:"sha256,omitempty"`
	// Commit is the one that it was built from, and so the one that is serving.
	// +optional
	Commit string `json:"commit,omitempty"`
	// BuildTime is when its build ended.
	// +optional
	BuildTime *metav1.Time `json:"buildTime,omitempty"`
}

// BuilderImages holds builder images, by digest.
type BuilderImages struct {
	// Current built the deployment archive.
	// +optional
	Current string `json:"current,omitempty"`
	// Available is the one that a new build would get.
	// +optional
	Available string `json:"available,omitempty"`
}

// GitSourceEvent is one thing that happened to a GitSource.
type GitSourceEvent struct {
	// Time is when it was noticed.
	Time metav1.Time `json:"time"`
	// Type is Normal or Warning.
	Type string `json:"type"`
	// Reason says what happened, in one word.
	Reason string `json:"reason"`
	// Message gives the details.
	// +optional
	Message string `json:"message,omitempty"`
}

// GitSourceList is a list of GitSources.
// +kubebuilder:object:root=true
type GitSourceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []GitSource `json:"items"`
}
