package embedded

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	anyPort      = "127.0.0.1:0"
	pollInterval = 20 * time.Millisecond
	// patience bounds each start and stop, on a machine that may be very busy.
	patience = 3 * time.Minute
)

// tetherScript becomes a program, and leaves a watcher in its process group. The watcher kills the group once nobody holds
// the lifeline, which the kernel sees to however we die. envtest asks for --help outside a group of its own.
const tetherScript = `#!/bin/sh
if [ "$1" != --help ]; then
  (read -r _; kill -s KILL -- -$$) <%s >/dev/null 2>&1 &
fi
exec %s "$@"
`

// launcher starts processes that cannot outlive this one.
type launcher struct {
	dir      string
	lifeline *os.File
	// started maps each name to its *Process.
	started sync.Map
}

func newLauncher(dir string) (*launcher, error) {
	path := filepath.Join(dir, "lifeline")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, fmt.Errorf("making %s: %w", path, err)
	}
	lifeline, err := os.OpenFile(path, os.O_RDWR, 0)
	return &launcher{dir: dir, lifeline: lifeline}, err
}

func (l *launcher) close() error {
	errs := []error{l.lifeline.Close()}
	entries, err := os.ReadDir(l.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "race.") {
			report, err := os.ReadFile(filepath.Join(l.dir, entry.Name()))
			errs = append(errs, fmt.Errorf("a program of the cluster has a data race:\n%s", report), err)
		}
	}
	return errors.Join(append(errs, err)...)
}

// tether writes a script that runs the program, and returns its path.
func (l *launcher) tether(name, program string) (string, error) {
	quoted := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	path := filepath.Join(l.dir, name+".sh")
	// A fork at this moment would hold the script open for writing, and Linux would refuse to run it.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return path, os.WriteFile(path, fmt.Appendf(nil, tetherScript, quoted(l.lifeline.Name()), quoted(program)), 0o700)
}

func (l *launcher) logFile(name string) string { return filepath.Join(l.dir, name+".log") }

// start runs a program under a name that is used once. Of our variables it inherits only PATH and GOCOVERDIR.
func (l *launcher) start(name string, variables map[string]string, program string, args ...string) (*Process, error) {
	script, err := l.tether(name, program)
	if err != nil {
		return nil, err
	}
	log, err := os.Create(l.logFile(name))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.CommandContext(context.Background(), script, args...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	for key, value := range merged(map[string]string{
		"PATH": os.Getenv("PATH"), "GOCOVERDIR": os.Getenv("GOCOVERDIR"), "TMPDIR": l.dir,
		"GORACE": `atexit_sleep_ms=0 log_path="` + filepath.Join(l.dir, "race") + `"`,
	}, variables) {
		cmd.Env = append(cmd.Env, key+"="+value)
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, logFile: log.Name(), ended: make(chan struct{})}
	l.started.Store(name, p)
	go func() {
		p.err = cmd.Wait()
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the watcher, which keeps the group's number taken
		close(p.ended)
	}()
	return p, nil
}

func merged(base, top map[string]string) map[string]string {
	maps.Copy(base, top)
	return base
}

// Process is a program of the cluster.
type Process struct {
	cmd     *exec.Cmd
	logFile string
	ended   chan struct{}
	err     error
}

// Log is its output so far.
func (p *Process) Log() string {
	log, err := os.ReadFile(p.logFile)
	if err != nil {
		return err.Error()
	}
	return string(log)
}

// Memory is the process's resident bytes now, and at their highest. It needs Linux.
func (p *Process) Memory() (now, peak int64, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if err != nil {
		return 0, 0, err
	}
	_, sizes, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscanf(sizes, "%d kB\nVmRSS: %d kB", &peak, &now)
	return now << 10, peak << 10, err
}

// Ended reports whether it has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Kill ends it with SIGKILL.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.ended
}

// end is Kill, except that a program which counts its coverage first gets a moment to exit and write that.
func (p *Process) end() {
	if os.Getenv("GOCOVERDIR") != "" {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second/2)
		defer cancel()
		_ = p.Stop(ctx) // how it ended is of no interest
	}
	p.Kill()
}

// Stop asks it to end, and returns an error unless it exits with 0.
func (p *Process) Stop(ctx context.Context) error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may have ended
	return p.wait(ctx)
}

func (p *Process) wait(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case <-p.ended:
	case <-ctx.Done():
		p.Kill()
	}
	if p.err != nil {
		return fmt.Errorf("%w:\n%s", p.err, tail(p.Log()))
	}
	return nil
}

// await polls until ready is true, and fails at once if the process ends.
func (p *Process) await(ctx context.Context, ready func(context.Context) bool) error {
	err := wait.PollUntilContextTimeout(ctx, pollInterval, patience, true, func(ctx context.Context) (bool, error) {
		if p.Ended() {
			return false, fmt.Errorf("it ended (%s)", p.cmd.ProcessState)
		}
		return ready(ctx), nil
	})
	if err != nil {
		return fmt.Errorf("%w:\n%s", err, tail(p.Log()))
	}
	return nil
}

// awaitAddress reads the address from the log line that has the words, so that the program can choose its port.
func (p *Process) awaitAddress(ctx context.Context, words string) (address string, err error) {
	line := regexp.MustCompile(regexp.QuoteMeta(words) + `.*?(127\.0\.0\.1:\d+)\D`)
	err = p.await(ctx, func(context.Context) bool {
		if match := line.FindStringSubmatch(p.Log()); match != nil {
			address = match[1]
		}
		return address != ""
	})
	return address, err
}

func tail(log string) string {
	const shown = 4 << 10
	return log[max(0, len(log)-shown):]
}
