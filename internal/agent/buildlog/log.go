// Package buildlog carries a build's output to the pod's log, line by line, and
// keeps a bounded excerpt for its status. Secrets reach neither.
package buildlog

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

const (
	// MaxLineBytes is the longest piece of a line that reaches the pod's log at once.
	MaxLineBytes  = 8 << 10
	maxLabelBytes = 400
)

// Log is one build's output. One goroutine writes; any may call String and Mask.
type Log struct {
	out    io.Writer
	prefix string
	masker masker

	line    []byte
	afterCR bool

	mu      sync.Mutex
	excerpt excerpt
	// whole is nil, or has the first wholeBytes of the output.
	whole      *os.File
	wholeBytes int64
}

// Prefix starts each line of a build in the pod's log.
func Prefix(label string) string {
	return "[" + strings.Join(strings.Fields(protocol.CleanText(label, maxLabelBytes)), " ") + "] "
}

// Started is the line before a build's in the pod's log. It has no prefix, so no output can pass for it.
func Started(id string) string { return "agent: build " + id + " started\n" }

// Ended is the line after them.
func Ended(id string) string { return "agent: build " + id + " ended\n" }

var outcome = regexp.MustCompile(`^builder: (succeeded|failed: .*|the source is unchanged|ended without running the command)\n$`)

// IsOutcome reports whether a line, without its prefix, is the announcement of a build's end, which its status repeats.
func IsOutcome(line string) bool { return outcome.MatchString(line) }

// New makes a log that hands only whole lines to out, so that builds can share it.
func New(out io.Writer, label string, limit int, secretValues [][]byte) *Log {
	return &Log{
		out:     out,
		prefix:  Prefix(label),
		masker:  masker{secrets: newSecrets(secretValues)},
		excerpt: excerpt{limit: min(limit, protocol.MaxLogBytes)},
	}
}

// Write never fails: trouble with the pod's log must not fail a build.
func (l *Log) Write(p []byte) (int, error) {
	l.keep(l.masker.next(p, false))
	return len(p), nil
}

// Notef adds a line in the agent's own voice.
func (l *Log) Notef(format string, args ...any) {
	l.keep([]byte("builder: " + l.Mask(fmt.Sprintf(format, args...)) + "\n"))
}

// Announce writes a line to the pod's log alone.
func (l *Log) Announce(text string) {
	l.forward([]byte("builder: " + l.Mask(text) + "\n"))
}

// Flush passes on a last line that has no line end.
func (l *Log) Flush() {
	l.keep(l.masker.next(nil, true))
	if len(l.line) > 0 {
		l.forward([]byte("\n"))
	}
}

// Mask hides the build's secrets in text.
func (l *Log) Mask(text string) string {
	m := masker{secrets: l.masker.secrets}
	return string(m.next([]byte(text), true))
}

// String gives the start and the end of the output so far, within the limit.
func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.excerpt.String()
}

// KeepIn has the output written to a file too. Call it before the first write.
func (l *Log) KeepIn(file *os.File) { l.whole = file }

// Close gives up that file.
func (l *Log) Close() { _ = l.whole.Close() } // which may be nil, or closed

// IsCut reports whether String leaves something out.
func (l *Log) IsCut() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.excerpt.total > int64(l.excerpt.limit)
}

// Whole reads the output so far. Of one past the limit, it gives the start and the end.
func (l *Log) Whole() io.Reader {
	l.mu.Lock()
	defer l.mu.Unlock()
	missing := l.excerpt.total - l.wholeBytes
	end := string(l.excerpt.tail[int64(len(l.excerpt.tail))-min(missing, int64(len(l.excerpt.tail))):])
	if cut := missing - int64(len(end)); cut > 0 {
		end = fmt.Sprintf("\n[... %d bytes cut, because only %d MiB of a log are kept ...]\n%s", cut, protocol.MaxWholeLogBytes>>20, end)
	}
	return io.MultiReader(io.NewSectionReader(l.whole, 0, l.wholeBytes), strings.NewReader(end))
}

func (l *Log) keep(masked []byte) {
	l.mu.Lock()
	if l.whole != nil && l.wholeBytes == l.excerpt.total {
		written, _ := l.whole.Write(masked[:min(int64(len(masked)), protocol.MaxWholeLogBytes-l.wholeBytes)]) // a full disk only ends it early
		l.wholeBytes += int64(written)
	}
	l.excerpt.add(masked)
	l.mu.Unlock()
	l.forward(masked)
}

// forward ends a line at CR too, so that a progress bar cannot overwrite the prefix.
func (l *Log) forward(p []byte) {
	var lines []byte
	for _, b := range p {
		switch {
		case b == '\n' && l.afterCR:
		case b == '\n' || b == '\r':
			lines = l.endLine(lines, len(l.line))
		default:
			if len(l.line) >= MaxLineBytes {
				lines = l.endLine(lines, len(wholeStart(l.line)))
			}
			l.line = append(l.line, b)
		}
		l.afterCR = b == '\r'
		if len(lines) > MaxLineBytes {
			_, _ = l.out.Write(lines)
			lines = lines[:0]
		}
	}
	if len(lines) > 0 {
		_, _ = l.out.Write(lines)
	}
}

// endLine moves the first n bytes of the open line to lines.
func (l *Log) endLine(lines []byte, n int) []byte {
	lines = append(lines, l.prefix...)
	lines = append(lines, protocol.CleanText(string(l.line[:n]), MaxLineBytes)...)
	l.line = append(l.line[:0], l.line[n:]...)
	return append(lines, '\n')
}
