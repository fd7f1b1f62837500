package programs_test

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

func TestPrograms(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "programs")
}

var _ = Describe("Once", func() {
	It("fills a folder once, however many ask at a time, and keeps nothing of a failure", func() {
		dir := filepath.Join(GinkgoT().TempDir(), "cache", "entry")
		Expect(programs.Once(dir, func(staging string) error {
			return errors.Join(os.Mkdir(filepath.Join(staging, "half"), 0o755), errors.New("interrupted"))
		})).To(MatchError("interrupted"))
		Expect(dir).NotTo(BeADirectory())

		var fills atomic.Int32
		var callers errgroup.Group
		for range 8 {
			callers.Go(func() error {
				return programs.Once(dir, func(staging string) error {
					fills.Add(1)
					return os.Mkdir(filepath.Join(staging, "whole"), 0o755)
				})
			})
		}
		Expect(callers.Wait()).To(Succeed())
		Expect(fills.Load()).To(BeEquivalentTo(1))
		Expect(filepath.Glob(dir + "/*")).To(ConsistOf(dir + "/whole"))
	})
})

var _ = It("reports a failed program with what it printed", func(ctx SpecContext) {
	Expect(programs.Run(ctx, "sh", "-c", "echo $((6*7)) >&2; exit 3")).To(MatchError(HaveSuffix("exit status 3\n42")))
})

var _ = It("says what to install when a package manager is absent", func(ctx SpecContext) {
	dir := GinkgoT().TempDir()
	GinkgoT().Setenv("PATH", dir)
	Expect(programs.Conda(ctx, dir, "etcd")).To(MatchError(HavePrefix("micromamba is not on PATH: install it")))
	Expect(programs.Unpack(ctx, dir, "runc")).To(MatchError(HavePrefix("apt-get is not on PATH")))
})
