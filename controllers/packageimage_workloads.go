package controllers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/release"
	"github.com/buildermgr/builder-manager/internal/release/target"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

// imageIndex finds workloads by the PackageImage that they name.
const imageIndex = "image"

func listImageNames(workload client.Object) []string {
	name := spelling.Clean(workload.GetAnnotations()[v1alpha1.ImageAnnotation])
	// Knative may copy a Service's annotations to the Deployments that it creates.
	return oneIf(name, name != "" && !isKnativeDeployment(workload))
}

func isKnativeDeployment(workload client.Object) bool {
	_, isDeployment := workload.(*appsv1.Deployment)
	return isDeployment && workload.GetLabels()[servingv1.ServiceLabel] != ""
}

func (r *PackageImageReconciler) watchWorkloads(ctx context.Context, kinds ...client.Object) error {
	for _, kind := range kinds {
		if err := r.Workloads.IndexField(ctx, kind, imageIndex, listImageNames); err != nil {
			return err
		}
		if err := r.controller.Watch(source.Kind(r.Workloads, kind, handler.EnqueueRequestsFromMapFunc(r.mapWorkload))); err != nil {
			return err
		}
	}
	return nil
}

// mapWorkload also maps a Knative Service's Deployment, since only that changes when a pod crashes.
func (r *PackageImageReconciler) mapWorkload(ctx context.Context, workload client.Object) []ctrl.Request {
	key := types.NamespacedName{Namespace: workload.GetNamespace(), Name: workload.GetLabels()[servingv1.ServiceLabel]}
	if isKnativeDeployment(workload) && r.watchesServices.Load() {
		workload = &servingv1.Service{}
		if r.Workloads.Get(ctx, key, workload) != nil {
			return nil
		}
	}
	var requests []ctrl.Request
	for _, name := range listImageNames(workload) {
		requests = append(requests, ctrl.Request{NamespacedName: types.NamespacedName{Namespace: key.Namespace, Name: name}})
	}
	return requests
}

// WatchKnative starts on Knative's Services once they exist. It has one caller.
func (r *PackageImageReconciler) WatchKnative(ctx context.Context, kinds platform.Functions) error {
	if !kinds.Serving || r.watchesServices.Load() {
		return nil
	}
	if err := r.watchWorkloads(ctx, &servingv1.Service{}); err != nil {
		return err
	}
	r.watchesServices.Store(true)
	r.enqueueAll()
	return nil
}

// listTargets returns the workloads that name the image, in a stable order.
func (r *PackageImageReconciler) listTargets(ctx context.Context, image *v1alpha1.PackageImage, hasKnative bool) ([]target.Target, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second) // a kind that cannot be listed would block the worker forever
	defer cancel()
	lists := []client.ObjectList{&appsv1.DeploymentList{}, &appsv1.StatefulSetList{}, &batchv1.CronJobList{}}
	if hasKnative {
		lists = append(lists, &servingv1.ServiceList{})
	}
	var targets []target.Target
	for _, list := range lists {
		if err := r.Workloads.List(ctx, list, client.InNamespace(image.Namespace), client.MatchingFields{imageIndex: image.Name}); err != nil {
			return nil, err
		}
		err := meta.EachListItem(list, func(item runtime.Object) error {
			targets = append(targets, target.New(item.(client.Object)))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(targets, func(a, b target.Target) int {
		return cmp.Or(cmp.Compare(a.Object().GetName(), b.Object().GetName()), cmp.Compare(a.Object().GetUID(), b.Object().GetUID()))
	})
	return targets, nil
}

func selectContainer(image *v1alpha1.PackageImage, t target.Target) target.ContainerSelector {
	name := spelling.Clean(t.Object().GetAnnotations()[v1alpha1.ContainerAnnotation])
	return target.ContainerSelector{Name: cmp.Or(name, image.Name), Repository: image.Spec.Repository}
}

func (r *PackageImageReconciler) observeWorkloads(ctx context.Context, image *v1alpha1.PackageImage, targets []target.Target,
) ([]*release.Workload, error) {
	admissionErrors := r.admissionErrors.get(client.ObjectKeyFromObject(image))
	var workloads []*release.Workload
	for _, t := range targets {
		if len(targets) > packageimage.MaxWorkloads { // only their number matters
			workloads = append(workloads, target.Describe(t, selectContainer(image, t)))
			continue
		}
		uid := t.Object().GetUID()
		workload, err := r.Targets.Observe(ctx, t, selectContainer(image, t), packageimage.FindRollout(&image.Status, uid))
		if err != nil {
			return nil, err
		}
		if workload != nil {
			workload.AdmissionError = admissionErrors[uid]
			workloads = append(workloads, workload)
		}
	}
	return workloads, nil
}

// applyChanges patches the workloads. It keeps admission errors for the next reconcile, which it enqueues.
func (r *PackageImageReconciler) applyChanges(ctx context.Context, image *v1alpha1.PackageImage, targets []target.Target,
	changes []packageimage.Change,
) error {
	key := client.ObjectKeyFromObject(image)
	r.admissionErrors.remove(key)
	admissionErrors := map[types.UID]string{}
	var errs []error
	for _, t := range targets {
		uid := t.Object().GetUID()
		index := slices.IndexFunc(changes, func(change packageimage.Change) bool { return change.Workload.UID == uid })
		if index < 0 {
			if rollout := packageimage.FindRollout(&image.Status, uid); rollout.IsInProgress() && rollout.Seen {
				errs = append(errs, r.Targets.DeleteStuckPods(ctx, t, rollout.ExpectedImage()))
			}
			continue
		}
		err := r.Targets.Apply(ctx, t, selectContainer(image, t), changes[index].Change, packageimage.ListOwnImages(&image.Status))
		if message := target.GetAdmissionError(err); message != "" {
			admissionErrors[uid] = message
		} else {
			errs = append(errs, err)
		}
	}
	if len(admissionErrors) > 0 {
		r.admissionErrors.set(key, admissionErrors)
		r.Wakeups.Wake(key)
	}
	return errors.Join(errs...)
}
