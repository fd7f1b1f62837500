package integration_test

import (
	"context"
	"crypto/rand"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/test/functest"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("A PackageImage", Label("images"), Ordered, ContinueOnFailure, func() {
	var (
		host string
		// refusal is the status with which the registry answers uploads, unless it is zero.
		refusal, uploads atomic.Int32
		t                *tenant
		pkg              *fissionv1.Package
		image            *v1alpha1.PackageImage
	)
	has := kit.HaveCondition
	pushBase := func(ctx context.Context, architecture, release string) string {
		base := must(ociimage.New(v1.Platform{OS: "linux", Architecture: architecture}, v1.Config{User: "root", Cmd: []string{"sh"}},
			functest.Layer("/etc", map[string]string{"release": release})))
		return must(ociimage.Push(ctx, must(ociimage.ParseTag(t.env.Spec.Runtime.Image, true)), base)).DigestStr()
	}
	pulled := func(ctx context.Context) v1.Image {
		return must(remote.Image(must(name.NewDigest(image.Status.Image)), remote.WithContext(ctx)))
	}
	awaitImage := func(ctx context.Context, triggers ...string) {
		GinkgoHelper()
		var history []types.GomegaMatcher
		for _, trigger := range triggers {
			history = append(history, HaveField("Trigger", trigger))
		}
		await(ctx, image, kit.HaveReadyImage(), HaveField("Status.History", HaveExactElements(history)))
	}

	BeforeAll(func(ctx context.Context) {
		images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				if uploads.Add(1); refusal.Load() != 0 {
					w.WriteHeader(int(refusal.Load()))
					return
				}
			}
			images.ServeHTTP(w, r)
		}))
		DeferCleanup(server.Close)
		host = server.Listener.Addr().String()
		useManager(ctx, variables{"BUILDERMGR_ALLOWED_HOSTS": "127.0.0.1", "PACKAGE_REGISTRY_INSECURE_HOSTS": host})
	})
	BeforeEach(func(ctx context.Context) {
		refusal.Store(0)
		t = newTenant(ctx)
		t.env.Spec.Runtime.Image, t.env.Spec.Builder.Command = host+"/"+t.namespace+"/base:latest", ""
		pkg = t.withBuilder(ctx).create(ctx, kit.Files{"Procfile": "web: serve", "version": t.namespace})
		image = &v1alpha1.PackageImage{ObjectMeta: named(t.namespace, "hello")}
		image.Spec = v1alpha1.PackageImageSpec{Package: pkg.Name, Repository: host + "/" + t.namespace + "/hello"}
		DeferCleanup(func(ctx context.Context) {
			Expect(cluster.DeleteAllOf(ctx, &v1alpha1.PackageImage{}, client.InNamespace(t.namespace))).To(Succeed())
		})
	})

	It("has the archive on the runtime image, with provenance, and the same digest for the same inputs", func(ctx context.Context) {
		base := pushBase(ctx, runtime.GOARCH, "1")
		cluster.MustCreate(ctx, image)
		awaitImage(ctx, "Archive")
		await(ctx, pkg, kit.BeBuilt())
		Expect(image.Status).To(And(HaveField("Base.Digest", base), HaveField("Archive", "sha256:"+pkg.Spec.Deployment.Checksum.Sum)))
		Expect(validate.Image(pulled(ctx))).To(Succeed())
		Expect(must(pulled(ctx).ConfigFile()).Config).To(And(HaveField("User", "65532:65532"), HaveField("WorkingDir", "/workspace"),
			HaveField("Entrypoint", ConsistOf("serve")), HaveField("Cmd", BeEmpty()), HaveField("Env", ContainElement("PORT=8080"))))
		Expect([]string{argoHealth(ctx, image), fluxHealth(ctx, image)}).To(HaveEach("Healthy"))

		reference := must(name.NewDigest(image.Status.Image))
		referrers := must(must(remote.Referrers(reference, remote.WithContext(ctx))).IndexManifest()).Manifests
		Expect(referrers).To(HaveLen(1))
		statement := must(must(remote.Image(reference.Context().Digest(referrers[0].Digest.String()), remote.WithContext(ctx))).Layers())[0]
		Expect(string(must(io.ReadAll(must(statement.Compressed()))))).To(And(ContainSubstring(pkg.Spec.Deployment.Checksum.Sum),
			ContainSubstring(strings.TrimPrefix(base, "sha256:"))))

		twin := &v1alpha1.PackageImage{ObjectMeta: named(t.namespace, "twin"), Spec: image.Spec}
		cluster.MustCreate(ctx, twin)
		await(ctx, twin, HaveField("Status.Image", image.Status.Image))
		stays(ctx, image, HaveField("ResourceVersion", image.ResourceVersion))
	})

	It("is rebased with no build, no download and no layer sent again, and follows a new archive", func(ctx context.Context) {
		pushBase(ctx, runtime.GOARCH, "1")
		cluster.MustCreate(ctx, image)
		awaitImage(ctx, "Archive")
		own := image.Status.Content.Layers
		patched := pushBase(ctx, runtime.GOARCH, "2")
		uploads.Store(0)
		cluster.Annotate(ctx, image, v1alpha1.CheckNowAnnotation, "1")
		awaitImage(ctx, "Archive", "Base")
		Expect(image.Status).To(And(HaveField("Base.Digest", patched), HaveField("Content.Layers", own), HaveField("LastHandledCheckNow", "1")))
		Expect(uploads.Load()).To(BeEquivalentTo(2), "the image's configuration, and its provenance")
		history(ctx, pkg, succeeded)

		setSource(ctx, pkg, kit.Files{"Procfile": "web: serve again"})
		awaitImage(ctx, "Archive", "Base", "Archive")
		Expect(must(pulled(ctx).ConfigFile()).Config.Entrypoint).To(Equal([]string{"serve", "again"}))
	})

	It("names each fault with advice, keeps its last image meanwhile, and gets over it", func(ctx context.Context) {
		checkNow := func() { cluster.Annotate(ctx, image, v1alpha1.CheckNowAnnotation, rand.Text()) }
		image.Spec.Package = "absent"
		cluster.MustCreate(ctx, image)
		await(ctx, image, has("Ready", "False", v1alpha1.PackageNotFoundReason, `"absent"`))
		cluster.Edit(ctx, image, func() { image.Spec.Package = pkg.Name })
		await(ctx, image, has("Ready", "False", v1alpha1.BaseNotFoundReason, t.env.Spec.Runtime.Image, "spec.base"))
		Expect([]string{argoHealth(ctx, image), fluxHealth(ctx, image)}).To(HaveEach("Degraded"))
		pushBase(ctx, "s390x", "1")
		checkNow()
		await(ctx, image, has("Ready", "False", v1alpha1.BaseIncompatibleReason, "linux/s390x", "linux/"+runtime.GOARCH))
		pushBase(ctx, runtime.GOARCH, "1")
		checkNow()
		awaitImage(ctx, "Archive")

		good := HaveField("Status.Image", image.Status.Image)
		setSource(ctx, pkg, kit.Files{"version": "with no way to start"})
		await(ctx, image, good, has("Ready", "False", v1alpha1.NoCommandReason, "Procfile", "spec.command"))
		refusal.Store(http.StatusUnauthorized)
		cluster.Edit(ctx, image, func() { image.Spec.Command = []string{"serve"} })
		await(ctx, image, good, has("Ready", "False", v1alpha1.PushFailedReason, "registryAuthSecretRef"))
		refusal.Store(http.StatusInsufficientStorage)
		checkNow()
		await(ctx, image, good, has("Ready", "False", v1alpha1.RegistryFullReason, image.Spec.Repository))
		refusal.Store(0)
		awaitImage(ctx, "Archive", "Archive")
	})
})
