// Package store keeps Git objects in a file, so that none of them has to fit in memory.
// go-git's own parser holds whole objects and a cache of delta bases, of sizes that the server chooses.
package store

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/buildermgr/builder-manager/internal/archive"
)

// Errors to test for with errors.Is.
var (
	ErrTooManyBytes   = errors.New("the objects pass the size limit")
	ErrTooManyObjects = errors.New("the objects pass the limit on their number")
	ErrMissing        = errors.New("the object was not fetched")
	ErrMalformed      = errors.New("malformed Git data")
)

// Limits bound a Store.
type Limits struct {
	// Bytes bounds the file, and Objects the index, which is all that is held in memory.
	Bytes   int64
	Objects int
}

// extent is where an object's plain bytes are in the file.
type extent struct {
	offset, size int64
	kind         plumbing.ObjectType
}

// Store holds objects. Any number of readers may run beside one Add.
type Store struct {
	limits Limits
	file   *os.File
	end    int64

	mu    sync.RWMutex
	index map[plumbing.Hash]extent
}

// New makes an empty Store.
func New(limits Limits) (*Store, error) {
	file, err := archive.TempFile("")
	if err != nil {
		return nil, err
	}
	return &Store{limits: limits, file: file, index: map[plumbing.Hash]extent{}}, nil
}

// Close frees the disk.
func (s *Store) Close() error { return s.file.Close() }

// Open reads an object of a kind.
func (s *Store) Open(kind plumbing.ObjectType, hash plumbing.Hash) (*io.SectionReader, error) {
	object, found := s.find(hash)
	if !found || object.kind != kind {
		return nil, fmt.Errorf("%s %s: %w", kind, hash, ErrMissing)
	}
	return s.section(object), nil
}

// Commits lists those whose hash starts with the digits.
func (s *Store) Commits(digits string) (found []plumbing.Hash) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for hash, object := range s.index {
		if object.kind == plumbing.CommitObject && strings.HasPrefix(hash.String(), digits) {
			found = append(found, hash)
		}
	}
	return found
}

func (s *Store) find(hash plumbing.Hash) (extent, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	object, found := s.index[hash]
	return object, found
}

func (s *Store) section(object extent) *io.SectionReader {
	return io.NewSectionReader(s.file, object.offset, object.size)
}

// keep indexes the object that was written last. If it is a duplicate, its room is used again.
func (s *Store) keep(hash plumbing.Hash, object extent) extent {
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, found := s.index[hash]; found {
		s.end = object.offset
		return first
	}
	s.index[hash] = object
	return object
}

// truncate forgets all that was written from an offset on.
func (s *Store) truncate(offset int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.index, func(_ plumbing.Hash, object extent) bool { return object.offset >= offset && object.size > 0 })
	s.end = offset
	return s.file.Truncate(offset)
}
