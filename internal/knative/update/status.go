package update

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
	"github.com/buildermgr/builder-manager/internal/release"
)

const (
	historyKept = 20
	// longestLog fits a condition's message.
	longestLog = 16 << 10
)

func timeOf(t time.Time) *metav1.Time { return new(metav1.NewTime(t.Truncate(time.Second))) }

func (p *pass) remember(when time.Time, message string) {
	history := slices.Insert(p.Status.History, 0, functionsv1.HistoryEntry{Time: *timeOf(when), Message: fmt.Sprintf("%.600s", message)})
	p.Status.History = history[:min(len(history), historyKept)]
}

func (p *pass) set(conditionType string, condition *metav1.Condition) {
	cause.SetCondition(&p.Status.Conditions, conditionType, condition, p.Function.Generation, p.Now)
}

func (p *pass) say(conditionType string, status metav1.ConditionStatus, why cause.Cause) {
	p.set(conditionType, new(why.Condition(conditionType, status)))
}

func (p *pass) keepLog() {
	log := p.Progress.Log
	if len(log) > longestLog {
		log = "[... cut ...]\n" + strings.ToValidUTF8(log[len(log)-longestLog:], "")
	}
	p.say(functionsv1.LogCondition, metav1.ConditionTrue, cause.Cause{Reason: "Recorded", Message: log})
}

// report leaves func-operator's fields as they are while an answer is on its way.
func (p *pass) report() {
	for _, captured := range p.Crashes {
		for _, rejection := range p.NewRejections {
			if rejection.Crash != nil && rejection.Crash.Pod == captured.Pod {
				*rejection.Crash = captured
			}
		}
	}
	p.Backup = release.Backup{RebuildToken: p.Record.RebuildToken, Rejections: p.Record.Rejections}.Encode()
	encoded, _ := json.Marshal(p.Record) // it holds only text, numbers and times
	p.say(functionsv1.RecordCondition, metav1.ConditionTrue, cause.Cause{Reason: "Recorded", Message: string(encoded)})
	p.set(v1alpha1.AnnotationsValidCondition, p.wishes.Problems.Condition())
	if p.knowsAll() || p.Record.Update.IsActive() {
		p.set(functionsv1.UpdateCondition, p.updateCondition())
	}
	if !p.knowsAll() {
		return
	}
	status := &p.Status
	status.Name, status.Middleware.AutoUpdate = cmp.Or(p.Source.Tip.Settings.Name, status.Name, p.Function.Name), p.wishes.Updates
	parts := []metav1.Condition{p.reportSource(), p.reportDeployment(), p.reportMiddleware(), p.reportService()}
	ready := cause.New(functionsv1.ReconcileSucceededReason, "The function is deployed, ready and as it should be.").
		Condition(functionsv1.ReadyCondition, metav1.ConditionTrue)
	for _, part := range parts {
		p.set(part.Type, &part)
		if part.Status == metav1.ConditionFalse || part.Status != metav1.ConditionTrue && ready.Status == metav1.ConditionTrue {
			ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, part.Reason, part.Message
		}
	}
	p.set(functionsv1.ReadyCondition, &ready)
	stored := p.Function.Status
	if stored.Git.ResolvedBranch = cmp.Or(stored.Git.ResolvedBranch, stored.Git.ResolvedRevision); stored.Git.ResolvedBranch != "" {
		stored.Git.ResolvedRevision = stored.Git.ResolvedBranch // func-operator's CRD keeps only one of the two
	}
	if equality.Semantic.DeepEqual(stored, *status) {
		p.Status = p.Function.Status
	} else {
		status.Git.LastChecked = timeOf(p.Source.Checked)
	}
}

// blockedReasons make the condition Update False while the update is still active.
var blockedReasons = []string{v1alpha1.UpdatesHaltedReason, functionsv1.RolloutRefusedReason, v1alpha1.PodsRejectedReason}

func (p *pass) updateCondition() *metav1.Condition {
	u, why, status := p.Record.Update, p.hold, metav1.ConditionFalse
	if u != nil && (why.IsZero() || u.IsActive()) {
		why = cause.Cause{Reason: u.Reason, Message: u.Message}
	}
	switch {
	case why.Reason == functionsv1.PreparingReason, u.IsActive() && !slices.Contains(blockedReasons, why.Reason):
		status = metav1.ConditionUnknown
	case !p.hold.IsZero() || u.IsActive():
	case p.Record.Requested && p.canJudge() || u != nil && u.Reason == v1alpha1.SupersededReason && p.Ended != nil:
		why, status = Preparing.Obstacle, metav1.ConditionUnknown
	case u.Is(Succeeded):
		status = metav1.ConditionTrue
	case u == nil || !p.stands:
		return nil
	}
	return new(why.Condition(functionsv1.UpdateCondition, status))
}

func unknown(conditionType string) metav1.Condition {
	return cause.New(functionsv1.UnknownReason, "This is not known until the other conditions are mended.").
		Condition(conditionType, metav1.ConditionUnknown)
}

func (p *pass) reportSource() metav1.Condition {
	source, git := p.Source, &p.Status.Git
	if !source.Failure.IsZero() {
		return source.Failure.Condition(functionsv1.SourceReadyCondition, metav1.ConditionFalse)
	}
	git.ResolvedBranch, git.ResolvedRevision, git.ObservedCommit = source.Branch, source.Branch, source.Tip.Commit
	return cause.New(functionsv1.CloneSucceededReason, "The repository has the function's func.yaml.").
		Condition(functionsv1.SourceReadyCondition, metav1.ConditionTrue)
}

