package reset

import (
	"fmt"
	"runtime"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"
)

var _ = It("listSessionKeys names a key that was added to the session keyring", func() {
	// The new keyring belongs to this thread, which ends with the spec.
	runtime.LockOSThread()
	_, err := unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)
	if err != nil {
		Skip("keyctl is unavailable, as under the default seccomp profile: " + err.Error())
	}
	Expect(listSessionKeys()).To(BeEmpty())
	serial, err := unix.AddKey("user", "token", []byte("value"), unix.KEY_SPEC_SESSION_KEYRING)
	Expect(err).NotTo(HaveOccurred())
	Expect(listSessionKeys()).To(ConsistOf(fmt.Sprint("kernel key ", serial)))
})
