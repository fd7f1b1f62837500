package crashlog

import (
	"context"
	"errors"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

var errUnauthorized = errors.New("not authorized")

// findAuthorizedSubject returns the request's user or one of its groups, whichever may read the pod's log by itself.
// A review of several subjects together is not sufficient: the requester may be only one of them.
func (g *Granter) findAuthorizedSubject(ctx context.Context, request *v1alpha1.CrashLogRequest) (rbacv1.Subject, error) {
	allowed, err := g.reviewAccess(ctx, request, request.Spec.User, nil)
	if err != nil {
		return rbacv1.Subject{}, err
	}
	if allowed {
		return rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: request.Spec.User}, nil
	}
	// Binary search, because an identity provider can assign hundreds of groups.
	for groups := request.Spec.Groups; len(groups) > 0; {
		firstHalf := groups[:(len(groups)+1)/2]
		allowed, err = g.reviewAccess(ctx, request, "", firstHalf)
		switch {
		case err != nil:
			return rbacv1.Subject{}, err
		case !allowed:
			groups = groups[len(firstHalf):]
		case len(firstHalf) == 1:
			return rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: firstHalf[0]}, nil
		default:
			groups = firstHalf
		}
	}
	return rbacv1.Subject{}, fmt.Errorf("user %q is %w to get pods/log of pod %s/%s",
		request.Spec.User, errUnauthorized, request.Namespace, request.Spec.Crash.Pod)
}

func (g *Granter) reviewAccess(ctx context.Context, request *v1alpha1.CrashLogRequest, user string, groups []string) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user, Groups: groups,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "get", Version: "v1", Resource: "pods", Subresource: "log", Namespace: request.Namespace, Name: request.Spec.Crash.Pod,
		},
	}}
	err := g.Client.Create(ctx, review)
	if err != nil {
		return false, fmt.Errorf("creating a SubjectAccessReview: %w", err)
	}
	return review.Status.Allowed, nil
}
