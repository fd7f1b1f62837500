package archive

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"golang.org/x/text/encoding/charmap"
)

const (
	creatorUnix        = 3
	creatorMacOS       = 19
	methodBzip2        = 12
	flagEncrypted      = 1
	flagDataDescriptor = 8
	extraUnicodePath   = 0x7075
	unixTypeMask       = 0o170000
)

var (
	methodNames = map[uint16]string{9: "Deflate64", 14: "LZMA", 93: "zstd", 95: "xz", 98: "PPMd"}
	commitID    = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)
)

// zipDialect is what the archive as a whole tells about how to read its entries.
type zipDialect struct {
	// usesSlashes means that a backslash in a name from Unix is part of that name.
	usesSlashes bool
	// fromGit means that an entry with no mode is known not to be executable.
	fromGit bool
}

func dialectOf(r *zip.Reader) zipDialect {
	return zipDialect{
		usesSlashes: slices.ContainsFunc(r.File, func(f *zip.File) bool { return strings.Contains(f.Name, "/") }),
		fromGit:     commitID.MatchString(r.Comment),
	}
}

func madeOnUnix(f *zip.File) bool {
	creator := f.CreatorVersion >> 8
	return creator == creatorUnix || creator == creatorMacOS
}

func (d zipDialect) name(f *zip.File) string {
	name := cmp.Or(unicodePath(f), f.Name)
	if !utf8.ValidString(name) && !madeOnUnix(f) {
		// Every byte has a meaning in this code page, so decoding cannot fail.
		name, _ = charmap.CodePage437.NewDecoder().String(name)
	}
	if !madeOnUnix(f) || !d.usesSlashes {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	return name
}

// unicodePath reads Info-ZIP's UTF-8 name. It holds only while its checksum matches the plain name.
func unicodePath(f *zip.File) string {
	for extra := f.Extra; len(extra) >= 4; {
		id, end := le.Uint16(extra), 4+int(le.Uint16(extra[2:]))
		if end > len(extra) {
			break
		}
		field := extra[4:end]
		if id == extraUnicodePath && len(field) > 5 && field[0] == 1 &&
			le.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(f.Name)) && utf8.Valid(field[5:]) {
			return string(field[5:])
		}
		extra = extra[end:]
	}
	return ""
}

func (d zipDialect) permissions(f *zip.File) permissions {
	if !madeOnUnix(f) {
		return permissions{recorded: d.fromGit}
	}
	unixMode := f.ExternalAttrs >> 16
	p := permissionsOf(fs.FileMode(unixMode & 0o777))
	// A mode with no file type was made up, as by Python's writestr.
	p.recorded = p.recorded && unixMode&unixTypeMask != 0
	return p
}

func checkReadable(f *zip.File, name string) error {
	if f.Flags&flagEncrypted != 0 {
		return invalid("the archive's entry %s is encrypted; make the zip without a password", quote(name))
	}
	if f.Method != zip.Store && f.Method != zip.Deflate && f.Method != methodBzip2 {
		return invalid("the archive's entry %s is compressed with %s, which is not supported; make the zip with Deflate, or use tar.gz",
			quote(name), cmp.Or(methodNames[f.Method], fmt.Sprintf("method %d", f.Method)))
	}
	return nil
}

// readStart returns at most n bytes of an entry.
func readStart(f *zip.File, name string, n int) (string, error) {
	content, err := f.Open()
	if err != nil {
		return "", readFault(name, err)
	}
	defer content.Close()
	start, err := io.ReadAll(io.LimitReader(content, int64(n)))
	if err != nil {
		return "", readFault(name, err)
	}
	return string(start), nil
}
