//go:build e2e

package bench_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

const projectDir = "../.."

type row struct {
	name    string
	unit    unit
	target  target
	measure func(context.Context, *turn) []float64
}

var rows = []row{
	{"Small Package, warm builder", seconds, ratioAtMost(0.6), warmBuilds},
	{"New Environment and Package", seconds, ratioAtMost(0.25), newEnvironments},
	{"200 small Packages at once", perSecond, ratioAtLeast(1.5), burst},
	{"API requests a build", count, oursAtMost(5), requestsPerBuild},
	{"Quick build behind ten slow ones", seconds, ratioAtMost(0.02), behindSlowBuilds},
	{"10,000 files, 99 MB", seconds, ratioAtMost(0.25), manyFiles},
	{"Inputs that another Package built", seconds, ratioAtMost(0.02), sameInputs},
	{"Python, one line changed", seconds, ratioAtMost(1), pythonChange},
	{"Node, one line changed", seconds, ratioAtMost(1), nodeChange},
	{"Go, one line changed", seconds, ratioAtMost(1), goChange},
	{"Python by recipe, one line changed", seconds, ratioAtMost(0.2), byRecipe(pythonChange)},
	{"Node by recipe, one line changed", seconds, ratioAtMost(0.2), byRecipe(nodeChange)},
	{"Quick build behind a slow one, same Environment", seconds, withinPodStart, behindOwnSlowBuild},
}

// repeat leaves a pause, so that what follows one build is not billed to the next.
func repeat(times int, measure func() time.Duration) (samples []float64) {
	for range times {
		time.Sleep(100 * time.Millisecond)
		samples = append(samples, measure().Seconds())
	}
	return samples
}

func warmBuilds(ctx context.Context, t *turn) []float64 {
	env := t.warm(ctx)
	return repeat(40, func() time.Duration { return t.copying(ctx, env, smallSource("")).Wait() })
}

func newEnvironments(ctx context.Context, t *turn) []float64 {
	t.warm(ctx) // which brings the images to the node
	return repeat(2, func() time.Duration {
		env, started := t.draft(t.busybox), time.Now()
		cluster.MustCreate(ctx, env)
		t.copying(ctx, env, smallSource("")).Wait()
		defer awaitBuilder(ctx, env)
		return time.Since(started)
	})
}

func burst(ctx context.Context, t *turn) []float64 {
	const packages, clients = 200, 10
	env := t.warm(ctx)
	var laps []*kit.Lap
	var creating errgroup.Group
	creating.SetLimit(clients)
	started := time.Now()
	for range packages {
		files := smallSource("")
		pkg := t.newPackage(env, kit.Literal(files))
		lap := t.watch.Start(pkg)
		t.expectCopy(lap, files)
		laps = append(laps, lap)
		creating.Go(func() error { return cluster.Create(ctx, pkg) })
	}
	Expect(creating.Wait()).To(Succeed())
	for _, lap := range laps {
		lap.Wait()
	}
	return []float64{packages / time.Since(started).Seconds()}
}

// requestsPerBuild subtracts what the cluster asks at rest in the same time, and the user's create.
func requestsPerBuild(ctx context.Context, t *turn) []float64 {
	const builds, afterwards = 50, 3 * time.Second
	env := t.warm(ctx)
	time.Sleep(afterwards)
	before, started := requestsSoFar(ctx), time.Now()
	for range builds {
		t.copying(ctx, env, smallSource("")).Wait()
	}
	time.Sleep(afterwards)
	took, after := time.Since(started), requestsSoFar(ctx)
	time.Sleep(took)
	atRest := requestsSoFar(ctx) - after
	return []float64{(after-before-atRest)/builds - 1}
}

func behindSlowBuilds(ctx context.Context, t *turn) []float64 {
	busy, other := t.warm(ctx), t.warm(ctx)
	for range 10 {
		t.copying(ctx, busy, smallSource("sleep 15"))
	}
	time.Sleep(time.Second)
	return []float64{t.copying(ctx, other, smallSource("")).Wait().Seconds()}
}

func behindOwnSlowBuild(ctx context.Context, t *turn) (samples []float64) {
	t.warm(ctx) // which brings the images to the node
	for range 3 {
		env, started := t.draft(t.busybox), time.Now()
		cluster.MustCreate(ctx, env)
		Eventually(func() bool {
			return slices.ContainsFunc(cluster.Pods(ctx, "", builderLabels(env)), func(pod corev1.Pod) bool { return workload.IsReady(&pod) })
		}).WithPolling(25 * time.Millisecond).Should(BeTrue())
		if t.current == ours {
			t.podStarts = append(t.podStarts, time.Since(started).Seconds())
		}
		t.copying(ctx, env, smallSource("")).Wait()
		t.copying(ctx, env, smallSource("sleep 8"))
		time.Sleep(time.Second)
		samples = append(samples, t.copying(ctx, env, smallSource("")).Wait().Seconds())
	}
	return samples
}

