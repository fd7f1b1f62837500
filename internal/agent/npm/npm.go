// Package npm stands in front of the image's npm, and repeats an install by unpacking the node_modules that it made before.
// Even with every download cached, npm spends seconds on checking and unpacking them.
//
// It keeps only what the lock file settles. In any doubt the image's npm runs, as if this were not there.
package npm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/buildermgr/builder-manager/internal/agent/installs"
)

// Name is the name under which the agent must call Main.
const Name = "npm"

// ModulesDir is where packages are installed.
const ModulesDir = "node_modules"

const (
	storeVariable = "BUILDERMGR_NPM_INSTALLS"
	renewVariable = "BUILDERMGR_NPM_RENEW"
)

// Intercept links to this program from the empty folder bin, and gives the variables that make it a build's npm.
func Intercept(bin, searchPath string, store installs.Store) (map[string]string, error) {
	self, err := os.Executable()
	if err == nil {
		err = os.Symlink(self, filepath.Join(bin, Name))
	}
	if err != nil {
		return nil, err
	}
	return map[string]string{"PATH": bin + ":" + searchPath, storeVariable: store.Dir, renewVariable: strconv.FormatBool(store.Renew)}, nil
}

// Main does what npm would with args, and returns the exit code.
func Main(args []string) int {
	const cannotRun = 127
	program, err := stepAside()
	if err != nil {
		note("%v", err)
		return cannotRun
	}
	if store := os.Getenv(storeVariable); store != "" && len(args) > 0 && slices.Contains(installCommands, args[0]) {
		in, err := describe(program, args)
		if err == nil {
			return in.repeatOrRun(store)
		}
		note("this install is not cached: %v", err)
	}
	note("%s cannot be started: %v", program, syscall.Exec(program, append([]string{program}, args...), os.Environ()))
	return cannotRun
}

// stepAside takes this program out of PATH, and finds the npm behind it.
func stepAside() (program string, err error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	self, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	others := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		found, err := os.Stat(filepath.Join(dir, Name))
		return err == nil && os.SameFile(found, self)
	})
	if err := os.Setenv("PATH", strings.Join(others, ":")); err != nil {
		return "", err
	}
	return lookPath(Name)
}

// lookPath accepts a relative entry of PATH, as a shell does.
func lookPath(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return "", err
	}
	return filepath.Abs(path)
}

// exitCode is that of an npm that failed.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("npm exited with code ", int(c)) }

func (in *install) repeatOrRun(dir string) int {
	store := installs.Store{Dir: dir, Renew: os.Getenv(renewVariable) == "true", Notef: note}
	run := func() error {
		if code := in.run(); code != 0 {
			return exitCode(code)
		}
		return nil
	}
	repeated, err := store.Provide(installs.Install{Key: in.key, Folder: ModulesDir, Pinned: true, Settled: in.checkSettled, Run: run})
	if code, failed := errors.AsType[exitCode](err); failed {
		return int(code)
	}
	if repeated {
		note("node_modules is from the cache, where an earlier `npm %s` of the same lock file left it", in.args[0])
		err = os.Chtimes(installedFile, time.Time{}, time.Now()) // npm trusts its list only while no folder is newer
	}
	if err != nil {
		note("%v", err)
		return 1
	}
	return 0
}

// run reports a signal as a shell does, so that a kill for memory is still recognised.
func (in *install) run() int {
	const signalled = 128
	cmd := exec.CommandContext(context.Background(), in.program, in.args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		note("%s cannot be started: %v", in.program, err)
		return 1
	}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return signalled + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

func note(format string, args ...any) { fmt.Fprintf(os.Stderr, "builder: "+format+"\n", args...) }
