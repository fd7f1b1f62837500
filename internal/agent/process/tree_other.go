//go:build !linux

package process

import "syscall"

// Builder pods run Linux. Elsewhere, for local runs, only the command's process group is killed.

func start(command Command, attributes *syscall.ProcAttr) (pid int, err error) {
	attributes.Sys = &syscall.SysProcAttr{Setpgid: true}
	return syscall.ForkExec(command.Path, command.Args, attributes)
}

func children() []int            { return nil }
func killDescendants([]int) bool { return false }
