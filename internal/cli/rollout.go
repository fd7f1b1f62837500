package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/release"
)

// rolloutPollInterval bounds the delay for a change to the Package, or to a PackageImage other than the watched one.
const rolloutPollInterval = 2 * time.Second

// supersededState is the state of an archive that the Package replaced before its rollout had a result.
const supersededState = "Superseded"

var rolloutStateNames = map[packageimage.RolloutState]string{
	packageimage.RolloutFailed: "Failed", packageimage.RolloutPending: "Pending", packageimage.RolloutReady: "Ready",
	packageimage.RolloutStable: "Stable", packageimage.RolloutNotApplicable: "NotApplicable",
}

// rolloutResult is the state of one archive on all workloads of a Package. Programs read it, so fields are only added.
type rolloutResult struct {
	// State is a value of rolloutStateNames, or supersededState.
	State   string       `json:"state"`
	Reason  string       `json:"reason,omitempty"`
	Message string       `json:"message"`
	Crash   *crashReport `json:"crash,omitempty"`
}

// toError returns the error with the exit code for the result, or nil if the rollout did not fail.
func (r *rolloutResult) toError() error {
	switch r.State {
	case rolloutStateNames[packageimage.RolloutFailed]:
		return &exit{exitFailed, strings.TrimSpace(r.Message + "\n" + r.Crash.String())}
	case supersededState:
		return &exit{exitOvertaken, r.Message}
	}
	return nil
}

// waitForRollout waits until every PackageImage of pkg has the archive in pkg.Spec.Deployment at state minimum or better.
// It prints progress and the result to ErrOut. Its error has the exit code for a failure, a timeout of ctx, or a newer archive.
func (a *app) waitForRollout(ctx context.Context, pkg *fissionv1.Package, minimum packageimage.RolloutState) error {
	result, err := a.waitForArchive(ctx, pkg, packageimage.ArchiveID(pkg.Spec.Deployment), minimum)
	if err != nil {
		return err
	}
	err = result.toError()
	if err != nil {
		return err
	}
	a.notef("%s", plain(result.Message))
	return nil
}

// waitForArchive returns when the rollout of archiveID has reached minimum, has failed, or is superseded.
func (a *app) waitForArchive(ctx context.Context, pkg *fissionv1.Package, archiveID string, minimum packageimage.RolloutState,
) (*rolloutResult, error) {
	progress := a.newProgressLog()
	for {
		result, pending, err := a.checkRollout(ctx, pkg, archiveID, minimum)
		if err == nil && pending == nil {
			return result, nil
		}
		if err == nil {
			progress.update(result.Message)
			err = a.awaitChange(ctx, pending, rolloutPollInterval)
		}
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return nil, &exit{exitTimeout, fmt.Sprintf("The rollout of Package %s has no result within --timeout. %s", pkg.Name, progress.message)}
		}
		if err != nil {
			return nil, err
		}
	}
}

// checkRollout returns the current result, and the PackageImage to wait for if that result is not final.
func (c *cluster) checkRollout(ctx context.Context, pkg *fissionv1.Package, archiveID string, minimum packageimage.RolloutState,
) (*rolloutResult, *v1alpha1.PackageImage, error) {
	images, err := c.listImages(ctx, pkg.Namespace, pkg.Name)
	if err != nil {
		return nil, nil, err
	}
	state, explanation, slowest := packageimage.GetCombinedRolloutState(images, archiveID)
	result := &rolloutResult{State: rolloutStateNames[state], Reason: explanation.Reason}
	switch {
	case slowest == nil:
		result.Message = fmt.Sprintf("Package %s has no PackageImage, so there is no rollout to wait for.", pkg.Name)
		return result, nil, nil
	case state == packageimage.RolloutFailed:
		return c.newFailedResult(ctx, slowest, archiveID, explanation), nil, nil
	case state >= minimum:
		result.Message = describeRolledOutImages(images, archiveID)
		return result, nil, nil
	}
	superseded, err := c.checkSuperseded(ctx, pkg, images, archiveID)
	if err != nil || superseded != nil {
		return superseded, nil, err
	}
	result.Message = fmt.Sprintf("PackageImage %s: %s", slowest.Name, explanation.Message)
	return result, slowest, nil
}

