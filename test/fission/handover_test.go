//go:build e2e

package fission_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/kit"
)

// Who made a builder.
const (
	ours   = "the operator"
	theirs = "Fission"
)

// aliasCRD stands for a kind by which the operator knows a Fission that hosts more than builds in its builder manager.
const aliasCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: functionaliases.fission.io}
spec:
  group: fission.io
  scope: Namespaced
  names: {kind: FunctionAlias, plural: functionaliases}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
`

// builderMakers says who made each Deployment, Service and pod of the Environment's builders.
func (a *app) builderMakers(ctx context.Context) (makers []string) {
	for _, list := range []client.ObjectList{&appsv1.DeploymentList{}, &corev1.ServiceList{}, &corev1.PodList{}} {
		Expect(cluster.List(ctx, list, a.builderLabels())).To(Succeed())
		Expect(meta.EachListItem(list, func(item runtime.Object) error {
			maker := theirs
			if _, isOurs := workload.EnvironmentOf(item.(client.Object)); isOurs {
				maker = ours
			}
			makers = append(makers, maker)
			return nil
		})).To(Succeed())
	}
	return makers
}

func (a *app) awaitOnlyBuilderOf(ctx context.Context, maker string) {
	GinkgoHelper()
	Eventually(a.builderMakers).WithArguments(ctx).Should(HaveExactElements(maker, maker, maker))
}

// serving describes all that would change with a rebuild of the Package or a roll of its functions.
func (a *app) serving(ctx context.Context, pkg *fissionv1.Package, functions []*fissionv1.Function) []string {
	GinkgoHelper()
	Expect(cluster.Refresh(ctx, pkg)).To(Succeed())
	facts := []string{fmt.Sprintf("Package generation %d, %s, %s", pkg.Generation, pkg.Status.BuildStatus, pkg.Spec.Deployment.URL)}
	for _, fn := range functions {
		Expect(cluster.Refresh(ctx, fn)).To(Succeed())
		facts = append(facts, fmt.Sprintf("Function %s generation %d", fn.Name, fn.Generation))
		for _, pod := range cluster.Pods(ctx, "", map[string]string{"functionName": fn.Name}) {
			facts = append(facts, "pod "+pod.Name)
		}
	}
	return facts
}

var _ = Describe("Handover", Ordered, Label("handover"), func() {
	var (
		a                  *app
		built, failed, cut *fissionv1.Package
		functions          []*fissionv1.Function
		before             []string
	)
	awaitAnswers := func(ctx context.Context, word string) {
		GinkgoHelper()
		for _, fn := range functions {
			awaitAnswer(ctx, fn, word)
		}
	}
	serving := func(ctx context.Context) []string { return a.serving(ctx, built, functions) }
	// noteServing waits until Fission has stopped replacing pods after the last build.
	noteServing := func(ctx context.Context, word string) {
		GinkgoHelper()
		awaitAnswers(ctx, word)
		Eventually(func(g Gomega) {
			before = serving(ctx)
			g.Consistently(serving, 3*time.Second).WithArguments(ctx).Should(ConsistOf(before))
		}).Should(Succeed())
		Expect(before).To(ContainElements(HavePrefix("pod "+poolmgr), HavePrefix("pod "+newdeploy)))
	}
	expectUndisturbed := func(ctx context.Context, word string) {
		GinkgoHelper()
		Eventually(cluster.Current(ctx, built)).
			Should(kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionUnknown, v1alpha1.AdoptedReason))
		Eventually(cluster.Current(ctx, a.environment(ctx))).Should(kit.BeReady())
		Consistently(serving).WithArguments(ctx).Should(ConsistOf(before))
		for _, fn := range functions {
			Expect(call(ctx, fn)).To(Equal(word))
		}
	}

	BeforeAll(func(ctx context.Context) {
		handBack(ctx)
		a = newShellApp(ctx)
	})

	It("stands by and says so, while Fission's builder manager builds", func(ctx context.Context) {
		Eventually(cluster.Current(ctx, kit.BuilderManager())).Should(kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse,
			v1alpha1.StockManagerRunningReason, "kubectl scale deployment buildermgr -n "+fissionNamespace))
		built, failed = a.createPackage(ctx, "built", greeting("one")), a.createPackage(ctx, "failed", checkedGreeting("broken", "exit 1"))
		awaitStatus(ctx, built, fissionv1.BuildStatusSucceeded)
		functions = []*fissionv1.Function{
			a.expose(ctx, built, poolmgr, poolmgr, shellEntry), a.expose(ctx, built, newdeploy, newdeploy, shellEntry),
		}
		awaitAnswers(ctx, "one")
		awaitStatus(ctx, failed, fissionv1.BuildStatusFailed)

		a.awaitOnlyBuilderOf(ctx, theirs)
		Expect(cluster.Builds(ctx, built)).To(BeEmpty())
		Expect(built.Status.Conditions).NotTo(ContainElement(HaveField("Type", v1alpha1.RecordCondition)))
		Expect(a.environment(ctx)).To(And(HaveField("Status.Conditions", BeEmpty()), HaveField("Finalizers", BeEmpty())))
	})

	It("warns before the handover if Fission's builder manager hosts other controllers", func(ctx context.Context) {
		manager := cluster.Current(ctx, kit.BuilderManager())
		safe := kit.HaveCondition(v1alpha1.HandoverSafeCondition, metav1.ConditionTrue, v1alpha1.OnlyBuildsHostedReason)
		Expect(manager()).To(safe)
		crd := &unstructured.Unstructured{}
		Expect(yaml.Unmarshal([]byte(aliasCRD), crd)).To(Succeed())
		cluster.MustCreate(ctx, crd)
		DeferCleanup(func(ctx context.Context) {
			Expect(cluster.Delete(ctx, crd)).To(Succeed())
			Eventually(cluster.Current(ctx, kit.BuilderManager())).Should(safe)
		})
		Eventually(manager).Should(And(
			kit.HaveCondition(v1alpha1.HandoverSafeCondition, metav1.ConditionFalse, v1alpha1.HostsVersioningReason, "FunctionAliases"),
			kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.StockManagerRunningReason, v1alpha1.HandoverSafeCondition)))
	})

	It("takes over at zero replicas, finishes the build that was cut off, and removes the old builder", func(ctx context.Context) {
		noteServing(ctx, "one")
		a.inBuilder(ctx, "touch "+holdFile)
		cut = a.createPackage(ctx, "cut", greeting("cut"))
		Eventually(a.runs).WithArguments(ctx).Should(ContainElement("cut"))

		takeOver(ctx)
		awaitBuilt(ctx, cut)
		a.awaitOnlyBuilderOf(ctx, ours)
	})

	It("rebuilds no finished Package and rolls no function pod", func(ctx context.Context) {
		expectUndisturbed(ctx, "one")
		Expect(a.runs(ctx)).To(HaveExactElements("cut"))
		Expect(cluster.Current(ctx, failed)()).To(HaveField("Status.BuildStatus", fissionv1.BuildStatusFailed))
	})

	It("rebuilds a Package that Fission built, and both executors serve the new code", func(ctx context.Context) {
		a.updatePackage(ctx, built, greeting("two"))
		awaitBuilt(ctx, built)
		for _, fn := range functions {
			awaitFollowing(ctx, fn, built)
		}
		awaitAnswers(ctx, "two")
	})

	It("hands back in the middle of a build, which Fission finishes", func(ctx context.Context) {
		noteServing(ctx, "two")
		a.inBuilder(ctx, "touch "+holdFile)
		a.updatePackage(ctx, cut, greeting("again"))
		Eventually(a.runs).WithArguments(ctx).Should(ContainElement("again"))

		handBack(ctx)
		awaitStatus(ctx, cut, fissionv1.BuildStatusSucceeded)
		a.awaitOnlyBuilderOf(ctx, theirs)
		Expect(a.runs(ctx)).To(HaveExactElements("again"))
		Expect(serving(ctx)).To(ConsistOf(before))
	})

	It("leaves Fission working as before", func(ctx context.Context) {
		a.updatePackage(ctx, built, greeting("three"))
		awaitStatus(ctx, built, fissionv1.BuildStatusSucceeded)
		awaitAnswers(ctx, "three")
		Expect(a.runs(ctx)).To(HaveExactElements("again", "three"))
		Expect(cluster.Builds(ctx, built)).To(HaveLen(1), "the operator built only the second version")
	})

	It("takes over again from a cold start, and builds only what was left pending", func(ctx context.Context) {
		noteServing(ctx, "three")
		DeferCleanup(cluster.Scale, kit.ManagerDeployment(), int32(1))
		cluster.Scale(ctx, kit.ManagerDeployment(), 0)
		cluster.Scale(ctx, fissionDeployment(stockManager), 0)
		a.updatePackage(ctx, failed, greeting("mended"))
		awaitStatus(ctx, failed, fissionv1.BuildStatusPending)

		cluster.Scale(ctx, kit.ManagerDeployment(), 1)
		awaitBuilt(ctx, failed)
		a.awaitOnlyBuilderOf(ctx, ours)
		expectUndisturbed(ctx, "three")
		Expect(a.runs(ctx)).To(HaveExactElements("mended"))
	})
})
