//go:build e2e

package fission_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/test/kit"
)

// rounds is how often a command runs that could race the operator's writes.
const rounds = 10

var _ = Describe("Fission's CLI", Ordered, ContinueOnFailure, Label("cli"), func() {
	var a *app
	BeforeAll(func(ctx context.Context) {
		takeOver(ctx)
		a = newShellApp(ctx)
	})
	BeforeEach(func(ctx context.Context) { a.inBuilder(ctx, "rm -f "+runsFile+" "+failFile) })

	It("creates a Package, and shows its status and log", func(ctx context.Context) {
		pkg := a.build(ctx, "info", greeting("info"))
		Expect(a.fission(ctx, "package", "info", "--name", pkg.Name)).
			To(And(MatchRegexp(`Status:\s+succeeded`), ContainSubstring("building info")))
	})

	It("shows why a build failed, which ran once, and rebuilds it", func(ctx context.Context) {
		a.inBuilder(ctx, "touch "+failFile)
		pkg := a.createPackage(ctx, "rebuild", greeting("retry"))
		awaitStatus(ctx, pkg, fissionv1.BuildStatusFailed)
		Expect(a.fission(ctx, "package", "info", "--name", pkg.Name)).
			To(And(MatchRegexp(`Status:\s+failed`), ContainSubstring("told to fail")))
		Expect(a.runs(ctx)).To(HaveLen(1))

		for round := range rounds {
			a.fission(ctx, "package", "rebuild", "--name", pkg.Name)
			awaitStatus(ctx, pkg, fissionv1.BuildStatusFailed)
			Expect(a.runs(ctx)).To(HaveLen(round + 2))
		}
		a.inBuilder(ctx, "rm "+failFile)
		a.fission(ctx, "package", "rebuild", "--name", pkg.Name)
		awaitBuilt(ctx, pkg)
		a.expectServed(ctx, pkg, "retry")
	})

	It("creates functions from source", func(ctx context.Context) {
		var fn *fissionv1.Function
		var words []string
		for round := range rounds {
			words = append(words, fmt.Sprint("created", round))
			fn = function(a.name + "-" + words[round])
			a.write(greeting(words[round]))
			a.fission(ctx, "function", "create", "--name", fn.Name, "--env", a.name, "--src", sources, "--entrypoint", shellEntry)
		}
		pkg := packageOf(ctx, fn)
		awaitBuilt(ctx, pkg)
		a.route(ctx, fn)
		awaitAnswer(ctx, fn, words[rounds-1])
		Eventually(a.runs).WithArguments(ctx).Should(ConsistOf(words))
	})

	// The function is called only at the end, since the executor's own status writes can make the CLI conflict too.
	DescribeTable("updates the source with no conflict, and with one build each time", func(ctx context.Context, noun string) {
		words := []string{noun}
		pkg := a.build(ctx, noun, greeting(noun))
		fn := a.expose(ctx, pkg, noun, poolmgr, shellEntry) // it has the Package's name
		awaitFollowing(ctx, fn, pkg)
		for round := range rounds {
			word := fmt.Sprint(noun, round)
			words = append(words, word)
			a.write(greeting(word))
			a.fission(ctx, noun, "update", "--name", fn.Name, "--src", sources)
			awaitBuilt(ctx, pkg)
			awaitFollowing(ctx, fn, pkg)
		}
		awaitAnswer(ctx, fn, words[rounds])
		Expect(a.runs(ctx)).To(Equal(words))
		Eventually(cluster.Builds).WithArguments(ctx, pkg).Should(HaveLen(len(words)))
	},
		Entry("package update", "package"),
		Entry("function update", "function"),
	)

	It("changes a function's settings with no conflict and no build", func(ctx context.Context) {
		pkg := a.build(ctx, "settings", greeting("settings"))
		fn := a.expose(ctx, pkg, "settings", poolmgr, shellEntry)
		awaitFollowing(ctx, fn, pkg)
		for round := range rounds {
			a.fission(ctx, "function", "update", "--name", fn.Name, "--fntimeout", fmt.Sprint(70+round))
		}
		awaitAnswer(ctx, fn, "settings")
		Expect(a.runs(ctx)).To(HaveLen(1))
	})

	DescribeTable("serves a source that it uploaded, and the new code after an update, and the old after a rollback",
		func(ctx context.Context, executor string) {
			pkg := a.build(ctx, executor, largeGreeting("old"))
			Expect(pkg.Spec.Source.URL).NotTo(BeEmpty())
			fn := a.expose(ctx, pkg, executor, executor, shellEntry)
			awaitFollowing(ctx, fn, pkg)
			awaitAnswer(ctx, fn, "old")

			a.updatePackage(ctx, pkg, largeGreeting("new"))
			awaitAnswer(ctx, fn, "new")
			Expect(a.deployment(ctx, pkg)).To(HaveKeyWithValue(shellEntry, "echo new\n"))

			kit.Run(ctx, "../../bin/kubectl-buildermgr", "rollback", pkg.Name, "--namespace", home)
			awaitAnswer(ctx, fn, "old")
		},
		Entry("under poolmgr", poolmgr),
		Entry("under newdeploy", newdeploy),
	)
})

