package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// TreeEntry is one name in a tree.
type TreeEntry struct {
	Name string
	Mode filemode.FileMode
	Hash plumbing.Hash
}

// Root is the tree of a commit.
func (s *Store) Root(commit plumbing.Hash) (plumbing.Hash, error) {
	content, err := s.Open(plumbing.CommitObject, commit)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	var tree string
	if _, err := fmt.Fscanf(content, "tree %40s\n", &tree); err != nil || !plumbing.IsHash(tree) {
		return plumbing.ZeroHash, fmt.Errorf("%w: commit %s names no tree", ErrMalformed, commit)
	}
	return plumbing.NewHash(tree), nil
}

// Entries streams a tree. An error is the last thing that it yields.
func (s *Store) Entries(tree plumbing.Hash) iter.Seq2[TreeEntry, error] {
	return func(yield func(TreeEntry, error) bool) {
		content, err := s.Open(plumbing.TreeObject, tree)
		if err != nil {
			yield(TreeEntry{}, err)
			return
		}
		for reader := bufio.NewReader(content); ; {
			entry, err := readEntry(reader)
			if errors.Is(err, io.EOF) || !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

// Lookup finds a name in a tree.
func (s *Store) Lookup(tree plumbing.Hash, name string) (TreeEntry, bool, error) {
	for entry, err := range s.Entries(tree) {
		if err != nil || entry.Name == name {
			return entry, err == nil, err
		}
	}
	return TreeEntry{}, false, nil
}

func readEntry(reader *bufio.Reader) (entry TreeEntry, err error) {
	head, err := reader.ReadSlice(0)
	if len(head) == 0 {
		return TreeEntry{}, err
	}
	if err == nil {
		mode, name, _ := bytes.Cut(head[:len(head)-1], []byte(" "))
		entry.Name = string(name)
		entry.Mode, err = filemode.New(string(mode))
	}
	if err == nil {
		_, err = io.ReadFull(reader, entry.Hash[:])
	}
	if err != nil {
		return TreeEntry{}, fmt.Errorf("%w: a tree has an entry that cannot be read", ErrMalformed)
	}
	return entry, nil
}
