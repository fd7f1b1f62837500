package follow

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
)

// Secrets reads the Secrets that are used with repositories.
type Secrets struct {
	// Live must not cache.
	Live client.Reader
	// HoldsKey reports whether a Secret of that name has the operator's or Fission's keys.
	HoldsKey func(secret string) bool
}

// Read returns a Secret only if it lists the repository's host.
// With allowGitSecret it also returns a Secret that lists no host, if isGitSecret is true of it.
func (s Secrets) Read(ctx context.Context, key types.NamespacedName, address gitremote.URL, allowGitSecret bool) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	err := s.Live.Get(ctx, key, secret)
	if client.IgnoreNotFound(err) != nil {
		return nil, cause.Errorf(v1alpha1.SecretNotUsableReason, "Secret %q cannot be read: %v", key.Name, err)
	}
	hosts := hostsOf(secret)
	isAllowed := hosts.Lists(address) || allowGitSecret && hosts == "" && isGitSecret(secret)
	if !isAllowed {
		// A missing Secret and a disallowed one get the same message, so that it does not reveal which Secrets exist.
		requirement := fmt.Sprintf("the annotation %s=%s", v1alpha1.GitHostsAnnotation, address.Host)
		if allowGitSecret {
			requirement += ", or with only Git credentials: token, username and password, or an SSH key"
		}
		return nil, cause.Errorf(v1alpha1.SecretNotUsableReason, "Waiting for a Secret %q in namespace %q with %s.",
			key.Name, key.Namespace, requirement)
	}
	if secret.Type == corev1.SecretTypeServiceAccountToken || s.HoldsKey(key.Name) {
		return nil, cause.Errorf(v1alpha1.SecretNotUsableReason,
			"Secret %q holds an API token or a signing key, which is sent to no Git server.", key.Name)
	}
	return secret, nil
}

var (
	// gitCredentialKeys each identify a Git Secret. "password" alone does not: databases use it too.
	gitCredentialKeys = []string{"token", "bearerToken", "username", "sshPrivateKey", "identity", corev1.SSHAuthPrivateKey}
	// gitPublicKeys hold no secret value.
	gitPublicKeys = []string{"known_hosts", "ca.crt", "caFile", "identity.pub", "ssh-publickey"}
	// gitPasswordKeys belong to one of gitCredentialKeys.
	gitPasswordKeys = []string{"password", "passphrase", "sshPrivateKeyPassword"}
)

// isGitSecret reports whether secret has a type and keys that Git clients use, and no key that indicates another purpose.
func isGitSecret(secret *corev1.Secret) bool {
	if !slices.Contains([]corev1.SecretType{corev1.SecretTypeOpaque, corev1.SecretTypeBasicAuth, corev1.SecretTypeSSHAuth}, secret.Type) {
		return false
	}
	hasCredential := secret.Type != corev1.SecretTypeOpaque
	hasPassword := false
	for key := range secret.Data {
		switch {
		case slices.Contains(gitCredentialKeys, key):
			hasCredential = true
		case slices.Contains(gitPasswordKeys, key):
			hasPassword = true
		case !slices.Contains(gitPublicKeys, key):
			return false
		}
	}
	return hasCredential || !hasPassword
}

func hostsOf(secret *corev1.Secret) gitremote.Hosts {
	return gitremote.Hosts(secret.Annotations[v1alpha1.GitHostsAnnotation])
}

func (s Secrets) remote(ctx context.Context, source *v1alpha1.GitSource) (remote gitremote.Remote, err error) {
	repository := &source.Spec.Repository
	remote.Ref = repository.Ref
	remote.AllowHTTPCredentials, remote.AcceptUnknownHostKey = repository.InsecureAllowHTTPCredentials, repository.InsecureAcceptUnknownHostKey
	if remote.URL, err = gitremote.ParseURL(repository.URL); err != nil || repository.AuthSecretRef == nil {
		return remote, err
	}
	secret, err := s.Read(ctx, types.NamespacedName{Namespace: source.Namespace, Name: repository.AuthSecretRef.Name}, remote.URL, false)
	if err != nil {
		return remote, err
	}
	if remote.Credentials, err = gitremote.ReadCredentials(hostsOf(secret), secret.Data); err != nil {
		return remote, err
	}
	return remote, remote.CheckCredentials()
}
