package publish

import (
	"context"
	"errors"
	"time"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/oci/login"
)

const (
	initialRetryDelay = 500 * time.Millisecond
	maxRetryDelay     = time.Minute
)

// GetRetryDelay returns the delay after failureCount consecutive failures, of which err is the last.
// It doubles from 500 ms up to a minute, and never ends before the time that the registry's Retry-After named.
func GetRetryDelay(failureCount int, err error) time.Duration {
	const maxDoublings = 10
	delay := min(initialRetryDelay<<min(max(failureCount-1, 0), maxDoublings), maxRetryDelay)
	return max(delay, time.Until(GetRetryTime(err)))
}

// GetRetryTime returns the time that a registry's Retry-After named, or the zero time. err may be a cause.Error.
func GetRetryTime(err error) time.Time {
	if failure, ok := errors.AsType[*cause.Error](err); ok {
		return failure.RetryAt
	}
	return oci.GetRetryTime(err)
}

// IsPermanent reports whether a retry with the same input and credentials would fail with err again.
func IsPermanent(err error) bool {
	if failure, ok := errors.AsType[*cause.Error](err); ok {
		return !failure.Transient
	}
	return !errors.Is(err, errProvenanceMissing) && (oci.IsFinal(err) || errors.Is(err, login.ErrNotUsable))
}

// Retry calls Publish until it succeeds, fails permanently, or the next attempt would start more than retryWindow after the first.
// It calls onFirstRetry with a cause for the status, only once because each change of that is a write.
// It returns the last attempt's error. The setting uploadTimeout bounds all attempts together.
func (d Destination) Retry(ctx context.Context, retryWindow time.Duration, onFirstRetry func(cause.Cause), push PushFunc) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, d.Logins.Config.UploadTimeout)
	defer cancel()
	deadline := time.Now().Add(retryWindow)
	for failureCount := 1; ; failureCount++ {
		result, err := d.Publish(ctx, push)
		if err == nil {
			return result, nil
		}
		delay := GetRetryDelay(failureCount, err)
		if IsPermanent(err) || delay > time.Until(deadline) {
			return Result{}, err
		}
		if failureCount == 1 {
			onFirstRetry(cause.New(v1alpha1.PushFailedReason, "The build has finished, and its push is being retried: %v", err))
		}
		select {
		case <-ctx.Done():
			return Result{}, err
		case <-time.After(delay):
		}
	}
}
