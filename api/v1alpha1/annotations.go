package v1alpha1

// Prefix starts every label and annotation of the operator.
const Prefix = "buildermgr.dev/"

// Annotations that users write on an Environment or a Package. The Package's value wins.
const (
	// BuildTimeoutAnnotation is how long the build command may run.
	BuildTimeoutAnnotation = Prefix + "build-timeout"
	// IsolationAnnotation is "pod" for a single-use pod for each build, or "shared".
	// A Package cannot opt out of its Environment's "pod".
	IsolationAnnotation = Prefix + "isolation"
	// AutoUpdateAnnotation says whether a changed builder rebuilds the Package, in place of the BuilderManager's default.
	// "true" also follows a tag that has moved to another version of the language.
	AutoUpdateAnnotation = Prefix + "auto-update"
	// ReuseAnnotation is "false" to run the command even when an archive of the same inputs exists.
	ReuseAnnotation = Prefix + "reuse"
)

// Annotations that users write on an Environment.
const (
	// SecurityAnnotation is "restricted" to run the builder as an unprivileged
	// user, "image" to run it as the image's own, or "auto" to follow the namespace.
	SecurityAnnotation = Prefix + "security"
	// MinBuildersAnnotation and MaxBuildersAnnotation bound the number of builder pods, which follows the queue.
	MinBuildersAnnotation = Prefix + "min-builders"
	MaxBuildersAnnotation = Prefix + "max-builders"
	// IdleTimeoutAnnotation is how long a pod above the minimum is kept after it was last needed.
	IdleTimeoutAnnotation = Prefix + "idle-timeout"
	// CacheAnnotation is the size of a volume for dependency caches that outlive the pod.
	CacheAnnotation = Prefix + "cache"
	// CacheClassAnnotation is that volume's storage class.
	CacheClassAnnotation = Prefix + "cache-class"
	// CacheAccessAnnotation is that volume's access mode, ReadWriteOnce or ReadWriteMany.
	CacheAccessAnnotation = Prefix + "cache-access"
	// CacheNPMInstallsAnnotation keeps the node_modules that a build script's npm makes of each lock file.
	CacheNPMInstallsAnnotation = Prefix + "cache-npm-installs"
)

// Annotations that users write on a Package.
const (
	// RebuildAnnotation forces one build each time its value changes.
	RebuildAnnotation = Prefix + "rebuild"
	// CancelAnnotation stops the queued or running build each time its value changes.
	CancelAnnotation = Prefix + "cancel"
	// KeepServingAnnotation is "true" to keep the last good archive serving even after a status write of "pending",
	// or "false" to stop serving it during every build that a user asks for.
	KeepServingAnnotation = Prefix + "keep-serving"
	// SourceRootAnnotation is the folder of the archive to build in, or "auto".
	SourceRootAnnotation = Prefix + "source-root"
	// BuildEnvAnnotation lists "secret/NAME" and "configmap/NAME", whose keys become variables.
	BuildEnvAnnotation = Prefix + "build-env"
	// BuildFilesAnnotation lists "secret/NAME[:FOLDER]" and "configmap/NAME[:FOLDER]",
	// whose keys become files in that folder of the build's home directory.
	BuildFilesAnnotation = Prefix + "build-files"
	// RegistrySecretAnnotation names the dockerconfigjson Secret with which the Package's archive is pushed.
	RegistrySecretAnnotation = Prefix + "registry-secret"
	// CommitAnnotation is "URL@COMMIT", the origin of the source. A GitSource writes it on its Package.
	CommitAnnotation = Prefix + "commit"
	// RefAnnotation is the ref that led to that commit, such as refs/heads/main. A GitSource writes it too.
	RefAnnotation = Prefix + "ref"
	// WorkDirAnnotation is the folder of the source to build in. Unlike with source-root, the rest of the source stays around it.
	WorkDirAnnotation = Prefix + "work-dir"
	// LeftOutAnnotation has a line for each path that a .sourceignore hides, with its rule. A GitSource writes it, for the hints of a failure.
	LeftOutAnnotation = Prefix + "left-out"
	// RollbackAnnotation serves an earlier archive each time its value changes. It is a build's number or "previous", and then any text.
	RollbackAnnotation = Prefix + "rollback"
	// PromotedFromAnnotation says where a promoted archive was built. The plugin writes it.
	PromotedFromAnnotation = Prefix + "promoted-from"
	// ProvenanceAnnotation is JSON with the checksum, commit, builder and source digest of a promoted archive. The plugin writes it.
	ProvenanceAnnotation = Prefix + "provenance"
)

// EnvironmentRebuildPrefix starts a value of RebuildAnnotation that is meant for every Package of an Environment.
// Such a request does not end a rollback.
const EnvironmentRebuildPrefix = "rebuild --env "

// Annotations that users write on a Function of functions.dev. It also takes rebuild, cancel, check-now, build-timeout and build-env.
const (
	// FollowAnnotation is "branch" to build the branch's tip and each later push, or "deployed" to rebuild the source that runs.
	FollowAnnotation = Prefix + "follow"
	// RolloutAnnotation is "report" to build and push an image, and leave the workload alone.
	RolloutAnnotation = Prefix + "rollout"
	// RolloutTimeoutAnnotation is how long a new image has to become ready.
	RolloutTimeoutAnnotation = Prefix + "rollout-timeout"
	// WebhookSecretAnnotation names the Secret whose key "token" signs the repository's push webhooks.
	WebhookSecretAnnotation = Prefix + "webhook-secret"
	// InsecureGitAnnotation is "true" to send credentials over plain HTTP, and to accept any SSH host key.
	InsecureGitAnnotation = Prefix + "insecure-git"
)

// GitSourceAnnotation marks a Package that a GitSource keeps. The operator writes it.
const GitSourceAnnotation = Prefix + "git-source"

// BuildInputLabel is "true" on a Secret that Packages of its namespace
// may use. Without it, whoever may write a Package could read any Secret there.
const BuildInputLabel = Prefix + "build-input"

// PackageUIDLabel ties a PackageBuild to its Package.
const PackageUIDLabel = Prefix + "package-uid"

// PackageLabel holds the Package's name on a PackageBuild, shortened if it is too long for a label.
const PackageLabel = Prefix + "package"

// RunningLabel is "true" on a PackageBuild until its run's end is recorded.
const RunningLabel = Prefix + "running"

// BuilderFinalizer holds an Environment until its builder is gone, where owner references cannot see to that.
const BuilderFinalizer = Prefix + "builder"
