//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

const (
	namespaces   = syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC
	startTimeout = 5 * time.Minute
	stopTimeout  = 2 * time.Minute
	readyFile    = "ready"
	ownLog       = "log/sandbox.log"
)

var errNotStopped = errors.New("the cluster could not be cleared away")

// up starts the cluster and waits until it can run pods. If lifeline is not nil, the cluster ends when that pipe does.
func (s sandbox) up(ctx context.Context, lifeline *os.File) error {
	if err := s.check(ctx); err != nil {
		return err
	}
	if !s.installed() {
		return errors.New("the programs are missing: run `sandbox install`")
	}
	started, err := s.start(lifeline)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err = await(ctx, 100*time.Millisecond, func() error {
		if started.alive() && !programs.Exists(s.cluster(readyFile)) {
			return errors.New("the cluster is not ready")
		}
		return nil
	})
	if err == nil && !started.alive() {
		err = errors.New("the cluster ended")
	}
	if err != nil {
		log, _ := os.ReadFile(s.cluster(ownLog)) // only adds detail
		err = fmt.Errorf("%w; its logs are in %s\n%s", err, s.cluster("log"), bytes.TrimSpace(log))
		if stopErr := s.down(); stopErr != nil {
			return fmt.Errorf("%w\n%w: %w", err, errNotStopped, stopErr)
		}
		return err
	}
	return nil
}

func (s sandbox) start(lifeline *os.File) (record, error) {
	lock, err := programs.Lock(s.recordFile())
	if err != nil {
		return record{}, err
	}
	defer lock.Close()
	if err := inOrder(s.reset, enableHostControllers); err != nil {
		return record{}, err
	}
	cgroups, err := hostCgroups(s.dir)
	if err != nil {
		return record{}, err
	}
	log, err := os.Create(s.cluster(ownLog))
	if err != nil {
		return record{}, err
	}
	defer log.Close()
	process := exec.CommandContext(context.Background(), self, initCommand)
	process.Args[0], process.Dir, process.Stdout, process.Stderr = "sandbox", "/", log, log
	process.SysProcAttr = &syscall.SysProcAttr{Cloneflags: namespaces, Setsid: true}
	process.Env = []string{
		"SANDBOX_DIR=" + s.dir, "SANDBOX_NO_FSYNC=" + strconv.FormatBool(s.noFsync), "SANDBOX_NODES=" + strconv.Itoa(s.nodes),
		"XDG_CACHE_HOME=" + filepath.Dir(filepath.Dir(s.kubernetes)),
	}
	if lifeline != nil {
		process.Stdin = lifeline
	}
	if err := process.Start(); err != nil {
		return record{}, fmt.Errorf("starting the first process: %w", err)
	}
	started := record{PID: process.Process.Pid, Born: birth(process.Process.Pid), Cgroups: cgroups}
	if err := started.write(s.recordFile()); err != nil {
		return record{}, errors.Join(err, process.Process.Kill())
	}
	return started, nil
}

// reset clears what an earlier cluster left. The record shows that the folder is a sandbox's to clear.
func (s sandbox) reset() error {
	earlier, err := readRecord(s.recordFile())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if programs.Exists(s.cluster("")) {
			return fmt.Errorf("%s was not made by a sandbox: set SANDBOX_DIR to another folder", s.cluster(""))
		}
	case err != nil:
		return err
	case earlier.alive():
		return fmt.Errorf("already up in %s: run `sandbox down`, or set SANDBOX_DIR to start another", s.dir)
	}
	return errors.Join(
		removeCgroups(earlier.Cgroups),
		record{}.write(s.recordFile()),
		os.RemoveAll(s.cluster("")),
		os.MkdirAll(s.cluster("log"), 0o700),
		os.MkdirAll(s.registryDir(), 0o700),
	)
}

// down ends the first process, and with it every process and mount of the cluster. Logs and the registry's contents stay.
func (s sandbox) down() error {
	if !programs.Exists(s.recordFile()) {
		return nil
	}
	lock, err := programs.Lock(s.recordFile())
	if err != nil {
		return err
	}
	defer lock.Close()
	started, err := readRecord(s.recordFile())
	if err != nil {
		return err
	}
	if started.alive() {
		if err := syscall.Kill(started.PID, syscall.SIGKILL); err != nil && !errors.Is(err, syscall.ESRCH) {
			return fmt.Errorf("ending process %d: %w", started.PID, err)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	err = await(ctx, 50*time.Millisecond, func() error {
		if started.alive() {
			return fmt.Errorf("process %d has not ended", started.PID)
		}
		return removeCgroups(started.Cgroups)
	})
	if err != nil {
		return err
	}
	return errors.Join(record{}.write(s.recordFile()),
		os.RemoveAll(s.cluster(first.varDir("lib"))), os.RemoveAll(s.cluster(second.varDir("lib"))), os.RemoveAll(s.cluster("volumes")))
}

// await repeats attempt until it succeeds. If ctx ends first, the error includes the last failure.
func await(ctx context.Context, interval time.Duration, attempt func() error) error {
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		case <-time.After(interval):
		}
	}
}
