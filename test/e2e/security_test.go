//go:build e2e

package e2e_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/agent/identity"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("Build code", Label("security"), Ordered, ContinueOnFailure, func() {
	var env, restricted *fissionv1.Environment

	BeforeAll(func(ctx context.Context) {
		env = shellEnvironment(ctx)
		restricted = kit.Environment(cluster.NewNamespace(ctx, map[string]string{podSecurityLabel: "restricted"}), "shell", busybox)
		// A home that the pod's user cannot write, as in an image made for root.
		restricted.Spec.Builder.Container = kit.Raw(corev1.Container{Env: []corev1.EnvVar{{Name: "HOME", Value: "/"}}})
		cluster.MustCreate(ctx, restricted)
	})

	It("has no API token and no storage key", func(ctx context.Context) {
		files := deployedFiles(ctx, mustBuild(ctx, scripted(env, "curious", "env > variables; cat /proc/mounts > mounts")))
		Expect(files).To(HaveKeyWithValue("mounts", And(ContainSubstring(" /packages "), Not(ContainSubstring("secrets")))))
		Expect(files).To(HaveKeyWithValue("variables", And(ContainSubstring("SRC_PKG="), Not(MatchRegexp("(?i)secret|token")))))
		Expect(builderPod(ctx, env).Spec.Volumes).To(HaveEach(HaveField("VolumeSource.EmptyDir", Not(BeNil()))))
	})

	It("gets no archive from storage", func(ctx context.Context) {
		theirs := mustBuild(ctx, scripted(restricted, "theirs", "")).Spec.Deployment
		asking, borrowing := scripted(env, "asking", "wget -O theirs.zip '"+theirs.URL+"'"), kit.Package(env, "borrowing", nil)
		borrowing.Spec.Source = theirs
		cluster.MustCreate(ctx, asking, borrowing)
		Eventually(cluster.Current(ctx, asking)).Should(kit.HaveFailed(protocol.CommandFailed, "401 Unauthorized"))
		Eventually(cluster.Current(ctx, borrowing)).Should(kit.HaveFailed(protocol.SourceNotFound, env.Namespace))
	})

	It("runs in a restricted namespace as a user other than root, with a home that it can write", func(ctx context.Context) {
		pkg := scripted(restricted, "modest", "id -u > ~/user; cp ~/user .; grep CapBnd /proc/self/status > caps")
		files := deployedFiles(ctx, mustBuild(ctx, pkg))
		Expect(files).To(HaveKeyWithValue("user", MatchRegexp(`^[1-9]\d{4,}\n$`)))
		Expect(files).To(HaveKeyWithValue("caps", MatchRegexp(`^CapBnd:\s+0+\n$`)))
	})

	It("is started by an agent that answers no caller but the manager", func(ctx context.Context) {
		pod := builderPod(ctx, env)
		agent, running := workload.AgentOf(pod)
		Expect(running).To(BeTrue())
		key, err := identity.Generate()
		Expect(err).NotTo(HaveOccurred())
		stranger, err := identity.Load(key)
		Expect(err).NotTo(HaveOccurred())
		anonymous := stranger.TLS(agent.Fingerprint)
		anonymous.Certificates = nil

		for alert, config := range map[string]*tls.Config{"certificate required": anonymous, "bad certificate": stranger.TLS(agent.Fingerprint)} {
			// A reset can overtake the alert, and ends the forwarding too.
			Eventually(func() error {
				status, _, err := getFrom(ctx, config, "https://"+cluster.Forward(pod, 8001)+protocol.BuildsPath, "")
				Expect(status).To(BeZero())
				return err
			}).Should(MatchError(ContainSubstring("remote error: tls: " + alert)))
		}
	})
})

var _ = Describe("The operator", Label("security"), func() {
	It("serves metrics only to an account that is bound to the reader role", func(ctx context.Context) {
		namespace := cluster.NewNamespace(ctx, nil)
		binding := &rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: namespace + "-metrics"},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "builder-manager-metrics-reader"},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: "scraper"}},
		}
		cluster.MustCreate(ctx, binding)
		deleteAtEnd(binding)
		url := "https://" + cluster.Forward(cluster.AwaitManager(ctx), 8443) + "/metrics"
		scrape := func(token string) string {
			GinkgoHelper()
			status, body, err := getFrom(ctx, &tls.Config{InsecureSkipVerify: true}, url, token) // its certificate is self-signed
			Expect(err).NotTo(HaveOccurred())
			return fmt.Sprint(status, " ", body)
		}

		Expect(scrape("")).To(HavePrefix("401 "))
		Expect(scrape(newAccountToken(ctx, namespace, "bystander"))).To(HavePrefix("403 "))
		Expect(scrape(newAccountToken(ctx, namespace, "scraper"))).
			To(And(HavePrefix("200 "), ContainSubstring("controller_runtime_reconcile_total")))
	})

	It("answers its health probes", func(ctx context.Context) {
		address := cluster.Forward(cluster.AwaitManager(ctx), 8081)
		for _, path := range []string{"/healthz", "/readyz"} {
			Eventually(func(g Gomega) {
				status, body, err := getFrom(ctx, nil, "http://"+address+path, "")
				g.Expect(status, err).To(Equal(http.StatusOK), body)
			}).Should(Succeed())
		}
	})

	It("runs, with its storage, in a namespace that enforces the restricted level", func(ctx context.Context) {
		ordinary := &corev1.Pod{
			ObjectMeta: objectIn(kit.OperatorNamespace, "ordinary"),
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "shell", Image: busybox}}},
		}
		Expect(cluster.Create(ctx, ordinary, client.DryRunAll)).To(MatchError(ContainSubstring(`violates PodSecurity "restricted`)))
		cluster.ReadyPod(ctx, kit.OperatorNamespace, kit.ManagerLabels)
		cluster.ReadyPod(ctx, kit.OperatorNamespace, storagepod.Selector())
	})

	DescribeTable("has only the rights that it needs", func(ctx context.Context, verb, group, kind string, allowed bool) {
		kind, subresource, _ := strings.Cut(kind, "/")
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:" + kit.OperatorNamespace + ":" + cluster.AwaitManager(ctx).Spec.ServiceAccountName,
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: metav1.NamespaceDefault, Verb: verb, Group: group, Resource: kind, Subresource: subresource,
			},
		}}
		cluster.MustCreate(ctx, review)
		Expect(review.Status.Allowed).To(Equal(allowed))
	},
		EntryDescription("%[1]s %[3]s: %[4]t"),
		Entry(nil, "patch", "fission.io", "packages/status", true),
		Entry(nil, "delete", "fission.io", "environments", false),
		Entry(nil, "list", "", "secrets", false),
		Entry(nil, "create", "", "pods/exec", false),
		Entry(nil, "create", rbacv1.GroupName, "rolebindings", false),
	)
})

func newAccountToken(ctx context.Context, namespace, name string) string {
	GinkgoHelper()
	account, request := &corev1.ServiceAccount{ObjectMeta: objectIn(namespace, name)}, &authenticationv1.TokenRequest{}
	cluster.MustCreate(ctx, account)
	Expect(cluster.SubResource("token").Create(ctx, account, request)).To(Succeed())
	return request.Status.Token
}

// getFrom makes one request on a connection of its own. config and token may be empty.
func getFrom(ctx context.Context, config *tls.Config, url, token string) (status int, body string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, "", err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	transport := &http.Transport{TLSClientConfig: config}
	DeferCleanup(transport.CloseIdleConnections)
	response, err := (&http.Client{Transport: transport, Timeout: time.Minute}).Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return response.StatusCode, string(content), err
}
