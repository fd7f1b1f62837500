package archive

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"runtime"
	"strconv"
)

const (
	maxNameBytes = 255
	maxPathBytes = 4095
	maxWorkers   = 8
	// unbounded leaves room for sums of limits.
	unbounded = math.MaxInt64 / 4
)

func workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// effective gives every field a value that can be compared with and added to.
func (l Limits) effective() Limits {
	return Limits{
		ArchiveBytes:  min(cmp.Or(l.ArchiveBytes, unbounded), unbounded),
		UnpackedBytes: min(cmp.Or(l.UnpackedBytes, unbounded), unbounded),
		Entries:       min(cmp.Or(l.Entries, math.MaxInt32), math.MaxInt32),
		Depth:         cmp.Or(l.Depth, maxPathBytes),
	}
}

// indexBytes bounds the names, link targets and headers of an archive, which are held in memory.
func (l Limits) indexBytes() int64 { return 1<<20 + 512*int64(l.Entries) }

// subject is what a limit was applied to.
type subject string

const (
	theSource subject = "the source"
	theOutput subject = "the build output"
)

func (s subject) tooLarge(format string, args ...any) error {
	return &Error{TooLarge, fmt.Sprintf("%s %s; leave out what the function does not need, or ask the administrator to raise the limit",
		s, fmt.Sprintf(format, args...))}
}

func (s subject) archiveTooBig(size int64, l Limits) error {
	return s.tooLarge("is %s, over the archive size limit of %s", byteSize(size), byteSize(l.ArchiveBytes))
}

func (s subject) tooManyBytes(name string, l Limits) error {
	return s.tooLarge("passes the unpacked size limit of %s at %s", byteSize(l.UnpackedBytes), quote(name))
}

func (s subject) tooManyEntries(l Limits) error {
	return s.tooLarge("has more files and folders than the limit of %d entries", l.Entries)
}

func (s subject) tooDeep(name string, l Limits) error {
	return s.tooLarge("nests %s deeper than the depth limit of %d", quote(name), l.Depth)
}

func (s subject) indexTooBig(l Limits) error {
	return s.tooLarge("has more bytes of names and headers than the limit of %d entries allows", l.Entries)
}

func invalid(format string, args ...any) error {
	return &Error{Invalid, fmt.Sprintf(format, args...)}
}

// quote makes a name from the user safe and short enough for a message.
func quote(name string) string {
	const keep = 100
	if runes := []rune(name); len(runes) > 2*keep {
		name = string(runes[:keep]) + "..." + string(runes[len(runes)-keep:])
	}
	return strconv.Quote(name)
}

func byteSize(n int64) string {
	if n < 1<<20 {
		return fmt.Sprintf("%d bytes", n)
	}
	return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20))
}

// meteredReader stops when its context ends, and fails with overflow once more than limit bytes were read.
type meteredReader struct {
	ctx         context.Context
	r           io.Reader
	read, limit int64
	overflow    error
}

func (m *meteredReader) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(p)
	if m.read += int64(n); m.read > m.limit {
		return 0, m.overflow
	}
	return n, err
}

func cancellable(ctx context.Context, r io.Reader) io.Reader {
	return &meteredReader{ctx: ctx, r: r, limit: math.MaxInt64}
}

// cappedWriter fails with overflow rather than write more than left bytes.
type cappedWriter struct {
	w        io.Writer
	left     int64
	overflow error
}

func (c *cappedWriter) Write(p []byte) (int, error) {
	if c.left -= int64(len(p)); c.left < 0 {
		return 0, c.overflow
	}
	return c.w.Write(p)
}
