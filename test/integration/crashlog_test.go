package integration_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/crashlog"
	"github.com/buildermgr/builder-manager/test/embedded"
)

var _ = Describe("A CrashLogRequest", Label("plugin"), func() {
	const output = "Traceback: password=secret\n"
	var (
		namespace string
		crash     v1alpha1.Crash
	)
	allowPodLog := func(ctx context.Context, kind, name, pod string) {
		GinkgoHelper()
		cluster.MustCreate(ctx, &rbacv1.Role{ObjectMeta: named(namespace, name), Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{""}, Resources: []string{"pods/log"}, ResourceNames: []string{pod}, Verbs: []string{"get"},
		}}}, &rbacv1.RoleBinding{
			ObjectMeta: named(namespace, name), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name},
			Subjects: []rbacv1.Subject{{Kind: kind, Name: name}},
		})
	}
	createRequest := func(ctx context.Context, user string, groups ...string) *v1alpha1.CrashLogRequest {
		GinkgoHelper()
		request := &v1alpha1.CrashLogRequest{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "request-"},
			Spec:       v1alpha1.CrashLogRequestSpec{Crash: crash, User: user, Groups: groups},
		}
		cluster.MustCreate(ctx, request)
		await(ctx, request, HaveField("Status", Not(BeZero())))
		return request
	}
	// newSecretReader returns a function that gets the request's Secret as that user.
	newSecretReader := func(ctx context.Context, request *v1alpha1.CrashLogRequest, user string, groups ...string) func() (string, error) {
		config := rest.CopyConfig(machine.Config)
		config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
		reader := must(client.New(config, client.Options{Scheme: cluster.Scheme()}))
		return func() (string, error) {
			secret := &corev1.Secret{}
			err := reader.Get(ctx, client.ObjectKey{Namespace: request.Status.SecretNamespace, Name: request.Status.SecretName}, secret)
			return string(secret.Data[crashlog.SecretKey]), err
		}
	}
	expectForbidden := func(readSecret func() (string, error)) {
		GinkgoHelper()
		Eventually(func() error {
			_, err := readSecret()
			return err
		}).Should(MatchError(apierrors.IsForbidden, "Forbidden"))
	}
	BeforeEach(func(ctx context.Context) {
		useDefaultManager(ctx)
		namespace = cluster.NewNamespace(ctx, nil)
		recorder := must(crashlog.New(machine.Config, must(controllers.LoadIdentity(ctx, cluster, cluster, embedded.Namespace))))
		crash = v1alpha1.Crash{Pod: "hello-1", Container: "hello"}
		crash.EncryptedOutput = recorder.Encrypt(namespace, &crash, []byte(output))
	})

	It("discloses the output only to the authorized user that it names, until it is deleted", func(ctx context.Context) {
		allowPodLog(ctx, rbacv1.UserKind, "reader", crash.Pod)
		request := createRequest(ctx, "reader", "developers")
		Eventually(newSecretReader(ctx, request, "reader")).Should(Equal(output))
		expectForbidden(newSecretReader(ctx, request, "other", "developers"))

		stopManager(ctx)
		Expect(cluster.Delete(ctx, request)).To(Succeed())
		useDefaultManager(ctx)
		expectForbidden(newSecretReader(ctx, request, "reader"))
	})

	It("discloses the output only to members of the one authorized group", func(ctx context.Context) {
		var groups []string
		for i := range 200 {
			groups = append(groups, fmt.Sprint("group-", i))
		}
		allowPodLog(ctx, rbacv1.GroupKind, "group-199", crash.Pod)
		request := createRequest(ctx, "member", groups...)
		Eventually(newSecretReader(ctx, request, "member", groups...)).Should(Equal(output))
		expectForbidden(newSecretReader(ctx, request, "member", groups[:199]...))
	})

	It("is rejected for a user who may read only another pod's log", func(ctx context.Context) {
		allowPodLog(ctx, rbacv1.UserKind, "reader", "other-pod")
		Expect(createRequest(ctx, "reader", "developers").Status).To(Equal(v1alpha1.CrashLogRequestStatus{
			Error: `user "reader" is not authorized to get pods/log of pod ` + namespace + "/hello-1",
		}))
	})

	DescribeTable("is rejected if the output was recorded", func(ctx context.Context, change func(context.Context)) {
		change(ctx)
		allowPodLog(ctx, rbacv1.UserKind, "reader", crash.Pod)
		Expect(createRequest(ctx, "reader").Status).
			To(And(HaveField("SecretName", BeEmpty()), HaveField("Error", HavePrefix("encryptedOutput was not recorded for"))))
	},
		Entry("in another namespace", func(ctx context.Context) { namespace = cluster.NewNamespace(ctx, nil) }),
		Entry("for another pod", func(context.Context) { crash.Pod = "other" }),
		Entry("for another container", func(context.Context) { crash.Container = "other" }),
	)

	It("is rejected above the namespace's limit", func(ctx context.Context) {
		allowPodLog(ctx, rbacv1.UserKind, "reader", crash.Pod)
		for range crashlog.MaxGrantsPerNamespace {
			Expect(createRequest(ctx, "reader").Status.Error).To(BeEmpty())
		}
		Eventually(createRequest).WithArguments(ctx, "reader").Should(HaveField("Status.Error", ContainSubstring("limit of 32")))
	})
})
