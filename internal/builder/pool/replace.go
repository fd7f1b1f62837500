package pool

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// A Deployment would end the old pods before it knows that the new ones work, and whether or not they are busy.
// So the old ones are first taken out of it. They stand in until a new pod takes builds, and each goes once it is idle.

// detach takes the working pods out of a Deployment whose template is about to change.
func (p *pass) detach(ctx context.Context, observed *appsv1.Deployment) error {
	current := workload.PodsOf(observed, p.pods)
	for _, pod := range p.podsBehind(observed) {
		if !workload.IsDetached(pod) && (slices.Contains(current, pod) && workload.TakesBuilds(pod) || p.isBusy(pod)) {
			before := pod.DeepCopy()
			p.Builders.Detach(pod)
			if err := p.Patch(ctx, pod, client.MergeFrom(before)); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

// detachedFrom lists the pods that may still stand in for a Deployment's.
func (p *pass) detachedFrom(deployment *appsv1.Deployment) []*corev1.Pod {
	pods := slices.DeleteFunc(p.podsBehind(deployment), func(pod *corev1.Pod) bool {
		return !workload.IsDetached(pod) || pod.DeletionTimestamp != nil || !workload.RetiredAt(pod).IsZero() ||
			!p.Builder.Made(pod) || !p.Builder.HasInputs(pod) || !workload.TakesBuilds(pod)
	})
	slices.SortFunc(pods, workload.OldestFirst)
	return pods
}

// offerStandIns is for a Deployment that has no working pod, because of the obstacle or because they are starting.
func (p *pass) offerStandIns(ctx context.Context, deployment *appsv1.Deployment, obstacle cause.Cause) (keptPool, error) {
	pods := p.detachedFrom(deployment)
	if lacksRoom(obstacle) {
		return keptPool{}, p.retire(ctx, pods)
	}
	if p.standIns = append(p.standIns, pods...); len(pods) > 0 && !obstacle.IsZero() {
		p.health.Outdated = cause.New(obstacle.Reason, "Builds stay on the earlier pods, because the new ones do not start. %s", obstacle.Message)
	}
	return p.offer(pods, nil), nil
}

// lacksRoom reports whether other pods may be what is in the way: they use up the quota or the node, or hold a volume.
func lacksRoom(obstacle cause.Cause) bool {
	return slices.Contains([]string{v1alpha1.QuotaExceededReason, v1alpha1.UnschedulableReason, v1alpha1.BuilderStartingReason},
		obstacle.Reason)
}

// retire marks stand-ins, so that they are never offered again.
func (p *pass) retire(ctx context.Context, pods []*corev1.Pod) (err error) {
	for _, pod := range pods {
		err = errors.Join(err, p.mark(ctx, pod, true))
	}
	return err
}
