package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/knative/update"
)

// functionName tells a Knative function by the kind that kubectl prints, or by its short name.
func functionName(argument string) (name string, isFunction bool) {
	kind, name, found := strings.Cut(argument, "/")
	return name, found && strings.HasPrefix(kind, "func")
}

// findFunction gives the Knative function that an argument means, or nil for a Package. A bare name is a Package's first.
func (c *cluster) findFunction(ctx context.Context, argument string) (*functionsv1.Function, error) {
	fn := &functionsv1.Function{}
	if name, isFunction := functionName(argument); isFunction {
		err := c.api.Get(ctx, c.key(name), fn)
		if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
			return nil, fmt.Errorf("namespace %q has no Function %q of functions.dev", c.namespace, name)
		}
		return fn, err
	}
	if strings.Contains(argument, "/") || c.api.Get(ctx, c.key(argument), &fissionv1.Package{}) == nil ||
		c.api.Get(ctx, c.key(argument), fn) != nil {
		return nil, nil
	}
	return fn, nil
}

// orFunction lets a command that takes a Package's name take a Knative function's too.
func (a *app) orFunction(command *cobra.Command, run func(context.Context, *functionsv1.Function) error) *cobra.Command {
	forPackage := command.RunE
	command.Long = cmp.Or(command.Long, command.Short+".") +
		"\n\nIt also takes a Knative function, as func/NAME, or as NAME if no Package has that."
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) != 1 || command.Flags().Changed("env") {
			return forPackage(command, args)
		}
		if err := a.connect(); err != nil {
			return err
		}
		switch fn, err := a.findFunction(command.Context(), args[0]); {
		case err != nil:
			return err
		case fn != nil:
			return run(command.Context(), fn)
		}
		return forPackage(command, args)
	}
	return command
}

// functionSummary is where a Knative function stands. Programs read it, so its fields are only ever added to.
type functionSummary struct {
	Function string `json:"function"`
	// State is Unseen, Updating, Ready or NotReady.
	State      string   `json:"state"`
	Reason     string   `json:"reason,omitempty"`
	Message    string   `json:"message,omitempty"`
	Middleware string   `json:"middleware,omitempty"`
	Available  string   `json:"available,omitempty"`
	Image      string   `json:"image,omitempty"`
	Notes      []string `json:"notes,omitempty"`
	releaseReport
}

const functionUpdating, functionReady, functionNotReady = "Updating", "Ready", "NotReady"

func summarizeFunction(fn *functionsv1.Function) functionSummary {
	status := &fn.Status
	s := functionSummary{
		Function: fn.Name, State: string(unseen), Message: "The operator has not looked at the function as it is now.",
		Middleware: status.Middleware.Current, Available: status.Middleware.Available, Image: status.Deployment.Image,
	}
	if !update.Answers(fn) {
		return s
	}
	shown := meta.FindStatusCondition(status.Conditions, functionsv1.ReadyCondition)
	latest := cmp.Or(meta.FindStatusCondition(status.Conditions, functionsv1.UpdateCondition), &metav1.Condition{})
	switch s.State = functionNotReady; {
	case latest.Status == metav1.ConditionUnknown:
		s.State, shown = functionUpdating, latest
	case latest.Status == metav1.ConditionFalse:
		shown = latest
	case shown.Reason == functionsv1.ServiceReadyUnknownReason:
		s.State = functionUpdating
	case shown.Status == metav1.ConditionTrue || latest.Reason == functionsv1.PublishedReason:
		s.State = functionReady
	}
	s.Reason, s.Message = shown.Reason, shown.Message
	for _, other := range []string{functionsv1.MiddlewareUpToDateCondition, functionsv1.UpdateCondition, v1alpha1.AnnotationsValidCondition} {
		if found := meta.FindStatusCondition(status.Conditions, other); found != nil && found.Reason != functionsv1.UnknownReason {
			if note := strings.TrimSpace(strings.TrimSuffix(found.Message, s.Message)); note != "" {
				s.Notes = append(s.Notes, note)
			}
		}
	}
	return s
}

func (p *printer) showFunction(s functionSummary) error {
	headline := map[string]string{
		string(unseen): p.paint(p.Out, yellow, "is not seen yet"), functionUpdating: p.paint(p.Out, yellow, "is being updated"),
		functionReady: p.paint(p.Out, green, "is ready"), functionNotReady: p.paint(p.Out, red, "needs attention") + " (" + plain(s.Reason) + ")",
	}[s.State]
	return show(p, s, func() {
		p.printf("Function %s %s.", s.Function, headline)
		for _, line := range append([]string{s.Message}, s.Notes...) {
			p.printf("  %s", plain(line))
		}
		p.printReleaseReport(&s.releaseReport)
	})
}

func (a *app) whyFunction(ctx context.Context, fn *functionsv1.Function) error {
	s := summarizeFunction(fn)
	if s.State == string(unseen) {
		s.Notes = append(s.Notes, a.whyFunctionUnseen(ctx))
	}
	record := update.RecordOf(fn)
	if record.Update.Is(update.Failed) {
		s.Notes = append(s.Notes, fmt.Sprintf("To read the build's log: kubectl buildermgr logs func/%s -n %s", fn.Name, fn.Namespace))
	}
	s.releaseReport = a.getFunctionReleaseReport(ctx, fn.Namespace, record.Rollout, record.Rejections)
	return a.showFunction(s)
}

