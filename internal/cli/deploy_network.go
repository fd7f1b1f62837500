package cli

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/launch"
)

// ensureNetworkPolicy denies ingress to the Fission runtime's port in the pods of image's workload, which must exist.
// It deletes the policy if image has no entrypoint. Missing RBAC rights are no error: the launcher also protects that port.
func (a *app) ensureNetworkPolicy(ctx context.Context, image *v1alpha1.PackageImage) error {
	policy := &networkingv1.NetworkPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: image.Namespace, Name: "buildermgr-" + image.Name}}
	var err error
	if image.Spec.Entrypoint == "" {
		err = client.IgnoreNotFound(a.api.Delete(ctx, policy))
	} else {
		err = a.applyNetworkPolicy(ctx, image, policy)
	}
	if err != nil && !apierrors.IsForbidden(err) {
		return fmt.Errorf("reconciling NetworkPolicy %s: %w", policy.Name, err)
	}
	if err != nil && image.Spec.Entrypoint != "" {
		a.notef("NetworkPolicy %s was not written, so only the launcher protects port %d: %v", policy.Name, launch.RuntimePort, err)
	}
	return nil
}

// applyNetworkPolicy writes policy only if no other NetworkPolicy isolates the pods.
// Policies are additive, so allowing every other port would override that isolation.
func (a *app) applyNetworkPolicy(ctx context.Context, image *v1alpha1.PackageImage, policy *networkingv1.NetworkPolicy) error {
	pods, err := a.getWorkloadPods(ctx, image)
	if err != nil {
		return err
	}
	existing := &networkingv1.NetworkPolicyList{}
	err = a.api.List(ctx, existing, client.InNamespace(image.Namespace))
	if err != nil {
		return err
	}
	for _, other := range existing.Items {
		if other.Name != policy.Name && pods.mayBeIsolatedBy(&other) {
			a.notef("NetworkPolicy %s controls ingress to %s. It must allow the function's callers, and not port %d.",
				other.Name, image.Name, launch.RuntimePort)
			return client.IgnoreNotFound(a.api.Delete(ctx, policy))
		}
	}
	_, err = controllerutil.CreateOrPatch(ctx, client.WithFieldOwner(a.api, string(fieldOwner)), policy, func() error {
		policy.Spec = networkingv1.NetworkPolicySpec{
			PodSelector: pods.selector,
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress:     []networkingv1.NetworkPolicyIngressRule{{Ports: listAllowedPorts()}},
		}
		return controllerutil.SetOwnerReference(pods.owner, policy, a.api.Scheme())
	})
	return err
}

// listAllowedPorts covers every TCP and UDP port except the runtime's.
func listAllowedPorts() []networkingv1.NetworkPolicyPort {
	tcp := new(corev1.ProtocolTCP)
	ports := []networkingv1.NetworkPolicyPort{
		{Protocol: new(corev1.ProtocolUDP)},
		{Protocol: tcp, Port: new(intstr.FromInt32(1)), EndPort: new(int32(launch.RuntimePort - 1))},
		{Protocol: tcp, Port: new(intstr.FromInt32(launch.RuntimePort + 1)), EndPort: new(int32(math.MaxUint16))},
	}
	// A network plugin may ignore endPort, so the ports of the launcher and of Knative's queue-proxy are also listed individually.
	for _, port := range []int32{8080, 8012, 8013, 8022, 8112, 9090, 9091} {
		ports = append(ports, networkingv1.NetworkPolicyPort{Protocol: tcp, Port: new(intstr.FromInt32(port))})
	}
	return ports
}

// workloadPods describes the pods of a Deployment or a Knative Service.
type workloadPods struct {
	owner    client.Object
	selector metav1.LabelSelector
	labels   labels.Set
	// generatedLabels are the keys, or key prefixes ending in "/", of the labels that controllers add to the pods.
	generatedLabels []string
}

func (a *app) getWorkloadPods(ctx context.Context, image *v1alpha1.PackageImage) (workloadPods, error) {
	service := &servingv1.Service{}
	err := a.api.Get(ctx, client.ObjectKeyFromObject(image), service)
	if err == nil && service.Annotations[v1alpha1.ImageAnnotation] == image.Name {
		serviceLabels := map[string]string{servingv1.ServiceLabel: service.Name}
		return workloadPods{
			owner:           service,
			selector:        metav1.LabelSelector{MatchLabels: serviceLabels},
			labels:          labels.Merge(service.Spec.Template.Labels, serviceLabels),
			generatedLabels: []string{appsv1.DefaultDeploymentUniqueLabelKey, "app", "serving.knative.dev/", "service.istio.io/"},
		}, nil
	}
	if client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) && !apierrors.IsForbidden(err) {
		return workloadPods{}, err
	}
	deployment := &appsv1.Deployment{}
	err = a.api.Get(ctx, client.ObjectKeyFromObject(image), deployment)
	if err != nil {
		return workloadPods{}, err
	}
	return workloadPods{
		owner:           deployment,
		selector:        *deployment.Spec.Selector,
		labels:          deployment.Spec.Template.Labels,
		generatedLabels: []string{appsv1.DefaultDeploymentUniqueLabelKey},
	}, nil
}

// mayBeIsolatedBy reports whether policy can restrict ingress to the pods. It assumes that requirements on generated labels match.
func (p workloadPods) mayBeIsolatedBy(policy *networkingv1.NetworkPolicy) bool {
	if !slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeIngress) {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(&policy.Spec.PodSelector)
	if err != nil {
		return true
	}
	requirements, _ := selector.Requirements()
	return !slices.ContainsFunc(requirements, func(requirement labels.Requirement) bool {
		return !requirement.Matches(p.labels) && !p.isGeneratedLabel(requirement.Key())
	})
}

func (p workloadPods) isGeneratedLabel(key string) bool {
	prefix, _, _ := strings.Cut(key, "/")
	return !p.labels.Has(key) && (slices.Contains(p.generatedLabels, key) || slices.Contains(p.generatedLabels, prefix+"/"))
}
