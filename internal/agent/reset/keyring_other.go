//go:build !linux

package reset

// listSessionKeys returns nothing: only Linux has kernel keyrings.
func listSessionKeys() []string { return nil }
