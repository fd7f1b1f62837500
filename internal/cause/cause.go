// Package cause holds the explanation that ends up on a condition.
package cause

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Cause says why something waits, failed or is well. The zero value says nothing.
type Cause struct {
	Reason  string
	Message string
}

const longestMessage = 2048

// New formats a message, and bounds it since it may quote users and peers.
func New[R ~string](reason R, format string, args ...any) Cause {
	message := fmt.Sprintf(format, args...)
	if len(message) > longestMessage {
		message = message[:longestMessage] + "..."
	}
	return Cause{Reason: string(reason), Message: strings.ToValidUTF8(message, "?")}
}

// IsZero reports whether there is no cause.
func (c Cause) IsZero() bool { return c.Reason == "" }

// Condition states the cause as a condition.
func (c Cause) Condition(conditionType string, status metav1.ConditionStatus) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: status, Reason: c.Reason, Message: c.Message}
}

// FalseOrAbsent is a condition that exists only while there is a cause.
func (c Cause) FalseOrAbsent(conditionType string) *metav1.Condition {
	if c.IsZero() {
		return nil
	}
	return new(c.Condition(conditionType, metav1.ConditionFalse))
}

// Status is True or False.
func Status(isTrue bool) metav1.ConditionStatus {
	if isTrue {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}

// SetCondition sets a condition, or removes it when it is nil, and reports whether anything changed.
func SetCondition(conditions *[]metav1.Condition, conditionType string, condition *metav1.Condition, generation int64, now time.Time) bool {
	if condition == nil {
		return meta.RemoveStatusCondition(conditions, conditionType)
	}
	condition.ObservedGeneration, condition.LastTransitionTime = generation, metav1.NewTime(now)
	return meta.SetStatusCondition(conditions, *condition)
}
