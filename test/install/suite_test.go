//go:build e2e

// Package install installs, upgrades and uninstalls the operator. The labels plain, olm-v0 and olm-v1 say by what means.
package install

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

func TestInstall(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(5 * time.Minute)
	SetDefaultEventuallyPollingInterval(time.Second)
	SetDefaultConsistentlyDuration(5 * time.Second)
	SetDefaultConsistentlyPollingInterval(time.Second)
	t.Chdir("../..")
	RunSpecs(t, "Install")
}

// refusingProxy shows that nothing inside the cluster is reached through a proxy.
const refusingProxy = "http://127.0.0.1:9"

var (
	cluster *kit.Cluster
	busybox string
)

var _ = BeforeSuite(func(ctx SpecContext) {
	cluster = kit.Connect()
	Expect(olmv1.AddToScheme(cluster.Scheme())).To(Succeed())
	Expect(apiextensionsv1.AddToScheme(cluster.Scheme())).To(Succeed())
	Expect(productCRDs(ctx)).To(BeEmpty(), "this suite deletes these CRDs, so it needs a cluster with neither Fission nor builder-manager")

	var err error
	busybox, err = fixtures.Push(ctx, kit.Registry(), fixtures.Busybox)
	Expect(err).NotTo(HaveOccurred())
	pushOperators(ctx)
})

func load[T any](path string) *T {
	GinkgoHelper()
	data, err := os.ReadFile(filepath.FromSlash(path))
	Expect(err).NotTo(HaveOccurred())
	object := new(T)
	Expect(yaml.UnmarshalStrict(data, object)).To(Succeed(), path)
	return object
}

// remove deletes an object, and waits until it is gone.
func remove(ctx context.Context, object client.Object) {
	GinkgoHelper()
	Expect(client.IgnoreNotFound(cluster.Delete(ctx, object, client.PropagationPolicy(metav1.DeletePropagationBackground)))).To(Succeed())
	awaitGone(ctx, object)
}

func awaitGone(ctx context.Context, object client.Object) {
	GinkgoHelper()
	Eventually(cluster.Refresh).WithArguments(ctx, object).Should(MatchError(ContainSubstring("not found")), object.GetName())
}

// purge leaves the cluster bare.
func purge(ctx context.Context) {
	GinkgoHelper()
	kit.Run(ctx, "hack/deploy.sh", "undeploy")
	for _, name := range productCRDs(ctx) {
		remove(ctx, &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	remove(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: kit.OperatorNamespace}})
	kit.Run(ctx, kit.Kubectl(), "delete", "persistentvolumes", "-l", "buildermgr.dev/archives-of")
}

// productCRDs names those of the operator, of Fission and of Knative functions.
func productCRDs(ctx context.Context) (names []string) {
	GinkgoHelper()
	crds := &metav1.PartialObjectMetadataList{}
	crds.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinitionList"))
	Expect(cluster.List(ctx, crds)).To(Succeed())
	for _, crd := range crds.Items {
		if _, group, _ := strings.Cut(crd.Name, "."); slices.Contains([]string{"fission.io", "buildermgr.dev", "functions.dev"}, group) {
			names = append(names, crd.Name)
		}
	}
	return names
}

func beActive() types.GomegaMatcher {
	return kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionTrue, v1alpha1.ActiveReason)
}

// may asks the API server about a service account of the operator's namespace.
func may(ctx context.Context, account string, act authorizationv1.ResourceAttributes) bool {
	GinkgoHelper()
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: "system:serviceaccount:" + kit.OperatorNamespace + ":" + account, ResourceAttributes: &act,
	}}
	cluster.MustCreate(ctx, review)
	return review.Status.Allowed
}

var _ = JustAfterEach(func(ctx SpecContext) {
	if CurrentSpecReport().Failed() {
		GinkgoWriter.Println(kit.Run(ctx, kit.Kubectl(), "get", "--all-namespaces", "pods"))
		GinkgoWriter.Println(kit.Run(ctx, kit.Kubectl(), "events", "-n", kit.OperatorNamespace, "--types=Warning"))
	}
})
