//go:build e2e

package e2e_test

import (
	"context"
	"path"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The plugin reports a release", Label("plugin", "rollout"), Ordered, ContinueOnFailure, func() {
	const traceback = "ModuleNotFoundError: No module named flask"
	var (
		tenant    caller
		developer *terminal
	)
	crashingApp := kit.Files{"Procfile": "web: sh start.sh", "start.sh": "echo '" + traceback + "' >&2; exit 1"}
	deploy := func(ctx context.Context, expectedCode int, name string, files kit.Files, flags ...string) string {
		GinkgoHelper()
		developer.write(name, files)
		args := append([]string{"deploy", name, "--env", "shell", "--repository", tenant.repository(name)}, flags...)
		return developer.output(ctx, expectedCode, args...)
	}
	getImage := func(ctx context.Context, name string) *v1alpha1.PackageImage {
		GinkgoHelper()
		image := &v1alpha1.PackageImage{ObjectMeta: objectIn(tenant.namespace, name)}
		Expect(cluster.Refresh(ctx, image)).To(Succeed())
		return image
	}
	// newStatusReader returns a user who has the viewer's rights except for pods/log.
	newStatusReader := func(ctx context.Context) *terminal {
		GinkgoHelper()
		reader := newTerminal(ctx, tenant.namespace, "status-reader") // its ClusterRole does not exist
		cluster.MustCreate(ctx, &rbacv1.Role{ObjectMeta: objectIn(tenant.namespace, "status"), Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{"fission.io", "buildermgr.dev"}, Resources: []string{"*"}, Verbs: []string{"get", "list", "watch", "create"},
		}}}, &rbacv1.RoleBinding{
			ObjectMeta: objectIn(tenant.namespace, "status"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "status"},
			Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: "status-reader"}},
		})
		return reader
	}
	BeforeAll(func(ctx context.Context) {
		allowPlainPushes(ctx)
		tenant.start(ctx)
		base := path.Join(kit.Registry(), tenant.namespace, "base:latest")
		pushBase(ctx, base, "one")
		env := kit.Environment(tenant.namespace, "shell", busybox)
		env.Spec.Runtime.Image, env.Spec.Builder.Command = seenFromPods(base), ""
		cluster.MustCreate(ctx, env)
		developer = newDeveloper(ctx, tenant.namespace)
	})

	It("as stable, or as rolled back with the crash output for those who may read the pod's log", func(ctx context.Context) {
		Expect(deploy(ctx, 0, "hello", webPage("hello"))).To(ContainSubstring("deployment/hello runs at"))
		Eventually(tenant.get(ctx, "hello")).Should(Equal("hello on one"))
		stableImage := getImage(ctx, "hello").Status.Image
		viewer := newTerminal(ctx, tenant.namespace, "viewer")
		Expect(viewer.output(ctx, 0, "wait", "hello", "--for", "rollout")).To(ContainSubstring("Deployment hello is stable on " + stableImage))

		Expect(deploy(ctx, 1, "hello", crashingApp)).
			To(And(ContainSubstring("RolledBack"), ContainSubstring(traceback), ContainSubstring("--force"), Not(ContainSubstring("runs at"))))
		rejections := getImage(ctx, "hello").Status.Rejections
		Expect(rejections).To(HaveLen(1))
		Eventually(cluster.Refresh).WithArguments(ctx, &corev1.Pod{ObjectMeta: objectIn(tenant.namespace, rejections[0].Crash.Pod)}).
			Should(MatchError(ContainSubstring("not found")))
		Expect(viewer.output(ctx, 0, "wait", "hello")).To(And(ContainSubstring("is built"), Not(ContainSubstring("serving"))))
		Expect(viewer.output(ctx, 1, "wait", "hello", "--for", "rollout")).To(ContainSubstring(traceback))

		By("decrypting after a restart of the manager, also for the administrator's client certificate")
		cluster.DeleteAndWait(ctx, cluster.AwaitManager(ctx))
		awaitOperator(ctx)
		Expect(viewer.output(ctx, 0, "why", "hello")).
			To(And(ContainSubstring("Deployment hello is ready on "+stableImage), ContainSubstring(traceback)))
		Expect(newTerminal(ctx, tenant.namespace, "").output(ctx, 0, "why", "hello", "-o", "json")).To(ContainSubstring(traceback))
		Expect(newStatusReader(ctx).output(ctx, 0, "why", "hello")).
			To(And(ContainSubstring("is not authorized to get pods/log"), Not(ContainSubstring(traceback))))
		Expect(runKubectl(ctx, "get", "packageimages,events,crashlogrequests", "-n", tenant.namespace, "-o", "yaml")).
			NotTo(ContainSubstring(traceback))
	})

	It("that crashes in a first deploy, and retries it with another start command", func(ctx context.Context) {
		Expect(deploy(ctx, 1, "first", crashingApp)).To(And(ContainSubstring("exit code 1"), ContainSubstring(traceback)))
		Expect(deploy(ctx, 1, "first", crashingApp, "--start", "absent-server")).To(MatchRegexp(`absent-server.*not found`))
		Expect(deploy(ctx, 0, "first", crashingApp, "--start", "httpd -f -p 8080")).To(ContainSubstring("deployment/first runs at"))
	})

	It("that listens on another port than the probed one", func(ctx context.Context) {
		developer.write("port", kit.Files{"Procfile": "web: httpd -f -p 3000"})
		session := developer.start(ctx, "deploy", "port", "--env", "shell", "--repository", tenant.repository("port"))
		DeferCleanup(func() { session.Interrupt().Wait() })
		Eventually(session.Err.Contents).Should(ContainSubstring("port 8080"))
		Expect(session.Out.Contents()).NotTo(ContainSubstring("runs at"))
	})

	It("whose pods exceed a quota", func(ctx context.Context) {
		developer.write("quota", webPage("quota"))
		developer.expect(ctx, 0, "build", "quota", "--env", "shell")
		quota := &corev1.ResourceQuota{ObjectMeta: objectIn(tenant.namespace, "few-pods")}
		quota.Spec.Hard = corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")}
		cluster.MustCreate(ctx, quota)
		Eventually(cluster.Current(ctx, quota)).Should(HaveField("Status.Used", Not(BeEmpty())))
		Expect(deploy(ctx, 1, "quota", nil)).To(And(ContainSubstring("PodsRejected"), ContainSubstring("exceeded quota: few-pods")))
	})
})
