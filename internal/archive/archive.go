// Package archive unpacks function sources and packs build output.
//
// Both directions treat their input as untrusted: every path goes through an os.Root, and all work is bounded by Limits.
// Memory grows with the number of entries, by about 1 KiB each, and not with their size.
package archive

import (
	"context"

	"github.com/buildermgr/builder-manager/internal/artifact"
)

// Limits bounds one call. A field that is zero sets no bound.
type Limits struct {
	// ArchiveBytes bounds the archive that is read or written, UnpackedBytes the sum of its files.
	ArchiveBytes, UnpackedBytes int64
	// Entries bounds the number of files, folders and links, Depth the number of elements in a path.
	Entries, Depth int
}

// Kind classifies an Error.
type Kind int

const (
	// Invalid is input that is damaged, unsafe or of an unsupported form.
	Invalid Kind = iota
	// TooLarge is input past one of the Limits.
	TooLarge
	// Missing is a build that left no output.
	Missing
)

// Error is a fault of the user's input, which no retry will cure. Message gives the cause and what to do.
// Any other error from this package, such as a full disk or a cancelled context, is the platform's.
type Error struct {
	Kind    Kind
	Message string
}

func (e *Error) Error() string { return e.Message }

// UnpackOptions configures Unpack.
type UnpackOptions struct {
	Limits Limits
	// Root is the folder of the archive that becomes the source. Empty keeps the whole archive,
	// and "auto" strips a folder that wraps everything else.
	Root string
	// Name is the file name that the source had in its URL, if any. It only serves to tell that an archive was expected.
	Name string
	// Verified says that the file has matched a checksum, so that it is known to be whole.
	Verified bool
	// Words are looked for in every file.
	Words []string
}

// Source describes what Unpack made.
type Source struct {
	IsDir bool
	// Digest is "sha256:" and a hash of names, executable bits, link targets and bytes.
	// Entry order, times and the archive's format do not change it.
	Digest string
	// Mentions says that a file has one of the Words.
	Mentions bool
	// OnlyFolder is set when the result holds exactly one entry, a folder.
	OnlyFolder string
}

// PackOptions configures Pack.
type PackOptions struct {
	Limits Limits
	// KeepArchive passes a single file through unchanged.
	KeepArchive bool
	// Source, if set, is a folder beside the output. A link that leads into it is replaced by a copy, as one inside the output is.
	Source string
	// EntryName names the zip entry when the output is one file. It defaults to the output's base name.
	EntryName string
	// CreateManifest, unless nil, returns the manifest that becomes the zip's comment. It is not called under KeepArchive.
	CreateManifest func(ctx context.Context, files []artifact.File) (*artifact.Manifest, error)
}

// Packed describes what Pack wrote.
type Packed struct {
	// Omitted lists what was left out, as "path: why". A long list ends with "and N more".
	Omitted []string
}
