package archive_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/buildermgr/builder-manager/internal/archive"
)

const (
	benchFiles     = 10_000
	benchFileBytes = 9_900
)

// dependencies is 99 MB of text that compresses about as well as source code.
func dependencies() []entry {
	random := rand.New(rand.NewPCG(1, 2))
	words := rand.NewZipf(random, 1.3, 2, 5000)
	entries := make([]entry, benchFiles)
	for i := range entries {
		var body []byte
		for len(body) < benchFileBytes {
			body = fmt.Appendf(body, "%x ", words.Uint64()*2654435761)
		}
		entries[i] = file(fmt.Sprintf("node_modules/p%d/lib/f%d.js", i/20, i), string(body[:benchFileBytes]))
	}
	return entries
}

func BenchmarkPack(b *testing.B) {
	dir := plant(b.TempDir(), dependencies()...)
	b.SetBytes(benchFiles * benchFileBytes)
	b.ReportAllocs()
	for b.Loop() {
		must(archive.Pack(b.Context(), dir, io.Discard, archive.PackOptions{}))
	}
}

func BenchmarkUnpack(b *testing.B) {
	entries := dependencies()
	for name, build := range map[string]func(...entry) []byte{"zip": zipOf, "tar.gz": tgzOf} {
		b.Run(name, func(b *testing.B) {
			dir := plant(b.TempDir(), file("input", string(build(entries...))))
			dest := filepath.Join(dir, "dest")
			b.SetBytes(benchFiles * benchFileBytes)
			b.ReportAllocs()
			for b.Loop() {
				must(archive.Unpack(b.Context(), filepath.Join(dir, "input"), dest, archive.UnpackOptions{}))
				b.StopTimer()
				check(archive.RemoveAll(dest))
				b.StartTimer()
			}
		})
	}
}
