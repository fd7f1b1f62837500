package tags_test

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/internal/builder/tags"
	"github.com/buildermgr/builder-manager/internal/oci"
)

func TestTags(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Tags")
}

type reply struct {
	digest string
	err    error
}

// scripted waits for each answer about the tag, and has every digest but "gone".
type scripted chan reply

func (s scripted) Resolve(context.Context, tags.Image) (string, error) {
	next := <-s
	return next.digest, next.err
}

func (scripted) Describe(_ context.Context, _ tags.Image, digest string) (oci.Description, error) {
	if digest == "gone" {
		return oci.Description{}, oci.ErrNotFound
	}
	return oci.Description{Language: "language of " + digest}, nil
}

var _ = Describe("a Tracker", func() {
	var (
		env     = types.NamespacedName{Namespace: "team", Name: "node"}
		image   = tags.Image{Reference: "node:22"}
		replies chan reply
		news    chan types.NamespacedName
		tracker *tags.Tracker
	)
	BeforeEach(func() {
		own := make(chan reply)
		image.InUse, replies, news = "", own, make(chan types.NamespacedName, 10)
		told := news
		tracker = tags.NewTracker(time.Nanosecond, scripted(own), func(key types.NamespacedName) { told <- key })
		DeferCleanup(func() { close(own) })
	})
	// answer lets the registry reply to the check that the last call of Latest started.
	answer := func(ctx context.Context, next reply) tags.Answer {
		replies <- next
		Expect(<-news).To(Equal(env))
		return tracker.Latest(ctx, env, image)
	}

	It("answers before the registry does, and then follows the tag", func(ctx context.Context) {
		Expect(tracker.Latest(ctx, env, image).Digest).To(BeEmpty())
		Expect(answer(ctx, reply{digest: "one"}).Digest).To(Equal("one"))
		Expect(answer(ctx, reply{digest: "two"}).Digest).To(Equal("two"))
	}, SpecTimeout(time.Minute))

	It("keeps the digest through a failure, and tells of the failure once", func(ctx context.Context) {
		away := errors.New("away")
		tracker.Latest(ctx, env, image)
		answer(ctx, reply{digest: "one"})
		Expect(answer(ctx, reply{err: away})).To(And(HaveField("Digest", "one"), HaveField("NewFailure", away)))
		Expect(tracker.Latest(ctx, env, image).NewFailure).NotTo(HaveOccurred())
	}, SpecTimeout(time.Minute))

	DescribeTable("describes the digest in use beside the tag's", func(ctx context.Context, inUse, language string, gone bool) {
		image.InUse = inUse
		Expect(tracker.Latest(ctx, env, image).Unread).To(BeTrue())
		Expect(answer(ctx, reply{digest: "two"})).To(And(HaveField("Unread", false), HaveField("InUseIsGone", gone),
			HaveField("Described", Equal(map[string]oci.Description{"two": {Language: "language of two"}, inUse: {Language: language}}))))
	},
		Entry("while the registry has it", "one", "language of one", false),
		Entry("as unknown once that is gone", "gone", "", true),
	)

	It("does not carry a digest over to another image", func(ctx context.Context) {
		tracker.Latest(ctx, env, image)
		answer(ctx, reply{digest: "one"})
		Expect(tracker.Latest(ctx, env, tags.Image{Reference: "node:24"}).Digest).To(BeEmpty())
	}, SpecTimeout(time.Minute))
})
