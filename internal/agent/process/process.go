// Package process runs a command so that none of its descendants outlives it.
//
// This program adopts the command's orphans, and kills them at the end. It can tell
// them from its other children only because it runs one command at a time.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

const (
	// killTimeout ends the attempts on a process that cannot be killed, such as one of another user.
	killTimeout  = 3 * time.Second
	pollInterval = 2 * time.Millisecond
	// drainTimeout bounds the wait for such a process when it holds the output pipe.
	drainTimeout = 2 * time.Second
	pipeBytes    = 64 << 10
)

// Command is a program to run, with empty standard input.
type Command struct {
	Path string
	// Args starts with the program's name.
	Args []string
	Env  []string
	Dir  string
}

// Exit says how a command ended: by Signal if that is not zero, otherwise with Code.
type Exit struct {
	Code   int
	Signal syscall.Signal
	// LeftProcesses says that some of its descendants could not be killed.
	LeftProcesses bool
}

// StartError is the system's refusal to start the command.
type StartError struct{ Errno syscall.Errno }

func (e StartError) Error() string { return e.Errno.Error() }

var oneAtATime sync.Mutex

// Run runs the command, with standard output and error going to output through
// one pipe. When it ends, or ctx does, all its descendants are killed.
func Run(ctx context.Context, command Command, output io.Writer) (Exit, error) {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	if ctx.Err() != nil {
		return Exit{}, ctx.Err()
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer reader.Close()
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.CopyBuffer(output, struct{ io.Reader }{reader}, make([]byte, pipeBytes))
	}()

	exit, err := startAndWait(ctx, command, writer)
	_ = writer.Close()
	_ = reader.SetReadDeadline(time.Now().Add(drainTimeout))
	<-copied
	if ctx.Err() != nil {
		return exit, ctx.Err()
	}
	return exit, err
}

func startAndWait(ctx context.Context, command Command, output *os.File) (Exit, error) {
	runtime.LockOSThread() // Linux kills the command when the thread that started it ends
	defer runtime.UnlockOSThread()
	empty, err := os.Open(os.DevNull)
	if err != nil {
		return Exit{}, err
	}
	defer empty.Close()
	earlier := children()
	pid, err := start(command, &syscall.ProcAttr{Dir: command.Dir, Env: command.Env, Files: []uintptr{empty.Fd(), output.Fd(), output.Fd()}})
	if errno, refused := errors.AsType[syscall.Errno](err); refused {
		return Exit{}, StartError{errno}
	} else if err != nil {
		return Exit{}, err
	}
	stop := context.AfterFunc(ctx, func() { _ = syscall.Kill(pid, syscall.SIGKILL) })
	exit := waitFor(pid)
	stop()
	_ = syscall.Kill(-pid, syscall.SIGKILL)
	for end := time.Now().Add(killTimeout); killDescendants(earlier) && !exit.LeftProcesses; time.Sleep(pollInterval) {
		exit.LeftProcesses = time.Now().After(end)
	}
	return exit, nil
}

// waitFor reaps children, adopted ones too, until pid is among them.
func waitFor(pid int) Exit {
	for {
		var status syscall.WaitStatus
		got, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case got == pid && status.Signaled():
			return Exit{Signal: status.Signal()}
		case got == pid:
			return Exit{Code: status.ExitStatus()}
		case errors.Is(err, syscall.ECHILD):
			return Exit{Signal: syscall.SIGKILL}
		}
	}
}
