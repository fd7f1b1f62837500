package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/knative/update"
	"github.com/buildermgr/builder-manager/internal/release"
)

// waitForFunctionRollout is waitForFunction, but also waits until a new image has passed stabilization.
func (a *app) waitForFunctionRollout(ctx context.Context, fn *functionsv1.Function, timeout time.Duration) error {
	ctx, cancel := within(ctx, timeout)
	defer cancel()
	progress := a.newProgressLog()
	for {
		s, record := summarizeFunction(fn), update.RecordOf(fn)
		if s.State == functionNotReady || s.State == functionReady && !record.IsStabilizing() {
			return a.printFunctionResult(ctx, fn, s)
		}
		if s.State == functionReady {
			s.Message = fmt.Sprintf("The pods are ready. The release becomes stable after %s with no restart.", release.StabilizationPeriod)
		}
		progress.update(s.Message)
		err := a.waitAndReread(ctx, fn, rolloutPollInterval)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return &exit{exitTimeout, fmt.Sprintf("The rollout of Function %s has no result after %s. %s", fn.Name, timeout, s.Message)}
		}
		if err != nil {
			return err
		}
	}
}

// printFunctionResult prints s with the crash that caused a failure, and returns the error for the exit code.
func (a *app) printFunctionResult(ctx context.Context, fn *functionsv1.Function, s functionSummary) error {
	if s.State != functionNotReady {
		return a.showFunction(s)
	}
	record := update.RecordOf(fn)
	var rejections []v1alpha1.Rejection
	for _, rejection := range record.Rejections {
		if record.Update != nil && rejection.Image == record.Update.Image {
			rejections = append(rejections, rejection)
		}
	}
	s.releaseReport = a.getFunctionReleaseReport(ctx, fn.Namespace, record.Rollout, rejections)
	err := a.showFunction(s)
	if err != nil {
		return err
	}
	return &exit{code: exitFailed}
}

// getFunctionReleaseReport returns the last of rejections and any current crash. rollout may be nil.
func (c *cluster) getFunctionReleaseReport(ctx context.Context, namespace string, rollout *release.Rollout, rejections []v1alpha1.Rejection,
) releaseReport {
	report := releaseReport{Failures: c.getLastFailure(ctx, namespace, rejections)}
	if rollout != nil {
		report.Crash = c.getLiveCrashReport(ctx, namespace, rollout.Crash, rejections)
	}
	return report
}
