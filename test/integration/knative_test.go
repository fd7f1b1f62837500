package integration_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	kedav1 "github.com/buildermgr/builder-manager/api/keda/v1alpha1"
	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/internal/knative/update"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/functest"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

// No build succeeds here: the agent is not at its place in a pod.
var _ = Describe("A Knative function", Label("functions"), Ordered, ContinueOnFailure, func() {
	const old, latest = "v0.21.3", "v0.22.0"
	var (
		server            *gittest.Server
		images, namespace string
		repo              gittest.Repo
		fn                *functionsv1.Function
	)
	has := kit.HaveCondition
	push := func(ctx context.Context, image v1.Image) string {
		return gittest.Must(ociimage.Push(ctx, gittest.Must(ociimage.ParseTag(images+"/hello:latest", true)), image)).String()
	}
	hostImage := func(ctx context.Context, version string) string {
		return push(ctx, functest.HostImage("amd64", functest.Labels(version, "abcdef0-dirty"), gittest.Files{"a": "b"},
			functest.Layer("/func", nil)))
	}
	packImage := func(ctx context.Context, version, commit string) string {
		labels := functest.Labels(version, commit[:7])
		labels["io.buildpacks.lifecycle.metadata"] = "{}"
		return push(ctx, functest.Image("amd64", labels))
	}
	deploy := func(ctx context.Context, name, deployer, image string) *appsv1.Deployment {
		deployment, service := functest.Workload(namespace, name, deployer, image)
		cluster.MustCreate(ctx, deployment, service)
		return deployment
	}
	checkNow := func(ctx context.Context) { cluster.Annotate(ctx, fn, v1alpha1.CheckNowAnnotation, time.Now().String()) }

	BeforeAll(func(ctx context.Context) {
		server = gittest.ServeHTTP((*httptest.Server).Start)
		registry := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
		DeferCleanup(registry.Close)
		images = registry.Listener.Addr().String()
		useManager(ctx, variables{"BUILDERMGR_ALLOWED_HOSTS": "127.0.0.1", "PACKAGE_REGISTRY_INSECURE_HOSTS": images})
		Expect(machine.CreateManifest(ctx, "functions", "functions.dev_functions.yaml")).To(Succeed())
		lookAgain(ctx)
		await(ctx, kit.BuilderManager(), has(v1alpha1.FunctionsActiveCondition, "True", v1alpha1.ActiveReason))
	})
	BeforeEach(func(ctx context.Context) {
		namespace = cluster.NewNamespace(ctx, nil)
		repo, fn = server.Repo(namespace), functest.Function(namespace, "hello", server.URL+"/"+namespace)
		repo.Commit(gittest.Files{"func.yaml": functest.FuncYAML("hello", "go", "host")})
		DeferCleanup(func(ctx context.Context) {
			Expect(cluster.DeleteAllOf(ctx, &functionsv1.Function{}, client.InNamespace(namespace))).To(Succeed())
		})
	})

	It("says that it is not deployed, then shows all that is, and writes nothing at rest", func(ctx context.Context) {
		kit.Annotated(kit.Annotated(fn, functionsv1.LastDeployedAnnotation, "2026-01-02T03:04:05Z"), "functions.knative.dev/other", "x")
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, has("Ready", "False", "NotDeployed", "func deploy"), has("ServiceReady", "Unknown", "unknown"),
			HaveField("Annotations", BeEmpty()))
		Expect([]string{argoHealth(ctx, fn), fluxHealth(ctx, fn)}).To(HaveEach("Degraded"))

		image := hostImage(ctx, latest)
		deployment := deploy(ctx, "hello", "raw", image)
		await(ctx, fn, has("Ready", "False", "ServiceReadyUnknown"))
		Expect([]string{argoHealth(ctx, fn), fluxHealth(ctx, fn)}).To(HaveEach("Progressing"))
		deployment.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentAvailable, Status: "True"}}
		Expect(cluster.Status().Update(ctx, deployment)).To(Succeed())
		await(ctx, fn, has("Ready", "True", "ReconcileSucceeded"))
		Expect([]string{argoHealth(ctx, fn), fluxHealth(ctx, fn)}).To(HaveEach("Healthy"))
		deployed, status := metav1.NewTime(time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)), fn.Status
		status.Conditions = nil
		Expect(status).To(BeComparableTo(functionsv1.FunctionStatus{
			Name: "hello",
			Git: functionsv1.GitStatus{
				ResolvedBranch: "trunk", ResolvedRevision: "trunk", ObservedCommit: repo.Git("rev-parse", "HEAD"), LastChecked: status.Git.LastChecked,
			},
			Deployment: functionsv1.DeploymentStatus{Image: image, ImageBuilt: &deployed, Revision: "abcdef0-dirty", Deployer: "raw", Runtime: "go"},
			Middleware: functionsv1.MiddlewareStatus{Current: latest, AutoUpdate: functionsv1.AutoUpdateStatus{Enabled: true, Source: "operator"}},
			Service:    functionsv1.ServiceStatus{URL: "http://hello." + namespace + ".svc", Ready: "true"},
			History:    []functionsv1.HistoryEntry{{Time: deployed, Message: "Deployed with the func CLI."}},
		}))
		Expect(untyped(ctx, fn).Object).To(HaveKeyWithValue("status", HaveKeyWithValue("middleware", HaveKeyWithValue("pendingRebuild", false))))
		checkNow(ctx)
		Consistently(cluster.Current(ctx, fn), 2*time.Second).Should(HaveField("ResourceVersion", fn.ResourceVersion))
	})

	It("does not reach a workload that func has not labelled", func(ctx context.Context) {
		deployment, service := functest.Workload(namespace, "hello", "raw", hostImage(ctx, old))
		deployment.Labels = nil
		cluster.MustCreate(ctx, deployment, service, fn)
		await(ctx, fn, has("Deployed", "False", "NotDeployed"))
	})

	It("keeps the fields that it does not know, and takes the later names", func(ctx context.Context) {
		commit := repo.Commit(gittest.Files{"deep/func.yaml": functest.FuncYAML("other", "rust", "pack")})
		repo.Git("tag", "v1")
		raw := &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "functions.dev/v1alpha1", "kind": "Function", "metadata": map[string]any{"namespace": namespace, "name": "hello"},
			"spec": map[string]any{"future": "kept",
				"repository": map[string]any{"url": fn.Spec.Repository.URL, "revision": "refs/tags/v1", "dir": "./deep/"}},
		}}
		cluster.MustCreate(ctx, raw)
		await(ctx, fn, HaveField("Status.Name", "other"), HaveField("Status.Git.ObservedCommit", commit))
		Expect(untyped(ctx, fn).Object).To(HaveKeyWithValue("spec", HaveKeyWithValue("future", "kept")))
	})

	It("finds its folder in a repository of several, though func wrote the root", func(ctx context.Context) {
		repo.Git("rm", "func.yaml")
		repo.Commit(gittest.Files{"a/func.yaml": functest.FuncYAML("other", "go", "host"),
			"b/c/func.yaml": functest.FuncYAML("hello", "rust", "pack")})
		deploy(ctx, "hello", "raw", hostImage(ctx, ""))
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, HaveField("Status.Deployment.Runtime", "rust"), has("MiddlewareUpToDate", "True", "UpToDate", "has no middleware"))
	})

	It("names each fault of its source, and gets over it", func(ctx context.Context) {
		server.SetFront(gittest.Require("Basic " + base64.StdEncoding.EncodeToString([]byte("git:the-token"))))
		DeferCleanup(server.SetFront, gittest.Front(func(http.ResponseWriter, *http.Request) bool { return false }))
		repo.Commit(gittest.Files{"func.yaml": "name: [hello"})
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, has("Ready", "False", "GitCloneFailed"), HaveField("Status.Name", "hello"))
		cluster.Edit(ctx, fn, func() { fn.Spec.Repository.AuthSecretRef = &functionsv1.SecretReference{Name: "git"} })
		await(ctx, fn, has("SourceReady", "False", "AuthSecretNotFound", `Secret "git"`))
		cluster.MustCreate(ctx, &corev1.Secret{ObjectMeta: named(namespace, "git"), StringData: map[string]string{"token": "the-token\n"}})
		checkNow(ctx)
		await(ctx, fn, has("SourceReady", "False", "GitCloneFailed", v1alpha1.InsecureGitAnnotation))
		cluster.Annotate(ctx, fn, v1alpha1.InsecureGitAnnotation, "true")
		await(ctx, fn, has("SourceReady", "False", "MetadataReadFailed", "func.yaml cannot be read", "line 1"))
		repo.Commit(gittest.Files{"func.yaml": functest.FuncYAML("hello", "go", "host")})
		checkNow(ctx)
		await(ctx, fn, has("SourceReady", "True", "CloneSucceeded"))
	})

	It("reports the version in the lock file of the deployed commit, and not the label's", func(ctx context.Context) {
		lock := func(version string) gittest.Files {
			return gittest.Files{"package-lock.json": `{"packages": {"node_modules/faas-js-runtime": {"version": "` + version + `"}}}`}
		}
		repo.Commit(gittest.Files{"func.yaml": functest.FuncYAML("hello", "node", "pack",
			fmt.Sprintf("builderImages: {pack: %q}", images+"/absent"))})
		deploy(ctx, "hello", "raw", packImage(ctx, "3.0.2", repo.Commit(lock("2.4.0"))))
		repo.Commit(gittest.Files{"index.js": "unreviewed"})
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, HaveField("Status.Middleware.Current", "2.4.0"), has("Update", "False", "UpdateHeld", "would change nothing"))
		repo.Commit(lock("3.0.2"))
		checkNow(ctx)
		await(ctx, fn, has("Update", "False", "UpdateHeld", "code that is not deployed"))
		repo.Git("rm", "index.js")
		repo.Commit(nil)
		checkNow(ctx)
		await(ctx, fn, has("Update", "False", "UpdateHeld", images+"/absent", "404"))
	})

	It("is held if the labelled commit is not on its branch", func(ctx context.Context) {
		deploy(ctx, "hello", "raw", packImage(ctx, old, "1234567"))
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, has("Ready", "False", "ServiceReadyUnknown"),
			has("MiddlewareUpToDate", "False", "MiddlewareOutdated", "last 500 commits starts with 1234567", v1alpha1.FollowAnnotation))
	})

	It("halts the namespace's updates when the first ones fail", func(ctx context.Context) {
		image, functions := hostImage(ctx, old), &functionsv1.FunctionList{}
		for i := range 8 {
			name := fmt.Sprint("f", i)
			repo.Commit(gittest.Files{name + "/func.yaml": functest.FuncYAML(name, "go", "host")})
			deploy(ctx, name, "raw", image)
		}
		for i := range 8 {
			cluster.MustCreate(ctx, functest.Function(namespace, fmt.Sprint("f", i), fn.Spec.Repository.URL))
		}
		var failed []functionsv1.Function
		Eventually(func(g Gomega) {
			g.Expect(cluster.List(ctx, functions, client.InNamespace(namespace))).To(Succeed())
			failed = slices.DeleteFunc(functions.Items, func(fn functionsv1.Function) bool {
				halted, _ := has("Update", "False", v1alpha1.UpdatesHaltedReason).Match(&fn)
				return halted
			})
			g.Expect(failed).To(HaveEach(Satisfy(func(fn functionsv1.Function) bool { return update.RecordOf(&fn).Update.Is(update.Failed) })))
		}).Should(Succeed())
		Expect(len(failed)).To(BeNumerically("~", 4, 1))
		Expect(scrape(ctx, namespace)).
			To(And(ContainSubstring(fmt.Sprintf(`buildermgr_knative_functions{state="UpdatesHalted"} %d`, 8-len(failed))),
				ContainSubstring(fmt.Sprintf(`buildermgr_knative_updates_total{result="Failed"} %d`, len(failed)))))
	})

	It("takes its default from func-operator's ConfigMap, with the BuilderManager behind it", func(ctx context.Context) {
		manager := kit.BuilderManager()
		cluster.Edit(ctx, manager, func() { manager.Spec.AutoUpdate = new(false) })
		DeferCleanup(func(ctx context.Context) { cluster.Edit(ctx, manager, func() { manager.Spec.AutoUpdate = nil }) })
		deploy(ctx, "hello", "raw", packImage(ctx, old, "1234567"))
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, has("MiddlewareUpToDate", "True", "SkipMiddlewareUpdate"))

		settings := &corev1.ConfigMap{ObjectMeta: named(embedded.Namespace, "func-operator-controller-config")}
		settings.Data = map[string]string{"autoUpdateMiddleware": "True\n"}
		cluster.MustCreate(ctx, settings)
		DeferCleanup(func(ctx context.Context) { cluster.DeleteAndWait(ctx, settings) })
		await(ctx, fn, HaveField("Status.Middleware.PendingRebuild", true))
		cluster.Edit(ctx, settings, func() { settings.Data["autoUpdateMiddleware"] = "maybe" })
		lookAgain(ctx)
		await(ctx, fn, HaveField("Status.Middleware.PendingRebuild", false))
		await(ctx, manager, has(v1alpha1.FunctionsActiveCondition, "False", v1alpha1.InvalidDefaultReason, "maybe"))
	})

	It("is left to func-operator while that runs", func(ctx context.Context) {
		operator, _ := functest.Workload(embedded.Namespace, "func-operator-controller-manager", "", "func-operator")
		cluster.MustCreate(ctx, operator)
		await(ctx, kit.BuilderManager(), has(v1alpha1.FunctionsActiveCondition, "False", v1alpha1.FuncOperatorRunningReason, "kubectl scale"))
		cluster.MustCreate(ctx, kit.Annotated(fn, functionsv1.LastDeployedAnnotation, "2026-01-02T03:04:05Z"))
		stays(ctx, fn, HaveField("Status", BeZero()), HaveField("Annotations", HaveLen(1)))
		cluster.DeleteAndWait(ctx, operator)
		await(ctx, fn, has("Ready", "False", "NotDeployed"))
	})

	It("follows the deployers keda and knative once their kinds exist, and reports the revision that has the traffic",
		func(ctx context.Context) {
			Expect(machine.CreateManifest(ctx, "..", "test/integration/testdata/deployer-crds.yaml")).To(Succeed())
			lookAgain(ctx)
			deploy(ctx, "hello", "keda", hostImage(ctx, latest))
			cluster.MustCreate(ctx, fn)
			await(ctx, fn, has("Ready", "False", "ServiceReadyUnknown"),
				HaveField("Status.Service.URL", ContainSubstring("hello-interceptor-bridge")))
			scaler := &kedav1.HTTPScaledObject{ObjectMeta: functest.Meta(namespace, "hello", "keda")}
			scaler.Status.Conditions = []kedav1.Condition{{Type: "Ready", Status: "True"}}
			Eventually(func() error { return cluster.Create(ctx, scaler) }).Should(Succeed())
			await(ctx, fn, has("Ready", "True", "ReconcileSucceeded"), HaveField("Status.Deployment.Deployer", "keda"))

			revision := &servingv1.Revision{ObjectMeta: functest.Meta(namespace, "hello-1", "knative")}
			revision.Labels["serving.knative.dev/service"], revision.Spec.Containers = "hello", []servingv1.Container{{Image: hostImage(ctx, old)}}
			service := &servingv1.Service{ObjectMeta: functest.Meta(namespace, "hello", "knative")}
			service.Spec.Template.Spec.Containers = []servingv1.Container{{Image: hostImage(ctx, latest)}}
			service.Spec.Traffic = []servingv1.TrafficTarget{{RevisionName: "hello-1", Percent: 90}, {Percent: 10}}
			cluster.MustCreate(ctx, revision, service)
			await(ctx, fn, HaveField("Status.Deployment.Deployer", "knative"), HaveField("Status.Middleware.Current", old),
				has("Update", "False", "UpdateHeld", "pins 90% of its traffic to revision hello-1"))
		})
})
