package integration_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

// apiProxy is a loopback proxy between the plugin and the API server. It also does the work of the service proxy,
// which the embedded cluster lacks, so the plugin can transfer archives.
type apiProxy struct {
	editor
	hook atomic.Pointer[requestHook]
}

// requestHook runs once, before the first matching request is forwarded.
type requestHook struct {
	method, resource string
	run              func()
}

func (t *tenant) newAPIProxy(ctx context.Context) *apiProxy {
	GinkgoHelper()
	p := &apiProxy{editor: t.newEditor(ctx)}
	config := rest.CopyConfig(machine.Config)
	config.Impersonate.UserName = "editor"
	apiServer := httputil.NewSingleHostReverseProxy(must(url.Parse(config.Host)))
	apiServer.Transport = must(rest.TransportFor(config))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		hook := p.hook.Load()
		if hook != nil && hook.method == request.Method && strings.Contains(request.URL.Path, hook.resource) && p.hook.CompareAndSwap(hook, nil) {
			hook.run()
		}
		_, route, isTransfer := strings.Cut(request.URL.Path, "/proxy")
		if !isTransfer {
			apiServer.ServeHTTP(w, request)
			return
		}
		request.URL.Path = route
		httputil.NewSingleHostReverseProxy(must(url.Parse(manager.TransferURL))).ServeHTTP(w, request)
	}))
	DeferCleanup(server.Close)
	Expect(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"proxy": {Server: server.URL}},
		Contexts: map[string]*clientcmdapi.Context{"proxy": {Cluster: "proxy", Namespace: t.namespace}}, CurrentContext: "proxy",
	}, p.kubeconfig)).To(Succeed())
	return p
}

func (p *apiProxy) runBefore(method, resource string, run func()) {
	p.hook.Store(&requestHook{method: method, resource: resource, run: func() {
		defer GinkgoRecover()
		run()
	}})
}

func readDeployedManifest(ctx context.Context, pkg *fissionv1.Package) *artifact.Manifest {
	GinkgoHelper()
	content := bytes.NewReader(store.Deployed(ctx, pkg))
	return must(artifact.ReadManifest(content, content.Size()))
}

func readDeployedVersion(ctx context.Context, pkg *fissionv1.Package) string {
	GinkgoHelper()
	Expect(cluster.Refresh(ctx, pkg)).To(Succeed())
	return kit.Unzip(store.Deployed(ctx, pkg))["version"]
}