// modules is a tree like a node_modules: 10,000 files of 99 MB, which compress as source code does.
var modules = sync.OnceValue(func() kit.Files {
	const files, fileBytes = 10_000, 9_900
	random, tree := rand.New(rand.NewPCG(1, 2)), kit.Files{}
	words := rand.NewZipf(random, 1.2, 2, 5_000)
	for i := range files {
		var text strings.Builder
		for text.Len() < fileBytes {
			fmt.Fprintf(&text, "const name%x = call%x(value%x, options);\n", words.Uint64(), words.Uint64(), words.Uint64())
		}
		tree[fmt.Sprintf("node_modules/package%d/lib%d/file%d.js", i/50, i%5, i)] = text.String()[:fileBytes]
	}
	return tree
})

func manyFiles(ctx context.Context, t *turn) []float64 {
	env, files := t.warm(ctx), smallSource("")
	maps.Copy(files, modules())
	lap := t.create(ctx, t.newPackage(env, t.store.Put(ctx, home, kit.Zip(files))))
	t.expectCopy(lap, files)
	return []float64{lap.Wait().Seconds()}
}

func sameInputs(ctx context.Context, t *turn) []float64 {
	env, files := t.warm(ctx), smallSource("sleep 5")
	t.copying(ctx, env, files).Wait()
	return repeat(3, func() time.Duration { return t.copying(ctx, env, files).Wait() })
}

// byRecipe gives us a plain image of the language and no command. Fission keeps its stock script.
func byRecipe(measure func(context.Context, *turn) []float64) func(context.Context, *turn) []float64 {
	return func(ctx context.Context, t *turn) []float64 {
		t.byRecipe = t.current == ours
		return measure(ctx, t)
	}
}

func pythonChange(ctx context.Context, t *turn) []float64 {
	files := kit.FilesUnder(filepath.Join(projectDir, "examples/python/src"))
	return oneLineChange(ctx, t, "PYTHON", files, "hello.py", "print(%q)\n", "def tabulate(")
}

func nodeChange(ctx context.Context, t *turn) []float64 {
	files := kit.FilesUnder(filepath.Join(projectDir, fixtures.ExpressDir))
	files["hello.js"] = "module.exports = require('express')();\n"
	return oneLineChange(ctx, t, "NODE", files, "hello.js", "console.log(%q);\n", "function createApplication(")
}

func goChange(ctx context.Context, t *turn) []float64 {
	files := kit.FilesUnder(filepath.Join(projectDir, "examples/go/src"))
	return oneLineChange(ctx, t, "GO", files, "main.go", "func init() { println(%q) }\n", "go-humanize.IBytes")
}

// oneLineChange builds with the stock image and script of a language, and then times the builds of edits.
// Each archive must hold its edit, and a text that only the dependency has.
func oneLineChange(ctx context.Context, t *turn, language string, files kit.Files, edited, line, ofDependency string) []float64 {
	GinkgoHelper()
	builder := corev1.Container{Name: "builder"}
	for name, value := range fixtures.MirrorEnv(t.mirror) {
		builder.Env = append(builder.Env, corev1.EnvVar{Name: name, Value: value})
	}
	env := t.draft(setting(language + "_BUILDER_IMAGE"))
	env.Spec.Builder.Command, env.Spec.Builder.Container = "build", kit.Raw(builder)
	if t.byRecipe {
		env.Spec.Builder.Image, env.Spec.Builder.Command = must(fixtures.Push(ctx, kit.Registry(), strings.ToLower(language))), ""
	}
	cluster.MustCreate(ctx, env)
	lap := t.create(ctx, t.newPackage(env, kit.Literal(files)))
	lap.Wait()
	return repeat(5, func() time.Duration {
		time.Sleep(time.Second) // as between a developer's edits
		pkg, mark := lap.Package, unique()
		files[edited] += fmt.Sprintf(line, mark)
		lap = t.watch.Start(pkg)
		cluster.Edit(ctx, pkg, func() { pkg.Spec.Source = kit.Literal(files) })
		cluster.WritePending(ctx, pkg) // as Fission's CLI does
		t.expect(lap, func(archive kit.Files) {
			for _, text := range []string{mark, ofDependency} {
				holds := func(content string) bool { return strings.Contains(content, text) }
				Expect(slices.ContainsFunc(slices.Collect(maps.Values(archive)), holds)).To(BeTrue(), "the archive lacks %q", text)
			}
		})
		t.check(ctx) // before the next edit replaces the archive
		return lap.Wait()
	})
}
