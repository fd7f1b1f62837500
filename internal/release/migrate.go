package release

import "time"

// Migrate converts a Rollout that 0.2.0 stored, which knew only the images From and To.
// It returns the failure that the Rollout records, if any. A Rollout that has nothing to carry over becomes the zero value.
func (r *Rollout) Migrate(now time.Time) *Failure {
	if r.From != "" {
		r.markStable(r.From)
	}
	r.ProgressedAt = newTime(now)
	switch r.Phase {
	case Rolling, Unproven:
		r.Seen = r.Seen || r.Phase == Unproven
	case "Starting":
		r.Phase, r.Seen = Rolling, true
	case Failing:
		r.startFailing(r.To, r.Why)
	case Stable:
		r.Seen, r.Deadline, r.ReadySince = true, nil, newTime(now)
		r.markStable(r.To)
	case Refused:
		r.Seen, r.AdmissionError, r.Why = false, r.Why, ""
	case RollingBack, RolledBack:
		r.Seen, r.Deadline = r.Phase == RolledBack, nil
		return &Failure{Image: r.To, Baseline: r.From, Message: r.Why}
	case Reverted:
		r.Seen = true
	default:
		*r = Rollout{}
	}
	return nil
}