// newFailedResult includes the output of the crash that caused the failure, if there was one.
func (c *cluster) newFailedResult(ctx context.Context, image *v1alpha1.PackageImage, archiveID string, explanation cause.Cause,
) *rolloutResult {
	return &rolloutResult{
		State: rolloutStateNames[packageimage.RolloutFailed], Reason: explanation.Reason,
		Message: fmt.Sprintf("PackageImage %s is not rolled out (%s). %s", image.Name, explanation.Reason, explanation.Message),
		Crash:   c.getCrashReport(ctx, image.Namespace, findCrash(image, archiveID)),
	}
}

// checkSuperseded returns nil if pkg still has the archive. Otherwise it returns Failed for a rejected archive, and else Superseded.
func (c *cluster) checkSuperseded(ctx context.Context, pkg *fissionv1.Package, images []v1alpha1.PackageImage, archiveID string,
) (*rolloutResult, error) {
	current := &fissionv1.Package{}
	err := c.api.Get(ctx, client.ObjectKeyFromObject(pkg), current)
	if err != nil || packageimage.ArchiveID(current.Spec.Deployment) == archiveID {
		return nil, err
	}
	for i := range images {
		rejection := packageimage.FindArchiveRejection(&images[i], archiveID)
		if rejection != nil {
			return &rolloutResult{
				State:   rolloutStateNames[packageimage.RolloutFailed],
				Message: fmt.Sprintf("PackageImage %s rejected the archive on %s: %s", images[i].Name, rejection.Workload, rejection.Message),
				Crash:   c.getCrashReport(ctx, pkg.Namespace, rejection.Crash),
			}, nil
		}
	}
	return newSupersededResult(pkg), nil
}

func newSupersededResult(pkg *fissionv1.Package) *rolloutResult {
	return &rolloutResult{
		State: supersededState, Reason: v1alpha1.SupersededReason,
		Message: fmt.Sprintf("Package %s now has another archive, from a later build, promotion or rollback. "+
			"This archive's rollout has no result.", pkg.Name),
	}
}

// findCrash returns the crash that explains why the archive failed, or nil. A pod that crashes now takes precedence over a recorded crash.
func findCrash(image *v1alpha1.PackageImage, archiveID string) *v1alpha1.Crash {
	if meta.IsStatusConditionFalse(image.Status.Conditions, v1alpha1.PublishedCondition) {
		return nil
	}
	for i := range image.Status.Workloads {
		workload := &image.Status.Workloads[i]
		isRollingBack := (*release.Rollout)(&workload.Rollout).IsRollback()
		if workload.Crash != nil && !isRollingBack && newWorkloadReport(image, workload).Archive == archiveID {
			return workload.Crash
		}
	}
	rejection := findRejection(image, archiveID)
	if rejection != nil {
		return rejection.Crash
	}
	return nil
}

// describeRolledOutImages returns one line for each workload, and for each PackageImage that rolls nothing out.
func describeRolledOutImages(images []v1alpha1.PackageImage, archiveID string) string {
	var lines []string
	for i := range images {
		image := &images[i]
		state, explanation := packageimage.GetRolloutState(image, archiveID)
		if state == packageimage.RolloutNotApplicable {
			lines = append(lines, fmt.Sprintf("PackageImage %s is pushed, but nothing was rolled out. %s", image.Name, explanation.Message))
			continue
		}
		for _, workload := range image.Status.Workloads {
			description := "is " + strings.ToLower(rolloutStateNames[state]) + " on"
			if isIdle(&workload) {
				description = idleDescription
			}
			lines = append(lines, fmt.Sprintf("%s %s %s %s", workload.Kind, workload.Name, description, workload.Image))
		}
	}
	return strings.Join(lines, "\n")
}

// listImages returns the PackageImages of one Package.
func (c *cluster) listImages(ctx context.Context, namespace, packageName string) ([]v1alpha1.PackageImage, error) {
	images := &v1alpha1.PackageImageList{}
	err := c.api.List(ctx, images, client.InNamespace(namespace))
	if err != nil {
		return nil, explainMissingKind(err)
	}
	return slices.DeleteFunc(images.Items, func(image v1alpha1.PackageImage) bool { return image.Spec.Package != packageName }), nil
}
