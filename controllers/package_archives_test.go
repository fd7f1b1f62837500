package controllers_test

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/build/run"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/internal/storage/prune"
	"github.com/buildermgr/builder-manager/internal/storage/server"
	"github.com/buildermgr/builder-manager/test/kit"
)

// discardedNotes stores no state between prune passes.
type discardedNotes struct{}

func (discardedNotes) Load(context.Context) (map[string]time.Time, error) { return nil, nil }
func (discardedNotes) Save(context.Context, map[string]time.Time) error   { return nil }

var _ = It("has the pruner retain a promoted Package's rollback target, however many uploads came after it", func(ctx context.Context) {
	const clusterID = "cluster"
	key := []byte("secret")
	web := httptest.NewServer(must(server.New(server.Config{
		Dir: GinkgoT().TempDir(), Cluster: clusterID, Capacity: 1 << 20, Masters: [][]byte{key}, Log: slog.New(slog.DiscardHandler),
	})))
	defer web.Close()
	store := must(storage.NewClient(web.URL, key))
	var uploads []fissionv1.Archive
	for range 6 {
		address := must(store.Upload(ctx, namespace, storage.SourcesOf("hello"), strings.NewReader("x"), 1))
		uploads = append(uploads, fissionv1.Archive{URL: address})
	}
	w, pkg := newWorld(ctx), kit.Package(kit.Environment(namespace, "python", ""), "hello", nil)
	pkg.Spec.Source, pkg.Spec.Deployment = fissionv1.Archive{}, uploads[5]
	w.create(ctx, pkg)
	w.storeRecord(ctx, pkg, plan.Record{
		Phase: plan.Supplied, Given: plan.LocationOf(uploads[5]), Promoted: &plan.Published{Archive: uploads[5], Since: 6},
		Earlier: []plan.Earlier{{Archive: uploads[0], Since: 1}},
	})
	reconciler := &controllers.PackageReconciler{Live: w.api, Runner: &run.Runner{}}
	pruner := prune.Pruner{Cluster: clusterID, Notes: discardedNotes{}, Uses: func(ctx context.Context) (*prune.Uses, error) {
		uses := &prune.Uses{}
		return uses, reconciler.AddUses(ctx, store, uses)
	}}

	Expect(pruner.Pass(ctx, store, time.Now().Add(time.Hour), prune.Need{})).To(BeNumerically(">=", 2))
	id, _ := store.ID(uploads[0].URL)
	Expect(store.Exists(ctx, namespace, id)).To(BeTrue())
})
