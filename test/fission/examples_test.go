//go:build e2e

package fission_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The WebAssembly example", Label("examples"), func() {
	It("is built through the plugin, and answers through Fission's router", func(ctx context.Context) {
		root, err := filepath.Abs("../..")
		Expect(err).NotTo(HaveOccurred())
		a := newApp()
		reader := kit.Manual{Root: root, Dir: a.dir, Env: []string{
			"PATH=" + root + "/bin:" + os.Getenv("PATH"), "FISSION_DEFAULT_NAMESPACE=" + home,
		}}
		handBack(ctx)
		doctor, err := exec.CommandContext(ctx, root+"/bin/kubectl-buildermgr", "doctor", "--namespace", home).Output()
		Expect(err).To(MatchError("exit status 1"))
		Expect(string(doctor)).To(MatchRegexp(`problem +Fission: StockManagerRunning.*kubectl scale`))
		takeOver(ctx)

		var images []string
		for placeholder, fixture := range map[string]string{"registry.example.com/you/wasm-runtime": fixtures.Wasm,
			"docker.io/library/golang:1.27-alpine": "go"} {
			image, err := fixtures.Push(ctx, kit.Registry(), fixture)
			Expect(err).NotTo(HaveOccurred())
			images = append(images, placeholder, image)
		}
		manifest := strings.NewReplacer(append(images, "name: wasm",
			"name: "+a.name)...).Replace(kit.FilesUnder(root + "/examples/wasm")["environment.yaml"])
		Expect(os.WriteFile(a.dir+"/environment.yaml", []byte(manifest), 0o600)).To(Succeed())
		reader.Replace = []string{
			"examples/python/environment.yaml", "environment.yaml -n " + home,
			"examples/python/src --env python", root + "/examples/wasm/src --env " + a.name + " --name " + a.name + " -n " + home,
			"download python", "download " + a.name + " -n " + home,
			"fission ", fissionCLI + " ", " wasm", " " + a.name, "/wasm", "/" + a.name,
		}
		Expect(reader.Follow(ctx, "examples/README.md", "kubectl buildermgr build")).To(ContainSubstring("Wrote " + a.name + ".zip"))
		reader.Follow(ctx, "examples/README.md", "fission function create")
		awaitAnswer(ctx, function(a.name), "Hello, world, from wasip1/wasm")
	})
})

var _ = Describe("The manual's commands", Label("examples"), func() {
	It("hand back, and hand over", func(ctx context.Context) {
		reader := kit.Manual{Root: "../..", Replace: []string{"my-fission", fissionNamespace, "-n fission", "-n " + fissionNamespace}}
		reader.Follow(ctx, "docs/fission.md", "--replicas 1")
		Eventually(cluster.Current(ctx, kit.BuilderManager())).
			Should(kit.HaveCondition(v1alpha1.ActiveCondition, "False", v1alpha1.StockManagerRunningReason))
		cluster.AwaitRollout(ctx, fissionDeployment(stockManager))
		reader.Follow(ctx, "docs/fission.md", "fissionNamespace")
		Expect(reader.Follow(ctx, "docs/fission.md", "HandoverSafe")).To(ContainSubstring("condition met"))
		Expect(reader.Follow(ctx, "docs/fission.md", "--replicas 0")).To(ContainSubstring("condition met"))
	})
})
