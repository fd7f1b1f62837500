package kit

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// InstallBesideFission deploys the operator with the settings of Fission's builder manager, and removes it at the end.
func (c *Cluster) InstallBesideFission(ctx context.Context, stock *appsv1.Deployment) {
	GinkgoHelper()
	isAbsent := func(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }
	Expect(c.Refresh(ctx, BuilderManager())).To(Satisfy(isAbsent),
		"this suite installs and removes the operator, so it needs a cluster without it: make undeploy uninstall")
	runMake := func(ctx context.Context, targets ...string) {
		Run(ctx, "make", append([]string{"-C", "../.."}, targets...)...)
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: OperatorNamespace}}
	// One that was there before may hold the archives of an earlier install.
	if apierrors.IsNotFound(c.Refresh(ctx, namespace)) {
		DeferCleanup(func(ctx context.Context) {
			Expect(client.IgnoreNotFound(c.Delete(ctx, namespace))).To(Succeed())
			Eventually(c.Refresh).WithArguments(ctx, namespace).Should(Satisfy(isAbsent))
		})
	}
	DeferCleanup(func(ctx context.Context) { runMake(ctx, "undeploy", "uninstall") })
	runMake(ctx, "deploy-for-test")

	manager := BuilderManager()
	Eventually(c.Refresh).WithArguments(ctx, manager).Should(Succeed())
	c.Edit(ctx, manager, func() { manager.Spec.FissionNamespace = stock.Namespace })
	settings := []string{"set", "env", "--namespace", OperatorNamespace, "deployment/" + ManagerDeployment().Name}
	for _, variable := range stock.Spec.Template.Spec.Containers[0].Env {
		if (variable.Name == "FISSION_BUILDER_NAMESPACE" || variable.Name == "BUILDERMGR_PACKAGE_CONCURRENCY") && variable.Value != "" {
			Run(ctx, Kubectl(), append(settings, variable.Name+"="+variable.Value)...)
		}
	}
	c.AwaitManager(ctx)
}
