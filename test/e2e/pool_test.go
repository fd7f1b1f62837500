//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("A builder pool", Label("pool"), func() {
	It("grows with the queue, shrinks around a busy pod, and ends at zero", func(ctx context.Context) {
		env := kit.Environment(cluster.NewNamespace(ctx, nil), "shell", busybox)
		env.Annotations = map[string]string{
			v1alpha1.MinBuildersAnnotation: "0", v1alpha1.MaxBuildersAnnotation: "3", v1alpha1.IdleTimeoutAnnotation: "1s",
		}
		cluster.MustCreate(ctx, env)
		pods := func() []corev1.Pod { return cluster.Pods(ctx, env.Namespace, kit.BuilderLabels(env)) }
		var packages []*fissionv1.Package
		var builders []*corev1.Pod
		for i := range 3 { // one by one, so that the last has the youngest pod, which a ReplicaSet would take first
			pkg := gated(env, fmt.Sprint("build-", i), "")
			cluster.MustCreate(ctx, pkg)
			pod := awaitGate(ctx, pkg)
			Expect(builders).NotTo(ContainElement(HaveField("Name", pod.Name)))
			packages, builders = append(packages, pkg), append(builders, pod)
		}
		openGate(ctx, builders[0], packages[0])
		openGate(ctx, builders[1], packages[1])
		Eventually(pods).Should(HaveLen(1))
		Consistently(pods, 4*time.Second).Should(ConsistOf(HaveField("Name", builders[2].Name)))

		openGate(ctx, builders[2], packages[2])
		for _, pkg := range packages {
			awaitHistory(ctx, pkg, fissionv1.BuildSucceededReason)
		}
		Eventually(pods).Should(BeEmpty())
		Expect(cluster.Current(ctx, env)()).To(kit.BeReady())
	})
})

var _ = Describe("A dependency cache", Label("cache"), func() {
	It("outlives the pod under the restricted level, is kept from isolated builds, and goes with its Environment", func(ctx context.Context) {
		env := kit.Environment(cluster.NewNamespace(ctx, map[string]string{podSecurityLabel: "restricted"}), "shell", busybox)
		cluster.MustCreate(ctx, kit.Annotated(env, v1alpha1.CacheAnnotation, "64Mi"))
		mustBuild(ctx, scripted(env, "fills", `echo downloaded > "$npm_config_cache/dependency"`))
		killPod(ctx, builderPod(ctx, env))
		Expect(mustBuild(ctx, scripted(env, "reads", `cat "$npm_config_cache/dependency"`)).Status.BuildLog).To(Equal("downloaded\n"))
		mustBuild(ctx, kit.Annotated(scripted(env, "apart", `test -z "$npm_config_cache" -a ! -e /.buildermgr-cache`),
			v1alpha1.IsolationAnnotation, "pod"))

		Expect(cluster.Delete(ctx, env)).To(Succeed())
		claims := &corev1.PersistentVolumeClaimList{}
		Eventually(func() ([]corev1.PersistentVolumeClaim, error) {
			err := cluster.List(ctx, claims, client.InNamespace(env.Namespace))
			return claims.Items, err
		}).Should(BeEmpty())
	})
})
