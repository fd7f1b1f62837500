package v1alpha1

// Annotations that users write on a workload.
const (
	// ImageAnnotation names the PackageImage, of the same namespace, whose images the workload is to run.
	ImageAnnotation = Prefix + "image"
	// ContainerAnnotation names the container that runs them, in a pod that has several.
	ContainerAnnotation = Prefix + "container"
)

// RejectionsAnnotation is written by the operator on a PackageImage or a Knative function.
// It repeats the releases that failed or were undone, for a restore without status.
const RejectionsAnnotation = Prefix + "rejections"

// Condition types of a PackageImage, beside Ready and AnnotationsValid.
const (
	// PublishedCondition says whether the image is of the current archive and spec.
	PublishedCondition = "Published"
	// RolledOutCondition says whether every workload runs that image, with ready pods.
	RolledOutCondition = "RolledOut"
	// BaseUpToDateCondition says whether the images that run are on what the base's tag points to.
	BaseUpToDateCondition = "BaseUpToDate"
)

// Reasons of a PackageImage that are no failures.
const (
	AssemblingReason = "Assembling"
	PushedReason     = "Pushed"
	NoWorkloadReason = "NoWorkload"
	ReportOnlyReason = "ReportOnly"
	RolledOutReason  = "RolledOut"
	NoArchiveReason  = "NoArchive"
)

// Reasons for which a PackageImage has no current image, or a workload does not run it.
const (
	BaseNotFoundReason      = "BaseNotFound"
	BaseUnreadableReason    = "BaseUnreadable"
	BaseIncompatibleReason  = "BaseIncompatible"
	ArchiveUnreadableReason = "ArchiveUnreadable"
	NoCommandReason         = "NoCommand"
	RegistryFullReason      = "RegistryFull"
	WorkloadFailingReason   = "WorkloadFailing"
	PodsNotReadyReason      = "PodsNotReady"
	PodsRejectedReason      = "PodsRejected"
	ManualRollbackReason    = "ManualRollback"
	LanguageMismatchReason  = "LanguageMismatch"
)
