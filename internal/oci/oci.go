// Package oci talks to image registries: it resolves tags, publishes deployment archives with their provenance, and reads sources.
// Registries, images and archives are all untrusted.
package oci

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

// Access says how registries may be reached.
type Access struct {
	// DockerConfigs holds the contents of .dockerconfigjson or .dockercfg files. The first that has a login for the image is used.
	// Credential helpers are never run.
	DockerConfigs [][]byte
	// CABundle holds PEM certificates that are trusted beside the system's.
	CABundle []byte
	// InsecureHosts lists each host[:port] that may be reached over plain HTTP.
	// Unlisted, a registry at a private address may still answer an anonymous Resolve that way.
	InsecureHosts []string
	// Hosts judges every connection, those to token services and after redirects too.
	Hosts hostpolicy.Policy
}

// Resolve returns the digest that image stands for in its registry now. For a pinned image, that shows that it is still there.
func Resolve(ctx context.Context, image string, a Access) (digest string, err error) {
	ref, err := a.reference(image)
	if err != nil {
		return "", err
	}
	s, err := a.open(ctx, ref.Context())
	if err != nil {
		return "", err
	}
	defer s.close()
	s.guard.anyPlain = s.anonymous

	resolved, err := s.resolve(ref, true)
	if err != nil {
		return "", s.explain("resolving "+image, err)
	}
	return resolved.Digest.String(), nil
}

// Exists reports whether the registry has the image's manifest. It costs one HEAD request.
func Exists(ctx context.Context, image string, a Access) (bool, error) {
	ref, err := a.reference(image)
	if err != nil {
		return false, err
	}
	s, err := a.open(ctx, ref.Context())
	if err != nil {
		return false, err
	}
	defer s.close()
	_, err = s.resolve(ref, false)
	if isNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, s.explain("checking "+image, err)
	}
	return true, nil
}

// resolve sends a HEAD, which registries do not count as a pull. It falls back to a GET, since some registries answer a HEAD incorrectly.
// After a 404, it does so only if confirmNotFound is true.
func (s *session) resolve(ref name.Reference, confirmNotFound bool) (*v1.Descriptor, error) {
	head, err := remote.Head(ref, s.options...)
	_, isRateLimited := errors.AsType[*rateLimitError](err)
	if err == nil || isRateLimited || !s.guard.answered.Load() || isNotFound(err) && !confirmNotFound {
		return head, err
	}
	found, err := remote.Get(ref, s.options...)
	if err != nil {
		return nil, err
	}
	return &found.Descriptor, nil
}

func (a Access) reference(image string) (name.Reference, error) {
	ref, err := name.ParseReference(image)
	if err != nil || strings.Contains(image, "//") {
		return nil, badName(image, "registry.example.com/team/image:tag")
	}
	if listsHost(a.InsecureHosts, ref.Context().RegistryStr()) {
		return name.ParseReference(image, name.Insecure)
	}
	return ref, nil
}

func (a Access) repository(repository string) (name.Repository, error) {
	repo, err := name.NewRepository(repository)
	if err != nil || strings.Contains(repository, "//") {
		return repo, badName(repository, "registry.example.com/team/image")
	}
	if listsHost(a.InsecureHosts, repo.RegistryStr()) {
		return name.NewRepository(repository, name.Insecure)
	}
	return repo, nil
}

func badName(given, example string) error {
	// What comes before an "@" may be a password.
	if at := strings.LastIndex(given, "@"); at >= 0 {
		given = "..." + given[at:]
	}
	return refuse(ErrInvalid, "%.200q is not a name such as %q, in lower case and with no scheme or password", given, example)
}

func pinnedTo(repo name.Repository, digest string) (name.Digest, error) {
	if _, err := name.NewDigest(fmt.Sprintf("%s@%s", repo, digest)); err != nil {
		return name.Digest{}, refuse(ErrInvalid, `the digest %.100q is not "sha256:" and 64 hexadecimal digits`, digest)
	}
	return repo.Digest(digest), nil
}
