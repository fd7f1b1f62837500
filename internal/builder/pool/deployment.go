package pool

import (
	"cmp"
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/builder/objects"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
)

// keptPool is one pool after a pass.
type keptPool struct {
	schedule.Pods
	healthy bool
	// builder is what its pods run, or last ran if it is scaled to zero. It is zero while that is unknown.
	builder build.Builder
}

// keepPool creates, repairs and sizes a pool's Deployment.
func (p *pass) keepPool(ctx context.Context, version string, kind workload.PoolKind) (keptPool, error) {
	desired := p.Builder.Deployment(version, kind)
	observed := want(p, desired)
	last := p.lastBuilder(observed)
	retired, err := p.resize(ctx, kind, desired, observed, last.Image)
	if err == nil && observed != nil && workload.IsOutdated(observed, desired) {
		err = p.detach(ctx, observed)
	}
	if err != nil {
		return keptPool{}, err
	}
	live, obstacle, err := objects.Ensure(ctx, p.API, desired, observed, p.Builder.Labelled,
		func(live *appsv1.Deployment) bool { return workload.RepairDeployment(live, desired) })
	if err != nil {
		return keptPool{}, err
	}
	var pool keptPool
	switch obstacle = cmp.Or(obstacle, p.memory.refusals[kind].ofAll()); {
	case !obstacle.IsZero():
	case *live.Spec.Replicas == 0:
		return keptPool{healthy: true, builder: last}, nil
	default:
		pods := workload.PodsOf(live, p.pods)
		if pool = p.offer(pods, retired); len(pool.Ready) > 0 || len(retired) > 0 {
			return pool, p.retire(ctx, p.detachedFrom(desired))
		}
		obstacle = p.Diagnose(ctx, live, pods)
	}
	p.lookAgainWithin(unreadyCheck)
	if standIns, err := p.offerStandIns(ctx, desired, obstacle); err != nil || len(standIns.Ready) > 0 {
		return standIns, err
	}
	// Under load a pod is used up before it is ever seen ready, and a start from zero is no outage.
	pool.Obstacle = obstacle
	pool.healthy = pool.healthy || obstacle.IsZero() && p.Builder.Pool.Min == 0 || slices.ContainsFunc(p.pods, func(pod corev1.Pod) bool {
		return p.Builder.Made(&pod) && pod.Labels[workload.PoolLabel] == string(workload.Claimed) && workload.IsReady(&pod) &&
			(obstacle.IsZero() || lacksRoom(obstacle))
	})
	return pool, nil
}

// offer lists the pods that take builds. Nodes may have different copies of a tag, so only those of one image do.
func (p *pass) offer(pods, retired []*corev1.Pod) (pool keptPool) {
	for _, pod := range pods {
		pool.healthy = pool.healthy || workload.IsReady(pod)
		if !workload.TakesBuilds(pod) {
			continue
		}
		agent, _ := workload.AgentOf(pod)
		runs := p.builderOf(agent.Image, workload.PinnedDigest(pod))
		pool.builder = cmp.Or(pool.builder, runs)
		if runs.HasImageOf(pool.builder) && !slices.Contains(retired, pod) && p.Builder.HasInputs(pod) {
			pool.Ready = append(pool.Ready, build.Pod{
				Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, Restarts: agent.Restarts,
				SingleUse: pod.Labels[workload.PoolLabel] == string(workload.Spare), Builder: runs, Shape: p.Builder.ShapeOf(pod),
			})
		}
	}
	return pool
}

// lastBuilder is what the Deployment's pods run or last ran, unless the builder has been pinned to another image since.
func (p *pass) lastBuilder(observed *appsv1.Deployment) (last build.Builder) {
	if observed == nil {
		return last
	}
	if last = p.offer(workload.PodsOf(observed, p.pods), nil).builder; last.Image == "" && workload.LastImage(observed) != "" {
		last = p.builderOf(workload.LastImage(observed), "")
	}
	if pinned := p.Builder.Pinned(); pinned != "" && !last.HasImageOf(build.Builder{Image: pinned}) {
		return build.Builder{}
	}
	return last
}
