package kit

import (
	"context"
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Scale sets a Deployment's replicas, and waits for them.
func (c *Cluster) Scale(ctx context.Context, deployment *appsv1.Deployment, replicas int32) {
	GinkgoHelper()
	c.Edit(ctx, deployment, func() { deployment.Spec.Replicas = &replicas })
	c.AwaitRollout(ctx, deployment)
}

// AwaitRollout also waits for the old pods to end, since they answer until then.
func (c *Cluster) AwaitRollout(ctx context.Context, deployment *appsv1.Deployment) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		g.Expect(c.Refresh(ctx, deployment)).To(Succeed())
		pods := &corev1.PodList{}
		g.Expect(c.List(ctx, pods, client.InNamespace(deployment.Namespace),
			client.MatchingLabels(deployment.Spec.Selector.MatchLabels))).To(Succeed())
		status := deployment.Status
		g.Expect(status.ObservedGeneration).To(Equal(deployment.Generation))
		g.Expect([]int32{int32(len(pods.Items)), status.UpdatedReplicas, status.ReadyReplicas}).To(HaveEach(*deployment.Spec.Replicas))
	}).Should(Succeed(), "the rollout of %s", deployment.Name)
}

// ServePod runs a pod behind a Service of the same name, and returns the base URL once the pod is ready.
func (c *Cluster) ServePod(ctx context.Context, object metav1.ObjectMeta, port int32, spec corev1.PodSpec) string {
	GinkgoHelper()
	object.Labels = map[string]string{"app": object.Name}
	spec.TerminationGracePeriodSeconds = new(int64(1))
	c.MustCreate(ctx, &corev1.Service{
		ObjectMeta: object, Spec: corev1.ServiceSpec{Selector: object.Labels, Ports: []corev1.ServicePort{{Port: port}}},
	})
	c.CreatePod(ctx, &corev1.Pod{ObjectMeta: object, Spec: spec})
	c.ReadyPod(ctx, object.Namespace, object.Labels)
	return fmt.Sprintf("http://%s.%s.svc:%d", object.Name, object.Namespace, port)
}

// CreatePod outlasts the moment in which a new namespace has no service account.
func (c *Cluster) CreatePod(ctx context.Context, pod *corev1.Pod) {
	GinkgoHelper()
	Eventually(func() error { return c.Create(ctx, pod) }).Should(Succeed())
}

// GetInClusterName returns the name by which the manager and the nodes reach an image in Registry.
func GetInClusterName(image string) string {
	GinkgoHelper()
	if os.Getenv("SANDBOX_DIR") != "" {
		image = strings.Replace(image, "localhost", "10.250.0.1", 1)
	}
	Expect(image).NotTo(HavePrefix("localhost"), "these specs need a REGISTRY that pods reach too")
	return image
}
