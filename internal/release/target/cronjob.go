package target

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/release"
)

// cronJob is idle until a Job has its image. The newest Job that has ended decides whether that image works.
type cronJob struct{ *batchv1.CronJob }

func (j cronJob) Object() client.Object { return j.CronJob }

func (j cronJob) getTemplate() template {
	return template{path: "/spec/jobTemplate/spec/template/spec", spec: &j.Spec.JobTemplate.Spec.Template.Spec}
}

func (cronJob) describe(w *release.Workload) { w.Kind, w.IsIdle = "CronJob", true }

func (j cronJob) inspect(ctx context.Context, c Client, w *release.Workload) error {
	list := &batchv1.JobList{}
	if err := c.Live.List(ctx, list, client.InNamespace(j.Namespace), client.MatchingLabels(j.Spec.JobTemplate.Labels)); err != nil {
		return err
	}
	jobs := slices.DeleteFunc(list.Items, func(job batchv1.Job) bool {
		return !metav1.IsControlledBy(&job, j.CronJob) || !hasImage(&job.Spec.Template.Spec, w.Image)
	})
	slices.SortFunc(jobs, func(a, b batchv1.Job) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	for i := range jobs {
		if findJobCondition(&jobs[i], batchv1.JobComplete) != nil {
			w.IsIdle, w.IsComplete, w.HasFinished = false, true, true
			return nil
		}
		if findJobCondition(&jobs[i], batchv1.JobFailed) != nil {
			return inspectJob(ctx, c, &jobs[i], w)
		}
	}
	if len(jobs) == 0 {
		return nil
	}
	return inspectJob(ctx, c, &jobs[0], w)
}

// inspectJob leaves w idle for a Job whose pods run, since a job may take any time.
func inspectJob(ctx context.Context, c Client, job *batchv1.Job, w *release.Workload) error {
	pods, err := c.listPods(ctx, job.Namespace, job.Spec.Selector)
	if err != nil {
		return err
	}
	var diagnostics release.PodDiagnostics
	for i := range pods {
		diagnosePod(&diagnostics, &pods[i], w.Image)
	}
	diagnostics.ReadyCount = 0
	if failed := findJobCondition(job, batchv1.JobFailed); failed != nil {
		detail := cmp.Or(diagnostics.Crash, &release.Crash{Message: failed.Message}).Message
		w.IsIdle, w.Pods, w.Failure = false, diagnostics, fmt.Sprintf("Job %s failed: %.500s", job.Name, detail)
		return nil
	}
	if len(pods) == 0 {
		if diagnostics.CreateError, err = c.findCreateError(ctx, job); err != nil {
			return err
		}
	}
	// The Job's own backoffLimit decides how many crashes are a failure.
	hasStarted := diagnostics.Crash != nil ||
		slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Status.Phase != corev1.PodPending })
	if !hasStarted && (len(pods) > 0 || diagnostics.CreateError != "") {
		w.IsIdle, w.Pods = false, diagnostics
	}
	return nil
}

func findJobCondition(job *batchv1.Job, conditionType batchv1.JobConditionType) *batchv1.JobCondition {
	for i, condition := range job.Status.Conditions {
		if condition.Type == conditionType && condition.Status == corev1.ConditionTrue {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}
