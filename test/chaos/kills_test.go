//go:build e2e

package chaos_test

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/kit"
)

const (
	leaders     = "leaders"
	builderPods = "builder pods"
	storagePods = "storage pods"
)

// killRound is shuffled and used up, again and again.
var killRound = []string{leaders, builderPods, builderPods, storagePods}

// killScript sends SIGKILL to the processes of the one container whose ID it is given, and prints how many there were.
// Deleting a pod would not do: even with no grace period, the kubelet sends SIGTERM and waits.
const killScript = `count=0
for file in $(grep -lF "$1" /proc/[0-9]*/cgroup 2>/dev/null); do
	pid=${file#/proc/}
	kill -KILL "${pid%/cgroup}" 2>/dev/null && count=$((count + 1))
done
echo $count`

type killer struct {
	count int
	round []string
	// dead holds the IDs of killed containers, which their pods' status may still show as running.
	dead      []string
	namespace string
	onNode    map[string]*corev1.Pod
}

// kill makes the next kill, unless it has no victim that is at work just now.
func (r *run) kill(ctx context.Context) {
	k := &r.killer
	if len(k.round) == 0 {
		k.round = slices.Clone(killRound)
		r.random.Shuffle(len(k.round), func(i, j int) { k.round[i], k.round[j] = k.round[j], k.round[i] })
	}
	kind := k.round[0]
	victim := r.victim(ctx, kind)
	if victim == nil || !r.killContainer(ctx, victim) {
		return
	}
	if kind == storagePods {
		r.storage = nil
	}
	k.count, k.round = k.count+1, k.round[1:]
	r.caused["kills of "+kind]++
}

// killContainer sends SIGKILL to the first container of victim, and reports whether that was still running.
func (r *run) killContainer(ctx context.Context, victim *corev1.Pod) bool {
	container := victim.Status.ContainerStatuses[0]
	_, id, _ := strings.Cut(container.ContainerID, "://")
	Expect(id).To(MatchRegexp(`^[0-9a-f]{64}$`))
	killed, err := r.Exec(ctx, r.killerOn(ctx, victim.Spec.NodeName), nil, "sh", "-c", killScript, "kill", id)
	Expect(err).NotTo(HaveOccurred())
	r.killer.dead = append(r.killer.dead, container.ContainerID)
	if strings.TrimSpace(killed) == "0" {
		return false // a single-use pod that has just ended
	}
	if labels.SelectorFromSet(kit.ManagerLabels).Matches(labels.Set(victim.Labels)) {
		r.fleet.monitor.RecordFailover()
	}
	// Some restart in place, with their files. A second restart would mostly wait for the kubelet's backoff.
	replace := container.RestartCount > 0 || r.oneIn(2)
	if replace {
		Expect(client.IgnoreNotFound(r.Delete(ctx, victim, client.GracePeriodSeconds(0)))).To(Succeed())
	}
	GinkgoWriter.Printf("after %d builds: killed %s/%s (pod deleted: %t)\n", r.ended, victim.Namespace, victim.Name, replace)
	return true
}

func (r *run) victim(ctx context.Context, kind string) *corev1.Pod {
	building := slices.DeleteFunc(slices.Clone(r.subjects), func(s *subject) bool { return !s.isBuilding() })
	if len(building) == 0 {
		return nil
	}
	switch kind {
	case leaders:
		return r.findLeader(ctx)
	case builderPods:
		s := building[r.random.IntN(len(building))]
		return r.livePod(ctx, s.env.Namespace, kit.BuilderLabels(s.env), func(pod *corev1.Pod) bool { return pod.UID == s.record().Pod.UID })
	}
	return r.livePod(ctx, kit.OperatorNamespace, storagepod.Selector(), workload.IsReady)
}

// findLeader returns nil while no running manager holds the lease.
func (r *run) findLeader(ctx context.Context) *corev1.Pod {
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: kit.OperatorNamespace, Name: "builder-manager"}}
	Expect(r.Refresh(ctx, lease)).To(Succeed())
	return r.livePod(ctx, kit.OperatorNamespace, kit.ManagerLabels, func(pod *corev1.Pod) bool {
		return lease.Spec.HolderIdentity != nil && strings.HasPrefix(*lease.Spec.HolderIdentity, pod.Name+"_")
	})
}

func (r *run) livePod(ctx context.Context, namespace string, selector map[string]string, matches func(*corev1.Pod) bool) *corev1.Pod {
	for _, pod := range r.Pods(ctx, namespace, selector) {
		statuses := pod.Status.ContainerStatuses
		if matches(&pod) && len(statuses) > 0 && statuses[0].State.Running != nil && !slices.Contains(r.killer.dead, statuses[0].ContainerID) {
			return &pod
		}
	}
	return nil
}

func (r *run) findStorage(ctx context.Context) {
	if r.storage == nil && r.livePod(ctx, kit.OperatorNamespace, storagepod.Selector(), workload.IsReady) != nil {
		r.storage = new(r.BuiltinStorage(ctx, kit.OperatorNamespace))
	}
}

// killerOn gives a pod that sees the processes of a node.
func (r *run) killerOn(ctx context.Context, node string) *corev1.Pod {
	k := &r.killer
	if k.onNode == nil {
		k.namespace = r.NewNamespace(ctx, map[string]string{"pod-security.kubernetes.io/enforce": "privileged"})
		k.onNode = map[string]*corev1.Pod{}
	}
	if k.onNode[node] == nil {
		k.onNode[node] = r.StartShell(ctx, k.namespace, r.image,
			corev1.PodSpec{NodeName: node, HostPID: true, Containers: []corev1.Container{{}}})
	}
	return k.onNode[node]
}
