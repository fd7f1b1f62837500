package oci

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/authn/kubernetes"
	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
)

// login finds the credentials for repo, in the first configuration that has any. They are zero if there are none.
func (a Access) login(ctx context.Context, repo name.Repository) (authn.AuthConfig, error) {
	for _, config := range a.DockerConfigs {
		logins, err := loginsIn(config, repo.RegistryStr())
		if err != nil { // whose text may quote the password
			return authn.AuthConfig{}, refuse(ErrInvalid, "a registry Secret does not hold a Docker configuration in JSON, or a login in it is "+
				"damaged; make it with kubectl create secret docker-registry")
		}
		keychain, err := kubernetes.NewFromPullSecrets(ctx,
			[]corev1.Secret{{Type: corev1.SecretTypeDockercfg, Data: map[string][]byte{corev1.DockerConfigKey: logins}}})
		if err != nil {
			return authn.AuthConfig{}, err
		}
		if found, err := keychain.Resolve(repo); err == nil && found != authn.Anonymous {
			login, err := authn.Authorization(ctx, found)
			return *cmp.Or(login, &authn.AuthConfig{}), err
		}
	}
	return authn.AuthConfig{}, nil
}

// loginsIn gives one registry's logins from a Docker configuration as people save it, in the one spelling that the keychain matches.
func loginsIn(config []byte, registry string) ([]byte, error) {
	config = bytes.TrimPrefix(config, []byte("\xef\xbb\xbf"))
	var file struct{ Auths map[string]json.RawMessage }
	err := json.Unmarshal(config, &file)
	if err == nil && file.Auths == nil { // the older .dockercfg has no "auths"
		err = json.Unmarshal(config, &file.Auths)
	}
	if err != nil {
		return nil, err
	}
	logins := map[string]authn.AuthConfig{}
	for key, entry := range file.Auths {
		s := parseScope(key)
		if matches, _ := path.Match(s.host, strings.ToLower(registry)); !matches && s.host != strings.ToLower(registry) {
			continue
		}
		var login authn.AuthConfig
		if err := json.Unmarshal(entry, &login); err != nil {
			return nil, err
		}
		// docker login leaves an empty entry when a helper keeps the password.
		if cmp.Or(login.Password, login.IdentityToken, login.RegistryToken) != "" {
			logins[s.host+strings.TrimSuffix(s.path, "/v1")] = login
		}
	}
	return json.Marshal(logins)
}

// scope is the part of a registry that a login is for.
type scope struct{ host, path string }

var dockerHubNames = []string{"docker.io", "registry-1.docker.io", "registry.hub.docker.com"}

func parseScope(key string) scope {
	if key = strings.TrimSpace(key); !strings.Contains(key, "://") {
		key = "https://" + key
	}
	address, err := url.Parse(key)
	if err != nil {
		return scope{}
	}
	s := scope{host: strings.ToLower(address.Host), path: address.Path}
	if slices.Contains(dockerHubNames, s.host) {
		s.host = name.DefaultRegistry
	}
	return s
}

func listsHost(hosts []string, hostPort string) bool {
	return slices.ContainsFunc(hosts, func(host string) bool { return parseScope(host).host == parseScope(hostPort).host })
}
