package buildlog

import (
	"bytes"
	"math/bits"
	"unicode"
)

const (
	maskText = "***"
	// window is the longest piece that is matched. Longer lines of a secret are
	// matched piece by piece, which bounds the work and the look-ahead per byte.
	window = 64
	// Shorter lines of a document that are only punctuation, such as "},", give nothing away.
	minPunctuation = 4
)

// secrets finds the lines of secret values. Matching by line also catches a
// value that is printed trimmed, indented or with other line ends.
type secrets struct {
	pieces map[string]struct{}
	// lengths has, for each first byte, bit n-1 set if a piece of n bytes starts with it.
	lengths [256]uint64
}

func newSecrets(values [][]byte) *secrets {
	s := &secrets{pieces: map[string]struct{}{}}
	for _, value := range values {
		value = bytes.TrimSpace(bytes.TrimPrefix(value, []byte("\ufeff")))
		for line := range bytes.FieldsFuncSeq(value, func(r rune) bool { return r == '\n' || r == '\r' }) {
			line = bytes.TrimSpace(line)
			if len(line) == len(value) || len(line) >= minPunctuation || bytes.ContainsFunc(line, isWordRune) {
				s.add(line)
			}
		}
	}
	return s
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (s *secrets) add(line []byte) {
	size := min(window, len(line))
	for start := 0; start < len(line); start += size {
		piece := line[min(start, len(line)-size):][:size]
		s.pieces[string(piece)] = struct{}{}
		s.lengths[piece[0]] |= 1 << (size - 1)
	}
}

// match gives the length of the longest piece that text starts with, or 0.
func (s *secrets) match(text []byte) int {
	for lengths := s.lengths[text[0]]; lengths != 0; {
		n := bits.Len64(lengths)
		lengths &^= 1 << (n - 1)
		if n > len(text) {
			continue
		}
		if _, found := s.pieces[string(text[:n])]; found {
			return n
		}
	}
	return 0
}

// masker masks a stream, holding back only the end of an unfinished line.
type masker struct {
	secrets *secrets
	pending []byte
	// covered counts the bytes at the start of pending that belong to a match.
	covered int
	masking bool
}

// next gives the masked text that p settles. With flush, nothing is held back.
func (m *masker) next(p []byte, flush bool) []byte {
	if len(m.secrets.pieces) == 0 {
		return p
	}
	m.pending = append(m.pending, p...)
	settled := len(m.pending)
	if !flush {
		settled = max(bytes.LastIndexAny(m.pending, "\r\n")+1, len(m.pending)-window+1)
	}
	out := make([]byte, 0, settled)
	for i := range settled {
		m.covered = max(m.covered, m.secrets.match(m.pending[i:]))
		switch {
		case m.covered == 0:
			out = append(out, m.pending[i])
		case !m.masking:
			out = append(out, maskText...)
		}
		m.masking = m.covered > 0
		m.covered = max(m.covered-1, 0)
	}
	m.pending = append(m.pending[:0], m.pending[settled:]...)
	return out
}
