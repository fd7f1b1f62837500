//go:build e2e && bench

package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/releasetest"
)

var _ = It("times a rollback under strategy Recreate until the old code responds", Label("rollback-bench"), func(ctx context.Context) {
	const (
		sampleCount = 9
		// maxOverhead is the target, in seconds.
		maxOverhead = 2.0
		// idlePeriod lets the previous step's work end before a sample starts.
		idlePeriod = 3 * time.Second
		oldRelease = "v1 on base1"
	)
	allowPlainPushes(ctx)
	s := &releaseScenario{monitor: releasetest.StartMonitor(ctx, cluster, time.Minute), namespace: cluster.NewNamespace(ctx, nil)}
	deployment := s.deployFirstRelease(ctx, useRecreate)
	oldImage := s.image.Status.Image
	developer := newDeveloper(ctx, s.namespace)

	// The bare Deployment has the same pods, but does not opt in.
	bare := releasetest.NewDeployment(s.image, "bare")
	bare.Annotations = nil
	delete(bare.Spec.Template.Labels, releasetest.ImageLabel)
	useRecreate(bare)
	cluster.MustCreate(ctx, bare)
	setBareImage := func(image string) {
		runKubectl(ctx, "set", "image", "-n", s.namespace, "deployment/bare", applicationName+"="+image)
	}

	measure := func(deployment *appsv1.Deployment, start func()) float64 {
		cluster.AwaitRollout(ctx, deployment)
		time.Sleep(idlePeriod)
		started := time.Now()
		start()
		Eventually(func(g Gomega) {
			pods := s.listLivePods(deployment.Name)
			g.Expect(pods).To(HaveExactElements(Satisfy(releasetest.PodRecord.IsServing)))
			g.Expect(pods[0].Image()).To(Equal(oldImage))
			g.Expect(releasetest.GetResponse(ctx, cluster, pods[0].Pod)).To(Equal(oldRelease))
		}).WithPolling(20 * time.Millisecond).Should(Succeed())
		return time.Since(started).Seconds()
	}
	var rollbackSamples, bareSamples []float64
	for index := range sampleCount {
		version := fmt.Sprint("v", index+2)
		s.release(ctx, version, releasetest.Healthy)
		setBareImage(s.awaitReadyRelease(ctx, version+" on base1"))
		cluster.AwaitRollout(ctx, bare)

		var session *gexec.Session
		rollbackSamples = append(rollbackSamples, measure(deployment, func() {
			session = developer.start(ctx, "rollback", applicationName, "--to", "1")
		}))
		Eventually(session).Should(gexec.Exit(0))
		bareSamples = append(bareSamples, measure(bare, func() { setBareImage(oldImage) }))
	}
	formatSamples := func(samples []float64) string {
		return fmt.Sprintf("%.2f s (%.2f–%.2f)", kit.Median(samples), slices.Min(samples), slices.Max(samples))
	}
	overhead := kit.Median(rollbackSamples) - kit.Median(bareSamples)
	fmt.Printf("\n| `kubectl set image` | `kubectl buildermgr rollback` | Difference |\n|---|---|---|\n| %s | %s | %.2f s |\n",
		formatSamples(bareSamples), formatSamples(rollbackSamples), overhead)
	Expect(overhead).To(BeNumerically("<=", maxOverhead), "the target was missed")
})
