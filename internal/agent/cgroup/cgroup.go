// Package cgroup reads the memory limit and OOM kills of this process's control group, v1 or v2.
package cgroup

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// unlimited is below the page-rounded maximum by which v1 says "no limit".
const unlimited = 1 << 62

// Memory is the state of a memory controller. Zero stands for none or unknown.
type Memory struct {
	OOMKills   int64
	LimitBytes int64
}

type layout struct{ controller, mount, events, limit string }

var layouts = []layout{
	{"memory", "sys/fs/cgroup/memory", "memory.oom_control", "memory.limit_in_bytes"},
	{"", "sys/fs/cgroup", "memory.events", "memory.max"},
}

// Read finds the controller in root, the machine's file system.
func Read(root fs.FS) Memory {
	membership, _ := fs.ReadFile(root, "proc/self/cgroup")
	for _, l := range layouts {
		// Most containers have their own group mounted at the top, whatever its name.
		for _, group := range []string{l.group(string(membership)), "/"} {
			if events, err := fs.ReadFile(root, path.Join(l.mount, group, l.events)); err == nil {
				return Memory{OOMKills: oomKills(string(events)), LimitBytes: l.tightestLimit(root, group)}
			}
		}
	}
	return Memory{}
}

func (l layout) group(membership string) string {
	for line := range strings.Lines(membership) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) == 3 && slices.Contains(strings.Split(fields[1], ","), l.controller) {
			return path.Clean("/" + fields[2])
		}
	}
	return "/"
}

func (l layout) tightestLimit(root fs.FS, group string) int64 {
	tightest := int64(unlimited)
	for ; ; group = path.Dir(group) {
		text, _ := fs.ReadFile(root, path.Join(l.mount, group, l.limit))
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && limit > 0 {
			tightest = min(tightest, limit)
		}
		if group == "/" {
			return tightest % unlimited
		}
	}
}

func oomKills(events string) int64 {
	for line := range strings.Lines(events) {
		if count, found := strings.CutPrefix(strings.TrimSpace(line), "oom_kill "); found {
			kills, _ := strconv.ParseInt(count, 10, 64)
			return kills
		}
	}
	return 0
}
