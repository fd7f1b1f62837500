package build

import (
	"net/url"
	"time"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// Progress is the state of a run.
type Progress struct {
	// Trouble is a fault that the run is still trying to outlast.
	Trouble cause.Cause
	// Log is the output so far.
	Log string
	// Outcome is set once the run has ended.
	Outcome *Outcome
}

// LogTailBytes is how much of a log the history holds by itself.
const LogTailBytes = 4 << 10

// Outcome is the end of a run: an archive in storage, or a failure.
type Outcome struct {
	Archive  fissionv1.Archive
	StoredAt time.Time
	// Image is set instead of Archive by a target that makes a runnable one.
	Image string
	// Bytes is the size of an archive that this run built.
	Bytes int64
	// Unchanged means that the command was not run, and Archive is the one published before.
	Unchanged bool
	// ReusedFrom names the Owner whose result this is, if the command ran for another.
	ReusedFrom string
	// Built is when the command ran, if that was for another Owner.
	Built   time.Time
	Content string
	Omitted []string
	// Manifest describes Archive. It is nil if the archive has none.
	Manifest *artifact.Manifest
	// HasPreviousFiles means that Archive has the files of the archive published before, even if its checksum differs.
	HasPreviousFiles bool
	// Push is the result of a push to the registry, or zero if none was tried.
	Push cause.Cause

	// LogURL is where a log longer than LogTailBytes was stored.
	LogURL string

	Failure cause.Cause
	// Transient marks a fault of the platform, which is retried.
	Transient bool
	ExitCode  *int

	Timings    protocol.Timings
	UploadTime time.Duration
}

// ReuseFor is how long an archive may stand in for a build. After that, unpinned dependencies may well have moved.
const ReuseFor = 24 * time.Hour

// Reusable is a published archive that other Owners of the same namespace may take.
type Reusable struct {
	// From names its Owner.
	From string
	// Recipe identifies all that decided it but the source, and Content the unpacked source.
	Recipe, Content string
	Archive         fissionv1.Archive
	Manifest        *artifact.Manifest
	Omitted         []string
	Built           time.Time
}

// DescribeArchive names an archive in a way that anyone may read.
func DescribeArchive(archive fissionv1.Archive) string {
	switch {
	case archive.OCI != nil:
		return archive.OCI.Reference()
	case archive.LiteralSum() != "":
		return "literal sha256:" + archive.LiteralSum()
	}
	parsed, err := url.Parse(archive.URL)
	if err != nil {
		return ""
	}
	// Without the user and the query, where signed URLs carry their secret.
	return (&url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}).String()
}
