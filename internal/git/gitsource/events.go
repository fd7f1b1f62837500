package gitsource

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
)

const eventsKept = 20

var builderReasons = []string{v1alpha1.BuilderChangedReason, v1alpha1.OutdatedOnPurposeReason, v1alpha1.UpdatesHaltedReason}

// events are read off the difference between two statuses, so that a write that is tried again adds none twice.
func (o *Observation) events(before, after *v1alpha1.GitSourceStatus) (events []v1alpha1.GitSourceEvent) {
	add := func(why cause.Cause, warning bool) {
		event := v1alpha1.GitSourceEvent{
			Time: *inSeconds(o.Now), Type: corev1.EventTypeNormal, Reason: why.Reason, Message: fmt.Sprintf("%.250s", why.Message),
		}
		if warning {
			event.Type = corev1.EventTypeWarning
		}
		if !why.IsZero() {
			events = append(events, event)
		}
	}
	news := sourceNews(before, after)
	add(news, false)
	add(o.Repair, false)
	for _, conditionType := range []string{v1alpha1.SourceReadyCondition, v1alpha1.BuiltCondition, v1alpha1.UpToDateCondition} {
		was, now := conditionOf(before, conditionType), conditionOf(after, conditionType)
		failed, changed := now.Status == metav1.ConditionFalse, was.Reason != now.Reason
		switch conditionType {
		case v1alpha1.SourceReadyCondition:
			recovered := now.Status == metav1.ConditionTrue && was.Status == metav1.ConditionFalse && news.IsZero()
			changed = changed && (failed || recovered || now.Reason == v1alpha1.SuspendedReason)
		case v1alpha1.BuiltCondition:
			changed = now.Status != metav1.ConditionUnknown && (changed || before.Archive.URL != after.Archive.URL)
		default:
			changed = changed && slices.Contains(builderReasons, now.Reason)
			failed = now.Reason == v1alpha1.UpdatesHaltedReason
		}
		if changed {
			add(cause.Cause{Reason: now.Reason, Message: now.Message}, failed)
		}
	}
	return events
}

func conditionOf(status *v1alpha1.GitSourceStatus, conditionType string) metav1.Condition {
	if found := meta.FindStatusCondition(status.Conditions, conditionType); found != nil {
		return *found
	}
	return metav1.Condition{}
}

func sourceNews(before, after *v1alpha1.GitSourceStatus) cause.Cause {
	switch {
	case before.Source.Content != after.Source.Content:
		return cause.New(v1alpha1.SourceChangedReason, "Packed %s.", after.Revision)
	case before.Source.URL != after.Source.URL:
		return cause.New(v1alpha1.RepairedReason, "Storage had lost the source archive, so %s was packed again.", after.Revision)
	case before.Commit != after.Commit:
		return cause.New(v1alpha1.NothingNewReason, "%s changes no file of this source.", after.Revision)
	}
	return cause.Cause{}
}
