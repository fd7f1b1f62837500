//go:build e2e

package install

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/kit"
)

// extension is a ClusterExtension. Its kinds are untyped here, since their module would pin our Kubernetes libraries.
type extension struct{ *unstructured.Unstructured }

func beTrue(condition string) types.GomegaMatcher {
	return WithTransform(kit.Conditions, ContainElement(And(HaveField("Type", condition), HaveField("Status", metav1.ConditionTrue))))
}

func setField(ctx context.Context, object *unstructured.Unstructured, value string, path ...string) {
	GinkgoHelper()
	cluster.Edit(ctx, object, func() { Expect(unstructured.SetNestedField(object.Object, value, path...)).To(Succeed()) })
}

var catalogImage = []string{"spec", "source", "image", "ref"}

// useOLMv1 serves a release's catalog from the sample, until the spec or container ends.
func useOLMv1(ctx context.Context, r *release) *unstructured.Unstructured {
	GinkgoHelper()
	publishCatalogs(ctx)
	catalog := load[unstructured.Unstructured]("config/olm/v1/clustercatalog.yaml")
	Expect(cluster.Create(ctx, catalog.DeepCopy(), client.DryRunAll)).To(Succeed(), "this suite needs a cluster that has OLM v1")
	Expect(unstructured.SetNestedField(catalog.Object, tagOf(r.catalog), catalogImage...)).To(Succeed())
	cluster.MustCreate(ctx, load[corev1.Namespace]("config/namespace/namespace.yaml"), catalog)
	DeferCleanup(purge)
	DeferCleanup(remove, catalog)
	Eventually(cluster.Current(ctx, catalog)).Should(beTrue("Serving"))
	return catalog
}

// tagOf names a catalog as the sample does, since a ClusterCatalog that polls may not have a digest.
func tagOf(image string) string {
	repository, _, _ := strings.Cut(image, "@")
	if image == previous.catalog {
		return repository + ":previous"
	}
	return repository + ":current"
}

// extend applies the samples for a package. suffix is empty, or "-fission".
func extend(ctx context.Context, suffix string) extension {
	GinkgoHelper()
	account := "config/olm/v1/account" + suffix + ".yaml"
	kit.Run(ctx, kit.Kubectl(), "apply", "-f", account)
	DeferCleanup(func(ctx context.Context) { kit.Run(ctx, kit.Kubectl(), "delete", "-f", account) })
	e := extension{load[unstructured.Unstructured]("config/olm/v1/clusterextension" + suffix + ".yaml")}
	cluster.MustCreate(ctx, e.Unstructured)
	DeferCleanup(remove, e.Unstructured)
	return e
}

func (e extension) ownerLabel() client.MatchingLabels {
	return client.MatchingLabels{"olm.operatorframework.io/owner-name": e.GetName()}
}

func (e extension) awaitInstalled(ctx context.Context, r release) {
	GinkgoHelper()
	Eventually(func() (string, error) {
		err := cluster.Refresh(ctx, e.Unstructured)
		installed, _, _ := unstructured.NestedString(e.Object, "status", "install", "bundle", "version")
		return fmt.Sprintf("%s: %v", installed, e.Object["status"]), err
	}).Should(HavePrefix(r.version + ": "))
}

// uninstall deletes the ClusterExtension, and waits until Kubernetes has collected what that owned.
func (e extension) uninstall(ctx context.Context) {
	GinkgoHelper()
	crds := productCRDs(ctx)
	remove(ctx, e.Unstructured)
	awaitGone(ctx, kit.ManagerDeployment())
	Consistently(productCRDs).WithArguments(ctx).Should(Equal(crds))
}

func applySettings(ctx context.Context, change func(*v1alpha1.BuilderManagerSpec)) {
	GinkgoHelper()
	manager := kit.BuilderManager()
	cluster.Edit(ctx, manager, func() { change(&manager.Spec) })
	kit.Run(ctx, kit.Kubectl(), "wait", "buildermanager", "cluster", "--for", "condition=SettingsApplied", "--timeout", "3m")
}

