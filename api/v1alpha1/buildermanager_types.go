package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/lenient"
)

// BuilderManagerName is the name of the cluster's only BuilderManager.
const BuilderManagerName = "cluster"

// BuilderManager holds the operator's live settings and shows the health of
// the install. If it is absent, the operator creates it with the settings that it last had.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,shortName=bmgr
// +kubebuilder:validation:XValidation:rule="self.metadata.name == 'cluster'",message="there is one BuilderManager, and its name is 'cluster'"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Storage",type=string,JSONPath=`.status.storage.mode`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type BuilderManager struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	lenient.Mark      `json:"-"`

	// +optional
	Spec BuilderManagerSpec `json:"spec"`
	// +optional
	Status BuilderManagerStatus `json:"status,omitzero"`
}

// BuilderManagerSpec holds the admin's settings. A change takes effect by itself.
type BuilderManagerSpec struct {
	// FissionNamespace is the only namespace in which the operator looks for Fission. Default: "fission".
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	FissionNamespace string `json:"fissionNamespace,omitempty"`

	// DisableEnvironmentStatus stops the operator from writing the status of
	// Environments. Any write to one can later make Fission roll its warm pool.
	// +optional
	DisableEnvironmentStatus bool `json:"disableEnvironmentStatus,omitempty"`

	// AutoUpdate rebuilds Packages whose builder has changed, and Knative functions whose middleware is outdated. Default: true.
	// An Environment, a Package, a GitSource or a Function can override it.
	// +optional
	AutoUpdate *bool `json:"autoUpdate,omitempty"`

	// Storage says where deployment archives go.
	// +optional
	Storage StorageSpec `json:"storage,omitzero"`

	// Functions holds the settings for Knative functions.
	// +optional
	Functions FunctionsSpec `json:"functions,omitzero"`

	// Settings holds limits, the host policy, registry delivery, the webhook and the proxy. Each wins over its variable.
	// The manager restarts itself to apply a change, and running builds go on.
	// +optional
	Settings Settings `json:"settings,omitzero"`
}

// MiddlewareVersion has three numbers, such as 0.22.0.
// +kubebuilder:validation:Pattern=`^v?[0-9]+[.][0-9]+[.][0-9]+(-[0-9A-Za-z.-]+|[.]Final)?$`
type MiddlewareVersion string

// FunctionsSpec says how the Functions of functions.dev are rebuilt.
type FunctionsSpec struct {
	// Follow is deployed (default) to rebuild the source that runs, or branch to build the branch's tip and each later push.
	// A Function can override it.
	// +kubebuilder:validation:Enum=deployed;branch
	// +optional
	Follow string `json:"follow,omitempty"`

	// Middleware gives the newest version by runtime, such as go, in place of the one that this release knows.
	// +kubebuilder:validation:MaxProperties=6
	// +kubebuilder:validation:XValidation:rule="self.all(runtime, runtime in ['go', 'python', 'node', 'typescript', 'quarkus', 'springboot'])",message="the runtimes are go, python, node, typescript, quarkus and springboot"
	// +optional
	Middleware map[string]MiddlewareVersion `json:"middleware,omitempty"`

	// GoImage compiles the Go functions that func's host builder made. Default: golang:1.27.
	// +kubebuilder:validation:MaxLength=500
	// +optional
	GoImage string `json:"goImage,omitempty"`

	// Env holds variables for every build of a function, such as GOPROXY. Build code can read them.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Env map[string]string `json:"env,omitempty"`

	// FuncOperatorNamespace is where func-operator would run, besides the operator's own namespace. Default: func-operator-system.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	FuncOperatorNamespace string `json:"funcOperatorNamespace,omitempty"`
}

// StorageMode names a storage service.
type StorageMode string

// The storage services.
const (
	// StorageAuto is Fission's when Fission is installed, and otherwise the built-in one.
	StorageAuto StorageMode = "Auto"
	// StorageBuiltin is the one that the operator runs.
	StorageBuiltin StorageMode = "Builtin"
	// StorageFission is Fission's StorageSvc.
	StorageFission StorageMode = "Fission"
	// StorageExternal is the one at BUILDERMGR_STORAGE_URL. It appears only in status.
	StorageExternal StorageMode = "External"
)

