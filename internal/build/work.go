// Package build has the words that every stage of a build shares, whatever kind of object asked for it.
//
// The stages are its folders: schedule gives a build its pod, run carries it out, and deliver stores the archive.
// plan and history are for Packages alone.
package build

import "k8s.io/apimachinery/pkg/types"

// Owner is the object that a build is for. It has at most one build at a time.
type Owner struct {
	Kind string
	types.NamespacedName
}

// Work is an Owner's build. The UID keeps it apart from that of an earlier object of the same name.
type Work struct {
	Owner
	UID types.UID
}

// Priority says who waits for a build.
type Priority int

// The priorities, highest first. Every build but a user's runs in the background.
const (
	// ForUser is a build that somebody asked for.
	ForUser Priority = iota
	// ForRepair replaces an archive that was lost or restored.
	ForRepair
	// ForUpdate follows a changed builder.
	ForUpdate
)
