//go:build e2e

// Package fission_test runs the operator beside a real Fission, through Fission's own CLI, executor and router.
package fission_test

import (
	"context"
	"os"
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/test/kit"
)

// home holds the suite's Environments, Packages and Functions. Only this namespace can have its builders elsewhere.
const home = metav1.NamespaceDefault

// language is a pair of Fission's images.
type language struct{ runtime, builder string }

var (
	cluster                      *kit.Cluster
	fissionCLI, fissionNamespace string
	binary, python, node, golang language
)

func TestFission(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(5 * time.Minute)
	SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	SetDefaultConsistentlyDuration(10 * time.Second)
	SetDefaultConsistentlyPollingInterval(500 * time.Millisecond)
	RunSpecs(t, "Beside Fission")
}

var _ = BeforeSuite(func(ctx context.Context) {
	readSettings()
	cluster = kit.Connect()
	stock := fissionDeployment(stockManager)
	Expect(cluster.Refresh(ctx, stock)).To(Succeed(), "this suite needs Fission in the namespace that FISSION_NAMESPACE names")
	GinkgoWriter.Println("Fission's image is", stock.Spec.Template.Spec.Containers[0].Image)
	Expect(cluster.Refresh(ctx, signingSecret())).To(Succeed(), "this suite needs Fission's chart value internalAuth.enabled=true")
	Expect(networkPolicies(ctx, fissionNamespace)).NotTo(BeEmpty(), "this suite needs Fission's chart value networkPolicy.enabled=true")

	DeferCleanup(cluster.Scale, stock, *stock.Spec.Replicas)
	cluster.Scale(ctx, stock, 1)
	cluster.InstallBesideFission(ctx, stock)
})

var _ = JustAfterEach(func(ctx context.Context) {
	if !CurrentSpecReport().Failed() {
		return
	}
	for _, args := range [][]string{
		{"get", "buildermanagers,packages.fission.io,packagebuilds,pods", "--all-namespaces", "--output", "wide"},
		{"logs", "--namespace", kit.OperatorNamespace, "--tail", "20", "deployment/" + kit.ManagerDeployment().Name},
		{"logs", "--namespace", fissionNamespace, "--tail", "15", "deployment/executor"},
	} {
		output, err := exec.CommandContext(ctx, setting("KUBECTL"), args...).CombinedOutput()
		GinkgoWriter.Printf("kubectl %v (error: %v)\n%s\n", args, err, output)
	}
})

func setting(name string) string {
	GinkgoHelper()
	value := os.Getenv(name)
	Expect(value).NotTo(BeEmpty(), "%s is not set: run this suite with `make test-fission`", name)
	return value
}

func readSettings() {
	kit.Registry()
	var err error
	fissionCLI, err = exec.LookPath(setting("FISSION_CLI"))
	Expect(err).NotTo(HaveOccurred(), "this suite needs Fission's CLI, on PATH or in FISSION_CLI")
	fissionNamespace = setting("FISSION_NAMESPACE")
	for name, images := range map[string]*language{"BINARY": &binary, "PYTHON": &python, "NODE": &node, "GO": &golang} {
		*images = language{setting(name + "_RUNTIME_IMAGE"), setting(name + "_BUILDER_IMAGE")}
	}
}
