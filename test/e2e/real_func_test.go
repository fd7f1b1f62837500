//go:build e2e && knative

package e2e_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/inspect"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

func setting(name string) string {
	GinkgoHelper()
	Expect(os.Getenv(name)).NotTo(BeEmpty(), "%s is not set: run this with `make test-knative`", name)
	return os.Getenv(name)
}

// realWorld has Knative Serving, and the func CLI in FUNC_CLI.
type realWorld struct {
	functionWorld
	registry string
}

func (w *realWorld) start(ctx context.Context) {
	// The first update compiles the middleware for each of func's three platforms.
	SetDefaultEventuallyTimeout(10 * time.Minute)
	w.registry = seenFromPods(kit.Registry())
	host, _, _ := strings.Cut(w.registry, "/")
	cluster.Reconfigure(ctx, map[string]string{"PACKAGE_REGISTRY_INSECURE_HOSTS": host})
	variables := map[string]string{}
	for variable := range strings.FieldsSeq(os.Getenv("BUILD_ENV")) {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	w.functionWorld.start(ctx, variables)
}

// project is a function's working copy.
type project struct {
	giteaRepo
	world *realWorld
	name  string
	// template is func's: http or cloudevents.
	template string
}

// answersDuring sends a body only where one is needed.
// Knative's proxy now and then cuts off the answer to a POST, with no rollout under way.
func (p project) answersDuring(ctx context.Context, work func()) map[string]int {
	GinkgoHelper()
	if p.template == "cloudevents" {
		return p.world.answersDuring(ctx, p.name, work)
	}
	return p.world.outputsDuring(ctx, p.world.getCommand(p.name), work)
}

func (p project) run(ctx context.Context, args ...string) string {
	GinkgoHelper()
	command := exec.CommandContext(ctx, setting("FUNC_CLI"), args...)
	var errors bytes.Buffer
	command.Dir, command.Stderr = p.Dir, &errors
	output, err := command.Output()
	Expect(err).NotTo(HaveOccurred(), "func %s:\n%s%s", strings.Join(args, " "), output, &errors)
	return string(output)
}

// create puts the files in place of those of func's template, but for func.yaml.
func (w *realWorld) create(ctx context.Context, name, runtime, template string, files gittest.Files) project {
	GinkgoHelper()
	p := project{w.newRepo(ctx, name, true), w, name, template}
	made := filepath.Join(GinkgoT().TempDir(), name)
	p.run(ctx, "create", "--language", runtime, "--template", template, made)
	files["func.yaml"], files[".gitignore"] = string(gittest.Must(os.ReadFile(filepath.Join(made, "func.yaml")))), "/.func\n"
	p.push(files)
	return p
}

func (p project) deploy(ctx context.Context, args ...string) {
	GinkgoHelper()
	p.run(ctx, append([]string{"deploy", "--namespace", p.world.namespace, "--registry", p.world.registry, "--builder", "host"}, args...)...)
}

type description struct {
	Image      string
	Middleware struct{ Version string }
}

func (p project) describe(ctx context.Context) (described description) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(p.run(ctx, "describe", p.name, "--namespace", p.world.namespace, "--output", "json")), &described)).
		To(Succeed())
	return described
}

// disguise deploys the same image again as another builder's, since func needs a container engine for pack and s2i.
func (p project) disguise(ctx context.Context, labels map[string]string, commit string) {
	GinkgoHelper()
	deployed := gittest.Must(name.ParseReference(p.world.registry + "/" + p.name))
	image := gittest.Must(remote.Image(deployed, remote.WithContext(ctx)))
	config := gittest.Must(image.ConfigFile()).DeepCopy()
	config.History, config.Config.Labels[middleware.RevisionLabel] = nil, commit[:7]
	maps.Copy(config.Config.Labels, labels)
	pinned := gittest.Must(ociimage.Push(ctx, deployed.Context().Tag("disguised"), gittest.Must(mutate.ConfigFile(image, config))))
	p.run(ctx, "deploy", "--namespace", p.world.namespace, "--builder", "host", "--build=false", "--push=false", "--image", pinned.String())
}

