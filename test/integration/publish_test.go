package integration_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/registrytest"
)

var _ = Describe("Publishing", Label("images"), Ordered, ContinueOnFailure, func() {
	var (
		registry *registrytest.Registry
		settings variables
		base     string
	)
	createImage := func(ctx context.Context, namespace, name, packageName string) *v1alpha1.PackageImage {
		GinkgoHelper()
		image := &v1alpha1.PackageImage{ObjectMeta: named(namespace, name), Spec: v1alpha1.PackageImageSpec{
			Package: packageName, Repository: registry.Host + "/" + namespace + "/" + name, Base: base, Command: []string{"serve"},
		}}
		cluster.MustCreate(ctx, image)
		DeferCleanup(func(ctx context.Context) { Expect(client.IgnoreNotFound(cluster.Delete(ctx, image))).To(Succeed()) })
		return image
	}

	BeforeAll(func(ctx context.Context) {
		registry = registrytest.Start()
		base = registry.Host + "/base:latest"
		registry.Push(ctx, base, must(ociimage.New(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}, v1.Config{})))
		settings = variables{
			"BUILDERMGR_ALLOWED_HOSTS": "127.0.0.1", "PACKAGE_REGISTRY_INSECURE_HOSTS": registry.Host, "TMPDIR": GinkgoT().TempDir(),
		}
		DeferCleanup(stopManager) // before its TMPDIR is removed
	})
	BeforeEach(func(ctx context.Context) {
		registry.StopIntercepting()
		useManager(ctx, settings)
	})

	It("names the commit and the builder right after each Git push, and after a promotion", func(ctx context.Context) {
		server := gittest.ServeHTTP((*httptest.Server).Start)
		staging := newTenant(ctx).withBuilder(ctx)
		repo := server.Repo("hello")
		source := &v1alpha1.GitSource{ObjectMeta: named(staging.namespace, "hello"), Spec: v1alpha1.GitSourceSpec{
			Environment: staging.env.Name, Interval: "24h", Repository: v1alpha1.GitRepository{URL: server.URL + "/hello"},
		}}
		cluster.MustCreate(ctx, source)
		image := createImage(ctx, staging.namespace, "hello", source.Name)
		var commit string
		expectProvenance := func(image *v1alpha1.PackageImage) {
			GinkgoHelper()
			Expect(registry.ReadProvenance(ctx, image.Status.Image)).To(ConsistOf(And(
				HaveField("Commit", source.Spec.Repository.URL+"@"+commit), HaveField("BuilderImage", ContainSubstring("@sha256:")),
				HaveField("ContentDigest", HavePrefix("sha256:")))))
		}
		for index := range 3 {
			commit = repo.Commit(gittest.Files(staging.source(fmt.Sprint("v", index))))
			cluster.Annotate(ctx, source, v1alpha1.CheckNowAnnotation, commit)
			await(ctx, image, kit.HaveReadyImage(), HaveField("Status.Image", Not(Equal(image.Status.Image))))
			expectProvenance(image)
		}

		production := newTenant(ctx)
		production.newEditor(ctx)
		staging.newAPIProxy(ctx).run(ctx, 0, "promote", source.Name, "--to", production.namespace)
		promoted := createImage(ctx, production.namespace, "hello", source.Name)
		await(ctx, promoted, kit.HaveReadyImage())
		expectProvenance(promoted)
	})

	It("serves a namespace while another's pushes hang, and leaves no file behind when it is killed then", func(ctx context.Context) {
		blocked := newTenant(ctx).withBuilder(ctx)
		other := newTenant(ctx).withBuilder(ctx)
		registry.Intercept("/v2/"+blocked.namespace+"/", registrytest.Hang)
		pkg := blocked.built(ctx, "v1")
		var images []*v1alpha1.PackageImage
		for _, name := range []string{"one", "two", "three"} {
			images = append(images, createImage(ctx, blocked.namespace, name, pkg.Name))
			Eventually(registry.ListRequests).WithArguments("/v2/" + blocked.namespace + "/" + name).ShouldNot(BeEmpty())
		}
		await(ctx, createImage(ctx, other.namespace, "hello", other.built(ctx, "v1").Name), kit.HaveReadyImage())

		killManager()
		Expect(filepath.Glob(filepath.Join(settings["TMPDIR"], "*"))).To(BeEmpty())
		By("starting again, with the files of a kill during unpacking")
		Expect(os.MkdirAll(filepath.Join(settings["TMPDIR"], "buildermgr-image-1", "archive-files"), 0o700)).To(Succeed())
		registry.StopIntercepting()
		useManager(ctx, settings)
		for _, image := range images {
			await(ctx, image, kit.HaveReadyImage())
		}
		Expect(filepath.Glob(filepath.Join(settings["TMPDIR"], "*"))).To(BeEmpty())
	})

	It("pushes a deleted image again at the next check, and pushes nothing after a restart", func(ctx context.Context) {
		t := newTenant(ctx).withBuilder(ctx)
		image := createImage(ctx, t.namespace, "hello", t.built(ctx, "v1").Name)
		await(ctx, image, kit.HaveReadyImage())
		pushed := image.Status.Image
		registry.Delete(ctx, pushed)
		cluster.Annotate(ctx, image, v1alpha1.CheckNowAnnotation, "1")
		Eventually(oci.Exists).WithArguments(ctx, pushed, registry.Access()).Should(BeTrue())
		await(ctx, image, kit.HaveReadyImage(), HaveField("Status.Image", pushed), HaveField("Status.LastHandledCheckNow", "1"))

		stopManager(ctx)
		registry.ClearRequests()
		useManager(ctx, settings)
		cluster.Annotate(ctx, image, v1alpha1.CheckNowAnnotation, "2")
		await(ctx, image, kit.HaveReadyImage(), HaveField("Status.LastHandledCheckNow", "2"))
		Expect(registry.ListRequests("POST|PUT")).To(BeEmpty())
	})

	It("builds a Package again whose archive the registry has deleted", func(ctx context.Context) {
		useManager(ctx, variables{
			"PACKAGE_REGISTRY_ENABLED": "true", "PACKAGE_REGISTRY_REPOSITORY_PREFIX": registry.Host + "/functions",
			"PACKAGE_REGISTRY_INSECURE_HOSTS": registry.Host, "BUILDERMGR_IMAGE_CHECK_INTERVAL": "1s",
		})
		t := newTenant(ctx).withBuilder(ctx)
		pkg := t.create(ctx, t.source("v1"))
		await(ctx, pkg, kit.BeBuilt(), kit.HaveCondition(fissionv1.OCIPublishedCondition, "True", fissionv1.OCIPublishedReason))
		image := pkg.Spec.Deployment.OCI.Reference()
		registry.Delete(ctx, image)

		Expect(history(ctx, pkg, succeeded, succeeded)).To(ContainElement(HaveField("Spec.Trigger", v1alpha1.TriggerArchiveLost)))
		await(ctx, pkg, kit.BeBuilt(), Not(kit.HaveLostArchive()))
		Expect(pkg.Spec.Deployment.OCI.Reference()).To(Equal(image))
		Expect(oci.Exists(ctx, image, registry.Access())).To(BeTrue())
	})
})
