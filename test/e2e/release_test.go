//go:build e2e

package e2e_test

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/releasetest"
)

const releaseContainerText = "A release"

// The scenarios spend most of their time waiting, so they all run in BeforeAll, and each spec reports the result of one.
var _ = Describe(releaseContainerText, Label("releases"), Ordered, ContinueOnFailure, func() {
	const maxStatusLag = 15 * time.Second
	specs := slices.Concat(manualRollbackScenarios, crashScenarios, blockedRolloutScenarios, baseScenarios, workloadKindScenarios)
	var monitor *releasetest.Monitor
	var failures map[string]string

	BeforeAll(func(ctx context.Context) {
		allowPlainPushes(ctx)
		monitor = releasetest.StartMonitor(ctx, cluster, maxStatusLag)
		failures = runScenarios(ctx, monitor, selectFocusedScenarios(releaseContainerText, specs))
	})

	for _, spec := range specs {
		It(spec.text, func() {
			Expect(failures).To(HaveKey(spec.text), "the scenario did not run")
			if failures[spec.text] != "" {
				Fail(failures[spec.text])
			}
		})
	}

	// This one runs alone, because it stops the manager.
	It("is rolled back from a crash that no manager saw, and continues after a manager restart", func(ctx context.Context) {
		s := &releaseScenario{monitor: monitor, namespace: cluster.NewNamespace(ctx, nil)}
		s.publishFirstRelease(ctx)
		s.addDeployments(ctx, []string{applicationName, "second"})

		s.release(ctx, "v2", releasetest.Healthy)
		s.awaitResponse(ctx, applicationName, "v2 on base1")
		cluster.Scale(ctx, kit.ManagerDeployment(), 0)
		DeferCleanup(cluster.Scale, kit.ManagerDeployment(), int32(1))
		pod := s.crashPod(ctx)
		pollUntil(cluster.Current(ctx, pod)).Should(HaveField("Status.ContainerStatuses", HaveEach(HaveField("RestartCount", Not(BeZero())))))
		cluster.Scale(ctx, kit.ManagerDeployment(), 1)
		s.awaitRollback(ctx, "v1 on base1")

		s.release(ctx, "v3", releasetest.Healthy)
		s.awaitPod(ctx, applicationName, "v3 on base1")
		killPod(ctx, cluster.AwaitManager(ctx))
		s.awaitResponse(ctx, "second", "v3 on base1")
		s.awaitReadyRelease(ctx, "v3 on base1")
		Expect(s.listReleases(ctx, applicationName)).To(HaveExactElements("v1 on base1", "v2 on base1", "v1 on base1", "v3 on base1"))
		Expect(s.listReleases(ctx, "second")).To(HaveExactElements("v1 on base1", "v3 on base1"))
		s.expectStabilizationBetween(ctx, applicationName, "second", "v3 on base1")
	})
})

// expectStabilizationBetween checks that the next workload got the release only after it was stable on the previous one.
func (s *releaseScenario) expectStabilizationBetween(ctx context.Context, previous, next, release string) {
	readyAt := s.awaitPod(ctx, previous, release).ReadyAt
	Expect(readyAt).NotTo(BeZero())
	// The API server's timestamps are in whole seconds.
	Expect(s.awaitPod(ctx, next, release).Pod.CreationTimestamp.Sub(readyAt)).To(BeNumerically(">=", stabilizationPeriod-time.Second))
}

func useRecreate(deployment *appsv1.Deployment) {
	deployment.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
}

