//go:build e2e

package fission_test

import (
	"context"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/kit"
)

// keepCalling calls the function until stop is called, which returns every answer or error.
func keepCalling(ctx context.Context, fn *fissionv1.Function) (stop func() []string) {
	calling, cancel := context.WithCancel(ctx)
	done := make(chan []string, 1)
	go func() {
		var answers []string
		wait.Until(func() {
			answer, err := call(ctx, fn)
			if err != nil {
				answer = err.Error()
			}
			answers = append(answers, answer)
		}, 500*time.Millisecond, calling.Done())
		done <- answers
	}()
	return func() []string {
		cancel()
		return <-done
	}
}

// failOnCue makes a build that is broken, by its builder or its source, wait and then fail.
const failOnCue = `[ -z "$BROKEN" ] || { touch /tmp/started; until [ -e /tmp/cue ]; do sleep 1; done; exit 3; }`

func breakBuilder(ctx context.Context, a *app, _ *fissionv1.Package) {
	env := a.environment(ctx)
	broken := corev1.Container{Name: workload.BuilderContainer, Env: []corev1.EnvVar{{Name: "BROKEN", Value: "yes"}}}
	cluster.Edit(ctx, env, func() { env.Spec.Builder.Container = kit.Raw(broken) })
}

func applyBrokenSource(ctx context.Context, a *app, pkg *fissionv1.Package) {
	manifest := kit.Package(a.environment(ctx), pkg.Name, checkedGreeting("broken", "BROKEN=yes\n"+failOnCue))
	manifest.SetGroupVersionKind(fissionv1.GroupVersion.WithKind("Package"))
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(manifest)
	Expect(err).NotTo(HaveOccurred())
	// As users write it: with no status, and no deployment.
	unstructured.RemoveNestedField(fields, "status")
	unstructured.RemoveNestedField(fields, "spec", "deployment")
	content, err := yaml.Marshal(fields)
	Expect(err).NotTo(HaveOccurred())
	a.write(kit.Files{"package.yaml": string(content)})
	kit.Run(ctx, kit.Kubectl(), "apply", "--filename", filepath.Join(a.dir, "src/package.yaml"))
}

var _ = DescribeTable("Functions answer and cold-start all through a build that fails", Label("rebuild"),
	func(ctx context.Context, breakBuild func(context.Context, *app, *fissionv1.Package)) {
		takeOver(ctx)
		a := newShellApp(ctx)
		pkg := a.build(ctx, "source", checkedGreeting("steady", failOnCue))
		// The warm one is the last to get a route, so the router knows all three once it answers.
		during, after := a.expose(ctx, pkg, "during", poolmgr, shellEntry), a.expose(ctx, pkg, "after", poolmgr, shellEntry)
		warm := a.expose(ctx, pkg, "warm", newdeploy, shellEntry)
		for _, fn := range []*fissionv1.Function{during, after, warm} {
			awaitFollowing(ctx, fn, pkg)
		}
		awaitAnswer(ctx, warm, "steady")
		coldStart := func(fn *fissionv1.Function) {
			GinkgoHelper()
			Expect(cluster.Pods(ctx, "", map[string]string{"functionName": fn.Name})).To(BeEmpty())
			Expect(call(ctx, fn)).To(Equal("steady"))
		}
		archive, outages, stop := pkg.Spec.Deployment, cluster.WatchOutages(ctx, home), keepCalling(ctx, warm)

		breakBuild(ctx, a, pkg)
		a.inBuilder(ctx, "test -e /tmp/started")
		coldStart(during)

		a.inBuilder(ctx, "touch /tmp/cue")
		Eventually(cluster.Current(ctx, pkg)).Should(And(kit.ServeDespite(protocol.CommandFailed),
			kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionFalse, string(protocol.CommandFailed))))
		coldStart(after)

		Expect(stop()).To(HaveEach("steady"))
		Expect(outages()).To(BeEmpty())
		Expect(pkg.Spec.Deployment).To(Equal(archive))
	},
	Entry("after a change of the builder", breakBuilder), Entry("after kubectl apply", applyBrokenSource),
)
