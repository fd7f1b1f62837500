package v1alpha1

// Condition types that the operator adds to a Package, beside Fission's Ready and BuildSucceeded.
const (
	// BuildCondition carries the precise reason for the state that Fission's conditions only name.
	BuildCondition = "Build"
	// UpToDateCondition says whether spec.deployment was built from the current inputs.
	// An Environment has it, False, while its builder is held on an earlier image of its tag.
	UpToDateCondition = "UpToDate"
	// ArchiveCompleteCondition exists, False, when the archive had to leave files out.
	ArchiveCompleteCondition = "ArchiveComplete"
	// ArchiveAvailableCondition exists, False, while storage does not have the deployment archive for the Package's namespace.
	ArchiveAvailableCondition = "ArchiveAvailable"
	// AnnotationsValidCondition exists, False, when an annotation cannot be read. Environments get it too.
	AnnotationsValidCondition = "AnnotationsValid"
	// RecordCondition holds the operator's own state in its message.
	RecordCondition = "BuildRecord"
)

// Condition types of a BuilderManager.
const (
	// ReadyCondition is True when a manager works, and Active and StorageReady are both True.
	ReadyCondition = "Ready"
	// ActiveCondition is False while the operator stands by.
	ActiveCondition = "Active"
	// StorageReadyCondition says whether archives can be stored.
	StorageReadyCondition = "StorageReady"
	// SettingsAppliedCondition says whether the manager runs with the BuilderManager's spec.settings.
	SettingsAppliedCondition = "SettingsApplied"
	// HandoverSafeCondition exists beside Fission. It is False when Fission's
	// builder manager also hosts controllers that this operator does not replace.
	HandoverSafeCondition = "HandoverSafe"
	// SpaceAvailableCondition exists, False, when the built-in storage will soon refuse a namespace.
	SpaceAvailableCondition = "SpaceAvailable"
	// ObjectsReadableCondition exists, False, and names the objects that are skipped as too large or malformed.
	ObjectsReadableCondition = "ObjectsReadable"
)

// Reasons of an Environment. A Package that waits for its builder repeats them.
const (
	BuilderReadyReason     = "BuilderReady"
	NoBuilderReason        = "NoBuilder"
	BuilderStartingReason  = "BuilderStarting"
	ImagePullFailedReason  = "ImagePullFailed"
	QuotaExceededReason    = "QuotaExceeded"
	AdmissionDeniedReason  = "AdmissionDenied"
	UnschedulableReason    = "Unschedulable"
	BuilderCrashedReason   = "BuilderCrashed"
	InvalidBuilderReason   = "InvalidBuilder"
	ForbiddenSettingReason = "ForbiddenSetting"
)

// Reasons for which a Package waits.
const (
	QueuedReason              = "Queued"
	EnvironmentNotFoundReason = "EnvironmentNotFound"
	BuildInputMissingReason   = "BuildInputMissing"
	StorageNotReadyReason     = "StorageNotReady"
	NamespaceNotListedReason  = "NamespaceNotListed"
)

// Reasons for which a Package is refused without a build. Mending the cause starts one.
const (
	NothingToBuildReason            = "NothingToBuild"
	CrossNamespaceEnvironmentReason = "CrossNamespaceEnvironment"
	InvalidAnnotationReason         = "InvalidAnnotation"
	ObjectTooLargeReason            = "ObjectTooLarge"
)

// Reasons for which a build ends, beside those that the agent gives.
const (
	CancelledReason          = "Cancelled"
	SupersededReason         = "Superseded"
	BuilderLostReason        = "BuilderLost"
	BuilderEvictedReason     = "BuilderEvicted"
	StorageUnavailableReason = "StorageUnavailable"
	ArchiveTooLargeReason    = "ArchiveTooLarge"
	BuildInputInvalidReason  = "BuildInputInvalid"
	PushFailedReason         = "PushFailed"
	StorageFullReason        = "StorageFull"
	SourceDiffersReason      = "SourceDiffers"
	SourceForbiddenReason    = "SourceForbidden"
)

// Reasons of the UpToDate, ArchiveAvailable, ArchiveComplete and AnnotationsValid conditions.
const (
	CurrentReason           = "Current"
	AdoptedReason           = "Adopted"
	RebuildingReason        = "Rebuilding"
	BuilderChangedReason    = "BuilderChanged"
	OutdatedOnPurposeReason = "OutdatedOnPurpose"
	UpdatesHaltedReason     = "UpdatesHalted"
	UpdateHeldReason        = "UpdateHeld"
	ArchiveLostReason       = "ArchiveLost"
	FilesOmittedReason      = "FilesOmitted"
	UnknownAnnotationReason = "UnknownAnnotation"
)

// Reasons of a BuilderManager.
const (
	ActiveReason              = "Active"
	StockManagerRunningReason = "StockManagerRunning"
	FissionNotFoundReason     = "FissionNotFound"
	FissionTooOldReason       = "FissionTooOld"
	StorageHealthyReason      = "StorageHealthy"
	StorageStartingReason     = "StorageStarting"
	NoStorageClassReason      = "NoStorageClass"
	VolumePendingReason       = "VolumePending"
	NoStorageReason           = "NoStorage"
	InspectionFailedReason    = "InspectionFailed"
	ManagerNotRunningReason   = "ManagerNotRunning"
	WaitingForCRDsReason      = "WaitingForCRDs"
	InvalidSettingsReason     = "InvalidSettings"
	WatchFailedReason         = "WatchFailed"
	SigningKeyMissingReason   = "SigningKeyMissing"
	SpaceLowReason            = "SpaceLow"
	OnlyBuildsHostedReason    = "OnlyBuildsHosted"
	HostsVersioningReason     = "HostsVersioning"
)

// ObjectUnreadableReason is on the BuilderManager and on an Event, for an object that is too large or malformed.
const ObjectUnreadableReason = "ObjectUnreadable"

// PackageNotFoundReason is on a Function whose Package was deleted.
const PackageNotFoundReason = "PackageNotFound"

// PublishRefusedReason is on an Event, when the API server or a webhook refuses the write to spec.deployment.
const PublishRefusedReason = "PublishRefused"

// ImageCheckFailedReason is on an Event, when the registry does not say what a builder's tag points to.
const ImageCheckFailedReason = "ImageCheckFailed"

// FunctionsActiveCondition is on the BuilderManager, and says whether Knative functions are kept up to date.
const FunctionsActiveCondition = "FunctionsActive"

// Why they are not.
const (
	FuncOperatorRunningReason = "FuncOperatorRunning"
	InvalidDefaultReason      = "InvalidDefault"
)

// RolledBackCondition is True on a Package that serves an earlier archive on request, and False if that request was not met.
const RolledBackCondition = "RolledBack"

// Its reasons.
const (
	EarlierArchiveReason     = "EarlierArchive"
	RollbackRefusedReason    = "RollbackRefused"
	DeploymentRevertedReason = "DeploymentReverted"
)
