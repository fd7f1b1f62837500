package pool

import (
	"cmp"
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/builder/tags"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

type pin struct {
	image, digest string
	hold          cause.Cause
}

// builderOf describes the image that a node reports. A pod that names its image by digest is known by that one.
func (p *pass) builderOf(reported, pinned string) build.Builder {
	builder := build.Builder{Image: reported, Variables: p.Builder.Variables, Name: p.tagName}
	aliases := []string{builder.Digest()}
	if pinned != "" {
		builder.Image = strings.TrimSuffix(reported, builder.Digest()) + pinned
	}
	description, _ := p.tag.Describe(builder.Digest())
	builder.Language, builder.Aliases = description.Language, strings.Join(append(aliases, p.tag.Aliases(builder.Digest())...), " ")
	builder.Entrypoint = description.Entrypoint
	return builder
}

// pinImage follows a tag that has moved within one version of its language, and otherwise holds the builder where it is.
// A builder starts on the tag as written, so that no registry delays it, and is pinned once the tag turns out to have moved.
func (p *pass) pinImage(ctx context.Context) {
	image, pullSecrets, movable := p.Builder.Tag()
	if p.tagName = image; !movable {
		p.Tags.Forget(p.key)
		return
	}
	last := p.memory.pin
	if last.image != image {
		last = pin{}
	}
	pinned, running := p.digests()
	next := pin{image: image, digest: cmp.Or(last.digest, pinned)}
	if p.Config.ImageCheck {
		inUse := cmp.Or(append([]string{next.digest}, running...)...)
		answer := p.Tags.Latest(ctx, p.key,
			tags.Image{Reference: image, Namespace: p.Builder.Namespace, PullSecrets: pullSecrets, InUse: inUse, Running: running})
		p.tag, p.health.UpdateUnknown = answer.Finding, answer.Unread
		p.lookAgainWithin(answer.Again)
		if answer.NewFailure != nil {
			p.Events.Eventf(p.Environment, nil, corev1.EventTypeWarning, v1alpha1.ImageCheckFailedReason, "CheckImage",
				"Cannot tell whether the builder's tag has moved: %.200s", answer.NewFailure)
		}
		if next.hold = last.hold; !answer.Unread { // or a node may have something newer than the last answer
			next = p.followTag(next, inUse, running)
		}
	}
	if !next.hold.IsZero() && next.hold != last.hold {
		p.Events.Eventf(p.Environment, nil, corev1.EventTypeWarning, next.hold.Reason, "CheckImage", "%.1000s", next.hold.Message)
	}
	if p.memory.pin, p.health.Outdated = next, next.hold; next.digest != "" {
		p.Builder.Pin(next.digest)
	}
}

func (p *pass) followTag(current pin, inUse string, running []string) pin {
	next, latest := pin{image: current.image, digest: current.digest}, p.tag.Aliases(p.tag.Digest)
	from, described := p.tag.Describe(inUse)
	moved := slices.ContainsFunc(running, func(digest string) bool { return !slices.Contains(latest, digest) })
	if !described || current.digest == "" && !moved {
		return next
	}
	to, _ := p.tag.Describe(p.tag.Digest)
	if from.Config != to.Config && !options.OfEnvironment(p.Environment.Annotations).FollowsAnyVersion() {
		next.hold = build.LanguageHold(current.image, from.Language, to.Language)
	}
	switch {
	case next.hold.IsZero():
		next.digest = p.tag.Digest
	case !p.tag.InUseIsGone: // or no other node could pull it
		next.digest = inUse
	}
	return next
}

// digests gives the digest that the builder's Deployments are pinned to, and those that its pods run, oldest pod first.
func (p *pass) digests() (pinned string, running []string) {
	add := func(image string) { running = append(running, build.Builder{Image: image}.Digest()) }
	for _, object := range p.unwanted {
		if deployment, ok := object.(*appsv1.Deployment); ok {
			pinned = cmp.Or(pinned, p.Builder.PinnedIn(deployment))
			if last := workload.LastImage(deployment); last != "" && p.Builder.Made(deployment) && *deployment.Spec.Replicas == 0 {
				add(last)
			}
		}
	}
	byAge := func(a, b corev1.Pod) int { return workload.OldestFirst(&a, &b) }
	for _, pod := range slices.SortedFunc(slices.Values(p.pods), byAge) {
		if agent, runs := workload.AgentOf(&pod); runs && p.Builder.Made(&pod) {
			add(agent.Image)
		}
	}
	return pinned, running
}
