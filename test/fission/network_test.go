//go:build e2e

package fission_test

import (
	"context"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/test/kit"
)

func networkPolicies(ctx context.Context, namespace string) []networkingv1.NetworkPolicy {
	GinkgoHelper()
	policies := &networkingv1.NetworkPolicyList{}
	Expect(cluster.List(ctx, policies, client.InNamespace(namespace))).To(Succeed())
	return policies.Items
}

func selects(selector *metav1.LabelSelector, object metav1.Object) bool {
	GinkgoHelper()
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	Expect(err).NotTo(HaveOccurred())
	return parsed.Matches(labels.Set(object.GetLabels()))
}

// admitted reports whether a policy that selects the target has a rule for the caller's labels and the port.
// It reads the policies instead of trying a connection, since not every cluster enforces them.
func admitted(ctx context.Context, from, to *corev1.Pod, port int32) bool {
	GinkgoHelper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: from.Namespace}}
	Expect(cluster.Refresh(ctx, namespace)).To(Succeed())
	isCaller := func(peer networkingv1.NetworkPolicyPeer) bool {
		if peer.NamespaceSelector == nil {
			return from.Namespace == to.Namespace && selects(peer.PodSelector, from)
		}
		return selects(peer.NamespaceSelector, namespace) && (peer.PodSelector == nil || selects(peer.PodSelector, from))
	}
	isPort := func(allowed networkingv1.NetworkPolicyPort) bool {
		return allowed.Port == nil || allowed.Port.IntVal == port
	}
	return slices.ContainsFunc(networkPolicies(ctx, to.Namespace), func(policy networkingv1.NetworkPolicy) bool {
		return selects(&policy.Spec.PodSelector, to) &&
			slices.ContainsFunc(policy.Spec.Ingress, func(rule networkingv1.NetworkPolicyIngressRule) bool {
				return (len(rule.From) == 0 || slices.ContainsFunc(rule.From, isCaller)) &&
					(len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, isPort))
			})
	})
}

var _ = Describe("Fission's NetworkPolicies", Label("network"), func() {
	It("cover our builders, and admit our manager to them and to storage", func(ctx context.Context) {
		takeOver(ctx)
		a := newShellApp(ctx)
		a.build(ctx, "source", greeting("hello"))
		manager, builder := cluster.AwaitManager(ctx), cluster.ReadyPod(ctx, "", kit.BuilderLabels(a.environment(ctx)))
		unlabelled := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: manager.Namespace}}
		expectOnlyManager := func(target *corev1.Pod, port int32) {
			GinkgoHelper()
			Expect(admitted(ctx, manager, target, port)).To(BeTrue(), "the manager may reach %s:%d", target.Name, port)
			Expect(admitted(ctx, unlabelled, target, port)).To(BeFalse(), "another pod may not reach %s:%d", target.Name, port)
		}

		expectOnlyManager(stockStoragePod(ctx), storagePort)
		ports := builder.Spec.Containers[0].Ports
		Expect(ports).NotTo(BeEmpty())
		for _, port := range ports {
			expectOnlyManager(builder, port.ContainerPort)
		}
	})
})
