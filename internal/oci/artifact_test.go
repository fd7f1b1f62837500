package oci_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/oci"
)

const (
	orasConfig types.MediaType = "application/vnd.oci.empty.v1+json"
	fluxConfig types.MediaType = "application/vnd.cncf.flux.config.v1+json"
	fluxLayer  types.MediaType = "application/vnd.cncf.flux.content.v1.tar+gzip"
)

func gzipOf(content []byte) []byte {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	must(writer.Write(content))
	Expect(writer.Close()).To(Succeed())
	return buffer.Bytes()
}

func blob(mediaType types.MediaType, title string, content []byte) mutate.Addendum {
	layer := mutate.Addendum{Layer: static.NewLayer(content, mediaType), Annotations: map[string]string{}}
	if title != "" {
		layer.Annotations["org.opencontainers.image.title"] = title
	}
	return layer
}

func artifactOf(config types.MediaType, layers ...mutate.Addendum) v1.Image {
	return must(mutate.Append(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), config), layers...))
}

var _ = Describe("Pull of an artifact", func() {
	var r *testRegistry
	BeforeEach(func() { r = newRegistry() })
	// A file from ORAS has no mode, which 0666 tells the agent.
	modeless := func(name, content string) item { return item{name, content, 0o666} }

	It("takes the files and folders that ORAS pushes", func(ctx context.Context) {
		directory, data := blob(types.OCILayer, "lib", gzipOf(tarOf(folder("lib"), file("lib/a", "1")))), gzipOf(tarOf(file("inner", "")))
		directory.Annotations["io.deis.oras.content.unpack"] = "true"
		r.put(artifactOf(orasConfig, directory, blob(types.OCIUncompressedLayer, "bin/build.sh", []byte("#!")),
			blob("text/plain", "block", make([]byte, 512)), blob(types.OCIUncompressedLayer, "data.tgz", data)))
		Expect(r.pull(ctx, "", "", 0)).To(ConsistOf(folder("lib"), file("lib/a", "1"), modeless("bin/build.sh", "#!"),
			modeless("block", string(make([]byte, 512))), modeless("data.tgz", string(data))))
		Expect(r.pull(ctx, "", "bin", 0)).To(ConsistOf(modeless("build.sh", "#!")))
	})

	DescribeTable("unpacks a tar with no folder entries", func(ctx context.Context, config, layer types.MediaType, title string) {
		r.put(artifactOf(config, blob(layer, title, gzipOf(tarOf(file("srv/app/lib/a", "1"), file("srv/other", ""))))))
		Expect(r.pull(ctx, "", "srv/app", 0)).To(Equal([]item{file("lib/a", "1")}))
	},
		Entry("from Flux", fluxConfig, fluxLayer, ""),
		Entry("from ORAS, if it is the only file", orasConfig, types.OCIUncompressedLayer, "source.tar.gz"),
		Entry("in an image, whatever its title", types.OCIConfigJSON, types.OCILayer, "the application"),
	)

	It("passes on a zip that is the only file, if it matches its digest", func(ctx context.Context) {
		zipped := zipOf(file("a", "1"))
		read := func(subPath string) ([]byte, error) {
			stream, _, err := oci.Pull(ctx, r.image(), "", subPath, 0, r.access)
			if err != nil {
				return nil, err
			}
			defer stream.Close()
			return io.ReadAll(stream)
		}
		for _, layer := range []mutate.Addendum{blob(types.OCIUncompressedLayer, "Source.ZIP", zipped), blob("application/zip", "", zipped)} {
			r.put(artifactOf(orasConfig, layer))
			Expect(read("")).To(Equal(zipped))
		}
		Expect(read("app")).Error().To(failAs(oci.ErrInvalid, "buildermgr.dev/source-root"))
		r.answer("blobs", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(zipOf(file("a", "2"))) })
		_, err := read("")
		Expect(err).To(failAs(oci.ErrInvalid, "digest"))
	})

	It("refuses a title that climbs, and a file with other bytes than its digest names", func(ctx context.Context) {
		r.put(artifactOf(orasConfig, blob("text/plain", "../a", []byte("1"))))
		Expect(r.pull(ctx, "", "", 0)).Error().To(failAs(oci.ErrInvalid, `"../a"`))
		r.put(artifactOf(orasConfig, blob("text/plain", "a", []byte("1"))))
		r.answer("blobs", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "2") })
		Expect(r.pull(ctx, "", "", 0)).Error().To(failAs(oci.ErrInvalid, "digest"))
	})
})
