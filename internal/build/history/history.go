// Package history describes runs as PackageBuilds.
package history

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// Kept is how many PackageBuilds a Package keeps.
const Kept = 20

// Inputs are what a run was started with. The Package may have moved on by the time it ends.
type Inputs struct {
	Command, Source, Commit string
}

// InputsOf describes a Package's current inputs. env may be nil.
func InputsOf(pkg *fissionv1.Package, env *fissionv1.Environment) Inputs {
	inputs := Inputs{Command: pkg.Spec.BuildCommand, Source: build.DescribeArchive(pkg.Spec.Source)}
	inputs.Commit = options.OfPackage(pkg.Annotations).Commit
	if env != nil {
		inputs.Command = plan.Command(pkg, env)
	}
	return inputs
}

var triggers = map[v1alpha1.Trigger]string{
	v1alpha1.TriggerCreated:     "the Package was created",
	v1alpha1.TriggerSource:      "the source changed",
	v1alpha1.TriggerCommit:      "the repository has a new commit",
	v1alpha1.TriggerBuilder:     "the builder changed",
	v1alpha1.TriggerCommand:     "the command or its inputs changed",
	v1alpha1.TriggerEnvironment: "the Environment changed",
	v1alpha1.TriggerRequest:     "a rebuild was requested",
	v1alpha1.TriggerArchiveLost: "storage had lost the archive",
	v1alpha1.TriggerRestored:    "the Package was restored from a backup",
}

// Because puts a trigger into words.
func Because(trigger v1alpha1.Trigger) string {
	return cmp.Or(triggers[trigger], "of an unknown cause")
}

// Name is the same whenever it is worked out for a run, so that recording it twice is harmless.
func Name(pkg *fissionv1.Package, run *plan.Record) string {
	return fmt.Sprintf("%s-%d-%s", workload.Shorten(pkg.Name, 200), run.Attempt, run.BuildID(pkg.UID)[1:6])
}

// Running describes a run that has not ended.
func Running(pkg *fissionv1.Package, run *plan.Record, inputs Inputs) *v1alpha1.PackageBuild {
	return &v1alpha1.PackageBuild{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: pkg.Namespace, Name: Name(pkg, run),
			Labels: map[string]string{
				v1alpha1.PackageLabel:    workload.Shorten(pkg.Name, validation.LabelValueMaxLength),
				v1alpha1.PackageUIDLabel: string(pkg.UID),
				v1alpha1.RunningLabel:    "true",
			},
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: fissionv1.GroupVersion.String(), Kind: "Package", Name: pkg.Name, UID: pkg.UID, Controller: new(true),
			}},
		},
		Spec: v1alpha1.PackageBuildSpec{
			Package: pkg.Name, Attempt: run.Attempt, Trigger: run.Trigger, Environment: run.Key.Environment,
			Command: inputs.Command, Source: inputs.Source, Commit: inputs.Commit,
		},
		Status: v1alpha1.PackageBuildStatus{
			Result: v1alpha1.ResultRunning, Reason: fissionv1.BuildRunningReason,
			Pod: run.Pod.Namespace + "/" + run.Pod.Name, BuilderImage: run.Pod.Builder.Image,
			StartTime: new(metav1.NewTime(run.Started)), Timings: v1alpha1.Timings{Queued: rounded(run.Started.Sub(run.Requested))},
		},
	}
}

// Ended describes a run that has ended.
func Ended(pkg *fissionv1.Package, run *plan.EndedRun, inputs Inputs, now time.Time) *v1alpha1.PackageBuild {
	entry := Running(pkg, &run.Record, inputs)
	delete(entry.Labels, v1alpha1.RunningLabel)
	status, log := &entry.Status, run.Progress.Log
	status.Result, status.Reason, status.Message = run.Result, run.Cause.Reason, run.Cause.Message
	status.CompletionTime, status.Timings.Total = new(metav1.NewTime(now)), rounded(now.Sub(run.Record.Started))
	status.LogTail = strings.ToValidUTF8(log[max(0, len(log)-build.LogTailBytes):], "")
	if outcome := run.Progress.Outcome; outcome != nil {
		status.ExitCode, status.ReusedFrom, status.LogURL = outcome.ExitCode, outcome.ReusedFrom, outcome.LogURL
		status.Timings.Fetch, status.Timings.Build = rounded(outcome.Timings.Fetch), rounded(outcome.Timings.Build)
		status.Timings.Pack, status.Timings.Upload = rounded(outcome.Timings.Pack), rounded(outcome.UploadTime)
		if run.Result == v1alpha1.ResultSucceeded {
			status.ArchiveURL, status.ArchiveSHA256 = ArchiveURL(outcome.Archive), outcome.Archive.Checksum.Sum
		}
	}
	return entry
}

func rounded(duration time.Duration) string {
	if duration <= 0 {
		return ""
	}
	return duration.Round(time.Millisecond).String()
}

// ArchiveURL is how an entry names its archive.
func ArchiveURL(archive fissionv1.Archive) string {
	if archive.OCI != nil {
		return archive.OCI.Reference()
	}
	return archive.URL
}
