package protocol_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

func TestProtocol(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "protocol")
}

var _ = Describe("the wire format", func() {
	It("ignores the fields of a later release", func() {
		Expect(protocol.DecodeRequest(strings.NewReader("\x00\x00\x00\x15" + `{"command":"a","x":1}`))).To(HaveField("Command", "a"))
		Expect(protocol.DecodeStatus([]byte(`{"phase":"Building","x":1}`))).To(HaveField("Phase", protocol.Building))
	})

	It("refuses a request that is too large or cut short", func() {
		Expect(protocol.DecodeRequest(strings.NewReader("\xff\xff\xff\xff"))).Error().To(MatchError(ContainSubstring("past the limit")))
		Expect(protocol.DecodeRequest(strings.NewReader("\x00\x00\x00\x09{}"))).Error().To(MatchError(ContainSubstring("cut short")))
	})

	It("bounds a failure's message", func() {
		body := `{"phase":"Done","failure":{"reason":"A","message":"` + strings.Repeat("x", 1<<20) + `"}}`
		Expect(protocol.DecodeStatus([]byte(body))).To(HaveField("Failure.Message", HaveLen(protocol.MaxMessageBytes)))
	})
})
