package runner

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/buildermgr/builder-manager/internal/agent/cgroup"
	"github.com/buildermgr/builder-manager/internal/agent/process"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

const (
	// evidenceBytes is how much of the log's end is searched for the cause of a failure.
	evidenceBytes = 4096
	maxQuoteBytes = 300
)

var saysDiskFull = regexp.MustCompile(`(?i)no space left on device|disk quota exceeded`)

func (j *job) execute(ctx context.Context) error {
	j.runner.baseline.Wait()
	j.reachedCommand = true
	if err := j.handleOnlyFolder(); err != nil {
		return err
	}
	env, err := j.prepareEnvironment()
	if err != nil {
		return err
	}
	store, release := j.useCache(ctx, env)
	defer release()
	j.keepNodeCache(env)
	if j.words == nil {
		return j.followRecipe(ctx, env, store)
	}
	return j.runCommand(ctx, j.workDir(), env)
}

func (j *job) runCommand(ctx context.Context, dir string, env environment) error {
	command, err := j.resolveCommand(env)
	if err != nil {
		return err
	}
	command.Dir = dir
	if err := j.mendNamedScripts(); err != nil {
		return err
	}

	before := cgroup.Read(j.runner.System)
	exit, err := process.Run(ctx, command, j.log)
	j.leftProcesses = j.leftProcesses || exit.LeftProcesses
	j.log.Flush()

	var refusal process.StartError
	switch {
	case errors.As(err, &refusal):
		return startFailure(j.words[0], refusal.Errno)
	case err != nil || exit.Code == 0 && exit.Signal == 0:
		return err
	}
	return j.exitFailure(exit, before)
}

func startFailure(name string, errno syscall.Errno) error {
	switch errno {
	case syscall.ENOENT:
		return invalid("%s needs a loader or an interpreter that the builder image lacks: it may be built for another C library", name)
	case syscall.ENOEXEC:
		return invalid("%s is neither a script with a #! line nor a program for %s/%s", name, runtime.GOOS, runtime.GOARCH)
	case syscall.E2BIG:
		return invalid("the variables for %s are too large for the system (128 KiB each): pass large inputs as files", name)
	case syscall.EAGAIN, syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE, syscall.ETXTBSY:
		return fmt.Errorf("starting %s: %w", name, errno)
	}
	return invalid("%s cannot be started (%v): check the file and its interpreter", name, errno)
}

func (j *job) exitFailure(exit process.Exit, before cgroup.Memory) error {
	log := j.log.String()
	evidence := strings.TrimSpace(log[max(0, len(log)-evidenceBytes):])
	how := fmt.Sprintf("exited with code %d", exit.Code)
	if exit.Signal != 0 {
		how = "was ended by " + unix.SignalName(exit.Signal)
	}

	memory := cgroup.Read(j.runner.System)
	var failure *protocol.Failure
	switch {
	case memory.OOMKills > before.OOMKills:
		failure = outOfMemory(memory.LimitBytes)
	case saysDiskFull.MatchString(evidence) && (isNearlyFull(j.runner.Dir) || isNearlyFull("/")):
		failure = protocol.Failf(protocol.BuilderDiskFull, "the build command ran out of disk space and %s: %s", how, diskAdvice)
	case evidence == "":
		failure = protocol.Failf(protocol.CommandFailed, "the build command %s and printed nothing", how)
	default:
		failure = protocol.Failf(protocol.CommandFailed, "the build command %s; its log ends with: %s", how,
			protocol.CleanText(lastWord(evidence), maxQuoteBytes))
	}
	if exit.Signal == 0 {
		failure.ExitCode = &exit.Code
	}
	return failure
}

func outOfMemory(limit int64) *protocol.Failure {
	if limit == 0 {
		return protocol.Failf(protocol.OutOfMemory,
			"the build was killed because its node ran out of memory: request more memory for the Environment's builder container")
	}
	return protocol.Failf(protocol.OutOfMemory,
		"the build was killed at the builder's memory limit of %s: raise the limit of the Environment's builder container", quantity(limit))
}

// isNearlyFull backs up a script's word, which may be about another machine or be plain text.
func isNearlyFull(dir string) bool {
	const leastBytes, leastFiles = 16 << 20, 100
	var disk unix.Statfs_t
	return unix.Statfs(dir, &disk) == nil && unix.Access(dir, unix.W_OK) == nil &&
		(disk.Bavail*uint64(disk.Bsize) < leastBytes || disk.Files > 0 && disk.Ffree < leastFiles)
}

// quantity spells a size the way that it is written in a manifest.
func quantity(size int64) string {
	switch {
	case size%(1<<30) == 0:
		return fmt.Sprintf("%dGi", size>>30)
	case size%(1<<20) == 0:
		return fmt.Sprintf("%dMi", size>>20)
	}
	return fmt.Sprintf("%d bytes", size)
}
