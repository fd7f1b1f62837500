package controllers

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/release"
)

func hasCrash(rejection v1alpha1.Rejection) bool { return rejection.Crash != nil }

// recordRejectionEvents emits a warning for each release that has just failed or been undone.
func recordRejectionEvents(recorder events.EventRecorder, owner client.Object, rejections []v1alpha1.Rejection) {
	for _, rejection := range rejections {
		reason := functionsv1.RolledBackReason
		if rejection.Manual {
			reason = v1alpha1.ManualRollbackReason
		}
		message := fmt.Sprintf("%s: %s is not rolled out again, because %s.", rejection.Workload, rejection.Image, rejection.Message)
		recorder.Eventf(owner, nil, corev1.EventTypeWarning, reason, "Release", "%.900s %s", message, release.RetryAdvice)
	}
}

// saveRejections makes the owner's RejectionsAnnotation equal backup.
func saveRejections(ctx context.Context, writer client.Writer, owner client.Object, backup string) error {
	annotations := owner.GetAnnotations()
	if annotations[v1alpha1.RejectionsAnnotation] == backup {
		return nil
	}
	before := owner.DeepCopyObject().(client.Object)
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[v1alpha1.RejectionsAnnotation] = backup
	if backup == "" {
		delete(annotations, v1alpha1.RejectionsAnnotation)
	}
	owner.SetAnnotations(annotations)
	return writer.Patch(ctx, owner, client.MergeFrom(before))
}
