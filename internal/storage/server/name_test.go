package server

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/storage"
)

func FuzzParseID(f *testing.F) {
	for _, id := range []string{newName("").id(), newName("team-a").id(), newName("..").id(), newName("a/b").id(), newName("").id() + "\n"} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		archive, ok := parseID(id)
		if !ok {
			return
		}
		g := NewWithT(t)
		g.Expect(archive.id()).To(Equal(id))
		g.Expect(filepath.Dir(filepath.Join("/dir", archive.file()))).To(Equal("/dir"))
		listed, _ := parseFile(archive.file())
		g.Expect(listed).To(Equal(archive))
	})
}

func newName(namespace string) name { return name{namespace, storage.NewUUID("cluster", "")} }
