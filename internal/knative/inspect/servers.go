package inspect

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	gitfetch "github.com/buildermgr/builder-manager/internal/git/fetch"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/image/publish"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// Servers reaches Git servers and registries with what a function's namespace allows.
type Servers struct {
	Config  *config.Config
	Fetcher *gitfetch.Fetcher
	Secrets follow.Secrets
	Logins  login.Reader
}

// Remote takes func-operator's Secrets as they are. One that does not list its hosts goes to the repository's own, and to no other.
func (s *Servers) Remote(ctx context.Context, repository knative.Repository) (remote gitremote.Remote, err error) {
	remote.AllowHTTPCredentials, remote.AcceptUnknownHostKey = repository.Insecure, repository.Insecure
	if remote.URL, err = gitremote.ParseURL(repository.URL); err != nil || repository.Secret == "" {
		return remote, err
	}
	secret, err := s.Secrets.Read(ctx, types.NamespacedName{Namespace: repository.Namespace, Name: repository.Secret}, remote.URL, true)
	if err != nil {
		return remote, err
	}
	if token := bytes.TrimSpace(secret.Data["token"]); len(token) > 0 {
		secret.Data["password"] = token
	}
	hosts := gitremote.Hosts(cmp.Or(secret.Annotations[v1alpha1.GitHostsAnnotation], remote.URL.HostPort()))
	if remote.Credentials, err = gitremote.ReadCredentials(hosts, secret.Data); err != nil {
		return remote, err
	}
	return remote, remote.CheckCredentials()
}

// Request names a folder of a commit, with all the files that func would see.
func (s *Servers) Request(ctx context.Context, repository knative.Repository, commit, folder string) (gitfetch.Request, error) {
	remote, err := s.Remote(ctx, repository)
	return gitfetch.Request{
		Tenant: repository.Namespace, Remote: remote, Revision: gitremote.Revision{Commit: plumbing.NewHash(commit)}, Path: folder,
		Submodules: true, Whole: true, NotBefore: time.Now(),
	}, err
}

// PullSecrets lists the Secrets that may read the function's images.
func PullSecrets(logins knative.Logins) []string {
	return slices.Compact(strings.Fields(logins.Secret + " " + logins.PullSecrets))
}

// Open reads an image. The caller closes it.
func (s *Servers) Open(ctx context.Context, logins knative.Logins, image string) (*oci.Image, error) {
	release, err := publish.AcquireCheckSlot(ctx, logins.Namespace)
	if err != nil {
		return nil, err
	}
	defer release()
	access, err := s.Logins.ImageAccess(ctx, logins.Namespace, image, PullSecrets(logins)...)
	if err != nil {
		return nil, err
	}
	return oci.Open(ctx, image, access)
}

// readConfig returns the config of an image's default variant.
func (s *Servers) readConfig(ctx context.Context, logins knative.Logins, name string) (config *v1.ConfigFile, variantCount int, err error) {
	image, err := s.Open(ctx, logins, name)
	if err != nil {
		return nil, 0, err
	}
	defer image.Close()
	variant, err := image.ReadDefaultVariant()
	return variant.Config, image.VariantCount(), err
}

// GetDestination returns the repository of a function's image, with the Secret that pushes to it.
func (s *Servers) GetDestination(logins knative.Logins, image string) publish.Destination {
	return publish.Destination{Logins: s.Logins, Namespace: logins.Namespace, Repository: oci.TrimReference(image), Secret: logins.Secret}
}
