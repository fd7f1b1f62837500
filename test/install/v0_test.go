//go:build e2e

package install

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/kit"
)

func managerMayCreateSecrets(ctx context.Context, namespace string) bool {
	return may(ctx, "builder-manager-controller-manager",
		authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "create", Resource: "secrets"})
}

var _ = Describe("builder-manager under OLM v0", Label("olm-v0"), Ordered, ContinueOnFailure, func() {
	var (
		subscription *olm.Subscription
		tenant       string
		shell        *fissionv1.Environment
		hello        *fissionv1.Package
	)

	BeforeAll(func(ctx SpecContext) {
		useOLMv0(ctx, &current)
		tenant = cluster.NewNamespace(ctx, nil)
		subscription = load[olm.Subscription]("config/olm/subscription.yaml")
		shell = &fissionv1.Environment{ObjectMeta: metav1.ObjectMeta{Namespace: tenant, Name: "shell"}}
		hello = &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: tenant, Name: "hello"}}
	})

	It("builds the CSV's example Package after a Subscription, with no other step", func(ctx SpecContext) {
		cluster.MustCreate(ctx, subscription)
		csv := awaitSucceeded(ctx, subscription, current)
		image := load[fissionv1.Environment]("config/samples/fission/environment.yaml").Spec.Builder.Image
		var examples []*unstructured.Unstructured
		Expect(json.Unmarshal([]byte(strings.ReplaceAll(csv.Annotations["alm-examples"], image, busybox)), &examples)).To(Succeed())
		for _, example := range examples {
			options := []client.ApplyOption{client.FieldOwner("test")}
			if example.GetKind() != "BuilderManager" {
				example.SetNamespace(tenant)
			}
			if example.GroupVersionKind().Group != fissionv1.GroupVersion.Group {
				options = append(options, client.DryRunAll) // the build must not depend on them
			}
			Expect(cluster.Apply(ctx, client.ApplyConfigurationFromUnstructured(example), options...)).To(Succeed())
		}
		Expect(output(ctx, hello)).To(Equal(kit.Files{"hello.txt": "hello\n"}))
		Expect(cluster.Refresh(ctx, shell)).To(Succeed())
	})

	It("runs only the related image, by digest", func(ctx SpecContext) {
		Expect(current.image).To(ContainSubstring("@sha256:"))
		Expect(awaitSucceeded(ctx, subscription, current).Spec.RelatedImages).To(ConsistOf(HaveField("Image", current.image)))
		Expect(cluster.AwaitManager(ctx).Spec.Containers[0].Image).To(Equal(current.image))
		Expect(cluster.ReadyPod(ctx, kit.OperatorNamespace, storagepod.Selector()).Spec.Containers[0].Image).To(Equal(current.image))
		Expect(agentImages(ctx, shell)()).To(ConsistOf(current.image))
	})

	It("keeps its namespaced rights to its own namespace", func(ctx SpecContext) {
		Expect(managerMayCreateSecrets(ctx, kit.OperatorNamespace)).To(BeTrue())
		Expect(managerMayCreateSecrets(ctx, tenant)).To(BeFalse())
	})

	It("takes limits and a proxy from config.env, and gives builds the proxy and the CA bundle", func(ctx SpecContext) {
		api := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "kubernetes"}}
		Expect(cluster.Refresh(ctx, api)).To(Succeed())
		settings := []corev1.EnvVar{
			{Name: "BUILDERMGR_MAX_ENTRIES", Value: "7"},
			{Name: "HTTP_PROXY", Value: refusingProxy}, {Name: "HTTPS_PROXY", Value: refusingProxy},
			{Name: "NO_PROXY", Value: api.Spec.ClusterIP + ",.svc"},
		}
		authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("a private authority")}))
		cluster.MustCreate(ctx, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: kit.OperatorNamespace, Name: "builder-manager-ca-bundle"},
			Data:       map[string]string{"ca-bundle.crt": authority},
		})
		configure(ctx, subscription, settings...)

		many := kit.Files{"build.sh": kit.CopyScript}
		for i := range 8 {
			many[fmt.Sprint(i)] = ""
		}
		tooMany := kit.Package(shell, "too-many", many)
		proxied := kit.Package(shell, "proxied", kit.Files{
			"build.sh": `mkdir -p "$DEPLOY_PKG" && cd "$DEPLOY_PKG" && echo "$https_proxy" > proxy && cat "$SSL_CERT_FILE" > roots`,
		})
		cluster.MustCreate(ctx, tooMany, proxied)
		Expect(output(ctx, proxied)).
			To(And(HaveKeyWithValue("proxy", refusingProxy+"\n"), HaveKeyWithValue("roots", ContainSubstring(authority))))
		Eventually(cluster.Current(ctx, tooMany)).Should(HaveField("Status", And(
			HaveField("BuildStatus", fissionv1.BuildStatusFailed), HaveField("BuildLog", ContainSubstring(" 7 ")))))
	})

	DescribeTable("serves the OperatorGroup's namespaces and no other", func(ctx SpecContext, own bool, others int) {
		var targets []string
		if own {
			targets = append(targets, kit.OperatorNamespace)
		}
		for range others {
			targets = append(targets, cluster.NewNamespace(ctx, nil))
		}
		slices.Sort(targets)
		group := operatorGroup()
		cluster.Edit(ctx, group, func() { group.Spec.TargetNamespaces = targets })
		DeferCleanup(func(ctx context.Context) { cluster.Edit(ctx, group, func() { group.Spec.TargetNamespaces = nil }) })
		awaitLeader(ctx, func(pod *corev1.Pod) bool {
			return slices.Equal(slices.Sorted(strings.SplitSeq(pod.Annotations["olm.targetNamespaces"], ",")), targets)
		})
		awaitSucceeded(ctx, subscription, current)

		outside := kit.Package(shell, "outside", copied("hello"))
		cluster.MustCreate(ctx, outside)
		DeferCleanup(remove, outside)
		for _, namespace := range targets {
			env := kit.Environment(namespace, "shell", busybox)
			pkg := kit.Package(env, "inside", copied("hello"))
			cluster.MustCreate(ctx, env, pkg)
			Eventually(cluster.Current(ctx, pkg)).Should(kit.BeBuilt())
		}
		Expect(cluster.Current(ctx, outside)()).To(HaveField("Status.Conditions", BeEmpty()))
	},
		Entry("OwnNamespace", true, 0),
		Entry("SingleNamespace", false, 1),
		Entry("MultiNamespace", false, 2),
	)

	It("releases its finalizers when told to, as the way out begins", func(ctx SpecContext) {
		unowned := corev1.EnvVar{Name: "DISABLE_OWNER_REFERENCES", Value: "true"}
		configure(ctx, subscription, unowned)
		Eventually(cluster.Current(ctx, shell)).Should(HaveField("Finalizers", ConsistOf(v1alpha1.BuilderFinalizer)))
		configure(ctx, subscription, unowned, corev1.EnvVar{Name: "FINALIZER_ENABLED", Value: "false"})
		Eventually(cluster.Current(ctx, shell)).Should(HaveField("Finalizers", BeEmpty()))
	})

	It("leaves Packages and archives when uninstalled, and no namespace stuck", func(ctx SpecContext) {
		unsubscribe(ctx)
		Expect(output(ctx, hello)).To(Equal(kit.Files{"hello.txt": "hello\n"}))
		remove(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: tenant}})
	})
})
