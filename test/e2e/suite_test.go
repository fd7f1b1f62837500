//go:build e2e

// Package e2e_test drives the deployed operator on real pods. `make test-e2e` runs it.
package e2e_test

import (
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

var (
	cluster *kit.Cluster
	// busybox is the reference of an image with a shell.
	busybox string
)

const suiteDescription = "End to end"

func TestE2E(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(4 * time.Minute)
	SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	SetDefaultConsistentlyDuration(2 * time.Second)
	SetDefaultConsistentlyPollingInterval(250 * time.Millisecond)
	RunSpecs(t, suiteDescription)
}

var _ = BeforeSuite(func(ctx context.Context) {
	cluster = kit.Connect()
	busybox = pushFixture(ctx, fixtures.Busybox)
	awaitOperator(ctx)
})

// This runs before any cleanup, so the spec's namespaces still exist.
var _ = JustAfterEach(func(ctx context.Context) {
	if CurrentSpecReport().Failed() {
		describeCluster(ctx, CurrentSpecReport().StartTime)
	}
})

func pushFixture(ctx context.Context, name string) string {
	GinkgoHelper()
	image, err := fixtures.Push(ctx, kit.Registry(), name)
	Expect(err).NotTo(HaveOccurred())
	return image
}

// awaitOperator waits for a leader and for healthy storage.
func awaitOperator(ctx context.Context) {
	GinkgoHelper()
	cluster.AwaitManager(ctx)
	Eventually(cluster.Current(ctx, kit.BuilderManager())).
		Should(kit.HaveCondition(v1alpha1.StorageReadyCondition, metav1.ConditionTrue, v1alpha1.StorageHealthyReason))
}

// describeCluster prints the manager's log and the objects of each test namespace.
func describeCluster(ctx context.Context, since time.Time) {
	show := func(args ...string) {
		output, err := exec.CommandContext(ctx, kit.Kubectl(), args...).CombinedOutput()
		GinkgoWriter.Printf("--- kubectl %s\n%s\n", strings.Join(args, " "), output)
		if err != nil {
			GinkgoWriter.Println(err)
		}
	}
	show("logs", "-n", kit.OperatorNamespace, "deployment/"+kit.ManagerDeployment().Name,
		"--tail=60", "--since-time", since.Format(time.RFC3339))
	show("get", "-n", kit.OperatorNamespace, "buildermanagers,pods,persistentvolumeclaims")
	namespaces := &corev1.NamespaceList{}
	Expect(cluster.List(ctx, namespaces)).To(Succeed())
	for _, namespace := range namespaces.Items {
		if namespace.GenerateName == "test-" && namespace.DeletionTimestamp == nil {
			show("get", "-n", namespace.Name, "-o", "wide",
				"environments.fission.io,packages.fission.io,functions.functions.dev,packagebuilds,deployments,services,pods")
			show("events", "-n", namespace.Name, "--types=Warning")
		}
	}
}
