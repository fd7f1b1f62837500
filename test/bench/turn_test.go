//go:build e2e

package bench_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/kit"
)

// turn is one manager's go at one row. It has Environments of its own, and leaves nothing behind.
type turn struct {
	*stage
	name         string
	byRecipe     bool
	packages     []*fissionv1.Package
	environments []*fissionv1.Environment
	// checks wait for the end, so that no download disturbs a timing.
	checks []func(context.Context)
}

func unique() string { return strings.ToLower(rand.Text()[:10]) }

func (s *stage) newTurn() *turn {
	t := &turn{stage: s, name: "bench-" + unique()}
	DeferCleanup(t.remove)
	return t
}

// draft is an Environment that is not created yet.
func (t *turn) draft(image string) *fissionv1.Environment {
	env := kit.Environment(home, fmt.Sprintf("%s-%d", t.name, len(t.environments)), image)
	t.environments = append(t.environments, env)
	return env
}

// warm is an Environment whose builder has built once.
func (t *turn) warm(ctx context.Context) *fissionv1.Environment {
	env := t.draft(t.busybox)
	cluster.MustCreate(ctx, env)
	t.copying(ctx, env, smallSource("")).Wait()
	awaitBuilder(ctx, env)
	return env
}

func builderLabels(env *fissionv1.Environment) client.MatchingLabels {
	return client.MatchingLabels{workload.OwnerLabel: workload.OwnerValue, workload.EnvNameLabel: env.Name}
}

func awaitBuilder(ctx context.Context, env *fissionv1.Environment) {
	cluster.ReadyPod(ctx, "", builderLabels(env))
}

// smallSource differs from every other.
func smallSource(script string) kit.Files {
	return kit.Files{"build.sh": script + "\n" + kit.CopyScript, "main.py": "print('" + unique() + "')\n"}
}

func (t *turn) newPackage(env *fissionv1.Environment, source fissionv1.Archive) *fissionv1.Package {
	pkg := kit.Package(env, fmt.Sprintf("%s-%d", t.name, len(t.packages)), nil)
	pkg.Spec.Source = source
	t.packages = append(t.packages, pkg)
	return pkg
}

func (t *turn) create(ctx context.Context, pkg *fissionv1.Package) *kit.Lap {
	lap := t.watch.Start(pkg)
	cluster.MustCreate(ctx, pkg)
	return lap
}

// copying starts a build whose archive must equal its source.
func (t *turn) copying(ctx context.Context, env *fissionv1.Environment, files kit.Files) *kit.Lap {
	lap := t.create(ctx, t.newPackage(env, kit.Literal(files)))
	t.expectCopy(lap, files)
	return lap
}

func (t *turn) expect(lap *kit.Lap, check func(archive kit.Files)) {
	t.checks = append(t.checks, func(ctx context.Context) {
		lap.Wait()
		check(kit.Unzip(t.store.Deployed(ctx, lap.Package)))
	})
}

func (t *turn) expectCopy(lap *kit.Lap, files kit.Files) {
	t.expect(lap, func(archive kit.Files) {
		Expect(slices.Sorted(maps.Keys(archive))).To(Equal(slices.Sorted(maps.Keys(files))), lap.Package.Name)
		for name, content := range files {
			Expect(archive[name]).To(Equal(content), "%s of %s", name, lap.Package.Name)
		}
	})
}

// check looks into the archives so far.
func (t *turn) check(ctx context.Context) {
	for _, check := range t.checks {
		check(ctx)
	}
	t.checks = nil
}

func (t *turn) finish(ctx context.Context) {
	t.check(ctx)
	t.remove(ctx)
	time.Sleep(time.Second) // for the garbage collector
}

func (t *turn) remove(ctx context.Context) {
	for _, pkg := range t.packages {
		Expect(client.IgnoreNotFound(cluster.Delete(ctx, pkg))).To(Succeed())
	}
	for _, env := range t.environments {
		Expect(client.IgnoreNotFound(cluster.Delete(ctx, env))).To(Succeed())
	}
	for _, env := range t.environments {
		Eventually(func(g Gomega) {
			deployments, pods := &appsv1.DeploymentList{}, &corev1.PodList{}
			g.Expect(cluster.List(ctx, deployments, builderLabels(env))).To(Succeed())
			g.Expect(deployments.Items).To(BeEmpty())
			g.Expect(cluster.List(ctx, pods, builderLabels(env))).To(Succeed())
			for _, pod := range pods.Items { // Fission's would take minutes
				g.Expect(client.IgnoreNotFound(cluster.Delete(ctx, &pod, client.GracePeriodSeconds(1)))).To(Succeed())
			}
			g.Expect(pods.Items).To(BeEmpty())
		}).Should(Succeed())
	}
	t.packages, t.environments = nil, nil
}