func pythonFunction(code string) gittest.Files {
	return gittest.Files{
		"pyproject.toml": "[project]\nname = 'function'\nversion = '0.1.0'\n[build-system]\nrequires = ['hatchling']\nbuild-backend = " +
			"'hatchling.build'\n",
		"function/__init__.py": `from importlib.metadata import version

async def read(receive):
    while (await receive()).get("more_body"): pass

async def answer(send):
    await send({"type": "http.response.start", "status": 200, "headers": []})
    await send({"type": "http.response.body", "body": f"hello {version('func-python')}\n".encode()})
` + code,
	}
}

const (
	// Each reads its request, or Python's server would close a connection that Knative's proxy means to use again.
	staticPython    = "async def handle(scope, receive, send): await read(receive); await answer(send)\n"
	instancedPython = "class F:\n    async def handle(self, scope, receive, send): await read(receive); await answer(send)\ndef new(): " +
		"return F()\n"
	eventsPython = "class F:\n    async def handle(self, scope, receive, send): await answer(send.http)\ndef new(): return F()\n"
)

var _ = Describe("With the real func and Knative Serving,", Label("real-func"), Ordered, ContinueOnFailure, func() {
	var w realWorld
	BeforeAll(func(ctx context.Context) { w.start(ctx) })
	AfterEach(func(ctx context.Context) {
		for _, kind := range []client.Object{&functionsv1.Function{}, &servingv1.Service{}} {
			Expect(cluster.DeleteAllOf(ctx, kind, client.InNamespace(w.namespace))).To(Succeed())
		}
	})
	goProject := func(ctx context.Context, name string) project {
		return w.create(ctx, name, "go", "http", goFunction(name, "hello", "host"))
	}
	// outdated checks the suite's own premise.
	outdated := func(ctx context.Context, p project, runtime string) (old, latest string) {
		GinkgoHelper()
		old, latest = p.describe(ctx).Middleware.Version, middleware.Of(runtime).Latest
		Expect(middleware.IsOlder(old, latest)).To(BeTrue(), "FUNC_CLI must be one that deploys a %s middleware older than %s", runtime, latest)
		Eventually(w.answer(ctx, p.name)).Should(Equal("hello " + old))
		return old, latest
	}
	update := func(ctx context.Context, p project, latest string) (fn *functionsv1.Function, answers map[string]int) {
		GinkgoHelper()
		answers = p.answersDuring(ctx, func() {
			fn = w.manage(ctx, p.name, p.giteaRepo)
			awaitUpdate(ctx, fn, beUpdatedTo(latest))
			Eventually(w.answer(ctx, p.name)).Should(Equal("hello " + latest))
		})
		Expect(p.describe(ctx).Middleware.Version).To(Equal(latest))
		return fn, answers
	}

	DescribeTable("a function is updated, and can be deployed again", func(ctx context.Context, runtime, deployer, template, code string) {
		var p project
		args := []string{"--deployer", deployer, "--build"}
		if runtime == "go" {
			p = goProject(ctx, "go-"+deployer)
		} else {
			p, args = w.create(ctx, "python-"+deployer, runtime, template, pythonFunction(code)),
				append(args, "--base-image", setting("PYTHON_BASE_IMAGE"))
		}
		p.deploy(ctx, args...)
		old, latest := outdated(ctx, p, runtime)
		fn, answers := update(ctx, p, latest)
		Expect(fn.Status.Deployment.Deployer).To(Equal(deployer))
		if deployer == knative.ServingDeployer {
			Expect(answers).NotTo(HaveKey("failed"))
		}

		cluster.Annotate(ctx, fn, v1alpha1.AutoUpdateAnnotation, "false")
		w.awaitOnePodOf(ctx, p.name, deployer)
		Expect(p.answersDuring(ctx, func() {
			p.deploy(ctx, args...)
			Eventually(w.answer(ctx, p.name)).Should(Equal("hello " + old))
			w.awaitOnePodOf(ctx, p.name, deployer)
		})).NotTo(HaveKey("failed"), "an image of ours drops no request when it is replaced")
		awaitUpdate(ctx, fn, HaveField("Status.Middleware.Current", old))
		p.run(ctx, "delete", p.name, "--namespace", w.namespace, "--all=false")
	},
		Entry("Go, knative", "go", "knative", "", ""), Entry("Go, raw", "go", "raw", "", ""), Entry("Go, keda", "go", "keda", "", ""),
		Entry("Python, knative, instanced", "python", "knative", "http", instancedPython),
		Entry("Python, raw, static", "python", "raw", "http", staticPython),
		Entry("Python, keda, CloudEvents", "python", "keda", "cloudevents", eventsPython),
	)

	It("a named template is updated, but not while traffic is pinned to it", func(ctx context.Context) {
		p := goProject(ctx, "named")
		p.deploy(ctx)
		patch := func(json string) {
			runKubectl(ctx, "patch", "-n", w.namespace, "ksvc", p.name, "--type", "merge", "-p", json)
		}
		patch(`{"spec": {"template": {"metadata": {"name": "named-one"}}, "traffic": [{"revisionName": "named-one", "percent": 100}]}}`)
		_, latest := outdated(ctx, p, "go")
		fn := w.manage(ctx, p.name, p.giteaRepo)
		awaitUpdate(ctx, fn, kit.HaveCondition(functionsv1.UpdateCondition, metav1.ConditionFalse, v1alpha1.UpdateHeldReason, "named-one"))
		patch(`{"spec": {"traffic": [{"latestRevision": true, "percent": 100}]}}`)
		awaitUpdate(ctx, fn, beUpdatedTo(latest))
		Eventually(w.answer(ctx, p.name)).Should(Equal("hello " + latest))
	})

	It("a revision that crashes is rolled back, with no failed request", func(ctx context.Context) {
		p := goProject(ctx, "crashing")
		p.deploy(ctx, "--env", "CRASH_ON="+middleware.Of("go").Latest)
		old, _ := outdated(ctx, p, "go")
		Expect(p.answersDuring(ctx, func() {
			awaitUpdate(ctx, w.manage(ctx, p.name, p.giteaRepo),
				kit.HaveCondition(functionsv1.UpdateCondition, metav1.ConditionFalse, functionsv1.RolledBackReason),
				HaveField("Status.Service.Ready", "true"))
		})).To(And(HaveLen(1), HaveKey("hello "+old)))
		Expect(p.describe(ctx).Middleware.Version).To(Equal(old))
	})

	It("a Go function is built by the buildpacks of GO_PACK_IMAGE", func(ctx context.Context) {
		p := goProject(ctx, "packed")
		p.deploy(ctx)
		settings := string(gittest.Must(os.ReadFile(filepath.Join(p.Dir, "func.yaml"))))
		settings = strings.Replace(settings, "\nbuild:\n", fmt.Sprintf("\nbuild:\n  builderImages:\n    pack: %s\n", setting("GO_PACK_IMAGE")), 1)
		p.disguise(ctx, map[string]string{"io.buildpacks.lifecycle.metadata": "{}"}, p.push(gittest.Files{"func.yaml": settings}))
		_, latest := outdated(ctx, p, "go")
		fn, answers := update(ctx, p, latest)
		Expect(answers).NotTo(HaveKey("failed"))
		GinkgoWriter.Println(meta.FindStatusCondition(fn.Status.Conditions, functionsv1.LogCondition).Message)
	})

	It("a Python function is built by the assemble script of PYTHON_S2I_IMAGE", func(ctx context.Context) {
		p := w.create(ctx, "assembled", "python", "http", pythonFunction(instancedPython))
		commit := p.Git("rev-parse", "HEAD")
		p.deploy(ctx, "--base-image", setting("PYTHON_BASE_IMAGE"))
		p.disguise(ctx, map[string]string{inspect.S2IBuilderLabel: setting("PYTHON_S2I_IMAGE")}, commit)
		_, latest := outdated(ctx, p, "python")
		fn, answers := update(ctx, p, latest)
		Expect(answers).NotTo(HaveKey("failed"))
		GinkgoWriter.Println(meta.FindStatusCondition(fn.Status.Conditions, functionsv1.LogCondition).Message)
	})

	It("the plugin deploys a folder as a Knative Service, and then its changed code, with no failed request", func(ctx context.Context) {
		env := kit.Environment(w.namespace, "shell", busybox)
		env.Spec.Runtime.Image, env.Spec.Builder.Command = seenFromPods(busybox), ""
		cluster.MustCreate(ctx, env)
		developer := newDeveloper(ctx, w.namespace)
		deploy := func(text string, flags ...string) {
			GinkgoHelper()
			developer.write("page", kit.Files{"Procfile": "web: echo " + text +
				" >/tmp/index.html; trap exit TERM; httpd -f -p $PORT -h /tmp & wait"})
			Expect(developer.output(ctx, 0, append([]string{"deploy", "page"}, flags...)...)).
				To(ContainSubstring("ksvc/page runs at http://page." + w.namespace + "."))
			Eventually(w.get(ctx, "page")).Should(Equal(text))
		}
		deploy("first", "--env", env.Name, "--repository", w.repository("page"), "--knative")
		Expect(w.outputsDuring(ctx, w.getCommand("page"), func() { deploy("second") })).
			To(And(HaveLen(2), HaveKey("first"), HaveKey("second")))
	})
})

