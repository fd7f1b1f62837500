//go:build e2e

// Package scorecard runs operator-sdk's scorecard on both bundles, against an operator installed from install.yaml.
package scorecard

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	scorecard "github.com/operator-framework/api/pkg/apis/scorecard/v1alpha3"
	"sigs.k8s.io/yaml"

	"github.com/buildermgr/builder-manager/internal/version"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

func TestScorecard(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(5 * time.Minute)
	SetDefaultEventuallyPollingInterval(time.Second)
	t.Chdir("../..")
	RunSpecs(t, "scorecard")
}

var _ = Describe("scorecard", Ordered, func() {
	var (
		cluster            *kit.Cluster
		checkout           kit.Checkout
		namespace, busybox string
	)

	// score returns the results by test.
	score := func(ctx context.Context, bundle string, flags ...string) map[string]scorecard.TestResult {
		GinkgoHelper()
		command := exec.CommandContext(ctx, "bin/operator-sdk", append([]string{
			"scorecard", checkout.Path(bundle), "--namespace", namespace, "--service-account", "scorecard", "--wait-time", "6m",
			"--untar-image", busybox, "--storage-image", busybox, "--test-output", GinkgoT().TempDir(), "--output", "json",
		}, flags...)...)
		command.Stderr = GinkgoWriter
		output, exit := command.Output()
		var list scorecard.TestList
		Expect(json.Unmarshal(output, &list)).To(Succeed(), "%v: %s", exit, output)
		results := map[string]scorecard.TestResult{}
		for _, test := range list.Items {
			Expect(test.Status.Results).To(HaveLen(1))
			result := test.Status.Results[0]
			GinkgoWriter.Printf("%-32s %s %v\n", test.Spec.Labels["test"], result.State, result.Errors)
			results[test.Spec.Labels["test"]] = result
		}
		return results
	}

	BeforeAll(func(ctx SpecContext) {
		cluster, checkout = kit.Connect(), kit.NewCheckout(".")
		var err error
		busybox, err = fixtures.Push(ctx, kit.Registry(), fixtures.Busybox)
		Expect(err).NotTo(HaveOccurred())
		// With no release on record, the checkout's version is generated with our images even if it has been cut.
		Expect(os.WriteFile(checkout.Path("config/manifests/releases.yaml"), []byte("[]"), 0o600)).To(Succeed())
		image := checkout.PushImage(ctx, "operator", ":v"+version.Version)
		checkout.PushImage(ctx, "scorecard", "-scorecard:v"+version.Version)
		checkout.Release(ctx, "bundle", "--own-copy", "--image", image)
		checkout.Release(ctx, "installer", "--own-copy", "--image", image)

		// This fails where Fission or the operator is installed, and so keeps the cleanup away from them.
		crds := checkout.Path("config/install/fission-crds.yaml")
		kit.Run(ctx, "kubectl", "create", "-f", crds)
		DeferCleanup(func(ctx context.Context) { kit.Run(ctx, "kubectl", "delete", "-f", crds) })
		kit.AwaitEstablished(ctx, "environments.fission.io", "packages.fission.io")
		namespace = cluster.NewNamespace(ctx, nil)
		kit.Run(ctx, "kubectl", "apply", "--namespace", namespace, "-f", "config/scorecard/rbac.yaml")
	})

	It("fails the build test while no operator runs", func(ctx SpecContext) {
		data, err := os.ReadFile(checkout.Path("bundle/tests/scorecard/config.yaml"))
		Expect(err).NotTo(HaveOccurred())
		var config scorecard.Configuration
		Expect(yaml.Unmarshal(data, &config)).To(Succeed())
		for i, test := range config.Stages[0].Tests {
			config.Stages[0].Tests[i].Entrypoint = append([]string{test.Entrypoint[0], "--timeout=15s"}, test.Entrypoint[1:]...)
		}
		data, err = yaml.Marshal(config)
		Expect(err).NotTo(HaveOccurred())
		impatient := filepath.Join(GinkgoT().TempDir(), "config.yaml")
		Expect(os.WriteFile(impatient, data, 0o600)).To(Succeed())
		Expect(score(ctx, "bundle", "--config", impatient, "--selector", "test=build-test")).To(ConsistOf(And(
			HaveField("State", scorecard.FailState), HaveField("Errors", ConsistOf(ContainSubstring("did not end"))))))
	})

	Context("with the operator of install.yaml", func() {
		BeforeAll(func(ctx SpecContext) {
			manifests := checkout.Path("config/install/install.yaml")
			kit.Run(ctx, "kubectl", "apply", "--server-side", "-f", manifests)
			DeferCleanup(func(ctx context.Context) { kit.Run(ctx, "kubectl", "delete", "-f", manifests) })
			cluster.AwaitManager(ctx)
		})

		DescribeTable("passes the six standard tests and a build", func(ctx SpecContext, bundle string) {
			results := score(ctx, bundle)
			for _, name := range []string{
				"basic-check-spec", "olm-bundle-validation", "olm-crds-have-validation", "olm-crds-have-resources",
				"olm-spec-descriptors", "olm-status-descriptors", "build",
			} {
				Expect(results[name+"-test"]).To(HaveField("State", scorecard.PassState), name)
			}
		},
			Entry("builder-manager", "bundle"),
			Entry("builder-manager-fission", "config/fission-bundle"),
		)
	})
})
