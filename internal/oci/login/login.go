// Package login gives the way into a registry that a namespace's Secrets allow.
package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

// Reader makes each Access afresh, so that a changed Secret or CA bundle counts at once.
type Reader struct {
	// Live must not cache.
	Live   client.Reader
	Config *config.Config
}

// Access gathers the credentials in a namespace's Secrets. Like the kubelet, it passes over those that do not exist.
func (r Reader) Access(ctx context.Context, namespace string, secrets ...string) (access oci.Access, err error) {
	access = oci.Access{InsecureHosts: r.Config.Registry.InsecureHosts, Hosts: r.Config.Hosts}
	if access.CABundle, err = r.Config.CABundle(); err != nil {
		return access, err
	}
	for _, name := range secrets {
		if name == "" {
			continue
		}
		secret := &corev1.Secret{}
		if err := r.Live.Get(ctx, types.NamespacedName{Namespace: namespace, Name: name}, secret); err != nil && !apierrors.IsNotFound(err) {
			return access, err
		}
		for _, key := range []string{corev1.DockerConfigJsonKey, corev1.DockerConfigKey, "config.json"} { // the last is func's
			if len(secret.Data[key]) > 0 {
				access.DockerConfigs = append(access.DockerConfigs, secret.Data[key])
			}
		}
	}
	return access, nil
}

// PullAccess adds the pull secrets of the namespace's default service account, under which builder pods run.
func (r Reader) PullAccess(ctx context.Context, namespace string, secrets ...string) (oci.Access, error) {
	account := &corev1.ServiceAccount{}
	if err := r.Live.Get(ctx, types.NamespacedName{Namespace: namespace, Name: "default"}, account); client.IgnoreNotFound(err) != nil {
		return oci.Access{}, err
	}
	secrets = slices.Clone(secrets)
	for _, secret := range account.ImagePullSecrets {
		secrets = append(secrets, secret.Name)
	}
	return r.Access(ctx, namespace, secrets...)
}

// ErrNotUsable marks a login that is missing, or an image that is another namespace's.
var ErrNotUsable = errors.New("not usable")

// ownImage reports whether the image lies below the admin's prefix for the namespace. One below that of another is refused.
func (r Reader) ownImage(namespace, image string) (bool, error) {
	owner, delivered := r.Config.Registry.DeliveredFor(image)
	if delivered && owner != namespace {
		return false, fmt.Errorf("%s is %w: it lies below the prefix of namespace %q", image, ErrNotUsable, owner)
	}
	return delivered, nil
}

// ImageAccess is PullAccess for one image.
func (r Reader) ImageAccess(ctx context.Context, namespace, image string, secrets ...string) (oci.Access, error) {
	if _, err := r.ownImage(namespace, image); err != nil {
		return oci.Access{}, err
	}
	return r.PullAccess(ctx, namespace, secrets...)
}

// PushAccess is the one rule for the credentials of a push. It uses the tenant's secret if one is named. Otherwise it uses the admin's
// push Secret for an image below the namespace's prefix, and no credentials for any other image.
func (r Reader) PushAccess(ctx context.Context, namespace, image, secret string) (oci.Access, error) {
	isBelowPrefix, err := r.ownImage(namespace, image)
	if err != nil {
		return oci.Access{}, err
	}
	secretNamespaces := []string{namespace}
	if isBelowPrefix && secret == "" {
		// Fission keeps the push Secret beside the builder pods. The operator's namespace is out of the tenants' reach.
		secret = r.Config.Registry.PushSecret
		secretNamespaces = []string{r.getBuilderNamespace(namespace), r.Config.Namespace}
	}
	access, err := r.findPushSecret(ctx, secretNamespaces, secret)
	if err != nil {
		return oci.Access{}, err
	}
	// The host policy restricts the hosts that tenants name. PublishedPrefix stays restricted: it is the nodes' name for the registry.
	adminRegistry := config.Registry{RepositoryPrefix: r.Config.Registry.RepositoryPrefix}
	if _, isAdminRegistry := adminRegistry.DeliveredFor(image); isAdminRegistry {
		access.Hosts = hostpolicy.Unrestricted()
	}
	return access, nil
}

func (r Reader) getBuilderNamespace(namespace string) string {
	if namespace == corev1.NamespaceDefault {
		return cmp.Or(r.Config.BuilderNamespace, namespace)
	}
	return namespace
}

// findPushSecret reads secret from the first of namespaces that has it. An empty secret gives anonymous access.
func (r Reader) findPushSecret(ctx context.Context, namespaces []string, secret string) (oci.Access, error) {
	for _, namespace := range namespaces {
		access, err := r.Access(ctx, namespace, secret)
		if err != nil || secret == "" || len(access.DockerConfigs) > 0 {
			return access, err
		}
	}
	return oci.Access{}, fmt.Errorf("the login is %w: there is no Secret %q with the key %s or config.json in namespace %s",
		ErrNotUsable, secret, corev1.DockerConfigJsonKey, strings.Join(namespaces, " or "))
}

// PullArchive gives the files of an archive that is kept as an image, as a tar. The caller closes it.
func (r Reader) PullArchive(ctx context.Context, namespace string, image *fissionv1.OCIArchive) (io.ReadCloser, error) {
	var secrets []string
	for _, secret := range image.ImagePullSecrets {
		secrets = append(secrets, secret.Name)
	}
	access, err := r.ImageAccess(ctx, namespace, image.Image, secrets...)
	if err != nil {
		return nil, err
	}
	files, _, err := oci.Pull(ctx, image.Image, image.Digest, image.SubPath, r.Config.Limits.ArchiveBytes, access)
	return files, err
}
