package layers_test

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/image/assemble"
	"github.com/buildermgr/builder-manager/internal/image/layers"
	"github.com/buildermgr/builder-manager/test/gittest"
)

func TestLayers(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Layers")
}

var _ = It("makes a layer of what has changed in a folder", func() {
	root := gittest.NewRepo(GinkgoT().TempDir())
	root.Commit(gittest.Files{"same/file": "1", "deep/er/edited": "1", "deep/er/same": "1", "gone/file": "1", "was-folder/file": "1"})
	before := gittest.Must(layers.TakeSnapshot(root.Dir, []string{filepath.Join(root.Dir, ".git")}))
	Expect(os.RemoveAll(filepath.Join(root.Dir, "gone"))).To(Succeed())
	root.Commit(gittest.Files{"deep/er/edited": "22", "link": "->same/file", "was-folder": "file"})

	path := filepath.Join(GinkgoT().TempDir(), "bundle")
	writer := gittest.Must(layers.Create(path))
	Expect(errors.Join(writer.Add("changes", before.WriteChanges), writer.Close())).To(Succeed())
	content := gittest.Must(os.ReadFile(path))
	layer := gittest.Must(assemble.OpenBundle(bytes.NewReader(content), int64(len(content)))).ByName["changes"]
	Expect(validate.Layer(layer)).To(Succeed())
	var names []string
	entries := tar.NewReader(gittest.Must(layer.Uncompressed()))
	for header, err := entries.Next(); err == nil; header, err = entries.Next() {
		names = append(names, header.Name)
	}
	Expect(names).To(HaveExactElements("deep/", "deep/er/", "deep/er/edited", ".wh.gone", "link", "was-folder"))
})

func ending(index string) []byte {
	return binary.BigEndian.AppendUint64([]byte(index), uint64(len(index)))
}

var _ = DescribeTable("refuses a bundle", func(content []byte, why string) {
	Expect(assemble.OpenBundle(bytes.NewReader(content), int64(len(content)))).Error().To(MatchError(ContainSubstring(why)))
},
	Entry("that is empty", []byte{}, "no index"),
	Entry("that is some other file", []byte("#!/bin/sh\necho hello\n"), "no index"),
	Entry("whose index is no JSON", ending("<"), "cannot be read"),
	Entry("whose layer lies outside", ending(`{"layers": [{"name": "a", "offset": 1, "size": 9223372036854775807}]}`), "outside"),
	Entry("whose layer has no digest", ending(`{"layers": [{"name": "a"}]}`), `the layer "a"`),
)
