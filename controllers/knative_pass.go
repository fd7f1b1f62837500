package controllers

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/run"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/inspect"
	"github.com/buildermgr/builder-manager/internal/knative/publish"
	"github.com/buildermgr/builder-manager/internal/knative/update"
	"github.com/buildermgr/builder-manager/internal/release"
	"github.com/buildermgr/builder-manager/internal/release/target"
)

// functionPass is one look at one Knative function.
type functionPass struct {
	r   *KnativeReconciler
	key types.NamespacedName
	fn  *functionsv1.Function

	wishes   update.Wishes
	context  inspect.Context
	observed update.Observation
	target   target.Target
	// inLine says that the scheduler keeps the build's place, and granted that it has given it a pod in this pass.
	inLine, granted bool
	again           time.Duration
}

func functionOwner(key types.NamespacedName) build.Owner {
	return build.Owner{Kind: knative.Kind, NamespacedName: key}
}

func functionBuild(fn *functionsv1.Function, record *update.Record) schedule.Running {
	u := record.Update
	toolchain := types.NamespacedName{Namespace: fn.Namespace, Name: u.Recipe.Toolchain.Name()}
	return schedule.Running{
		Request: schedule.Request{
			Work: build.Work{Owner: functionOwner(client.ObjectKeyFromObject(fn)), UID: fn.UID}, Priority: u.Priority(), Since: u.Requested,
			Pool: schedule.PoolID{Environment: toolchain, SingleUse: u.Recipe.Toolchain.SingleUse},
		},
		Grant: schedule.Grant{Pod: u.Pod, Run: record.BuildID(fn.UID)},
	}
}

func (p *functionPass) comeBack(after time.Duration) { p.again = background.Soonest(p.again, after) }

func (p *functionPass) observe(ctx context.Context, state platform.Functions) (err error) {
	o, inspector := &p.observed, p.r.Inspector
	defaults := update.Defaults{FunctionsSpec: state.Spec, AutoUpdate: state.AutoUpdate, MaxRetries: p.r.Config.MaxRetries}
	wishes, record := update.WishesOf(p.fn, defaults)
	*o = update.Observation{
		Now: time.Now(), Function: p.fn, Defaults: defaults, Progress: p.r.Runner.Progress(functionOwner(p.key), record.BuildID(p.fn.UID)),
	}
	var again time.Duration
	o.Source, again = inspector.Source(ctx, p.key,
		inspect.SourceQuery{Repository: wishes.Repository, Name: p.key.Name, Followed: wishes.Follows, Token: wishes.CheckToken})
	p.comeBack(again)
	tip := cmp.Or(o.Source, &knative.Source{}).Tip
	p.wishes, p.context = wishes, inspect.Context{
		Repository: wishes.Repository, Logins: knative.Logins{Namespace: p.key.Namespace, Secret: wishes.RegistrySecret},
		Tip: tip.Commit, Folder: tip.Folder, Runtime: tip.Settings.Runtime, CloudEvents: tip.Settings.CloudEvents,
	}

	// A kind that cannot be listed would hold the worker for good.
	limited, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	name := types.NamespacedName{Namespace: p.key.Namespace, Name: cmp.Or(tip.Settings.Name, p.fn.Status.Name, p.key.Name)}
	o.Deployed, p.target, err = inspect.Workloads{Cache: p.r.Workloads, Serving: state.Serving, KEDA: state.KEDA}.Find(limited, name)
	if err != nil || o.Deployed == nil {
		return err
	}
	if err := p.observePods(ctx, &record); err != nil || o.Deployed == nil {
		return err
	}
	p.context.Logins.PullSecrets = strings.Join(o.Deployed.PullSecrets, " ")
	if tip.Commit != "" {
		o.Image, again = inspector.Image(ctx, p.key, p.context, update.ImageToRead(&record, o.Deployed))
		p.comeBack(again)
	}
	return nil
}

// observePods replaces the cached description of the workload with one that has its pods.
func (p *functionPass) observePods(ctx context.Context, record *update.Record) error {
	deployed := p.observed.Deployed
	workload, err := p.r.Targets.Observe(ctx, p.target, inspect.Container, cmp.Or(record.Rollout, &release.Rollout{}))
	if err != nil || workload == nil {
		p.observed.Deployed = nil
		return err
	}
	if deployed.Serving == deployed.Image {
		deployed.Serving = workload.Image
	}
	workload.AdmissionError = p.r.admissionErrors.get(p.key)
	deployed.Workload = workload
	return nil
}

// decide answers the planner's questions until it has none left.
func (p *functionPass) decide(ctx context.Context) update.Decision {
	for {
		switch decision := update.Decide(p.observed); {
		case decision.Prepare != nil:
			prepared, again := p.r.Inspector.Prepare(ctx, p.key, p.context, *decision.Prepare, p.wishes.CheckToken)
			p.observed.Preparation = cmp.Or(prepared, update.Preparing)
			p.comeBack(again)
		case decision.Place:
			p.observed.Placement = new(p.place(ctx, &decision.Record))
		case p.observed.Crashes == nil && slices.ContainsFunc(decision.NewRejections, hasCrash):
			for _, rejection := range decision.NewRejections {
				if hasCrash(rejection) {
					p.r.CrashLogs.Capture(ctx, p.key.Namespace, rejection.Crash)
					p.observed.Crashes = append(p.observed.Crashes, *rejection.Crash)
				}
			}
		default:
			return decision
		}
	}
}

