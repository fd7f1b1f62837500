package archive

import (
	"archive/tar"
	"bytes"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
)

type format int

const (
	formatSingle format = iota
	formatZip
	formatTar
)

const (
	tarBlock = 512
	// tarRecord is the size of an empty archive as tar pads it.
	tarRecord = 20 * tarBlock
	// blankBytes are what padding, or a careless script, adds to a file.
	blankBytes = "\x00\r\n "
)

var (
	zipSignatures   = []string{"PK\x03\x04", "PK\x05\x06", "PK\x07\x08"}
	archiveSuffixes = []string{".zip", ".jar", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".tar.zst"}
	otherSignatures = map[string]string{"7z\xbc\xaf\x27\x1c": "7z", "Rar!\x1a\x07": "rar"}
)

// detect tells the format by content. The name only decides whether content that is no archive is a mistake.
func detect(file *io.SectionReader, name string) (format, error) {
	if file.Size() == 0 {
		return 0, invalid("the source is empty (0 bytes); check the file or URL that it came from")
	}
	head, err := readHead(fromStart(file))
	if err != nil {
		return 0, err
	}
	switch {
	case isTar(head):
		return formatTar, nil
	case hasAnyPrefix(head, zipSignatures):
		return formatZip, nil
	}
	if found, compressed, err := detectCompressed(file, name); compressed {
		return found, err
	}
	if other := unsupportedFormat(head); other != "" {
		return 0, invalid("the source is in %s format, which is not supported; use zip, tar or tar.gz", other)
	}
	if endsInZip(file, namesArchive(name) || bytes.HasPrefix(head, []byte("#!"))) { // as an executable jar does, behind its launch script
		return formatZip, nil
	}
	if namesArchive(name) {
		return 0, notAnArchive(name, describe(head))
	}
	return formatSingle, nil
}

// endsInZip is false of a program that merely has a zip among its data. Where one is expected, a line end or padding may follow it.
func endsInZip(file *io.SectionReader, expected bool) bool {
	end, err := readZipEnd(file)
	if err != nil || end.entries == 0 || end.missing > 0 || end.trailing > 0 && !expected {
		return false
	}
	trailing, err := io.ReadAll(io.NewSectionReader(file, file.Size()-int64(end.trailing), int64(end.trailing)))
	return err == nil && len(bytes.Trim(trailing, blankBytes)) == 0
}

func detectCompressed(file *io.SectionReader, name string) (found format, compressed bool, err error) {
	plain, compression, err := decompress(file)
	if err != nil {
		return 0, true, readFault("", err)
	}
	defer plain.Close()
	if compression == "" {
		return 0, false, nil
	}
	switch head, err := readHead(plain); {
	case isTar(head):
		return formatTar, true, nil
	case err != nil:
		return 0, true, readFault("", err)
	case namesArchive(name):
		return 0, true, notAnArchive(name, "a "+compression+" file that holds no tar")
	}
	return formatSingle, true, nil
}

// IsArchive reports whether Unpack would make a folder of the file, or says why it would refuse it.
func IsArchive(file *io.SectionReader, name string) (bool, error) {
	found, err := detect(file, name)
	return found != formatSingle, err
}

func fromStart(file *io.SectionReader) io.Reader { return io.NewSectionReader(file, 0, file.Size()) }

func readHead(r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, tarRecord+1)) }

func hasAnyPrefix(head []byte, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return bytes.HasPrefix(head, []byte(p)) })
}

func isTar(head []byte) bool {
	const magicOffset = 257
	if len(head) > magicOffset && hasAnyPrefix(head[magicOffset:], []string{"ustar\x00", "ustar  \x00"}) {
		return true
	}
	// The oldest format has only its checksum to be known by, and an empty archive only zeros.
	_, err := tar.NewReader(bytes.NewReader(head)).Next()
	return err == nil || len(head) >= 2*tarBlock && len(head)%tarBlock == 0 && len(bytes.Trim(head, "\x00")) == 0
}

func unsupportedFormat(head []byte) string {
	for signature, name := range otherSignatures {
		if bytes.HasPrefix(head, []byte(signature)) {
			return name
		}
	}
	return ""
}

func namesArchive(name string) bool {
	return slices.ContainsFunc(archiveSuffixes, func(s string) bool { return strings.HasSuffix(strings.ToLower(name), s) })
}

func notAnArchive(name, looksLike string) error {
	return invalid("the source %s is not an archive but looks like %s; use a URL that downloads the archive itself, without a login",
		quote(path.Base(name)), looksLike)
}

// describe says what content looks like without quoting it, since a server's reply may hold secrets.
func describe(head []byte) string {
	head = bytes.TrimLeft(head, "\ufeff \t\r\n")
	mediaType, _, _ := strings.Cut(http.DetectContentType(head), ";")
	switch {
	case mediaType == "text/html":
		return "an HTML page"
	case mediaType == "text/xml":
		return "an XML document"
	case mediaType == "application/octet-stream":
		return "binary data of an unknown kind"
	case mediaType != "text/plain":
		return mediaType
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		return "a Git LFS pointer"
	case hasAnyPrefix(head, []string{"{", "["}):
		return "JSON"
	}
	return "plain text"
}