var _ = Describe("A promotion", Label("promotion", "plugin"), func() {
	var (
		staging, production *tenant
		user                *apiProxy
		pkg, promoted       *fissionv1.Package
	)
	promote := func(ctx context.Context, exitCode int, flags ...string) string {
		GinkgoHelper()
		return user.says(ctx, exitCode, append([]string{"promote", "hello", "--to", production.namespace}, flags...)...)
	}
	runInProduction := func(ctx context.Context, exitCode int, command string, flags ...string) string {
		GinkgoHelper()
		return user.says(ctx, exitCode, append([]string{command, "hello", "-n", production.namespace}, flags...)...)
	}
	buildVersion := func(ctx context.Context, version string) {
		GinkgoHelper()
		setSource(ctx, pkg, staging.source(version))
		awaitVersion(ctx, pkg, version)
	}
	createPackage := func(ctx context.Context) {
		GinkgoHelper()
		pkg = kit.Annotated(kit.Package(staging.env, "hello", staging.source("v1")), v1alpha1.CommitAnnotation, "https://example.com/app@1111111")
		cluster.MustCreate(ctx, pkg)
		awaitVersion(ctx, pkg, "v1")
	}
	BeforeEach(func(ctx context.Context) {
		useManager(ctx, variables{"BUILDERMGR_ALLOWED_HOSTS": "127.0.0.1"})
		staging, production = newTenant(ctx).withBuilder(ctx), newTenant(ctx)
		production.newEditor(ctx)
		user = staging.newAPIProxy(ctx)
		pkg = &fissionv1.Package{ObjectMeta: named(staging.namespace, "hello")}
		promoted = &fissionv1.Package{ObjectMeta: named(production.namespace, "hello")}
	})

	It("is rolled back from the target's own archives, with its provenance, after the origin has pruned it", func(ctx context.Context) {
		createPackage(ctx)
		firstArchive, expected := pkg.Spec.Deployment, plan.FindProvenance(pkg, pkg.Spec.Deployment)
		Expect([]any{expected.Commit, expected.BuilderImage, expected.SourceDigest, expected.Manifest}).To(HaveEach(Not(BeZero())))
		Expect(promote(ctx, 0, "--wait")).To(ContainSubstring("has no PackageImage"))
		cluster.Annotate(ctx, pkg, v1alpha1.CommitAnnotation, "https://example.com/app@2222222")
		buildVersion(ctx, "v2")
		promote(ctx, 0)
		deleteArchive(ctx, firstArchive)
		Expect(readDeployedVersion(ctx, promoted)).To(Equal("v2"))

		Expect(runInProduction(ctx, 0, "rollback", "--wait")).To(ContainSubstring("archive of promotion 1, of commit 1111111"))
		Expect(readDeployedVersion(ctx, promoted)).To(Equal("v1"))
		expected.PromotedFrom = fmt.Sprintf("%s/hello, build 1, commit 1111111, sha256:%s", staging.namespace, firstArchive.Checksum.Sum)
		Expect(plan.FindProvenance(promoted, promoted.Spec.Deployment)).To(Equal(expected))
		Expect(readDeployedManifest(ctx, promoted)).To(Equal(expected.Manifest))
		Expect(runInProduction(ctx, 0, "why")).To(And(ContainSubstring(expected.PromotedFrom), ContainSubstring(expected.BuilderImage)))
		Expect(runInProduction(ctx, 0, "history")).To(MatchRegexp(`\n1 +1111111 +serving .*\n2 +2222222 +kept `))
		Expect(runInProduction(ctx, 1, "rollback")).To(ContainSubstring("can name: 2"))

		promote(ctx, 0)
		Expect(readDeployedVersion(ctx, promoted)).To(Equal("v2"))
		Expect(promoted.Status.Conditions).NotTo(ContainElement(HaveField("Type", v1alpha1.RolledBackCondition)))
	})

	It("copies the archive of --commit, whatever was pushed later", func(ctx context.Context) {
		server := gittest.ServeHTTP((*httptest.Server).Start)
		repo := server.Repo("team/app")
		commit := func(version string, script ...string) string {
			files := staging.source(version, script...)
			return repo.Commit(gittest.Files{"app/version": version, "app/build.sh": files["build.sh"]})
		}
		first := commit("v1")
		cluster.MustCreate(ctx, &v1alpha1.GitSource{ObjectMeta: named(staging.namespace, "hello"), Spec: v1alpha1.GitSourceSpec{
			Environment: staging.env.Name, Interval: "24h", Repository: v1alpha1.GitRepository{URL: server.URL + "/team/app", Path: "app"},
		}})
		user.run(ctx, 0, "wait", "hello", "--commit", first)
		sameFiles := repo.Commit(gittest.Files{"README.md": "outside the path"})

		promote(ctx, 0, "--commit", commit("v2"))
		Expect(readDeployedVersion(ctx, promoted)).To(Equal("v2"))
		for _, requested := range []string{first[:7], sameFiles} {
			Expect(promote(ctx, 0, "--commit", requested)).To(ContainSubstring("build 1, commit " + first))
		}
		skipped, broken := commit("v3"), commit("v4", "exit 1")
		Expect(promote(ctx, 5, "--commit", skipped)).To(ContainSubstring("was not built from that commit"))
		Expect(promote(ctx, 1, "--commit", broken)).To(ContainSubstring("CommandFailed"))
		Expect(promote(ctx, 1, "--commit", strings.Repeat("0", 40))).To(ContainSubstring(v1alpha1.CommitNotFoundReason))
		Expect(promote(ctx, 2, "--commit", "")).To(ContainSubstring("7 to 40 digits"))
		Expect(promote(ctx, 2, "--commit", first, "--build", "1")).To(ContainSubstring("either --commit or --build"))
		Expect(readDeployedVersion(ctx, promoted)).To(Equal("v1"))
	})

	It("gives a consistent archive between the two writes that publish a build", func(ctx context.Context) {
		createPackage(ctx)
		setSource(ctx, pkg, staging.gated("v2"))
		await(ctx, pkg, kit.BeBuilding())
		running := cluster.BackUp(ctx, pkg)
		staging.open()
		awaitVersion(ctx, pkg, "v2")
		// With no manager, the Package can be put back into the state after the first write. The plugin reads it before one starts.
		stopManager(ctx)
		cluster.RestoreStatus(ctx, running, staging.namespace)
		user.runBefore(http.MethodPost, "/archivetransfers", func() {
			useManager(ctx, variables{"BUILDERMGR_ALLOWED_HOSTS": "127.0.0.1"})
			await(ctx, pkg, kit.BeBuilt())
		})

		Expect(promote(ctx, 0)).To(ContainSubstring("build 1,"))
		Expect(readDeployedVersion(ctx, promoted)).To(Equal("v1"))
	})

	It("starts again if a supplied archive is replaced before its download", func(ctx context.Context) {
		createPackage(ctx)
		firstArchive := pkg.Spec.Deployment
		buildVersion(ctx, "v2")
		supplied := kit.Package(staging.env, "supplied", nil)
		supplied.Spec.Source, supplied.Spec.Deployment = fissionv1.Archive{}, firstArchive
		cluster.MustCreate(ctx, supplied)
		user.runBefore(http.MethodPost, "/archivetransfers", func() { setDeployment(ctx, supplied, pkg.Spec.Deployment) })

		user.run(ctx, 0, "promote", "supplied", "--to", production.namespace, "--name", "hello")
		Expect(readDeployedVersion(ctx, promoted)).To(Equal("v2"))
	})
})
