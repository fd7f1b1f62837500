package controllers

import (
	"context"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/builder/pool"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// place asks the scheduler for a pod, unless something else holds the build back.
func (p *packagePass) place(ctx context.Context, decision *plan.Decision, priority build.Priority) plan.Placement {
	o, pods := decision.Options, p.offer.Shared
	if o.Isolated {
		pods = p.offer.SingleUse
	}
	if decision.Ended != nil { // its last run has to give up its slot first; the write of that brings the next pass
		return plan.Placement{Obstacle: p.Scheduler.Queued()}
	}
	if p.Scheduler.HasStarted(p.owner()) { // a run that no record names: that of a deleted namesake, or of a wiped status
		p.Runner.Stop(ctx, p.owner())
	}
	request := requestOf(p.pkg, &decision.Record, o.Isolated)
	if request.Priority = priority; priority == build.ForUpdate && !decision.Record.IsUpdate() {
		request.Since = p.observed.Now
	}
	switch {
	case p.offer.UID == "":
		p.hold(request)
		return plan.Placement{Obstacle: schedule.Starting(p.env.Name)}
	case pods.Obstacle.IsZero(): // a build that could not start anyway is no reason to start a pod
		if obstacle := p.otherObstacle(ctx, o, request); !obstacle.IsZero() {
			return plan.Placement{Obstacle: obstacle}
		}
	}
	pod, obstacle := p.Scheduler.Request(request)
	if p.inLine = !obstacle.IsZero(); p.inLine {
		return plan.Placement{Obstacle: obstacle}
	}
	if !p.environmentIsCurrent(ctx) || !p.inputsAreCurrent(ctx) {
		p.hold(request)
		p.Environments.Wake(request.Pool.Environment)
		p.recheckAfter = background.Soonest(p.recheckAfter, time.Second)
		return plan.Placement{Obstacle: schedule.Starting(p.env.Name)}
	}
	p.granted = true
	return plan.Placement{Pod: pod}
}

// environmentIsCurrent asks the API server, because a Package can reach the cache before an earlier edit of its Environment does.
func (p *packagePass) environmentIsCurrent(ctx context.Context) bool {
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(fissionv1.GroupVersion.WithKind("Environment"))
	if err := p.Live.Get(ctx, client.ObjectKeyFromObject(p.env), live); err != nil {
		return false
	}
	// A write of the status or of a label is no reason to wait.
	return live.UID == p.env.UID && live.Generation == p.env.Generation &&
		reflect.DeepEqual(options.OfEnvironment(live.Annotations), options.OfEnvironment(p.env.Annotations))
}

// inputsAreCurrent reads the builder's Secrets and ConfigMaps, which nothing watches.
func (p *packagePass) inputsAreCurrent(ctx context.Context) bool {
	now, err := pool.ReadInputs(ctx, p.Live, p.offer.Inputs)
	return err == nil && now.Digest == p.offer.Inputs.Digest
}

func (p *packagePass) hold(request schedule.Request) {
	p.Scheduler.Hold(request)
	p.inLine = true
}

func requestOf(pkg *fissionv1.Package, record *plan.Record, singleUse bool) schedule.Request {
	env := types.NamespacedName{Namespace: pkg.Namespace, Name: record.Key.Environment}
	return schedule.Request{
		Work:     build.Work{Owner: ownerOf(client.ObjectKeyFromObject(pkg)), UID: pkg.UID},
		Pool:     schedule.PoolID{Environment: env, SingleUse: singleUse},
		Priority: record.Priority(), Since: record.Requested,
	}
}

func runningOf(pkg *fissionv1.Package, record *plan.Record) schedule.Running {
	return schedule.Running{
		Request: requestOf(pkg, record, record.Pod.SingleUse), Grant: schedule.Grant{Pod: record.Pod, Run: record.BuildID(pkg.UID)},
	}
}

// otherObstacle is what holds the build back, other than a pod or a slot.
func (p *packagePass) otherObstacle(ctx context.Context, o options.Package, request schedule.Request) cause.Cause {
	if request.Priority == build.ForUpdate && !p.trialObstacle(ctx).IsZero() {
		// Asked again after the note, so that no outcome can slip between the two.
		p.awaitTrial.set(client.ObjectKeyFromObject(p.env), true)
		if obstacle := p.trialObstacle(ctx); !obstacle.IsZero() {
			return obstacle
		}
	}
	if obstacle := p.Platform.State().ObstacleFor(p.pkg.Namespace); !obstacle.IsZero() && !p.pushes() {
		if !p.environmentPushes() { // or it would stop the builds behind it that need no storage
			p.hold(request)
		}
		return obstacle
	}
	obstacle := p.Runner.InputObstacle(ctx, p.pkg.Namespace, o.Inputs)
	if !obstacle.IsZero() { // nothing watches Secrets
		p.recheckAfter = background.Soonest(p.recheckAfter, 5*time.Second)
	}
	return obstacle
}

// trialObstacle holds automatic rebuilds back until one build has succeeded with the new builder.
func (p *packagePass) trialObstacle(ctx context.Context) cause.Cause {
	return build.TrialObstacle("builder", PackageKind, func(result build.TrialResult) int {
		others := packagesBy(ctx, p, p.pkg.Namespace, trialIndex, trialKey(p.env.Name, p.offer.Builder.ID(), result), build.Trials+1)
		return len(slices.DeleteFunc(others, func(other fissionv1.Package) bool { return other.Name == p.pkg.Name }))
	})
}

// trialWatcher wakes the rebuilds that wait for a trial when one has a new result, so that they need not poll.
func (r *PackageReconciler) trialWatcher() handler.EventHandler {
	changed := func(ctx context.Context, pkg client.Object) {
		env := types.NamespacedName{Namespace: pkg.GetNamespace(), Name: pkg.(*fissionv1.Package).Spec.Environment.Name}
		if r.awaitTrial.remove(env) {
			r.WakeBuiltBy(ctx, env)
		}
	}
	return handler.Funcs{
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, _ requestQueue) {
			before, _ := trialOf(e.ObjectOld.(*fissionv1.Package))
			if after, _ := trialOf(e.ObjectNew.(*fissionv1.Package)); after != before {
				changed(ctx, e.ObjectOld)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, _ requestQueue) { changed(ctx, e.Object) },
	}
}
