package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Rollout is the state of the releases on one workload.
type Rollout struct {
	// Phase is Rolling, Stabilizing, Done, Unproven, Undoing, Undone, Refused, Reverted or Failing.
	// +optional
	Phase string `json:"phase,omitempty"`
	// From is the image that a failed rollout goes back to.
	// +optional
	From string `json:"from,omitempty"`
	// To is the image that is rolled out.
	// +optional
	To string `json:"to,omitempty"`
	// Stable is the last image that proved healthy on this workload.
	// +optional
	Stable string `json:"stable,omitempty"`
	// Fallbacks lists the last images that were ready on this workload and have not failed, oldest first.
	// +listType=atomic
	// +optional
	Fallbacks []string `json:"fallbacks,omitempty"`
	// Deadline is when the rollout fails unless it makes progress. Once the image is ready, it is when automatic rollback ends.
	// +optional
	Deadline *metav1.Time `json:"deadline,omitempty"`
	// ArmedUntil is when automatic rollback of the stable image ends. It outlasts a later candidate that fails.
	// +optional
	ArmedUntil *metav1.Time `json:"armedUntil,omitempty"`
	// ProgressedAt is when the rollout began, or last got another ready pod.
	// +optional
	ProgressedAt *metav1.Time `json:"progressedAt,omitempty"`
	// Progress is the highest number of ready pods that the image has had during the rollout.
	// +optional
	Progress int32 `json:"progress,omitempty"`
	// ReadySince is when all of the workload's pods became ready on the image.
	// +optional
	ReadySince *metav1.Time `json:"readySince,omitempty"`
	// Seen is true once the workload has had the image that it was last given.
	// +optional
	Seen bool `json:"seen,omitempty"`
	// Repeated is true if the image was rolled out a second time, after something else had replaced it.
	// +optional
	Repeated bool `json:"repeated,omitempty"`
	// Why explains a rollout that failed.
	// +optional
	Why string `json:"why,omitempty"`
	// Crash names a container of the workload's image that has crashed, while the workload is not ready.
	// +optional
	Crash *Crash `json:"crash,omitempty"`
	// AdmissionError is the API server's last rejection of the change to the workload.
	// +optional
	AdmissionError string `json:"admissionError,omitempty"`
	// Retries counts those rejections.
	// +optional
	Retries int32 `json:"retries,omitempty"`
	// RetryAt is when the change is sent again.
	// +optional
	RetryAt *metav1.Time `json:"retryAt,omitempty"`
}

// Rejection is a release that failed, or that a user undid.
type Rejection struct {
	// Part is what the failure is attributed to: Code, Base or Both.
	Part string `json:"part"`
	// Image names the release by digest.
	// +optional
	Image string `json:"image,omitempty"`
	// Code is a digest of the release's archive and start command.
	// +optional
	Code string `json:"code,omitempty"`
	// Base identifies the release's base.
	// +optional
	Base string `json:"base,omitempty"`
	// Archive identifies the release's archive.
	// +optional
	Archive string `json:"archive,omitempty"`
	// Source is the digest of the source that the archive was built from, if it is known.
	// +optional
	Source string `json:"source,omitempty"`
	// Workload is where the release failed, as in "Deployment hello".
	// +optional
	Workload string `json:"workload,omitempty"`
	// Manual is true if a user put an earlier release back.
	// +optional
	Manual bool `json:"manual,omitempty"`
	// Message says how the release failed.
	// +optional
	Message string `json:"message,omitempty"`
	// Crash names the container that crashed, if one did.
	// +optional
	Crash *Crash `json:"crash,omitempty"`
}

// Crash names a container that crashed, and holds the end of its output.
type Crash struct {
	// Pod is the name of the pod, which may no longer exist.
	Pod string `json:"pod"`
	// Container is the name of the container.
	Container string `json:"container"`
	// EncryptedOutput is the end of the container's log. The plugin shows it to users who may read that pod's log.
	// +optional
	EncryptedOutput []byte `json:"encryptedOutput,omitempty"`
}
