package prune_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/build/history"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/internal/storage/prune"
	"github.com/buildermgr/builder-manager/internal/storage/server"
)

const (
	week     = 7 * 24 * time.Hour
	capacity = 100_000
)

type notes map[string]time.Time

func (n *notes) Load(context.Context) (map[string]time.Time, error) { return *n, nil }

func (n *notes) Save(_ context.Context, since map[string]time.Time) error {
	*n = since
	return nil
}

// asBucket hides the volume's size, which is all that tells the pruner one from the other. The e2e suite has a real bucket.
type asBucket struct{ *storage.Client }

func (b asBucket) Inventory(ctx context.Context) (storage.Inventory, error) {
	inventory, err := b.Client.Inventory(ctx)
	inventory.Space = nil
	return inventory, err
}

var _ = Describe("Pruner", func() {
	var (
		dir          string
		ours, theirs *storage.Client
		store        prune.Store
		pruner       *prune.Pruner
		uses         *prune.Uses
		fault        error
		now          time.Time
	)
	serve := func(cluster string) *storage.Client {
		master := []byte("secret")
		handler, err := server.New(server.Config{
			Dir: dir, Cluster: cluster, Capacity: capacity, Masters: [][]byte{master}, Log: slog.New(slog.DiscardHandler),
		})
		Expect(err).NotTo(HaveOccurred())
		web := httptest.NewServer(handler)
		DeferCleanup(web.Close)
		client, err := storage.NewClient(web.URL, master)
		Expect(err).NotTo(HaveOccurred())
		return client
	}
	// put stores an archive, one second after the last.
	put := func(ctx context.Context, by *storage.Client, namespace string, series storage.Series, size int) (id string) {
		GinkgoHelper()
		url, err := by.Upload(ctx, namespace, series, strings.NewReader(strings.Repeat("x", size)), int64(size))
		Expect(err).NotTo(HaveOccurred())
		id, _ = storage.ReferencedID(url)
		now = now.Add(time.Second)
		Expect(os.Chtimes(filepath.Join(dir, "archives", namespace+"."+path.Base(id)), now, now)).To(Succeed())
		return id
	}
	// build gives the Package "hello" more archives, and has it use the last.
	build := func(ctx context.Context, by *storage.Client, namespace string, times, size int) (ids []string) {
		GinkgoHelper()
		for range times {
			ids = append(ids, put(ctx, by, namespace, storage.DeploymentsOf("hello"), size))
		}
		uses.AddPackage(namespace, "hello")
		uses.AddURLs(by.URL(ids[times-1]))
		return ids
	}
	pass := func(ctx context.Context, after time.Duration) (left []string) {
		GinkgoHelper()
		now = now.Add(after)
		Expect(pruner.Pass(ctx, store, now, prune.Need{})).Error().NotTo(HaveOccurred())
		left, err := ours.List(ctx)
		Expect(err).NotTo(HaveOccurred())
		return left
	}
	BeforeEach(func() {
		dir, now, uses, fault = GinkgoT().TempDir(), time.Now(), &prune.Uses{}, nil
		ours, theirs = serve("ours"), serve("theirs")
		store, pruner = ours, &prune.Pruner{
			Cluster: "ours", KeepUnused: week, Notes: &notes{}, Uses: func(context.Context) (*prune.Uses, error) { return uses, fault },
		}
	})

	It("keeps a live Package's last three archives, and any that is in use", func(ctx context.Context) {
		ids := build(ctx, ours, "team-a", 6, 1)
		uses.AddURLs(ours.URL(ids[0]))
		Expect(pass(ctx, 0)).To(ConsistOf(ids[0], ids[3], ids[4], ids[5]))
		Expect(pass(ctx, 10*week)).To(HaveLen(4))
	})

	It("keeps an archive that a rollback can serve, however many are newer", func(ctx context.Context) {
		ids := build(ctx, ours, "team-a", 5, 1)
		uses.AddSpare(ours.URL(ids[0]))
		Expect(pass(ctx, 10*week)).To(ConsistOf(ids[0], ids[2], ids[3], ids[4]))
	})

	It("keeps a log for each entry of a live Package's history", func(ctx context.Context) {
		var logs []string
		for range history.Kept + 2 {
			logs = append(logs, put(ctx, ours, "team-a", storage.LogsOf("hello"), 1))
		}
		uses.AddPackage("team-a", "hello")
		pass(ctx, week)
		Expect(pass(ctx, 10*week)).To(ConsistOf(logs[2:]))
	})

	It("keeps the archives of a vanished Package for a week from then, however old they are", func(ctx context.Context) {
		ids := build(ctx, ours, "team-a", 2, 1)
		pass(ctx, 10*week)
		uses = &prune.Uses{}
		pass(ctx, 0)
		Expect(pass(ctx, week-time.Hour)).To(ConsistOf(ids))
		Expect(pass(ctx, time.Hour)).To(BeEmpty())
	})

	It("starts the week again for an archive that was in use meanwhile", func(ctx context.Context) {
		id := put(ctx, ours, "team-a", "", 1)
		pass(ctx, 0)
		uses.AddURLs(ours.URL(id))
		pass(ctx, week)
		uses = &prune.Uses{}
		Expect(pass(ctx, week)).To(ConsistOf(id))
	})

	It("never deletes from a bucket what another cluster wrote, even for a Package of the same name", func(ctx context.Context) {
		store = asBucket{ours}
		foreign := append(build(ctx, theirs, "team-a", 5, 1), put(ctx, theirs, "team-b", "", 1))
		uses.Replaced = func(string) bool { return true }
		pass(ctx, week)
		Expect(pass(ctx, week)).To(ConsistOf(foreign))
	})

	It("deletes a superseded archive from a bucket after the grace period, and counts only its own builds", func(ctx context.Context) {
		store, pruner.BucketGracePeriod = asBucket{ours}, time.Hour
		ids := build(ctx, ours, "team-a", 4, 1)
		for range 3 {
			ids = append(ids, put(ctx, theirs, "team-a", storage.DeploymentsOf("hello"), 1))
		}
		Expect(pass(ctx, week)).To(ConsistOf(ids))
		Expect(pass(ctx, time.Hour-time.Second)).To(ConsistOf(ids))
		Expect(pass(ctx, time.Second)).To(ConsistOf(ids[1:]))
	})

	It("deletes from a restored volume only what a live Package has replaced", func(ctx context.Context) {
		ids := build(ctx, theirs, "team-a", 4, 1)
		replaced, unknown := put(ctx, theirs, "team-a", "", 1), put(ctx, theirs, "team-b", storage.DeploymentsOf("hello"), 1)
		uses.Replaced = func(id string) bool { return id == replaced }
		pass(ctx, 0)
		Expect(pass(ctx, week)).To(ConsistOf(ids[1], ids[2], ids[3], unknown))
	})

	It("deletes nothing that it cannot rule out", func(ctx context.Context) {
		ids := build(ctx, ours, "team-a", 5, 1)
		fault = errors.New("the API server is away")
		Expect(pruner.Pass(ctx, store, now, prune.Need{})).Error().To(MatchError(fault))
		fault = nil
		uses.AddUnknown("team-a")
		Expect(pass(ctx, 0)).To(ConsistOf(ids))
	})

	Context("when space is short", func() {
		BeforeEach(func() {
			ours.MakeRoom = func(ctx context.Context, namespace string, bytes int64) bool {
				deleted, err := pruner.Pass(ctx, ours, now, prune.Need{Namespace: namespace, Bytes: bytes})
				Expect(err).NotTo(HaveOccurred())
				return deleted > 0
			}
		})

		It("lets one Package be rebuilt without end, and leaves another namespace its spare archives", func(ctx context.Context) {
			spare := build(ctx, ours, "team-b", 3, 100)
			for range 20 {
				latest := put(ctx, ours, "team-a", storage.DeploymentsOf("hello"), 30_000)
				uses = &prune.Uses{}
				uses.AddPackage("team-a", "hello")
				uses.AddPackage("team-b", "hello")
				uses.AddURLs(ours.URL(latest), ours.URL(spare[2]))
			}
			Expect(ours.List(ctx)).To(And(ContainElements(spare), HaveLen(5)))
		})

		It("makes room for an upload from the oldest spare archive", func(ctx context.Context) {
			ids := build(ctx, ours, "team-a", 3, 19_000)
			Expect(pass(ctx, 0)).To(HaveLen(3))
			large := put(ctx, ours, "team-a", "", 30_000)
			Expect(ours.List(ctx)).To(ConsistOf(ids[1], ids[2], large))
		})

		It("spares a source that is about to be referenced", func(ctx context.Context) {
			build(ctx, ours, "team-a", 1, 40_000)
			source := put(ctx, ours, "team-a", storage.SourcesOf("hello"), 30_000)
			Expect(pass(ctx, time.Minute)).To(ContainElement(source))
			Expect(pass(ctx, time.Hour)).NotTo(ContainElement(source))
		})

		It("refuses the namespace that holds too much, after a warning, and no other", func(ctx context.Context) {
			for range 7 {
				uses.AddURLs(ours.URL(put(ctx, ours, "team-a", "", 10_000)))
			}
			Expect(ours.Space(ctx)).To(Satisfy(func(s *storage.Space) bool { return s.IsLowFor("team-a") && !s.IsLowFor("team-b") }))
			Expect(ours.Upload(ctx, "team-a", "", strings.NewReader(strings.Repeat("x", 10_001)), 10_001)).Error().
				To(And(MatchError(storage.ErrOverShare), MatchError(ContainSubstring("holds 68 KiB of a share of 78 KiB"))))
			put(ctx, ours, "team-b", "", 20_000)
		})
	})
})
