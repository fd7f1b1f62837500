package protocol

import "fmt"

// Failf makes a Failure, which travels as an error inside the agent.
func Failf(reason Reason, format string, args ...any) *Failure {
	return &Failure{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string { return string(f.Reason) + ": " + f.Message }
