//go:build e2e

package e2e_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("Large builds", Label("heavy"), func() {
	const (
		mebibyte = 1 << 20
		patience = 20 * time.Minute
	)
	// noise builds an archive that cannot be compressed. It is a source that never passes through the suite's own connection.
	noise := func(ctx context.Context, env *fissionv1.Environment, mebibytes int) fissionv1.Archive {
		GinkgoHelper()
		pkg := scripted(env, "noise", "")
		pkg.Spec.BuildCommand = fmt.Sprintf(`sh -c 'mkdir "$DEPLOY_PKG" && dd if=/dev/urandom of="$DEPLOY_PKG/noise" bs=1M count=%d'`, mebibytes)
		cluster.MustCreate(ctx, pkg)
		awaitBuiltWithin(ctx, patience, pkg)
		return pkg.Spec.Deployment
	}
	copying := func(env *fissionv1.Environment, name string, source fissionv1.Archive, exitCode int) *fissionv1.Package {
		pkg := kit.Package(env, name, nil)
		pkg.Spec.Source = source
		pkg.Spec.BuildCommand = fmt.Sprintf(`sh -c 'cp -r "$SRC_PKG" "$DEPLOY_PKG" && touch "$TMPDIR/litter" && exit %d'`, exitCode)
		return pkg
	}

	It("return the pod's disk to its start after 100 of 20 MiB, half of them failing", func(ctx context.Context) {
		env := shellEnvironment(ctx)
		cluster.Annotate(ctx, env, v1alpha1.MaxBuildersAnnotation, "1")
		pod := builderPod(ctx, env)
		disk := func() string { return shellIn(ctx, pod, "du -ak /packages /tmp") }
		start := disk()
		source := noise(ctx, env, 20)
		var packages []*fissionv1.Package
		for i := range 100 {
			packages = append(packages, copying(env, fmt.Sprint("copy-", i), source, i%2*3))
			cluster.MustCreate(ctx, packages[i])
		}
		for i := 0; i < len(packages); i += 2 {
			awaitBuiltWithin(ctx, patience, packages[i])
			Eventually(cluster.Current(ctx, packages[i+1]), patience).Should(kit.HaveFailed(protocol.CommandFailed, "code 3"))
		}
		Eventually(disk).Should(Equal(start))
		Expect(cluster.Current(ctx, pod)()).To(HaveField("Status.ContainerStatuses", HaveEach(HaveField("RestartCount", BeZero()))))
	})

	It("pass 1 GiB through storage, manager and agent and back with under 64 MiB of extra memory in each", func(ctx context.Context) {
		By("starting each program afresh, since a peak cannot be reset")
		env := shellEnvironment(ctx)
		Expect(cluster.Delete(ctx, cluster.AwaitManager(ctx))).To(Succeed())
		killPod(ctx, cluster.ReadyPod(ctx, kit.OperatorNamespace, storagepod.Selector()))
		mustBuild(ctx, scripted(env, "small", ""))
		pods := map[string]*corev1.Pod{
			"manager": cluster.AwaitManager(ctx), "agent": builderPod(ctx, env),
			"storage": cluster.ReadyPod(ctx, kit.OperatorNamespace, storagepod.Selector()),
		}
		before := map[string]int{}
		for program, pod := range pods {
			before[program] = memoryKiB(ctx, pod, "VmRSS")
		}

		source := noise(ctx, env, 1024)
		pkg := copying(env, "large", source, 0)
		cluster.MustCreate(ctx, pkg)
		awaitBuiltWithin(ctx, patience, pkg)
		Expect(pkg.Spec.Deployment.URL).NotTo(Equal(source.URL))
		body, err := cluster.BuiltinStorage(ctx, kit.OperatorNamespace).Download(ctx, env.Namespace, archiveID(pkg.Spec.Deployment))
		Expect(err).NotTo(HaveOccurred())
		defer body.Close()
		sum := sha256.New()
		Expect(io.Copy(sum, body)).To(BeNumerically(">=", 1024*mebibyte))
		Expect([]string{source.Checksum.Sum, pkg.Spec.Deployment.Checksum.Sum}).To(HaveEach(fmt.Sprintf("%x", sum.Sum(nil))))

		extraKiB := map[string]int{}
		for program, pod := range pods {
			peak := memoryKiB(ctx, pod, "VmHWM")
			extraKiB[program] = peak - before[program]
			AddReportEntry(program, fmt.Sprintf("%d KiB before, %d KiB at its peak, %d KiB extra", before[program], peak, extraKiB[program]))
		}
		Expect(extraKiB).To(HaveEach(BeNumerically("<", 64<<10)))
	})
})

// memoryKiB reads a figure of the pod's program from the kernel.
func memoryKiB(ctx context.Context, pod *corev1.Pod, figure string) int {
	GinkgoHelper()
	Expect(cluster.Refresh(ctx, pod)).To(Succeed())
	Expect(pod.Status.ContainerStatuses).To(HaveEach(HaveField("RestartCount", BeZero())), "a restart would hide the peak")
	name := strings.ToLower(figure)
	runBeside(ctx, pod, name, "cat", "/proc/1/status")

	line := regexp.MustCompile(`(?s)^Name:\s+(?:manager|agent)\n.*` + figure + `:\s+(\d+) kB`)
	var status string
	Eventually(func() (_ string, err error) {
		status, err = cluster.Logs(ctx, pod, name)
		return status, err
	}).Should(MatchRegexp(line.String()))
	kibibytes, err := strconv.Atoi(line.FindStringSubmatch(status)[1])
	Expect(err).NotTo(HaveOccurred())
	return kibibytes
}
