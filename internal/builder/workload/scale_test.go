package workload_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/buildermgr/builder-manager/internal/builder/workload"
)

var _ = DescribeTable("Shrinking a pool", func(states string, replicas, size, wantReplicas int, wantRetired string) {
	now := time.Now()
	var pods []*corev1.Pod
	for state := range strings.FieldsSeq(states) {
		pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Name: workload.BuilderContainer, Ports: []corev1.ContainerPort{{Name: workload.AgentPortName}},
		}}}}
		pod.Name = state
		if !strings.Contains(state, "starting") {
			pod.Status = corev1.PodStatus{
				PodIP: "127.0.0.1",
				InitContainerStatuses: []corev1.ContainerStatus{{
					Name: workload.InstallContainer, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}},
				}},
				ContainerStatuses: []corev1.ContainerStatus{{
					Name: workload.BuilderContainer, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
				}},
			}
			if !strings.Contains(state, "unready") {
				pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
			}
		}
		for mark, age := range map[string]time.Duration{"retired": time.Minute, "fresh": 0} {
			if strings.Contains(state, mark) {
				workload.MarkRetired(pod, now.Add(-age))
			}
		}
		pods = append(pods, pod)
	}
	live := &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Replicas: new(int32(replicas))}}
	step := workload.Shrink(live, pods, int32(size), func(pod *corev1.Pod) bool { return strings.Contains(pod.Name, "busy") }, now)
	var retired []string
	for _, pod := range step.Retired {
		retired = append(retired, pod.Name)
	}
	Expect(strings.Join(retired, " ")).To(Equal(wantRetired))
	Expect(step.Replicas).To(BeEquivalentTo(wantReplicas))
},
	Entry("grows at once", "busy", 1, 3, 3, ""),
	Entry("marks an idle pod before it counts it out", "busy idle", 2, 1, 2, "idle"),
	Entry("waits until the mark has been seen", "busy fresh", 2, 1, 2, "fresh"),
	Entry("then counts it out", "busy retired", 2, 1, 1, "retired"),
	Entry("stays above the size for busy pods", "busy1 busy2 retired", 3, 0, 2, "retired"),
	Entry("keeps a marked pod that got a build after all", "busy-retired idle", 2, 1, 2, "idle"),
	Entry("waits while a busy pod is unready, since that one would be taken", "busy-unready retired", 2, 1, 2, "retired"),
	Entry("gives up a pod that is still starting first", "idle starting", 2, 1, 2, "starting"),
	Entry("gives up pods that were never made", "busy", 3, 1, 1, ""),
)