var crashScenarios = []scenarioSpec{
	{"that serves for 10 s and exits is rolled back, and the next base patch goes onto the version that runs",
		func(ctx context.Context, s *releaseScenario) {
			s.deployFirstRelease(ctx)
			s.release(ctx, "v2", releasetest.CrashesAfter10s)
			s.awaitRollback(ctx, "v1 on base1", "exit code 3")

			s.patchBase(ctx, releasetest.Base{Name: "base2"})
			s.awaitStable(ctx, s.awaitResponse(ctx, applicationName, "v1 on base2"))
			s.expectStatusToHold(ctx, holdDuration,
				And(haveFailedRollout(functionsv1.RolledBackReason), haveConditionStatus(v1alpha1.BaseUpToDateCondition, metav1.ConditionTrue)))
			Expect(s.listReleases(ctx, applicationName)).To(HaveExactElements("v1 on base1", "v2 on base1", "v1 on base1", "v1 on base2"))
		}},

	{"that exits after 3 s reaches only the first of three Deployments with no probe, and its fix reaches each in turn",
		func(ctx context.Context, s *releaseScenario) {
			s.publishFirstRelease(ctx)
			s.addDeployments(ctx, []string{applicationName, "second", "third"}, func(deployment *appsv1.Deployment) {
				deployment.Spec.Template.Spec.Containers[0].ReadinessProbe = nil
			})
			s.release(ctx, "v2", releasetest.CrashesAfter3s)
			s.awaitRollback(ctx, "v1 on base1", "exit code 3")

			s.release(ctx, "v3", releasetest.Healthy)
			for _, name := range []string{"second", "third"} {
				s.awaitResponse(ctx, name, "v3 on base1")
				Expect(s.listReleases(ctx, name)).To(HaveExactElements("v1 on base1", "v3 on base1"))
			}
			s.awaitReadyRelease(ctx, "v3 on base1")
			s.expectStabilizationBetween(ctx, applicationName, "second", "v3 on base1")
			s.expectStabilizationBetween(ctx, "second", "third", "v3 on base1")
		}},

	{"that never opens its port is replaced at once by the next one, and is never the target of a rollback",
		func(ctx context.Context, s *releaseScenario) {
			s.deployFirstRelease(ctx, useRecreate)
			s.release(ctx, "v2", releasetest.NeverListens)
			s.awaitPod(ctx, applicationName, "v2 on base1")
			s.expectStatusToHold(ctx, holdDuration, And(Not(kit.HaveReadyImage()), haveWorkload(applicationName, HaveField("Ready", false))))
			s.release(ctx, "v3", releasetest.CrashesAtStart)
			s.awaitRollback(ctx, "v1 on base1", "exit code 3")

			s.release(ctx, "v4", releasetest.NeverListens)
			s.awaitPod(ctx, applicationName, "v4 on base1")
			s.release(ctx, "v5", releasetest.Healthy)
			s.awaitReadyRelease(ctx, "v5 on base1")
			Expect(s.listReleases(ctx, applicationName)).
				To(HaveExactElements("v1 on base1", "v2 on base1", "v3 on base1", "v1 on base1", "v4 on base1", "v5 on base1"))
		}},

	{"that crashes after stabilization is rolled back within the rollout timeout", func(ctx context.Context, s *releaseScenario) {
		s.deployFirstRelease(ctx)
		s.release(ctx, "v2", releasetest.Healthy)
		image := s.awaitReadyRelease(ctx, "v2 on base1")
		s.awaitStatus(ctx, haveWorkload(applicationName, And(HaveField("Phase", "Done"), HaveField("Stable", image))))
		Expect(time.Since(s.awaitPod(ctx, applicationName, "v2 on base1").ReadyAt)).To(BeNumerically(">=", stabilizationPeriod-time.Second))
		s.crashPod(ctx)
		s.awaitRollback(ctx, "v1 on base1", "exit code 3")
	}},

	{"that crashes after the rollout timeout is reported and left in place", func(ctx context.Context, s *releaseScenario) {
		const timeout = time.Minute
		s.deployFirstRelease(ctx)
		s.setRolloutTimeout(ctx, timeout)
		s.release(ctx, "v2", releasetest.Healthy)
		s.awaitReadyRelease(ctx, "v2 on base1")
		s.expectStatusToHold(ctx, timeout+2*time.Second, kit.HaveReadyImage())
		pod := s.crashPod(ctx)
		s.awaitStatus(ctx, And(haveFailedRollout(v1alpha1.WorkloadFailingReason), haveWorkload(applicationName, HaveField("Ready", false))))

		Expect(cluster.Delete(ctx, pod)).To(Succeed())
		s.awaitReadyRelease(ctx, "v2 on base1")
		Expect(s.listReleases(ctx, applicationName)).To(HaveExactElements("v1 on base1", "v2 on base1"))
	}},

	{"is taken from the workload after a restore without status, as the target of rollbacks and base patches",
		func(ctx context.Context, s *releaseScenario) {
			s.deployFirstRelease(ctx)
			s.restoreImageWithoutStatus(ctx)
			s.awaitReadyRelease(ctx, "v1 on base1")
			Expect(s.monitor.ListPods(s.namespace, applicationName)).To(HaveLen(1))
			s.release(ctx, "v2", releasetest.CrashesAtStart)
			s.awaitRollback(ctx, "v1 on base1")

			// Now the Package's archive is not the one that runs.
			s.restoreImageWithoutStatus(ctx)
			s.awaitRollback(ctx, "v1 on base1")
			s.patchBase(ctx, releasetest.Base{Name: "base2"})
			s.awaitResponse(ctx, applicationName, "v1 on base2")
		}},
}

