package embedded

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

func TestEmbedded(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Embedded")
}

var _ = Describe("The launcher", func() {
	var l *launcher
	BeforeEach(func() {
		dir := filepath.Join(GinkgoT().TempDir(), "it's spaced")
		Expect(os.Mkdir(dir, 0o700)).To(Succeed())
		var err error
		l, err = newLauncher(dir)
		Expect(err).NotTo(HaveOccurred())
	})

	It("ends its programs when the lifeline closes, as it does when we are killed", func() {
		process, err := l.start("sleeper", nil, "sh", "-c", "echo started; exec sleep 600")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(process.Kill)
		Eventually(process.Log).Should(Equal("started\n"))
		Consistently(process.Ended).Should(BeFalse())
		Expect(l.close()).To(Succeed())
		Eventually(process.Ended).Should(BeTrue())
	})

	It("passes on a program's failure, with its output", func(ctx context.Context) {
		DeferCleanup(l.close)
		process, err := l.start("failing", map[string]string{"WHY": "no luck"}, "sh", "-c", `echo "$WHY"; exit 3`)
		Expect(err).NotTo(HaveOccurred())
		Expect(process.awaitAddress(ctx, "never")).Error().To(MatchError(And(ContainSubstring("exit status 3"), ContainSubstring("no luck"))))
	})

	if raceDetector {
		It("reports a data race in one of its programs", func(ctx context.Context) {
			racy := filepath.Join(l.dir, "racy")
			Expect(programs.Run(ctx, "go", "build", "-race", "-o", racy, "./testdata/racy")).To(Succeed())
			process, err := l.start("racy", nil, racy)
			Expect(err).NotTo(HaveOccurred())
			Eventually(process.Ended).Should(BeTrue())
			Expect(l.close()).To(MatchError(ContainSubstring("DATA RACE")))
		})
	}
})

var _ = Describe("KUBEBUILDER_ASSETS", func() {
	It("comes first, and is named if it lacks a program", func(ctx context.Context) {
		dir := GinkgoT().TempDir()
		GinkgoT().Setenv("KUBEBUILDER_ASSETS", dir)
		Expect(os.WriteFile(filepath.Join(dir, "etcd"), nil, 0o700)).To(Succeed())
		Expect(findKubernetes(ctx, "", GinkgoWriter)).Error().To(MatchError(ContainSubstring("KUBEBUILDER_ASSETS")))
		Expect(os.WriteFile(filepath.Join(dir, "kube-apiserver"), nil, 0o700)).To(Succeed())
		Expect(findKubernetes(ctx, "", GinkgoWriter)).To(Equal(dir))
	})
})

var _ = DescribeTable("ImageID", func(image, want string) { Expect(ImageID(image)).To(MatchRegexp(want)) },
	Entry(nil, "example.com/go:1", `^example\.com/go@sha256:[0-9a-f]{64}$`),
	Entry(nil, "localhost:5000/go", `^localhost:5000/go@sha256:[0-9a-f]{64}$`),
	Entry(nil, "example.com/go:1@sha256:ab", `^example\.com/go@sha256:ab$`),
)
