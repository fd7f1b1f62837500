// Package protocol holds what the manager and the agent say to each other.
//
// A manager meets agents of the previous release during an upgrade, so fields
// are only ever added, and both sides ignore the ones they do not know.
package protocol

import (
	"time"
)

// Request describes one build.
type Request struct {
	// Label prefixes the build's lines in the pod's output.
	Label string `json:"label"`
	// Command is split into words with shell quoting, but no shell runs it.
	Command string `json:"command"`
	// ByRecipe says that nobody chose the command. If it is empty, or the image lacks it, the agent builds by what the source holds.
	ByRecipe bool   `json:"byRecipe,omitempty"`
	Source   Source `json:"source"`
	// KeepArchive returns the output file as it is instead of zipping it.
	KeepArchive bool `json:"keepArchive,omitempty"`
	// SkipIfContent ends the build as Unchanged, without running the command,
	// when the unpacked source has this digest.
	SkipIfContent string `json:"skipIfContent,omitempty"`
	// Hold makes the build wait, once its source is unpacked, until it is resumed or
	// released. The manager meanwhile looks for a result of the same content.
	Hold bool `json:"hold,omitempty"`
	// Builder identifies the image and its variables. Each has dependency caches of its own.
	Builder string `json:"builder,omitempty"`
	// Installs applies to the dependencies that a recipe installs, and NPMInstalls to a script's own calls of npm. Empty keeps nothing.
	Installs    Keeping `json:"installs,omitempty"`
	NPMInstalls Keeping `json:"npmInstalls,omitempty"`

	// Identity holds the variables that say which Package and commit this is. A source that names one has them in its content's digest.
	Identity map[string]string `json:"identity,omitempty"`
	// LeftOut has a line "PATH: RULE" for each path that an ignore file has kept out of the source.
	LeftOut string `json:"leftOut,omitempty"`
	// Entrypoint is the image's own, which a build does not run, if it is known to have one.
	Entrypoint string `json:"entrypoint,omitempty"`

	// DefaultEnv applies where the container does not set the variable.
	DefaultEnv map[string]string `json:"defaultEnv,omitempty"`
	// CABundle holds PEM certificates that the download and the command trust
	// beside the image's own.
	CABundle []byte  `json:"caBundle,omitempty"`
	Inputs   []Input `json:"inputs,omitempty"`

	Limits Limits `json:"limits"`
}

// Keeping says what a build does with a result that an earlier one has kept.
type Keeping string

// With either, the build keeps a result of its own.
const (
	Reuse Keeping = "Reuse"
	Renew Keeping = "Renew"
)

// Source says where the source comes from and how to lay it out.
type Source struct {
	// URL is downloaded by the agent. When it is empty, the bytes come with the request.
	URL string `json:"url,omitempty"`
	// SHA256 is the expected hex digest of the bytes, if one was declared.
	SHA256 string `json:"sha256,omitempty"`
	// Root is the folder of the archive that becomes SRC_PKG, or RootAuto.
	Root string `json:"root,omitempty"`
	// WorkDir, if set, is the folder below that which becomes SRC_PKG. The rest stays around it.
	WorkDir string `json:"workDir,omitempty"`
}

// RootAuto strips the archive's only top-level folder, if it has exactly one.
const RootAuto = "auto"

// Input is one value from a Secret or ConfigMap, given to this build alone. One with neither Variable nor File is only masked.
type Input struct {
	// Variable names the environment variable that holds Value.
	Variable string `json:"variable,omitempty"`
	// File is the path, below the build's home directory, of a file that holds Value.
	File  string `json:"file,omitempty"`
	Value []byte `json:"value"`
	// Secret masks Value in every log.
	Secret bool `json:"secret,omitempty"`
}

// Limits bound one build. All of them must be positive.
type Limits struct {
	ArchiveBytes  int64 `json:"archiveBytes"`
	UnpackedBytes int64 `json:"unpackedBytes"`
	Entries       int   `json:"entries"`
	Depth         int   `json:"depth"`
	LogBytes      int   `json:"logBytes"`

	// FetchTimeout covers receiving or downloading the source, and unpacking it.
	FetchTimeout time.Duration `json:"fetchTimeout"`
	BuildTimeout time.Duration `json:"buildTimeout"`
	PackTimeout  time.Duration `json:"packTimeout"`
}

// Phase is how far a build has come.
type Phase string

// The phases, in order.
const (
	Fetching Phase = "Fetching"
	Building Phase = "Building"
	Packing  Phase = "Packing"
	Done     Phase = "Done"
)

// Status is the agent's account of one build. When Phase is Done, exactly one
// of Artifact, Unchanged and Failure is set.
type Status struct {
	Phase     Phase     `json:"phase"`
	Artifact  *Artifact `json:"artifact,omitempty"`
	Unchanged bool      `json:"unchanged,omitempty"`
	Failure   *Failure  `json:"failure,omitempty"`

	// Held says that the build waits to be resumed.
	Held bool `json:"held,omitempty"`
	// ContentDigest covers the names, modes and bytes of the unpacked source.
	ContentDigest string `json:"contentDigest,omitempty"`
	// Log is valid UTF-8 of at most Limits.LogBytes: the start and the end of the output so far.
	Log string `json:"log,omitempty"`
	// LogCut says that the middle of the output is missing from Log.
	LogCut bool `json:"logCut,omitempty"`
	// Omitted names, in a bounded number of lines, what the archive had to leave out and why.
	Omitted []string `json:"omitted,omitempty"`
	Timings Timings  `json:"timings"`
}

// Artifact describes the deployment archive that waits to be collected.
type Artifact struct {
	Size int64 `json:"size"`
	// FromFile says that the command wrote one file, not a directory.
	FromFile bool `json:"fromFile,omitempty"`
}

// Timings holds the time spent in each phase.
type Timings struct {
	Fetch time.Duration `json:"fetch,omitempty"`
	Build time.Duration `json:"build,omitempty"`
	Pack  time.Duration `json:"pack,omitempty"`
}

// Failure says why a build gave no archive.
type Failure struct {
	Reason Reason `json:"reason"`
	// Message names the cause and what to do about it.
	Message string `json:"message"`
	// ExitCode is set when the command ended by itself.
	ExitCode *int `json:"exitCode,omitempty"`
}

// Reason classifies a Failure. Users see it on conditions.
type Reason string

// Faults of the Package or its build script. Trying again would not help.
const (
	SourceNotFound   Reason = "SourceNotFound"
	ChecksumMismatch Reason = "ChecksumMismatch"
	SourceInvalid    Reason = "SourceInvalid"
	LimitExceeded    Reason = "LimitExceeded"
	CommandInvalid   Reason = "CommandInvalid"
	CommandFailed    Reason = "CommandFailed"
	DeadlineExceeded Reason = "DeadlineExceeded"
	OutOfMemory      Reason = "OutOfMemory"
	OutputMissing    Reason = "OutputMissing"
	OutputInvalid    Reason = "OutputInvalid"
)

// Faults of the platform.
const (
	SourceUnreachable Reason = "SourceUnreachable"
	BuilderDiskFull   Reason = "BuilderDiskFull"
	AgentError        Reason = "AgentError"
)

// Transient reports whether another attempt may succeed.
func (r Reason) Transient() bool {
	return r == SourceUnreachable || r == BuilderDiskFull || r == AgentError
}

// The variables of Request.Identity.
const (
	PackageVariable = "BUILDERMGR_PACKAGE"
	CommitVariable  = "BUILDERMGR_COMMIT"
	RefVariable     = "BUILDERMGR_REF"
)
