package digest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/digest"
)

// Each value is also what `printf 2:ab1:c | sha256sum | cut -c-24` and its like print.
var _ = DescribeTable("digests are stored on users' objects, and never change",
	func(parts []string, want string) { Expect(digest.Of(parts...)).To(Equal(want)) },
	Entry("no part", []string{}, "e3b0c44298fc1c149afbf4c8"),
	Entry("an empty part", []string{""}, "ba768b331fd86cec803be04e"),
	Entry("two parts", []string{"ab", "c"}, "430fb1b4ac43316eca81fab2"),
	Entry("the same text, cut elsewhere", []string{"a", "bc"}, "5310a58788781ab25d5ad7c3"),
	Entry("lengths in bytes", []string{"é"}, "2f23c71856587c2a6ffdb64f"),
)
