package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func (p pod) peakKiB() int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.session.Command.Process.Pid)))
	kib := must(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1])))
	AddReportEntry("peak resident KiB", kib)
	return kib
}

var _ = Describe("the agent on Linux", func() {
	It("idles in under 15 MiB", func() {
		p := startPod(GinkgoT().TempDir())
		Expect(p.List(ctx)).To(BeEmpty())
		Expect(p.peakKiB()).To(BeNumerically("<", 15<<10))
	})

	It("streams an archive that is far larger than its memory", func() {
		const size = 128 << 20
		p, req := startPod(GinkgoT().TempDir()), request("a", "sh -c 'mv $SRC_PKG $DEPLOY_PKG'")
		req.KeepArchive, req.Limits.ArchiveBytes, req.Limits.UnpackedBytes = true, size, size
		Expect(p.Submit(ctx, "a", req, io.LimitReader(rand.NewChaCha8([32]byte{}), size))).To(Succeed())
		Expect(p.Status(ctx, "a", patience)).To(HaveField("Failure", BeNil()))
		stream := must(p.Artifact(ctx, "a"))
		defer stream.Close()
		Expect(io.Copy(io.Discard, stream)).To(BeEquivalentTo(size))
		Expect(p.peakKiB()).To(BeNumerically("<", 32<<10))
	})

	It("cleans nothing outside its folder, since this is no builder container", func() {
		p, outside := startPod(GinkgoT().TempDir()), GinkgoT().TempDir()
		Expect(p.submit("a", "touch "+outside+"/added $DEPLOY_PKG")).To(Succeed())
		Expect(p.Status(ctx, "a", patience)).To(HaveField("Failure", BeNil()))
		Expect(p.AwaitClean(ctx)).To(Succeed())
		Expect(outside + "/added").To(BeARegularFile())
	})
})
