//go:build e2e

package e2e_test

import (
	"context"
	"encoding/json"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

// projectDir is the project's root, seen from the suite's folder.
const projectDir = "../.."

// withMirror points an Environment's builds at the mirror of dependencies.
func withMirror(env *fissionv1.Environment, mirror string) *fissionv1.Environment {
	GinkgoHelper()
	builder := corev1.Container{Name: workload.BuilderContainer}
	if env.Spec.Builder.Container != nil {
		Expect(json.Unmarshal(env.Spec.Builder.Container.Raw, &builder)).To(Succeed())
	}
	for name, value := range fixtures.MirrorEnv(mirror) {
		builder.Env = append(builder.Env, corev1.EnvVar{Name: name, Value: value})
	}
	env.Spec.Builder.Container = kit.Raw(builder)
	return env
}

// exampleEnvironment is the example's own, with the suite's images.
func exampleEnvironment(ctx context.Context, example fixtures.Example, namespace, mirror string) *fissionv1.Environment {
	GinkgoHelper()
	env := &fissionv1.Environment{}
	Expect(yaml.Unmarshal([]byte(kit.FilesUnder(filepath.Join(projectDir, example.Dir, ".."))["environment.yaml"]), env)).To(Succeed())
	env.Namespace, env.Spec.Builder.Image = namespace, pushFixture(ctx, example.Image)
	env.Spec.Runtime.Image = seenFromPods(pushFixture(ctx, example.Runtime))
	return withMirror(env, mirror)
}

var _ = Describe("The example folders", Label("languages"), Ordered, ContinueOnFailure, func() {
	var w caller
	var developer *terminal
	environments := map[string]*fissionv1.Environment{}
	cached := map[string]string{
		"node": "npm/_cacache/content-v2", "go": "go-modules/github.com/dustin", "java": "maven/org/apache/commons/commons-lang3",
		"python": "installs/*.tar.gz", "wasm": "go-build/README",
	}
	BeforeAll(func(ctx context.Context) {
		allowPlainPushes(ctx)
		w.start(ctx)
		mirror := startMirror(ctx, w.namespace)
		for _, example := range fixtures.Examples() {
			// With a cache, so that each package manager is seen to work from it.
			environments[example.Name] = kit.Annotated(exampleEnvironment(ctx, example, w.namespace, mirror), v1alpha1.CacheAnnotation, "2Gi")
			cluster.MustCreate(ctx, environments[example.Name])
		}
		developer = newDeveloper(ctx, w.namespace)
	})

	for _, example := range fixtures.Examples() {
		It("go from "+example.Name+" with no script to a pod that answers", func(ctx context.Context) {
			args := []string{"deploy", filepath.Join(developer.Root, example.Dir), "--name", example.Name, "--repository",
				w.repository(example.Name)}
			if example.Image == "go" { // which two Environments fit
				args = append(args, "--env", example.Name, "--entrypoint", example.Entrypoint)
			}
			Expect(developer.output(ctx, 0, args...)).To(And(
				ContainSubstring("no build command is set, so the recipe for"), ContainSubstring("deployment/"+example.Name+" runs at")))
			Eventually(w.get(ctx, example.Name)).Should(Equal(example.Want))
			Expect(shellIn(ctx, builderPod(ctx, environments[example.Name]),
				"ls -d /.buildermgr-cache/builders/*/"+cached[example.Name])).NotTo(BeEmpty())
		})
	}

	It("let no caller load another file into a runtime of Fission's", func(ctx context.Context) {
		Expect(shellIn(ctx, w.client, "wget -q -O- --post-data {} http://wasm/v2/specialize 2>&1 || true")).To(ContainSubstring("404"))
	})

	It("get their dependencies in a new pod from the cache, with the same result, but not when forced", func(ctx context.Context) {
		const repeated, installed = "the dependencies are from the cache", "added 1 package"
		env := environments["node"]
		killPod(ctx, builderPod(ctx, env))

		files := kit.FilesUnder(filepath.Join(projectDir, "examples/node/src"))
		files["hello.js"] += "// edited\n"
		pkg := mustBuild(ctx, kit.Package(env, "edited", files))
		Expect(pkg.Status.BuildLog).To(And(ContainSubstring(repeated), Not(ContainSubstring(installed))))
		fromCache := pkg.Spec.Deployment.Checksum

		cluster.Edit(ctx, pkg, func() { kit.Annotated(pkg, v1alpha1.RebuildAnnotation, "1") })
		Eventually(cluster.Current(ctx, pkg)).Should(HaveField("Status.BuildLog", ContainSubstring(installed)))
		awaitBuilt(ctx, pkg)
		Expect(pkg.Spec.Deployment.Checksum).To(Equal(fromCache))
	})

	It("give valid bytecode, and the same archive each time", func(ctx context.Context) {
		pkg := mustBuild(ctx, kit.Package(environments["python"], "compiled", kit.Files{
			"hello.py": "print(1)\n", "build.sh": "python3 -m compileall -q .\n" + kit.CopyScript,
		}))
		const flagsAt, checkedByHash = 4, 3
		Expect(deployedFiles(ctx, pkg)).
			To(HaveKeyWithValue(HaveSuffix(".pyc"), Satisfy(func(code string) bool { return code[flagsAt] == checkedByHash })))
		first := pkg.Spec.Deployment.Checksum
		developer.expect(ctx, 0, "rebuild", pkg.Name, "--wait")
		Expect(cluster.Current(ctx, pkg)()).To(HaveField("Spec.Deployment.Checksum", first))
	})

	It("have Maven read its settings from build-files, as a restricted user in an image that sets HOME", func(ctx context.Context) {
		env := environments["java"].DeepCopy()
		env.ObjectMeta = objectIn(w.namespace, "restricted")
		env.Spec.KeepArchive = false
		settings := &corev1.ConfigMap{ObjectMeta: objectIn(w.namespace, "maven"), Data: map[string]string{
			"settings.xml": "<settings><localRepository>/tmp/from-the-settings</localRepository></settings>",
		}}
		cluster.MustCreate(ctx, settings, kit.Annotated(env, v1alpha1.SecurityAnnotation, "restricted"))
		pkg := mustBuild(ctx, kit.Annotated(scripted(env, "settings",
			`echo "I am $(whoami)"; mvn -X -o validate | grep 'local repository' || true`),
			v1alpha1.BuildFilesAnnotation, "configmap/maven:.m2"))
		Expect(pkg.Status.BuildLog).To(And(ContainSubstring("I am buildermgr"), ContainSubstring("/tmp/from-the-settings")))
		Expect(deployedFiles(ctx, pkg)).To(HaveLen(1))
	})
})
