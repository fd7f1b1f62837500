//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/releasetest"
)

const policyMessage = "the image is not on the allowlist"

var blockedRolloutScenarios = []scenarioSpec{
	{"that an admission policy rejects is reported, and retried with backoff until it is admitted",
		func(ctx context.Context, s *releaseScenario) {
			deployment := s.deployFirstRelease(ctx)
			binding := s.enforceImagePolicy(ctx, deployment, fmt.Sprintf("image == %q", s.image.Status.Image), busybox)
			s.release(ctx, "v2", releasetest.Healthy)
			s.awaitStatus(ctx, haveFailedRollout(functionsv1.RolloutRefusedReason, policyMessage))
			s.expectStatusToHold(ctx, holdDuration, haveFailedRollout(functionsv1.RolloutRefusedReason, policyMessage))
			Expect(s.image).To(haveWorkload(applicationName, HaveField("Retries", BeNumerically("<", holdDuration.Seconds()))))
			s.awaitResponse(ctx, applicationName, "v1 on base1")

			Expect(cluster.Delete(ctx, binding)).To(Succeed())
			s.awaitReadyRelease(ctx, "v2 on base1")
		}},

	{"whose rollback an admission policy rejects is reported, and rolled back once that is admitted",
		func(ctx context.Context, s *releaseScenario) {
			Expect(cluster.Delete(ctx, s.blockRollback(ctx))).To(Succeed())
			s.awaitRollback(ctx, "v1 on base1")
		}},

	{"whose rollback an admission policy rejects is replaced by the next one", func(ctx context.Context, s *releaseScenario) {
		s.blockRollback(ctx)
		s.release(ctx, "v3", releasetest.Healthy)
		s.awaitReadyRelease(ctx, "v3 on base1")
	}},

	{"whose pods a quota rejects is reported, and finishes when the quota is lifted", func(ctx context.Context, s *releaseScenario) {
		s.deployFirstRelease(ctx)
		quota := &corev1.ResourceQuota{
			ObjectMeta: objectIn(s.namespace, "no-more-pods"),
			Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")}},
		}
		cluster.MustCreate(ctx, quota)
		pollUntil(cluster.Current(ctx, quota)).Should(HaveField("Status.Used", Not(BeEmpty())))
		s.release(ctx, "v2", releasetest.Healthy)
		s.awaitStatus(ctx, And(Not(kit.HaveReadyImage()), HaveField("Status.Conditions", ContainElement(And(
			HaveField("Type", v1alpha1.RolledOutCondition), HaveField("Reason", v1alpha1.PodsRejectedReason),
			HaveField("Message", ContainSubstring(quota.Name)),
		)))))
		Expect(cluster.Delete(ctx, quota)).To(Succeed())
		s.awaitReadyRelease(ctx, "v2 on base1")
	}},

	{"that makes progress for longer than its timeout finishes", func(ctx context.Context, s *releaseScenario) {
		const timeout = time.Minute
		// With the default strategy, one of 3 replicas starts at a time. Each takes 10 s, and then counts as available after 20 s more.
		deployment := s.deployFirstRelease(ctx, func(deployment *appsv1.Deployment) { deployment.Spec.Replicas = new(int32(3)) })
		cluster.Edit(ctx, deployment, func() { deployment.Spec.MinReadySeconds = 20 })
		s.setRolloutTimeout(ctx, timeout)
		s.release(ctx, "v2", releasetest.StartsIn10s)
		started := s.awaitPod(ctx, applicationName, "v2 on base1").Pod.CreationTimestamp.Time
		s.awaitReadyRelease(ctx, "v2 on base1")
		Expect(time.Since(started)).To(BeNumerically(">", timeout), "the rollout must outlast its timeout for this spec to test anything")
		Expect(s.listReleases(ctx, applicationName)).To(HaveExactElements("v1 on base1", "v2 on base1"))
	}},

	{"whose pod is unschedulable for longer than its timeout finishes", func(ctx context.Context, s *releaseScenario) {
		const timeout = time.Minute
		labels := map[string]string{"app": "affinity-target"}
		target := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "affinity-target", Labels: labels},
			Spec: corev1.PodSpec{
				TerminationGracePeriodSeconds: new(int64(0)),
				Containers:                    []corev1.Container{{Name: "sleep", Image: busybox, Command: []string{"sleep", "3600"}}},
			},
		}
		cluster.CreatePod(ctx, target.DeepCopy())
		s.deployFirstRelease(ctx, func(deployment *appsv1.Deployment) {
			deployment.Spec.Template.Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{
				RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
					{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: labels}},
				},
			}}
		})
		cluster.DeleteAndWait(ctx, target.DeepCopy())
		s.setRolloutTimeout(ctx, timeout)
		s.release(ctx, "v2", releasetest.Healthy)
		pod := s.awaitPod(ctx, applicationName, "v2 on base1").Pod.DeepCopy()
		s.expectStatusToHold(ctx, timeout+holdDuration/2, haveConditionStatus(v1alpha1.RolledOutCondition, metav1.ConditionUnknown))
		Expect(cluster.Current(ctx, pod)()).To(HaveField("Spec.NodeName", ""))

		cluster.CreatePod(ctx, target.DeepCopy())
		s.awaitReadyRelease(ctx, "v2 on base1")
	}},
}

