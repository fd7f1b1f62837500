package publish_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/random"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/image/publish"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/registrytest"
)

func TestPublish(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Publish")
}

// provenanceUpload matches the PUT of a statement's manifest. An image's manifest is pushed by tag.
const provenanceUpload = "PUT .*/manifests/sha256:"

func newDestination(registry *registrytest.Registry, namespace string) publish.Destination {
	return publish.Destination{
		Logins: login.Reader{Config: registry.NewConfig()}, Namespace: namespace, Repository: registry.NewRepository(namespace),
	}
}

func newPushFunc(destination publish.Destination) publish.PushFunc {
	image := gittest.Must(random.Image(16, 1))
	return func(ctx context.Context, access oci.Access) (string, oci.Provenance, error) {
		pushed, err := oci.PushBeside(ctx, destination.Repository, image, access)
		return pushed, oci.Provenance{Package: "team/app"}, err
	}
}

var _ = Describe("A Destination", func() {
	var (
		registry    *registrytest.Registry
		destination publish.Destination
	)
	BeforeEach(func() {
		registry = registrytest.Start()
		destination = newDestination(registry, "team")
	})

	It("serves a namespace while ten others have 20 pushes and 20 checks each at a registry that hangs", func(ctx context.Context) {
		const namespaceCount = 10
		hanging := registrytest.Start()
		hanging.Intercept("HEAD", registrytest.Hang)
		blockedCtx, cancel := context.WithCancel(ctx)
		var group sync.WaitGroup
		defer group.Wait()
		defer cancel()
		for index := range namespaceCount {
			blocked := newDestination(hanging, fmt.Sprint("blocked", index))
			push := newPushFunc(blocked)
			for range 20 {
				group.Go(func() { _, _ = blocked.Publish(blockedCtx, push) })
				group.Go(func() {
					_ = blocked.Check(blockedCtx, func(access oci.Access) error {
						_, err := oci.Exists(blockedCtx, blocked.Repository+":checked", access)
						return err
					})
				})
			}
			Eventually(hanging.ListRequests).WithArguments(fmt.Sprintf("blocked%d.*/buildermgr-", index)).ShouldNot(BeEmpty())
			Eventually(hanging.ListRequests).WithArguments(fmt.Sprintf("blocked%d.*/checked", index)).ShouldNot(BeEmpty())
		}
		result := gittest.Must(destination.Publish(ctx, newPushFunc(destination)))
		Expect(destination.Check(ctx, func(access oci.Access) error {
			_, err := oci.Resolve(ctx, result.Image, access)
			return err
		})).To(Succeed())
	}, SpecTimeout(time.Minute))

	DescribeTable("does not publish an image until its provenance is attached", func(ctx context.Context, statusCode int) {
		registry.Intercept(provenanceUpload, registrytest.RespondWith(statusCode, ""))
		var reported cause.Cause
		onFirstRetry := func(failure cause.Cause) {
			reported = failure
			registry.StopIntercepting()
		}
		result := gittest.Must(destination.Retry(ctx, time.Minute, onFirstRetry, newPushFunc(destination)))
		Expect(reported.Message).To(And(ContainSubstring("provenance"), ContainSubstring(fmt.Sprint(statusCode))))
		Expect(registry.ReadProvenance(ctx, result.Image)).To(ConsistOf(HaveField("Package", "team/app")))
	},
		Entry(nil, http.StatusInternalServerError), Entry(nil, http.StatusTooManyRequests), Entry(nil, http.StatusNotFound),
		Entry(nil, http.StatusInsufficientStorage),
	)

	DescribeTable("publishes to a registry that can never store provenance, and reports that", func(ctx context.Context, statusCode int) {
		registry.Intercept(provenanceUpload, registrytest.RespondWith(statusCode, ""))
		result := gittest.Must(destination.Publish(ctx, newPushFunc(destination)))
		Expect(result.ProvenanceRejection).To(MatchError(ContainSubstring(fmt.Sprint(statusCode))))
		Expect(oci.Exists(ctx, result.Image, registry.Access())).To(BeTrue())
	},
		Entry(nil, http.StatusBadRequest), Entry(nil, http.StatusMethodNotAllowed), Entry(nil, http.StatusUnsupportedMediaType),
	)

	DescribeTable("does not retry", func(ctx context.Context, statusCode int, retryAfter string) {
		registry.Intercept("HEAD", registrytest.RespondWith(statusCode, retryAfter))
		_, err := destination.Retry(ctx, time.Minute, func(failure cause.Cause) { Fail(failure.Message) }, newPushFunc(destination))
		Expect(err).To(MatchError(ContainSubstring(fmt.Sprint(statusCode))))
	},
		Entry("with rejected credentials", http.StatusUnauthorized, ""),
		Entry("if Retry-After exceeds the retry window", http.StatusTooManyRequests, "600"),
	)
})

var _ = Describe("GetRetryDelay", func() {
	DescribeTable("doubles up to a minute", func(failureCount int, expected time.Duration) {
		Expect(publish.GetRetryDelay(failureCount, errors.New("connection refused"))).To(Equal(expected))
	},
		Entry(nil, 0, time.Second/2), Entry(nil, 1, time.Second/2), Entry(nil, 4, 4*time.Second), Entry(nil, 1000, time.Minute),
	)

	It("does not end before RetryAt", func() {
		Expect(publish.GetRetryDelay(1, &cause.Error{RetryAt: time.Now().Add(time.Hour)})).To(BeNumerically("~", time.Hour, time.Minute))
	})
})
