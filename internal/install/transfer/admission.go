package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/user"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

const (
	// RoleName allows the use of the proxy to our Service. The manager holds it, and so may pass it on.
	RoleName = serviceName
	// BindingName gives that Role to the users of open transfers. It exists only while there are some.
	BindingName = RoleName + "-users"
	// UsersPerNamespace keeps one tenant from filling the RoleBinding, which all share.
	UsersPerNamespace = 32
)

// Admission lets the users of open transfers through the API server's proxy.
// A transfer may name anybody, which is harmless: the gateway still asks for its token.
type Admission struct {
	// Client lists transfers from a cache. Live has none.
	Client client.Client
	Live   client.Reader
	// Namespace is the operator's own.
	Namespace string

	// mutex keeps an older list of transfers from being written after a newer one.
	mutex sync.Mutex
}

// Sync makes the RoleBinding name the users of open transfers and nobody else, and returns them.
func (a *Admission) Sync(ctx context.Context) (sets.Set[string], error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	tickets := &v1alpha1.ArchiveTransferList{}
	if err := a.Client.List(ctx, tickets); err != nil {
		return nil, err
	}
	users := usersOf(tickets.Items)
	if err := a.bind(ctx, users); err != nil {
		return nil, fmt.Errorf("keeping RoleBinding %s/%s: %w", a.Namespace, BindingName, err)
	}
	return users, nil
}

func usersOf(tickets []v1alpha1.ArchiveTransfer) sets.Set[string] {
	// Those with a path come first, so that a newcomer displaces nobody.
	slices.SortFunc(tickets, func(a, b v1alpha1.ArchiveTransfer) int {
		return cmp.Or(cmp.Compare(b.Status.Path, a.Status.Path), cmp.Compare(a.Name, b.Name))
	})
	users, byNamespace := sets.New[string](), map[string]sets.Set[string]{}
	for i := range tickets {
		ticket := &tickets[i]
		if byNamespace[ticket.Namespace] == nil {
			byNamespace[ticket.Namespace] = sets.New[string]()
		}
		if neighbours := byNamespace[ticket.Namespace]; needsAdmission(ticket) && neighbours.Len() < UsersPerNamespace {
			neighbours.Insert(ticket.Spec.User)
			users.Insert(ticket.Spec.User)
		}
	}
	return users
}

func needsAdmission(ticket *v1alpha1.ArchiveTransfer) bool {
	return ticket.Spec.User != "" && ticket.Spec.User != user.Anonymous && ticket.Status.Refusal == "" && ticket.Status.NotAdmitted == "" &&
		ticket.DeletionTimestamp == nil && time.Since(ticket.CreationTimestamp.Time) < Lifetime
}

// WhyLeftOut explains a user whom Sync has not returned.
func WhyLeftOut(name string) string {
	if name == user.Anonymous {
		return "The operator admits no anonymous user."
	}
	return fmt.Sprintf("The namespace has open transfers of %d other users.", UsersPerNamespace)
}

func (a *Admission) bind(ctx context.Context, users sets.Set[string]) error {
	var subjects []rbacv1.Subject
	for _, name := range sets.List(users) {
		subjects = append(subjects, rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: name})
	}
	binding := &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: a.Namespace, Name: BindingName}}
	err := a.Live.Get(ctx, client.ObjectKeyFromObject(binding), binding)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return err
	case slices.Equal(binding.Subjects, subjects):
		return nil
	case len(subjects) == 0:
		return client.IgnoreNotFound(a.Client.Delete(ctx, binding))
	}
	binding.Subjects = subjects
	if err == nil {
		return a.Client.Update(ctx, binding)
	}
	binding.Labels = map[string]string{"app.kubernetes.io/name": "builder-manager", "app.kubernetes.io/component": "transfer"}
	binding.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: RoleName}
	return a.Client.Create(ctx, binding)
}
