package run

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

func TestRunner(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Runner")
}

var _ = Describe("what an agent reports", func() {
	DescribeTable("becomes a reason that the API server accepts",
		func(given protocol.Reason, want string, retried bool) {
			got := agentFault(&protocol.Failure{Reason: given, Message: "100%s"})
			Expect(got.Reason).To(Equal(want))
			Expect(got.Message).To(Equal("100%s"))
			Expect(got.Transient).To(Equal(retried))
		},
		Entry("the user's fault", protocol.OutputMissing, "OutputMissing", false),
		Entry("the platform's fault", protocol.BuilderDiskFull, "BuilderDiskFull", true),
		Entry("none", protocol.Reason(""), "CommandFailed", false),
		Entry("free text", protocol.Reason("not a reason\n"), "CommandFailed", false),
	)

	It("is cut to size, and stays valid text", func() {
		Expect(len(agentFault(&protocol.Failure{Message: strings.Repeat("x", 1<<20)}).Message)).To(BeNumerically("<", 4096))
		Expect(clip("aé", 2)).To(Equal("a"))
	})
})
