package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// files maps slash-separated paths to contents. Everything is generated in memory, so that a failure writes nothing.
type files map[string][]byte

// generatedDirs hold nothing else, so a file there that is no longer generated is removed.
var generatedDirs = []string{"bundle/manifests", "config/fission-bundle/manifests", "catalog/*"}

func (f files) add(dir string, others files) {
	for name, data := range others {
		f[path.Join(dir, name)] = data
	}
}

func (f files) write(root string) error {
	dirs := map[string]bool{}
	for name, data := range f {
		dirs[path.Dir(name)] = true
		target := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := renameio.WriteFile(target, data, 0o644); err != nil {
			return err
		}
	}
	for dir := range dirs {
		if slices.ContainsFunc(generatedDirs, func(pattern string) bool { matches, _ := path.Match(pattern, dir); return matches }) {
			if err := f.removeOthers(root, dir); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f files) removeOthers(root, dir string) error {
	entries, err := os.ReadDir(filepath.Join(root, dir))
	for _, entry := range entries {
		if _, generated := f[path.Join(dir, entry.Name())]; !generated && err == nil {
			err = os.Remove(filepath.Join(root, dir, entry.Name()))
		}
	}
	return err
}

// sum covers names and contents.
func (f files) sum() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(hash, "%s %s\n", checksum(f[name]), name)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
