package store

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/test/gittest"
)

func TestGitStore(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Git object store")
}

var _ = Describe("A Store", Ordered, func() {
	var repo gittest.Repo
	var head plumbing.Hash
	files, roomy := gittest.Files{}, Limits{Bytes: 8 << 20, Objects: 100}
	pack := func(flags ...string) string {
		return repo.Feed("HEAD\n", append([]string{"pack-objects", "--quiet", "--stdout", "--revs"}, flags...)...)
	}
	newStore := func(limits Limits) *Store {
		store := gittest.Must(New(limits))
		DeferCleanup(store.Close)
		return store
	}
	BeforeAll(func() {
		// Rotations of one text become deltas that copy backwards, and in runs of 64 KiB.
		var text strings.Builder
		for i := range 30_000 {
			fmt.Fprintln(&text, "line", i)
		}
		for i := range 6 {
			files[fmt.Sprint("file", i)] = text.String()[i*40_000:] + text.String()[:i*40_000]
		}
		files["empty"] = ""
		repo = gittest.NewRepo(GinkgoT().TempDir())
		head = plumbing.NewHash(repo.Commit(files))
	})

	DescribeTable("gives back what git packed", func(ctx context.Context, flag string) {
		store, packed := newStore(roomy), pack(flag)
		Expect(len(packed)).To(BeNumerically("<", len(pack("--window=0"))/3), "the pack has deltas")
		Expect(store.Add(ctx, strings.NewReader(packed))).To(Succeed())
		read := gittest.Files{}
		for entry, err := range store.Entries(gittest.Must(store.Root(head))) {
			Expect(err).NotTo(HaveOccurred())
			read[entry.Name] = string(gittest.Must(io.ReadAll(gittest.Must(store.Open(plumbing.BlobObject, entry.Hash)))))
		}
		Expect(read).To(Equal(files))
	}, Entry("with deltas by offset", "--delta-base-offset"), Entry("with deltas by hash", "--no-delta-base-offset"))

	It("stops at its limits, counting what deltas expand to", func(ctx context.Context) {
		Expect(newStore(Limits{Bytes: 1 << 20, Objects: 100}).Add(ctx, strings.NewReader(pack()))).To(MatchError(ErrTooManyBytes))
		Expect(newStore(Limits{Bytes: 8 << 20, Objects: 5}).Add(ctx, strings.NewReader(pack()))).To(MatchError(ErrTooManyObjects))
	})

	It("keeps nothing of a pack that is cut short, and no file in the folder", func(ctx context.Context) {
		GinkgoT().Setenv("TMPDIR", GinkgoT().TempDir())
		store, packed := newStore(roomy), pack()
		Expect(store.Add(ctx, strings.NewReader(packed[:len(packed)-1]))).NotTo(Succeed())
		Expect(store.Root(head)).Error().To(MatchError(ErrMissing))
		Expect(store.file.Stat()).To(HaveField("Size()", BeZero()))
		Expect(store.Add(ctx, strings.NewReader(packed))).To(Succeed())
		Expect(store.Root(head)).To(Equal(plumbing.NewHash(repo.Git("rev-parse", "HEAD^{tree}"))))
		Expect(os.ReadDir(os.TempDir())).To(BeEmpty())
	})
})

// FuzzDelta applies what go-git's encoder makes, and then arbitrary instructions.
func FuzzDelta(f *testing.F) {
	f.Add(bytes.Repeat([]byte("one two three four "), 9), bytes.Repeat([]byte("three four one two "), 9))
	f.Add([]byte("abc"), []byte{3, 4, 0x91, 1, 2, 2, 'x', 'y'})
	apply := func(base, delta []byte) (result []byte, size int64, err error) {
		var out bytes.Buffer
		instructions := bufio.NewReader(bytes.NewReader(delta))
		if size, err = readDeltaHeader(instructions, int64(len(base))); err == nil {
			err = applyDelta(context.Background(), &out, io.NewSectionReader(bytes.NewReader(base), 0, int64(len(base))), instructions, size)
		}
		return out.Bytes(), size, err
	}
	f.Fuzz(func(t *testing.T, base, other []byte) {
		if result, _, err := apply(base, packfile.DiffDelta(base, other)); err != nil || !bytes.Equal(result, other) {
			t.Fatalf("got %q, %v", result, err)
		}
		if result, size, err := apply(base, other); int64(len(result)) > size || err == nil && int64(len(result)) != size {
			t.Fatalf("wrote %d bytes of %d: %v", len(result), size, err)
		}
	})
}

func FuzzAdd(f *testing.F) {
	f.Add([]byte("PACK\x00\x00\x00\x02\x00\x00\x00\x01\x31\x78\x01\x01\x01\x00\xfe\xffa\x00\x62\x00\x62"))
	f.Fuzz(func(t *testing.T, pack []byte) {
		g := NewWithT(t)
		store, err := New(Limits{Bytes: 1 << 10, Objects: 10})
		g.Expect(err).NotTo(HaveOccurred())
		defer store.Close()
		if store.Add(t.Context(), bytes.NewReader(pack)) != nil {
			g.Expect(store.end).To(BeZero())
		}
		g.Expect(store.file.Stat()).To(HaveField("Size()", BeNumerically("<=", 1<<10)))
	})
}

func FuzzReadEntry(f *testing.F) {
	f.Add("100644 a name\x00" + strings.Repeat("h", 20))
	f.Fuzz(func(t *testing.T, tree string) {
		entry, err := readEntry(bufio.NewReader(strings.NewReader(tree)))
		if err == nil && !strings.Contains(tree, entry.Name+"\x00"+string(entry.Hash[:])) {
			t.Fatalf("%+v is not in the tree", entry)
		}
	})
}
