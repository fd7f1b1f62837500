package build

import (
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// Trials is how many automatic rebuilds try something new before the rest wait for one to succeed.
// Those that start together do not see each other, so a few more may get through.
const Trials = 3

// TrialResult is how an Owner has fared with it.
type TrialResult string

// The results.
const (
	TrialRunning TrialResult = "running"
	TrialFailed  TrialResult = "failed"
	TrialPassed  TrialResult = "passed"
)

// TrialObstacle says why another automatic rebuild for a new builder, or the like, must not start.
// count gives the number of other Owners of the kind with that result.
func TrialObstacle(what, kind string, count func(TrialResult) int) cause.Cause {
	switch failed := count(TrialFailed); {
	case count(TrialPassed) > 0:
	case failed >= Trials:
		return cause.New(v1alpha1.UpdatesHaltedReason,
			"Automatic rebuilds have stopped, because the first ones with the new %s all failed. "+
				"Mend the cause, and rebuild one %s with %s: they go on once one succeeds.", what, kind, v1alpha1.RebuildAnnotation)
	case failed+count(TrialRunning) >= Trials:
		return cause.New(v1alpha1.QueuedReason, "Waiting for the first rebuilds with the new %s.", what)
	}
	return cause.Cause{}
}
