// Package release is the state machine that moves a workload to a new image, and back if that image fails.
// PackageImages and Knative functions share it. It does no I/O: package target reads and patches the workloads.
package release

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Workload is the observed state of a Deployment, a Knative Service, a StatefulSet or a CronJob.
type Workload struct {
	Kind string
	Key  types.NamespacedName
	UID  types.UID
	// Image is the image of the managed container. It is empty if that container cannot be identified.
	Image string
	// IsImageDeclared is true if a tool that applies manifests, such as Argo CD or kubectl apply, wrote Image.
	IsImageDeclared bool
	PullSecrets     []string

	// IsComplete is true if the current spec, and no other, runs and is ready.
	IsComplete bool
	// IsIdle is true if the workload needs no pod now, so that it proves nothing about Image.
	IsIdle bool
	// HasFinished is true if a job has run Image to successful completion, which replaces stabilization.
	HasFinished bool
	// Failure is the workload's own report that its current spec will not run.
	Failure string
	// Blocker says why a new image would get no requests, as for a paused Deployment.
	Blocker string
	// AdmissionError is the API server's rejection of the last Change.
	AdmissionError string

	Pods PodDiagnostics
}

// PodDiagnostics describes the pods that have the workload's Image.
type PodDiagnostics struct {
	ReadyCount int32
	// Crash is the worst crash among their containers, or nil.
	Crash *Crash
	// Unready is the pod that has been unready for the longest time, or nil.
	Unready *UnreadyPod
	// WaitReason says what the pods wait for that is no fault of the image, such as a node. It suspends the timeout.
	WaitReason string
	// CreateError is the API server's rejection of a new pod, as by a quota. It suspends the timeout too.
	CreateError string
}

// Crash is the last abnormal termination of a container.
type Crash struct {
	Pod, Container string
	// Message has the exit code and the runtime's reason. It has none of the container's output.
	Message string
	Time    time.Time
	// IsLooping is true if the container has crashed at least twice and is not ready.
	IsLooping bool
}

// UnreadyPod is a pod with a container that is not ready.
type UnreadyPod struct {
	CreatedAt, Since time.Time
	// Message says what the container is doing, such as failing its readiness probe.
	Message string
}

// String returns the kind and the name, as in "Deployment hello".
func (w *Workload) String() string { return w.Kind + " " + w.Key.Name }

// IsAvailable reports whether some pod is ready on the workload's Image, or the workload's controller reports success.
func (w *Workload) IsAvailable() bool {
	return !w.IsIdle && (w.IsComplete || w.Pods.ReadyCount > 0)
}

func (w *Workload) isCrashLooping() bool { return w.Pods.Crash != nil && w.Pods.Crash.IsLooping }

// isWaiting reports whether something other than the image keeps the rollout from making progress.
func (w *Workload) isWaiting() bool {
	return w.Blocker != "" || w.Pods.WaitReason != "" || w.Pods.CreateError != ""
}

// Change replaces one image with another, in every container that has it.
type Change struct{ From, To string }

// Observation is the input of one step of the state machine.
type Observation struct {
	Now time.Time
	// Timeout limits the time without progress, and the time for which automatic rollback stays armed after readiness.
	Timeout  time.Duration
	Workload *Workload
}
