package server_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/server"
)

var _ = Describe("a held build", func() {
	var p *pod
	var id string
	BeforeEach(func() {
		p = startPod(server.Options{})
		held := request("./build.sh")
		held.Hold = true
		id = p.start(held, script(`echo ran >> "$SCRATCH/runs"`))
		for range 2 { // the second time, for a new leader
			Expect(p.Status(ctx, id, 2*patience)).To(And(HaveField("Held", true), HaveField("ContentDigest", Not(BeEmpty()))))
		}
		Expect(p.read("runs")).To(BeEmpty())
	})

	It("runs once, however often it is resumed", func() {
		Expect(p.Resume(ctx, id)).To(Succeed())
		Expect(p.Resume(ctx, id)).To(Succeed())
		Expect(p.await(id)).To(haveArtifact())
		Expect(p.read("runs")).To(Equal("ran\n"))
	})

	It("never runs if it is released, and leaves no file", func() {
		Expect(p.Release(ctx, id)).To(Succeed())
		Expect(p.leftovers()).To(BeEmpty())
		Expect(p.read("runs")).To(BeEmpty())
	})
})
