package v1alpha1

// CheckNowAnnotation checks a GitSource's repository each time its value changes.
const CheckNowAnnotation = Prefix + "check-now"

// AskedCommitPrefix starts a value of check-now that asks about the commit whose digits follow.
const AskedCommitPrefix = "commit:"

// GitHostsAnnotation lists the Git servers that a Secret may be used with, as HOST or HOST:PORT.
// Without it, whoever may write a GitSource could send any Secret of the namespace to a server of their own.
const GitHostsAnnotation = Prefix + "git-hosts"

// Condition types of a GitSource, beside Ready, UpToDate and AnnotationsValid.
const (
	// SourceReadyCondition says whether the Package has the source that the last check found.
	SourceReadyCondition = "SourceReady"
	// BuiltCondition repeats the Package's Build condition.
	BuiltCondition = "Built"
	// WebhookReadyCondition exists, False, when the source names a webhook Secret and no push can be accepted with it.
	WebhookReadyCondition = "WebhookReady"
	// StatusReportedCondition exists, False, while a commit status cannot be sent.
	StatusReportedCondition = "StatusReported"
)

// Reasons of a GitSource that are no failures.
const (
	FetchedReason       = "Fetched"
	FetchingReason      = "Fetching"
	SuspendedReason     = "Suspended"
	NoSourceReason      = "NoSource"
	SourceChangedReason = "SourceChanged"
	NothingNewReason    = "NothingNew"
	RepairedReason      = "Repaired"
)

// WebhookDisabledReason is on a GitSource that expects pushes while the operator does not listen for them.
const WebhookDisabledReason = "WebhookDisabled"

// Reasons for which a GitSource has no current source.
const (
	InvalidSourceReason        = "InvalidSource"
	SecretNotUsableReason      = "SecretNotUsable"
	InsecureCredentialsReason  = "InsecureCredentials"
	AuthenticationFailedReason = "AuthenticationFailed"
	HostKeyUnknownReason       = "HostKeyUnknown"
	HostKeyMismatchReason      = "HostKeyMismatch"
	CertificateUntrustedReason = "CertificateUntrusted"
	HostRefusedReason          = "HostRefused"
	ServerUnavailableReason    = "ServerUnavailable"
	RateLimitedReason          = "RateLimited"
	UnsupportedServerReason    = "UnsupportedServer"
	RepositoryNotFoundReason   = "RepositoryNotFound"
	RepositoryEmptyReason      = "RepositoryEmpty"
	BranchNotFoundReason       = "BranchNotFound"
	TagNotFoundReason          = "TagNotFound"
	CommitNotFoundReason       = "CommitNotFound"
	PathNotFoundReason         = "PathNotFound"
	LFSFailedReason            = "LFSFailed"
	ReportFailedReason         = "ReportFailed"
	RefNotFoundReason          = "RefNotFound"
	InvalidTreeReason          = "InvalidTree"
	RepositoryTooLargeReason   = "RepositoryTooLarge"
	FetchTimedOutReason        = "FetchTimedOut"
	FetchFailedReason          = "FetchFailed"
	PackageConflictReason      = "PackageConflict"
	PackageRefusedReason       = "PackageRefused"
)
