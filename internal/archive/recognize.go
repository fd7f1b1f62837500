package archive

import (
	"bytes"
	"io"
)

// IsPacked reports whether content starts as the zips of Pack do: with an entry of entryTime, in both of the forms that
// Go writes. Other tools that fix the time choose another, or write one form only. It reads at most 5 KiB.
func IsPacked(content io.Reader) (bool, error) {
	const (
		longestStart            = 5 << 10
		timeAt, lengthAt, fixed = 10, 26, 30
		dosTime                 = "\x00\x00\x41\x00"
		extendedTime            = "UT\x05\x00\x01"
	)
	start, err := io.ReadAll(io.LimitReader(content, longestStart))
	if err != nil || len(start) < fixed || !bytes.HasPrefix(start, []byte("PK\x03\x04")) || !bytes.HasPrefix(start[timeAt:], []byte(dosTime)) {
		return false, err
	}
	extra := start[min(fixed+int(le.Uint16(start[lengthAt:])), len(start)):]
	return bytes.HasPrefix(extra, le.AppendUint32([]byte(extendedTime), uint32(entryTime.Unix()))), nil
}
