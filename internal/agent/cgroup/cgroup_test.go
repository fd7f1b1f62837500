package cgroup_test

import (
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/cgroup"
)

func TestCgroup(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "cgroup")
}

// read takes the process's membership, and files below /sys/fs/cgroup.
func read(membership string, files map[string]string) cgroup.Memory {
	root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(membership)}}
	for name, text := range files {
		root["sys/fs/cgroup/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	return cgroup.Read(root)
}

var _ = DescribeTable("Read",
	func(membership string, files map[string]string, want cgroup.Memory) {
		Expect(read(membership, files)).To(Equal(want))
	},
	Entry("v2 in a namespace", "0::/\n",
		map[string]string{"memory.events": "oom 9\noom_kill 2\noom_group_kill 0\n", "memory.max": "4096\n"},
		cgroup.Memory{OOMKills: 2, LimitBytes: 4096}),
	Entry("v2 with the limit on the pod", "0::/pod/c\n",
		map[string]string{"pod/c/memory.events": "oom_kill 1\n", "pod/c/memory.max": "max\n", "pod/memory.max": "8192\n"},
		cgroup.Memory{OOMKills: 1, LimitBytes: 8192}),
	Entry("v1 mounted at the container's group", "5:cpu:/x\n4:memory:/pod/c\n0::/\n",
		map[string]string{"memory/memory.oom_control": "oom_kill_disable 0\noom_kill 3\n", "memory/memory.limit_in_bytes": "4096\n"},
		cgroup.Memory{OOMKills: 3, LimitBytes: 4096}),
	Entry("v1 with no limit", "4:memory:/c\n",
		map[string]string{"memory/c/memory.oom_control": "oom_kill 1\n", "memory/c/memory.limit_in_bytes": "9223372036854771712\n"},
		cgroup.Memory{OOMKills: 1}),
	Entry("no controller", "", nil, cgroup.Memory{}),
)

func FuzzRead(f *testing.F) {
	f.Add("0::/../a\n", "oom_kill 1\n", "max\n")
	f.Fuzz(func(t *testing.T, membership, events, limit string) {
		if memory := read(membership, map[string]string{"memory.events": events, "memory.max": limit}); memory.LimitBytes < 0 {
			t.Fatalf("negative limit: %+v", memory)
		}
	})
}
