package crashlog

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

const (
	// RequestLifetime is how long a CrashLogRequest and its Secret exist.
	RequestLifetime = time.Minute
	// SecretKey is the key of the plain text in the Secret.
	SecretKey = "output"
	// MaxGrantsPerNamespace limits the objects that one tenant's requests create in the operator's namespace.
	MaxGrantsPerNamespace = 32
)

var grantLabels = map[string]string{"app.kubernetes.io/name": "builder-manager", "app.kubernetes.io/component": "crash-log"}

// Granter discloses crash output for CrashLogRequests.
//
// The user and groups in a request are unverified, and need no verification. Granter selects one of those subjects that the API server
// allows to read the pod's log, and lets only that subject get a Secret with the text. The API server then authenticates the reader.
// The Secret is in the operator's namespace, so anyone else who can get it can also get the encryption key.
type Granter struct {
	// Client reads requests from the cache, and Live reads from the API server.
	Client   client.Client
	Live     client.Reader
	Recorder *Recorder
	// Namespace is the operator's namespace.
	Namespace string
}

// Grant creates the request's Secret, or rejects the request, and returns the status to write. An error is transient.
func (g *Granter) Grant(ctx context.Context, request *v1alpha1.CrashLogRequest) (v1alpha1.CrashLogRequestStatus, error) {
	var status v1alpha1.CrashLogRequestStatus
	output, err := g.Recorder.Decrypt(request.Namespace, &request.Spec.Crash)
	if err != nil {
		status.Error = err.Error()
		return status, nil
	}
	grantCount, err := g.countGrants(ctx, request.Namespace)
	if err != nil {
		return status, err
	}
	if grantCount >= MaxGrantsPerNamespace {
		status.Error = fmt.Sprintf("namespace %s has reached the limit of %d CrashLogRequests per minute", request.Namespace, grantCount)
		return status, nil
	}
	subject, err := g.findAuthorizedSubject(ctx, request)
	if err == nil {
		err = g.createGrant(ctx, getGrantName(request), subject, output)
	}
	switch {
	case errors.Is(err, errUnauthorized) || apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err):
		status.Error = err.Error()
	case err != nil:
		return status, err
	default:
		status.SecretNamespace, status.SecretName = g.Namespace, getGrantName(request)
	}
	return status, nil
}

// getGrantName includes the generation, so that an edited request cannot combine one spec's Secret with another's RoleBinding.
// A CEL rule cannot make the spec immutable: the API server decodes bytes for CEL as URL-safe base64, and fails on "+" and "/".
func getGrantName(request *v1alpha1.CrashLogRequest) string {
	return fmt.Sprintf("builder-manager-crash-log-%s-%d", request.UID, request.Generation)
}

func (g *Granter) countGrants(ctx context.Context, namespace string) (int, error) {
	requests := &v1alpha1.CrashLogRequestList{}
	err := g.Client.List(ctx, requests, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	if err != nil {
		return 0, err
	}
	count := 0
	for i := range requests.Items {
		if requests.Items[i].Status.SecretName != "" && !IsExpired(&requests.Items[i]) {
			count++
		}
	}
	return count, nil
}

// IsExpired reports whether the request is older than RequestLifetime.
func IsExpired(request *v1alpha1.CrashLogRequest) bool {
	return time.Since(request.CreationTimestamp.Time) >= RequestLifetime
}

// createGrant creates a Role, and a Secret and a RoleBinding that the Role owns. It is idempotent.
func (g *Granter) createGrant(ctx context.Context, name string, subject rbacv1.Subject, output []byte) error {
	metadata := metav1.ObjectMeta{Namespace: g.Namespace, Name: name, Labels: grantLabels}
	role := &rbacv1.Role{ObjectMeta: *metadata.DeepCopy(), Rules: []rbacv1.PolicyRule{{
		APIGroups: []string{corev1.GroupName}, Resources: []string{"secrets"}, ResourceNames: []string{name}, Verbs: []string{"get"},
	}}}
	err := g.Client.Create(ctx, role)
	if apierrors.IsAlreadyExists(err) {
		err = g.Live.Get(ctx, client.ObjectKeyFromObject(role), role)
	}
	if err != nil {
		return fmt.Errorf("creating Role %s/%s: %w", g.Namespace, name, err)
	}
	metadata.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: "Role", Name: name, UID: role.UID,
	}}
	err = g.Client.Create(ctx, &corev1.Secret{ObjectMeta: *metadata.DeepCopy(), Data: map[string][]byte{SecretKey: output}})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating Secret %s/%s: %w", g.Namespace, name, err)
	}
	err = g.Client.Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: *metadata.DeepCopy(), Subjects: []rbacv1.Subject{subject},
		RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: name},
	})
	if client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating RoleBinding %s/%s: %w", g.Namespace, name, err)
	}
	return nil
}

// RevokeExpired deletes the Role of each request that has expired or was deleted. The garbage collector deletes the Role's dependents.
func (g *Granter) RevokeExpired(ctx context.Context) error {
	// Roles are listed first: each listed Role then has a request that the cache has already seen.
	roles := &rbacv1.RoleList{}
	err := g.Live.List(ctx, roles, client.InNamespace(g.Namespace), client.MatchingLabels(grantLabels))
	if err != nil {
		return fmt.Errorf("listing the Roles of CrashLogRequests: %w", err)
	}
	requests := &v1alpha1.CrashLogRequestList{}
	err = g.Client.List(ctx, requests, client.UnsafeDisableDeepCopy)
	if err != nil {
		return err
	}
	activeNames := sets.New[string]()
	for i := range requests.Items {
		if !IsExpired(&requests.Items[i]) {
			activeNames.Insert(getGrantName(&requests.Items[i]))
		}
	}
	for i := range roles.Items {
		role := &roles.Items[i]
		if activeNames.Has(role.Name) {
			continue
		}
		err = g.Client.Delete(ctx, role)
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting Role %s/%s: %w", role.Namespace, role.Name, err)
		}
	}
	return nil
}
