package fetch

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/test/gittest"
)

func TestGitFetch(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Git fetching")
}

type (
	files = gittest.Files
	keys  = map[string]string
)

var (
	settings *config.Config
	fetcher  *Fetcher
	server   *gittest.Server
	repo     gittest.Repo
	failWith = gittest.FailWith
)

var _ = BeforeEach(func() {
	settings = new(config.Defaults())
	settings.Hosts = gittest.Loopback()
	fetcher, server = New(GinkgoT().Context(), settings), gittest.ServeHTTP((*httptest.Server).Start)
	repo = server.Repo("app")
})

func requestFor(commit, path string) Request {
	return Request{
		Remote: server.Remote("app", nil), Revision: gitremote.Revision{Commit: plumbing.NewHash(commit)}, Path: path, Submodules: true,
	}
}

func describeArchive(ctx context.Context, request Request) (archive Archive, err error) {
	err = fetcher.Checkout(ctx, request, func(packed Archive) error { archive = packed; return nil })
	return archive, err
}

// unpack reads the archive into the notation of gittest.Files, and checks that just the scripts are executable.
func unpack(ctx context.Context, request Request) (read files, err error) {
	GinkgoHelper()
	err = fetcher.Checkout(ctx, request, func(archive Archive) error {
		read = files{}
		for entries := tar.NewReader(gittest.Must(gzip.NewReader(io.NewSectionReader(archive.File, 0, archive.Size)))); ; {
			header, err := entries.Next()
			if errors.Is(err, io.EOF) {
				return nil
			}
			Expect(err).NotTo(HaveOccurred())
			Expect(read).NotTo(HaveKey(header.Name))
			if read[header.Name] = "->" + header.Linkname; header.Typeflag == tar.TypeDir {
				read[header.Name] = ""
			} else if header.Typeflag != tar.TypeSymlink {
				read[header.Name] = string(gittest.Must(io.ReadAll(entries)))
				executable := header.Mode == 0o755
				Expect(executable).To(Equal(strings.HasPrefix(read[header.Name], "#!")), header.Name)
			}
		}
	})
	return read, err
}

func FuzzParseModules(f *testing.F) {
	f.Add("[submodule \"a\"]\n\tpath = a/\n\turl = ../a.git ; why\n\tupdate = none\n")
	f.Fuzz(func(t *testing.T, text string) {
		modules, err := parseModules(text)
		if len(modules) > strings.Count(text, "[") || err != nil && !strings.Contains(fmt.Sprint(err), ".gitmodules") {
			t.Fatalf("got %v, %v", modules, err)
		}
	})
}
