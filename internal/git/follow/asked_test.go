package follow

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

func FuzzAskedCommit(f *testing.F) {
	for _, seed := range []string{"commit:3F2A9C8 again", "commit:3f2a9c", "commit:" + strings.Repeat("a", 41), "now"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if digits := commitAskedIn(value); digits != "" {
			g := NewWithT(t)
			g.Expect(digits).To(MatchRegexp(`^[0-9a-f]{7,40}$`))
			g.Expect(strings.ToLower(value)).To(HavePrefix(v1alpha1.AskedCommitPrefix + digits))
			g.Expect(value[len(v1alpha1.AskedCommitPrefix+digits):]).NotTo(MatchRegexp(`^[0-9a-fA-F]`))
		}
	})
}
