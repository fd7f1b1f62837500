//go:build e2e

package e2e_test

import (
	"context"
	"encoding/pem"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/identity"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("With the admin's settings for builders", Label("settings"), Ordered, ContinueOnFailure, func() {
	const (
		proxy    = "http://127.0.0.1:3128" // never dialled: builds only print it
		patchKey = "builder-podspec-patch.yaml"
	)
	var (
		patch                  *corev1.ConfigMap
		env, atHome            *fissionv1.Environment
		builders, name, bundle string
	)

	BeforeAll(func(ctx context.Context) {
		builders, bundle = cluster.NewNamespace(ctx, nil), newCertificate()
		apiServer := &corev1.Service{ObjectMeta: objectIn(metav1.NamespaceDefault, "kubernetes")}
		Expect(cluster.Refresh(ctx, apiServer)).To(Succeed())
		patch = &corev1.ConfigMap{ObjectMeta: objectIn(kit.OperatorNamespace, "builder-podspec-patch"), Data: map[string]string{
			patchKey: "containers:\n- name: builder\n  env:\n  - {name: FROM_PATCH, value: everywhere}\n",
		}}
		roots := &corev1.ConfigMap{
			ObjectMeta: objectIn(kit.OperatorNamespace, "builder-manager-ca-bundle"), Data: map[string]string{"ca-bundle.crt": bundle},
		}
		cluster.MustCreate(ctx, patch, roots)
		defer deleteAtEnd(patch, roots) // registered last, so that they are gone when the manager is put back
		cluster.Reconfigure(ctx, map[string]string{
			"FISSION_BUILDER_NAMESPACE": builders, "ENABLE_ISTIO": "true", "BUILDER_IMAGE_PULL_POLICY": "Always",
			"BUILDERMGR_PACKAGE_CONCURRENCY": "1", "HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": apiServer.Spec.ClusterIP,
		})

		// Only the builders of the default namespace move.
		env, atHome = kit.Environment(metav1.NamespaceDefault, builders, busybox), shellEnvironment(ctx)
		env.Spec.AllowAccessToExternalNetwork = true
		cluster.MustCreate(ctx, env)
		deleteAtEnd(env)
		name = versionedName(env)
	})

	It("the cluster-wide patch, the proxy variables and the CA bundle reach builds", func(ctx context.Context) {
		files := deployedFiles(ctx, mustBuild(ctx, scripted(atHome, "settings", `env > variables; cp "$SSL_CERT_FILE" roots`)))
		Expect(strings.Split(files["variables"], "\n")).To(ContainElements(
			"FROM_PATCH=everywhere", "HTTP_PROXY="+proxy, "https_proxy="+proxy, HavePrefix("NO_PROXY="), HavePrefix("NODE_EXTRA_CA_CERTS=/")))
		Expect(files).To(HaveKeyWithValue("roots", ContainSubstring(bundle)))
	})

	It("BUILDER_IMAGE_PULL_POLICY is the builder's", func(ctx context.Context) {
		Expect(builderPod(ctx, atHome).Spec.Containers[0].ImagePullPolicy).To(Equal(corev1.PullAlways))
	})

	It("ENABLE_ISTIO keeps the sidecar from a builder that may reach the outside", func(ctx context.Context) {
		Expect(builderPod(ctx, env).Annotations).To(HaveKeyWithValue(istioAnnotation, "false"))
		Expect(builderPod(ctx, atHome).Annotations).NotTo(HaveKey(istioAnnotation))
	})

	It("BUILDERMGR_PACKAGE_CONCURRENCY caps the builds of all namespaces together", func(ctx context.Context) {
		first, second := gated(atHome, "first", ""), scripted(env, env.Name, "")
		cluster.MustCreate(ctx, first)
		pod := awaitGate(ctx, first)
		cluster.MustCreate(ctx, second)
		deleteAtEnd(second)
		queued := kit.WaitFor(v1alpha1.QueuedReason, "BUILDERMGR_PACKAGE_CONCURRENCY is 1")
		Eventually(cluster.Current(ctx, second)).Should(queued)
		Consistently(cluster.Current(ctx, second)).Should(queued)
		openGate(ctx, pod, first)
		awaitBuilt(ctx, first, second)
	})

	It("FISSION_BUILDER_NAMESPACE moves a builder, and a finalizer removes it from there", func(ctx context.Context) {
		Eventually(cluster.Current(ctx, env)).Should(kit.BeReady())
		Expect(builderObjects(ctx, env)()).To(Equal(wholeBuilder(builders, name)))
		Expect(env.Finalizers).To(ConsistOf(v1alpha1.BuilderFinalizer))
		Expect(builderPod(ctx, atHome).Namespace).To(Equal(atHome.Namespace))

		Expect(cluster.Delete(ctx, env)).To(Succeed())
		awaitGone(ctx, env)
		Eventually(builderObjects(ctx, env)).Should(BeEmpty())
	})

	It("a forbidden setting is refused when it comes from the cluster-wide patch", func(ctx context.Context) {
		cluster.Edit(ctx, patch, func() { patch.Data[patchKey] = "serviceAccountName: default\n" })
		killPod(ctx, cluster.AwaitManager(ctx))
		refused := shellEnvironment(ctx)
		Eventually(cluster.Current(ctx, refused)).
			Should(kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionFalse, v1alpha1.ForbiddenSettingReason, "serviceAccountName"))
		Expect(builderObjects(ctx, refused)()).To(BeEmpty())
	})
})

