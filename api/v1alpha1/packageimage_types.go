package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/lenient"
)

// PackageImage keeps a runnable image of a Package's current archive, and rolls it out to the workloads that ask for it.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=pkgimage
// +kubebuilder:printcolumn:name="Package",type=string,JSONPath=`.spec.package`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Image",type=string,priority=1,JSONPath=`.status.image`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type PackageImage struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	lenient.Mark      `json:"-"`

	// Spec says what the image is made of, and where it goes.
	Spec PackageImageSpec `json:"spec"`
	// Status describes the latest image, and the workloads that run it.
	// +optional
	Status PackageImageStatus `json:"status,omitzero"`
}

// PackageImageSpec says what the image is made of, and where it goes.
type PackageImageSpec struct {
	// Package is the name of the Package, in this namespace, whose archive becomes the image's working directory.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Package string `json:"package"`

	// Repository is where images are pushed, such as registry.example.com/team/hello.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule="!self.matches('@|://|:[^/]*$')",message="repository must have no scheme, login, tag or digest"
	Repository string `json:"repository"`

	// Base is the image that the files are put on. Default: the runtime image of the Package's Environment.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Base string `json:"base,omitempty"`

	// RegistryAuthSecretRef names the dockerconfigjson Secret with which the image is pushed, and a private base is read.
	// +optional
	RegistryAuthSecretRef *SecretReference `json:"registryAuthSecretRef,omitempty"`

	// Command starts the function. No shell runs it. Default: the Procfile's web, npm start, the only program, or the only jar.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=1024
	// +optional
	Command []string `json:"command,omitempty"`

	// Entrypoint is for a base that is a runtime of Fission's. The image starts that runtime, and has it load this function.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Entrypoint string `json:"entrypoint,omitempty"`
}