// blockRollback crashes v2 while a policy rejects the image of v1, and waits for the report. It returns the policy's binding.
func (s *releaseScenario) blockRollback(ctx context.Context) client.Object {
	deployment := s.deployFirstRelease(ctx)
	oldImage := s.image.Status.Image
	s.release(ctx, "v2", releasetest.Healthy)
	s.awaitReadyRelease(ctx, "v2 on base1")
	binding := s.enforceImagePolicy(ctx, deployment, fmt.Sprintf("image != %q", oldImage), oldImage)
	s.crashPod(ctx)
	s.awaitStatus(ctx, And(haveFailedRollout(functionsv1.RolloutRefusedReason, policyMessage),
		haveWorkload(applicationName, HaveField("Ready", false))))
	return binding
}

// enforceImagePolicy admits an update of the namespace's Deployments only if the CEL expression holds for the variable image.
// It returns the policy's binding once the API server rejects rejectedImage for deployment.
func (s *releaseScenario) enforceImagePolicy(ctx context.Context, deployment *appsv1.Deployment, expression, rejectedImage string,
) client.Object {
	policy := &admissionv1.ValidatingAdmissionPolicy{
		ObjectMeta: objectIn("", s.namespace),
		Spec: admissionv1.ValidatingAdmissionPolicySpec{
			MatchConstraints: &admissionv1.MatchResources{
				NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.namespace}},
				ResourceRules: []admissionv1.NamedRuleWithOperations{{
					Operations: []admissionv1.OperationType{admissionv1.Update},
					APIGroups:  []string{appsv1.GroupName}, APIVersions: []string{"v1"}, Resources: []string{"deployments"},
				}},
			},
			Validations: []admissionv1.Validation{{
				Expression: "object.spec.template.spec.containers.map(c, c.image).all(image, " + expression + ")", Message: policyMessage,
			}},
		},
	}
	binding := &admissionv1.ValidatingAdmissionPolicyBinding{
		ObjectMeta: objectIn("", s.namespace),
		Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
			PolicyName: policy.Name, ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
		},
	}
	cluster.MustCreate(ctx, policy, binding)
	DeferCleanup(func(ctx context.Context) { cluster.DeleteAndWait(ctx, binding, policy) })
	pollUntil(func() error {
		changed := deployment.DeepCopy()
		changed.Spec.Template.Spec.Containers[0].Image = rejectedImage
		return cluster.Patch(ctx, changed, client.MergeFrom(&appsv1.Deployment{ObjectMeta: changed.ObjectMeta}), client.DryRunAll)
	}).Should(MatchError(ContainSubstring(policyMessage)))
	return binding
}