// awaitOnePodOf does not wait for Knative, which keeps an old revision's pod for a minute or more, and routes nothing to it.
func (w *realWorld) awaitOnePodOf(ctx context.Context, name, deployer string) {
	if deployer != knative.ServingDeployer {
		w.awaitOnePod(ctx, name)
	}
}

var _ = It("times the update of 20 Go functions beside func deploy", Label("real-func-bench"), func(ctx context.Context) {
	const count, target = 20, 0.25
	var w realWorld
	var projects []project
	w.start(ctx)
	// A plain Go image, with nothing of the middleware compiled.
	w.configure(ctx, func(spec *v1alpha1.FunctionsSpec) { spec.GoImage = pushFixture(ctx, "go") })
	deployEach := func(args ...string) time.Duration {
		started := time.Now()
		for _, p := range projects {
			p.deploy(ctx, append(args, "--build", "--deployer", setting("BENCH_DEPLOYER"))...)
		}
		return time.Since(started)
	}
	for i := range count {
		name := fmt.Sprint("bench-", i)
		projects = append(projects, w.create(ctx, name, "go", "http", goFunction(name, name, "host")))
	}
	deployEach()
	// The same work as ours: a program that has to be linked again, a push, and a new pod.
	for _, p := range projects {
		p.push(gittest.Files{"changed.go": "package function\n\nfunc init() { println() }\n"})
	}
	theirs := deployEach()

	started := time.Now()
	var functions []*functionsv1.Function
	for _, p := range projects {
		functions = append(functions, w.manage(ctx, p.name, p.giteaRepo))
	}
	for _, fn := range functions {
		awaitUpdate(ctx, fn, beUpdatedTo(fixtures.NewMiddleware))
	}
	ours := time.Since(started)
	for _, p := range projects {
		Eventually(w.answer(ctx, p.name)).Should(Equal(p.name + " " + fixtures.NewMiddleware))
	}
	fmt.Printf("\n| Work | func | builder-manager | Ratio | Target |\n|---|---|---|---|---|\n| %d Go functions | %.0f s | %.0f s | %.2f "+
		"| ≤ %g |\n",
		count, theirs.Seconds(), ours.Seconds(), ours.Seconds()/theirs.Seconds(), target)
	Expect(ours.Seconds()/theirs.Seconds()).To(BeNumerically("<=", target), "the target was missed")
})
