package server

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

const secretSetting = "BUILDERMGR_STORAGE_SECRET=" + master

var _ = Describe("the storage command", func() {
	var dir string
	BeforeEach(func() { dir = GinkgoT().TempDir() })

	launch := func(ctx SpecContext, env []string, args ...string) *gexec.Session {
		self, err := os.Executable()
		Expect(err).NotTo(HaveOccurred())
		cmd := exec.CommandContext(ctx, self, append([]string{"--dir", dir, "--listen", "127.0.0.1:0"}, args...)...)
		cmd.Env = append([]string{childVariable + "=1"}, env...)
		session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { session.Kill().Wait(time.Minute) })
		return session
	}
	address := func(session *gexec.Session) string {
		const pattern = `"address":"([^"]+)"`
		Eventually(session.Err, time.Minute).Should(gbytes.Say(pattern))
		return "http://" + string(regexp.MustCompile(pattern).FindSubmatch(session.Err.Contents())[1])
	}
	bytesInFlight := func() (total int64) {
		entries, _ := os.ReadDir(filepath.Join(dir, "uploads"))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return total
	}
	large := strings.Repeat("x", 8*smallDiskBytes)

	It("keeps what it acknowledged, and nothing else, when killed during a write", func(ctx SpecContext) {
		process := launch(ctx, []string{secretSetting})
		base := address(process)
		id := send(uploadOf("a", "kept").request(ctx, base)).id()
		startHalf(ctx, base, uploadOf("a", large))
		Eventually(bytesInFlight, time.Minute).Should(BeNumerically(">", 0))
		process.Kill().Wait(time.Minute)
		Expect(filesIn(dir)).To(HaveLen(2))

		base = address(launch(ctx, []string{secretSetting}))
		Expect(filesIn(dir)).To(HaveLen(1))
		Expect(send(call{method: "GET"}.request(ctx, base)).body).To(Equal(`["` + id + `"]`))
		Expect(send(call{method: "GET", id: id}.request(ctx, base)).body).To(Equal("kept"))
	})

	It("finishes an upload when asked to stop", func(ctx SpecContext) {
		process := launch(ctx, []string{secretSetting})
		answers, finish := startHalf(ctx, address(process), uploadOf("a", large))
		Eventually(bytesInFlight, time.Minute).Should(BeNumerically(">", 0))
		Eventually(process.Terminate().Err, time.Minute).Should(gbytes.Say("Stopping"))
		finish()
		Expect((<-answers).id()).NotTo(BeEmpty())
		Eventually(process, time.Minute).Should(gexec.Exit(0))
	})

	It("answers 507 when the disk takes no more, leaves nothing and goes on", func(ctx SpecContext) {
		base := address(launch(ctx, []string{secretSetting, smallDiskVariable + "=1"}))
		got := send(uploadOf("a", large[:smallDiskBytes+1]).request(ctx, base))
		Expect(got.status).To(Equal(507), got.body)
		Expect(filesIn(dir)).To(BeEmpty())
		Expect(send(uploadOf("a", "small").request(ctx, base)).id()).NotTo(BeEmpty())
	})

	DescribeTable("settings", func(ctx SpecContext, want int, env []string, args ...string) {
		upload := uploadOf("a", "x")
		if want == 413 {
			upload.size = "1048577"
		}
		Expect(send(upload.request(ctx, address(launch(ctx, env, args...)))).status).To(Equal(want))
	},
		Entry("Fission's secret", 200, []string{"FISSION_INTERNAL_AUTH_SECRET=" + master, "BUILDERMGR_STORAGE_SECRET="}),
		Entry("the old secret", 200, []string{"FISSION_INTERNAL_AUTH_SECRET=new", "FISSION_INTERNAL_AUTH_SECRET_OLD=" + master}),
		Entry("another secret", 401, []string{"FISSION_INTERNAL_AUTH_SECRET=new"}),
		Entry("unsigned", 200, []string{"FISSION_INTERNAL_AUTH_SECRET=new"}, "--unsigned"),
		Entry("a cap", 413, []string{secretSetting, "STORAGE_MAX_ARCHIVE_SIZE_MIB=1\n"}),
	)

	DescribeTable("refuses to start", func(ctx SpecContext, want string, env []string, args ...string) {
		process := launch(ctx, env, args...)
		Eventually(process, time.Minute).Should(gexec.Exit(1))
		Expect(process.Err).To(gbytes.Say(want))
	},
		Entry("without a secret", "--unsigned", nil),
		Entry("with a blank secret", "white space", []string{"FISSION_INTERNAL_AUTH_SECRET=\n"}),
		Entry("with a cap that is no number", "whole number", []string{secretSetting, "STORAGE_MAX_ARCHIVE_SIZE_MIB=1Gi"}),
		Entry("without a directory", "--dir", []string{secretSetting}, "--dir="),
		Entry("where it cannot write", "writable", []string{secretSetting}, "--dir", os.DevNull),
	)
})
