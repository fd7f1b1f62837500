package options

import (
	"time"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

// Function holds the options of a Knative function.
type Function struct {
	Rebuild, Cancel, CheckNow string
	// FollowsBranch and AutoUpdate are nil for the operator's default.
	FollowsBranch, AutoUpdate *bool
	Rollout
	// BuildTimeout is zero for the operator's default.
	BuildTimeout  time.Duration
	Inputs        []Input
	WebhookSecret string
	InsecureGit   bool
	Problems      Problems
}

// FollowBranch is the value that builds the branch's tip, in the annotation and on the BuilderManager.
const FollowBranch = "branch"

// OfFunction reads a Knative function's annotations.
func OfFunction(annotations map[string]string) Function {
	var o Function
	known := readers{
		v1alpha1.RebuildAnnotation:       func(value string) error { o.Rebuild = token(value); return nil },
		v1alpha1.CancelAnnotation:        func(value string) error { o.Cancel = token(value); return nil },
		v1alpha1.CheckNowAnnotation:      func(value string) error { o.CheckNow = token(value); return nil },
		v1alpha1.AutoUpdateAnnotation:    optionalBool(&o.AutoUpdate, false),
		v1alpha1.BuildTimeoutAnnotation:  duration(&o.BuildTimeout),
		v1alpha1.BuildEnvAnnotation:      func(value string) error { return readInputs(&o.Inputs, value, false) },
		v1alpha1.WebhookSecretAnnotation: func(value string) (err error) { o.WebhookSecret, err = spelling.ObjectName(value); return err },
		v1alpha1.InsecureGitAnnotation:   func(value string) (err error) { o.InsecureGit, err = spelling.Bool(value); return err },
		v1alpha1.FollowAnnotation: func(value string) error {
			mode, err := spelling.Choice(value, FollowBranch, "deployed")
			o.FollowsBranch = new(mode == FollowBranch)
			return err
		},
	}
	o.addReaders(known)
	o.Problems = known.read("a Function", annotations)
	return o
}
