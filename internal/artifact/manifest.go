// Package artifact describes a build's output. The description is a Manifest, which the deployment archive carries as its zip comment.
package artifact

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
)

// ManifestVersion is the format of Manifest. A new field does not change it, since readers ignore unknown fields.
const ManifestVersion = 1

// Manifest says what an archive needs in order to run. It holds only what the output decides: no commit, builder digest or time.
// Archives and build records store it, so add fields, and never rename or reinterpret one.
type Manifest struct {
	Version int `json:"version"`
	// Language lists the language versions that the output needs, in the form of ParseLanguage. It is empty if the output needs none.
	Language string `json:"language,omitempty"`
	// Platforms lists the platforms of the output's machine code in sorted order, such as "linux/amd64". It is empty if there is none.
	Platforms []string `json:"platforms,omitempty"`
}

const (
	// commentPrefix distinguishes a manifest from any other zip comment.
	commentPrefix = "buildermgr.dev/manifest "
	maxPlatforms  = 16
)

var platformPattern = regexp.MustCompile(`^[a-z0-9]{1,16}/[a-z0-9]{1,16}$`)

// IsValid reports whether m has a known version and well-formed fields, which also bounds their size. It is false for nil.
func (m *Manifest) IsValid() bool {
	if m == nil || m.Version != ManifestVersion || len(m.Platforms) > maxPlatforms {
		return false
	}
	isMalformed := func(platform string) bool { return !platformPattern.MatchString(platform) }
	return IsValidLanguage(m.Language) && !slices.ContainsFunc(m.Platforms, isMalformed)
}

// Equal reports whether both manifests are nil, or have the same fields.
func (m *Manifest) Equal(other *Manifest) bool {
	if m == nil || other == nil {
		return m == other
	}
	return m.Version == other.Version && m.Language == other.Language && slices.Equal(m.Platforms, other.Platforms)
}

// FormatComment returns the zip comment that carries m.
func (m *Manifest) FormatComment() (string, error) {
	encoded, err := json.Marshal(m)
	if err != nil {
		return "", fmt.Errorf("encoding the manifest: %w", err)
	}
	return commentPrefix + string(encoded), nil
}

// ParseComment returns the manifest in a zip comment, or nil if the comment is not a valid manifest. The comment may be untrusted.
func ParseComment(comment string) *Manifest {
	encoded, found := strings.CutPrefix(comment, commentPrefix)
	if !found {
		return nil
	}
	manifest := &Manifest{}
	err := json.Unmarshal([]byte(encoded), manifest)
	if err != nil || !manifest.IsValid() {
		return nil
	}
	return manifest
}

// ReadManifest returns the manifest of the archive in file, or nil if file is no zip or has no valid manifest.
// It reads only the last 64 KiB of the size bytes, which may be untrusted. An error is always an I/O error.
func ReadManifest(file io.ReaderAt, size int64) (*Manifest, error) {
	comment, err := readComment(file, size)
	if err != nil {
		return nil, err
	}
	return ParseComment(comment), nil
}

// readComment returns the comment of the zip in file, or "" if file does not end as a zip does.
func readComment(file io.ReaderAt, size int64) (string, error) {
	// The end of central directory record has 22 bytes. It ends with the length of the comment, which follows it.
	const endRecordBytes, endRecordSignature = 22, "PK\x05\x06"
	tail := make([]byte, min(max(size, 0), endRecordBytes+math.MaxUint16))
	_, err := io.ReadFull(io.NewSectionReader(file, size-int64(len(tail)), int64(len(tail))), tail)
	if err != nil {
		return "", fmt.Errorf("reading the end of the archive: %w", err)
	}
	// JSON escapes control characters, so the signature cannot occur inside a manifest.
	offset := bytes.LastIndex(tail, []byte(endRecordSignature))
	if offset < 0 || len(tail)-offset < endRecordBytes {
		return "", nil
	}
	comment := tail[offset+endRecordBytes:]
	if int(binary.LittleEndian.Uint16(tail[offset+endRecordBytes-commentLengthBytes:])) != len(comment) {
		return "", nil
	}
	return string(comment), nil
}
