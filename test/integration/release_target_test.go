package integration_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsv1apply "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/internal/release"
	"github.com/buildermgr/builder-manager/internal/release/target"
	"github.com/buildermgr/builder-manager/test/functest"
)

var _ = Describe("A release target", Label("releases"), func() {
	const oldImage, newImage = "example.com/hello@sha256:01", "example.com/hello@sha256:02"
	var (
		namespace string
		targets   target.Client
		selector  target.ContainerSelector
	)
	BeforeEach(func(ctx context.Context) {
		useDefaultManager(ctx)
		selector = target.ContainerSelector{Name: "hello", Repository: "example.com/hello"}
		namespace, targets = cluster.NewNamespace(ctx, nil), target.Client{Writer: cluster, Live: cluster}
	})

	It("finds the container by its repository, and tells an applied manifest from a user's command", func(ctx context.Context) {
		deployment, _ := functest.Workload(namespace, "web", "raw", oldImage)
		pod := &deployment.Spec.Template.Spec
		pod.Containers = append(pod.Containers, corev1.Container{Name: "proxy", Image: "proxy"})
		pod.InitContainers = []corev1.Container{{Name: "migrate", Image: oldImage}}
		cluster.MustCreate(ctx, deployment)
		describe := func() *release.Workload {
			Expect(cluster.Refresh(ctx, deployment)).To(Succeed())
			return target.Describe(target.New(deployment), selector)
		}
		applyManifest := func(container, image string) {
			manifest := appsv1apply.Deployment("web", namespace).WithSpec(appsv1apply.DeploymentSpec().WithTemplate(corev1apply.PodTemplateSpec().
				WithSpec(corev1apply.PodSpec().WithContainers(corev1apply.Container().WithName(container).WithImage(image)))))
			Expect(cluster.Apply(ctx, manifest, client.FieldOwner(container+"-controller"), client.ForceOwnership)).To(Succeed())
		}

		applyManifest("proxy", "proxy:2")
		Expect(targets.Apply(ctx, target.New(deployment), selector, release.Change{From: oldImage, To: newImage}, nil)).To(Succeed())
		Expect(describe()).To(And(HaveField("Image", newImage), HaveField("IsImageDeclared", false)))
		Expect(deployment).To(Satisfy(func(d *appsv1.Deployment) bool {
			return d.Spec.Template.Spec.InitContainers[0].Image == newImage && d.Spec.Template.Spec.Containers[1].Image == "proxy:2"
		}))
		applyManifest(pod.Containers[0].Name, "example.com/hello:pinned")
		selector.Name = pod.Containers[0].Name
		Expect(describe()).To(And(HaveField("Image", "example.com/hello:pinned"), HaveField("IsImageDeclared", true)))
	})

	Describe("for a Knative Service", func() {
		var (
			service *servingv1.Service
			rollout *release.Rollout
			now     time.Time
		)
		createPod := func(ctx context.Context, condition corev1.PodCondition) {
			pod := &corev1.Pod{ObjectMeta: named(namespace, "hello-2")}
			pod.Labels = map[string]string{servingv1.ServiceLabel: "hello"}
			pod.Spec.Containers = []corev1.Container{{Name: "user-container", Image: "index.example.com/hello@sha256:02"}}
			cluster.CreatePod(ctx, pod)
			pod.Status.Conditions = []corev1.PodCondition{condition}
			Expect(cluster.Status().Update(ctx, pod)).To(Succeed())
		}
		advance := func(ctx context.Context, duration time.Duration) release.Health {
			workload, err := targets.Observe(ctx, target.New(service), selector, rollout)
			Expect(err).NotTo(HaveOccurred())
			observed := release.Observation{Now: now, Timeout: 5 * time.Minute, Workload: workload}
			for end := now.Add(duration); now.Before(end); now = now.Add(2 * time.Second) {
				observed.Now = now
				rollout.Advance(observed)
			}
			return rollout.GetHealth(observed)
		}
		BeforeEach(func() {
			service = &servingv1.Service{ObjectMeta: named(namespace, "hello")}
			service.Spec.Template.Spec.Containers = []servingv1.Container{{Image: newImage}}
			rollout, now = &release.Rollout{Stable: oldImage, Fallbacks: []string{oldImage}}, time.Now()
			rollout.Start(newImage, now)
			rollout.Seen = true
		})
		failRevision := func(message string) {
			service.Status.Conditions = []servingv1.Condition{{
				Type: "ConfigurationsReady", Status: metav1.ConditionFalse, Reason: "RevisionFailed",
				Message: `Revision "hello-2" failed with message: ` + message,
			}}
		}

		It("waits while a pod has no node, although Knative calls the revision failed", func(ctx context.Context) {
			createPod(ctx, corev1.PodCondition{Type: corev1.PodScheduled, Status: "False", Reason: "Unschedulable", Message: "Insufficient cpu"})
			failRevision("Insufficient cpu.")
			Expect(advance(ctx, 9*time.Minute).Message).To(ContainSubstring("waits for a node: Insufficient cpu"))
			Expect(rollout.Phase).To(Equal(release.Rolling))
		})

		It("finishes a rollout-duration of 380 s", func(ctx context.Context) {
			createPod(ctx, corev1.PodCondition{Type: corev1.PodReady, Status: "True"})
			service.Status.Conditions = []servingv1.Condition{{Type: "RoutesReady", Status: metav1.ConditionUnknown, Reason: "RolloutInProgress"}}
			Expect(advance(ctx, 380*time.Second).Message).To(ContainSubstring("moving traffic"))
			service.Status.Conditions = []servingv1.Condition{{Type: "Ready", Status: metav1.ConditionTrue}}
			advance(ctx, time.Minute)
			Expect(rollout.Stable).To(Equal(newImage))
		})

		It("rolls back a failed revision that has no pod, and repeats none of its log", func(ctx context.Context) {
			failRevision("Container failed with: password=secret.")
			advance(ctx, time.Second)
			Expect(rollout).To(And(HaveField("Phase", release.RollingBack), HaveField("Why", `Revision "hello-2" failed with message`)))
		})
	})
})
