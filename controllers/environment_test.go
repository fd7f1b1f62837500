package controllers_test

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/builder/objects"
	"github.com/buildermgr/builder-manager/internal/builder/pool"
	"github.com/buildermgr/builder-manager/internal/builder/tags"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/test/kit"
)

// registry has one tag. Each image is an index of two platforms, with the same language version.
type registry struct {
	mu     sync.Mutex
	latest string
}

func digestOf(letter string) string { return "sha256:" + strings.Repeat(letter, 64) }

var platformsOf = map[string]string{digestOf("a"): digestOf("1") + " " + digestOf("2"), digestOf("b"): digestOf("3") + " " + digestOf("4")}

func (r *registry) Resolve(context.Context, tags.Image) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.latest, nil
}

func (r *registry) Describe(_ context.Context, _ tags.Image, digest string) (oci.Description, error) {
	return oci.Description{Config: digest, Language: "Python 3.13", Platforms: platformsOf[digest]}, nil
}

var _ = Describe("The Environment reconciler", func() {
	var (
		w         *world
		r         *controllers.EnvironmentReconciler
		env       *fissionv1.Environment
		images    *registry
		checked   chan types.NamespacedName
		changes   int
		woken     []build.Owner
		scheduler *schedule.Scheduler
	)
	BeforeEach(func(ctx context.Context) {
		w, images, changes, woken = newWorld(ctx), &registry{latest: digestOf("a")}, 0, nil
		news := make(chan types.NamespacedName, 10)
		checked, w.config.ImageCheck = news, false
		scheduler = schedule.New(schedule.Options{
			Slots: 5, Clock: clock.RealClock{}, Wake: func(owner build.Owner) { woken = append(woken, owner) }, Tend: func(types.NamespacedName) {},
		})
		scheduler.Recover(nil, nil)
		r = &controllers.EnvironmentReconciler{
			Client: w.api, Live: w.api, Config: w.config, Platform: w.platform, Builders: w.builders,
			Pools: &pool.Keeper{
				API: objects.API{Client: w.api, Live: w.api}, Config: w.config, Builders: w.builders, Scheduler: scheduler, Events: w.events,
				Tags:           tags.NewTracker(time.Hour, images, func(key types.NamespacedName) { news <- key }),
				BuilderChanged: func(context.Context, types.NamespacedName) { changes++ },
			},
		}
		env = kit.Environment(namespace, "python", "python:3.13")
		w.create(ctx, env)
	})
	deployment := func(ctx context.Context) *appsv1.Deployment {
		GinkgoHelper()
		list := &appsv1.DeploymentList{}
		Expect(w.List(ctx, list)).To(Succeed())
		Expect(list.Items).To(HaveLen(1))
		return &list.Items[0]
	}
	// startPod does what a ReplicaSet and a node would.
	startPod := func(ctx context.Context, digest, architecture string) *corev1.Pod {
		d, hash := deployment(ctx), "hash"
		pod := &corev1.Pod{ObjectMeta: d.Spec.Template.ObjectMeta, Spec: d.Spec.Template.Spec, Status: corev1.PodStatus{
			PodIP: "127.0.0.1", Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			InitContainerStatuses: []corev1.ContainerStatus{{Name: workload.InstallContainer, State: corev1.ContainerState{
				Terminated: &corev1.ContainerStateTerminated{Message: "fingerprint " + architecture},
			}}},
			ContainerStatuses: []corev1.ContainerStatus{{
				Name: workload.BuilderContainer, ImageID: "python@" + digest, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
			}},
		}}
		pod.Namespace, pod.GenerateName, pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = d.Namespace, "builder-", hash
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", Name: d.Name + "-" + hash, Controller: new(true)}}
		w.create(ctx, pod)
		return pod
	}
	offer := func() schedule.Offer { return scheduler.Offer(client.ObjectKeyFromObject(env)) }
	request := func(n int) string {
		_, why := scheduler.Request(schedule.Request{
			Work: build.Work{Owner: build.Owner{NamespacedName: types.NamespacedName{Namespace: namespace, Name: strconv.Itoa(n)}}},
			Pool: schedule.PoolID{Environment: client.ObjectKeyFromObject(env)},
		})
		return why.Reason
	}
	// passAfterCheck makes a pass that must ask the registry, and one that has its answer.
	passAfterCheck := func(ctx context.Context) []string {
		GinkgoHelper()
		writes := w.pass(ctx, r, env)
		Eventually(checked).WithTimeout(time.Minute).Should(Receive())
		return append(writes, w.pass(ctx, r, env)...)
	}

	DescribeTable("gives the pods the pull secrets of Fission's builder account, but neither that account nor a token",
		func(ctx context.Context, own string, accounts map[string][]string, want []string) {
			env.Spec.ImagePullSecret = own
			Expect(w.Update(ctx, env)).To(Succeed())
			for name, secrets := range accounts {
				account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
				for _, secret := range secrets {
					account.ImagePullSecrets = append(account.ImagePullSecrets, corev1.LocalObjectReference{Name: secret})
				}
				w.create(ctx, account)
			}
			w.pass(ctx, r, env)
			pod := deployment(ctx).Spec.Template.Spec
			var got []string
			for _, secret := range pod.ImagePullSecrets {
				got = append(got, secret.Name)
			}
			Expect(got).To(Equal(want))
			Expect(pod).To(And(HaveField("ServiceAccountName", ""), HaveField("AutomountServiceAccountToken", HaveValue(BeFalse()))))
		},
		Entry("none where there is no such account", "", map[string][]string{"default": {"d"}}, nil),
		Entry("with those that Kubernetes then leaves out", "",
			map[string][]string{"fission-builder": {"f"}, "default": {"d"}}, []string{"f", "d"}),
		Entry("after the Environment's, and each once", "own", map[string][]string{"fission-builder": {"f", "own"}}, []string{"own", "f"}),
	)

	It("makes a builder, offers its pod, says so once, and then rests", func(ctx context.Context) {
		Expect(w.pass(ctx, r, env)).To(Equal([]string{"create Deployment", "create Service"}))
		pod := startPod(ctx, digestOf("a"), "amd64")
		Expect(w.pass(ctx, r, env)).To(Equal([]string{"status Environment"}))
		Expect(reasonOf(env.Status.Conditions, fissionv1.ReadyCondition)).To(Equal(v1alpha1.BuilderReadyReason))
		Expect(offer().Shared.Ready).To(HaveExactElements(HaveField("UID", pod.UID)))
		Expect(w.pass(ctx, r, env)).To(BeEmpty())
	})

	It("grows the pool for builds that wait, and a conflict on the way costs nobody a place or a write", func(ctx context.Context) {
		w.pass(ctx, r, env)
		startPod(ctx, digestOf("a"), "amd64")
		w.pass(ctx, r, env)
		for n := range 3 {
			request(n)
		}
		before := offer()
		changes, w.refusals["update Deployment"] = 0, errConflict
		Expect(w.try(ctx, r, env)).To(Equal(passed{Result: ctrl.Result{RequeueAfter: time.Second}}))
		Expect(offer()).To(Equal(before))
		Expect(changes).To(BeZero())
		Expect(woken).To(BeEmpty())

		clear(w.refusals)
		Expect(w.pass(ctx, r, env)).To(Equal([]string{"update Deployment"}))
		Expect(*deployment(ctx).Spec.Replicas).To(BeEquivalentTo(3))
		startPod(ctx, digestOf("a"), "amd64")
		w.pass(ctx, r, env)
		Expect(woken).To(HaveExactElements(HaveField("Name", "1")))
	})

	It("tells those who wait why the API server refuses the builder", func(ctx context.Context) {
		w.refusals["create Deployment"] = errRefused
		w.pass(ctx, r, env)
		why := request(0)
		Expect(why).To(Equal(v1alpha1.AdmissionDeniedReason))
		Expect(reasonOf(env.Status.Conditions, fissionv1.ReadyCondition)).To(Equal(why))
	})

	It("stays unready while its Service is refused, and builds all the same", func(ctx context.Context) {
		w.refusals["create Service"] = errRefused
		w.pass(ctx, r, env)
		startPod(ctx, digestOf("a"), "amd64")
		w.pass(ctx, r, env)
		Expect(reasonOf(env.Status.Conditions, fissionv1.ReadyCondition)).To(Equal(v1alpha1.AdmissionDeniedReason))
		Expect(offer().Shared.Ready).To(HaveLen(1))
	})

	It("takes an image's index and its platforms for one builder, and two architectures for two shapes", func(ctx context.Context) {
		w.config.ImageCheck = true
		passAfterCheck(ctx)
		startPod(ctx, digestOf("a"), "amd64")
		startPod(ctx, digestOf("1"), "amd64")
		startPod(ctx, digestOf("2"), "arm64")
		Expect(w.pass(ctx, r, env)).To(Equal([]string{"status Environment"}))
		Expect(offer().Shared.Ready).To(HaveLen(3))
		shapes := map[string]int{}
		for _, pod := range offer().Shared.Ready {
			Expect(pod.Builder.Fingerprint().ChangedFrom(offer().Builder.Fingerprint())).To(BeEmpty())
			shapes[pod.Shape]++
		}
		Expect(shapes).To(ConsistOf(1, 2))
	})

	It("asks the registry again when a node has pulled a newer image, and does not go back", func(ctx context.Context) {
		w.config.ImageCheck = true
		passAfterCheck(ctx)
		images.mu.Lock()
		images.latest = digestOf("b")
		images.mu.Unlock()
		startPod(ctx, digestOf("b"), "amd64")
		Expect(passAfterCheck(ctx)).NotTo(ContainElement("update Deployment"))
		Expect(offer().Builder.Digest()).To(Equal(digestOf("b")))
		Expect(offer().BuilderUnread).To(BeFalse())
	})

	It("keeps the old pod at work until one of a new template takes builds", func(ctx context.Context) {
		w.pass(ctx, r, env)
		old := startPod(ctx, digestOf("a"), "amd64")
		w.pass(ctx, r, env)
		w.builders.AgentImage = "upgraded"
		Expect(w.pass(ctx, r, env)).To(Equal([]string{"patch Pod", "update Deployment"}))
		Expect(offer().Shared.Ready).To(HaveExactElements(HaveField("UID", old.UID)))

		replacement := startPod(ctx, digestOf("a"), "amd64")
		Expect(w.pass(ctx, r, env)).To(ContainElement("delete Pod"))
		Expect(offer().Shared.Ready).To(HaveExactElements(HaveField("UID", replacement.UID)))
	})

	It("holds a deleted Environment until a builder without an owner is removed", func(ctx context.Context) {
		w.config.DisableOwnerReferences = true
		Expect(w.pass(ctx, r, env)).To(Equal([]string{"patch Environment", "create Deployment", "create Service"}))
		Expect(w.Delete(ctx, env)).To(Succeed())
		Expect(w.pass(ctx, r, env)).To(Equal([]string{"delete Deployment", "delete Service", "patch Environment"}))
		Expect(offer()).To(BeZero())
	})

	It("removes its builder for Fission's own manager", func(ctx context.Context) {
		w.pass(ctx, r, env)
		w.change(func(state *platform.State) { state.Active, state.StockRunning = false, true })
		Expect(w.pass(ctx, r, env)).To(Equal([]string{"delete Deployment", "delete Service"}))
	})
})
