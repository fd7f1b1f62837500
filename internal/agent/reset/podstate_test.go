package reset

import (
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// The e2e suite creates each kind of object in a real pod.
var _ = Describe("podState", func() {
	var root fstest.MapFS
	var baseline podState
	BeforeEach(func() {
		root = fstest.MapFS{"dev/shm/sidecar": {}, "proc/sysvipc/shm": {Data: []byte("key shmid nattch\n 77 0 1\n")}}
		baseline = readPodState(root)
	})

	It("accepts objects that existed before the first build", func() {
		root["proc/sysvipc/shm"].Data = []byte("key shmid nattch\n 77 0 2\n")
		Expect(baseline.checkUnchanged(readPodState(root))).To(Succeed())
	})

	It("detects a change that preserves the number of objects", func() {
		delete(root, "dev/shm/sidecar")
		Expect(baseline.checkUnchanged(readPodState(root))).To(MatchError("/dev/shm/sidecar was removed"))
		root["dev/shm/build"] = &fstest.MapFile{}
		Expect(baseline.checkUnchanged(readPodState(root))).To(MatchError("/dev/shm/build was left in the pod"))
	})
})