var _ = Describe("builder-manager under OLM v1", Label("olm-v1"), Ordered, func() {
	var (
		catalog *unstructured.Unstructured
		e       extension
		t       *tenant
	)
	BeforeAll(func(ctx SpecContext) {
		catalog = useOLMv1(ctx, &previous)
		e = extend(ctx, "")
		e.awaitInstalled(ctx, previous)
		Eventually(cluster.Current(ctx, kit.BuilderManager())).Should(beActive())
		t = fillTenant(ctx)
	})

	It("upgrades from the previous release by channel, and loses nothing", func(ctx SpecContext) {
		setField(ctx, catalog, tagOf(current.catalog), catalogImage...)
		e.awaitInstalled(ctx, current)
		t.expectUpgraded(ctx)
		bindings := &rbacv1.ClusterRoleBindingList{}
		Expect(cluster.List(ctx, bindings, e.ownerLabel())).To(Succeed())
		Expect(bindings.Items).To(HaveLen(1), "the account must be able to delete the previous release's binding")
	})

	It("installs as an account that cannot take what is not the operator's", func(ctx SpecContext) {
		const installer = "builder-manager-installer"
		const crds, rbac = "customresourcedefinitions", rbacv1.GroupName
		Expect(may(ctx, installer, authorizationv1.ResourceAttributes{Verb: "patch", Group: apiextensionsv1.GroupName, Resource: crds,
			Name: "packages.fission.io"})).To(BeTrue())
		for _, act := range []authorizationv1.ResourceAttributes{
			{Verb: "delete", Group: apiextensionsv1.GroupName, Resource: crds, Name: "httptriggers.fission.io"},
			{Verb: "escalate", Group: rbac, Resource: "clusterroles"}, {Verb: "bind", Group: rbac, Resource: "clusterroles"},
			{Verb: "patch", Group: rbac, Resource: "clusterroles", Name: "view"},
			{Verb: "delete", Group: rbac, Resource: "clusterrolebindings", Name: "cluster-admin"},
			{Verb: "list", Resource: "secrets"}, {Verb: "create", Resource: "secrets", Namespace: t.namespace},
		} {
			Expect(may(ctx, installer, act)).To(BeFalse(), act.String())
		}
	})

	It("takes settings from the BuilderManager in the same container", func(ctx SpecContext) {
		before := cluster.AwaitManager(ctx)
		applySettings(ctx, func(spec *v1alpha1.BuilderManagerSpec) {
			spec.Settings = v1alpha1.Settings{HTTPSProxy: refusingProxy, GitWebhookEnabled: new(true)}
			spec.Storage.Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("700m")}
		})
		storage := &appsv1.Deployment{ObjectMeta: storagepod.Meta(kit.OperatorNamespace)}
		cluster.AwaitRollout(ctx, storage)
		Expect(storage.Spec.Template.Spec.Containers[0].Resources.Limits.Cpu().String()).To(Equal("700m"))
		proxied := kit.Package(t.idle, "proxied", kit.Files{"build.sh": `mkdir -p "$DEPLOY_PKG" && echo "$https_proxy" > "$DEPLOY_PKG/proxy"`})
		cluster.MustCreate(ctx, proxied)
		Expect(output(ctx, proxied)).To(Equal(kit.Files{"proxy": refusingProxy + "\n"}))
		Expect(cluster.Exec(ctx, t.git.pod, nil, "sh", "-c", "wget -O- --post-data {} http://builder-manager-git-webhook."+
			kit.OperatorNamespace+".svc 2>&1 || true")).To(ContainSubstring("server returned error"))
		Expect(cluster.AwaitManager(ctx)).To(And(
			HaveField("UID", before.UID), HaveField("Status.ContainerStatuses", ConsistOf(HaveField("RestartCount", BeZero())))))
	})

	It("leaves every CRD, Package and archive when it is uninstalled, and finds them again when installed anew", func(ctx SpecContext) {
		e.uninstall(ctx)
		t.expectKept(ctx)

		e.Unstructured = load[unstructured.Unstructured]("config/olm/v1/clusterextension.yaml")
		cluster.MustCreate(ctx, e.Unstructured)
		e.awaitInstalled(ctx, current)
		again := kit.Package(t.idle, "again", copied("again"))
		cluster.MustCreate(ctx, again)
		Expect(output(ctx, again)).To(HaveKeyWithValue("hello.txt", "again"))
		t.expectKept(ctx)
	})
})

