//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"path"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/registry"
)

// caller is a namespace with a pod from which its functions are called.
type caller struct {
	namespace string
	client    *corev1.Pod
}

func (c *caller) start(ctx context.Context) {
	GinkgoHelper()
	c.namespace = cluster.NewNamespace(ctx, nil)
	c.client = &corev1.Pod{ObjectMeta: objectIn(c.namespace, "client"), Spec: corev1.PodSpec{
		TerminationGracePeriodSeconds: new(int64(0)),
		Containers:                    []corev1.Container{{Name: "client", Image: busybox, Command: []string{"sleep", "7200"}}},
	}}
	c.client.Labels = map[string]string{"app": "client"}
	cluster.CreatePod(ctx, c.client)
	cluster.ReadyPod(ctx, c.namespace, c.client.Labels)
}

// allowPlainPushes lets the manager push to the suite's registry, if that has no TLS.
func allowPlainPushes(ctx context.Context) {
	GinkgoHelper()
	host, _, _ := strings.Cut(seenFromPods(kit.Registry()), "/")
	cluster.Reconfigure(ctx, map[string]string{"PACKAGE_REGISTRY_INSECURE_HOSTS": host})
}

// startPrivateRegistry has TLS and a password. The nodes trust it, and so does the manager, which is restarted with the variables.
func startPrivateRegistry(ctx context.Context, variables map[string]string) *registry.Registry {
	GinkgoHelper()
	private := registry.Start(ctx, cluster)
	private.TrustOnNodes(ctx, busybox)
	bundle := &corev1.ConfigMap{
		ObjectMeta: objectIn(kit.OperatorNamespace, "builder-manager-ca-bundle"), Data: map[string]string{"ca-bundle.crt": string(private.CA)},
	}
	cluster.MustCreate(ctx, bundle)
	cluster.Reconfigure(ctx, variables)
	DeferCleanup(func(ctx context.Context) { Expect(cluster.Delete(ctx, bundle)).To(Succeed()) })
	return private
}

var withWebhook = map[string]string{"BUILDERMGR_GIT_WEBHOOK_ENABLED": "true", "BUILDERMGR_GIT_WEBHOOK_SECRET": "from-the-admin"}

// addWebhook is for a manager that runs withWebhook.
func addWebhook(ctx context.Context, server *giteaServer, repository string) {
	GinkgoHelper()
	server.post(ctx, "repos/dev/"+repository+"/hooks", `{"type": "gitea", "active": true, "events": ["push"], `+
		`"config": {"content_type": "json", "secret": "from-the-admin", "url": "http://builder-manager-git-webhook.%s.svc/hook"}}`,
		kit.OperatorNamespace)
}

// repository is a place for the namespace's images that needs no login.
func (c *caller) repository(name string) string {
	return seenFromPods(path.Join(kit.Registry(), c.namespace, name))
}

func (c *caller) getCommand(name string) string {
	return "timeout 30 wget -q -O- http://" + name + "." + c.namespace + ".svc.cluster.local"
}

// get is for Eventually.
func (c *caller) get(ctx context.Context, name string) func() (string, error) {
	return c.outputOf(ctx, c.getCommand(name))
}

func (c *caller) outputOf(ctx context.Context, command string) func() (string, error) {
	return func() (string, error) {
		output, err := cluster.Exec(ctx, c.client, nil, "sh", "-c", command)
		return strings.TrimSpace(output), err
	}
}

// outputsDuring repeats a command while work runs, at most 20,000 times, and counts each line. A failure is "failed".
func (c *caller) outputsDuring(ctx context.Context, command string, work func()) map[string]int {
	GinkgoHelper()
	shellIn(ctx, c.client, fmt.Sprintf(`rm -f /tmp/stop /tmp/done; (for i in $(seq 20000); do [ -e /tmp/stop ] && break
		%s || echo failed; usleep 20000; done >/tmp/answers 2>/tmp/errors; touch /tmp/done) >/dev/null 2>&1 &`, command))
	DeferCleanup(func(ctx context.Context) { shellIn(ctx, c.client, "touch /tmp/stop") }) // after a failure
	work()
	counts := map[string]int{}
	lines := shellIn(ctx, c.client, `sleep 1; touch /tmp/stop; until [ -e /tmp/done ]; do sleep 0.1; done; cat /tmp/answers`)
	for line := range strings.Lines(lines) {
		counts[strings.TrimSpace(line)]++
	}
	GinkgoWriter.Println("Answers:", counts, shellIn(ctx, c.client, "uniq -c /tmp/errors | head"))
	return counts
}

// startMirror serves the examples' dependencies, and returns its URL.
func startMirror(ctx context.Context, namespace string) string {
	GinkgoHelper()
	return cluster.ServePod(ctx, objectIn(namespace, "mirror"), fixtures.MirrorPort,
		corev1.PodSpec{Containers: []corev1.Container{{Name: "mirror", Image: pushFixture(ctx, fixtures.Mirror)}}})
}

// newDeveloper has our editor's role and Kubernetes' own, in one namespace.
func newDeveloper(ctx context.Context, namespace string) *terminal {
	GinkgoHelper()
	cluster.MustCreate(ctx, &rbacv1.RoleBinding{
		ObjectMeta: objectIn(namespace, "edit"), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "edit"},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: "editor"}},
	})
	return newTerminal(ctx, namespace, "editor")
}
