package oci_test

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"strconv"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

var otherDigest = "sha256:" + strings.Repeat("0", 64)

func (r *testRegistry) pull(ctx context.Context, digest, subPath string, maxBytes int64) ([]item, error) {
	stream, _, err := oci.Pull(ctx, r.image(), digest, subPath, maxBytes, r.access)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	return readTar(stream)
}

func compressedLayer(image v1.Image) []byte {
	return must(io.ReadAll(must(must(image.Layers())[0].Compressed())))
}

var _ = Describe("Pull", func() {
	var r *testRegistry
	BeforeEach(func() { r = newRegistry() })

	It("flattens the layers", func(ctx context.Context) {
		r.put(imageOf(
			tarOf(folder("."), file("./kept", "1"), file("/changed", "old"), file("gone", ""), file("cleared/old", ""), item{
				"pipe", "", fs.ModeNamedPipe,
			}),
			tarOf(item{"changed", "new", 0o755}, file(".wh.gone", ""), file("cleared/.wh..wh..opq", ""), file("cleared/new", ""))))
		Expect(r.pull(ctx, "", "", 0)).To(ConsistOf(file("kept", "1"), item{"changed", "new", 0o755}, file("cleared/new", "")))
	})

	DescribeTable("makes subPath the root", func(ctx context.Context, subPath string) {
		link := item{"link", "lib/a", fs.ModeSymlink}
		r.put(imageOf(tarOf(folder("srv/app"), folder("srv/app/lib"), file("srv/app/lib/a", "1"), file("srv/application", ""),
			item{"srv/app/link", link.content, link.mode}, item{"srv/app/same", "srv/app/lib/a", hardLink})))
		Expect(r.pull(ctx, "", subPath, 0)).To(Equal([]item{folder("lib"), file("lib/a", "1"), link, {"same", "lib/a", hardLink}}))
	},
		EntryDescription("%s"), Entry(nil, "srv/app"), Entry(nil, "/srv/app/"), Entry(nil, "./srv//app"),
	)

	It("keeps to a digest when the tag moves", func(ctx context.Context) {
		first := r.put(imageOf(tarOf(file("a", "1"))))
		second := r.put(imageOf(tarOf(file("a", "2"))))
		Expect(r.pull(ctx, first, "", 0)).To(Equal([]item{file("a", "1")}))
		stream, resolved, err := oci.Pull(ctx, r.image(), "", "", 0, r.access)
		Expect(err).NotTo(HaveOccurred())
		Expect(resolved).To(Equal(second))
		Expect(stream.Close()).To(Succeed())
	})

	It("refuses a digest that is absent, malformed or contradicted", func(ctx context.Context) {
		digest := r.put(imageOf(tarOf(file("a", "1"))))
		Expect(r.pull(ctx, otherDigest, "", 0)).Error().To(failAs(oci.ErrNotFound, otherDigest))
		Expect(r.pull(ctx, "sha256:12", "", 0)).Error().To(failAs(oci.ErrInvalid, "64 hexadecimal"))
		Expect(oci.Pull(ctx, r.image()+"@"+digest, otherDigest, "", 0, r.access)).Error().To(failAs(oci.ErrInvalid, "another digest"))
	})

	DescribeTable("takes from an index", func(ctx context.Context, want string, platforms ...string) {
		var index v1.ImageIndex = empty.Index
		for _, platform := range platforms {
			index = mutate.AppendManifests(index, mutate.IndexAddendum{
				Add: imageOf(tarOf(file("for", platform))), Descriptor: v1.Descriptor{Platform: must(v1.ParsePlatform(platform))},
			})
		}
		Expect(r.pull(ctx, r.put(index), "", 0)).To(Equal([]item{file("for", want)}))
	},
		Entry("the image for amd64", "linux/amd64", "linux/arm64", "linux/amd64"),
		Entry("or else the first that is no attestation", "linux/arm64", "unknown/unknown", "linux/arm64"),
	)

	DescribeTable("refuses", func(ctx context.Context, layer func() []byte, subPath, text string) {
		r.put(imageOf(layer()))
		Expect(r.pull(ctx, "", subPath, 0)).Error().To(failAs(oci.ErrInvalid, text))
	},
		Entry("no such subPath", func() []byte { return tarOf(file("application/a", "")) }, "app", `no files under the subPath "/app"`),
		Entry("a subPath that is a file", func() []byte { return tarOf(file("app", "")) }, "app", "name a folder"),
		Entry("a subPath that climbs", func() []byte { return tarOf(file("app/a", "")) }, "../app", `".."`),
		Entry("a name that climbs", func() []byte { return tarOf(file("../a", "")) }, "", "unsafe tar path"),
		Entry("a hard link out of subPath", func() []byte { return tarOf(file("a", ""), item{"app/b", "a", hardLink}) }, "app", "hard link"),
		Entry("a layer that is no tar", func() []byte { return []byte(noise(2000)) }, "", "not a sound tar"),
		Entry("a layer that is a short file", func() []byte { return []byte("print('hello')") }, "", "not a sound tar"),
		Entry("a tar that was cut", func() []byte { return tarOf(file("a", noise(2000)))[:1000] }, "", "not a sound tar"),
	)

	Context("with a limit", func() {
		const limit = 100_000
		zeros := func(name string, size int) item { return file(name, string(make([]byte, size))) }

		It("takes files that just fit", func(ctx context.Context) {
			r.put(imageOf(tarOf(zeros("a", limit/2)), tarOf(zeros("b", limit/2))))
			Expect(r.pull(ctx, "", "", limit)).To(HaveLen(2))
			Expect(r.pull(ctx, "", "", limit-1)).Error().To(failAs(oci.ErrTooLarge, "99999 bytes"))
		})

		It("downloads no layer of an image whose manifest is past it", func(ctx context.Context) {
			r.put(imageOf(tarOf(file("a", noise(2*limit)))))
			Expect(r.pull(ctx, "", "", limit)).Error().To(failAs(oci.ErrTooLarge, "100000 bytes"))
			Expect(r.takeRequests()).NotTo(ContainElement(ContainSubstring("blobs")))
		})

		It("counts what is hidden, and what follows the end of a tar", func(ctx context.Context) {
			r.put(imageOf(tarOf(zeros("a", 2*limit)), tarOf(file(".wh.a", ""), file("b", ""))))
			Expect(r.pull(ctx, "", "", limit)).Error().To(failAs(oci.ErrTooLarge, "limit"))
			r.put(imageOf(append(tarOf(file("a", "")), make([]byte, 4<<20)...)))
			Expect(r.pull(ctx, "", "", limit)).Error().To(failAs(oci.ErrTooLarge, "limit"))
		})
	})

	Context("from a registry that misbehaves", func() {
		var layer []byte
		BeforeEach(func() {
			image := imageOf(tarOf(file("a", noise(100_000))))
			r.put(image)
			layer = compressedLayer(image)
		})

		It("fails before the end marker if a layer has another digest", func(ctx context.Context) {
			const timeField = 4 // of the gzip header, which its checksum does not cover
			layer[timeField]++
			r.answer("blobs", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(layer) })
			Expect(r.pull(ctx, "", "", 0)).Error().To(failAs(oci.ErrInvalid, "digest"))
		})

		It("refuses a manifest with another digest", func(ctx context.Context) {
			r.answer("manifests", func(w http.ResponseWriter, request *http.Request) {
				request.URL.Path = "/v2/team/app/manifests/v1"
				r.open.ServeHTTP(w, request)
			})
			Expect(r.pull(ctx, otherDigest, "", 0)).Error().To(failAs(oci.ErrInvalid, "does not match"))
		})

		It("may be retried after a download that breaks", func(ctx context.Context) {
			r.answer("blobs", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", strconv.Itoa(len(layer)))
				_, _ = w.Write(layer[:len(layer)/2])
			})
			Expect(r.pull(ctx, "", "", 0)).Error().To(failAs(nil, "broke off"))
		})

		It("reports a layer that is gone", func(ctx context.Context) {
			r.answer("blobs", http.NotFound)
			Expect(r.pull(ctx, "", "", 0)).Error().To(failAs(oci.ErrNotFound, "404"))
		})

		It("holds a redirect to the host policy, and hides its signature", func(ctx context.Context) {
			elsewhere := newRegistry()
			r.answer("blobs", func(w http.ResponseWriter, request *http.Request) {
				http.Redirect(w, request, byName(elsewhere.URL)+"/layer?signature=hidden", http.StatusFound)
			})
			r.access.Hosts.Deny = must(hostpolicy.ParseRules("localhost"))
			Expect(r.pull(ctx, "", "", 0)).Error().To(And(failAs(oci.ErrInvalid, "host policy"), Not(MatchError(ContainSubstring("hidden")))))
			Expect(elsewhere.takeRequests()).To(BeEmpty())
		})
	})

	It("follows a redirect to a large layer, without the password", func(ctx context.Context) {
		want := file("a", noise(5<<20))
		image, elsewhere := imageOf(tarOf(want)), newRegistry()
		r.put(image)
		layer := compressedLayer(image)
		r.answer("blobs", func(w http.ResponseWriter, request *http.Request) {
			http.Redirect(w, request, elsewhere.URL+"/layer", http.StatusTemporaryRedirect)
		})
		elsewhere.answer("/layer", func(w http.ResponseWriter, request *http.Request) {
			if request.Header.Get("Authorization") == "" {
				_, _ = w.Write(layer)
			}
		})
		Expect(r.pull(ctx, "", "", 0)).To(Equal([]item{want}))
	})
})
