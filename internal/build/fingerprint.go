package build

import (
	"maps"
	"slices"
)

// Part names one thing that an output depends on, in words that suit a message.
type Part string

// The parts of a Builder.
const (
	ImagePart     Part = "image"
	VariablesPart Part = "variables"
)

// Fingerprint gives each known part's value, in all its spellings.
type Fingerprint map[Part][]string

// ChangedFrom lists the parts that differ, in order. A part that either side does not know has not changed.
func (f Fingerprint) ChangedFrom(old Fingerprint) []Part {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(part Part) bool {
		return old[part] == nil || slices.ContainsFunc(f[part], func(value string) bool { return slices.Contains(old[part], value) })
	})
}
