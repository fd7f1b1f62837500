package config

import (
	"net/url"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// Registry holds the settings for publishing archives as images. The names are Fission's.
type Registry struct {
	Enabled bool
	// RepositoryPrefix is pushed to. PublishedPrefix, if set, is what Packages are told.
	RepositoryPrefix, PublishedPrefix string
	// PushSecret is in the builder's namespace, and PullSecret in the Package's.
	PushSecret, PullSecret string
	InsecureHosts          []string
	FallbackToStorage      bool
}

// DeliveredFor gives the namespace for which an image was delivered, if it lies below one of the prefixes.
func (r *Registry) DeliveredFor(image string) (namespace string, delivered bool) {
	reference, err := name.ParseReference(image)
	if err != nil {
		return "", false
	}
	for _, prefix := range []string{r.RepositoryPrefix, r.PublishedPrefix} {
		const sample = "/namespace/package"
		below, err := name.NewRepository(prefix + sample)
		if prefix == "" || err != nil {
			continue
		}
		rest, isBelow := strings.CutPrefix(canonical(reference.Context()), strings.TrimSuffix(canonical(below), sample)+"/")
		if namespace, _, delivered = strings.Cut(rest, "/"); isBelow && delivered {
			return namespace, true
		}
	}
	return "", false
}

// canonical is the same for all spellings of a repository that a registry would take for one.
func canonical(repository name.Repository) string {
	host := url.URL{Host: strings.ToLower(repository.RegistryStr())}
	port := strings.TrimLeft(host.Port(), "0")
	if port == "443" || port == "80" {
		port = ""
	}
	return strings.TrimSuffix(host.Hostname(), ".") + ":" + port + path.Clean("/"+repository.RepositoryStr())
}