func (p *pass) reportDeployment() metav1.Condition {
	const conditionType = functionsv1.DeployedCondition
	deployment, u := &p.Status.Deployment, p.Record.Update
	switch {
	case p.Deployed == nil && !p.Source.Failure.IsZero():
		return unknown(conditionType)
	case p.Deployed == nil:
		*deployment = functionsv1.DeploymentStatus{ImageBuilt: deployment.ImageBuilt}
		return cause.New(functionsv1.NotDeployedReason, "Namespace %s has no function %q. The first deployment is func's: run func deploy.",
			p.Function.Namespace, p.Status.Name).Condition(conditionType, metav1.ConditionFalse)
	}
	deployment.Image, deployment.Deployer = ImageToRead(&p.Record, p.Deployed), p.Deployed.Deployer
	deployment.Runtime = cmp.Or(p.Source.Tip.Settings.Runtime, deployment.Runtime)
	if p.canJudge() {
		// Buildpacks date every image 1980.
		if deployment.Revision = p.Image.Revision; deployment.ImageBuilt == nil && p.Image.Created.Year() > 2000 {
			deployment.ImageBuilt = timeOf(p.Image.Created)
		}
	}
	if u.Is(Failed) && p.stands {
		return cause.Cause{Reason: functionsv1.DeployFailedReason, Message: u.Message}.Condition(conditionType, metav1.ConditionFalse)
	}
	return cause.New(functionsv1.DeploySucceededReason, "The function is deployed.").Condition(conditionType, metav1.ConditionTrue)
}

func (p *pass) reportMiddleware() metav1.Condition {
	const conditionType = functionsv1.MiddlewareUpToDateCondition
	status := &p.Status.Middleware
	switch {
	case !p.Source.Failure.IsZero():
		return unknown(conditionType)
	case p.Deployed == nil:
		status.Current, status.Available, status.PendingRebuild = "", "", false
		return unknown(conditionType)
	case !p.Image.Failure.IsZero():
		return p.Image.Failure.Condition(conditionType, metav1.ConditionFalse)
	}
	v := p.version()
	if status.Current, status.Available = v.current, ""; v.isBehind() {
		status.Available = v.Latest
	}
	status.PendingRebuild = v.isBehind() && p.wishes.Updates.Enabled
	why := p.judge(v)
	return why.Condition(conditionType,
		cause.Status(why.Reason == functionsv1.UpToDateReason || why.Reason == functionsv1.SkipMiddlewareUpdateReason))
}

func (p *pass) judge(v version) cause.Cause {
	switch {
	case v.Name == "":
		return cause.New(functionsv1.UpToDateReason, "A function of the runtime %s has no middleware.", p.Source.Tip.Settings.Runtime)
	case !middleware.IsVersion(v.current) && v.IsScaffolded():
		return cause.New(functionsv1.MiddlewareCheckFailedReason,
			"The image's label %s is %q, which is no version, so it is left alone. To build it with %s, set %s to a new value.",
			middleware.VersionLabel, v.current, v.Latest, v1alpha1.RebuildAnnotation)
	case !middleware.IsVersion(v.current):
		return cause.New(functionsv1.MiddlewareCheckFailedReason, "The deployed version of %s cannot be known. %s", v.Name,
			cmp.Or(p.Image.Unresolved,
				"None of "+strings.Join(v.Files, ", ")+" pins it.")+" Commit the project with its lock file, and deploy that.")
	case !v.isBehind():
		return cause.New(functionsv1.UpToDateReason, "%s is at %s.", v.Name, v.current)
	case !p.wishes.Updates.Enabled:
		return cause.New(functionsv1.SkipMiddlewareUpdateReason, "%s is at %s, and %s is out. Automatic updates are off.", v.Name, v.current,
			v.Latest)
	}
	meanwhile := cmp.Or(p.updateCondition(), &metav1.Condition{}).Message
	return cause.New(functionsv1.MiddlewareOutdatedReason, "%s is at %s, and %s is out. %s", v.Name, v.current, v.Latest, meanwhile)
}

func (p *pass) reportService() metav1.Condition {
	const conditionType = functionsv1.ServiceReadyCondition
	if p.Deployed == nil {
		p.Status.Service = functionsv1.ServiceStatus{}
		return unknown(conditionType)
	}
	ready, why := "unknown", cause.New(functionsv1.ServiceReadyUnknownReason, "The workload does not say yet whether it is ready.")
	switch p.Deployed.Ready {
	case metav1.ConditionTrue:
		ready, why = "true", cause.New(functionsv1.ServiceReadyReason, "The workload is ready.")
	case metav1.ConditionFalse:
		ready, why = "false", cause.New(functionsv1.ServiceNotReadyReason, "The workload is not ready. See: func describe %s", p.Status.Name)
	}
	// The workload's own condition can stay True while all of its pods crash. During a rollout, the old pods may be serving.
	isRolling := p.Record.Rollout != nil && ImageToRead(&p.Record, p.Deployed) != p.Deployed.Image
	if pods := p.Deployed.Pods; !isRolling && pods.ReadyCount == 0 && pods.Crash != nil {
		ready, why = "false", cause.New(functionsv1.ServiceNotReadyReason, "No pod is ready: %s.", pods.Crash.Message)
	}
	p.Status.Service = functionsv1.ServiceStatus{URL: p.Deployed.URL, Ready: ready}
	return why.Condition(conditionType, cause.Status(ready == "true"))
}
