package target

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/internal/release"
)

type knativeService struct{ *servingv1.Service }

func (s knativeService) Object() client.Object { return s.Service }

func (s knativeService) getTemplate() template {
	pod := template{path: "/spec/template/spec", spec: toPodSpec(&s.Spec.Template.Spec)}
	if s.Spec.Template.Name != "" { // Knative rejects another template under the same name, and generates one if there is none
		pod.extraPatch = []patchOperation{{Op: "remove", Path: "/spec/template/metadata/name"}}
	}
	return pod
}

func toPodSpec(spec *servingv1.RevisionSpec) *corev1.PodSpec {
	convert := func(containers []servingv1.Container) (converted []corev1.Container) {
		for _, container := range containers {
			converted = append(converted, corev1.Container{Name: container.Name, Image: container.Image})
		}
		return converted
	}
	return &corev1.PodSpec{
		Containers: convert(spec.Containers), InitContainers: convert(spec.InitContainers), ImagePullSecrets: spec.ImagePullSecrets,
	}
}

// GetRevisionImage returns the image of the selected container, or "".
func GetRevisionImage(revision *servingv1.Revision, selector ContainerSelector) string {
	container, _ := selector.findContainer(toPodSpec(&revision.Spec))
	return container.Image
}

func (s knativeService) describe(w *release.Workload) {
	status := &s.Status
	w.Kind = "Service"
	if status.ObservedGeneration >= s.Generation {
		w.IsComplete = s.FindCondition("Ready").Status == metav1.ConditionTrue &&
			status.LatestCreatedRevisionName == status.LatestReadyRevisionName
		if configured := s.FindCondition("ConfigurationsReady"); configured.Status == metav1.ConditionFalse {
			// The rest of the message is the container's log, which the readers of our status may not see.
			message, _, _ := strings.Cut(configured.Message, ": Container failed with: ")
			w.Failure = fmt.Sprintf("%.500s", cmp.Or(message, "its revision failed"))
		}
	}
	w.IsIdle = w.IsComplete && s.Spec.Template.Annotations["autoscaling.knative.dev/initial-scale"] == "0"
	if pinned := s.FindPinnedTraffic(); pinned.Percent > 0 {
		w.Blocker = fmt.Sprintf("The Service pins %d%% of its traffic to revision %s, which a new image would not replace. "+
			"Send all traffic to the latest revision, and the update starts.", pinned.Percent, pinned.RevisionName)
	}
}

func (s knativeService) inspect(ctx context.Context, c Client, w *release.Workload) error {
	pods, err := c.listPods(ctx, s.Namespace, &metav1.LabelSelector{MatchLabels: map[string]string{servingv1.ServiceLabel: s.Name}})
	if err != nil {
		return err
	}
	w.Pods = diagnosePods(pods, w.Image)
	if s.FindCondition("RoutesReady").Reason == "RolloutInProgress" {
		w.Pods.WaitReason = "Knative is moving traffic to the new revision"
	}
	// Knative also calls a revision failed whose pod only waits for a node. While there are pods, they decide.
	if len(filterPods(pods, w.Image)) > 0 {
		w.Failure, w.IsIdle = "", false
		isFromZero := w.Pods.Crash == nil && s.Spec.Template.Annotations["autoscaling.knative.dev/initial-scale"] != "0"
		w.IsComplete = w.IsComplete && (w.Pods.ReadyCount > 0 || isFromZero)
	}
	return nil
}
