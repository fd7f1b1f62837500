package integration_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	fakediscovery "k8s.io/client-go/discovery/fake"
	clienttesting "k8s.io/client-go/testing"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/discover"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/functest"
)

var _ = DescribeTable("func-operator in another namespace is detected", Label("functions"),
	func(ctx context.Context, name string, labels map[string]string) {
		// Discovery is a fake because another spec installs the CRD. Deployments and authorization are the API server's.
		finder := discover.Finder{Live: cluster, Writer: cluster, Discovery: &fakediscovery.FakeDiscovery{Fake: &clienttesting.Fake{
			Resources: []*metav1.APIResourceList{
				{GroupVersion: functionsv1.GroupVersion.String(), APIResources: []metav1.APIResource{{Name: "functions/status"}}},
			},
		}}}
		getStandbyMessage := func(ctx context.Context) (string, error) {
			found, err := finder.FindFunctions(ctx, embedded.Namespace, v1alpha1.BuilderManagerSpec{})
			return found.StandBy.Message, err
		}
		namespace := cluster.NewNamespace(ctx, nil)
		deployment, _ := functest.Workload(namespace, name, "", "func-operator")
		deployment.Labels = labels
		deployment.Spec.Template.Spec.ServiceAccountName = "controller-manager"
		role := &rbacv1.ClusterRole{ObjectMeta: named("", namespace), Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"functions.dev"}, Resources: []string{"functions/status"}, Verbs: []string{"update"}},
		}}
		roleRef := rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name}
		subjects := []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: namespace, Name: "controller-manager"}}

		By("ignoring a tenant's Deployment, whose rights end at its namespace")
		cluster.MustCreate(ctx, deployment, role, &rbacv1.RoleBinding{ObjectMeta: named(namespace, name), RoleRef: roleRef, Subjects: subjects})
		DeferCleanup(cluster.Delete, deployment)
		Consistently(getStandbyMessage, "500ms").WithArguments(ctx).Should(BeEmpty())

		By("granting the right in all namespaces, as OLM does")
		cluster.MustCreate(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: named("", namespace), RoleRef: roleRef, Subjects: subjects})
		Eventually(getStandbyMessage).WithArguments(ctx).Should(ContainSubstring("deployment %s -n %s", name, namespace))

		cluster.Edit(ctx, deployment, func() { deployment.Spec.Replicas = new(int32(0)) })
		Eventually(getStandbyMessage).WithArguments(ctx).Should(BeEmpty())
	},
	Entry("by its name", "func-operator-controller-manager", map[string]string{"olm.owner": "func-operator.v0.1.0"}),
	Entry("by its label", "renamed", map[string]string{"app.kubernetes.io/name": "func-operator"}),
)
