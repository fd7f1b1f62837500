package released_test

import (
	"bytes"
	"context"
	"io"
	"log"
	"net/http/httptest"
	"path/filepath"
	"syscall"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/packageimage/content"
	"github.com/buildermgr/builder-manager/test/gittest"
)

var _ = Describe("Golden values of images", Label("golden"), func() {
	var (
		repository name.Repository
		access     oci.Access
	)

	BeforeEach(func() {
		server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0)), registry.WithReferrersSupport(true)))
		DeferCleanup(server.Close)
		host := server.Listener.Addr().String()
		repository = gittest.Must(name.NewRepository(host + "/team/app"))
		access = oci.Access{InsecureHosts: []string{host}, Hosts: gittest.Loopback()}
	})

	// pushBase pushes an image without layers to repository, so that its digest depends on no compressor.
	pushBase := func() v1.Hash {
		GinkgoHelper()
		base := gittest.Must(mutate.ConfigFile(empty.Image, &v1.ConfigFile{
			OS: "linux", Architecture: "amd64", RootFS: v1.RootFS{Type: "layers"},
			Created: v1.Time{Time: time.Date(2026, time.March, 4, 5, 6, 7, 890, time.UTC)},
			History: []v1.History{{CreatedBy: "RUN apt-get update && echo <done>", EmptyLayer: true}},
			Config:  v1.Config{Env: []string{"PATH=/usr/bin"}, Cmd: []string{"python3"}, Labels: map[string]string{"b": "é\u2028", "a": "1"}},
		}))
		Expect(remote.Write(repository.Tag("base"), base)).To(Succeed())
		return gittest.Must(base.Digest())
	}

	It("match for the layers and the image of a PackageImage", func(ctx context.Context) {
		DeferCleanup(syscall.Umask, syscall.Umask(0o022)) // the umask of a container, on which the modes of unpacked files depend
		agent := filepath.Join(writeFiles(map[string]string{"agent": "#!" + generateText(4, 100<<10)}), "agent")
		made, err := content.Make(ctx, writeTempFile(packOutput(ctx, writeFiles(generateProject()))), content.Options{Agent: agent})
		Expect(err).NotTo(HaveOccurred())
		defer made.Close()
		actual := map[string]string{}
		for _, layer := range made.Layers {
			actual[layer.Name+" digest"] = layer.Digest
			actual[layer.Name+" diffID"] = layer.DiffID
		}

		pushBase()
		base, err := oci.Open(ctx, repository.Tag("base").String(), access)
		Expect(err).NotTo(HaveOccurred())
		defer base.Close()
		made.Architectures = []string{"amd64"} // selects the base's only platform on every host
		image, _, err := content.Image(v1alpha1.PackageImageSpec{}, made.ImageContent, made.All, base, v1alpha1.BaseImage{Name: "python:3.13"})
		Expect(err).NotTo(HaveOccurred())
		actual["image"] = gittest.Must(image.Digest()).String()
		expectGolden("package image", actual)
	})

	// The layer is compressed by the standard library, whose output differs between Go releases. So only its diff ID is pinned,
	// through the config that lists it.
	It("match for the files of an archive that is delivered to a registry", func(ctx context.Context) {
		packed := packOutput(ctx, writeFiles(generateProject()))
		_, digest, err := oci.Push(ctx, bytes.NewReader(packed), int64(len(packed)), repository.String(), access)
		Expect(err).NotTo(HaveOccurred())
		manifest := gittest.Must(gittest.Must(remote.Image(repository.Digest(digest))).Manifest())
		expectGolden("oci delivery", map[string]string{"config": manifest.Config.Digest.String()})
	})

	It("match for provenance", func(ctx context.Context) {
		subject := repository.Digest(pushBase().String())
		Expect(oci.Attach(ctx, repository.String(), subject.DigestStr(), oci.Provenance{
			Package: "team/app", BuildID: "b1", Command: "make && cp <a >b", BuilderImage: "builder@" + computeSHA256([]byte("builder")),
			SourceURI: "https://example.com/é.zip?token=1", SourceDigest: computeSHA256([]byte("source")),
			ContentDigest: computeSHA256([]byte("content")), Commit: "https://example.com/app.git@7b813ce5d7f3f7d18067a87fec2c86ea30067f53",
			OperatorVersion: "0.2.0", Started: time.UnixMilli(1_800_000_000_120),
		}, access)).To(Succeed())
		referrers := gittest.Must(gittest.Must(remote.Referrers(subject)).IndexManifest()).Manifests
		Expect(referrers).To(HaveLen(1))
		layers := gittest.Must(gittest.Must(remote.Image(repository.Digest(referrers[0].Digest.String()))).Layers())
		blob := gittest.Must(layers[0].Compressed())
		defer blob.Close()
		// The statement names the repository, whose port differs in each run.
		statement := bytes.ReplaceAll(gittest.Must(io.ReadAll(blob)), []byte(repository.RegistryStr()), []byte("registry"))
		expectGolden("provenance", map[string]string{"statement": computeSHA256(statement)})
	})
})
