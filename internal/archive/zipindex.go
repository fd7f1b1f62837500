package archive

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/klauspost/compress/zip"
)

const (
	zipEndBytes       = 22
	zip64LocatorBytes = 20
	zip64EndBytes     = 56
	// zipTailBytes holds the end record behind the longest comment.
	zipTailBytes = zip64LocatorBytes + zipEndBytes + math.MaxUint16
)

var le = binary.LittleEndian

// zipEnd is what a zip declares about its central directory.
type zipEnd struct {
	entries, directoryBytes uint64
	split                   bool
	// missing counts the bytes of the comment that the file lacks, and trailing those that follow it.
	missing, trailing int
	// prefix counts the bytes that were put before a zip64 and that its offsets leave out. The zip package finds those of other zips itself.
	prefix int64
}

func readZipEnd(file *io.SectionReader) (zipEnd, error) {
	tail := make([]byte, min(file.Size(), zipTailBytes))
	if _, err := file.ReadAt(tail, file.Size()-int64(len(tail))); err != nil {
		return zipEnd{}, err
	}
	at := bytes.LastIndex(tail[:max(len(tail)-zipEndBytes+4, 0)], []byte("PK\x05\x06"))
	if at < 0 {
		return zipEnd{}, io.ErrUnexpectedEOF
	}
	record := tail[at:]
	end := zipEnd{entries: uint64(le.Uint16(record[10:])), directoryBytes: uint64(le.Uint32(record[12:]))}
	comment, rest := int(le.Uint16(record[20:])), len(record)-zipEndBytes
	end.missing, end.trailing = max(comment-rest, 0), max(rest-comment, 0)
	disk := le.Uint16(record[4:])
	end.split = disk != 0 && disk != math.MaxUint16
	if at < zip64LocatorBytes || !bytes.HasPrefix(tail[at-zip64LocatorBytes:], []byte("PK\x06\x07")) {
		return end, nil
	}
	record = make([]byte, zip64EndBytes)
	offset := int64(le.Uint64(tail[at-zip64LocatorBytes+8:]))
	beforeLocator := file.Size() - int64(len(tail)-at) - zip64LocatorBytes - zip64EndBytes
	for _, place := range []int64{offset, beforeLocator} {
		if _, err := file.ReadAt(record, place); err == nil && 0 <= offset && offset <= place && bytes.HasPrefix(record, []byte("PK\x06\x06")) {
			end.entries, end.directoryBytes, end.prefix = le.Uint64(record[32:]), le.Uint64(record[40:]), place-offset
			break
		}
	}
	return end, nil
}

// openZip loads the central directory, once it is known to be within the limits.
func openZip(file *io.SectionReader, l Limits) (*zip.Reader, error) {
	end, err := readZipEnd(file)
	switch {
	case err != nil:
		return nil, readFault("", err)
	case end.split:
		return nil, invalid("the source is one part of a split zip; make it as a single file")
	case end.entries > uint64(l.Entries):
		return nil, theSource.tooManyEntries(l)
	case end.directoryBytes > uint64(l.indexBytes()):
		return nil, theSource.indexTooBig(l)
	}
	size := file.Size() - end.prefix + int64(end.missing)
	meter := &directoryMeter{file: io.NewSectionReader(padded{file}, end.prefix, size), limits: l}
	reader, err := zip.NewReader(meter, size)
	meter.done = true
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, readFault("", err)
	}
	reader.RegisterDecompressor(methodBzip2, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })
	if len(reader.File) > l.Entries {
		return nil, theSource.tooManyEntries(l)
	}
	for _, f := range reader.File {
		if f.CRC32 != 0 { // unzip goes by the directory's checksum alone, and some writers get the copy behind the data wrong
			f.Flags &^= flagDataDescriptor
		}
	}
	return reader, nil
}

// padded gives zeros past the end, for a comment that is shorter than declared. unzip only warns of that.
type padded struct{ io.ReaderAt }

func (p padded) ReadAt(buffer []byte, offset int64) (int, error) {
	n, err := p.ReaderAt.ReadAt(buffer, offset)
	if errors.Is(err, io.EOF) && offset >= 0 {
		clear(buffer[n:])
		return len(buffer), nil
	}
	return n, err
}

// directoryMeter stops the loading of a directory that is larger than declared: the zip package reads headers until they end.
type directoryMeter struct {
	file           io.ReaderAt
	limits         Limits
	bytes, headers int64
	done           bool
}

func (m *directoryMeter) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.file.ReadAt(p, offset)
	if m.done {
		return n, err
	}
	// The search for the end record reads some headers twice.
	const slackBytes, slackHeaders = 2 * zipTailBytes, 4096
	m.bytes += int64(n)
	m.headers += int64(bytes.Count(p[:n], []byte("PK\x01\x02")))
	switch {
	case m.headers > int64(m.limits.Entries)+slackHeaders:
		return 0, theSource.tooManyEntries(m.limits)
	case m.bytes > m.limits.indexBytes()+slackBytes:
		return 0, theSource.indexTooBig(m.limits)
	}
	return n, err
}
