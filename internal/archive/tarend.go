package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
)

// tarEnd watches what archive/tar reads in search of a header. That package takes a cut between two entries
// for the end, and refuses endings that tar itself accepts.
type tarEnd struct {
	r   io.Reader
	err error
	// read counts all bytes. block has the start of the one at offset, where a header is due.
	read, offset int64
	block        []byte
}

// Read keeps its error, so that a decompressor's is still there after archive/tar has seen it.
func (e *tarEnd) Read(p []byte) (n int, err error) {
	if e.err != nil {
		return 0, e.err
	}
	n, e.err = e.r.Read(p)
	if from, to := max(e.offset-e.read, 0), min(e.offset+tarBlock-e.read, int64(n)); from < to {
		e.block = append(e.block, p[from:to]...)
	}
	e.read += int64(n)
	return n, e.err
}

// expectHeader is called once an entry's content has been read.
func (e *tarEnd) expectHeader() {
	e.offset, e.block = e.read+(-e.read&(tarBlock-1)), e.block[:0]
}

// judge turns the error that ended the entries into the archive's fault, if it has one. whole says that a checksum vouches for the end.
func (e *tarEnd) judge(err error, whole bool) error {
	ranOut := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	hasMarker := bytes.Count(e.block, []byte{0}) == tarBlock
	switch {
	case hasMarker && (ranOut || whole && errors.Is(err, tar.ErrHeader)):
		return nil
	case !ranOut || len(bytes.Trim(e.block, blankBytes)) > 0:
		return readFault("", err)
	case !whole:
		return invalid("the source archive is truncated, or lacks tar's end marker; make or upload it again, or declare its checksum")
	}
	return nil
}
