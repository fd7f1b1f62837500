// Package digest makes short, stable identifiers out of values.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Of hashes the parts so that no two lists share an encoding. The results are
// stored on users' objects, so the method must never change.
func Of(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}
