package oci_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/test/registrytest"
)

// newVariant returns an image whose digest is unique.
func newVariant(os, architecture string) v1.Image {
	return must(ociimage.New(v1.Platform{OS: os, Architecture: architecture}, v1.Config{Env: []string{"ID=" + rand.Text()}}))
}

func readVariant(ctx context.Context, image, architecture string, access oci.Access) (oci.Variant, error) {
	opened, err := oci.Open(ctx, image, access)
	if err != nil {
		return oci.Variant{}, err
	}
	defer opened.Close()
	return opened.ReadVariant(architecture)
}

var _ = Describe("Open", func() {
	It("finds a variant that the index lists without a platform, or after one for Windows", func(ctx context.Context) {
		r := newRegistry()
		windows := v1.Descriptor{Platform: &v1.Platform{OS: "windows", Architecture: "arm64"}}
		r.put(mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: newVariant("windows", "arm64"), Descriptor: windows},
			mutate.IndexAddendum{Add: newVariant("linux", "s390x")}, mutate.IndexAddendum{Add: newVariant("linux", "arm64")}))
		Expect(must(readVariant(ctx, r.image(), "arm64", r.access)).Platform()).To(Equal("linux/arm64"))
		Expect(readVariant(ctx, r.image(), "riscv64", r.access)).Error().To(MatchError(oci.ErrNoVariant))
	})

	It("gives a cached image only to credentials that may still read it", func(ctx context.Context) {
		r := newRegistry()
		image := r.repository() + "@" + r.put(newVariant("linux", "arm64"))
		must(readVariant(ctx, image, "arm64", r.access))
		r.takeRequests()
		must(readVariant(ctx, image, "arm64", r.access))
		Expect(r.takeRequests()).To(HaveExactElements("GET /v2/", HavePrefix("HEAD")))

		anonymous := r.access
		anonymous.DockerConfigs = nil
		Expect(readVariant(ctx, image, "arm64", anonymous)).Error().To(MatchError(oci.ErrUnauthorized))
		r.answer("HEAD", r.open.ServeHTTP)
		Expect(readVariant(ctx, image, "arm64", anonymous)).Error().To(MatchError(oci.ErrUnauthorized), "although a HEAD is public")
		r.answer("manifests", registrytest.RespondWith(http.StatusForbidden, ""))
		Expect(readVariant(ctx, image, "arm64", r.access)).Error().To(MatchError(oci.ErrUnauthorized), "after the right is revoked")
	})

	It("does not cache a response that has another digest", func(ctx context.Context) {
		r := newRegistry()
		r.put(newVariant("linux", "arm64"))
		r.answer("GET /v2/team/app/manifests", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") })
		Expect(readVariant(ctx, r.image(), "arm64", r.access)).Error().To(HaveOccurred())
		r.answer("no request", nil)
		Expect(readVariant(ctx, r.image(), "arm64", r.access)).Error().NotTo(HaveOccurred())
	})

	It("evicts the least recently used documents once they exceed 16 MiB", func(ctx context.Context) {
		const configBytes, imageCount = 240 << 10, 70
		registry := registrytest.Start()
		repository := registry.NewRepository("large")
		read := func(index int) {
			GinkgoHelper()
			registry.ClearRequests()
			must(readVariant(ctx, fmt.Sprint(repository, ":", index), "arm64", registry.Access()))
		}
		for index := range imageCount {
			config := v1.Config{Env: []string{fmt.Sprint(index, strings.Repeat("x", configBytes))}}
			registry.Push(ctx, fmt.Sprint(repository, ":", index), must(ociimage.New(v1.Platform{OS: "linux", Architecture: "arm64"}, config)))
			read(index)
		}
		read(imageCount - 1)
		Expect(registry.ListRequests("GET .*sha256")).To(BeEmpty())
		read(0)
		Expect(registry.ListRequests("GET .*sha256")).To(HaveLen(2))
	})
})

var _ = Describe("Retry-After", func() {
	var (
		registry *registrytest.Registry
		image    string
	)
	BeforeEach(func(ctx context.Context) {
		registry = registrytest.Start()
		image = registry.NewRepository("limited") + ":v1"
		registry.Push(ctx, image, newVariant("linux", "arm64"))
		registry.ClearRequests()
	})

	DescribeTable("stops all requests to that repository with those credentials", func(ctx context.Context, statusCode int, header string,
		expected time.Duration,
	) {
		registry.Intercept("manifests", registrytest.RespondWith(statusCode, header))
		_, err := oci.Resolve(ctx, image, registry.Access())
		Expect(oci.GetRetryTime(err)).To(BeTemporally("~", time.Now().Add(expected), time.Minute))
		Expect(registry.ListRequests("manifests")).To(HaveLen(1))

		registry.StopIntercepting()
		registry.ClearRequests()
		_, pushErr := oci.PushBeside(ctx, image, newVariant("linux", "arm64"), registry.Access())
		Expect(pushErr).To(failAs(nil, "Retry-After"))
		Expect(oci.GetRetryTime(pushErr)).To(Equal(oci.GetRetryTime(err)))
		Expect(registry.ListRequests("")).To(BeEmpty())

		Expect(oci.Exists(ctx, registry.NewRepository("other")+":v1", registry.Access())).To(BeFalse())
		authenticated := registry.Access()
		authenticated.DockerConfigs = [][]byte{dockerConfig(registry.Host, password)}
		Expect(oci.Exists(ctx, image, authenticated)).To(BeTrue())
	},
		Entry("after a 429", http.StatusTooManyRequests, "600", 10*time.Minute),
		Entry("after a 503", http.StatusServiceUnavailable, "600", 10*time.Minute),
		Entry("for at most an hour", http.StatusTooManyRequests, "Fri, 01 Jan 2100 00:00:00 GMT", time.Hour),
	)

	It("ends", func(ctx context.Context) {
		registry.Intercept("manifests", registrytest.RespondWith(http.StatusTooManyRequests, "1"))
		Expect(oci.Exists(ctx, image, registry.Access())).Error().To(MatchError(ContainSubstring("429")))
		registry.StopIntercepting()
		Eventually(oci.Exists, "30s").WithArguments(ctx, image, registry.Access()).Should(BeTrue())
	})
})
