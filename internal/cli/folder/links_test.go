package folder_test

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/cli/folder"
	"github.com/buildermgr/builder-manager/test/gittest"
)

var _ = Describe("A link out of the folder", func() {
	type files = gittest.Files
	pack := func(ctx context.Context, committed files, inRepository bool) (files, folder.Packed) {
		GinkgoHelper()
		GinkgoT().Setenv("HOME", GinkgoT().TempDir())
		GinkgoT().Setenv("XDG_CONFIG_HOME", "")
		dir := GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(dir, "beside"), nil, 0o644)).To(Succeed())
		repo := gittest.NewRepo(filepath.Join(dir, "repo"))
		repo.Commit(committed)
		if !inRepository {
			Expect(os.RemoveAll(filepath.Join(repo.Dir, ".git"))).To(Succeed())
		}
		var archive bytes.Buffer
		packed, read := gittest.Must(folder.Pack(ctx, filepath.Join(repo.Dir, "fns/a"), &archive)), files{}
		for _, entry := range gittest.Must(zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))).File {
			switch content := string(gittest.Must(io.ReadAll(gittest.Must(entry.Open())))); entry.Mode().Type() {
			case fs.ModeSymlink:
				read[entry.Name] = "->" + content
			case 0:
				read[entry.Name] = content
			}
		}
		return read, packed
	}

	DescribeTable("is replaced by its target, and reported", func(ctx context.Context, inRepository bool) {
		read, packed := pack(ctx, files{
			"fns/a/common": "->../../common", "common/f": "1", "common/alias": "->f", "common/more": "->../more", "more": "2",
			"fns/a/d/back": "->../../a/common",
		}, inRepository)
		Expect(read).To(Equal(files{"common/f": "1", "common/alias": "->f", "common/more": "2", "d/back": "->../common"}))
		Expect(packed.Linked).To(HaveExactElements("common", "common/more"))
	},
		Entry("in a repository", true), Entry("without one", false),
	)

	It("brings nothing that is ignored, and nothing of .git", func(ctx context.Context) {
		read, packed := pack(ctx, files{
			".gitignore": ".env\n", ".env": "", "common/.env": "", "common/f": "1",
			"fns/a/common": "->../../common", "fns/a/env": "->../../.env", "fns/a/git": "->../../.git/config",
		}, true)
		Expect(read).To(Equal(files{"common/f": "1"}))
		Expect(packed.LeftOut).To(HaveExactElements("common/.env", "env", "git"))
	})

	It("may bring the whole repository, once", func(ctx context.Context) {
		read, _ := pack(ctx, files{"fns/a/top": "->../..", "f": "1"}, true)
		Expect(read).To(Equal(files{"top/f": "1", "top/fns/a/top": "->../.."}))
	})

	DescribeTable("stays a link, for the builder to refuse,", func(ctx context.Context, target string, inRepository bool) {
		read, _ := pack(ctx, files{"fns/a/l": "->" + target, ".ssh/key": ""}, inRepository)
		Expect(read).To(Equal(files{"l": "->" + target}))
	},
		Entry("if it leaves the repository", "../../../beside", true),
		Entry("if it is absolute", "/", true),
		Entry("to a hidden name, without a repository", "../../.ssh/key", false),
		Entry("to a folder above, without a repository", "../..", false),
	)
})
