// Package subscription tells whether OLM v0 has given the manager's pod the variables of its Subscription.
//
// OLM may start the first pod of a release without them. It notices that only once the pod is ready, however long that takes.
// So such a pod must report ready, and must not act.
package subscription

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// Install is the manager's pod, and the release that OLM v0 runs in it.
type Install struct {
	// Live must not cache.
	Live client.Reader
	Pod  types.NamespacedName
	// CSV is the name of the ClusterServiceVersion, or empty without OLM v0.
	CSV string
}

// LacksVariables reports whether the Subscription has a variable, or a source of variables, that the pod has not.
// It is also true while that cannot be known for want of rights.
func (i Install) LacksVariables(ctx context.Context) (bool, error) {
	if i.CSV == "" {
		return false, nil
	}
	subscriptions := &olm.SubscriptionList{}
	switch err := i.Live.List(ctx, subscriptions, client.InNamespace(i.Pod.Namespace)); {
	case apierrors.IsForbidden(err): // OLM may also write the bundle's Role after it has started the pod
		log.FromContext(ctx).Info("The manager may not read its Subscription yet", "cause", err.Error())
		return true, nil
	case err != nil:
		return false, fmt.Errorf("looking for the operator's Subscription: %w", err)
	}
	// By the package, because a Subscription's status names the CSV late. That is what delays the variables.
	index := slices.IndexFunc(subscriptions.Items, func(s olm.Subscription) bool {
		return s.Spec != nil && s.Spec.Config != nil && strings.HasPrefix(i.CSV, s.Spec.Package+".v")
	})
	if index < 0 {
		return false, nil
	}
	pod := &corev1.Pod{}
	if err := i.Live.Get(ctx, i.Pod, pod); err != nil {
		return false, fmt.Errorf("reading the manager's own pod: %w", err)
	}
	// A mesh may have added a container, which has none of them.
	return !slices.ContainsFunc(pod.Spec.Containers, func(container corev1.Container) bool {
		return hasVariables(&container, subscriptions.Items[index].Spec.Config)
	}), nil
}

// AwaitVariables returns if the Subscription comes to match the pod. More often OLM replaces the pod first.
func (i Install) AwaitVariables(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, 2*time.Second, false, func(ctx context.Context) (bool, error) {
		lacks, err := i.LacksVariables(ctx)
		return !lacks, err
	})
}

func hasVariables(container *corev1.Container, config *olm.SubscriptionConfig) bool {
	have := byName(container.Env)
	for name, want := range byName(config.Env) {
		got, found := have[name]
		// DeepDerivative allows for the defaults that the API server fills into a pod.
		if !found || got.Value != want.Value || (got.ValueFrom == nil) != (want.ValueFrom == nil) ||
			!equality.Semantic.DeepDerivative(want.ValueFrom, got.ValueFrom) {
			return false
		}
	}
	return !slices.ContainsFunc(config.EnvFrom, func(want corev1.EnvFromSource) bool {
		return !slices.ContainsFunc(container.EnvFrom, func(got corev1.EnvFromSource) bool { return equality.Semantic.DeepEqual(want, got) })
	})
}

// byName keeps the last variable of each name, as OLM and the kubelet do.
func byName(variables []corev1.EnvVar) map[string]corev1.EnvVar {
	named := map[string]corev1.EnvVar{}
	for _, variable := range variables {
		named[variable.Name] = variable
	}
	return named
}
