package prune_test

import (
	"context"
	"errors"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/internal/storage/prune"
)

// memoryState is a cluster's etcd. A copy of the value is a snapshot.
type memoryState struct{ identity prune.Identity }

func (s *memoryState) Load(context.Context) (prune.Identity, error) { return s.identity, nil }

func (s *memoryState) Save(_ context.Context, identity prune.Identity) error {
	s.identity = identity
	return nil
}

// memoryBucket calls beforePut, if set, at the start of the next PutHeartbeat. The e2e suite has a real bucket.
type memoryBucket struct {
	records   map[string]storage.IdentityRecord
	beforePut func() error
}

func (b *memoryBucket) GetIdentity(_ context.Context, cluster string) (*storage.IdentityRecord, error) {
	return new(b.records[cluster]), nil
}

func (b *memoryBucket) PutHeartbeat(_ context.Context, cluster string, heartbeat storage.Heartbeat) error {
	hook := b.beforePut
	b.beforePut = nil
	if hook != nil {
		err := hook()
		if err != nil {
			return err
		}
	}
	b.records[cluster] = storage.IdentityRecord{Heartbeat: heartbeat, Retired: b.records[cluster].Retired}
	return nil
}

func (b *memoryBucket) RetireIdentity(_ context.Context, cluster string) error {
	b.records[cluster] = storage.IdentityRecord{Heartbeat: b.records[cluster].Heartbeat, Retired: true}
	return nil
}

var _ = Describe("VerifyIdentity", func() {
	const clusterUID = "uid"
	var bucket *memoryBucket
	var original *memoryState
	verifyIdentity := func(ctx context.Context, state *memoryState) string {
		GinkgoHelper()
		name, _, err := prune.VerifyIdentity(ctx, clusterUID, state, bucket)
		Expect(err).NotTo(HaveOccurred())
		return name
	}
	// expectDistinctIdentities allows two heartbeats each, which the grace period covers, and then requires stable identities.
	expectDistinctIdentities := func(ctx context.Context, first, second *memoryState) {
		GinkgoHelper()
		verifyIdentity(ctx, first)
		verifyIdentity(ctx, second)
		firstName, secondName := verifyIdentity(ctx, first), verifyIdentity(ctx, second)
		Expect(firstName).NotTo(BeElementOf(clusterUID, secondName))
		Expect(secondName).NotTo(Equal(clusterUID))
		Expect(verifyIdentity(ctx, first)).To(Equal(firstName))
		Expect(verifyIdentity(ctx, second)).To(Equal(secondName))
	}
	BeforeEach(func() {
		bucket, original = &memoryBucket{records: map[string]storage.IdentityRecord{}}, &memoryState{}
	})

	It("preserves 0.2.0's identity in a single cluster, also after a crash between its two writes", func(ctx context.Context) {
		for range 3 {
			bucket.beforePut = func() error { return errors.New("crash") }
			Expect(prune.VerifyIdentity(ctx, clusterUID, original, bucket)).Error().To(MatchError("crash"))
			Expect(verifyIdentity(ctx, original)).To(Equal(clusterUID))
			Expect(verifyIdentity(ctx, original)).To(Equal(clusterUID))
		}
	})

	for _, countBefore := range []int{0, 2} {
		for _, countAfter := range []int{0, 1, 5} {
			It(fmt.Sprintf("separates a clone, with %d heartbeats before the snapshot and %d after", countBefore, countAfter),
				func(ctx context.Context) {
					for range countBefore {
						verifyIdentity(ctx, original)
					}
					clone := *original
					for range countAfter {
						verifyIdentity(ctx, original)
					}
					expectDistinctIdentities(ctx, &clone, original)
				})
		}
	}

	DescribeTable("separates a clone whose heartbeats are concurrent with the original's", func(ctx context.Context, count int) {
		verifyIdentity(ctx, original)
		clone := *original
		bucket.beforePut = func() error {
			for range count {
				verifyIdentity(ctx, &clone)
			}
			return nil
		}
		verifyIdentity(ctx, original)
		verifyIdentity(ctx, original)
		verifyIdentity(ctx, original)
		expectDistinctIdentities(ctx, &clone, original)
	}, Entry("once", 1), Entry("twice", 2))
})
