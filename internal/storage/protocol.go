// Package storage is the client of an archive store that speaks the API of Fission's StorageSvc.
package storage

import (
	"errors"
	"strings"
	"time"

	"github.com/buildermgr/builder-manager/internal/digest"
)

// Names that the client and the server share.
const (
	// ArchivePath is the path of every archive request.
	ArchivePath = "/v1/archive"
	// HealthPath answers without a signature.
	HealthPath = "/healthz"
	// InventoryPath and SpacePath answer with an Inventory and a Space. Fission has neither.
	InventoryPath = "/v1/inventory"
	SpacePath     = "/v1/space"
	// FileField is the form part that carries an upload.
	FileField = "uploadfile"
	// HeaderFileSize declares the size of an upload without its form framing.
	HeaderFileSize = "X-File-Size"
	// HeaderMaxBytes tells the cap to a client that went past it. Fission does not send it.
	HeaderMaxBytes = "X-Buildermgr-Max-Archive-Bytes"
	// HeaderProblem tells the cause of a failure in an answer that has no body. Fission does not send it.
	HeaderProblem = "X-Buildermgr-Problem"
	// HeaderInstance, HeaderBucket and HeaderMovedTo carry a ServerInfo, on the answer from HealthPath.
	HeaderInstance = "X-Buildermgr-Instance"
	HeaderBucket   = "X-Buildermgr-Bucket"
	HeaderMovedTo  = "X-Buildermgr-Moved-To"
	// HeaderNamespace says whose an upload is, where no signature does. HeaderSeries is its Series. Fission ignores both.
	HeaderNamespace = "X-Buildermgr-Namespace"
	HeaderSeries    = "X-Buildermgr-Series"
	// HeaderOverShare marks a refusal for a namespace that holds too much, as opposed to a volume that is full.
	HeaderOverShare = "X-Buildermgr-Over-Share"
	// TenantMarker is the segment of an id that comes before the owner's namespace.
	TenantMarker = "_tenant_"
	// MaxSizeVariable is the storage service's setting for its cap.
	MaxSizeVariable = "STORAGE_MAX_ARCHIVE_SIZE_MIB"
)

// Errors to test for with errors.Is.
var (
	// ErrNotFound means that the archive does not exist, or belongs to another namespace.
	ErrNotFound = errors.New("archive not found in storage")
	// ErrTooLarge means that storage refused an upload for its size. Trying again does not help.
	ErrTooLarge = errors.New("archive too large for storage")
	// ErrOverShare means that the namespace holds as much of storage as it may.
	ErrOverShare = errors.New("no room for this namespace in storage")
	// ErrUnauthorized means that storage refused the signature.
	ErrUnauthorized = errors.New("storage refused the request's signature")
)

// Location identifies a folder of a bucket, without naming it to whoever can reach the service.
func Location(endpoint, bucket, prefix string) string {
	return digest.Of(strings.TrimRight(endpoint, "/"), bucket, strings.Trim(prefix, "/"))
}

// UploadReply is the body of the answer to an upload.
type UploadReply struct {
	ID string `json:"id"`
}

// ServerInfo is what our own service tells anyone about itself. It is zero for Fission's.
type ServerInfo struct {
	// Instance is new after each start.
	Instance string
	// Bucket is the Location that takes uploads, or empty for a volume. MovedTo is the same once it has all of the volume's archives.
	Bucket, MovedTo string
}

// Inventory lists all that our own service holds.
type Inventory struct {
	Archives []Stored `json:"archives"`
	// Space is nil for a bucket, which has no end and may be shared with other clusters.
	Space *Space `json:"space,omitempty"`
}

// Stored describes one archive.
type Stored struct {
	ID      string    `json:"id"`
	Bytes   int64     `json:"bytes"`
	Written time.Time `json:"written"`
}
