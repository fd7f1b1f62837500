package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// newToken is a value that no request annotation has had.
func newToken() string { return time.Now().UTC().Format(time.RFC3339Nano) }

func (a *app) rebuildCommand() *cobra.Command {
	command := a.addFormatFlag(&cobra.Command{
		Use: "rebuild NAME | --env NAME", Short: "Build a Package again, or all those of an Environment", ValidArgsFunction: a.completePackages,
		Long: "Build a Package again, or all those of an Environment. The command really runs: no earlier result is reused.\n\n" +
			"The last good archive stays in place meanwhile.",
	})
	env := command.Flags().String("env", "", "rebuild every Package of this Environment, except rolled-back and supplied ones")
	keepServing := command.Flags().Bool("keep-serving", false, "set that annotation to true, for a Package that has it false")
	wait := command.Flags().Bool("wait", false, "wait for the builds, and exit with their result")
	timeout := addTimeoutFlag(command)
	_ = command.RegisterFlagCompletionFunc("env", a.completeEnvironments)
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) > 1 || (len(args) == 1) == (*env != "") {
			return usageError("give either the name of a Package, or --env")
		}
		ctx := command.Context()
		packages, err := a.choose(ctx, args, *env)
		if err != nil {
			return err
		}
		request, summaries := map[string]string{v1alpha1.RebuildAnnotation: newToken()}, []summary{}
		if *env != "" {
			request[v1alpha1.RebuildAnnotation] = v1alpha1.EnvironmentRebuildPrefix + newToken()
		}
		if *keepServing {
			request[v1alpha1.KeepServingAnnotation] = "true"
		}
		for i := range packages {
			if err := a.annotate(ctx, &packages[i], request); err != nil {
				return err
			}
			a.notef("Asked for a rebuild of Package %s.", packages[i].Name)
			summaries = append(summaries, summarize(&packages[i], nil))
		}
		if *wait {
			return a.awaitAll(ctx, summaries, *timeout)
		}
		return show(a.printer, summaries, func() {})
	}
	return a.orFunction(command, func(ctx context.Context, fn *functionsv1.Function) error {
		return a.rebuildFunction(ctx, fn, *wait, *timeout)
	})
}

func (a *app) choose(ctx context.Context, args []string, env string) ([]fissionv1.Package, error) {
	if err := a.connect(); err != nil {
		return nil, err
	}
	if env == "" {
		pkg, err := a.getPackage(ctx, packageName(args[0]))
		if err != nil {
			return nil, err
		}
		if pkg.Spec.Source.IsEmpty() {
			return nil, fmt.Errorf("there is no source to build in Package %s", pkg.Name)
		}
		return []fissionv1.Package{*pkg}, nil
	}
	all := &fissionv1.PackageList{}
	if err := a.api.List(ctx, all, client.InNamespace(a.namespace)); err != nil {
		return nil, explainMissingKind(err)
	}
	chosen := slices.DeleteFunc(all.Items, func(pkg fissionv1.Package) bool {
		return pkg.Spec.Environment.Name != env || pkg.Spec.Source.IsEmpty() || pkg.Status.BuildStatus == fissionv1.BuildStatusNone
	})
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no Package of namespace %q is built by Environment %q", a.namespace, env)
	}
	return slices.DeleteFunc(chosen, a.skipRolledBack), nil
}

// skipRolledBack reports whether pkg is rolled back, and prints a note if so. Only a request that names the Package ends its rollback.
func (a *app) skipRolledBack(pkg fissionv1.Package) bool {
	record, _ := plan.RecordOf(&pkg)
	if record.IsRolledBack() {
		a.notef("Skipped Package %s, which is rolled back. To end the rollback: kubectl buildermgr rebuild %[1]s -n %s", pkg.Name, pkg.Namespace)
	}
	return record.IsRolledBack()
}

func (a *app) awaitAll(ctx context.Context, summaries []summary, timeout time.Duration) (err error) {
	deadline := time.Now().Add(timeout)
	for i := range summaries {
		if _, summaries[i], err = a.await(ctx, summaries[i].Package, timeout, nil); err != nil {
			return err
		}
		if timeout > 0 {
			timeout = max(time.Until(deadline).Round(time.Second), time.Second)
		}
		if a.format == "" {
			a.printSummary(&summaries[i])
		}
	}
	if err = show(a.printer, summaries, func() {}); err == nil &&
		slices.ContainsFunc(summaries, func(s summary) bool { return s.hasFailed() }) {
		return &exit{code: exitFailed}
	}
	return err
}

func (a *app) cancelCommand() *cobra.Command {
	const patience = time.Minute
	command := &cobra.Command{Use: "cancel NAME", Short: "Stop a Package's queued or running build"}
	return a.onPackage(a.addFormatFlag(command), func(ctx context.Context, name string) error {
		pkg, err := a.getPackage(ctx, name)
		if err != nil {
			return err
		}
		now := summarize(pkg, a.environmentOf(ctx, pkg))
		// A cancel that the operator meets together with a new request is taken for the older of the two, so it may take another.
		for now.State == plan.Queued || now.State == plan.Running || now.State == unseen {
			if err := a.annotate(ctx, pkg, map[string]string{v1alpha1.CancelAnnotation: newToken()}); err != nil {
				return err
			}
			if pkg, now, err = a.awaitAnswer(ctx, pkg, patience); err != nil {
				return err
			}
		}
		return show(a.printer, now, func() {
			if now.Reason == v1alpha1.CancelledReason {
				a.printf("The build of Package %s is cancelled.", name)
			} else {
				a.printf("Package %s has no build to cancel.", name)
			}
		})
	})
}

// awaitAnswer waits until the operator has seen the Package as it is.
func (a *app) awaitAnswer(ctx context.Context, pkg *fissionv1.Package, patience time.Duration,
) (_ *fissionv1.Package, now summary, err error) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if err = a.awaitChange(ctx, pkg, time.Until(deadline)); err != nil {
			return nil, now, err
		}
		if pkg, err = a.getPackage(ctx, pkg.Name); err != nil {
			return nil, now, err
		}
		if now = summarize(pkg, a.environmentOf(ctx, pkg)); now.State != unseen {
			return pkg, now, nil
		}
	}
	return nil, now, &exit{exitTimeout, now.Message + " " + a.whyUnseen(ctx)}
}

// convertDeadlineError returns the error with the exit code for --timeout if ctx has expired, and otherwise err.
func convertDeadlineError(ctx context.Context, err error, name string, timeout time.Duration, now summary) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return timedOut(name, timeout, now)
	}
	return err
}