func (s *releaseScenario) restoreImageWithoutStatus(ctx context.Context) {
	backup := cluster.BackUp(ctx, s.image)
	cluster.DeleteAndWait(ctx, s.image)
	cluster.Restore(ctx, backup, s.namespace, s.image)
}

var manualRollbackScenarios = []scenarioSpec{
	{"that never opens its port is replaced at once by `rollback` under strategy Recreate", func(ctx context.Context, s *releaseScenario) {
		s.deployFirstRelease(ctx, useRecreate)
		s.release(ctx, "v2", releasetest.NeverListens)
		s.awaitPod(ctx, applicationName, "v2 on base1")
		newDeveloper(ctx, s.namespace).expect(ctx, 0, "rollback", applicationName)
		s.awaitReadyRelease(ctx, "v1 on base1")

		s.patchBase(ctx, releasetest.Base{Name: "base2"})
		s.awaitReadyRelease(ctx, "v1 on base2")
		Expect(s.listReleases(ctx, applicationName)).To(HaveExactElements("v1 on base1", "v2 on base1", "v1 on base1", "v1 on base2"))
	}},
	{"stays undone after `kubectl rollout undo` during stabilization, through a base patch, until new source arrives",
		func(ctx context.Context, s *releaseScenario) { s.checkRolloutUndo(ctx, "Stabilizing") }},
	{"stays undone after `kubectl rollout undo` once stable, through a base patch, until new source arrives",
		func(ctx context.Context, s *releaseScenario) { s.checkRolloutUndo(ctx, "Done") }},
}

// checkRolloutUndo undoes a release that responds with status 500 when its rollout has reached phase.
func (s *releaseScenario) checkRolloutUndo(ctx context.Context, phase string) {
	const reason = v1alpha1.ManualRollbackReason
	s.deployFirstRelease(ctx)
	s.release(ctx, "v2", releasetest.Responds500)
	faulty := s.awaitPod(ctx, applicationName, "v2 on base1")
	s.awaitStatus(ctx, haveWorkload(applicationName, And(HaveField("Image", faulty.Image()), HaveField("Phase", phase))))
	_, err := releasetest.GetResponse(ctx, cluster, faulty.Pod)
	Expect(err).To(MatchError(apierrors.IsInternalError, "IsInternalError"))

	runKubectl(ctx, "rollout", "undo", "-n", s.namespace, "deployment/"+applicationName)
	s.awaitStatus(ctx, haveFailedRollout(reason))
	s.awaitResponse(ctx, applicationName, "v1 on base1")
	s.expectStatusToHold(ctx, holdDuration, haveFailedRollout(reason))
	pollUntil(func() ([]corev1.Event, error) {
		events := &corev1.EventList{}
		err := cluster.List(ctx, events, client.InNamespace(s.namespace), client.MatchingFields{"involvedObject.uid": string(s.image.UID)})
		return events.Items, err
	}).Should(ContainElement(HaveField("Reason", reason)))

	s.patchBase(ctx, releasetest.Base{Name: "base2"})
	s.awaitStable(ctx, s.awaitResponse(ctx, applicationName, "v1 on base2"))
	s.awaitStatus(ctx, And(haveFailedRollout(reason), haveConditionStatus(v1alpha1.BaseUpToDateCondition, metav1.ConditionTrue)))

	s.release(ctx, "v3", releasetest.Healthy)
	s.awaitReadyRelease(ctx, "v3 on base2")
	Expect(s.listReleases(ctx, applicationName)).
		To(HaveExactElements("v1 on base1", "v2 on base1", "v1 on base1", "v1 on base2", "v3 on base2"))
}
