package options_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

var _ = Describe("An Environment's pool and cache", func() {
	read := func(pairs ...string) options.Environment {
		annotations := map[string]string{}
		for i := 0; i < len(pairs); i += 2 {
			annotations[v1alpha1.Prefix+pairs[i]] = pairs[i+1]
		}
		return options.OfEnvironment(annotations)
	}

	DescribeTable("bounds", func(least, most string, wantLeast, wantMost int, problem string) {
		o := read("min-builders", least, "max-builders", most)
		Expect(o.Pool).To(Equal(options.PoolSize{Min: wantLeast, Max: wantMost, IdleTimeout: 5 * time.Minute}))
		if problem == "" {
			Expect(o.Problems.Invalid).To(BeEmpty())
		} else {
			Expect(o.Problems.Invalid).To(ConsistOf(ContainSubstring(problem)))
		}
	},
		Entry("default to one, and no maximum of their own", "", "", 1, 100, ""),
		Entry("allow zero", " 0\n", "", 0, 100, ""),
		Entry("may not cross", "3", "2", 2, 2, "3 is above"),
		Entry("need a pod to be possible", "", "0", 1, 100, "at least 1"),
		Entry("have a limit", "", "101", 1, 100, "limit of 100"),
	)

	It("reads the cache's settings in the usual spellings", func() {
		Expect(read("cache", "5 GiB", "cache-class", "'fast'", "cache-access", "rwx").Cache).
			To(Equal(options.Cache{Bytes: 5 << 30, Class: "fast", Access: corev1.ReadWriteMany}))
		Expect(read("cache", "false")).To(And(HaveField("Cache.Bytes", BeZero()), HaveField("Problems.Invalid", BeEmpty())))
		Expect(read("cache-npm-installs", "Yes").CachesNPMInstalls).To(BeTrue())
		Expect(read("cache", "5").Problems.Invalid).To(ConsistOf(ContainSubstring("give a unit")))
		Expect(read("cache", "true").Problems.Invalid).To(ConsistOf(ContainSubstring("not a size")))
	})
})
