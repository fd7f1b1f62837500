//go:build e2e && bench

package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = It("times a push in Go until the new code answers", Label("push-bench"), func(ctx context.Context) {
	const samples, target = 5, 1.5
	var w caller
	w.start(ctx)
	examples := fixtures.Examples()
	example := examples[slices.IndexFunc(examples, func(e fixtures.Example) bool { return e.Name == "go" })]
	git := gitWorld{giteaServer: startGitea(ctx), env: exampleEnvironment(ctx, example, w.namespace, startMirror(ctx, w.namespace))}
	cluster.MustCreate(ctx, git.env)
	cluster.Reconfigure(ctx, withWebhook)
	allowPlainPushes(ctx)
	repo, files := git.newRepo(ctx, "hello", true), gittest.Files(kit.FilesUnder(filepath.Join(projectDir, example.Dir)))
	repo.push(files)
	addWebhook(ctx, git.giteaServer, "hello")
	source := git.follow(ctx, v1alpha1.GitRepository{URL: repo.https(), AuthSecretRef: git.login(ctx)},
		func(s *v1alpha1.GitSource) { s.Name = "hello" })
	newDeveloper(ctx, w.namespace).expect(ctx, 0, "deploy", "gitsource/hello", "--repository", w.repository("hello"))

	// The bare Deployment and Service are the same, but no operator looks at them.
	bare, service := &appsv1.Deployment{ObjectMeta: objectIn(w.namespace, "hello")},
		&corev1.Service{ObjectMeta: objectIn(w.namespace, "hello")}
	Expect(errors.Join(cluster.Refresh(ctx, bare), cluster.Refresh(ctx, service))).To(Succeed())
	labels := map[string]string{"app": "bare"}
	bare.ObjectMeta, bare.Spec.Selector.MatchLabels, bare.Spec.Template.Labels = objectIn(w.namespace, "bare"), labels, labels
	cluster.MustCreate(ctx, bare,
		&corev1.Service{ObjectMeta: objectIn(w.namespace, "bare"), Spec: corev1.ServiceSpec{Selector: labels, Ports: service.Spec.Ports}})
	cluster.AwaitRollout(ctx, bare)

	untilAnswered := func(name, word string, start, meanwhile func()) float64 {
		time.Sleep(7 * time.Second) // for the last old pod to go
		start()
		started := time.Now()
		meanwhile()
		shellIn(ctx, w.client, fmt.Sprintf(`for i in $(seq 2400); do %s | grep -q %s && exit; usleep 50000; done; exit 1`, w.getCommand(name),
			word))
		return time.Since(started).Seconds()
	}
	var ours, webhooks, fetches, builds, images, compiles, rollouts []float64
	image := &v1alpha1.PackageImage{ObjectMeta: objectIn(w.namespace, "hello")}
	Expect(cluster.Refresh(ctx, image)).To(Succeed())
	pkg := gitPackage(ctx, source)
	for i := range samples {
		word := fmt.Sprint("edit", i)
		edited := gittest.Files{"main.go": strings.Replace(files["main.go"], `"received"`, strconv.Quote(word), 1)}
		var commit string
		ours = append(ours, untilAnswered("hello", word, func() { commit = repo.push(edited) }, func() {
			pushed := time.Now()
			reached := func(object client.Object, stage types.GomegaMatcher) float64 {
				Eventually(cluster.Current(ctx, object)).WithPolling(50 * time.Millisecond).Should(stage)
				return time.Since(pushed).Seconds()
			}
			fetches = append(fetches, reached(source, HaveField("Status.Commit", commit)))
			webhooks = append(webhooks, source.Status.LastPushTime.Sub(pushed).Seconds())
			builds = append(builds, reached(pkg, Not(HaveField("Spec.Deployment", pkg.Spec.Deployment))))
			images = append(images, reached(image, Not(HaveField("Status.Image", image.Status.Image))))
		}))
		history := cluster.Builds(ctx, pkg)
		compiles = append(compiles, gittest.Must(time.ParseDuration(history[len(history)-1].Status.Timings.Build)).Seconds())
		rollouts = append(rollouts, untilAnswered("bare", word, func() {
			cluster.Edit(ctx, bare, func() { bare.Spec.Template.Spec.Containers[0].Image = image.Status.Image })
		}, func() {}))
		GinkgoWriter.Printf("push %.2f s, rollout %.2f s, build %+v\n", ours[i], rollouts[i], history[len(history)-1].Status.Timings)
	}
	ratio := kit.Median(ours) / (kit.Median(compiles) + kit.Median(rollouts))
	fmt.Printf("\n| Compile | Bare rollout | From the push to the answer | Ratio |\n|---|---|---|---|\n| %.2f s | %.2f s | %.2f s | %.2f |\n",
		kit.Median(compiles), kit.Median(rollouts), kit.Median(ours), ratio)
	fmt.Printf("After the push, the webhook came at %.2f s, the commit at %.2f s, the archive at %.2f s and the image at %.2f s.\n",
		kit.Median(webhooks), kit.Median(fetches), kit.Median(builds), kit.Median(images))
	Expect(ratio).To(BeNumerically("<=", target), "the target was missed")
})
