package cause

import "time"

// Error carries a Cause up to the place that shows it.
type Error struct {
	Cause
	// Transient marks a fault of the platform, which is retried.
	Transient bool
	// RetryAt is when a server that limits requests may be asked again.
	RetryAt time.Time
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error that is not transient.
func Errorf[R ~string](reason R, format string, args ...any) *Error {
	return &Error{Cause: New(reason, format, args...)}
}

// Transient is a fault of the platform.
func Transient[R ~string](reason R, format string, args ...any) *Error {
	return &Error{Cause: New(reason, format, args...), Transient: true}
}
