//go:build e2e

package e2e_test

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

func shippedPolicies(file string) (policies []networkingv1.NetworkPolicySpec) {
	GinkgoHelper()
	for document := range strings.SplitSeq(string(gittest.Must(os.ReadFile(projectDir+"/config/network/"+file))), "\n---\n") {
		var policy networkingv1.NetworkPolicy
		Expect(yaml.UnmarshalStrict([]byte(document), &policy)).To(Succeed())
		policies = append(policies, policy.Spec)
	}
	return policies
}

func portOf(pod *corev1.Pod, name string) string {
	GinkgoHelper()
	var ports []corev1.ContainerPort
	Expect(pod.Spec.Containers[0].Ports).To(ContainElement(HaveField("Name", name), &ports))
	return strconv.Itoa(int(ports[0].ContainerPort))
}

// Only some clusters enforce policies or run Istio, so this compares what we ship for them with real pods.
var _ = It("ships NetworkPolicies and Istio's exclusions that fit the pods' labels and ports", Label("network"), func(ctx context.Context) {
	manager, builder := cluster.AwaitManager(ctx), builderPod(ctx, shellEnvironment(ctx))
	storage := cluster.ReadyPod(ctx, kit.OperatorNamespace, storagepod.Selector())
	selected := func(selector *metav1.LabelSelector) []*corev1.Pod {
		return slices.DeleteFunc([]*corev1.Pod{manager, storage, builder}, func(pod *corev1.Pod) bool {
			return !gittest.Must(metav1.LabelSelectorAsSelector(selector)).Matches(labels.Set(pod.Labels))
		})
	}
	// Each flow is "from to port", with no from if any caller is admitted.
	var admitted, sent []string
	for _, policy := range slices.Concat(shippedPolicies("operator.yaml"), shippedPolicies("tenant.yaml")) {
		Expect(selected(&policy.PodSelector)).To(HaveLen(1))
		own := selected(&policy.PodSelector)[0].Name
		peersOf := func(peers []networkingv1.NetworkPolicyPeer) (names []string) {
			for _, peer := range peers {
				for _, pod := range selected(peer.PodSelector) {
					names = append(names, pod.Name)
				}
			}
			return names
		}
		for _, rule := range policy.Ingress {
			for _, port := range rule.Ports {
				admitted = append(admitted, strings.Join(append(peersOf(rule.From), own, port.Port.String()), " "))
			}
		}
		for _, rule := range policy.Egress {
			for _, peer := range peersOf(rule.To) {
				sent = append(sent, own+" "+peer+" "+rule.Ports[0].Port.String())
			}
		}
	}
	to := func(pod *corev1.Pod, port string) string { return pod.Name + " " + portOf(pod, port) }
	Expect(sent).To(ConsistOf(manager.Name+" "+to(builder, "agent"), manager.Name+" "+to(storage, "http")))
	Expect(admitted).To(ConsistOf(append(sent, to(manager, "git-webhook"), to(manager, "transfer"), to(manager, "metrics"))))

	const excluded = "traffic.sidecar.istio.io/exclude"
	Expect(builder.Annotations).To(HaveKeyWithValue(excluded+"InboundPorts", portOf(builder, "agent")))
	Expect(manager.Annotations).To(And(HaveKeyWithValue(excluded+"OutboundPorts", portOf(builder, "agent")),
		HaveKeyWithValue(excluded+"InboundPorts", portOf(manager, "transfer")+","+portOf(manager, "metrics"))))
})
