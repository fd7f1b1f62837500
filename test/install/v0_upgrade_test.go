//go:build e2e

package install

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
)

var _ = Describe("The previous release under OLM v0", Label("olm-v0"), Ordered, func() {
	var (
		subscription *olm.Subscription
		catalog      *olm.CatalogSource
		t            *tenant
		setting      = corev1.EnvVar{Name: "BUILDERMGR_MAX_ENTRIES", Value: "70"}
	)
	awaitPlan := func(ctx context.Context, r release) *olm.InstallPlan {
		GinkgoHelper()
		plan := &olm.InstallPlan{}
		Eventually(func(g Gomega) {
			g.Expect(cluster.Refresh(ctx, subscription)).To(Succeed())
			g.Expect(subscription.Status.InstallPlanRef).NotTo(BeNil())
			plan.Namespace, plan.Name = subscription.Namespace, subscription.Status.InstallPlanRef.Name
			g.Expect(cluster.Refresh(ctx, plan)).To(Succeed())
			g.Expect(plan.Status.Phase).To(Equal(olm.InstallPlanPhaseRequiresApproval))
		}).Should(Succeed())
		Expect(plan.Spec.ClusterServiceVersionNames).To(ConsistOf(csvOf(subscription, r).Name))
		return plan
	}

	BeforeAll(func(ctx SpecContext) {
		catalog = useOLMv0(ctx, &previous)
		subscription = load[olm.Subscription]("config/olm/subscription.yaml")
		subscription.Spec.Config = &olm.SubscriptionConfig{Env: []corev1.EnvVar{setting}}
		cluster.MustCreate(ctx, subscription)
		awaitSucceeded(ctx, subscription, previous)
		awaitLeader(ctx, having(setting))
		t = fillTenant(ctx)
	})

	It("upgrades by channel once that is approved, loses nothing, and never acts without config.env", func(ctx SpecContext) {
		cluster.Edit(ctx, subscription, func() { subscription.Spec.InstallPlanApproval = olm.ApprovalManual })
		cluster.Edit(ctx, catalog, func() { catalog.Spec.Image = current.catalog })
		plan := awaitPlan(ctx, current)
		Consistently(cluster.Refresh).WithArguments(ctx, csvOf(subscription, current)).Should(MatchError(ContainSubstring("not found")))

		leaders := watchLeaders(ctx)
		cluster.Edit(ctx, plan, func() { plan.Spec.Approved = true })
		t.expectUpgraded(ctx)
		awaitSucceeded(ctx, subscription, current)
		led := leaders()
		Expect(len(led)).To(BeNumerically(">=", 2))
		for _, pod := range led {
			Expect(pod.Spec.Containers[0].Env).To(ContainElement(setting), pod.Name)
		}
	})

	It("finds the newest release in one step after a change of channel", func(ctx SpecContext) {
		cluster.Edit(ctx, subscription, func() { subscription.Spec.Channel = "fast" })
		awaitPlan(ctx, latest)
	})
})
