// Package knative has the words that the parts of a Knative function's update share.
//
// inspect finds these facts, update decides on them, strategy builds in the pod, and publish makes the image.
package knative

import (
	"regexp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
	"github.com/buildermgr/builder-manager/internal/release"
)

// Kind is a function's build.Owner.Kind.
const Kind = "Function"

// The deployers.
const (
	ServingDeployer = "knative"
	RawDeployer     = "raw"
	KEDADeployer    = "keda"
)

// FunctionLabel is "true" on all that func deploys. The operator touches no workload without it.
const FunctionLabel = "boson.dev/function"

// WaysOut is the advice for a deployed source that cannot be had.
const WaysOut = "Commit and push the source and run func deploy, or set " + v1alpha1.FollowAnnotation +
	" to branch to build the branch's tip."

// Repository says where a function's source is, and how to reach it.
type Repository struct {
	Namespace, URL string
	// Ref and Folder are as the user wrote them.
	Ref, Folder string
	Secret      string
	Insecure    bool
}

// Project is a function's folder at one commit.
type Project struct {
	Commit, Folder string
	Settings       funcyaml.File
	// Middleware is the version that its own files pin, for a runtime that has no scaffolding.
	Middleware string
	// Content identifies its files, and Code all but func.yaml and those that list its dependencies.
	Content, Code string
}

// Source is the tip of a function's branch, or why that cannot be read.
type Source struct {
	Failure cause.Cause
	Branch  string
	Tip     Project
	Checked time.Time
}

// Deployed is what func has made in the cluster.
type Deployed struct {
	*release.Workload
	Deployer, URL string
	Ready         metav1.ConditionStatus
	// Serving differs from the workload's Image while traffic is pinned to an older revision.
	Serving string
}

// Image is what an image's configuration says, or why that cannot be read.
type Image struct {
	Failure cause.Cause
	Name    string
	// Builder is empty if the image does not show which one made it.
	Builder              string
	Middleware, Revision string
	Created              time.Time
	// Project is that of the labelled commit, for a runtime that has no scaffolding. Unresolved says why it is nil.
	Project    *Project
	Unresolved string
}

var revisionLabel = regexp.MustCompile(`^([0-9a-f]{7,40})(-dirty)?$`)

// Commit gives the digits of the labelled commit, if any, and whether the image was built from just that.
func (i *Image) Commit() (digits string, clean bool) {
	if match := revisionLabel.FindStringSubmatch(i.Revision); match != nil {
		return match[1], match[2] == ""
	}
	return "", false
}

// Goal is the image that is wanted.
type Goal struct {
	// From is the deployed image.
	From       string `json:"from"`
	Builder    string `json:"builder"`
	Runtime    string `json:"runtime"`
	Middleware string `json:"middleware,omitempty"`
	// Commit is all of one, or its first digits. It is empty for the source that From holds.
	Commit string `json:"commit,omitempty"`
	// GoImage is the admin's.
	GoImage string `json:"goImage,omitempty"`
	// HasSecrets says that the build gets Secrets or ConfigMaps, and so shares no pod.
	HasSecrets bool `json:"hasSecrets,omitempty"`
}

// Recipe is all that the build of a Goal needs. It is stored, so that a new leader can finish the build.
type Recipe struct {
	// Goal has the whole Commit here.
	Goal
	Folder      string          `json:"folder,omitempty"`
	CloudEvents bool            `json:"cloudEvents,omitempty"`
	Toolchain   build.Toolchain `json:"toolchain"`
	// BuilderImage is the name that the Toolchain's image was found by, for pack and s2i.
	BuilderImage string `json:"builderImage,omitempty"`
	// RunImage is the base of a pack image, by digest.
	RunImage string `json:"runImage,omitempty"`
}

// Preparation is a Recipe, or why there can be none yet.
type Preparation struct {
	Recipe
	Obstacle cause.Cause
}

// Logins names the Secrets for a function's registry.
type Logins struct {
	Namespace string
	// Secret is the only one of the namespace that is pushed with.
	Secret string
	// PullSecrets are the workload's, with spaces between them.
	PullSecrets string
}
