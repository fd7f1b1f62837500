package publish_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/internal/build/deliver"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/image/layers"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
	"github.com/buildermgr/builder-manager/internal/knative/inspect"
	"github.com/buildermgr/builder-manager/internal/knative/publish"
	"github.com/buildermgr/builder-manager/internal/knative/strategy"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/test/functest"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/registrytest"
)

func TestPublish(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "A function's image")
}

func newServers(registry *registrytest.Registry) *inspect.Servers {
	settings := registry.NewConfig()
	return &inspect.Servers{Config: settings, Logins: login.Reader{Live: fake.NewFakeClient(), Config: settings}}
}

// createOutput returns the bundle of a build by the host builder.
func createOutput() *deliver.Archive {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "bundle")
	bundle := gittest.Must(layers.Create(path))
	for _, name := range []string{strategy.SourceLayer, strategy.SharedLayer} {
		Expect(bundle.Add(name, func(layer layers.Tar) error { return layer.AddDirectory("/"+name, 0o755) })).To(Succeed())
	}
	Expect(bundle.Close()).To(Succeed())
	file := gittest.Must(os.Open(path))
	DeferCleanup(file.Close)
	return &deliver.Archive{File: file, Size: gittest.Must(file.Stat()).Size()}
}

var _ = It("pushes every platform, with provenance that names the commit, the builder and the base", func(ctx context.Context) {
	registry := registrytest.Start()
	repository := registry.NewRepository("hello")
	deployed := gittest.Must(ociimage.Combine(functest.HostImage("amd64", nil, nil, functest.Layer("/func", nil)),
		functest.HostImage("arm64", nil, nil, functest.Layer("/func", nil))))
	from := repository + "@" + registry.Push(ctx, repository+":latest", deployed)
	build := publish.Build{
		Servers:    newServers(registry),
		Recipe:     knative.Recipe{Goal: knative.Goal{From: from, Builder: funcyaml.Host, Runtime: "go", Commit: "7b813ce5"}},
		Repository: knative.Repository{URL: "https://user:password@git.example/hello.git"}, Secrets: knative.Logins{Namespace: "team"},
	}
	output := createOutput()
	output.Provenance = oci.Provenance{Package: "team/hello", BuilderImage: "golang@sha256:b1"}

	receipt := gittest.Must(build.Deliver(ctx, output, func(failure cause.Cause) { Fail(failure.Message) }))
	Expect(registry.ReadProvenance(ctx, receipt.Image)).To(ConsistOf(oci.Provenance{
		Function: "team/hello", Commit: "https://git.example/hello.git@7b813ce5", BuilderImage: "golang@sha256:b1", BaseImage: from,
	}))
	image := gittest.Must(oci.Open(ctx, receipt.Image, registry.Access()))
	defer image.Close()
	Expect(image.ListPlatforms()).To(HaveExactElements("linux/amd64", "linux/arm64"))
})

var _ = It("reports a deployed image that the registry has deleted, and not an outage", func(ctx context.Context) {
	registry := registrytest.Start()
	repository := registry.NewRepository("hello")
	image := repository + "@" + registry.Push(ctx, repository+":latest", functest.Image("amd64", nil))
	inspector := &inspect.Inspector{Servers: newServers(registry), Progressed: func(types.NamespacedName) {}}
	// A new tip of the branch starts a check at once.
	checkAt := func(tip string) (found *knative.Image) {
		GinkgoHelper()
		Eventually(func() *knative.Image {
			query := inspect.Context{Logins: knative.Logins{Namespace: "team"}, Runtime: "go", Tip: tip}
			var requeueAfter time.Duration
			found, requeueAfter = inspector.Image(ctx, types.NamespacedName{Name: "hello"}, query, image)
			if found != nil {
				Expect(requeueAfter).To(BeNumerically(">", 0))
			}
			return found
		}, time.Minute).ShouldNot(BeNil())
		return found
	}
	Expect(checkAt("1").Failure).To(BeZero())
	registry.Intercept("manifests", registrytest.RespondWith(http.StatusBadGateway, ""))
	Expect(checkAt("2").Failure).To(BeZero())
	registry.StopIntercepting()
	registry.Delete(ctx, image)
	Expect(checkAt("3").Failure.Message).To(And(ContainSubstring("does not have the deployed image"), ContainSubstring("func deploy")))
})
