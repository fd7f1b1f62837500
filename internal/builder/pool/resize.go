package pool

import (
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// refusal is a quota's answer to more pods. A ReplicaSet that is refused tries again ever more slowly,
// and would then be late with the next pod that there is room for. So the pool stops asking for a while.
type refusal struct {
	why   cause.Cause
	until time.Time
	// allowed is how many pods the pool had then, and all how many the Environment had.
	allowed, all int
}

// ofAll is the cause, if the pool may have no pod at all.
func (r refusal) ofAll() cause.Cause {
	if r.allowed > 0 {
		return cause.Cause{}
	}
	return r.why
}

// mostAllowed is the number of pods that a quota leaves the pool, up to most.
func (p *pass) mostAllowed(kind workload.PoolKind, observed *appsv1.Deployment, most int) int {
	const askAgainAfter = time.Minute
	last := p.memory.refusals[kind]
	if len(p.pods) < last.all || time.Now().After(last.until) {
		last = refusal{}
	}
	if observed != nil && workload.HasSettled(observed) && len(p.pods) > 0 {
		pods, why := workload.PodsOf(observed, p.pods), workload.CreationRefusal(observed)
		if why.Reason == v1alpha1.QuotaExceededReason && len(pods) < int(*observed.Spec.Replicas) {
			last = refusal{why, time.Now().Add(askAgainAfter), len(pods), len(p.pods)}
		}
	}
	if p.memory.refusals[kind] = last; last.why.IsZero() {
		return most
	}
	p.lookAgainWithin(time.Until(last.until))
	return min(most, last.allowed)
}

// resize gives desired the number of pods that it may have now, and returns the pods that are on their way out.
func (p *pass) resize(ctx context.Context, kind workload.PoolKind, desired, observed *appsv1.Deployment, image string,
) (retired []*corev1.Pod, err error) {
	id, bounds := schedule.PoolID{Environment: p.key, SingleUse: kind == workload.Spare}, p.Builder.Pool
	// No more builds than that ever run at once.
	bounds.Max = max(bounds.Min, min(bounds.Max, p.Config.Concurrency))
	if kind != p.Builder.MainPool {
		bounds.Min = min(bounds.Min, 1)
	} else if bounds.Min == 0 && image == "" && p.HasOwnArchives() {
		p.Scheduler.KeepOne(id) // only a pod can tell whether they are outdated
	}
	var current int32
	if observed != nil {
		current = *observed.Spec.Replicas
	}
	size, again := p.Scheduler.Size(id, bounds, int(current))
	size = p.mostAllowed(kind, observed, size)
	p.lookAgainWithin(again)
	if desired.Spec.Replicas = new(int32(size)); observed == nil {
		return nil, nil
	}
	pods := workload.PodsOf(observed, p.pods)
	step := workload.Shrink(observed, pods, int32(size), p.isBusy, time.Now())
	if desired.Spec.Replicas = &step.Replicas; int(step.Replicas) > size {
		p.lookAgainWithin(drainCheck)
	}
	if step.Replicas == 0 && image != "" {
		workload.NoteLastImage(desired, image)
	}
	if !workload.HasSettled(observed) || len(pods) > int(current) { // the ReplicaSet has yet to take the marked ones
		return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return workload.RetiredAt(pod).IsZero() }), nil
	}
	for _, pod := range pods {
		err = errors.Join(err, p.mark(ctx, pod, slices.Contains(step.Retired, pod)))
	}
	return step.Retired, err
}

func (p *pass) mark(ctx context.Context, pod *corev1.Pod, retired bool) error {
	if retired != workload.RetiredAt(pod).IsZero() {
		return nil
	}
	var at time.Time
	if retired {
		at = time.Now()
	}
	marked := pod.DeepCopy()
	workload.MarkRetired(marked, at)
	return client.IgnoreNotFound(p.Patch(ctx, marked, client.MergeFrom(pod)))
}
