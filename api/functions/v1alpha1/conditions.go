package v1alpha1

// The annotations that func writes. The operator removes each once it has acted on it.
const (
	AnnotationPrefix = "functions.knative.dev/"
	// LastDeployedAnnotation is the time of a `func deploy`, in RFC 3339.
	LastDeployedAnnotation = AnnotationPrefix + "last-deployed"
)

// func-operator's conditions.
const (
	SourceReadyCondition        = "SourceReady"
	DeployedCondition           = "Deployed"
	MiddlewareUpToDateCondition = "MiddlewareUpToDate"
	ServiceReadyCondition       = "ServiceReady"
	ReadyCondition              = "Ready"
)

// func-operator's reasons.
const (
	UnknownReason               = "unknown"
	CloneSucceededReason        = "CloneSucceeded"
	AuthSecretNotFoundReason    = "AuthSecretNotFound"
	GitCloneFailedReason        = "GitCloneFailed"
	MetadataReadFailedReason    = "MetadataReadFailed"
	DeploySucceededReason       = "DeploySucceeded"
	NotDeployedReason           = "NotDeployed"
	DeployFailedReason          = "DeployFailed"
	UpToDateReason              = "UpToDate"
	SkipMiddlewareUpdateReason  = "SkipMiddlewareUpdate"
	MiddlewareOutdatedReason    = "MiddlewareOutdated"
	MiddlewareCheckFailedReason = "MiddlewareCheckFailed"
	ServiceReadyReason          = "ServiceReady"
	ServiceNotReadyReason       = "ServiceNotReady"
	ServiceReadyUnknownReason   = "ServiceReadyUnknown"
	ReconcileSucceededReason    = "ReconcileSucceeded"
)

// Our own conditions. func-operator's CRD would prune a field of ours, and keeps these.
const (
	// UpdateCondition is Unknown while a rebuild is under way, True after one, and False if it failed or is held.
	UpdateCondition = "Update"
	// RecordCondition holds the operator's own state, as JSON. It is no API.
	RecordCondition = "UpdateRecord"
	// LogCondition holds the end of the last build's log.
	LogCondition = "BuildLog"
)

// Reasons of UpdateCondition. It also has those of a Package's build.
const (
	PreparingReason      = "Preparing"
	BuildingReason       = "Building"
	RollingOutReason     = "RollingOut"
	UpdatedReason        = "Updated"
	UnprovenReason       = "Unproven"
	PublishedReason      = "Published"
	RolledBackReason     = "RolledBack"
	RolloutRefusedReason = "RolloutRefused"
	ImageRevertedReason  = "ImageReverted"
)
