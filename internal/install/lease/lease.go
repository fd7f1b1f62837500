// Package lease reads the Lease by which the managers elect their leader.
package lease

import (
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
)

// Name is the Lease's, in the operator's namespace.
const Name = "builder-manager"

// Holder is the identity of the leader, or empty if the lease was released or has run out.
func Holder(lease *coordinationv1.Lease, now time.Time) string {
	spec := &lease.Spec
	if spec.HolderIdentity == nil || spec.RenewTime == nil || spec.LeaseDurationSeconds == nil ||
		now.Sub(spec.RenewTime.Time) > time.Duration(*spec.LeaseDurationSeconds)*time.Second {
		return ""
	}
	return *spec.HolderIdentity
}
