package integration_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	olmcrds "github.com/operator-framework/api/crds"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/buildermgr/builder-manager/internal/install/subscription"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The manager's pod under OLM v0", func() {
	const csv = "builder-manager.v0.2.0"
	type env = []corev1.EnvVar
	var (
		ten       = corev1.EnvVar{Name: "BUILDERMGR_PACKAGE_CONCURRENCY", Value: "10"}
		two       = corev1.EnvVar{Name: ten.Name, Value: "2"}
		fromField = corev1.EnvVar{Name: "WATCH_NAMESPACE", ValueFrom: &corev1.EnvVarSource{
			FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.namespace"},
		}}
		fromSecret = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "s"}}}}
	)
	create := func(ctx context.Context, object client.Object) {
		GinkgoHelper()
		Expect(cluster.Create(ctx, object)).To(Succeed())
		DeferCleanup(func(ctx context.Context) { Expect(cluster.Delete(ctx, object)).To(Succeed()) })
	}
	subscribe := func(ctx context.Context, olmPackage string, config *olm.SubscriptionConfig) *olm.Subscription {
		made := &olm.Subscription{
			ObjectMeta: named(embedded.Namespace, olmPackage), Spec: &olm.SubscriptionSpec{Package: olmPackage, Config: config},
		}
		create(ctx, made)
		return made
	}
	podWith := func(ctx context.Context, container corev1.Container) subscription.Install {
		container.Name, container.Image = "manager", "operator"
		pod := &corev1.Pod{ObjectMeta: named(embedded.Namespace, "manager"), Spec: corev1.PodSpec{
			Containers: []corev1.Container{{Name: "mesh", Image: "proxy"}, container},
		}}
		create(ctx, pod)
		return subscription.Install{Live: cluster, Pod: client.ObjectKeyFromObject(pod), CSV: csv}
	}
	BeforeEach(func() {
		definitions := []*apiextensionsv1.CustomResourceDefinition{olmcrds.Subscription()}
		Expect(envtest.InstallCRDs(machine.Config, envtest.CRDInstallOptions{CRDs: definitions, MaxTime: time.Minute})).To(HaveLen(1))
	})

	DescribeTable("lacks variables", func(ctx context.Context, want olm.SubscriptionConfig, has corev1.Container, lacks bool) {
		subscribe(ctx, "builder-manager", &want)
		Expect(podWith(ctx, has).LacksVariables(ctx)).To(Equal(lacks))
	},
		Entry("without one", olm.SubscriptionConfig{Env: env{ten}}, corev1.Container{}, true),
		Entry("with another value", olm.SubscriptionConfig{Env: env{ten}}, corev1.Container{Env: env{two}}, true),
		Entry("with the package's own, where the admin wants it empty",
			olm.SubscriptionConfig{Env: env{{Name: fromField.Name}}}, corev1.Container{Env: env{fromField}}, true),
		Entry("without a source of them", olm.SubscriptionConfig{EnvFrom: fromSecret}, corev1.Container{}, true),
		Entry("not with all of them", olm.SubscriptionConfig{Env: env{ten, fromField}, EnvFrom: fromSecret},
			corev1.Container{Env: env{fromField, {Name: "MORE"}, ten}, EnvFrom: fromSecret}, false),
		Entry("not with the last of two values", olm.SubscriptionConfig{Env: env{two, ten}}, corev1.Container{Env: env{ten}}, false),
	)

	It("needs none of another package's Subscription", func(ctx context.Context) {
		subscribe(ctx, "builder-manager", nil)
		subscribe(ctx, "builder", &olm.SubscriptionConfig{Env: env{ten}})
		Expect(podWith(ctx, corev1.Container{}).LacksVariables(ctx)).To(BeFalse())
	})

	It("takes them to be lacking until it may read Subscriptions", func(ctx context.Context) {
		install, unbound := podWith(ctx, corev1.Container{}), rest.CopyConfig(machine.Config)
		unbound.Impersonate.UserName = "unbound"
		install.Live = kit.ConnectTo(unbound)
		Expect(install.LacksVariables(ctx)).To(BeTrue())
	})

	It("is ready without them but writes nothing, and goes to work if they are taken back", func(ctx context.Context) {
		useDefaultManager(ctx) // which leaves a BuilderManager
		stopManager(ctx)
		t := newTenant(ctx)
		cluster.MustCreate(ctx, t.env)
		pkg := t.create(ctx, t.source("v1"))
		made, pod := subscribe(ctx, "builder-manager", &olm.SubscriptionConfig{Env: env{ten}}), podWith(ctx, corev1.Container{}).Pod

		useManager(ctx, variables{"POD_NAME": pod.Name, "OPERATOR_CONDITION_NAME": csv})
		Expect(manager.Log()).To(ContainSubstring("Waiting for OLM"))
		Consistently(t.writes, 3*time.Second).Should(BeEmpty())

		cluster.Edit(ctx, made, func() { made.Spec.Config = nil })
		awaitVersion(ctx, pkg, "v1")
	})
})
