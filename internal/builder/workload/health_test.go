package workload_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/internal/builder/workload"
)

var _ = Describe("a live builder", func() {
	var (
		desired, live *appsv1.Deployment
		pod           *corev1.Pod
	)
	upgraded := func() *appsv1.Deployment {
		return given{settings: func(s *workload.Settings) { s.AgentImage = "operator:2" }}.builder().Deployment("7", workload.Shared)
	}
	BeforeEach(func() {
		desired = given{}.builder().Deployment("7", workload.Shared)
		live = desired.DeepCopy()
		live.Generation, live.Spec.Template.Spec.DNSPolicy = 1, corev1.DNSClusterFirst // as the API server leaves it
		template := live.Spec.Template.DeepCopy()
		pod = &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
		pod.Namespace, pod.Name, pod.Labels["pod-template-hash"] = "team", "go-7-h-1", "h"
		pod.OwnerReferences = []metav1.OwnerReference{{Name: "go-7-h", Controller: new(true)}}
	})

	It("needs no write for defaults, or for others' labels", func() {
		live.Labels["team"] = "a"
		Expect(workload.RepairDeployment(live, desired)).To(BeFalse())
	})

	It("has an edit undone at once and only once, and keeps a restart", func() {
		live.Generation, live.Spec.Replicas = 2, new(int32(0))
		live.Spec.Template.Annotations["kubectl.kubernetes.io/restartedAt"] = "noon"
		Expect(workload.RepairDeployment(live, desired)).To(BeTrue())
		Expect(live.Spec.Replicas).To(HaveValue(BeEquivalentTo(1)))
		Expect(live.Spec.Template.Annotations).To(HaveKeyWithValue("kubectl.kubernetes.io/restartedAt", "noon"))
		live.Generation++
		Expect(workload.RepairDeployment(live, desired)).To(BeFalse())
	})

	It("is known without its labels, and gets them back", func() {
		live.Labels = nil
		Expect(given{}.builder().Labelled(live)).To(BeTrue())
		Expect(workload.RepairDeployment(live, desired)).To(BeTrue())
		Expect(live.Labels).To(Equal(desired.Labels))
	})

	It("takes a new agent", func() {
		Expect(workload.IsOutdated(live, upgraded())).To(BeTrue())
		Expect(workload.RepairDeployment(live, upgraded())).To(BeTrue())
		Expect(live.Spec).To(Equal(upgraded().Spec))
		Expect(workload.PodsOf(live, []corev1.Pod{*pod})).To(BeEmpty())
	})

	It("has its Service taken off the outside, with its address kept", func() {
		want := given{}.builder().Service("7")
		service := want.DeepCopy()
		want.Spec.ClusterIP, service.Spec.ClusterIP = "", "192.0.2.1"
		Expect(workload.RepairService(service, want)).To(BeFalse())
		before := service.DeepCopy()
		service.Spec.Type, service.Spec.ExternalIPs, service.Spec.Selector = corev1.ServiceTypeNodePort, []string{"192.0.2.2"}, nil
		Expect(workload.RepairService(service, want)).To(BeTrue())
		Expect(service).To(Equal(before))
	})

	DescribeTable("does not count a pod",
		func(change func()) {
			Expect(workload.PodsOf(live, []corev1.Pod{*pod})).To(HaveLen(1))
			change()
			Expect(workload.PodsOf(live, []corev1.Pod{*pod})).To(BeEmpty())
		},
		Entry("that only has its labels", func() { pod.OwnerReferences = nil }),
		Entry("of another namespace", func() { pod.Namespace = "other" }),
		Entry("that is being deleted", func() { pod.DeletionTimestamp = new(metav1.Now()) }),
		Entry("that was evicted", func() { pod.Status.Phase = corev1.PodFailed }),
		Entry("that a build has claimed", func() { pod.Labels[workload.PoolLabel] = string(workload.Claimed) }),
		Entry("while a repair has not been rolled out", func() { live.Generation, live.Status.ObservedGeneration = 3, 2 }),
	)

	It("takes builds once its agent runs, and after a restart once it is ready", func() {
		Expect(workload.TakesBuilds(pod)).To(BeFalse())
		pod.Status = parsed[corev1.PodStatus](`{podIP: "2001:db8::1",
			initContainerStatuses: [{name: install-agent, state: {terminated: {message: "abc\n"}}}],
			containerStatuses: [{name: builder, imageID: "go@sha256:1", state: {running: {}}}]}`)
		agent, _ := workload.AgentOf(pod)
		Expect(agent).To(Equal(workload.Agent{Address: "[2001:db8::1]:8001", Fingerprint: "abc", Image: "go@sha256:1"}))
		Expect(workload.TakesBuilds(pod)).To(BeTrue())
		pod.Status.ContainerStatuses[0].RestartCount = 1
		Expect(workload.TakesBuilds(pod)).To(BeFalse())
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		Expect(workload.TakesBuilds(pod)).To(BeTrue())
	})

	DescribeTable("names what keeps its pod from starting",
		func(reason, text, status string) {
			pod.Status = parsed[corev1.PodStatus](status)
			Expect(workload.Obstacle(live, []*corev1.Pod{pod})).To(refusal(reason, text))
		},
		EntryDescription("%[1]q: %[2]s"),
		Entry(nil, "", "",
			`{initContainerStatuses: [{state: {terminated: {}}}], containerStatuses: [{state: {waiting: {reason: PodInitializing}}}]}`),
		Entry(nil, "Unschedulable", "0/3 nodes", `{conditions: [{type: PodScheduled, reason: Unschedulable, message: 0/3 nodes}]}`),
		Entry(nil, "ImagePullFailed", `"go:1"`, `{containerStatuses: [{image: "go:1", state: {waiting: {reason: ImagePullBackOff}}}]}`),
		Entry(nil, "ImagePullFailed", `"operator:1"`,
			`{initContainerStatuses: [{image: "operator:1", state: {waiting: {reason: ErrImagePull}}}]}`),
		Entry(nil, "InvalidBuilder", "no secret",
			`{containerStatuses: [{state: {waiting: {reason: CreateContainerConfigError, message: no secret}}}]}`),
		Entry(nil, "BuilderCrashed", "exit code 137 (OOMKilled). See: kubectl logs -n team go-7-h-1 -c builder", `{containerStatuses: [
			{name: builder, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}}]}`),
	)

	DescribeTable("names what refuses its pod, the same way on every try",
		func(reason, message string) {
			obstacleFor := func(name string) string {
				live.Status.Conditions = []appsv1.DeploymentCondition{
					{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Message: `pods "` + name + `" is forbidden: ` + message},
				}
				Expect(workload.Obstacle(live, nil)).To(refusal(reason, message))
				return workload.Obstacle(live, nil).Message
			}
			Expect(obstacleFor("go-7-h-1")).To(Equal(obstacleFor("go-7-h-2")))
		},
		Entry(nil, "QuotaExceeded", "exceeded quota: pods"),
		Entry(nil, "QuotaExceeded", "failed quota: must specify limits.cpu"),
		Entry(nil, "AdmissionDenied", `violates PodSecurity "restricted:latest"`),
	)
})
