//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/kit"
)

// spawnChildren leaves one child in the command's process group, and one that has left both that and its parent.
const spawnChildren = "sleep 7001 &\n(setsid sleep 7002 &)"

var _ = Describe("A running build", Label("interruption"), Ordered, ContinueOnFailure, func() {
	const succeeded = fissionv1.BuildSucceededReason
	var (
		env, other      *fissionv1.Environment
		greedy, hoarder *fissionv1.Package
	)

	BeforeAll(func(ctx context.Context) {
		env = shellEnvironment(ctx)
		limited := func(name string, resources corev1.ResourceRequirements) *fissionv1.Environment {
			env := kit.Environment(env.Namespace, name, busybox)
			env.Spec.Builder.Container = kit.Raw(corev1.Container{Resources: resources})
			cluster.MustCreate(ctx, env)
			return env
		}
		other = limited("other", corev1.ResourceRequirements{})
		greedy = scripted(limited("little-memory", limitedTo(corev1.ResourceMemory, "64Mi")), "greedy",
			"dd if=/dev/zero of=/dev/null bs=256M count=1")
		hoarder = gated(limited("little-disk", limitedTo(corev1.ResourceEphemeralStorage, "48Mi")), "hoarder",
			"dd if=/dev/zero of=hoard bs=1M count=96")
		cluster.MustCreate(ctx, greedy, hoarder) // the kubelet takes its time to notice the second
	})
	start := func(ctx context.Context, pkg *fissionv1.Package) *corev1.Pod {
		GinkgoHelper()
		cluster.MustCreate(ctx, pkg)
		pod := awaitGate(ctx, pkg)
		Eventually(processesIn(ctx, pod)).Should(ContainElements("sleep 7001", "sleep 7002"))
		return pod
	}
	expectStopped := func(ctx context.Context, pod *corev1.Pod) {
		GinkgoHelper()
		Eventually(processesIn(ctx, pod)).Should(HaveExactElements(ContainSubstring("agent serve")))
		Expect(cluster.Current(ctx, pod)()).To(HaveField("Status.ContainerStatuses", HaveEach(HaveField("RestartCount", BeZero()))))
	}

	It("is killed with all its children at the annotated deadline, and keeps its log", func(ctx context.Context) {
		pkg := gated(env, "endless", spawnChildren+"\nuntil ps -o args | grep -q '^sleep 7002'; do sleep 0.1; done")
		cluster.MustCreate(ctx, kit.Annotated(pkg, v1alpha1.BuildTimeoutAnnotation, "10s"))
		Eventually(cluster.Current(ctx, pkg)).Should(kit.HaveFailed(protocol.DeadlineExceeded, "10s"))
		Expect(pkg.Status.BuildLog).To(ContainSubstring("endless is at the gate\n"))
		expectStopped(ctx, builderPod(ctx, env))
	})

	It("stops when it is cancelled", func(ctx context.Context) {
		pkg := gated(env, "cancelled", spawnChildren)
		pod := start(ctx, pkg)
		cluster.Annotate(ctx, pkg, v1alpha1.CancelAnnotation, "now")
		Eventually(cluster.Current(ctx, pkg)).Should(kit.HaveFailed(v1alpha1.CancelledReason))
		expectStopped(ctx, pod)
	})

	It("stops when its Package is deleted", func(ctx context.Context) {
		pkg := gated(env, "deleted", spawnChildren)
		pod := start(ctx, pkg)
		Expect(cluster.Delete(ctx, pkg)).To(Succeed())
		expectStopped(ctx, pod)
	})

	It("stops when its source changes, and the archive is of the new source", func(ctx context.Context) {
		pkg, newer := gated(env, "superseded", spawnChildren), scriptFiles("echo newer")
		pod := start(ctx, pkg)
		cluster.Edit(ctx, pkg, func() { pkg.Spec.Source = kit.Literal(newer) })
		awaitBuilt(ctx, pkg)
		Expect(deployedFiles(ctx, pkg)).To(Equal(newer))
		expectStopped(ctx, pod)
	})

	It("fails at its memory limit, and quotes it", func(ctx context.Context) {
		Eventually(cluster.Current(ctx, greedy)).Should(kit.HaveFailed(protocol.OutOfMemory, "64Mi"))
		awaitHistory(ctx, greedy, string(protocol.OutOfMemory))
	})

	It("gives another reason when its pod is evicted, and quotes that limit", func(ctx context.Context) {
		Eventually(func() []v1alpha1.PackageBuild { return cluster.Builds(ctx, hoarder) }).
			Should(ContainElement(HaveField("Status.Result", v1alpha1.ResultFailed)))
		Expect(cluster.Delete(ctx, hoarder, client.PropagationPolicy(metav1.DeletePropagationOrphan))).To(Succeed())
		Expect(cluster.Builds(ctx, hoarder)[0].Status).To(And(
			HaveField("Reason", v1alpha1.BuilderEvictedReason), HaveField("Message", ContainSubstring("48Mi"))))
	})

	It("outlives the manager, and its command runs once", func(ctx context.Context) {
		pkg := gated(env, "orphaned", "")
		cluster.MustCreate(ctx, pkg)
		pod := awaitGate(ctx, pkg)

		By("deleting the manager's pod")
		killPod(ctx, cluster.AwaitManager(ctx))
		manager := cluster.AwaitManager(ctx)
		mustBuild(ctx, scripted(other, "between", ""))
		By("crashing the next manager, which thus cannot hand over")
		runBeside(ctx, manager, "crash", "kill", "-ABRT", "1")
		Eventually(cluster.Current(ctx, manager)).
			Should(HaveField("Status.ContainerStatuses", HaveEach(HaveField("RestartCount", Not(BeZero())))))

		openGate(ctx, pod, pkg)
		awaitBuilt(ctx, pkg)
		Expect(timesPrinted(ctx, pod, pkg, "orphaned is at the gate")).To(Equal(1))
		awaitHistory(ctx, pkg, succeeded)
	})

	It("is tried again in a new pod when its own is killed", func(ctx context.Context) {
		pkg := gated(env, "uprooted", "")
		cluster.MustCreate(ctx, pkg)
		first := awaitGate(ctx, pkg)
		killPod(ctx, first)
		second := awaitGate(ctx, pkg)
		Expect(second.UID).NotTo(Equal(first.UID))
		openGate(ctx, second, pkg)
		awaitBuilt(ctx, pkg)
		awaitHistory(ctx, pkg, v1alpha1.BuilderLostReason, succeeded)
	})

	It("ends when its namespace is deleted, and does not hold that up", func(ctx context.Context) {
		pkg := gated(shellEnvironment(ctx), "abandoned", "")
		cluster.MustCreate(ctx, pkg)
		awaitGate(ctx, pkg)
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: pkg.Namespace}}
		Expect(cluster.Delete(ctx, namespace)).To(Succeed())
		awaitGone(ctx, namespace)
	})

	It("finishes when its pod is evicted, as in a drain, long after the usual grace period", func(ctx context.Context) {
		pkg := gated(env, "drained", "")
		cluster.MustCreate(ctx, pkg)
		pod := awaitGate(ctx, pkg)
		Expect(cluster.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{})).To(Succeed())
		Consistently(cluster.Current(ctx, pkg), 35*time.Second).Should(kit.BeBuilding())
		openGate(ctx, pod, pkg)
		awaitHistory(ctx, pkg, succeeded)
		awaitGone(ctx, pod)
	})

	It("does not keep another Environment's build waiting, even ten at a time", func(ctx context.Context) {
		var slow []*fissionv1.Package
		for i := range 10 {
			slow = append(slow, gated(env, fmt.Sprint("slow-", i), ""))
			cluster.MustCreate(ctx, slow[i])
		}
		Eventually(cluster.Current(ctx, slow[9])).Should(Or(kit.WaitFor(v1alpha1.QueuedReason), kit.BeBuilding()))
		mustBuild(ctx, scripted(other, "quick", ""))
		openGates(ctx, env, "$(seq -s ' ' 0 9 | sed 's/[0-9]/slow-&.open/g')", func(g Gomega) {
			for _, pkg := range slow {
				g.Expect(cluster.Current(ctx, pkg)()).To(kit.BeBuilt())
			}
		})
	})
})

// processesIn lists the command lines in a pod's first container, without that of ps itself.
func processesIn(ctx context.Context, pod *corev1.Pod) func() ([]string, error) {
	return func() ([]string, error) {
		output, err := cluster.Exec(ctx, pod, nil, "ps", "-o", "args")
		lines := strings.Split(strings.TrimSpace(output), "\n")[1:]
		return slices.DeleteFunc(lines, func(line string) bool { return strings.HasSuffix(line, "ps -o args") }), err
	}
}