func (c *cluster) whyFunctionUnseen(ctx context.Context) string {
	manager, _ := c.getManager(ctx) // a user need not be able to read it
	if active := meta.FindStatusCondition(manager.Status.Conditions, v1alpha1.FunctionsActiveCondition); active != nil &&
		active.Status != metav1.ConditionTrue {
		return active.Message
	}
	return "If that lasts, see kubectl buildermgr doctor."
}

// awaitFunction follows a function until no update is under way. changed may be nil.
func (a *app) awaitFunction(ctx context.Context, fn *functionsv1.Function, timeout time.Duration, changed func(*functionsv1.Function),
) (s functionSummary, err error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	for said := ""; err == nil; {
		if changed != nil {
			changed(fn)
		}
		if s = summarizeFunction(fn); s.State == functionReady || s.State == functionNotReady {
			return s, nil
		}
		if s.State == functionUpdating && s.Message != said {
			said = s.Message
			a.notef("%s", a.paint(a.ErrOut, faint, plain(said)))
		}
		key := client.ObjectKeyFromObject(fn)
		if err = a.awaitChange(ctx, fn, 10*time.Second); err == nil {
			*fn = functionsv1.Function{}
			err = a.api.Get(ctx, key, fn)
		}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = &exit{exitTimeout, fmt.Sprintf("Function %s has no result after %s. %s", s.Function, timeout, s.Message)}
	}
	return s, err
}

func (a *app) waitForFunction(ctx context.Context, fn *functionsv1.Function, timeout time.Duration) error {
	s, err := a.awaitFunction(ctx, fn, timeout, nil)
	if err != nil {
		return err
	}
	return a.printFunctionResult(ctx, fn, s)
}

func (a *app) rebuildFunction(ctx context.Context, fn *functionsv1.Function, wait bool, timeout time.Duration) error {
	if err := a.annotate(ctx, fn, map[string]string{v1alpha1.RebuildAnnotation: newToken()}); err != nil {
		return err
	}
	if a.notef("Asked for a rebuild of Function %s.", fn.Name); wait {
		return a.waitForFunction(ctx, fn, timeout)
	}
	return show(a.printer, summarizeFunction(fn), func() {})
}

func (a *app) cancelFunction(ctx context.Context, fn *functionsv1.Function) error {
	s := summarizeFunction(fn)
	// A cancel that the operator meets before the update is queued stops nothing, so it may take another.
	for deadline := time.Now().Add(time.Minute); s.State == functionUpdating || s.State == string(unseen); {
		err := a.annotate(ctx, fn, map[string]string{v1alpha1.CancelAnnotation: newToken()})
		if err == nil {
			s, err = a.awaitFunction(ctx, fn, 2*time.Second, nil)
		}
		if _, timedOut := errors.AsType[*exit](err); err != nil && (!timedOut || time.Now().After(deadline)) {
			return err
		}
	}
	return show(a.printer, s, func() {
		if s.Reason == v1alpha1.CancelledReason {
			a.printf("The update of Function %s is cancelled.", fn.Name)
		} else {
			a.printf("Function %s has no update to cancel.", fn.Name)
		}
	})
}

func (a *app) functionHistory(_ context.Context, fn *functionsv1.Function) error {
	entries := append([]functionsv1.HistoryEntry{}, fn.Status.History...)
	slices.Reverse(entries)
	return show(a.printer, entries, func() {
		table := tabwriter.NewWriter(a.Out, 0, 0, 3, ' ', 0)
		defer table.Flush()
		fmt.Fprintln(table, "AGE\tWHAT")
		for _, entry := range entries {
			fmt.Fprintf(table, "%s\t%s\n", duration.HumanDuration(time.Since(entry.Time.Time)), plain(entry.Message))
		}
	})
}

// functionLog prints the lines of the build that runs, or else the stored end of the last one's.
func (a *app) functionLog(ctx context.Context, fn *functionsv1.Function, follow bool) (err error) {
	var copied string
	var lines int
	copyRunning := func(fn *functionsv1.Function) {
		if record := update.RecordOf(fn); record.Update.Is(update.Building) && record.BuildID(fn.UID) != copied {
			copied = record.BuildID(fn.UID)
			lines, _ = a.copyLog(ctx, record.Update.Pod, fn.Name, copied, follow) // if its pod is gone, the stored log stands in
		}
	}
	if follow {
		_, err = a.awaitFunction(ctx, fn, 0, copyRunning)
	} else {
		copyRunning(fn)
	}
	stored := meta.FindStatusCondition(fn.Status.Conditions, functionsv1.LogCondition)
	switch {
	case err != nil || lines > 0 || copied != "" && !follow:
	case stored == nil:
		a.notef("Function %s has not been built here.", fn.Name)
	default:
		_, err = io.WriteString(a.logOut(), plain(stored.Message))
	}
	return err
}
