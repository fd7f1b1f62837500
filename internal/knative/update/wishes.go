package update

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/digest"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// Defaults are the admin's settings.
type Defaults struct {
	v1alpha1.FunctionsSpec
	AutoUpdate bool
	MaxRetries int
}

// Wishes are what a function's users and the admin want, taken together.
type Wishes struct {
	options.Function
	Repository     knative.Repository
	RegistrySecret string
	Follows        bool
	Updates        functionsv1.AutoUpdateStatus
	// CheckToken changes when the repository is to be read again at once.
	CheckToken string
}

// WishesOf also gives the function's record, with what it remembers of the spec brought up to date.
func WishesOf(fn *functionsv1.Function, defaults Defaults) (Wishes, Record) {
	r, spec, o := RecordOf(fn), &fn.Spec, options.OfFunction(fn.Annotations)
	deployed, byFunc := fn.Annotations[functionsv1.LastDeployedAnnotation]
	// A login is never carried over to another server.
	if address, _ := gitremote.ParseURL(spec.Repository.URL); address.Host != r.GitHost {
		r.GitSecret, r.GitHost = Remembered{}, address.Host
	}
	autoUpdate := ""
	if spec.AutoUpdateMiddleware != nil {
		autoUpdate = strconv.FormatBool(*spec.AutoUpdateMiddleware)
	}
	r.AutoUpdate.follow(autoUpdate, byFunc)
	r.GitSecret.follow(nameOf(spec.Repository.AuthSecretRef), byFunc)
	r.RegistrySecret.follow(nameOf(spec.Registry.AuthSecretRef), byFunc)

	w := Wishes{
		Function: o, RegistrySecret: r.RegistrySecret.Value, Follows: *cmp.Or(o.FollowsBranch, new(defaults.Follow == options.FollowBranch)),
		Repository: knative.Repository{
			Namespace: fn.Namespace, URL: spec.Repository.URL, Ref: cmp.Or(spec.Repository.Revision, spec.Repository.Branch),
			Folder: cmp.Or(spec.Repository.Dir, spec.Repository.Path), Secret: r.GitSecret.Value, Insecure: o.InsecureGit,
		},
		Updates:    functionsv1.AutoUpdateStatus{Enabled: defaults.AutoUpdate, Source: "operator"},
		CheckToken: digest.Of(o.CheckNow, o.Rebuild, cmp.Or(tokenOf(deployed), r.LastDeployed)),
	}
	if own := r.AutoUpdate.Value; own != "" || o.AutoUpdate != nil { // either may opt out
		w.Updates = functionsv1.AutoUpdateStatus{Enabled: own != "false" && *cmp.Or(o.AutoUpdate, new(true)), Source: "function"}
	}
	return w, r
}

// follow forgets a value only when a user removes it.
func (m *Remembered) follow(inSpec string, byFunc bool) {
	switch {
	case inSpec != "":
		*m = Remembered{Value: fmt.Sprintf("%.253s", inSpec)}
	case m.Value != "" && (byFunc || m.Erased):
		m.Erased = true
	default:
		*m = Remembered{}
	}
}

func nameOf(reference *functionsv1.SecretReference) string {
	return strings.TrimSpace(cmp.Or(reference, &functionsv1.SecretReference{}).Name)
}
