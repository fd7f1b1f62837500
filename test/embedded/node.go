package embedded

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/digest"
)

var builders = client.HasLabels{workload.EnvUIDLabel}

// node stands in for the Deployment controller and the kubelet, for builders only.
// A pod's agent is killed the moment that the pod is deleted.
type node struct {
	*Cluster
	agents map[types.UID]*agent
}

func (c *Cluster) startNode() error {
	ctx, cancel := context.WithCancel(context.Background())
	n, changed, stopped := &node{Cluster: c, agents: map[types.UID]*agent{}}, make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(stopped)
		n.run(ctx, changed)
	}()
	c.onStop(func() error {
		cancel()
		<-stopped
		return n.stopAgentsBut(nil)
	})
	for _, kind := range []client.ObjectList{&appsv1.DeploymentList{}, &corev1.PodList{}} {
		events, err := c.Client.Watch(ctx, kind, builders, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
		if err != nil {
			return err
		}
		go notify(events, changed)
	}
	return nil
}

func notify(events watch.Interface, changed chan<- struct{}) {
	for range events.ResultChan() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}

// run also looks once a second, which covers a failed pass, a dead agent and a watch that has timed out.
func (n *node) run(ctx context.Context, changed <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(time.Second):
		}
		if err := n.sync(ctx); err != nil && ctx.Err() == nil {
			log.Log.Info("The embedded node tries again", "error", err.Error())
		}
	}
}

func (n *node) sync(ctx context.Context) error {
	deployments, pods := &appsv1.DeploymentList{}, &corev1.PodList{}
	if err := errors.Join(n.Client.List(ctx, deployments, builders), n.Client.List(ctx, pods, builders)); err != nil {
		return err
	}
	errs := []error{n.stopAgentsBut(pods.Items)}
	kept := map[types.UID][]*corev1.Pod{}
	for i := range pods.Items {
		pod := &pods.Items[i]
		owner, wanted := placeOf(pod, deployments.Items)
		if agent := n.agents[pod.UID]; !wanted || agent != nil && agent.Ended() {
			errs = append(errs, client.IgnoreNotFound(n.Client.Delete(ctx, pod, client.Preconditions{ResourceVersion: &pod.ResourceVersion})))
			continue
		}
		kept[owner] = append(kept[owner], pod)
	}
	for i := range deployments.Items {
		errs = append(errs, n.fill(ctx, &deployments.Items[i], kept[deployments.Items[i].UID]))
	}
	return errors.Join(errs...)
}

// placeOf gives the Deployment that counts the pod. A pod that has left its Deployment has none, and is still wanted.
func placeOf(pod *corev1.Pod, deployments []appsv1.Deployment) (deployment types.UID, wanted bool) {
	owner := metav1.GetControllerOf(pod)
	if owner == nil || owner.Kind != "ReplicaSet" {
		return "", true
	}
	i := slices.IndexFunc(deployments, func(d appsv1.Deployment) bool { return d.UID == owner.UID })
	switch {
	case i < 0:
		return "", false
	case !labels.SelectorFromSet(deployments[i].Spec.Selector.MatchLabels).Matches(labels.Set(pod.Labels)):
		return "", true
	}
	return owner.UID, *deployments[i].Spec.Replicas > 0 && pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] == templateHash(&deployments[i])
}

func templateHash(deployment *appsv1.Deployment) string {
	encoded, _ := json.Marshal(deployment.Spec.Template) // it came as JSON
	return digest.Of(string(encoded))[:8]
}

func deletionCost(pod *corev1.Pod) int {
	cost, _ := strconv.Atoi(pod.Annotations[corev1.PodDeletionCost]) // absent means zero
	return cost
}

// fill gives a Deployment its number of pods, and writes its status.
func (n *node) fill(ctx context.Context, deployment *appsv1.Deployment, pods []*corev1.Pod) error {
	// Like a ReplicaSet, it takes the cheapest, and then the youngest.
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(deletionCost(b), deletionCost(a)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time))
	})
	for ; len(pods) > int(*deployment.Spec.Replicas); pods = pods[:len(pods)-1] {
		if err := n.Client.Delete(ctx, pods[len(pods)-1]); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	for len(pods) < int(*deployment.Spec.Replicas) {
		pod := podFor(deployment)
		if err := n.startPod(ctx, pod); err != nil {
			return err
		}
		pods = append(pods, pod)
	}
	status := appsv1.DeploymentStatus{ObservedGeneration: deployment.Generation, Replicas: int32(len(pods)), UpdatedReplicas: int32(len(pods))}
	for _, pod := range pods {
		if workload.IsReady(pod) {
			status.ReadyReplicas++
			status.AvailableReplicas++
		}
	}
	if equality.Semantic.DeepEqual(status, deployment.Status) {
		return nil
	}
	deployment.Status = status
	return client.IgnoreNotFound(n.Client.Status().Update(ctx, deployment))
}

// podFor names an owner that does not exist, which no garbage collector is here to mind.
func podFor(deployment *appsv1.Deployment) *corev1.Pod {
	template, hash := deployment.Spec.Template.DeepCopy(), templateHash(deployment)
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	replicaSet := deployment.Name + "-" + hash
	pod.Namespace, pod.Name = deployment.Namespace, replicaSet+"-"+rand.String(5)
	pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = hash
	pod.OwnerReferences = []metav1.OwnerReference{
		{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: replicaSet, UID: deployment.UID, Controller: new(true)},
	}
	return pod
}

func (n *node) stopAgentsBut(pods []corev1.Pod) error {
	var errs []error
	maps.DeleteFunc(n.agents, func(uid types.UID, agent *agent) bool {
		gone := !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.UID == uid })
		if gone {
			errs = append(errs, agent.remove())
		}
		return gone
	})
	return errors.Join(errs...)
}
