package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	agentclient "github.com/buildermgr/builder-manager/internal/agent/client"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/cause"
)

var errPodGone = errors.New("the pod is gone")

// pod reads the pod that a record names. Tenants may be able to write a record,
// so the pod must also serve an Environment of their own namespace.
func (r *Runner) pod(ctx context.Context, reader client.Reader, tenant string, want build.Pod) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	if err := reader.Get(ctx, types.NamespacedName{Namespace: want.Namespace, Name: want.Name}, pod); err != nil {
		if apierrors.IsNotFound(err) || ctx.Err() == nil && reader == client.Reader(r.Client) { // the cache fails only for unwatched namespaces
			return nil, errPodGone
		}
		return nil, err
	}
	if env, ours := workload.EnvironmentOf(pod); pod.UID != want.UID || !ours || env.Namespace != tenant {
		return nil, errPodGone
	}
	return pod, nil
}

func (j *job) connect(ctx context.Context) (*agentclient.Agent, error) {
	var agent workload.Agent
	err := j.persist(ctx, func() error {
		pod, err := j.runner.pod(ctx, j.runner.Client, j.Owner.Namespace, j.Pod)
		if lost := j.loss(pod, err); lost != nil {
			return lost
		}
		if err != nil {
			return err
		}
		var running bool
		if agent, running = workload.AgentOf(pod); !running {
			return errors.New("its container is not running")
		}
		if j.Pod.SingleUse {
			return j.claim(ctx)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return j.runner.Agents.Agent(agent.Address, agent.Fingerprint), nil
}

// claim takes a spare out of its Deployment, which then starts the next one.
func (j *job) claim(ctx context.Context) error {
	pod, err := j.runner.pod(ctx, j.runner.Live, j.Owner.Namespace, j.Pod)
	if err != nil || pod.Labels[workload.BuildLabel] == j.Run {
		return err
	}
	if pod.Labels[workload.PoolLabel] != string(workload.Spare) {
		return cause.Transient(v1alpha1.BuilderLostReason, "Another build has taken the single-use pod %s.", pod.Name)
	}
	claimed := pod.DeepCopy()
	claimed.Labels[workload.PoolLabel], claimed.Labels[workload.BuildLabel] = string(workload.Claimed), j.Run
	j.runner.Builders.Detach(claimed)
	return j.runner.Client.Patch(ctx, claimed, client.MergeFromWithOptions(pod, client.MergeFromWithOptimisticLock{}))
}

// watchPod ends the run when the pod's status shows that it cannot finish. A dead pod's connections only go silent.
func (j *job) watchPod(ctx context.Context, lose context.CancelCauseFunc) {
	const every = 200 * time.Millisecond // of the cache, so it costs the API server nothing
	wait.Until(func() {
		if lost := j.loss(j.runner.pod(ctx, j.runner.Client, j.Owner.Namespace, j.Pod)); lost != nil {
			lose(lost)
		}
	}, every, ctx.Done())
}

// loss says why the pod no longer holds the run, or is nil if it may.
func (j *job) loss(pod *corev1.Pod, err error) *cause.Error {
	if errors.Is(err, errPodGone) {
		return cause.Transient(v1alpha1.BuilderLostReason, "Builder pod %s was deleted during the build.", j.Pod.Name)
	}
	if err != nil {
		return nil
	}
	builder := workload.BuilderStatus(pod)
	if !workload.HasEnded(pod) && builder.RestartCount <= j.Pod.Restarts && builder.State.Running != nil {
		return nil
	}
	if message, evicted := evictionOf(pod); evicted {
		return cause.Transient(v1alpha1.BuilderEvictedReason, "Builder pod %s was evicted: %s", pod.Name, message)
	}
	end := cmp.Or(builder.State.Terminated, builder.LastTerminationState.Terminated, &corev1.ContainerStateTerminated{Reason: "Unknown"})
	switch {
	case pod.DeletionTimestamp != nil:
		return j.loss(nil, errPodGone)
	case end.Reason == "OOMKilled":
		limit := "the node's memory"
		if quantity, set := workload.BuilderSpec(pod).Resources.Limits[corev1.ResourceMemory]; set {
			limit = fmt.Sprintf("its memory limit of %s", &quantity)
		}
		return cause.Errorf(protocol.OutOfMemory, "Builder pod %s ran out of %s. Raise it in the Environment's spec.builder.container.resources.",
			pod.Name, limit)
	}
	return cause.Transient(v1alpha1.BuilderLostReason, "The agent in pod %s stopped during the build (%s, exit code %d).",
		pod.Name, end.Reason, end.ExitCode)
}

func evictionOf(pod *corev1.Pod) (message string, evicted bool) {
	if pod.Status.Reason == "Evicted" {
		return pod.Status.Message, true
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.DisruptionTarget && condition.Status == corev1.ConditionTrue {
			return condition.Message, true
		}
	}
	return "", false
}

func (r *Runner) agentIn(ctx context.Context, tenant string, target build.Pod) (*agentclient.Agent, error) {
	pod, err := r.pod(ctx, r.Client, tenant, target)
	if err != nil {
		return nil, err
	}
	agent, running := workload.AgentOf(pod)
	if !running {
		return nil, errPodGone
	}
	return r.Agents.Agent(agent.Address, agent.Fingerprint), nil
}

// release stops a run, and frees its files. What it misses, Sweep finds.
func (r *Runner) release(ctx context.Context, owner build.Owner, grant schedule.Grant) {
	agent, err := r.agentIn(ctx, owner.Namespace, grant.Pod)
	if err == nil {
		err = agent.Release(ctx, grant.Run)
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, errPodGone) {
		log.FromContext(ctx).Info("Left a build for the sweep to remove", "pod", grant.Pod.Name, "error", err.Error())
	}
}

// vacate tells the scheduler whether the pod can take another build. One that cannot say so itself cannot.
func (r *Runner) vacate(ctx context.Context, owner build.Owner, grant schedule.Grant) {
	agent, err := r.agentIn(ctx, owner.Namespace, grant.Pod)
	if err == nil && !grant.Pod.SingleUse {
		err = agent.AwaitClean(ctx)
	}
	if ctx.Err() != nil {
		return
	}
	if err != nil && !errors.Is(err, errPodGone) {
		log.FromContext(ctx).Info("A builder pod is not clean, and is replaced", "pod", grant.Pod.Name, "cause", err.Error())
	}
	r.Scheduler.Vacate(grant, err == nil)
}
