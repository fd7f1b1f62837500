package pool

import (
	"context"
	"errors"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/builder/objects"
	"github.com/buildermgr/builder-manager/internal/builder/tags"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// pass is one look at the objects that serve an Environment.
type pass struct {
	*Keeper
	Wish
	key    types.NamespacedName
	memory *memory
	// unwanted holds the Deployments, Services and claims that have not been found to be wanted.
	unwanted []client.Object
	pods     []corev1.Pod
	// standIns are the pods of an earlier template that take builds until their replacement does.
	standIns []*corev1.Pod
	tag      tags.Finding
	tagName  string
	health   Health
}

func (k *Keeper) observe(ctx context.Context, key types.NamespacedName) (*pass, error) {
	deployments, services, pods := &appsv1.DeploymentList{}, &corev1.ServiceList{}, &corev1.PodList{}
	claims := &corev1.PersistentVolumeClaimList{}
	of := client.MatchingFields{builderOfIndex: key.String()}
	if err := errors.Join(k.List(ctx, deployments, of), k.List(ctx, services, of), k.List(ctx, pods, of),
		k.List(ctx, claims, of)); err != nil {
		return nil, err
	}
	p := &pass{Keeper: k, key: key, memory: k.memoryOf(key), pods: pods.Items}
	for i := range deployments.Items {
		p.unwanted = append(p.unwanted, &deployments.Items[i])
	}
	for i := range services.Items {
		p.unwanted = append(p.unwanted, &services.Items[i])
	}
	for i := range claims.Items {
		p.unwanted = append(p.unwanted, &claims.Items[i])
	}
	return p, nil
}

func isOurs(object client.Object) bool {
	_, ours := workload.EnvironmentOf(object)
	return ours
}

func (p *pass) spareStock() {
	p.unwanted = slices.DeleteFunc(p.unwanted, func(object client.Object) bool { return !isOurs(object) })
}

func (p *pass) lookAgainWithin(delay time.Duration) {
	p.health.Again = background.Soonest(p.health.Again, delay)
}

// keep creates or repairs the builder, and fills in the offer.
func (p *pass) keep(ctx context.Context, offer *schedule.Offer) (err error) {
	version := p.version()
	if offer.Inputs, err = ReadInputs(ctx, p.Live, p.Builder.Inputs()); err != nil {
		return err
	}
	p.Builder.SetInputs(offer.Inputs)
	if err := p.inheritPullSecrets(ctx); err != nil {
		return err
	}
	p.pinImage(ctx)
	offer.BuilderUnread, offer.BuilderHold = p.health.UpdateUnknown, p.health.Outdated

	// Fission's own builder may have the very name that ours needs.
	for _, object := range p.unwanted {
		if !isOurs(object) {
			if err := objects.Remove(ctx, p, object); err != nil {
				return err
			}
		}
	}
	p.spareStock()

	cacheRefusal, err := p.keepCache(ctx)
	if err != nil {
		return err
	}
	main, err := p.keepPool(ctx, version, p.Builder.MainPool)
	if err != nil {
		return err
	}
	if len(main.Ready) == 0 && !cacheRefusal.IsZero() { // its pod would only say that the claim is missing
		main.Obstacle, main.healthy = cacheRefusal, false
	}
	p.health.Ready, p.health.Obstacle, offer.Builder = main.healthy, main.Obstacle, main.builder
	if last := p.Scheduler.Offer(p.key); main.builder.Image == "" && last.UID == offer.UID && last.Generation == offer.Generation {
		offer.Builder = last.Builder // between two pods
	}
	if p.Builder.MainPool == workload.Spare {
		offer.SingleUse = main.Pods
	} else if offer.Shared = main.Pods; p.NeedsSpare {
		spare, err := p.keepPool(ctx, version, workload.Spare)
		if offer.SingleUse = spare.Pods; err != nil {
			return err
		}
	}
	return p.keepService(ctx, version)
}

// version is the Environment's resourceVersion when its current builder spec was first seen.
func (p *pass) version() string {
	name, env := &p.memory.name, p.Environment
	if name.uid != env.UID || name.specHash != p.Builder.SpecHash {
		*name = builderName{env.UID, p.Builder.SpecHash, env.ResourceVersion}
		for _, object := range p.unwanted {
			if version := object.GetLabels()[workload.EnvVersionLabel]; p.Builder.Made(object) && p.Builder.IsNamed(object, version) {
				name.version = version
				break
			}
		}
	}
	return name.version
}

// keepService makes the Environment unready if the Service is refused. Builds go straight to pods, so they go on.
func (p *pass) keepService(ctx context.Context, version string) error {
	service := p.Builder.Service(version)
	_, refusal, err := objects.Ensure(ctx, p.API, service, want(p, service), p.Builder.Labelled,
		func(live *corev1.Service) bool { return workload.RepairService(live, service) })
	if !refusal.IsZero() {
		p.health.Ready, p.health.Obstacle = false, refusal
		p.lookAgainWithin(unreadyCheck)
	}
	return err
}

// keepCache never updates a claim: other settings give another name.
func (p *pass) keepCache(ctx context.Context) (refusal cause.Cause, err error) {
	if claim := p.Builder.CacheClaim(); claim != nil {
		_, refusal, err = objects.Ensure(ctx, p.API, claim, want(p, claim), p.Builder.Labelled,
			func(*corev1.PersistentVolumeClaim) bool { return false })
	}
	if !refusal.IsZero() {
		refusal.Message = "The cache's volume cannot be claimed. " + refusal.Message
		p.lookAgainWithin(unreadyCheck)
	}
	return refusal, err
}

// want takes the observed object of that kind and name, if any, off the list of those to remove.
func want[T client.Object](p *pass, desired T) (observed T) {
	p.unwanted = slices.DeleteFunc(p.unwanted, func(object client.Object) bool {
		candidate, sameKind := object.(T)
		if sameKind && client.ObjectKeyFromObject(object) == client.ObjectKeyFromObject(desired) {
			observed = candidate
			return true
		}
		return false
	})
	return observed
}

// podsBehind lists the pods of a Deployment or a Service, whichever template they have.
func (p *pass) podsBehind(object client.Object) (pods []*corev1.Pod) {
	labels := object.GetLabels()
	for i := range p.pods {
		pod := &p.pods[i]
		if pod.Namespace == object.GetNamespace() && pod.Labels[workload.EnvVersionLabel] == labels[workload.EnvVersionLabel] &&
			pod.Labels[workload.PoolLabel] == labels[workload.PoolLabel] {
			pods = append(pods, pod)
		}
	}
	return pods
}

func (p *pass) isBusy(pod *corev1.Pod) bool {
	return p.Scheduler.StateOf(p.key, pod.UID) == schedule.Busy
}

// removeRest deletes what was not wanted, and the pods that can take no more builds. With drain, running builds finish first.
func (p *pass) removeRest(ctx context.Context, drain bool) (err error) {
	remove := func(object client.Object, pods ...*corev1.Pod) {
		if drain && slices.ContainsFunc(pods, p.isBusy) {
			p.lookAgainWithin(drainCheck)
		} else {
			err = errors.Join(err, objects.Remove(ctx, p, object))
		}
	}
	for _, object := range p.unwanted {
		remove(object, p.podsBehind(object)...)
	}
	for i := range p.pods {
		pod := &p.pods[i]
		leftOver := workload.IsDetached(pod) && !slices.Contains(p.standIns, pod) || workload.HasEnded(pod)
		if isOurs(pod) && (leftOver || p.Scheduler.StateOf(p.key, pod.UID) == schedule.Spent) {
			remove(pod, pod)
		}
	}
	return err
}
