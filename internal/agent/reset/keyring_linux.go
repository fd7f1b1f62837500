package reset

import (
	"encoding/binary"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

// listSessionKeys names the keys of the session keyring, which builds inherit from the agent.
func listSessionKeys() []string {
	const serialSize, maxKeyCount = 4, 1024
	serials := make([]byte, serialSize*maxKeyCount)
	size, err := unix.KeyctlBuffer(unix.KEYCTL_READ, unix.KEY_SPEC_SESSION_KEYRING, serials, 0)
	if err != nil {
		return nil
	}
	var keys []string
	for serial := range slices.Chunk(serials[:min(size, len(serials))], serialSize) {
		keys = append(keys, fmt.Sprint("kernel key ", binary.NativeEndian.Uint32(serial)))
	}
	return keys
}
