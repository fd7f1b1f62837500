package kit

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
)

// StartShell runs the image, which has a shell, as the pod's one container, until the spec or container ends.
func (c *Cluster) StartShell(ctx context.Context, namespace, image string, spec corev1.PodSpec) *corev1.Pod {
	GinkgoHelper()
	shell := &spec.Containers[0]
	shell.Name, shell.Image, shell.Command = "shell", image, []string{"sleep", "86400"}
	spec.TerminationGracePeriodSeconds, spec.AutomountServiceAccountToken = new(int64(0)), new(false)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "shell-"}, Spec: spec}
	c.CreatePod(ctx, pod)
	DeferCleanup(func(ctx context.Context) { Expect(client.IgnoreNotFound(c.Delete(ctx, pod))).To(Succeed()) })
	Eventually(c.Current(ctx, pod)).Should(Satisfy(workload.IsReady))
	return pod
}

// MountStorage gives a shell with the built-in storage's volume at /volume, since the storage's own image has none.
func (c *Cluster) MountStorage(ctx context.Context, image string) *corev1.Pod {
	GinkgoHelper()
	server := c.ReadyPod(ctx, OperatorNamespace, storagepod.Selector())
	security := server.Spec.SecurityContext.DeepCopy()
	if security.RunAsUser == nil {
		security.RunAsUser = security.FSGroup
	}
	return c.StartShell(ctx, OperatorNamespace, image, corev1.PodSpec{
		NodeName: server.Spec.NodeName, SecurityContext: security, Volumes: server.Spec.Volumes,
		Containers: []corev1.Container{{
			SecurityContext: workload.LockedDown(),
			VolumeMounts:    []corev1.VolumeMount{{Name: server.Spec.Volumes[0].Name, MountPath: "/volume"}},
		}},
	})
}

// LoseVolume deletes the built-in storage's claim and pod, and returns once a pod is ready on a new, empty volume.
func (c *Cluster) LoseVolume(ctx context.Context) {
	GinkgoHelper()
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: storagepod.Meta(OperatorNamespace)}
	Expect(c.Refresh(ctx, claim)).To(Succeed())
	lost := claim.Spec.VolumeName
	c.DeleteVolume(ctx)
	Eventually(c.Current(ctx, claim)).Should(HaveField("Spec.VolumeName", Not(BeElementOf("", lost))))
	c.ReadyPod(ctx, OperatorNamespace, storagepod.Selector())
}

// DeleteVolume deletes the storage's claim, and each pod that may hold it, ready or not.
func (c *Cluster) DeleteVolume(ctx context.Context) {
	GinkgoHelper()
	Expect(c.Delete(ctx, &corev1.PersistentVolumeClaim{ObjectMeta: storagepod.Meta(OperatorNamespace)})).To(Succeed())
	Expect(c.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace(OperatorNamespace), client.MatchingLabels(storagepod.Selector()),
		client.GracePeriodSeconds(1))).To(Succeed())
}
