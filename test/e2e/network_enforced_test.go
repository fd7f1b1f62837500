//go:build e2e && netpol

package e2e_test

import (
	"context"
	"crypto/rand"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/kit"
)

// startShell runs a pod with the labels, which listens on the port.
func startShell(ctx context.Context, namespace, name, port string, labels map[string]string) *corev1.Pod {
	GinkgoHelper()
	pod := &corev1.Pod{ObjectMeta: objectIn(namespace, name), Spec: corev1.PodSpec{
		TerminationGracePeriodSeconds: new(int64(1)),
		Containers: []corev1.Container{{
			Name: "shell", Image: busybox, Command: []string{"httpd", "-f", "-p", port, "-h", "/tmp"}, SecurityContext: workload.LockedDown(),
		}},
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(int64(1000)), SeccompProfile: &corev1.SeccompProfile{Type: "RuntimeDefault"},
			Sysctls: []corev1.Sysctl{{Name: "net.ipv4.ip_unprivileged_port_start", Value: "0"}},
		},
	}}
	pod.Labels = labels
	cluster.MustCreate(ctx, pod)
	deleteAtEnd(pod)
	Eventually(cluster.Current(ctx, pod)).Should(Satisfy(workload.IsReady))
	return pod
}

// connects is for Eventually, since a policy takes a moment to reach the nodes.
func connects(ctx context.Context, from *corev1.Pod, host, port string) func() bool {
	return func() bool {
		return shellIn(ctx, from, "nc -w 2 "+host+" "+port+" -e true && echo yes || echo no") == "yes\n"
	}
}

var _ = Describe("In namespaces that deny traffic by default", Label("enforced"), Ordered, func() {
	const storageHost = storagepod.Name + "." + kit.OperatorNamespace + ".svc"
	var (
		env               *fissionv1.Environment
		admin             *terminal
		builder, stranger *corev1.Pod
	)
	apply := func(ctx context.Context, namespace, file string) {
		runKubectl(ctx, "apply", "--namespace", namespace, "--filename", projectDir+"/config/network/"+file)
	}
	BeforeAll(func(ctx context.Context) {
		env = shellEnvironment(ctx)
		admin, builder = newTerminal(ctx, env.Namespace, ""), builderPod(ctx, env)
		admin.copyIn("config/network")
		admin.Replace = []string{"-n team", "-n " + env.Namespace}
		stranger = startShell(ctx, cluster.NewNamespace(ctx, nil), "stranger", "443", nil) // a port that builds may use outside
		DeferCleanup(func(ctx context.Context) {
			runKubectl(ctx, "delete", "--ignore-not-found", "--namespace", kit.OperatorNamespace, "--filename", projectDir+"/config/network")
		})
	})

	It("the cluster enforces the denial", func(ctx context.Context) {
		flows := []func() bool{
			connects(ctx, stranger, builder.Status.PodIP, "8001"), connects(ctx, builder, stranger.Status.PodIP, "443"),
			connects(ctx, stranger, storageHost, "80"),
		}
		for _, flow := range flows {
			Eventually(flow).Should(BeTrue())
		}
		apply(ctx, env.Namespace, "deny-all.yaml")
		apply(ctx, kit.OperatorNamespace, "deny-all.yaml")
		for _, flow := range flows {
			Eventually(flow).Should(BeFalse(), "this suite needs a cluster that enforces NetworkPolicies")
		}
	})

	It("the shipped policies let a new manager build, in shared and single-use pods, and serve the plugin", func(ctx context.Context) {
		admin.Follow(ctx, "docs/network.md", "tenant.yaml")
		killPod(ctx, cluster.AwaitManager(ctx)) // its open connections would outlast any policy
		awaitOperator(ctx)
		editor, files, noise := newTerminal(ctx, env.Namespace, "editor"), scriptFiles(""), make([]byte, 1<<20)
		_, _ = rand.Read(noise) // which never fails
		files["noise"] = string(noise)
		editor.write("large", files)
		editor.expect(ctx, 0, "build", "large", "--env", env.Name)
		editor.expect(ctx, 0, "download", "large")
		mustBuild(ctx, kit.Annotated(scripted(env, "alone", ""), v1alpha1.IsolationAnnotation, "pod"))
		Expect(connects(ctx, stranger, cluster.AwaitManager(ctx).Status.PodIP, "8443")()).To(BeTrue())
	})

	It("they keep strangers from agents and storage, and builds from the cluster's pods", func(ctx context.Context) {
		Expect(shellIn(ctx, builder, "nslookup "+storageHost+".cluster.local")).To(ContainSubstring("Name:"))
		Expect(connects(ctx, stranger, builder.Status.PodIP, "8001")()).To(BeFalse())
		Expect(connects(ctx, stranger, storageHost, "80")()).To(BeFalse())
		Expect(connects(ctx, builder, storageHost, "80")()).To(BeFalse())
		Expect(connects(ctx, builder, stranger.Status.PodIP, "443")()).To(BeFalse())
	})

	It("those for Fission admit pods with the labels of its functions and its storage", func(ctx context.Context) {
		function := startShell(ctx, env.Namespace, "function", "8000", map[string]string{"executorType": "poolmgr"})
		fission := cluster.NewNamespace(ctx, nil)
		storage := startShell(ctx, fission, "storagesvc", "8000", map[string]string{"svc": "storagesvc", "application": "fission-storage"})
		// The manager's image has no shell, so this one stands in for it.
		manager := startShell(ctx, kit.OperatorNamespace, "like-the-manager", "8000", kit.ManagerLabels)
		apply(ctx, fission, "deny-all.yaml")
		flows := []func() bool{connects(ctx, function, storageHost, "80"), connects(ctx, manager, storage.Status.PodIP, "8000")}
		for _, flow := range flows {
			Eventually(flow).Should(BeFalse())
		}
		admin.Replace = append(admin.Replace, "-n fission", "-n "+fission)
		admin.Follow(ctx, "docs/network.md", "fission-storage.yaml")
		for _, flow := range flows {
			Eventually(flow).Should(BeTrue())
		}
	})
})
