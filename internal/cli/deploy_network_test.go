package cli

import (
	"bytes"
	"context"
	"errors"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

var _ = Describe("ensureNetworkPolicy", func() {
	var (
		plugin     *app
		stderr     *bytes.Buffer
		image      *v1alpha1.PackageImage
		deployment *appsv1.Deployment
		service    *servingv1.Service
	)
	getPolicy := func(ctx context.Context) (*networkingv1.NetworkPolicy, error) {
		policy := &networkingv1.NetworkPolicy{}
		return policy, plugin.api.Get(ctx, client.ObjectKey{Namespace: "team", Name: "buildermgr-hello"}, policy)
	}
	allowsTCPPort := func(policy *networkingv1.NetworkPolicy, port int32) bool {
		return slices.ContainsFunc(policy.Spec.Ingress[0].Ports, func(allowed networkingv1.NetworkPolicyPort) bool {
			return *allowed.Protocol == corev1.ProtocolTCP &&
				(allowed.Port.IntVal == port || allowed.EndPort != nil && allowed.Port.IntVal <= port && port <= *allowed.EndPort)
		})
	}
	BeforeEach(func() {
		scheme := runtime.NewScheme()
		Expect(appsv1.AddToScheme(scheme)).To(Succeed())
		Expect(networkingv1.AddToScheme(scheme)).To(Succeed())
		Expect(servingv1.AddToScheme(scheme)).To(Succeed())
		stderr = &bytes.Buffer{}
		plugin = &app{printer: &printer{}, cluster: &cluster{api: fake.NewClientBuilder().WithScheme(scheme).Build()}}
		plugin.ErrOut = stderr
		object := metav1.ObjectMeta{Namespace: "team", Name: "hello", Annotations: map[string]string{v1alpha1.ImageAnnotation: "hello"}}
		image = &v1alpha1.PackageImage{ObjectMeta: object, Spec: v1alpha1.PackageImageSpec{Entrypoint: "hello.main"}}
		service = &servingv1.Service{ObjectMeta: object}
		deployment = &appsv1.Deployment{ObjectMeta: object}
		deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "hello"}}
		deployment.Spec.Template.Labels = map[string]string{"app": "hello", "tier": "web"}
	})

	It("denies only port 8888 of a Deployment's pods, until the entrypoint is removed", func(ctx context.Context) {
		Expect(plugin.api.Create(ctx, deployment)).To(Succeed())
		Expect(plugin.ensureNetworkPolicy(ctx, image)).To(Succeed())
		policy, err := getPolicy(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(policy.Spec.PodSelector).To(Equal(*deployment.Spec.Selector))
		Expect(policy.OwnerReferences).To(ConsistOf(HaveField("Kind", "Deployment")))
		for _, port := range []int32{80, 8080, 8887, 8888, 8889, 15090} {
			Expect(allowsTCPPort(policy, port)).To(Equal(port != 8888), "port %d", port)
		}
		Expect(plugin.ensureNetworkPolicy(ctx, image)).To(Succeed())
		Expect(getPolicy(ctx)).To(Equal(policy))

		image.Spec.Entrypoint = ""
		Expect(plugin.ensureNetworkPolicy(ctx, image)).To(Succeed())
		_, err = getPolicy(ctx)
		Expect(err).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})

	It("selects the pods of a Knative Service", func(ctx context.Context) {
		Expect(plugin.api.Create(ctx, service)).To(Succeed())
		Expect(plugin.ensureNetworkPolicy(ctx, image)).To(Succeed())
		Expect(getPolicy(ctx)).To(HaveField("Spec.PodSelector.MatchLabels", map[string]string{"serving.knative.dev/service": "hello"}))
	})

	DescribeTable("after another policy is created", func(ctx context.Context, isKnative bool, direction, selector string, expected bool) {
		var workload client.Object = deployment
		if isKnative {
			workload = service
		}
		Expect(plugin.api.Create(ctx, workload)).To(Succeed())
		Expect(plugin.ensureNetworkPolicy(ctx, image)).To(Succeed())
		podSelector, err := metav1.ParseToLabelSelector(selector)
		Expect(err).NotTo(HaveOccurred())
		other := &networkingv1.NetworkPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "other"}}
		other.Spec.PodSelector = *podSelector
		other.Spec.PolicyTypes = []networkingv1.PolicyType{networkingv1.PolicyType(direction)}
		Expect(plugin.api.Create(ctx, other)).To(Succeed())

		Expect(plugin.ensureNetworkPolicy(ctx, image)).To(Succeed())
		_, err = getPolicy(ctx)
		Expect(err == nil).To(Equal(expected))
	},
		Entry("deletes its own under default deny", false, "Ingress", "", false),
		Entry("deletes its own if the other selects a template label", false, "Ingress", "tier=web", false),
		Entry("deletes its own if the other selects a label that Knative adds", true, "Ingress", "serving.knative.dev/revision", false),
		Entry("retains its own if the other selects other pods", false, "Ingress", "tier=database", true),
		Entry("retains its own if the other selects another Knative Service", true, "Ingress", "serving.knative.dev/service=other", true),
		Entry("retains its own if the other restricts only egress", false, "Egress", "", true),
	)

	It("reports missing RBAC rights, and does not fail", func(ctx context.Context) {
		Expect(plugin.api.Create(ctx, deployment)).To(Succeed())
		plugin.api = interceptor.NewClient(plugin.api, interceptor.Funcs{
			List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error {
				return apierrors.NewForbidden(networkingv1.Resource("networkpolicies"), "", errors.New("no role"))
			},
		})
		Expect(plugin.ensureNetworkPolicy(ctx, image)).To(Succeed())
		Expect(stderr.String()).To(ContainSubstring("NetworkPolicy buildermgr-hello was not written"))
	})
})
