//go:build e2e

package install

import (
	"context"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	olmv1 "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/test/kit"
)

// useOLMv0 serves a release's catalog from the sample, until the spec or container ends.
func useOLMv0(ctx context.Context, r *release) *olm.CatalogSource {
	GinkgoHelper()
	Expect(cluster.List(ctx, &olm.SubscriptionList{})).To(Succeed(), "this suite needs a cluster that has OLM v0")
	publishCatalogs(ctx)
	catalog := load[olm.CatalogSource]("config/olm/catalogsource.yaml")
	catalog.Spec.Image = r.catalog
	cluster.MustCreate(ctx, load[corev1.Namespace]("config/namespace/namespace.yaml"), catalog, operatorGroup())
	DeferCleanup(purge)
	DeferCleanup(unsubscribe)
	Eventually(cluster.Current(ctx, catalog)).Should(HaveField("Status.GRPCConnectionState", And(
		Not(BeNil()), HaveField("LastObservedState", "READY"))))
	return catalog
}

func operatorGroup() *olmv1.OperatorGroup {
	return load[olmv1.OperatorGroup]("config/olm/operatorgroup.yaml")
}

func csvOf(subscription *olm.Subscription, r release) *olm.ClusterServiceVersion {
	return &olm.ClusterServiceVersion{
		ObjectMeta: metav1.ObjectMeta{Namespace: subscription.Namespace, Name: subscription.Spec.Package + ".v" + r.version},
	}
}

func awaitSucceeded(ctx context.Context, subscription *olm.Subscription, r release) *olm.ClusterServiceVersion {
	GinkgoHelper()
	csv := csvOf(subscription, r)
	Eventually(func() (string, error) {
		err := cluster.Refresh(ctx, csv)
		return string(csv.Status.Phase) + ": " + csv.Status.Message, err
	}).Should(HavePrefix(string(olm.CSVPhaseSucceeded)))
	GinkgoWriter.Println(csv.Name, csv.Status.Phase)
	return csv
}

// awaitLeader waits until the only manager is one that fits, and leads.
func awaitLeader(ctx context.Context, fits func(*corev1.Pod) bool) {
	GinkgoHelper()
	Eventually(func() bool { return fits(cluster.AwaitManager(ctx)) }).Should(BeTrue(), "a leader with the new settings")
}

func having(variables ...corev1.EnvVar) func(*corev1.Pod) bool {
	return func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(variables, func(v corev1.EnvVar) bool { return !slices.Contains(pod.Spec.Containers[0].Env, v) })
	}
}

// configure replaces the Subscription's variables, and waits until they are in force.
func configure(ctx context.Context, subscription *olm.Subscription, variables ...corev1.EnvVar) {
	GinkgoHelper()
	cluster.Edit(ctx, subscription, func() { subscription.Spec.Config = &olm.SubscriptionConfig{Env: variables} })
	awaitLeader(ctx, having(variables...))
}

// unsubscribe uninstalls the way that docs/install.md gives.
func unsubscribe(ctx context.Context) {
	GinkgoHelper()
	home := client.InNamespace(kit.OperatorNamespace)
	Expect(cluster.DeleteAllOf(ctx, &olm.Subscription{}, home)).To(Succeed())
	Eventually(func(g Gomega) {
		g.Expect(cluster.DeleteAllOf(ctx, &olm.ClusterServiceVersion{}, home)).To(Succeed())
		pods := &corev1.PodList{}
		g.Expect(cluster.List(ctx, pods, home, client.MatchingLabels(kit.ManagerLabels))).To(Succeed())
		g.Expect(len(pods.Items)).To(BeZero(), "manager pods") //nolint:ginkgolinter // a pod prints as pages of text
	}).Should(Succeed())
}

// watchLeaders returns a function that ends the watch, and gives each manager pod that has led since this call.
func watchLeaders(ctx context.Context) func() []*corev1.Pod {
	GinkgoHelper()
	// From any version: a watch from the latest ends at once if the server's cache is behind.
	home := func() *client.ListOptions {
		return &client.ListOptions{Namespace: kit.OperatorNamespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	}
	podEvents, err := cluster.Watch(ctx, &corev1.PodList{}, home(), client.MatchingLabels(kit.ManagerLabels))
	Expect(err).NotTo(HaveOccurred())
	leaseEvents, err := cluster.Watch(ctx, &coordinationv1.LeaseList{}, home())
	Expect(err).NotTo(HaveOccurred())
	var watching sync.WaitGroup
	pods, holders := map[string]*corev1.Pod{}, map[string]bool{}
	watching.Go(func() {
		for event := range podEvents.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok {
				pods[pod.Name] = pod
			}
		}
	})
	watching.Go(func() {
		for event := range leaseEvents.ResultChan() {
			if lease, ok := event.Object.(*coordinationv1.Lease); ok && lease.Spec.HolderIdentity != nil {
				name, _, _ := strings.Cut(*lease.Spec.HolderIdentity, "_")
				holders[name] = true
			}
		}
	})
	return func() (leaders []*corev1.Pod) {
		podEvents.Stop()
		leaseEvents.Stop()
		watching.Wait()
		for name, pod := range pods {
			if holders[name] {
				leaders = append(leaders, pod)
			}
		}
		GinkgoWriter.Printf("OLM started %d manager pods, of which %d led\n", len(pods), len(leaders))
		return leaders
	}
}