var _ = Describe("With the admin's settings for the manager", Label("settings"), Ordered, ContinueOnFailure, func() {
	var watched string

	BeforeAll(func(ctx context.Context) {
		watched = cluster.NewNamespace(ctx, nil)
		cluster.Reconfigure(ctx, map[string]string{"WATCH_NAMESPACE": watched, "DISABLE_OWNER_REFERENCES": "true"})
	})
	readyEnvironment := func(ctx context.Context, name string) *fissionv1.Environment {
		GinkgoHelper()
		env := kit.Environment(watched, name, busybox)
		cluster.MustCreate(ctx, env)
		Eventually(cluster.Current(ctx, env)).Should(kit.BeReady())
		return env
	}

	It("WATCH_NAMESPACE leaves other namespaces alone", func(ctx context.Context) {
		outside := shellEnvironment(ctx)
		ignored := scripted(outside, "ignored", "")
		cluster.MustCreate(ctx, ignored)
		mustBuild(ctx, scripted(readyEnvironment(ctx, "inside"), "built", ""))
		Expect(builderObjects(ctx, outside)()).To(BeEmpty())
		Expect(cluster.Current(ctx, ignored)()).To(HaveField("Status.Conditions", BeEmpty()))
	})

	It("DISABLE_OWNER_REFERENCES leaves the clean-up to a finalizer", func(ctx context.Context) {
		env := readyEnvironment(ctx, "unowned")
		Expect(env.Finalizers).To(ConsistOf(v1alpha1.BuilderFinalizer))
		Expect(runKubectl(ctx, "get", "-n", watched, "deployments,services", "-o", "yaml")).
			To(And(ContainSubstring("name: unowned-"), Not(ContainSubstring("ownerReferences"))))
		Expect(cluster.Delete(ctx, env)).To(Succeed())
		awaitGone(ctx, env)
		Eventually(builderObjects(ctx, env)).Should(BeEmpty())
	})

	It("a bad value stops start-up with its name", func(ctx context.Context) {
		setManagerEnv(ctx, "BUILDERMGR_PACKAGE_CONCURRENCY=many", "ENABLE_ISTIO=perhaps")
		DeferCleanup(setManagerEnv, "BUILDERMGR_PACKAGE_CONCURRENCY-", "ENABLE_ISTIO-")
		var stopped corev1.Pod
		Eventually(func() []corev1.Pod { return cluster.Pods(ctx, kit.OperatorNamespace, kit.ManagerLabels) }).Should(ContainElement(
			HaveField("Status.ContainerStatuses", ContainElement(HaveField("LastTerminationState.Terminated", Not(BeNil())))), &stopped))
		Eventually(func() (string, error) { return cluster.Logs(ctx, &stopped, "manager") }).
			Should(And(ContainSubstring(`BUILDERMGR_PACKAGE_CONCURRENCY: "many"`), ContainSubstring(`ENABLE_ISTIO: "perhaps"`)))
	})

	// Reconfigure would wait for a leader. The outer container's end puts the variables back.
	Context("and with no leader election and no finalizer", func() {
		lease := &coordinationv1.Lease{ObjectMeta: objectIn(kit.OperatorNamespace, "builder-manager")}

		BeforeAll(func(ctx context.Context) {
			scaleManager(ctx, 0)
			Expect(cluster.Delete(ctx, lease)).To(Succeed())
			setManagerEnv(ctx, "LEADER_ELECTION_ENABLED=false", "FINALIZER_ENABLED=false")
			scaleManager(ctx, 1)
		})

		It("LEADER_ELECTION_ENABLED=false builds without a Lease", func(ctx context.Context) {
			mustBuild(ctx, scripted(readyEnvironment(ctx, "leaderless"), "leaderless", ""))
			Expect(cluster.Refresh(ctx, lease)).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
		})

		It("FINALIZER_ENABLED=false adds none, and a builder orphaned meanwhile is swept at start", func(ctx context.Context) {
			env := readyEnvironment(ctx, "orphaning")
			Expect(env.Finalizers).To(BeEmpty())
			scaleManager(ctx, 0)
			Expect(cluster.Delete(ctx, env)).To(Succeed())
			awaitGone(ctx, env)
			Consistently(builderObjects(ctx, env)).Should(HaveLen(3))
			scaleManager(ctx, 1)
			Eventually(builderObjects(ctx, env)).Should(BeEmpty())
		})
	})
})

// scaleManager waits until exactly that many pods exist, and makes it one again when the spec ends.
func scaleManager(ctx context.Context, replicas int32) {
	GinkgoHelper()
	deployment := kit.ManagerDeployment()
	scale := func(ctx context.Context, replicas int32) {
		cluster.Edit(ctx, deployment, func() { deployment.Spec.Replicas = &replicas })
	}
	scale(ctx, replicas)
	DeferCleanup(scale, int32(1))
	Eventually(func() ([]corev1.Pod, error) {
		pods := &corev1.PodList{}
		err := cluster.List(ctx, pods, client.InNamespace(kit.OperatorNamespace), client.MatchingLabels(kit.ManagerLabels))
		return pods.Items, err
	}).Should(HaveLen(int(replicas)))
}

// deleteAtEnd is for objects outside the namespaces that a spec made.
func deleteAtEnd(objects ...client.Object) {
	DeferCleanup(func(ctx context.Context) {
		for _, object := range objects {
			Expect(client.IgnoreNotFound(cluster.Delete(ctx, object))).To(Succeed())
		}
	})
}

func newCertificate() string {
	GinkgoHelper()
	certificateAndKey, err := identity.Generate()
	Expect(err).NotTo(HaveOccurred())
	certificate, _ := pem.Decode(certificateAndKey)
	return string(pem.EncodeToMemory(certificate))
}
