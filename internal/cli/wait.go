package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// The values of wait --for.
const buildStage, rolloutStage = "build", "rollout"

type waitOptions struct {
	stage   string
	commit  string
	timeout *time.Duration
	// isGitSource is true if the argument names the GitSource and not its Package.
	isGitSource bool
}

func (a *app) waitCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "wait NAME", Short: "Wait for the build or the rollout of a Package's current inputs, and exit with its result",
	}
	o := &waitOptions{timeout: addTimeoutFlag(command)}
	flags := command.Flags()
	flags.StringVar(&o.commit, "commit", "", "have the GitSource look now, and exit with the result for the files of this commit")
	flags.StringVar(&o.stage, "for", buildStage, "build, or rollout to wait until the release is stable on every workload")
	stages := []string{buildStage, rolloutStage}
	_ = command.RegisterFlagCompletionFunc("for", cobra.FixedCompletions(stages, cobra.ShellCompDirectiveNoFileComp))
	command.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(stages, o.stage) {
			return usageError("--for is %.80q, and must be build or rollout", o.stage)
		}
		err := checkCommitFlag(command, o.commit)
		if err != nil {
			return err
		}
		o.commit, o.isGitSource = strings.ToLower(o.commit), isGitSource(flags.Arg(0))
		return nil
	}
	a.onPackage(a.addFormatFlag(command), func(ctx context.Context, name string) error { return a.waitForPackage(ctx, name, o) })
	return a.orFunction(command, func(ctx context.Context, fn *functionsv1.Function) error {
		if o.commit != "" {
			return usageError("--commit is for a GitSource, and %s is a Knative function", fn.Name)
		}
		if o.stage == rolloutStage {
			return a.waitForFunctionRollout(ctx, fn, *o.timeout)
		}
		return a.waitForFunction(ctx, fn, *o.timeout)
	})
}

func (a *app) waitForPackage(ctx context.Context, name string, o *waitOptions) error {
	ctx, cancel := within(ctx, *o.timeout)
	defer cancel()
	for {
		build, err := a.awaitResult(ctx, name, o.commit, o.isGitSource)
		if err != nil {
			return convertDeadlineError(ctx, err, name, *o.timeout, build)
		}
		if o.stage == buildStage || build.hasFailed() || build.State == overtaken {
			return a.conclude(build)
		}
		rollout, err := a.waitForBuildRollout(ctx, &build, o.commit != "")
		if err != nil {
			return err
		}
		// Without --commit, the subject is the current inputs, so the wait continues with the newer archive.
		if o.commit != "" || rollout.State != supersededState {
			return a.printRolloutSummary(&build, rollout)
		}
	}
}

func addTimeoutFlag(command *cobra.Command) *time.Duration {
	return command.Flags().Duration("timeout", 0, "give up waiting after this long, such as 10m; the build goes on")
}

// within sets no limit for a timeout of zero.
func within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}

func timedOut(name string, timeout time.Duration, now summary) error {
	return &exit{exitTimeout, fmt.Sprintf("Package %s has no result after %s. %s", name, timeout, now.Message)}
}

// await follows a Package until its current inputs have a result, and says meanwhile what it waits for. running may be nil.
func (a *app) await(ctx context.Context, name string, timeout time.Duration, running func(*fissionv1.Package),
) (pkg *fissionv1.Package, now summary, err error) {
	// An operator at work gives every Package a status within ten seconds.
	const silentFor = 12 * time.Second
	ctx, cancel := within(ctx, timeout)
	defer cancel()
	var said string
	a.goesOn = name
	for lastSeen := time.Now(); err == nil; err = a.awaitChange(ctx, pkg, silentFor) {
		if pkg, err = a.getPackage(ctx, name); err != nil {
			break
		}
		news := ""
		wasSeen := now.State != unseen
		if now = summarize(pkg, a.environmentOf(ctx, pkg)); wasSeen {
			lastSeen = time.Now()
		}
		switch {
		case now.hasEnded():
			a.goesOn = ""
			return pkg, now, nil
		case now.State == plan.Running && running != nil:
			running(pkg)
		case now.State == plan.Queued:
			news = now.Message
		case now.State == unseen && time.Since(lastSeen) >= silentFor:
			news = now.Message + " " + a.whyUnseen(ctx)
		}
		if news != "" && news != said {
			a.notef("%s", a.paint(a.ErrOut, faint, plain(news)))
			said = news
		}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = timedOut(name, timeout, now)
	}
	return nil, now, err
}

// awaitChange returns when the object may have changed, and after patience at the latest.
func (c *cluster) awaitChange(ctx context.Context, object client.Object, patience time.Duration) error {
	kind, err := c.api.GroupVersionKindFor(object)
	if err != nil {
		return err
	}
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	watching, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	events, err := c.api.Watch(watching, list, client.InNamespace(object.GetNamespace()), client.MatchingFields{
		"metadata.name": object.GetName(),
	},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: object.GetResourceVersion()}})
	if err == nil {
		defer events.Stop()
		if event := <-events.ResultChan(); event.Type != "" && event.Type != watch.Error {
			return ctx.Err()
		}
	}
	select { // without a watch, as for a user who may only get, it polls
	case <-watching.Done():
	case <-time.After(time.Second):
	}
	return ctx.Err()
}

// waitAndReread waits for a change to object, at most for timeout, and then reads it again.
func (c *cluster) waitAndReread(ctx context.Context, object client.Object, timeout time.Duration) error {
	err := c.awaitChange(ctx, object, timeout)
	if err != nil {
		return err
	}
	return c.reread(ctx, object)
}
