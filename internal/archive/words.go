package archive

import (
	"bytes"
	"io"
	"sync/atomic"
)

// wordSearch notes whether any file has one of a few words. Files may be searched side by side.
type wordSearch struct {
	words []string
	found atomic.Bool
}

// inFile takes one file's bytes.
func (s *wordSearch) inFile() io.Writer { return &fileSearch{wordSearch: s} }

type fileSearch struct {
	*wordSearch
	// end is that of the last write, in which a word may have begun.
	end []byte
}

func (f *fileSearch) Write(content []byte) (int, error) {
	const longestWord = 64
	f.end = append(f.end, content[:min(len(content), longestWord)]...)
	for _, word := range f.words {
		if bytes.Contains(content, []byte(word)) || bytes.Contains(f.end, []byte(word)) {
			f.found.Store(true)
		}
	}
	if len(content) > longestWord {
		f.end = append(f.end[:0], content[len(content)-longestWord:]...)
	}
	f.end = f.end[max(0, len(f.end)-longestWord):]
	return len(content), nil
}
