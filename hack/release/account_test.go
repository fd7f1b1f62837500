//go:build e2e

package main

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	rbacv1 "k8s.io/api/rbac/v1"
)

// mayDelete gives the names that the account may delete of a cluster-wide resource.
func (c checkout) mayDelete(pkg olmPackage, resource string) (names []string) {
	GinkgoHelper()
	account := must(parseObjects([]byte(c.snapshot()[pkg.accountFile])))
	for _, rule := range must(takeOne[rbacv1.ClusterRole](&account, "ClusterRole")).Rules {
		if slices.Contains(rule.Resources, resource) && slices.Contains(rule.Verbs, "delete") {
			Expect(rule.ResourceNames).NotTo(BeEmpty(), "a rule with no names covers them all")
			names = append(names, rule.ResourceNames...)
		}
	}
	return names
}

var _ = Describe("the account for OLM v1", func() {
	It("knows the name that OLM v1.5.1 gives to a manager's role", func() {
		csv := &olm.ClusterServiceVersion{}
		csv.Name = "builder-manager.v0.2.0"
		csv.Spec.InstallStrategy.StrategySpec.ClusterPermissions = []olm.StrategyDeploymentPermissions{{
			ServiceAccountName: "manager",
			Rules:              []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get"}}},
		}}
		Expect(managerRole(csv)).To(Equal("builder-manager.v0-2b4g2d4kytk7ynf11e9swye6qpmjflt9x7anj9s81d87"))
	})

	It("may replace an earlier release's role, and touch none that is not the package's", func(ctx SpecContext) {
		c := newCheckout()
		Expect(c.cut(ctx, "0.1.0", "stable,fast")).To(Succeed())
		first := map[olmPackage]string{}
		for _, pkg := range packages {
			first[pkg] = must(managerRole(c.csv(pkg)))
		}
		c.replace("config/rbac/role.yaml", "- namespaces\n", "- nodes\n")
		Expect(c.cut(ctx, "0.2.0", "stable,fast")).To(Succeed())
		for _, pkg := range packages {
			second := must(managerRole(c.csv(pkg)))
			Expect(c.mayDelete(pkg, "clusterrolebindings")).To(ConsistOf(first[pkg], second))
			Expect(c.mayDelete(pkg, "clusterroles")).To(And(
				ContainElements(first[pkg], second, "builder-manager-editor"), HaveEach(HavePrefix("builder-manager"))))
		}
	})
})
