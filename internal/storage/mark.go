package storage

import (
	"path"
	"strings"

	"github.com/google/uuid"

	"github.com/buildermgr/builder-manager/internal/digest"
)

// The UUID in an id of our own service says who wrote the archive, and for which Package:
//
//	SSSSSSSS-rrrr-8rrr-rrrr-rrrrWWWWWWWW
//
// S is the Series, or random. W is a digest of the cluster and of all before it. So the pruner
// needs no record beside the archives, and the marks survive every copy of a volume or a bucket.
const markLength = 8

// Series groups the archives that replace one another, within a namespace.
type Series string

// SourcesOf is the Series of a Package's source archives.
func SourcesOf(pkg string) Series { return Series(digest.Of("source", pkg)[:markLength]) }

// DeploymentsOf is the Series of a Package's deployment archives.
func DeploymentsOf(pkg string) Series { return Series(digest.Of("deployment", pkg)[:markLength]) }

// LogsOf is the Series of a Package's build logs.
func LogsOf(pkg string) Series { return Series(digest.Of("log", pkg)[:markLength]) }

// NewUUID names an archive that the cluster writes. A series that is empty or malformed is left out.
func NewUUID(cluster string, series Series) string {
	const versionAt, customVersion = 14, "8"
	text := uuid.NewString()
	if len(series) == markLength && strings.Trim(string(series), "0123456789abcdef") == "" {
		text = string(series) + text[markLength:]
	}
	text = text[:versionAt] + customVersion + text[versionAt+1:len(text)-markLength]
	return text + writerMark(cluster, text)
}

func writerMark(cluster, start string) string { return digest.Of(cluster, start)[:markLength] }

// WrittenBy reports whether the cluster wrote the archive.
func WrittenBy(cluster, id string) bool {
	text := path.Base(id)
	return len(text) > markLength && strings.HasSuffix(text, writerMark(cluster, text[:len(text)-markLength]))
}

// SeriesOf is the archive's Series. For one that has none, it is a value that matches no Package.
func SeriesOf(id string) Series {
	start, _, _ := strings.Cut(path.Base(id), "-")
	return Series(start)
}

// NamespaceOf is the namespace that an archive belongs to, or empty if it belongs to none.
func NamespaceOf(id string) string {
	_, rest, _ := strings.Cut(id, TenantMarker+"/")
	namespace, _, _ := strings.Cut(rest, "/")
	return namespace
}
