//go:build e2e

package install

import (
	"os"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = It("upgrades the previous release without OLM", Label("plain"), func(ctx SpecContext) {
	kubectl := func(r release, file string, args ...string) {
		GinkgoHelper()
		manifests, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		named := regexp.MustCompile(`\S+/builder-manager[:@]\S+`).ReplaceAllLiteral(manifests, []byte(r.image))
		path := filepath.Join(GinkgoT().TempDir(), "manifests.yaml")
		Expect(os.WriteFile(path, named, 0o600)).To(Succeed())
		kit.Run(ctx, kit.Kubectl(), append(args, "-f", path)...)
	}
	DeferCleanup(purge)
	kubectl(previous, previousDir+"/tree/config/install/fission-crds.yaml", "create")
	kubectl(previous, previousDir+"/tree/config/install/install.yaml", "apply", "--server-side")
	Eventually(cluster.Current(ctx, kit.BuilderManager())).Should(And(HaveField("Status.Version", previous.version), beActive()))
	allowPlainHTTPRegistry(ctx)
	app := deployApplication(ctx)
	t := fillTenant(ctx)

	kubectl(current, "config/install/install.yaml", "apply", "--server-side")
	kubectl(current, "config/install/fission-crds.yaml", "replace")
	t.expectUpgraded(ctx)

	By("pushing no image and restarting no workload")
	app.expectUnchanged(ctx)

	By("releasing a patched base")
	app.expectBasePatchReleased(ctx)
})
