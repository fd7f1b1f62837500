//go:build e2e

package e2e_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = It("A builder pod goes even if the signal to stop comes before its agent runs", Label("environment"), func(ctx context.Context) {
	env := shellEnvironment(ctx)
	late := &corev1.Pod{ObjectMeta: objectIn(env.Namespace, "late"), Spec: builderPod(ctx, env).Spec}
	// The shell holds the agent back, as a busy node does for a moment. Like any process 1 with no handler, it ignores the signal.
	builder := &late.Spec.Containers[0]
	builder.Command = append([]string{"sh", "-c", `sleep 8; exec "$@"`, "sh"}, builder.Command...)
	cluster.MustCreate(ctx, late)
	Eventually(cluster.Current(ctx, late)).Should(HaveField("Status.Phase", corev1.PodRunning))
	Expect(cluster.Delete(ctx, late)).To(Succeed())
	awaitGone(ctx, late)
})

var _ = Describe("A builder that cannot start", Label("environment"), Ordered, ContinueOnFailure, func() {
	environments, packages := map[string]*fissionv1.Environment{}, map[string]*fissionv1.Package{}
	var namespace string

	BeforeAll(func(ctx context.Context) {
		namespace = cluster.NewNamespace(ctx, nil)
		withPod := func(name string, pod corev1.PodSpec) *fissionv1.Environment {
			env := kit.Environment(namespace, name, busybox)
			env.Spec.Builder.PodSpec = kit.Raw(pod)
			return env
		}
		restricted := cluster.NewNamespace(ctx, map[string]string{podSecurityLabel: "restricted"})
		for _, env := range []*fissionv1.Environment{
			kit.Environment(namespace, "pull", absentImage()),
			kit.Environment(namespaceWithoutPods(ctx), "quota", busybox),
			kit.Annotated(kit.Environment(restricted, "admission", busybox), v1alpha1.SecurityAnnotation, "image"),
			withPod("crash", corev1.PodSpec{InitContainers: []corev1.Container{
				{Name: "prepare", Image: busybox, Command: []string{"sh", "-c", "exit 7"}},
			}}),
			withPod("volume", corev1.PodSpec{
				Volumes: []corev1.Volume{configMapVolume("not-there")},
				Containers: []corev1.Container{
					{Name: workload.BuilderContainer, VolumeMounts: []corev1.VolumeMount{{Name: "not-there", MountPath: "/settings"}}},
				},
			}),
			withPod("node", corev1.PodSpec{NodeSelector: map[string]string{"buildermgr.dev/no-node-has-this": "true"}}),
		} {
			environments[env.Name], packages[env.Name] = env, scripted(env, env.Name, "")
			cluster.MustCreate(ctx, env, packages[env.Name])
		}
	})

	DescribeTable("gives the cause on the Environment and on its Package", func(ctx context.Context, name, reason, detail string) {
		Eventually(cluster.Current(ctx, environments[name])).
			Should(kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionFalse, reason, detail))
		Eventually(cluster.Current(ctx, packages[name])).Should(kit.WaitFor(reason, detail))
	},
		Entry("an image that cannot be pulled", "pull", v1alpha1.ImagePullFailedReason, "busybox:absent"),
		Entry("a quota", "quota", v1alpha1.QuotaExceededReason, "no-pods"),
		Entry("admission", "admission", v1alpha1.AdmissionDeniedReason, "violates PodSecurity"),
		Entry("a crash", "crash", v1alpha1.BuilderCrashedReason, "exit code 7"),
		Entry("a missing volume", "volume", v1alpha1.BuilderStartingReason, `"not-there" not found`),
		Entry("no node", "node", v1alpha1.UnschedulableReason, "selector"),
	)

	It("builds what waited once it is mended", func(ctx context.Context) {
		env := environments["pull"]
		cluster.Edit(ctx, env, func() { env.Spec.Builder.Image = busybox })
		awaitBuilt(ctx, packages["pull"])
		Eventually(cluster.Current(ctx, env)).Should(kit.BeReady())
	})

	// The CRD's own rules refuse the plainer settings, such as hostNetwork, before the operator sees them.
	DescribeTable("is never made with", func(ctx context.Context, name string, pod corev1.PodSpec, detail string) {
		env := kit.Environment(namespace, name, busybox)
		env.Spec.Builder.PodSpec = kit.Raw(pod)
		cluster.MustCreate(ctx, env)
		Eventually(cluster.Current(ctx, env)).
			Should(kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionFalse, v1alpha1.ForbiddenSettingReason, detail))
		Expect(builderObjects(ctx, env)()).To(BeEmpty())
	},
		Entry("an API token", "token", corev1.PodSpec{Volumes: []corev1.Volume{{Name: "token", VolumeSource: corev1.VolumeSource{
			Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
				{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token"}},
			}},
		}}}}, "API credential"),
		Entry("the storage key", "key", corev1.PodSpec{Volumes: []corev1.Volume{{Name: "key", VolumeSource: corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: storagepod.Name},
		}}}}, "signing key"),
		Entry("no seccomp profile", "seccomp", corev1.PodSpec{SecurityContext: &corev1.PodSecurityContext{
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeUnconfined},
		}}, "Unconfined"),
	)

	It("is refused by the API server when it asks for the node's network", func(ctx context.Context) {
		env := kit.Environment(namespace, "network", busybox)
		env.Spec.Builder.PodSpec = kit.Raw(corev1.PodSpec{HostNetwork: true})
		Expect(cluster.Create(ctx, env, client.DryRunAll)).To(MatchError(ContainSubstring("hostNetwork")))
	})
})

func namespaceWithoutPods(ctx context.Context) string {
	GinkgoHelper()
	quota := &corev1.ResourceQuota{
		ObjectMeta: objectIn(cluster.NewNamespace(ctx, nil), "no-pods"),
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")}},
	}
	cluster.MustCreate(ctx, quota)
	Eventually(cluster.Current(ctx, quota)).Should(HaveField("Status.Used", HaveKey(corev1.ResourcePods)))
	return quota.Namespace
}
