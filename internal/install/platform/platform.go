// Package platform holds what the BuilderManager reconciler has found out about the cluster, for the other reconcilers.
package platform

import (
	"slices"
	"sync/atomic"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// State is the cluster at one moment. The zero State, before the first look, is not Active.
type State struct {
	// Inspected is false on a replica that does not lead.
	Inspected bool
	// Active is false while the operator stands by.
	Active bool
	// StockRunning says that Fission's own builder manager has the cluster.
	StockRunning           bool
	WriteEnvironmentStatus bool
	AutoUpdate             bool

	// Storage takes new archives. It is nil when there is no storage at all.
	Storage *storage.Client
	// StorageObstacle says why Storage cannot be used now.
	StorageObstacle cause.Cause
	// Builtin and Fission may hold archives even when the other one takes new ones.
	Builtin, Fission *storage.Client
	// PrunedExcept, unless nil, lists the only namespaces whose archives Storage keeps.
	PrunedExcept []string
	// SigningSecret is the name of the Secret with Fission's keys, if Fission is installed.
	SigningSecret string

	// Functions does not depend on Active: standing by for Fission stops only the work on Fission's kinds.
	Functions Functions
}

// Functions is what bears on Knative functions.
type Functions struct {
	// Served, Serving and KEDA say which kinds exist: the Function, Knative's Service, and the HTTPScaledObject.
	Served, Serving, KEDA bool
	Spec                  v1alpha1.FunctionsSpec
	AutoUpdate            bool
	// StandBy says why they are left to another operator, and Problem why their default cannot be read.
	StandBy, Problem cause.Cause
}

// IsActive reports whether Knative functions are this operator's to keep.
func (f Functions) IsActive() bool { return f.Served && f.StandBy.IsZero() }

// ObstacleFor says why a namespace cannot store archives now, or is zero.
func (s State) ObstacleFor(namespace string) cause.Cause {
	switch {
	case s.Storage == nil || !s.StorageObstacle.IsZero():
		return cause.New(v1alpha1.StorageNotReadyReason, "Waiting for storage; see BuilderManager %q. %s",
			v1alpha1.BuilderManagerName, s.StorageObstacle.Message)
	case s.PrunedExcept != nil && !slices.Contains(s.PrunedExcept, namespace):
		return cause.New(v1alpha1.NamespaceNotListedReason,
			"Fission does not list namespace %q, so its pruner would delete the archives. Add the namespace to "+
				"additionalFissionNamespaces in Fission's chart, or set the BuilderManager's spec.storage.mode to Builtin.", namespace)
	}
	return cause.Cause{}
}

// RoleDiffers reports whether the operator has begun to work or to stand by.
func (s State) RoleDiffers(old State) bool {
	return s.Active != old.Active || s.StockRunning != old.StockRunning
}

// StorageDiffers reports whether a storage service has come, gone, failed or recovered.
func (s State) StorageDiffers(old State) bool {
	return s.StorageObstacle.Reason != old.StorageObstacle.Reason || !slices.Equal(s.Stores(), old.Stores())
}

// Stores lists each storage service that may hold archives, once.
func (s State) Stores() (stores []*storage.Client) {
	for _, store := range []*storage.Client{s.Storage, s.Builtin, s.Fission} {
		if store != nil && !slices.Contains(stores, store) {
			stores = append(stores, store)
		}
	}
	return stores
}

// Locate finds the storage service that a URL points into. It gives nil for any other URL.
func (s State) Locate(url string) (client *storage.Client, id string) {
	for _, client := range s.Stores() {
		if id, ok := client.ID(url); ok {
			return client, id
		}
	}
	return nil, ""
}

// Platform holds the latest State.
type Platform struct {
	state atomic.Pointer[State]
}

// State is the latest State.
func (p *Platform) State() State {
	if state := p.state.Load(); state != nil {
		return *state
	}
	return State{}
}

// Set replaces the State, and returns the one before.
func (p *Platform) Set(state State) State {
	if old := p.state.Swap(&state); old != nil {
		return *old
	}
	return State{}
}
