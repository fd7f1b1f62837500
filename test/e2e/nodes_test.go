//go:build e2e && nodes

package e2e_test

import (
	"context"
	"fmt"
	"os/exec"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

// `make test-nodes` runs these.
var _ = Describe("On two nodes", Label("nodes"), func() {
	var nodes []string

	BeforeEach(func(ctx context.Context) {
		list := &corev1.NodeList{}
		Expect(cluster.List(ctx, list)).To(Succeed())
		nodes = nil
		for _, node := range list.Items {
			if !node.Spec.Unschedulable && !slices.ContainsFunc(node.Spec.Taints, repels) {
				nodes = append(nodes, node.Name)
			}
		}
		Expect(nodes).To(HaveLen(2), "these specs need two nodes that take pods, as the sandbox has with SANDBOX_NODES=2")
	})
	otherThan := func(node string) string { return nodes[1-slices.Index(nodes, node)] }

	It("pods reach each other, directly and through a Service", func(ctx context.Context) {
		namespace := cluster.NewNamespace(ctx, nil)
		pods, urls := map[string]*corev1.Pod{}, map[string]string{}
		for i, node := range nodes {
			name := fmt.Sprint("web-", i)
			urls[node] = cluster.ServePod(ctx, objectIn(namespace, name), 8080, corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{
				Name: "web", Image: busybox,
				Command: []string{"sh", "-c", "cd /tmp; echo " + node + " | tee index.html; exec httpd -f -p 8080"},
			}}})
			pods[node] = cluster.ReadyPod(ctx, namespace, map[string]string{"app": name})
			DeferCleanup(killPod, pods[node]) // a drain refuses a node with a pod that has no controller
		}
		for node, pod := range pods {
			other := otherThan(node)
			for _, url := range []string{"http://" + pods[other].Status.PodIP + ":8080", urls[other]} {
				Eventually(func() (string, error) { return cluster.Exec(ctx, pod, nil, "wget", "-qO-", url) }).
					Should(Equal(other+"\n"), "%s from %s", url, node)
			}
			Expect(cluster.Logs(ctx, pod, "")).To(Equal(node + "\n"))
		}
	})

	It("a pool spreads its builds over both", func(ctx context.Context) {
		env := kit.Environment(cluster.NewNamespace(ctx, nil), "shell", busybox)
		cluster.MustCreate(ctx, kit.Annotated(env, v1alpha1.MaxBuildersAnnotation, "4"))
		var packages []*fissionv1.Package
		for i := range 4 {
			packages = append(packages, gated(env, fmt.Sprint("build-", i), ""))
			cluster.MustCreate(ctx, packages[i])
		}
		var builders []*corev1.Pod
		buildsOn := map[string]int{}
		for i, pkg := range packages {
			builders = append(builders, awaitGate(ctx, pkg))
			buildsOn[builders[i].Spec.NodeName]++
		}
		AddReportEntry("builds on each node", buildsOn)
		Expect(buildsOn).To(HaveLen(2))
		for i, pkg := range packages {
			openGate(ctx, builders[i], pkg)
		}
		awaitBuilt(ctx, packages...)
	})

	It("a drain waits for a running build, even as it moves the manager, and later builds use the other node", func(ctx context.Context) {
		drained := cluster.AwaitManager(ctx).Spec.NodeName
		other := otherThan(drained)
		DeferCleanup(func(ctx context.Context) { runKubectl(ctx, "uncordon", drained, other) })

		By("starting a build on the manager's node")
		runKubectl(ctx, "cordon", other)
		env := shellEnvironment(ctx)
		running := gated(env, "running", "hostname")
		cluster.MustCreate(ctx, running)
		pod := awaitGate(ctx, running)
		Expect(pod.Spec.NodeName).To(Equal(drained))
		runKubectl(ctx, "uncordon", other)

		By("draining that node")
		drain, err := gexec.Start(exec.CommandContext(ctx, kit.Kubectl(), "drain", drained, "--ignore-daemonsets", "--delete-emptydir-data"),
			GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		Eventually(cluster.Current(ctx, pod)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		Eventually(func() string { return cluster.AwaitManager(ctx).Spec.NodeName }).Should(Equal(other))

		By("building on the other node while the drain waits")
		later := gated(env, "later", "")
		cluster.MustCreate(ctx, later)
		replacement := awaitGate(ctx, later)
		Expect(replacement.Spec.NodeName).To(Equal(other))
		openGate(ctx, replacement, later)
		awaitBuilt(ctx, later)
		Expect(drain).NotTo(gexec.Exit())
		Expect(cluster.Current(ctx, running)()).To(kit.BeBuilding())

		By("letting the first build end")
		Expect(timesPrinted(ctx, pod, running, "running is at the gate")).To(Equal(1))
		// The pod may end before the command that opens its gate has answered.
		_, _ = cluster.Exec(ctx, pod, nil, "touch", "/tmp/running.open")
		awaitBuilt(ctx, running)
		Expect(running.Status.BuildLog).To(Equal(pod.Name + "\nrunning is at the gate\n"))
		awaitHistory(ctx, running, fissionv1.BuildSucceededReason)
		Expect(deployedFiles(ctx, running)).To(HaveKey("build.sh"))
		Eventually(drain).Should(gexec.Exit(0))
		awaitGone(ctx, pod)
	})
})

func repels(taint corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
