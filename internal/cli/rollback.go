package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/packageimage"
)

// rollbackResponseTimeout is how long the operator may take to accept or reject a rollback.
const rollbackResponseTimeout = time.Minute

type rollbackOptions struct {
	// number is 0 for the previous archive.
	number  buildNumber
	wait    bool
	timeout *time.Duration
}

func (a *app) rollbackCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "rollback NAME", Short: "Return to an earlier archive, with no build",
		Long: "Return to an earlier archive, with no build. Functions and images follow.\n\n" +
			"The rollback holds until the source changes, a rebuild of this Package is requested, or another archive is promoted.",
	}
	o := &rollbackOptions{timeout: addTimeoutFlag(command)}
	command.Flags().Var(&o.number, "to", "the number of a build or promotion of the history (default: the last archive that has not failed)")
	command.Flags().BoolVar(&o.wait, "wait", false, "wait until every workload's pods are ready on that archive")
	return a.onPackage(a.addFormatFlag(command), func(ctx context.Context, name string) error { return a.rollBackPackage(ctx, name, o) })
}

func (a *app) rollBackPackage(ctx context.Context, name string, o *rollbackOptions) error {
	ctx, cancel := within(ctx, *o.timeout)
	defer cancel()
	pkg, err := a.getPackage(ctx, name)
	if err != nil {
		return err
	}
	images, err := a.listImages(ctx, pkg.Namespace, name)
	if err != nil {
		a.notef("Archives that failed in a workload are not skipped, because the PackageImages cannot be listed: %s", plain(err.Error()))
	}
	request := plan.FormatRollbackRequest(pkg, a.resolveRollbackTarget(ctx, pkg, int64(o.number), images), newToken())
	err = a.writeRollbackRequest(ctx, pkg, request)
	if err != nil {
		return err
	}
	pkg, result, err := a.awaitAnswer(ctx, pkg, rollbackResponseTimeout)
	if err != nil {
		return convertDeadlineError(ctx, err, name, *o.timeout, result)
	}
	message, err := checkRollbackResponse(pkg, request, &result)
	if err != nil {
		return err
	}
	// This follows the rollback: before it, the PackageImage would retry the archive that the rollback replaces.
	err = a.clearRejections(ctx, packageimage.FindRejectingImages(images, name, pkg.Spec.Deployment))
	if err != nil {
		return err
	}
	err = show(a.printer, result, func() { a.printf("Package %s: %s", name, plain(message)) })
	if err != nil || !o.wait {
		return err
	}
	return a.waitForRollout(ctx, pkg, packageimage.RolloutReady)
}

// resolveRollbackTarget returns the archive of build number, or the previous archive for 0.
// If there is none, only Since is set, to number. The operator then rejects the request and lists the archives that it has.
func (a *app) resolveRollbackTarget(ctx context.Context, pkg *fissionv1.Package, number int64, images []v1alpha1.PackageImage,
) plan.Earlier {
	if number > 0 {
		target, found := a.findRetainedArchive(ctx, pkg, number)
		if !found {
			return plan.Earlier{Since: number}
		}
		return target
	}
	record, _ := plan.RecordOf(pkg)
	target, skipped, _ := record.FindPrevious(func(archive fissionv1.Archive) bool {
		return len(packageimage.FindRejectingImages(images, pkg.Name, archive)) > 0
	})
	for _, earlier := range skipped {
		a.notef("Skipped the archive of %s, which failed in a workload or was undone there. To use it anyway, give --to %d.",
			earlier.Name(), earlier.Since)
	}
	return target
}

// writeRollbackRequest annotates pkg with request, unless another rollback has been requested since pkg was read.
func (c *cluster) writeRollbackRequest(ctx context.Context, pkg *fissionv1.Package, request string) error {
	previousRequest := pkg.Annotations[v1alpha1.RollbackAnnotation]
	backoff := retry.DefaultRetry
	backoff.Steps = 20 // a build writes the Package several times in quick succession
	return retry.RetryOnConflict(backoff, func() error {
		err := c.reread(ctx, pkg)
		if err != nil {
			return err
		}
		if pkg.Annotations[v1alpha1.RollbackAnnotation] != previousRequest {
			return newConcurrentRollbackError(pkg)
		}
		patch := client.MergeFromWithOptions(pkg.DeepCopy(), client.MergeFromWithOptimisticLock{})
		metav1.SetMetaDataAnnotation(&pkg.ObjectMeta, v1alpha1.RollbackAnnotation, request)
		return c.api.Patch(ctx, pkg, patch, fieldOwner)
	})
}

func newConcurrentRollbackError(pkg *fissionv1.Package) error {
	return &exit{exitFailed, fmt.Sprintf("Another rollback of Package %s was requested at the same time, and replaced this one. "+
		"See kubectl buildermgr why %[1]s.", pkg.Name)}
}

// checkRollbackResponse returns the operator's message if the status of pkg confirms request.
func checkRollbackResponse(pkg *fissionv1.Package, request string, result *summary) (string, error) {
	if pkg.Annotations[v1alpha1.RollbackAnnotation] != request {
		return "", newConcurrentRollbackError(pkg)
	}
	response := meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.RolledBackCondition)
	if response == nil {
		return "", &exit{exitFailed, "Nothing was rolled back. " + result.Message}
	}
	if response.Reason != v1alpha1.EarlierArchiveReason {
		return "", &exit{exitFailed, response.Message}
	}
	return response.Message, nil
}

// clearRejections requests a rebuild of each image, after which it rolls out the archives that it had rejected.
func (a *app) clearRejections(ctx context.Context, images []v1alpha1.PackageImage) error {
	for i := range images {
		image := &images[i]
		err := a.annotate(ctx, image, map[string]string{v1alpha1.RebuildAnnotation: newToken()})
		if err != nil {
			return fmt.Errorf("the Package is rolled back, but PackageImage %s still rejects that archive: %w", image.Name, err)
		}
		a.notef("PackageImage %s had rejected this archive, and now tries it again.", image.Name)
	}
	return nil
}
