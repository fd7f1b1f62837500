//go:build e2e

package e2e_test

import (
	"context"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/releasetest"
)

var workloadKindScenarios = []scenarioSpec{
	{"updates and rolls back every container that has the image, init containers too", func(ctx context.Context, s *releaseScenario) {
		deployment := s.deployFirstRelease(ctx, func(deployment *appsv1.Deployment) {
			pod := &deployment.Spec.Template.Spec
			image := pod.Containers[0].Image
			pod.InitContainers = []corev1.Container{
				{Name: "migrate", Image: image, Command: []string{"cat", "version"}},
				{Name: "unrelated", Image: busybox, Command: []string{"true"}},
			}
			pod.Containers = append(pod.Containers, corev1.Container{Name: "worker", Image: image, Command: []string{"sleep", "3600"}})
		})
		expectImages := func(image string) {
			Expect(cluster.Current(ctx, deployment)()).To(HaveField("Spec.Template.Spec", And(
				HaveField("InitContainers", HaveExactElements(HaveField("Image", image), HaveField("Image", busybox))),
				HaveField("Containers", HaveEach(HaveField("Image", image))))))
		}
		s.release(ctx, "v2", releasetest.Healthy)
		image := s.awaitReadyRelease(ctx, "v2 on base1")
		expectImages(image)
		Expect(cluster.Logs(ctx, s.listLivePods(applicationName)[0].Pod, "migrate")).To(HavePrefix("v2"))

		s.release(ctx, "v3", releasetest.CrashesAtStart)
		s.awaitRollback(ctx, "v2 on base1")
		expectImages(image)
	}},

	{"updates a StatefulSet, and is rolled back there from a pod that never gets ready", func(ctx context.Context, s *releaseScenario) {
		s.publishFirstRelease(ctx)
		template := releasetest.NewPodTemplate(s.image, applicationName)
		cluster.MustCreate(ctx, &appsv1.StatefulSet{
			ObjectMeta: releasetest.NewWorkloadMeta(s.image, applicationName),
			Spec: appsv1.StatefulSetSpec{
				Replicas: new(int32(2)), Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template,
			},
		})
		s.awaitReadyRelease(ctx, "v1 on base1")
		s.release(ctx, "v2", releasetest.Healthy)
		s.awaitReadyRelease(ctx, "v2 on base1")

		// The StatefulSet controller does not replace a pod that is not ready, even after its template is reverted.
		s.setRolloutTimeout(ctx, 30*time.Second)
		s.release(ctx, "v3", releasetest.NeverListens)
		s.awaitRollback(ctx, "v2 on base1", "not ready within 30s")
		Expect(s.listLivePods(applicationName)).To(HaveLen(2))
		Expect(s.listReleases(ctx, applicationName)).To(HaveExactElements("v1 on base1", "v2 on base1", "v3 on base1", "v2 on base1"))
	}},

	{"updates a CronJob, whose next Job runs it", func(ctx context.Context, s *releaseScenario) {
		s.publishFirstRelease(ctx)
		cronJob := &batchv1.CronJob{ObjectMeta: releasetest.NewWorkloadMeta(s.image, applicationName)}
		cronJob.Spec.Schedule = "0 0 29 2 *"
		cronJob.Spec.JobTemplate.Spec.Template.Spec = corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers: []corev1.Container{
				{Name: "job", Image: s.image.Status.Image, Command: []string{"sh", "-c", `echo "$(cat version) on $(cat /etc/release)"`}},
			},
		}
		cluster.MustCreate(ctx, cronJob)
		runJob := func(name, expected string) {
			pollUntil(func(g Gomega) {
				g.Expect(cluster.Refresh(ctx, cronJob)).To(Succeed())
				image := cronJob.Spec.JobTemplate.Spec.Template.Spec.Containers[0].Image
				g.Expect(releasetest.ReadRelease(ctx, image).String()).To(Equal(expected))
				g.Expect(cluster.Current(ctx, s.image)()).To(And(haveConditionStatus(v1alpha1.ReadyCondition, metav1.ConditionTrue),
					haveWorkload(applicationName, And(HaveField("Kind", "CronJob"), HaveField("Image", image)))))
			}).Should(Succeed())
			runKubectl(ctx, "create", "job", name, "-n", s.namespace, "--from", "cronjob/"+applicationName)
			pollUntil(cluster.Current(ctx, &batchv1.Job{ObjectMeta: objectIn(s.namespace, name)})).Should(HaveField("Status.Succeeded", int32(1)))
			Expect(runKubectl(ctx, "logs", "-n", s.namespace, "job/"+name)).To(Equal(expected + "\n"))
		}
		s.release(ctx, "v2", releasetest.Healthy)
		runJob("edited", "v2 on base1")
		s.patchBase(ctx, releasetest.Base{Name: "base2"})
		runJob("patched", "v2 on base2")
	}},
}
