package process

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func start(command Command, attributes *syscall.ProcAttr) (pid int, err error) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	// The command inherits this, so the kernel kills it for memory before this program.
	const oomScore = "/proc/self/oom_score_adj"
	if own, err := os.ReadFile(oomScore); err == nil && os.WriteFile(oomScore, []byte("1000"), 0) == nil {
		defer func() { _ = os.WriteFile(oomScore, own, 0) }()
	}
	// In a group of its own, "kill 0" in a script reaches only the script's processes.
	attributes.Sys = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return syscall.ForkExec(command.Path, command.Args, attributes)
}

// children lists this program's own.
func children() []int { return childrenByParent()[os.Getpid()] }

// killDescendants passes over the spared children and all below them. It reports whether it found any other.
func killDescendants(spared []int) (found bool) {
	tree := childrenByParent()
	queue := slices.DeleteFunc(tree[os.Getpid()], func(pid int) bool { return slices.Contains(spared, pid) })
	for found = len(queue) > 0; len(queue) > 0; queue = queue[1:] {
		pid := queue[0]
		_ = unix.Kill(pid, unix.SIGKILL)
		_, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil)
		queue = append(queue, tree[pid]...)
		delete(tree, pid)
	}
	return found
}

// childrenByParent reads the process table, unless this program has no child at all.
func childrenByParent() map[int][]int {
	if errors.Is(unix.Waitid(unix.P_ALL, 0, &unix.Siginfo{}, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil), unix.ECHILD) {
		return nil
	}
	entries, _ := os.ReadDir("/proc")
	tree := map[int][]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, err := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if err != nil {
			continue
		}
		// The fields follow the program's name, which may hold anything.
		fields, state, parent := string(stat[strings.LastIndexByte(string(stat), ')')+1:]), "", 0
		if _, err := fmt.Sscan(fields, &state, &parent); err == nil {
			tree[parent] = append(tree[parent], pid)
		}
	}
	return tree
}