// PackageImageStatus describes the latest image, and the workloads that run it.
type PackageImageStatus struct {
	// ObservedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Image is the latest image, by digest.
	// +optional
	Image string `json:"image,omitempty"`
	// Archive identifies the archive in that image, by its checksum if it has one.
	// +optional
	Archive string `json:"archive,omitempty"`
	// Base is what that image was put on.
	// +optional
	Base BaseImage `json:"base,omitzero"`
	// Architecture is the one that the image runs on.
	// +optional
	Architecture string `json:"architecture,omitempty"`
	// Inputs is a digest of all that decided the image.
	// +optional
	Inputs string `json:"inputs,omitempty"`
	// Content describes the layers above the base, so that a rebase needs no archive.
	// +optional
	Content ImageContent `json:"content,omitzero"`

	// LastHandledCheckNow is the value of the annotation buildermgr.dev/check-now at the last check of the base.
	// +optional
	LastHandledCheckNow string `json:"lastHandledCheckNow,omitempty"`
	// LastHandledRebuild is the value of the annotation buildermgr.dev/rebuild for which the image was made.
	// +optional
	LastHandledRebuild string `json:"lastHandledRebuild,omitempty"`

	// Unpublished is set while the Package's archive cannot become an image.
	// +optional
	Unpublished *UnpublishedArchive `json:"unpublished,omitempty"`
	// Releases describes the latest image, and each that a workload has or can be rolled back to.
	// +listType=atomic
	// +optional
	Releases []ImageRelease `json:"releases,omitempty"`
	// Rejections lists the last releases that failed or that a user undid, oldest first. They are not rolled out again unless requested.
	// +listType=atomic
	// +optional
	Rejections []Rejection `json:"rejections,omitempty"`

	// Workloads are those whose annotation buildermgr.dev/image names this object.
	// +listType=atomic
	// +optional
	Workloads []ImageWorkload `json:"workloads,omitempty"`
	// History has the last 10 images, oldest first.
	// +listType=atomic
	// +optional
	History []PushedImage `json:"history,omitempty"`
	// Conditions are Published, RolledOut, BaseUpToDate, and Ready, which is derived from the first two.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// BaseImage is a base at one moment.
type BaseImage struct {
	// Name is the base as the spec or the Environment names it.
	// +optional
	Name string `json:"name,omitempty"`
	// Digest is what that name stood for.
	// +optional
	Digest string `json:"digest,omitempty"`
	// Language is the version that the base declares, such as "Python 3.13".
	// +optional
	Language string `json:"language,omitempty"`
}

// ImageContent is what an archive became in the registry.
type ImageContent struct {
	// Key is a digest of the archive, and of the settings that decide its layers.
	// +optional
	Key string `json:"key,omitempty"`
	// Layers lie above the base, in this order.
	// +listType=atomic
	// +optional
	Layers []ImageLayer `json:"layers,omitempty"`
	// Command is the one that the files call for.
	// +listType=atomic
	// +optional
	Command []string `json:"command,omitempty"`
	// File is the name of the archive in the image, if it was not unpacked.
	// +optional
	File string `json:"file,omitempty"`
	// Architectures are those of the machine code among the files.
	// +listType=atomic
	// +optional
	Architectures []string `json:"architectures,omitempty"`
	// Language is the version that the archive needs of its base, such as "Python 3.13".
	// +optional
	Language string `json:"language,omitempty"`
}

// ImageLayer is a layer in the repository.
type ImageLayer struct {
	// Name is launcher, dependencies or code.
	Name string `json:"name"`
	// Digest is that of the compressed layer.
	Digest string `json:"digest"`
	// DiffID is the digest of the layer before compression.
	DiffID string `json:"diffID"`
	// Size is that of the compressed layer, in bytes.
	Size int64 `json:"size"`
}

// ImageRelease is an archive on a base, with all that is needed to put it on another base.
type ImageRelease struct {
	// Image names the release by digest.
	Image string `json:"image"`
	// Archive identifies the archive in the image.
	Archive string `json:"archive"`
	// Source is the digest of the source that the archive was built from, if it is known.
	// +optional
	Source string `json:"source,omitempty"`
	// Command is the value of spec.command that the image was made with.
	// +listType=atomic
	// +optional
	Command []string `json:"command,omitempty"`
	// Entrypoint is the value of spec.entrypoint that the image was made with.
	// +optional
	Entrypoint string `json:"entrypoint,omitempty"`
	// KeepArchive is true if the Environment had the archive kept as one file.
	// +optional
	KeepArchive bool `json:"keepArchive,omitempty"`
	// Base is the image below the archive.
	Base BaseImage `json:"base"`
	// Architecture is the one that the image runs on.
	// +optional
	Architecture string `json:"architecture,omitempty"`
	// Content describes the layers above the base.
	// +optional
	Content ImageContent `json:"content,omitzero"`
}

// UnpublishedArchive is an archive that has no image.
type UnpublishedArchive struct {
	// Archive identifies the archive.
	Archive string `json:"archive"`
	// Language is the version that the archive needs of its base, if that is known.
	// +optional
	Language string `json:"language,omitempty"`
}

// ImageWorkload is the state of one workload.
type ImageWorkload struct {
	// Kind is Deployment, StatefulSet, CronJob, or Service for Knative's.
	Kind string `json:"kind"`
	// Name is the workload's name.
	Name string `json:"name"`
	// UID tells the workload from an earlier one of that name.
	UID types.UID `json:"uid"`
	// Image is the image that the workload has.
	// +optional
	Image string `json:"image,omitempty"`
	// Ready is true while the workload's pods run that image and are ready, or it needs no pod.
	// +optional
	Ready bool `json:"ready,omitempty"`

	Rollout `json:",inline"`
}

// PushedImage is one image of the history.
type PushedImage struct {
	// Time is when it was pushed.
	Time metav1.Time `json:"time"`
	// Trigger is why it was made: Archive, Base, Spec or Request.
	Trigger string `json:"trigger"`
	// Image names it by digest.
	Image string `json:"image"`
	// Archive identifies the archive in it.
	Archive string `json:"archive"`
	// Base is the digest of its base.
	Base string `json:"base"`
}

// PackageImageList is a list of PackageImages.
// +kubebuilder:object:root=true
type PackageImageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PackageImage `json:"items"`
}