func (p *functionPass) place(ctx context.Context, record *update.Record) update.Placement {
	if u := record.Update; u.Priority() == build.ForUpdate {
		p.r.awaitTrial.set(p.key, true) // before the count, so that no result can slip between the two
		if obstacle := build.TrialObstacle("middleware", knative.Kind, func(result build.TrialResult) int {
			return len(requestsFor(ctx, p.r, &functionsv1.FunctionList{}, client.InNamespace(p.key.Namespace),
				client.MatchingFields{middlewareTrialIndex: u.Subject() + "/" + string(result)}, client.Limit(build.Trials)))
		}); !obstacle.IsZero() {
			return update.Placement{Obstacle: obstacle}
		}
		p.r.awaitTrial.remove(p.key)
	}
	if obstacle := p.r.Runner.InputObstacle(ctx, p.key.Namespace, p.wishes.Inputs); !obstacle.IsZero() {
		p.comeBack(5 * time.Second) // nothing watches Secrets
		return update.Placement{Obstacle: obstacle}
	}
	if p.r.Scheduler.HasStarted(functionOwner(p.key)) { // a run that no record names
		p.r.Runner.Stop(ctx, functionOwner(p.key))
	}
	pod, obstacle := p.r.Scheduler.Request(functionBuild(p.fn, record).Request)
	p.inLine, p.granted = !obstacle.IsZero(), obstacle.IsZero()
	return update.Placement{Pod: pod, Obstacle: obstacle}
}

func (p *functionPass) write(ctx context.Context, decision *update.Decision) error {
	if equality.Semantic.DeepEqual(p.fn.Status, decision.Status) {
		return nil
	}
	before := p.fn.DeepCopy()
	p.fn.Status = decision.Status
	// Taken to differ, so that the patch carries these even while they are false: func-operator's CRD requires them.
	before.Status.Middleware.PendingRebuild = !p.fn.Status.Middleware.PendingRebuild
	before.Status.Middleware.AutoUpdate.Enabled = !p.fn.Status.Middleware.AutoUpdate.Enabled
	// func-operator's CRD has only one name for the branch, and would warn of the other on every write.
	return p.r.Status().Patch(ctx, p.fn, patchFrom(before), client.FieldValidation(metav1.FieldValidationIgnore))
}

// act makes the workload, the scheduler and the runner follow the record that is now stored.
func (p *functionPass) act(ctx context.Context, decision *update.Decision) error {
	if ended := decision.Ended; ended != nil {
		p.r.UpdateEnded(ended)
		kind := map[bool]string{false: corev1.EventTypeNormal, true: corev1.EventTypeWarning}[ended.Is(update.Failed)]
		p.r.Events.Eventf(p.fn, nil, kind, ended.Reason, "Update", "%.1000s", ended.Message)
	} else {
		recordRejectionEvents(p.r.Events, p.fn, decision.NewRejections)
	}
	switch u := decision.Record.Update; {
	case u.Is(update.Building):
		running := functionBuild(p.fn, &decision.Record)
		job := publish.Build{Servers: p.r.Inspector.Servers, Recipe: u.Recipe, Repository: p.context.Repository, Secrets: p.context.Logins}
		p.r.Scheduler.Start(running.Request, running.Grant)
		p.r.Runner.Ensure(ctx, run.Spec{
			Owner: running.Owner, Grant: running.Grant, Request: job.Request(p.key.Name, p.wishes.BuildTimeout),
			SendSource: job.SendSource, Inputs: p.wishes.Inputs, Target: job, Fresh: p.granted,
		})
	case !p.inLine:
		p.r.Runner.Stop(ctx, functionOwner(p.key))
	}
	p.r.admissionErrors.remove(p.key)
	if decision.Change == nil {
		return nil
	}
	err := p.r.Targets.Apply(ctx, p.target, inspect.Container, *decision.Change, nil)
	if message := target.GetAdmissionError(err); message != "" {
		p.r.admissionErrors.set(p.key, message)
		p.r.Wakeups.Wake(p.key)
		return nil
	}
	return err
}

func (p *functionPass) consumeAnnotations(ctx context.Context, decision *update.Decision) error {
	if decision.DefersRequests {
		return nil
	}
	before := p.fn.DeepCopy()
	maps.DeleteFunc(p.fn.Annotations, func(key, _ string) bool { return strings.HasPrefix(key, functionsv1.AnnotationPrefix) })
	if len(p.fn.Annotations) == len(before.Annotations) {
		return nil
	}
	return p.r.Patch(ctx, p.fn, patchFrom(before))
}
