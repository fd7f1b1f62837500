//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("Isolation", Label("isolation"), Ordered, ContinueOnFailure, func() {
	var shared, isolating *fissionv1.Environment

	BeforeAll(func(ctx context.Context) {
		shared = shellEnvironment(ctx)
		isolating = kit.Annotated(kit.Environment(shared.Namespace, "isolating", busybox), v1alpha1.IsolationAnnotation, "pod")
		cluster.MustCreate(ctx, isolating)
	})
	sparePod := func(ctx context.Context, env *fissionv1.Environment) *corev1.Pod {
		GinkgoHelper()
		labels := kit.BuilderLabels(env)
		labels[workload.PoolLabel] = string(workload.Spare)
		return cluster.ReadyPod(ctx, env.Namespace, labels)
	}
	// buildAlone fails in a pod that has run it before, and returns the pod after seeing it go.
	buildAlone := func(ctx context.Context, env *fissionv1.Environment, name string, annotations map[string]string) string {
		GinkgoHelper()
		pkg := scripted(env, name, "mkdir /tmp/used")
		pkg.Annotations = annotations
		build := awaitHistory(ctx, mustBuild(ctx, pkg), fissionv1.BuildSucceededReason)[0]
		pod := strings.TrimPrefix(build.Status.Pod, env.Namespace+"/")
		awaitGone(ctx, &corev1.Pod{ObjectMeta: objectIn(env.Namespace, pod)})
		return pod
	}

	It("on an Environment gives each build the warm spare, and leaves only the next spare", func(ctx context.Context) {
		for _, name := range []string{"first", "second"} {
			spare := sparePod(ctx, isolating)
			Expect(buildAlone(ctx, isolating, name, nil)).To(Equal(spare.Name))
		}
		Eventually(builderObjects(ctx, isolating)).
			Should(HaveExactElements(HavePrefix("deployment/"), HavePrefix("service/"), HavePrefix("pod/")))
	})

	It("on an Environment gives builds that arrive together a pod each", func(ctx context.Context) {
		var packages []*fissionv1.Package
		for i := range 3 {
			packages = append(packages, scripted(isolating, fmt.Sprint("together-", i), "mkdir /tmp/used"))
			cluster.MustCreate(ctx, packages[i])
		}
		awaitBuilt(ctx, packages...)
		for _, pkg := range packages {
			awaitHistory(ctx, pkg, fissionv1.BuildSucceededReason)
		}
	})

	It("on a Package keeps it off the shared pod, with a spare for as long as a Package wants one", func(ctx context.Context) {
		sharedPod, isolated := builderPod(ctx, shared), map[string]string{v1alpha1.IsolationAnnotation: "pod"}
		before := builderObjects(ctx, shared)()
		Expect(buildAlone(ctx, shared, "wary", isolated)).NotTo(Equal(sharedPod.Name))
		spare := sparePod(ctx, shared)
		Expect(buildAlone(ctx, shared, "careful", isolated)).To(Equal(spare.Name))
		Expect(shellIn(ctx, sharedPod, "ls /tmp")).NotTo(ContainSubstring("used"))

		runKubectl(ctx, "delete", "-n", shared.Namespace, "package/wary", "package/careful")
		Eventually(builderObjects(ctx, shared)).Should(Equal(before))
	})

	It("gives a build its Secrets and ConfigMaps as variables and files, and masks the Secrets everywhere", func(ctx context.Context) {
		const token, password = "token-5f1c0a77", "password-93be41d2"
		namespace, allowed := shared.Namespace, map[string]string{v1alpha1.BuildInputLabel: "true"}
		npm := &corev1.Secret{ObjectMeta: objectIn(namespace, "npm"), StringData: map[string]string{"NPM_TOKEN": token}}
		maven := &corev1.Secret{ObjectMeta: objectIn(namespace, "maven"), StringData: map[string]string{"settings.xml": password}}
		maven.Labels = allowed
		pkg := gated(shared, "private", `echo "$NPM_TOKEN $(cat ~/.m2/settings.xml) $CHANNEL $(cat ~/.npmrc)" | tee seen`)
		pkg.Annotations = map[string]string{
			v1alpha1.BuildEnvAnnotation: "secret/npm, configmap/channel", v1alpha1.BuildFilesAnnotation: "secret/maven:.m2, configmap/npmrc",
		}
		cluster.MustCreate(ctx, npm, maven,
			&corev1.ConfigMap{ObjectMeta: objectIn(namespace, "channel"), Data: map[string]string{"CHANNEL": "stable"}},
			&corev1.ConfigMap{ObjectMeta: objectIn(namespace, "npmrc"), Data: map[string]string{".npmrc": "fund=false"}}, pkg)

		By("waiting until the Secret is labelled for builds")
		Eventually(cluster.Current(ctx, pkg)).Should(kit.WaitFor(v1alpha1.BuildInputMissingReason, `"npm"`, v1alpha1.BuildInputLabel))
		cluster.Edit(ctx, npm, func() { npm.Labels = allowed })

		pod := awaitGate(ctx, pkg)
		Expect(pod.Labels).To(HaveKeyWithValue(workload.PoolLabel, string(workload.Claimed)))
		podLog := runKubectl(ctx, "logs", "-n", namespace, pod.Name)
		openGate(ctx, pod, pkg)
		awaitBuilt(ctx, pkg)
		Expect(deployedFiles(ctx, pkg)).To(HaveKeyWithValue("seen", token+" "+password+" stable fund=false\n"))
		build := awaitHistory(ctx, pkg, fissionv1.BuildSucceededReason)[0]
		Expect([]string{podLog, pkg.Status.BuildLog, build.Status.LogTail}).To(HaveEach(ContainSubstring("*** *** stable fund=false\n")))
		Expect([]string{podLog, runKubectl(ctx, "get", "-n", namespace, "-o", "yaml", "packages,packagebuilds,pods,events")}).
			NotTo(ContainElement(Or(ContainSubstring(token), ContainSubstring(password))))
		awaitGone(ctx, pod)
	})
})
