package cause_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/cause"
)

var _ = DescribeTable("a message is short, valid UTF-8, so that it reads back as it was written",
	func(text, want string) {
		Expect(cause.New("Why", "%s", text)).To(Equal(cause.Cause{Reason: "Why", Message: want}))
	},
	Entry("a user's percent signs", "100%s %d", "100%s %d"),
	Entry("bytes that are not text", "a\xff\xfeb", "a?b"),
	Entry("at the limit", strings.Repeat("x", 2048), strings.Repeat("x", 2048)),
	Entry("cut inside a letter", strings.Repeat("x", 2047)+"é", strings.Repeat("x", 2047)+"?..."),
)
