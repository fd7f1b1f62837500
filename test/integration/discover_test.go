package integration_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/discover"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

// stockStorage has the objects by which Fission's storage is known, until the spec ends. Nothing runs behind them.
func stockStorage(ctx context.Context, namespace string, variables ...corev1.EnvVar) *appsv1.Deployment {
	GinkgoHelper()
	labels, name := map[string]string{"svc": discover.StorageServiceName}, named(namespace, discover.StorageServiceName)
	deployment := workload.SingletonDeployment(name, labels, corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "storagesvc", Image: "fission", Env: variables}}},
	})
	service := &corev1.Service{ObjectMeta: name, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}}
	cluster.MustCreate(ctx, deployment, service)
	DeferCleanup(func(ctx context.Context) { cluster.DeleteAndWait(ctx, deployment, service) })
	return deployment
}

// inspect returns after a whole pass over the install that began after the call.
func inspect(ctx context.Context) {
	GinkgoHelper()
	for range 2 {
		install := kit.BuilderManager()
		cluster.Edit(ctx, install, func() { install.Spec.DisableEnvironmentStatus = !install.Spec.DisableEnvironmentStatus })
		await(ctx, install, HaveField("Status.ObservedGeneration", install.Generation))
	}
}

var _ = Describe("The built-in storage", Label("discover"), func() {
	ours := &appsv1.Deployment{ObjectMeta: storagepod.Meta(embedded.Namespace)}
	keys := &corev1.Secret{ObjectMeta: storagepod.Meta(embedded.Namespace)}
	beOpen := HaveField("Spec.Template.Spec.Containers", ContainElement(HaveField("Args", ContainElement("--unsigned"))))
	settings := variables{"BUILDERMGR_STORAGE_URL": ""}
	BeforeEach(func(ctx context.Context) {
		useManager(ctx, settings)
		DeferCleanup(func(ctx context.Context) {
			stopManager(ctx)
			cluster.DeleteAndWait(ctx, ours)
		})
		await(ctx, ours, Not(beOpen))
	})

	It("stays in use, and signed, beside a lookalike of Fission", func(ctx context.Context) {
		Expect(client.IgnoreAlreadyExists(cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "fission"}}))).To(Succeed())
		stockStorage(ctx, "fission")
		inspect(ctx)
		Expect(cluster.Current(ctx, kit.BuilderManager())()).To(HaveField("Status.Storage.Mode", v1alpha1.StorageBuiltin))
		Expect(cluster.Current(ctx, ours)()).NotTo(beOpen)
	})

	It("takes Fission's key from the Secret that its Deployment names, and opens only if that names none", func(ctx context.Context) {
		t := newTenant(ctx)
		secret := &corev1.Secret{ObjectMeta: named(t.namespace, "renamed"), StringData: map[string]string{"secret": "theirs"}}
		cluster.MustCreate(ctx, secret)
		stock := stockStorage(ctx, t.namespace, corev1.EnvVar{Name: "FISSION_INTERNAL_AUTH_SECRET", ValueFrom: &corev1.EnvVarSource{
			SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name}, Key: "secret"},
		}})
		configure(ctx, v1alpha1.BuilderManagerSpec{FissionNamespace: t.namespace, Storage: v1alpha1.StorageSpec{Mode: v1alpha1.StorageBuiltin}})
		acceptTheirs := HaveField("Data", HaveKeyWithValue(storagepod.FissionKey, []byte("theirs")))
		await(ctx, keys, acceptTheirs)

		By("keeping that Secret from builders")
		t.env.Spec.Builder.Container = kit.Raw(corev1.Container{EnvFrom: []corev1.EnvFromSource{{
			SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name}},
		}}})
		cluster.MustCreate(ctx, t.env)
		await(ctx, t.env, kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.ForbiddenSettingReason, secret.Name))

		By("losing the Secret, and then the manager's memory of it")
		cluster.DeleteAndWait(ctx, secret)
		for range 2 {
			inspect(ctx)
			Expect(cluster.Current(ctx, ours)()).NotTo(beOpen)
			Expect(cluster.Current(ctx, keys)()).To(acceptTheirs)
			stopManager(ctx)
			useManager(ctx, settings)
		}

		By("turning signing off in Fission")
		cluster.Edit(ctx, stock, func() { stock.Spec.Template.Spec.Containers[0].Env = nil })
		inspect(ctx)
		Expect(cluster.Current(ctx, ours)()).To(beOpen)
	})
})

var _ = It("A BuilderManager that is deleted comes back with its settings, also under a new manager", Label("discover"),
	func(ctx context.Context) {
		useDefaultManager(ctx)
		spec, install := v1alpha1.BuilderManagerSpec{AutoUpdate: new(false)}, kit.BuilderManager()
		configure(ctx, spec)
		awaitInstall(ctx, beActive())
		stopManager(ctx)
		cluster.DeleteAndWait(ctx, install)
		useDefaultManager(ctx)
		await(ctx, install, HaveField("Spec", spec), beActive())
	})
