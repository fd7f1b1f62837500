package buildlog

import (
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

// headShare gives the start a quarter of the room: the cause of a failure is mostly at the end.
const headShare = 4

// excerpt keeps the start and the end of a stream in bounded memory.
type excerpt struct {
	limit      int
	head, tail []byte
	total      int64
}

func (e *excerpt) add(p []byte) {
	e.total += int64(len(p))
	n := min(len(p), e.limit/headShare-len(e.head))
	e.head = append(e.head, p[:n]...)
	e.tail = append(e.tail, p[n:]...)
	if len(e.tail) > 2*e.limit {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-e.limit:]...)
	}
}

func (e *excerpt) String() string {
	if e.total <= int64(e.limit) {
		return protocol.CleanText(string(e.head)+string(e.tail), e.limit)
	}
	room := e.limit - len(e.head) - len(cutMark(e.total))
	if room < 0 {
		return protocol.CleanText(string(wholeEnd(e.tail, e.limit)), e.limit)
	}
	head, tail := wholeStart(e.head), wholeEnd(e.tail, room)
	return protocol.CleanText(string(head)+cutMark(e.total-int64(len(head)+len(tail)))+string(tail), e.limit)
}

func cutMark(size int64) string {
	return fmt.Sprintf("\n[... %d bytes cut; kubectl buildermgr logs has them ...]\n", size)
}

var anyCutMark = regexp.MustCompile(`(?m)^\[\.\.\. (\d+ bytes )?cut[;,].* \.\.\.\]$`)

// HasCut reports whether a part was taken out of a log.
func HasCut(log string) bool { return anyCutMark.MatchString(log) }

// wholeStart drops a character that the end of p cuts in two.
func wholeStart(p []byte) []byte {
	for i := len(p) - 1; i >= max(0, len(p)-utf8.UTFMax); i-- {
		if utf8.RuneStart(p[i]) && !utf8.FullRune(p[i:]) {
			return p[:i]
		}
	}
	return p
}

// wholeEnd gives at most the last n bytes of p, from the start of a character.
func wholeEnd(p []byte, n int) []byte {
	p = p[max(0, len(p)-n):]
	for i := 1; i < utf8.UTFMax && len(p) > 0 && !utf8.RuneStart(p[0]); i++ {
		p = p[1:]
	}
	return p
}
