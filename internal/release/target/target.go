// Package target reads and patches the workloads that package release decides on. Each kind has one Target.
package target

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/internal/release"
)

// Target adapts one kind of workload to the state machine.
type Target interface {
	// Object is the workload.
	Object() client.Object
	// describe fills in what the workload's own spec and status say.
	describe(w *release.Workload)
	// inspect adds what its pods show.
	inspect(ctx context.Context, c Client, w *release.Workload) error
	// getTemplate returns the workload's pod template.
	getTemplate() template
}

// template is the part of a pod template that a rollout uses.
type template struct {
	// path is the JSON pointer to the pod's spec.
	path string
	spec *corev1.PodSpec
	// extraPatch goes with each change of the image.
	extraPatch []patchOperation
}

type patchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value string `json:"value,omitempty"`
}

// New panics for a kind that has no Target.
func New(object client.Object) Target {
	switch typed := object.(type) {
	case *appsv1.Deployment:
		return deployment{typed}
	case *appsv1.StatefulSet:
		return statefulSet{typed}
	case *batchv1.CronJob:
		return cronJob{typed}
	case *servingv1.Service:
		return knativeService{typed}
	}
	panic(fmt.Sprintf("no release target for %T", object))
}

// ContainerSelector identifies the container whose image is managed.
type ContainerSelector struct {
	Name string
	// Repository identifies the container by its image, if none has that Name. It may be empty.
	Repository string
}

// findContainer returns the selected container, or else any container if they all have the same image.
func (s ContainerSelector) findContainer(pod *corev1.PodSpec) (corev1.Container, bool) {
	all := slices.Concat(pod.Containers, pod.InitContainers)
	if i := slices.IndexFunc(all, func(c corev1.Container) bool { return c.Name == s.Name }); i >= 0 {
		return all[i], true
	}
	inRepository := slices.DeleteFunc(all, func(c corev1.Container) bool {
		return !strings.HasPrefix(c.Image, s.Repository+"@") && !strings.HasPrefix(c.Image, s.Repository+":")
	})
	for _, group := range [][]corev1.Container{pod.Containers, inRepository} {
		if len(group) > 0 && !slices.ContainsFunc(group, func(c corev1.Container) bool { return c.Image != group[0].Image }) {
			return group[0], true
		}
	}
	return corev1.Container{}, false
}

// Describe returns what the workload itself says, with no pod diagnostics.
func Describe(t Target, selector ContainerSelector) *release.Workload {
	object, pod := t.Object(), t.getTemplate()
	w := &release.Workload{Key: client.ObjectKeyFromObject(object), UID: object.GetUID()}
	if container, found := selector.findContainer(pod.spec); found {
		w.Image, w.IsImageDeclared = container.Image, isImageDeclared(object, pod.path, container.Name)
	}
	for _, secret := range pod.spec.ImagePullSecrets {
		w.PullSecrets = append(w.PullSecrets, secret.Name)
	}
	t.describe(w)
	return w
}

// Client reads and changes workloads and their pods.
type Client struct {
	Writer client.Writer
	// Live must not cache.
	Live client.Reader
}

// Observe describes a cached workload, and reads from the API server what rollout needs beyond that.
// It returns nil if the workload no longer exists.
func (c Client) Observe(ctx context.Context, t Target, selector ContainerSelector, rollout *release.Rollout) (*release.Workload, error) {
	w := Describe(t, selector)
	// A cache that lags behind our own patch would look like somebody else's change.
	if rollout.Phase != "" && rollout.Phase != release.Reverted && (!rollout.Seen || rollout.WasOverwritten(w)) {
		var err error
		if t, err = c.reload(ctx, t); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		w = Describe(t, selector)
	}
	_, isDeployment := t.(deployment)
	_, isStatefulSet := t.(statefulSet)
	// The status of these two kinds follows their pods, so a complete one at rest needs no further read.
	isAtRest := (isDeployment || isStatefulSet) && w.IsComplete && !rollout.IsArmed() && !rollout.IsInProgress() &&
		rollout.Phase != release.Failing && rollout.Phase != release.Unproven
	if w.Image == "" || isAtRest {
		return w, nil
	}
	return w, t.inspect(ctx, c, w)
}

func (c Client) reload(ctx context.Context, t Target) (Target, error) {
	var object client.Object
	switch t.(type) {
	case deployment:
		object = &appsv1.Deployment{}
	case statefulSet:
		object = &appsv1.StatefulSet{}
	case cronJob:
		object = &batchv1.CronJob{}
	default:
		object = &servingv1.Service{}
	}
	return New(object), c.Live.Get(ctx, client.ObjectKeyFromObject(t.Object()), object)
}

// Apply gives change.To to every container, init containers too, that has change.From or one of ownImages.
// It does nothing if the selected container no longer has change.From.
func (c Client) Apply(ctx context.Context, t Target, selector ContainerSelector, change release.Change, ownImages []string) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		live, err := c.reload(ctx, t)
		if err != nil {
			return client.IgnoreNotFound(err)
		}
		pod := live.getTemplate()
		if container, _ := selector.findContainer(pod.spec); container.Image != change.From {
			return nil
		}
		patch := append([]patchOperation{{"replace", "/metadata/resourceVersion", live.Object().GetResourceVersion()}}, pod.extraPatch...)
		containersByField := map[string][]corev1.Container{"containers": pod.spec.Containers, "initContainers": pod.spec.InitContainers}
		for field, containers := range containersByField {
			for i, container := range containers {
				if container.Image == change.From || slices.Contains(ownImages, container.Image) {
					patch = append(patch, patchOperation{"replace", fmt.Sprintf("%s/%s/%d/image", pod.path, field, i), change.To})
				}
			}
		}
		encoded, err := json.Marshal(patch)
		if err != nil {
			return err
		}
		return c.Writer.Patch(ctx, live.Object(), client.RawPatch(types.JSONPatchType, encoded))
	})
}

// GetAdmissionError returns the API server's rejection in an error of Apply, or "" for any other error.
// A webhook that cannot be reached counts, since the API server reports that as an internal error.
func GetAdmissionError(err error) string {
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsInternalError(err) {
		return fmt.Sprintf("%.500s", err)
	}
	return ""
}
