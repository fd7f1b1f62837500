package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/test/kit"
)

func TestDemo(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Demo")
}

var errNeedsRoot = errors.New("needs root")

var _ = DescribeTable("The mode", func(setting string, obstacle error, want mode, reason string) {
	chosen, why, err := chooseMode(setting, func() error { return obstacle })
	Expect(err).NotTo(HaveOccurred())
	Expect(chosen).To(Equal(want))
	Expect(why).To(ContainSubstring(reason))
},
	Entry("is the sandbox where that can run", "", nil, modeAuto, "can run"),
	Entry("is embedded elsewhere", "", errNeedsRoot, modeEmbedded, "needs root"),
	Entry("can be forced to embedded", " Embedded\n", nil, modeEmbedded, "DEMO_MODE"),
	Entry("can be forced to the sandbox", "sandbox", nil, modeSandbox, "DEMO_MODE"),
)

var _ = DescribeTable("DEMO_MODE is refused", func(setting, text string) {
	Expect(chooseMode(setting, func() error { return errNeedsRoot })).Error().
		To(MatchError(And(ContainSubstring("DEMO_MODE"), ContainSubstring(text))))
},
	Entry("for a sandbox that cannot run", "sandbox", "needs root"),
	Entry("for an unknown mode", "kind", "embedded"),
)

var _ = Describe("A sandbox that does not come up", Ordered, func() {
	var (
		program, temp string
		complaints    strings.Builder
		reasons       []string
	)
	sandbox := func(ctx context.Context, _ string) error { return withSandbox(ctx, program, &complaints, "true") }
	embedded := func(_ context.Context, why string) error {
		left, err := os.ReadDir(temp)
		Expect(left).To(BeEmpty())
		reasons = append(reasons, why)
		return err
	}

	BeforeAll(func(ctx context.Context) {
		if runtime.GOOS != "linux" {
			Skip("elsewhere the sandbox fails its check, and is never started")
		}
		program = filepath.Join(GinkgoT().TempDir(), "sandbox")
		kit.Run(ctx, "go", "build", "-o", program, "../sandbox")
	})
	BeforeEach(func() {
		complaints.Reset()
		temp, reasons = GinkgoT().TempDir(), nil
		// With no cache folder the real program fails on any machine, and as any user.
		for name, value := range map[string]string{"HOME": "", "XDG_CACHE_HOME": "", "SANDBOX_DIR": "", "TMPDIR": temp} {
			GinkgoT().Setenv(name, value)
		}
	})

	It("shows its cause, is cleaned up, and gives way to the embedded cluster", func(ctx context.Context) {
		Expect(runOn(ctx, modeAuto, "", sandbox, embedded)).To(Succeed())
		Expect(complaints.String()).To(ContainSubstring("finding the cache folder"))
		Expect(reasons).To(ConsistOf(ContainSubstring("the sandbox did not come up")))
	})

	It("ends the demo if DEMO_MODE asks for the sandbox", func(ctx context.Context) {
		Expect(runOn(ctx, modeSandbox, "", sandbox, embedded)).To(MatchError(And(
			ContainSubstring("did not come up"), ContainSubstring("DEMO_MODE=embedded"))))
		Expect(reasons).To(BeEmpty())
	})

	It("is not how any other failure is taken", func(ctx context.Context) {
		failing := func(ctx context.Context, _ string) error { return withSandbox(ctx, "false", &complaints) }
		Expect(runOn(ctx, modeAuto, "", failing, embedded)).To(MatchError(ContainSubstring("exit status 1")))
		Expect(reasons).To(BeEmpty())
	})
})
