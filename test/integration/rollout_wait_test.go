package integration_test

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path"
	"runtime"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/test/functest"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

// The embedded cluster starts no pod for a user's Deployment, so its rollout stays pending unless it is scaled to zero.
var _ = Describe("A commit's rollout", Label("git", "plugin", "images"), Ordered, ContinueOnFailure, func() {
	var (
		registryHost string
		t            *tenant
		user         editor
		repo         gittest.Repo
		image        *v1alpha1.PackageImage
		// rolloutStates maps a commit to the last state of its rollout status.
		rolloutStates sync.Map
	)
	push := func(version string) string { return repo.Commit(gittest.Files{"Procfile": "web: serve " + version}) }
	getRolloutState := func(commit string) any {
		state, _ := rolloutStates.Load(commit)
		return state
	}
	recordStatus := func(w http.ResponseWriter, request *http.Request) bool {
		if !strings.Contains(request.URL.Path, "/statuses/") {
			return false
		}
		var status struct{ State, Context string }
		if json.NewDecoder(request.Body).Decode(&status) == nil && status.Context == "ci/rollout" {
			rolloutStates.Store(path.Base(request.URL.Path), status.State)
		}
		w.WriteHeader(http.StatusCreated)
		return true
	}
	createDeployment := func(ctx context.Context) *appsv1.Deployment {
		GinkgoHelper()
		await(ctx, image, kit.HaveReadyImage())
		labels := map[string]string{"app": "hello"}
		deployment := &appsv1.Deployment{ObjectMeta: named(t.namespace, "hello"), Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "hello", Image: image.Status.Image}}},
			},
		}}
		cluster.MustCreate(ctx, kit.Annotated(deployment, v1alpha1.ImageAnnotation, image.Name))
		await(ctx, image, HaveField("Status.Workloads", HaveLen(1)))
		return deployment
	}
	BeforeAll(func(ctx context.Context) {
		server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
		DeferCleanup(server.Close)
		registryHost = server.Listener.Addr().String()
		useManager(ctx, variables{"BUILDERMGR_ALLOWED_HOSTS": "127.0.0.1", "PACKAGE_REGISTRY_INSECURE_HOSTS": registryHost})
	})
	BeforeEach(func(ctx context.Context) {
		rolloutStates.Clear()
		t = newTenant(ctx)
		t.env.Spec.Runtime.Image, t.env.Spec.Builder.Command = registryHost+"/"+t.namespace+"/base:latest", ""
		base := must(ociimage.New(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}, v1.Config{},
			functest.Layer("/etc", map[string]string{"release": "1"})))
		must(ociimage.Push(ctx, must(ociimage.ParseTag(t.env.Spec.Runtime.Image, true)), base))
		server := gittest.ServeHTTP((*httptest.Server).Start)
		server.SetFront(recordStatus)
		user, repo = t.withBuilder(ctx).newEditor(ctx), server.Repo("team/hello")
		push("initial")
		secret := &corev1.Secret{ObjectMeta: named(t.namespace, "status"), StringData: map[string]string{"token": "token"}}
		source := &v1alpha1.GitSource{ObjectMeta: named(t.namespace, "hello"), Spec: v1alpha1.GitSourceSpec{
			Environment: t.env.Name, Interval: "24h",
			Repository:   v1alpha1.GitRepository{URL: server.URL + "/team/hello", InsecureAllowHTTPCredentials: true},
			CommitStatus: &v1alpha1.CommitStatus{SecretRef: v1alpha1.SecretReference{Name: secret.Name}, Provider: "gitea", Context: "ci"},
		}}
		cluster.MustCreate(ctx, kit.Annotated(secret, v1alpha1.GitHostsAnnotation, "127.0.0.1"), source)
		image = &v1alpha1.PackageImage{ObjectMeta: named(t.namespace, "hello")}
		image.Spec = v1alpha1.PackageImageSpec{Package: source.Name, Repository: registryHost + "/" + t.namespace + "/hello"}
	})

	It("is not claimed without a PackageImage or a workload, and fails with an image that cannot be made", func(ctx context.Context) {
		commit := push("v1")
		Expect(user.says(ctx, 0, "wait", "hello", "--for", "rollout", "--commit", commit)).To(ContainSubstring("has no PackageImage"))
		cluster.MustCreate(ctx, image)
		Expect(user.says(ctx, 0, "wait", "hello", "--for", "rollout")).To(ContainSubstring("nothing was rolled out. No workload has"))
		Expect(getRolloutState(commit)).To(BeNil())

		createDeployment(ctx)
		commit = repo.Commit(gittest.Files{"Procfile": "worker: serve"})
		stdout, _ := user.run(ctx, 1, "wait", "hello", "--for", "rollout", "--commit", commit, "-o", "json")
		var decoded struct{ Rollout result }
		Expect(json.Unmarshal([]byte(stdout), &decoded)).To(Succeed())
		Expect(decoded.Rollout).To(Equal(result{State: "Failed", Reason: v1alpha1.NoCommandReason}))
		Eventually(getRolloutState).WithArguments(commit).Should(Equal("failure"))
	})

	It("is superseded by a later commit, and does not take that commit's result", func(ctx context.Context) {
		cluster.MustCreate(ctx, image)
		deployment := createDeployment(ctx)
		first := push("v1")
		exitCode, _, stderr := user.start(ctx, "wait", "hello", "--for", "rollout", "--commit", first)
		Eventually(stderr).Should(gbytes.Say("PackageImage hello: "))
		Eventually(getRolloutState).WithArguments(first).Should(Equal("pending"))
		Expect(user.says(ctx, 3, "wait", "hello", "--for", "rollout", "--timeout", "3s")).To(ContainSubstring("has no result"))

		second := push("v2")
		user.run(ctx, 0, "wait", "hello", "--commit", second)
		Eventually(exitCode).Should(Receive(Equal(5)))
		Eventually(getRolloutState).WithArguments(first).Should(Equal("error"))

		cluster.Edit(ctx, deployment, func() { deployment.Spec.Replicas = new(int32(0)) })
		Expect(user.says(ctx, 0, "wait", "hello", "--for", "rollout", "--commit", second)).
			To(ContainSubstring("Deployment hello needs no pod now"))
		Eventually(getRolloutState).WithArguments(second).Should(Equal("success"))
		Expect(user.says(ctx, 5, "wait", "hello", "--for", "rollout", "--commit", first)).To(ContainSubstring("now has another archive"))
	})
})