// StorageSpec chooses the storage service and sizes the built-in one.
// +kubebuilder:validation:XValidation:rule="!(has(self.ephemeral) && self.ephemeral && has(self.storageClassName))",message="ephemeral storage has no storage class"
// +kubebuilder:validation:XValidation:rule="!(has(self.ephemeral) && self.ephemeral && has(self.s3))",message="storage is either ephemeral or in S3"
type StorageSpec struct {
	// Mode is Auto (default), Builtin or Fission. Auto uses Fission's storage when Fission is installed.
	// +kubebuilder:validation:Enum=Auto;Builtin;Fission
	// +optional
	Mode StorageMode `json:"mode,omitempty"`

	// StorageClassName is the class of the built-in storage's volume. Default:
	// the cluster's default class. "" binds a PersistentVolume that has no class.
	// A claim that is already bound keeps its class.
	// +optional
	StorageClassName *string `json:"storageClassName,omitempty"`

	// Size of the built-in storage's volume. Default: 10Gi. It can grow if the class allows, and never shrinks.
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self > 0 : (self.matches('^[0-9.]{1,15}([kMGTP]|[KMGTP]i)?$') && isQuantity(self) && quantity(self).isGreaterThan(quantity('0')))",message="size must be a positive quantity, such as 10Gi"
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`

	// Ephemeral keeps archives in the storage pod and loses them with it. For trials only.
	// +optional
	Ephemeral bool `json:"ephemeral,omitempty"`

	// S3 keeps the built-in storage's archives in a bucket. Those of its volume are copied there.
	// Once a bucket has been in use, removing this changes nothing: see leaveBucket.
	// +optional
	S3 *S3Spec `json:"s3,omitempty"`

	// LeaveBucket, with no s3, stops using the last bucket. Its archives are not copied back, so Packages are built again.
	// +optional
	LeaveBucket bool `json:"leaveBucket,omitempty"`

	// Resources replaces single requests and limits of the built-in storage's pod.
	// Default: requests of 10m CPU and 32Mi of memory, and a limit of 256Mi.
	// +optional
	Resources StorageResources `json:"resources,omitzero"`
}

// StorageResources are a container's requests and limits.
type StorageResources struct {
	// Requests are amounts by resource, such as cpu and memory.
	// +optional
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// Limits are amounts by resource, such as cpu and memory.
	// +optional
	Limits corev1.ResourceList `json:"limits,omitempty"`
}

// S3Spec names a bucket that exists.
type S3Spec struct {
	// Bucket is its name.
	// +kubebuilder:validation:Pattern=`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`
	Bucket string `json:"bucket"`

	// SecretName is a Secret in the operator's namespace, with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	SecretName string `json:"secretName"`

	// Endpoint is the service, as http[s]://host[:port]. Default: Amazon's.
	// +kubebuilder:validation:MaxLength=300
	// +kubebuilder:validation:Pattern=`^https?://[^/@?#$\s]+/?$`
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// Region is the bucket's. Default: the service is asked.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_-]{1,63}$`
	// +optional
	Region string `json:"region,omitempty"`

	// Prefix is a folder of the bucket.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_./-]{1,200}$`
	// +optional
	Prefix string `json:"prefix,omitempty"`

	// Replicas is the number of storage pods. Default: 2.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=50
	// +optional
	Replicas int32 `json:"replicas,omitempty"`
}

// BuilderManagerStatus is the health of the install.
type BuilderManagerStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Version is the release of the running operator.
	// +optional
	Version string `json:"version,omitempty"`

	// Namespace is the operator's own. The Lease "builder-manager" there shows whether a manager runs.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Storage is the service that new archives go to.
	// +optional
	Storage StorageStatus `json:"storage,omitzero"`

	// Conditions are Ready, Active, SettingsApplied, StorageReady and, beside Fission, HandoverSafe.
	// FunctionsActive exists where the kind Function of functions.dev does.
	// SpaceAvailable and ObjectsReadable exist only while they are False.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// StorageStatus names the storage service in use.
type StorageStatus struct {
	// Mode is Builtin, Fission or External.
	// +optional
	Mode StorageMode `json:"mode,omitempty"`
	// URL is the service's base address.
	// +optional
	URL string `json:"url,omitempty"`
}

// BuilderManagerList is a list of BuilderManagers.
// +kubebuilder:object:root=true
type BuilderManagerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []BuilderManager `json:"items"`
}