var _ = Describe("fission spec apply --wait", Ordered, Label("cli"), func() {
	var (
		a   *app
		fn  *fissionv1.Function
		pkg *fissionv1.Package
	)
	apply := func(ctx context.Context) string {
		GinkgoHelper()
		return a.fission(ctx, "spec", "apply", "--wait")
	}
	BeforeAll(func(ctx context.Context) {
		takeOver(ctx)
		a = newApp()
		fn = function(a.name)
		a.write(greeting("first"))
		a.fission(ctx, "spec", "init")
		a.createEnvironment(ctx, binary, "--spec", "--buildcmd", "sh build.sh")
		a.fission(ctx, "function", "create", "--spec", "--name", fn.Name, "--env", a.name, "--src", sources, "--entrypoint", shellEntry)
		a.route(ctx, fn, "--spec")
	})

	It("creates a function that answers", func(ctx context.Context) {
		apply(ctx)
		pkg = packageOf(ctx, fn)
		awaitBuilt(ctx, pkg)
		awaitFollowing(ctx, fn, pkg)
		awaitAnswer(ctx, fn, "first")
	})

	It("runs no build and keeps the archive while the source is unchanged", func(ctx context.Context) {
		archive, generation := pkg.Spec.Deployment, pkg.Generation
		for round := range 2 * rounds {
			if round%4 == 0 { // as after a fresh checkout: the CLI's zip differs, and it erases spec.deployment
				when := time.Now().Add(-time.Duration(round+1) * time.Hour)
				Expect(os.Chtimes(filepath.Join(a.dir, "src", "word"), when, when)).To(Succeed())
			}
			apply(ctx)
		}
		awaitBuilt(ctx, pkg)
		Expect(pkg.Generation).To(BeNumerically(">", generation), "the CLI rewrote the Package")
		Expect(pkg.Spec.Deployment).To(Equal(archive))
		Expect(a.runs(ctx)).To(HaveExactElements("first"))
		awaitAnswer(ctx, fn, "first")
	})

	It("builds each new source once, and the function follows", func(ctx context.Context) {
		words, waited := []string{"first"}, 0
		for round := range rounds {
			word := fmt.Sprint("applied", round)
			words = append(words, word)
			a.write(greeting(word))
			if strings.Contains(apply(ctx), "building "+word) {
				waited++
			}
			awaitBuilt(ctx, pkg)
			awaitFollowing(ctx, fn, pkg)
		}
		awaitAnswer(ctx, fn, words[rounds])
		Expect(a.runs(ctx)).To(Equal(words))
		// The CLI waits only if its first look, just after its own writes, already finds the build.
		GinkgoWriter.Printf("--wait waited for %d of %d builds\n", waited, rounds)
	})
})

// deployment downloads the Package's archive with the CLI.
func (a *app) deployment(ctx context.Context, pkg *fissionv1.Package) kit.Files {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "deployment.zip")
	a.fission(ctx, "package", "getdeploy", "--name", pkg.Name, "--output", path)
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return kit.Unzip(content)
}
