package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/release"
)

// deployOperation is the part of deploy that follows the build: it publishes one archive and rolls it out to one workload.
type deployOperation struct {
	*app
	pkg       *fissionv1.Package
	archiveID string
	image     *v1alpha1.PackageImage
	// requestedBase is the value of --base.
	requestedBase string
	// objects has the workload first, and then its Service if it needs one.
	objects []client.Object
}

// run returns when the workload is ready on the archive. If force is true, it retries an archive that was rejected.
func (d *deployOperation) run(ctx context.Context, force bool) error {
	shouldRetry := func(stored *v1alpha1.PackageImage) bool {
		return findRejection(stored, d.archiveID) != nil && (force || !hasSameRuntime(&stored.Spec, &d.image.Spec))
	}
	err := d.writeImage(ctx, d.image, shouldRetry, fieldOwner)
	if err != nil {
		return err
	}
	err = d.waitUntil(ctx, d.checkPublished)
	if err != nil {
		return err
	}
	d.notef("Pushed %s.", d.image.Status.Image)
	err = d.createMissingObjects(ctx, d.image, d.objects)
	if err != nil {
		return err
	}
	err = d.ensureNetworkPolicy(ctx, d.image)
	if err != nil {
		return err
	}
	err = d.waitUntil(ctx, d.checkWorkload)
	if err != nil {
		return err
	}
	return d.printResult(ctx)
}

// imageCheck evaluates deployOperation.image. Its status is Unknown while there is no result.
type imageCheck func() (metav1.ConditionStatus, cause.Cause)

// waitUntil prints progress until check is True. It returns an error if check is False, or if the Package gets another archive.
func (d *deployOperation) waitUntil(ctx context.Context, check imageCheck) error {
	progress := d.newProgressLog()
	for {
		status, explanation := check()
		if status == metav1.ConditionTrue {
			return nil
		}
		superseded, err := d.checkSuperseded(ctx, d.pkg, []v1alpha1.PackageImage{*d.image}, d.archiveID)
		switch {
		case err != nil:
			return err
		case superseded != nil:
			return superseded.toError()
		case status == metav1.ConditionFalse:
			return d.newFailure(ctx, explanation)
		}
		progress.update(explanation.Message)
		err = d.waitAndReread(ctx, d.image, rolloutPollInterval)
		if err != nil {
			return err
		}
	}
}

func (d *deployOperation) checkPublished() (metav1.ConditionStatus, cause.Cause) {
	image := d.image
	published := meta.FindStatusCondition(image.Status.Conditions, v1alpha1.PublishedCondition)
	if published == nil || published.ObservedGeneration != image.Generation ||
		image.Status.LastHandledCheckNow != image.Annotations[v1alpha1.CheckNowAnnotation] ||
		published.Status == metav1.ConditionTrue && image.Status.Archive != d.archiveID {
		return metav1.ConditionUnknown, cause.Cause{Message: "Waiting for the image."}
	}
	return published.Status, cause.Cause{Reason: published.Reason, Message: published.Message}
}

// checkWorkload does not wait for stabilization, nor for the other workloads of the PackageImage.
func (d *deployOperation) checkWorkload() (metav1.ConditionStatus, cause.Cause) {
	workload := d.findWorkloadStatus()
	if workload == nil {
		return metav1.ConditionUnknown, cause.Cause{Message: "Waiting for the operator to find the workload."}
	}
	state, explanation := packageimage.GetRolloutState(d.image, d.archiveID)
	// While the state is pending, an image other than the latest is about to be replaced.
	isCurrent := workload.Image == d.image.Status.Image || state == packageimage.RolloutReady || state == packageimage.RolloutStable
	isReady := workload.Ready && isCurrent && d.hasRequestedRelease(workload)
	base := findOutdatedBase(d.image)
	switch {
	case state == packageimage.RolloutFailed && (!isReady || findRejection(d.image, d.archiveID) != nil):
		return metav1.ConditionFalse, explanation
	case isReady:
		return metav1.ConditionTrue, explanation
	case state == packageimage.RolloutNotApplicable && workload.Ready: // an annotation disables the rollout
		return metav1.ConditionFalse, explanation
	case state >= packageimage.RolloutReady && base != nil: // the archive runs, but not on the base that --base names
		return metav1.ConditionFalse, cause.Cause{Reason: base.Reason, Message: base.Message}
	}
	return metav1.ConditionUnknown, explanation
}

// hasRequestedRelease reports whether the workload's image has the archive, the start command, and any base that --base names.
func (d *deployOperation) hasRequestedRelease(workload *v1alpha1.ImageWorkload) bool {
	stored, spec := findRelease(d.image, workload.Image), &d.image.Spec
	if stored == nil || d.requestedBase != "" && stored.Base.Name != d.requestedBase {
		return false
	}
	return stored.Archive == d.archiveID && stored.Entrypoint == spec.Entrypoint && slices.Equal(stored.Command, spec.Command)
}

func (d *deployOperation) findWorkloadStatus() *v1alpha1.ImageWorkload {
	workloads := d.image.Status.Workloads
	index := slices.IndexFunc(workloads, func(workload v1alpha1.ImageWorkload) bool { return workload.UID == d.objects[0].GetUID() })
	if index < 0 {
		return nil
	}
	return &workloads[index]
}

func (d *deployOperation) newFailure(ctx context.Context, explanation cause.Cause) error {
	if findRejection(d.image, d.archiveID) == nil {
		return d.newFailedResult(ctx, d.image, d.archiveID, explanation).toError()
	}
	explanation.Message = strings.TrimSuffix(explanation.Message, " "+release.RetryAdvice) // deploy has flags for that
	err := d.newFailedResult(ctx, d.image, d.archiveID, explanation).toError()
	return &exit{exitFailed, err.Error() + "\nDeploy again with changed files, --start or --base. To retry without a change, add --force."}
}

func (d *deployOperation) printResult(ctx context.Context) error {
	name, namespace := d.image.Name, d.image.Namespace
	result := deployed{Package: d.pkg.Name, Image: d.findWorkloadStatus().Image}
	err := d.reread(ctx, d.objects[0])
	if err != nil {
		return err
	}
	var advice string
	switch workload := d.objects[0].(type) {
	case *servingv1.Service:
		result.Workload, result.URL = "ksvc/"+name, workload.Status.URL
		advice = "To call it:  curl " + result.URL
	case *appsv1.Deployment:
		result.Workload, result.URL = "deployment/"+name, "http://"+name+"."+namespace+".svc"
		advice = fmt.Sprintf("From here:  kubectl port-forward -n %s service/%s 8080:80 & curl localhost:8080", namespace, name)
	}
	base := findOutdatedBase(d.image)
	if base != nil {
		d.notef("%s", plain(describeOutdatedBase(d.image, base)))
	}
	result.Idle = isIdle(d.findWorkloadStatus())
	return show(d.printer, result, func() {
		if result.Idle {
			d.printf("%s has the image, but is scaled to zero. Its address is %s", result.Workload, plain(result.URL))
			return
		}
		d.printf("%s %s at %s\n  %s", result.Workload, d.paint(d.Out, green, "runs"), plain(result.URL), plain(advice))
	})
}