var _ = It("has a way out of OLM v1 that keeps the CRDs even where the extension owns them", Label("olm-v1"), func(ctx SpecContext) {
	useOLMv1(ctx, &current)
	e := extend(ctx, "")
	e.awaitInstalled(ctx, current)
	Eventually(cluster.Current(ctx, kit.BuilderManager())).Should(beActive())
	env := kit.Environment(cluster.NewNamespace(ctx, nil), "shell", busybox)
	pkg := kit.Package(env, "hello", copied("hello"))
	cluster.MustCreate(ctx, env, pkg)
	archive := output(ctx, pkg)
	crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "packages.fission.io"}}
	cluster.Edit(ctx, crd, func() {
		crd.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(e, e.GroupVersionKind())}
	})

	kit.Manual{}.Follow(ctx, "docs/install.md", "--cascade=orphan")
	awaitGone(ctx, e.Unstructured)
	awaitGone(ctx, kit.ManagerDeployment())
	Consistently(cluster.Current(ctx, crd)).Should(And(HaveField("DeletionTimestamp", BeNil()), HaveField("OwnerReferences", BeEmpty())))
	Expect(output(ctx, pkg)).To(Equal(archive))
	roles := &rbacv1.ClusterRoleList{}
	Expect(cluster.List(ctx, roles, e.ownerLabel())).To(Succeed())
	Expect(roles.Items).To(BeEmpty())

	By("installing again")
	e.Unstructured = load[unstructured.Unstructured]("config/olm/v1/clusterextension.yaml")
	cluster.MustCreate(ctx, e.Unstructured)
	e.awaitInstalled(ctx, current)
	cluster.AwaitManager(ctx)
	Expect(output(ctx, pkg)).To(Equal(archive))
})

var _ = Describe("Under OLM v1 with Fission's CRDs", Label("olm-v1"), func() {
	BeforeEach(func(ctx SpecContext) { useOLMv1(ctx, &current) })

	It("builder-manager-fission says that it waits for them, and takes no Package or archive along when it goes", func(ctx SpecContext) {
		e := extend(ctx, "-fission")
		e.awaitInstalled(ctx, current)
		Eventually(cluster.Current(ctx, kit.BuilderManager())).Should(kit.HaveCondition(
			v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.WaitingForCRDsReason, "Environment.fission.io, Package.fission.io"))
		cluster.AwaitRollout(ctx, kit.ManagerDeployment())

		crds := installFissionCRDs(ctx)
		applySettings(ctx, func(spec *v1alpha1.BuilderManagerSpec) {
			spec.Settings.BuiltinStorage, spec.Storage.Mode = new(true), v1alpha1.StorageBuiltin
		})
		env := kit.Environment(cluster.NewNamespace(ctx, nil), "shell", busybox)
		env.Spec.Runtime.Image = busybox
		pkg := kit.Package(env, "hello", copied("hello"))
		cluster.MustCreate(ctx, env, pkg)
		archive := output(ctx, pkg)
		Expect(cluster.AwaitManager(ctx).Status.ContainerStatuses).To(ConsistOf(HaveField("RestartCount", BeZero())))

		e.uninstall(ctx)
		Expect(crds.replaced(ctx)).To(BeEmpty())
		Expect(output(ctx, pkg)).To(Equal(archive))
	})

	It("builder-manager is refused, and changes none of them", func(ctx SpecContext) {
		crds := installFissionCRDs(ctx)
		e := extend(ctx, "")
		Eventually(cluster.Current(ctx, e.Unstructured)).Should(WithTransform(kit.Conditions, ContainElement(And(
			HaveField("Reason", "Retrying"), HaveField("Message", ContainSubstring(".fission.io"))))))
		e.uninstall(ctx)
		Expect(crds.replaced(ctx)).To(BeEmpty())
	})
})
