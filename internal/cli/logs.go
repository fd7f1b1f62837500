package cli

import (
	"bufio"
	"context"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/buildlog"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
)

func (a *app) logsCommand() *cobra.Command {
	command := &cobra.Command{Use: "logs NAME", Short: "Print the log of a Package's latest build"}
	follow := command.Flags().BoolP("follow", "f", false, "print lines as they come, until the build ends")
	number := addBuildNumberFlag(command, "build", "print the log of this build of the history (default: the latest)")
	a.onPackage(a.addFormatFlag(command), func(ctx context.Context, name string) error {
		return a.showLog(buildLog{Package: name, Build: *number}, func() error { return a.printLog(ctx, name, *number, *follow) })
	})
	return a.orFunction(command, func(ctx context.Context, fn *functionsv1.Function) error {
		if *number > 0 {
			return usageError("a Knative function keeps only its latest log, so --build is not for it")
		}
		return a.showLog(buildLog{Function: fn.Name}, func() error { return a.functionLog(ctx, fn, *follow) })
	})
}

// showLog puts what printLog prints into the result, if a program is to read that.
func (p *printer) showLog(result buildLog, printLog func() error) error {
	var log strings.Builder
	p.logs = &log
	if err := printLog(); err != nil {
		return err
	}
	result.Log = log.String()
	return show(p, result, func() {})
}

// buildLog is a log for programs.
type buildLog struct {
	Package  string `json:"package,omitempty"`
	Function string `json:"function,omitempty"`
	Build    int64  `json:"build,omitempty"`
	Log      string `json:"log"`
}

func (a *app) printLog(ctx context.Context, name string, number int64, follow bool) error {
	pkg, err := a.getPackage(ctx, name)
	if err != nil {
		return err
	}
	record, _ := plan.RecordOf(pkg)
	switch now := summarize(pkg, a.environmentOf(ctx, pkg)); {
	case number > 0 && (number != record.Attempt || now.State != plan.Running):
		entry, err := a.findBuild(ctx, pkg, number)
		if err != nil {
			return err
		}
		return a.printStoredLog(ctx, entry, entry.Status.LogTail, len(entry.Status.LogTail) > build.LogTailBytes-utf8.UTFMax)
	case follow:
		_, err = a.follow(ctx, name, 0)
	case now.State == plan.Running:
		_, err = a.copyLog(ctx, record.Pod, name, record.BuildID(pkg.UID), false)
	case now.State == plan.Queued:
		a.notef("The build has not started. %s", plain(now.Message))
	default:
		err = a.printLastLog(ctx, pkg, pkg.Status.BuildLog)
	}
	return err
}

// tail is the copying of one run's lines.
type tail struct {
	id   string
	stop context.CancelFunc
	done chan struct{}
	// lines may be read once done is closed.
	lines int
}

// finish gives the pod's log, which is a moment behind the Package, the time to deliver the run's last lines.
func (t *tail) finish() {
	select {
	case <-t.done:
	case <-time.After(3 * time.Second):
	}
	t.stop()
	<-t.done
}

// follow prints the log of each run until the Package's current inputs have a result.
func (a *app) follow(ctx context.Context, name string, timeout time.Duration) (summary, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var current *tail
	pkg, ended, err := a.await(ctx, name, timeout, func(pkg *fissionv1.Package) {
		record, _ := plan.RecordOf(pkg)
		if current != nil {
			if current.id == record.BuildID(pkg.UID) {
				return
			}
			current.finish()
			a.notef("Another run has started.")
		}
		current = a.startTail(ctx, record.Pod, name, record.BuildID(pkg.UID))
	})
	if err != nil {
		if stop(); current != nil {
			<-current.done
		}
		return ended, err
	}
	if current != nil {
		current.finish()
		if record, _ := plan.RecordOf(pkg); current.id == record.BuildID(pkg.UID) && current.lines > 0 {
			return ended, nil
		}
	}
	// The run was too quick to be seen, or its pod is gone. A failure's log ends with its message, which is the summary's.
	return ended, a.printLastLog(ctx, pkg, strings.TrimSuffix(pkg.Status.BuildLog, ended.Message+"\n"))
}

func (a *app) startTail(ctx context.Context, pod build.Pod, label, id string) *tail {
	ctx, stop := context.WithCancel(ctx)
	t := &tail{id: id, stop: stop, done: make(chan struct{})}
	go func() {
		defer close(t.done)
		var err error
		if t.lines, err = a.copyLog(ctx, pod, label, id, true); err != nil && ctx.Err() == nil && !apierrors.IsNotFound(err) {
			a.notef("The live log cannot be read: %s", plain(err.Error()))
		}
	}()
	return t
}

// copyLog picks the running build's lines from its pod's log.
func (a *app) copyLog(ctx context.Context, pod build.Pod, label, id string, follow bool) (lines int, err error) {
	stream, err := a.core.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: workload.BuilderContainer, Follow: follow}).
		Stream(ctx)
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	return pickLines(a.logOut(), stream, label, id)
}

func pickLines(to io.Writer, podLog io.Reader, label, id string) (lines int, err error) {
	prefix, started, scanner := buildlog.Prefix(label), false, bufio.NewScanner(podLog)
	for scanner.Scan() {
		line := scanner.Text() + "\n"
		if line == buildlog.Ended(id) {
			break
		}
		started = started || line == buildlog.Started(id)
		if text, ours := strings.CutPrefix(line, prefix); started && ours && !buildlog.IsOutcome(text) {
			lines++
			if _, err := io.WriteString(to, plain(text)); err != nil {
				return lines, err
			}
		}
	}
	return lines, scanner.Err()
}
