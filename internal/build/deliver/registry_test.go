package deliver_test

import (
	"compress/gzip"
	"context"
	"net/http"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/deliver"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/registrytest"
)

func TestDeliver(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Delivery")
}

var _ = Describe("A Registry", func() {
	var (
		server *registrytest.Registry
		target deliver.Registry
	)
	deliverFiles := func(ctx context.Context, files kit.Files) deliver.Receipt {
		GinkgoHelper()
		zip := kit.Zip(files)
		file := gittest.Must(archive.TempFile(""))
		defer file.Close()
		gittest.Must(file.Write(zip))
		return gittest.Must(target.Deliver(ctx, &deliver.Archive{File: file, Size: int64(len(zip))}, func(c cause.Cause) { Fail(c.Message) }))
	}
	BeforeEach(func() {
		server = registrytest.Start()
		settings := server.NewConfig()
		settings.Registry.RepositoryPrefix = server.NewRepository("functions")
		target = deliver.Registry{
			Config: settings, Logins: login.Reader{Config: settings},
			Owner: build.Owner{NamespacedName: types.NamespacedName{Namespace: "team", Name: "hello"}},
		}
	})

	It("finds a pushed archive again, and no other", func(ctx context.Context) {
		pushed := deliverFiles(ctx, kit.Files{"hello.py": "1"}).Archive
		Expect(target.Has(ctx, pushed)).To(BeTrue())
		other := target
		other.Owner.Name = "other"
		Expect(other.Has(ctx, pushed)).To(BeFalse())

		server.Intercept("manifests", registrytest.RespondWith(http.StatusBadGateway, ""))
		Expect(target.Exists(ctx, pushed)).Error().To(MatchError(ContainSubstring("502")))
		server.StopIntercepting()
		server.Delete(ctx, pushed.OCI.Reference())
		Expect(target.Exists(ctx, pushed)).To(BeFalse())
	})

	It("retains a previous image with the same files, although it was compressed to other bytes", func(ctx context.Context) {
		pushed := deliverFiles(ctx, kit.Files{"hello.py": "1"}).Archive.OCI
		layer := gittest.Must(gittest.Must(remote.Image(gittest.Must(name.NewDigest(pushed.Reference())))).Layers())[0]
		recompressed := gittest.Must(tarball.LayerFromOpener(layer.Uncompressed, tarball.WithCompressionLevel(gzip.NoCompression)))
		previous := &fissionv1.OCIArchive{Image: oci.TrimReference(pushed.Image) + ":previous"}
		previous.Digest = server.Push(ctx, previous.Image, gittest.Must(mutate.AppendLayers(empty.Image, recompressed)))
		target.Previous.OCI = previous

		Expect(deliverFiles(ctx, kit.Files{"hello.py": "1"}).Archive.OCI).To(Equal(previous))
		Expect(deliverFiles(ctx, kit.Files{"hello.py": "2"}).Archive.OCI.Digest).NotTo(BeElementOf(previous.Digest, pushed.Digest))
		server.Delete(ctx, previous.Reference())
		Expect(deliverFiles(ctx, kit.Files{"hello.py": "1"}).Archive.OCI).To(Equal(pushed))
	})

	It("reports on the condition that the registry can never store provenance", func(ctx context.Context) {
		server.Intercept("PUT .*/manifests/sha256:", registrytest.RespondWith(http.StatusUnsupportedMediaType, ""))
		Expect(deliverFiles(ctx, kit.Files{"hello.py": "1"}).Push).To(And(
			HaveField("Reason", fissionv1.OCIPublishedReason), HaveField("Message", MatchRegexp("provenance was refused.*415"))))
	})
})
