//go:build e2e

package e2e_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

// buildTogether creates a Package for each script, and wants each to be built at its first try.
func buildTogether(ctx context.Context, env *fissionv1.Environment, prefix string, scripts ...string) (packages []*fissionv1.Package) {
	GinkgoHelper()
	for i, script := range scripts {
		packages = append(packages, scripted(env, fmt.Sprint(prefix, "-", i), fmt.Sprintf("%s\n# %s %d", script, prefix, i)))
		cluster.MustCreate(ctx, packages[i])
	}
	awaitBuilt(ctx, packages...)
	for _, pkg := range packages {
		awaitHistory(ctx, pkg, fissionv1.BuildSucceededReason)
	}
	return packages
}

func podThatBuilt(ctx context.Context, pkg *fissionv1.Package) string {
	GinkgoHelper()
	return awaitHistory(ctx, pkg, fissionv1.BuildSucceededReason)[0].Status.Pod
}

var _ = Describe("Every build starts clean:", Label("clean"), func() {
	It("what one added is gone for the next in the same pod, but for the tools' caches and mounted volumes", func(ctx context.Context) {
		env := kit.Environment(cluster.NewNamespace(ctx, nil), "shell", busybox)
		env.Spec.Builder.PodSpec = kit.Raw(corev1.PodSpec{Volumes: []corev1.Volume{{Name: "lasting"}}})
		env.Spec.Builder.Container = kit.Raw(corev1.Container{VolumeMounts: []corev1.VolumeMount{{Name: "lasting", MountPath: "/mnt/lasting"}}})
		cluster.MustCreate(ctx, env)
		const files = "~/.npmrc /usr/local/lib/dep /tmp/build/a /packages/beside /mnt/beside ~/.npm/cached /mnt/lasting/kept"
		first := mustBuild(ctx, scripted(env, "first", "for file in "+files+"; do mkdir -p ${file%/*}; touch $file; done; setsid sleep 7003 &"))
		second := mustBuild(ctx, scripted(env, "second", "ls "+files+" 2>/dev/null | sed 's|.*/||' | sort; ! pidof sleep || exit 1"))
		Expect(second.Status.BuildLog).To(Equal("cached\nkept\n"))
		Expect(podThatBuilt(ctx, second)).To(Equal(podThatBuilt(ctx, first)))

		By("changing, and then removing, a file of the image")
		pods := []string{podThatBuilt(ctx, first)}
		for i, damage := range []string{"echo changed >> /etc/passwd", "rm /bin/wc", "touch /dev/shm/left"} {
			mustBuild(ctx, scripted(env, fmt.Sprint("damage-", i), damage))
			next := mustBuild(ctx, scripted(env, fmt.Sprint("next-", i),
				fmt.Sprint("test -e /bin/wc -a ! -e /dev/shm/left; grep -c changed /etc/passwd || : ", i)))
			Expect(next.Status.BuildLog).To(Equal("0\n"))
			Expect(pods).NotTo(ContainElement(podThatBuilt(ctx, next)))
			pods = append(pods, podThatBuilt(ctx, next))
		}
	})

	Context("state outside the container's file system", Ordered, ContinueOnFailure, func() {
		var env *fissionv1.Environment
		callLibc := func(call string) string {
			return `python3 -c 'import ctypes; assert ctypes.CDLL(None).` + call + ` >= 0'`
		}
		const listState = `tail -qn +2 /proc/sysvipc/shm /proc/sysvipc/sem /proc/sysvipc/msg; ls /dev/mqueue; find /dev -name 'left*'; echo end`
		BeforeAll(func(ctx context.Context) {
			env = kit.Environment(cluster.NewNamespace(ctx, nil), "python", pushFixture(ctx, "python"))
			cluster.MustCreate(ctx, env)
		})

		DescribeTable("is gone for the next build:", func(ctx context.Context, name, script string, isPodReplaced bool) {
			first := mustBuild(ctx, scripted(env, name, script+"; "+listState))
			Expect(first.Status.BuildLog).To(MatchRegexp(`^.+\nend\n$`))
			next := mustBuild(ctx, scripted(env, "after-"+name, listState+" # "+name))
			Expect(next.Status.BuildLog).To(Equal("end\n"))
			hasOtherPod := podThatBuilt(ctx, next) != podThatBuilt(ctx, first)
			Expect(hasOtherPod).To(Equal(isPodReplaced))
		},
			Entry("System V shared memory", "shm", callLibc("shmget(42, 4096, 0o1600)"), true),
			Entry("a System V semaphore set", "sem", callLibc("semget(42, 1, 0o1600)"), true),
			Entry("a System V message queue", "msg", callLibc("msgget(42, 0o1600)"), true),
			Entry("a POSIX message queue", "mqueue", "touch /dev/mqueue/queue", true),
			Entry("a file in /dev", "dev", "touch /dev/left", false),
		)

		It("is gone after the container restarts during a build", func(ctx context.Context) {
			pkg := gated(env, "interrupted", listState)
			cluster.MustCreate(ctx, pkg)
			pod := awaitGate(ctx, pkg)
			shellIn(ctx, pod, callLibc("shmget(42, 4096, 0o1600)"))
			// The Go runtime exits on SIGABRT. The exec session may end with the container.
			_, _ = cluster.Exec(ctx, pod, nil, "sh", "-c", "kill -ABRT 1")
			awaitGone(ctx, pod)
			openGate(ctx, awaitGate(ctx, pkg), pkg)
			awaitBuilt(ctx, pkg)
			Expect(pkg.Status.BuildLog).To(HavePrefix("end\n"))
		})
	})

	Context("builds that arrive together", Ordered, ContinueOnFailure, func() {
		var env *fissionv1.Environment
		BeforeAll(func(ctx context.Context) {
			env = kit.Environment(cluster.NewNamespace(ctx, nil), "shell", busybox)
			env.Spec.Builder.Container = kit.Raw(corev1.Container{Resources: limitedTo(corev1.ResourceMemory, "256Mi")})
			cluster.MustCreate(ctx, env)
		})

		It("stage in /tmp/build, and each archive holds its own code", func(ctx context.Context) {
			stage := func(code string) string {
				return "mkdir -p /tmp/build; echo " + code + ` > /tmp/build/` + code + `; sleep 4; mv /tmp/build "$DEPLOY_PKG"; exit`
			}
			packages := buildTogether(ctx, env, "staging", stage("one"), stage("two"))
			Expect(deployedFiles(ctx, packages[0])).To(Equal(kit.Files{"one": "one\n"}))
			Expect(deployedFiles(ctx, packages[1])).To(Equal(kit.Files{"two": "two\n"}))
		})

		It("survive one that removes and kills all that it can", func(ctx context.Context) {
			buildTogether(ctx, env, "neighbours", "sleep 3", "sleep 3",
				`sleep 1; kill -9 -1 || true; cd ..; rm -rf ./*; echo > "$DEPLOY_PKG"; exit`, "sleep 3")
		})

		It("each have the memory limit to themselves", func(ctx context.Context) {
			const hold100MiB = "dd if=/dev/zero bs=100M count=1 | (sleep 3; cat > /dev/null)"
			buildTogether(ctx, env, "large", hold100MiB, hold100MiB, hold100MiB, hold100MiB)
		})
	})

	DescribeTable("under a quota of one pod, all are built in turn", func(ctx context.Context, isolation string) {
		env := kit.Annotated(kit.Environment(cluster.NewNamespace(ctx, nil), "shell", busybox), v1alpha1.IsolationAnnotation, isolation)
		quota := &corev1.ResourceQuota{ObjectMeta: objectIn(env.Namespace, "one-pod")}
		quota.Spec.Hard = corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")}
		cluster.MustCreate(ctx, quota)
		Eventually(cluster.Current(ctx, quota)).Should(HaveField("Status.Hard", Not(BeEmpty())))
		cluster.MustCreate(ctx, env)
		buildTogether(ctx, env, "turn", "sleep 5; rm /bin/wc", "sleep 1; rm /bin/wc", "sleep 1; rm /bin/wc")

		By("replacing the pod in place")
		pkg := gated(env, "during", "")
		cluster.MustCreate(ctx, pkg)
		old := awaitGate(ctx, pkg)
		cluster.Annotate(ctx, env, "example.com/rolled", "yes")
		Consistently(cluster.Current(ctx, pkg)).Should(kit.BeBuilding())
		openGate(ctx, old, pkg)
		awaitGone(ctx, old)
		buildTogether(ctx, env, "after", "true")
	}, Entry("in the shared pod", "shared"), Entry("in single-use pods", "pod"))
})
