package discover

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
)

// findFuncOperator returns a running Deployment of func-operator in any namespace, or nil.
// Any tenant can copy its name and label, so outside trustedNamespaces the Deployment must also have func-operator's cluster-wide right.
func (f *Finder) findFuncOperator(ctx context.Context, trustedNamespaces ...string) (*appsv1.Deployment, error) {
	for _, selector := range []client.ListOption{
		client.MatchingFields{"metadata.name": funcOperatorDeployment},
		client.MatchingLabels{"app.kubernetes.io/name": "func-operator"},
	} {
		candidates := &appsv1.DeploymentList{}
		// Resource version 0 is served from the watch cache of the API server, so that polling does not scan etcd.
		err := f.Live.List(ctx, candidates, selector, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
		if err != nil {
			return nil, fmt.Errorf("listing func-operator's Deployments: %w", err)
		}
		for i := range candidates.Items {
			candidate := &candidates.Items[i]
			if *candidate.Spec.Replicas == 0 && candidate.Status.Replicas == 0 {
				continue
			}
			if candidate.Name == funcOperatorDeployment && slices.Contains(trustedNamespaces, candidate.Namespace) {
				return candidate, nil
			}
			isAuthorized, err := f.canUpdateAllFunctions(ctx, candidate)
			if err != nil {
				return nil, err
			}
			if isAuthorized {
				return candidate, nil
			}
		}
	}
	return nil, nil
}

// canUpdateAllFunctions reports whether deployment's ServiceAccount may update the status of Functions in every namespace.
func (f *Finder) canUpdateAllFunctions(ctx context.Context, deployment *appsv1.Deployment) (bool, error) {
	account := cmp.Or(deployment.Spec.Template.Spec.ServiceAccountName, "default")
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:   serviceaccount.MakeUsername(deployment.Namespace, account),
		Groups: serviceaccount.MakeGroupNames(deployment.Namespace),
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "update", Group: functionsv1.GroupVersion.Group, Resource: "functions", Subresource: "status",
		},
	}}
	err := f.Writer.Create(ctx, review)
	if err != nil {
		return false, fmt.Errorf("reviewing the access of ServiceAccount %s/%s: %w", deployment.Namespace, account, err)
	}
	return review.Status.Allowed, nil
}
